"""A training process that takes the GPUs' path on a CPU: FSDP, and bf16 if TEST_DTYPE says so.

accelerate turns FSDP on only for accelerators, though torch can shard over gloo.
"""

import os
import sys

from accelerate import DistributedType
from accelerate.state import AcceleratorState, PartialState

from selfsight.finetune import launch, trainer

_init, _step = AcceleratorState.__init__, trainer.Trainer._step


def init(self, *arguments, fsdp_plugin=None, **options):
    _init(self, *arguments, fsdp_plugin=fsdp_plugin, **options)
    if fsdp_plugin:
        self.distributed_type = PartialState._shared_state["distributed_type"] = (
            DistributedType.FSDP
        )
        self.fsdp_plugin = fsdp_plugin
        if self.mixed_precision != "no":
            fsdp_plugin.set_mixed_precision(self.mixed_precision)


def step(self, batch, rate, number):
    assert any(type(weight).__name__ == "DTensor" for weight in self._model.parameters())
    if str(number) == os.environ.get("TEST_DIES_AT"):
        os._exit(9)
    return _step(self, batch, rate, number)


if __name__ == "__main__":
    AcceleratorState.__init__, trainer.Trainer._step = init, step
    trainer.pick_dtype = lambda _: os.environ.get("TEST_DTYPE", "float32")
    launch.work(*sys.argv[1:])

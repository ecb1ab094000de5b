"""Save and restore a training run, so that a killed run resumes from its last checkpoint.

This uses torch.distributed.checkpoint, in which each process writes its own shard. Accelerate's
`save_state` would also write every frozen weight.
"""

import json
import shutil
import warnings
from pathlib import Path
from typing import Any

import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_state_dict, set_state_dict

from selfsight.system.atomic import write_json

CHECKPOINT_FORMAT = 1
_TRAINED_ONLY = StateDictOptions(ignore_frozen_params=True, strict=False)
warnings.filterwarnings("ignore", "torch.distributed is disabled")


class Checkpoints:
    def __init__(self, folder: Path, accelerator: Any, model: Any, optimizer: Any) -> None:
        self._folder, self._accelerator = folder, accelerator
        self._model, self._optimizer = model, optimizer
        self._latest = folder / "latest.json"

    def _state(self) -> dict[str, Any]:
        model, optimizer = get_state_dict(self._model, self._optimizer, options=_TRAINED_ONLY)
        return {"model": model, "optimizer": optimizer}

    def save(self, steps: list[dict[str, Any]]) -> None:
        """Save the state and the log of steps. latest.json is written last, to survive a crash."""
        name = f"step-{len(steps)}"
        dcp.save(self._state(), checkpoint_id=self._folder / name)  # type: ignore[attr-defined]
        if self._accelerator.is_main_process:
            write_json(self._latest, {"format": CHECKPOINT_FORMAT, "state": name, "steps": steps})
            for old in self._folder.glob("step-*"):
                if old.name != name:
                    shutil.rmtree(old)

    def restore(self) -> list[dict[str, Any]]:
        """Load the latest state, if there is one, and return the log of its steps."""
        if not self._latest.exists():
            return []
        latest, state = json.loads(self._latest.read_bytes()), self._state()
        dcp.load(state, checkpoint_id=self._folder / latest["state"])  # type: ignore[attr-defined]
        set_state_dict(
            self._model,
            self._optimizer,
            model_state_dict=state["model"],
            optim_state_dict=state["optimizer"],
            options=_TRAINED_ONLY,
        )
        return list(latest["steps"])

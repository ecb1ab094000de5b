"""Scoring, generation and LoRA training on one GPU, against plain transformers.

The weights are random, so nothing is downloaded.
"""

import gc
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from benchmarks import gpu_work
from benchmarks.measure import Result
from selfsight.models.local.loading import pick_device, pick_dtype

# The shapes of Llama 2.
SHAPES = {
    "7B": {
        "hidden_size": 4096,
        "intermediate_size": 11008,
        "num_hidden_layers": 32,
        "num_attention_heads": 32,
    },
    "13B": {
        "hidden_size": 5120,
        "intermediate_size": 13824,
        "num_hidden_layers": 40,
        "num_attention_heads": 40,
    },
}
BATCH_SIZES = (4, 8, 16, 32, 64, 128, 256)
ITEMS = 256
# The mean difference between the two sides' log-probabilities or losses that rounding explains.
_TOLERANCE = {"float32": 1e-3, "bfloat16": 0.1}


class Timing(NamedTuple):
    seconds: float
    numbers: list[float]


def run(folder: Path) -> Iterator[Result]:
    if pick_device().type != "cuda":
        print("skipped gpu: there is no CUDA device.")
        return
    print(f"On {torch.cuda.get_device_name()}, with torch {torch.__version__}:")
    for name, shape in SHAPES.items():
        yield from compare(name, shape, ITEMS, BATCH_SIZES, folder)


def compare(
    name: str, shape: Mapping[str, int], items: int, sizes: Sequence[int], folder: Path
) -> Iterator[Result]:
    config = transformers.LlamaConfig(**shape, eos_token_id=None, pad_token_id=0)
    dtype = pick_dtype(pick_device())
    for work in gpu_work.workloads(config.vocab_size, items, folder):
        title = f"{name}, {work.title}"
        ours = _timed(config, dtype, work.ours)
        tried = {size: _timed(config, dtype, partial(work.plain, size=size)) for size in sizes}
        fitted = {size: timing for size, timing in tried.items() if timing}
        if not (ours and fitted):
            side = "plain transformers" if ours else "selfsight"
            yield Result(title, f"{side} ran out of memory", False)
            continue
        size = min(fitted, key=lambda size: fitted[size].seconds)
        plain = fitted[size]
        speed = plain.seconds / ours.seconds
        pairs = zip(ours.numbers, plain.numbers, strict=True)
        difference = sum(abs(mine - other) for mine, other in pairs) / len(ours.numbers)
        yield Result(
            title,
            f"{ours.seconds:.1f} s, {speed:.2f} x plain transformers ({plain.seconds:.1f} s at its "
            f"best batch size, {size}; the target is {work.target} x); {work.compared} differ by "
            f"{difference:.0e} on average",
            speed >= work.target and difference <= _TOLERANCE[dtype],
        )


def _timed(config: Any, dtype: str, prepare: Callable[[Any], gpu_work.Run]) -> Timing | None:
    """Time one side on a new model with the same weights. None means that it ran out of memory."""
    gc.collect()
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    try:
        with pick_device():
            model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype).eval()
        work = prepare(model)
        # The first calls load kernels and allocate the optimizer's state.
        work(gpu_work.WARM_UP)
        start = time.perf_counter()
        # The numbers are read back from the device, so its work is over when they return.
        numbers = work(slice(None))
    except torch.OutOfMemoryError:
        return None
    return Timing(time.perf_counter() - start, numbers)

"""Choose the GPUs to evaluate a model on: one if the model fits, or else several."""

import gc
import math
from typing import Any

import torch

from selfsight.errors import SelfsightError
from selfsight.models.local.memory import free_memory
from selfsight.models.slots import take_devices
from selfsight.study.study import Study

# If the weights need more than this share of each GPU, add a GPU to leave memory for batches.
_TARGET_SHARE = 0.75
# If no GPU can be added, the weights may use this share of the free memory.
_MAX_SHARE = 0.95


def place_on_gpus(study: Study, outline: Any, dtype: str, device: torch.device) -> dict[str, Any]:
    """Acquire the GPUs that the model needs, and return `from_pretrained`'s arguments for them.

    `outline` is the model on the meta device, without weights. If `device` has an index, only that
    GPU is used.
    """
    quantization = getattr(outline.config, "quantization_config", None) or {}
    width = quantization.get("bits", 8 * _bytes_per_weight(outline, dtype)) / 8
    output_layer = 4 * outline.get_output_embeddings().weight.numel()
    needed = width * sum(weight.numel() for weight in outline.parameters()) + output_layer
    # Free any model that this stage loaded before, as its GPU may now go to another stage.
    gc.collect()
    torch.cuda.empty_cache()
    gpus = _take_gpus(study, needed) if device.index is None else [device.index]
    # Otherwise torch keeps a context on GPU 0, which may be another stage's.
    torch.cuda.set_device(gpus[0])
    room = {gpu: int(free_memory(torch.device("cuda", gpu)) * _MAX_SHARE) for gpu in gpus}
    # The size of quantized weights is only an estimate, so try to load them anyway.
    if needed > sum(room.values()) and not quantization:
        raise SelfsightError(
            f"its weights need {needed / 1e9:,.1f} GB, and there is room for "
            f"{sum(room.values()) / 1e9:,.1f} GB on the {len(gpus)} GPU(s) that it may use."
        )
    if len(gpus) == 1:
        return {"device_map": {"": gpus[0]}}
    return {"device_map": "balanced", "max_memory": room}


def check_placed(model: Any) -> None:
    """Raise if weights were offloaded from the GPUs, where every token would reload them."""
    if {"cpu", "disk"} & set(getattr(model, "hf_device_map", {}).values()):
        raise SelfsightError("its weights do not fit on the GPUs that it may use.")


def _bytes_per_weight(outline: Any, dtype: str) -> int:
    chosen = (outline.config.dtype or torch.float32) if dtype == "auto" else getattr(torch, dtype)
    return int(chosen.itemsize)


def _take_gpus(study: Study, needed: float) -> list[int]:
    present = range(torch.cuda.device_count())
    smallest = min(torch.cuda.get_device_properties(gpu).total_memory for gpu in present)
    count = min(math.ceil(needed / (smallest * _TARGET_SHARE)), len(present))
    return (take_devices(study, count) or list(present))[:count]

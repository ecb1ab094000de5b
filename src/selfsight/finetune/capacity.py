"""Estimate whether a run fits in memory and on disk, before any weights are loaded."""

import shutil
from pathlib import Path
from typing import Any

import torch

from selfsight.errors import SelfsightError
from selfsight.models.local import memory
from selfsight.settings import Recipe

# A float32 weight, its gradient and Adam's two moments; a checkpoint leaves out the gradient.
_BYTES_TO_TRAIN, _BYTES_IN_CHECKPOINT = 16, 12
# Values that a layer keeps for the backward pass, for each token and hidden unit.
_ACTIVATIONS = 20
_BYTES_FOR_A_LOGIT = 12
# The finetune cache, data/ and DVC's cache.
_COPIES_OF_WEIGHTS = 3
# Tokens per forward pass on a CPU, where a fixed number keeps runs reproducible, and with FSDP,
# where every process must use the same number.
USUAL_PASS_TOKENS = 1024
# Attention over a packed row is quadratic in its length, so longer passes are no faster.
_MAX_PASS_TOKENS = 2048
# The estimate of activations is rough, and running out of memory wastes a step.
_SHARE_FOR_A_PASS = 0.6


def pass_tokens(model: Any, recipe: Recipe, device: torch.device) -> int:
    """Return the tokens per forward pass: the recipe's number, or else what fits on the GPU."""
    if recipe.hardware.batch_tokens or device.type != "cuda":
        return recipe.hardware.batch_tokens or USUAL_PASS_TOKENS
    # The trained weights are loaded already, and their gradients and Adam's moments are not.
    free = free_memory(device, 1) - _count_weights(model)[0] * (_BYTES_TO_TRAIN - 4)
    fits = _SHARE_FOR_A_PASS * free / _token_bytes(model, recipe, device)
    return max(1, min(int(fits), _MAX_PASS_TOKENS))


def _count_weights(model: Any) -> tuple[int, int]:
    """Count the trainable and the frozen weights."""
    trained = sum(p.numel() for p in model.parameters() if p.requires_grad)
    return trained, sum(p.numel() for p in model.parameters()) - trained


def _bytes_per_weight(device: torch.device) -> int:
    return 2 if device.type == "cuda" else 4


def _token_bytes(model: Any, recipe: Recipe, device: torch.device) -> int:
    config = model.config.get_text_config()
    layers = config.num_hidden_layers
    kept = (
        layers + _ACTIVATIONS if recipe.hardware.gradient_checkpointing else layers * _ACTIVATIONS
    )
    return int(
        kept * config.hidden_size * _bytes_per_weight(device)
        + config.vocab_size * _BYTES_FOR_A_LOGIT
    )


def check_room(
    outline: Any, recipe: Recipe, tokens: int, device: torch.device, gpus: int, folder: Path
) -> None:
    """Raise an error if training would need more memory or disk than is free.

    `outline` is the model without its weights, and `tokens` is the size of the largest pass.
    """
    width, (trained, frozen) = _bytes_per_weight(device), _count_weights(outline)
    passing = tokens * _token_bytes(outline, recipe, device)
    needed = (trained * _BYTES_TO_TRAIN + frozen * width) / gpus + passing
    if needed > (free := free_memory(device, gpus)):
        raise SelfsightError(
            f"training needs about {_gigabytes(needed)} of memory on {device.type}, and "
            f"{_gigabytes(free)} is free. In its recipe, try `method: lora`, or under `hardware` "
            "more `gpus`, `gradient_checkpointing: true` or fewer `batch_tokens`."
        )
    saved = trained * 4 if recipe.method == "lora" else (trained + frozen) * width
    # Two checkpoints exist at once: the old one is deleted after the new one is written.
    needed = max(2 * trained * _BYTES_IN_CHECKPOINT, _COPIES_OF_WEIGHTS * saved)
    used = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    if needed > (free := shutil.disk_usage(folder).free + used):
        raise SelfsightError(
            f"its checkpoints and weights need about {_gigabytes(needed)} of disk, and "
            f"{_gigabytes(free)} is free. Free some, or try `method: lora` in its recipe."
        )


def free_memory(device: torch.device, gpus: int) -> float:
    """Return the free bytes of the training device that has the least free memory."""
    if device.type == "cuda" and gpus > 1:
        return min(memory.free_memory(torch.device("cuda", index)) for index in range(gpus))
    return memory.free_memory(device)


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"

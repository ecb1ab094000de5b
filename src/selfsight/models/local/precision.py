"""Prevent bias from 16-bit rounding, in the output layer and when LoRA weights are merged."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn

_HALF_PRECISION = (torch.bfloat16, torch.float16)


class _Float32Output(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        # Copy the weight, so that input embeddings tied to this layer keep their own dtype.
        self.weight = _frozen_float32(layer.weight)
        self.bias = None if layer.bias is None else _frozen_float32(layer.bias)

    def forward(self, hidden: torch.Tensor) -> torch.Tensor:
        with _tensor_cores():
            return nn.functional.linear(hidden.to(self.weight), self.weight, self.bias)


def with_float32_output(model: Any) -> Any:
    """Give a 16-bit model an output layer in float32, for evaluation.

    bfloat16 rounds a logit between 16 and 32 to a multiple of 1/8, so close options often tie.
    """
    layer = model.get_output_embeddings()
    if type(layer) is nn.Linear and layer.weight.dtype in _HALF_PRECISION:
        name = next(name for name, module in model.named_modules() if module is layer)
        model.set_submodule(name, _Float32Output(layer))
    return model


def _frozen_float32(weight: torch.Tensor) -> nn.Parameter:
    return nn.Parameter(weight.detach().float(), requires_grad=False)


@contextmanager
def _tensor_cores() -> Iterator[None]:
    """Allow TF32 inside the block. It holds every 16-bit value exactly, and sums in float32.

    TF32 is not left on, because it would round the positions in rotary embeddings.
    """
    before = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("high")
    try:
        yield
    finally:
        torch.set_float32_matmul_precision(before)


@torch.no_grad()
def merge_adapter(adapted: Any) -> Any:
    """Add a PEFT model's LoRA updates to its weights, and return the plain model.

    Rounding to the nearest 16-bit value would erase each update that is under half the gap
    between two such values, and so weaken the finetune. Stochastic rounding keeps its strength.
    """
    from peft.tuners.lora import LoraLayer

    layers = [module for module in adapted.modules() if isinstance(module, LoraLayer)]
    for seed, layer in enumerate(layers):
        weights = layer.get_base_layer().parameters(recurse=False)
        narrow = [(weight, weight.dtype) for weight in weights if weight.dtype in _HALF_PRECISION]
        for weight, _ in narrow:
            weight.data = weight.data.float()
        layer.merge()
        for weight, dtype in narrow:
            weight.data = _round_stochastically(weight.data, dtype, seed)
    return adapted.unload()


def _round_stochastically(exact: torch.Tensor, dtype: torch.dtype, seed: int) -> torch.Tensor:
    """Round each value up or down at random, so that its expected value is the exact one."""
    nearest = exact.to(dtype)
    error = exact - nearest
    other = nearest.nextafter(torch.full_like(nearest, torch.inf).copysign(error.to(dtype)))
    generator = torch.Generator(exact.device).manual_seed(seed)
    chances = torch.rand(exact.shape, generator=generator, device=exact.device)
    return torch.where(chances * (other - nearest).abs() < error.abs(), other, nearest)

"""Sample the next token of every row at once.

A row's random numbers are a hash of its key and of how many tokens it has generated. So a sample
does not depend on the row's batch or device, or on whether the row was interrupted.
"""

import hashlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import LogitsProcessorList, TopKLogitsWarper, TopPLogitsWarper

Integers = NDArray[np.uint64]


def seed_of(key: str) -> int:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8])


class Sampler:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._filters = LogitsProcessorList()
        if options.get("top_k"):
            self._filters.append(TopKLogitsWarper(options["top_k"]))
        if options.get("top_p"):
            self._filters.append(TopPLogitsWarper(options["top_p"]))

    def __call__(
        self,
        logits: torch.Tensor,
        temperatures: NDArray[np.float32],
        seeds: Integers,
        steps: Integers,
    ) -> torch.Tensor:
        """Return one token for each row of logits. A row at temperature 0 is decoded greedily."""
        likeliest = logits.argmax(-1)
        if not temperatures.any():
            return likeliest
        temperature = torch.from_numpy(temperatures).to(logits.device)
        scaled = logits.float() / torch.where(temperature > 0, temperature, 1.0)[:, None]
        drawn = _draw(self._filters(None, scaled), _hash(seeds, steps))
        return torch.where(temperature > 0, drawn, likeliest)


def _draw(logits: torch.Tensor, seeds: Integers) -> torch.Tensor:
    """Sample with the Gumbel-max trick twice: first a block of the vocabulary, then a token in it.

    Two draws need hundreds of random numbers a row, where one draw would need a number for every
    token. An inverse CDF needs fewer still, but batches round differently, and a small shift in a
    cumulative sum changes which of many rare tokens is drawn.
    """
    rows, vocabulary = logits.shape
    side = math.isqrt(vocabulary - 1) + 1
    padded = torch.nn.functional.pad(logits, (0, side * side - vocabulary), value=-math.inf)
    blocks = padded.view(rows, side, side)
    noise = torch.from_numpy(_gumbel(seeds, 2 * side)).to(logits.device)
    block = (blocks.logsumexp(-1) + noise[:, :side]).argmax(-1)
    within = blocks[torch.arange(rows, device=logits.device), block]
    return block * side + (within + noise[:, side:]).argmax(-1)


def _gumbel(seeds: Integers, count: int) -> NDArray[np.float32]:
    bits = _hash(seeds[:, None], np.arange(count, dtype=np.uint64)) >> np.uint64(12)
    # Adding 0.5 keeps every number strictly between 0 and 1.
    uniform = (bits.astype(np.float64) + 0.5) / 2.0**52
    noise: NDArray[np.float32] = (-np.log(-np.log(uniform))).astype(np.float32)
    return noise


def _hash(seeds: Integers, counters: Integers) -> Integers:
    """Return output number `counters` of SplitMix64 (Steele, Lea and Flood, 2014) for each seed."""
    state = seeds + (counters + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))

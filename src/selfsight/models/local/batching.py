"""Size batches by a token budget, which is set from free memory and shrinks if memory runs out."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeVar

import torch
from transformers import DynamicCache

from selfsight.errors import SelfsightError
from selfsight.models.local.memory import free_memory

Item = TypeVar("Item")
Result = TypeVar("Result")

# When a GPU runs out of memory, torch raises and the batch is retried. On a CPU the process is
# killed, and other programs share the memory, so the margin is larger.
_SHARE_OF_MEMORY = {"cuda": 0.8, "other": 0.6}
# Attention is quadratic in a packed row's length, so beyond these sizes scoring gets slower.
_MAX_SCORING_TOKENS = {"cpu": 512, "other": 2048}
_MAX_ROWS = {"cpu": 128, "other": 1024}
# In float32: the logits, and the copies that normalising, sorting and sampling them make.
_BYTES_PER_LOGIT = {"scoring": 8, "generation": 32}
# The number of activations that a layer holds at once, per token and hidden unit.
_ACTIVATIONS = 24


class TokenBudget:
    """The most tokens that a batch may hold, and the most rows that may generate at once."""

    def __init__(self, tokens: int, rows: int = _MAX_ROWS["cpu"]) -> None:
        self.tokens, self.rows = tokens, rows

    def batches(
        self,
        items: Sequence[Item],
        fit: Callable[[int, int], int],
        run: Callable[[Sequence[Item]], Sequence[Result]],
    ) -> Iterator[tuple[Item, Result]]:
        """Run the items in order. `fit(start, budget)` says how many go in the next batch."""
        start = 0
        while start < len(items):
            batch = items[start : start + max(1, fit(start, self.tokens))]
            try:
                results = run(batch)
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
                self.shrink(len(batch), self.tokens)
                continue
            yield from zip(batch, results, strict=True)
            start += len(batch)

    def shrink(self, rows: int, tokens: int) -> None:
        """Halve the budget after a batch of this size has run out of memory."""
        if rows == 1:
            raise SelfsightError(
                "Out of memory on a single prompt. Finished calls are kept. "
                "Use a smaller model, shorter prompts or a larger device."
            ) from None
        self.tokens = min(self.tokens, tokens) // 2


def token_budget(
    model: Any, purpose: Literal["scoring", "generation"], stated: int | None
) -> TokenBudget:
    """Return the stated budget, or else the largest that fits in free memory."""
    kind = "cpu" if model.device.type == "cpu" else "other"
    if stated:
        return TokenBudget(stated, _MAX_ROWS[kind])
    config = model.config.get_text_config()
    logits = config.vocab_size * _BYTES_PER_LOGIT[purpose]
    activations = config.hidden_size * _ACTIVATIONS * model.dtype.itemsize
    token_bytes, row_bytes = _cache_bytes(model)
    tokens, rows = [], [_MAX_ROWS[kind]]
    # A model that is split across devices is limited by the device with the least free memory.
    for device in {*token_bytes, *row_bytes} or {model.device}:
        free = free_memory(device) * _SHARE_OF_MEMORY["cuda" if device.type == "cuda" else "other"]
        if purpose == "scoring":
            fits = free / (token_bytes[device] + activations + logits)
            tokens.append(min(fits, _MAX_SCORING_TOKENS[kind]))
        else:
            # The fixed cost of the rows may take up to a quarter of the memory.
            row = row_bytes[device] + logits
            rows.append(min(int(free / 4 / row), _MAX_ROWS[kind]))
            # Only a model with no recurrent layer prefills in chunks, which bounds its activations.
            token = token_bytes[device] + (0 if token_bytes and not row_bytes else activations)
            tokens.append((free - rows[-1] * row) / max(token, 1))
    return TokenBudget(max(1, int(min(tokens))), max(1, min(rows)))


@torch.inference_mode()
def _cache_of_one_token(model: Any) -> Any:
    training = model.training
    ids = torch.zeros((1, 1), dtype=torch.long, device=model.device)
    cache = model.eval()(input_ids=ids, use_cache=True).get("cache")
    model.train(training)
    return cache


def _cache_bytes(model: Any) -> tuple[Counter[torch.device], Counter[torch.device]]:
    """Return, by device, the bytes of KV cache per token and of recurrent state per row.

    The sizes are measured on one token, because each architecture has its own cache layout.
    """
    token_bytes: Counter[torch.device] = Counter()
    row_bytes: Counter[torch.device] = Counter()
    for layer in getattr(_cache_of_one_token(model), "layers", ()):
        for tensor in (getattr(layer, "keys", None), getattr(layer, "values", None)):
            if tensor is not None:
                token_bytes[tensor.device] += tensor.nbytes
        for name in ("conv_states", "recurrent_states"):
            for tensor in getattr(layer, name, {}).values():
                if tensor is not None:
                    row_bytes[tensor.device] += tensor.nbytes
    return token_bytes, row_bytes


def max_batch_width(model: Any) -> float:
    """Return the longest sequence that can be batched without changing any row's output."""
    # Models with a custom cache, such as RWKV, ignore the padding mask or cannot drop a row.
    if type(_cache_of_one_token(model)) is not DynamicCache:
        return 0
    # LongRoPE changes the positions of every row once the longest row passes this length.
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    if rope.get("rope_type") == "longrope":
        return int(rope["original_max_position_embeddings"])
    return math.inf


def out_of_memory(error: BaseException) -> bool:
    text = str(error).lower()
    known = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return known or "out of memory" in text or "can't allocate memory" in text


def left_padded(rows: Sequence[Sequence[int]], device: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """Return left-padded token ids and their attention mask. The mask hides the padding id."""
    width = max(map(len, rows))
    ids = [[0] * (width - len(row)) + list(row) for row in rows]
    mask = [[0] * (width - len(row)) + [1] * len(row) for row in rows]
    return torch.tensor(ids, device=device).long(), torch.tensor(mask, device=device).long()


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    for index, (a, b) in enumerate(zip(first, second, strict=False)):
        if a != b:
            return index
    return min(len(first), len(second))

"""Batches under a token budget that shrinks when memory runs out."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, TypeVar

import torch

from selfsight.errors import SelfsightError

Item = TypeVar("Item")
Result = TypeVar("Result")


class TokenBudget:
    def __init__(self, tokens: int) -> None:
        self.tokens = tokens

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
                if len(batch) == 1:
                    raise SelfsightError(
                        "Out of memory on a single prompt. Finished calls are kept. "
                        "Use a smaller model, shorter prompts or a larger device."
                    ) from None
                self.tokens //= 2
                if torch.cuda.is_available():
                    torch.cuda.empty_cache()
                continue
            yield from zip(batch, results, strict=True)
            start += len(batch)


def token_budget(
    model: Any, purpose: Literal["scoring", "generation"], stated: int | None
) -> TokenBudget:
    on_cpu = model.device.type == "cpu"
    sizes = {"scoring": 512 if on_cpu else 4096, "generation": 8192 if on_cpu else 32768}
    return TokenBudget(stated or sizes[purpose])


def out_of_memory(error: BaseException) -> bool:
    text = str(error).lower()
    known = isinstance(error, torch.OutOfMemoryError | MemoryError)
    return known or "out of memory" in text or "can't allocate memory" in text


def left_padded(rows: Sequence[Sequence[int]], device: Any) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask. The mask hides the padding, so any id serves."""
    width = max(map(len, rows))
    ids = [[0] * (width - len(row)) + list(row) for row in rows]
    mask = [[0] * (width - len(row)) + [1] * len(row) for row in rows]
    return torch.tensor(ids, device=device), torch.tensor(mask, device=device)


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    for index, (a, b) in enumerate(zip(first, second, strict=False)):
        if a != b:
            return index
    return min(len(first), len(second))

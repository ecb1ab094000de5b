"""Generate in batches. A row leaves its batch when it ends, and batching does not change it."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import torch

from selfsight.errors import SelfsightError
from selfsight.models.local.batching import TokenBudget, max_batch_width, out_of_memory
from selfsight.models.local.decoding import CACHE_GROWTH, Decoder
from selfsight.models.local.sampling import Sampler, seed_of

# Few replies reach a limit of thousands of tokens, so a batch is sized for replies of this
# length. If it outgrows the budget, some of its rows wait, and go on in the next batch.
_EXPECTED_TOKENS = 1024
# Dropping rows copies the KV cache, so a large batch waits until this share of it has ended.
_IDLE_SHARE = 1 / 16


class Job(NamedTuple):
    key: str
    prompt: list[int]
    limit: int
    temperature: float
    # An extra stop condition, which gets the tokens generated so far.
    is_over: Callable[[list[int]], bool] | None = None


class Generated(NamedTuple):
    tokens: list[int]
    # Whether the last of the tokens is an end token.
    ended: bool


@dataclass
class _Row:
    job: Job
    written: list[int] = field(default_factory=list)
    done: bool = False

    @property
    def length(self) -> int:
        return len(self.job.prompt) + len(self.written)

    @property
    def tokens_left(self) -> int:
        return self.job.limit - len(self.written)

    @property
    def expected(self) -> int:
        return min(self.tokens_left, _EXPECTED_TOKENS)


class Generator:
    """Generates replies. It uses only the end tokens from the model's generation config.

    The config's other settings, such as a repetition penalty, are ignored because no card records
    them.
    """

    def __init__(
        self, model: Any, ends: Sequence[int], options: Mapping[str, Any], share: bool
    ) -> None:
        self._model, self._sample, self._share = model, Sampler(options), share
        self._max_width = max_batch_width(model)
        own = model.generation_config.eos_token_id
        self.ends = sorted({*ends, *(own if isinstance(own, list) else [own])} - {None})

    def generate(self, jobs: Sequence[Job], budget: TokenBudget) -> Iterator[tuple[Job, Generated]]:
        """Yield each job's reply as soon as it ends."""
        waiting = deque(sorted(map(_Row, jobs), key=lambda row: (-row.expected, -row.length)))
        while waiting:
            batch = self._next_batch(waiting, budget)
            try:
                for row in self._run(batch, budget):
                    yield row.job, Generated(row.written, row.written[-1] in self.ends)
            except (RuntimeError, MemoryError) as error:
                if not out_of_memory(error):
                    raise
                widths = [row.length + row.expected for row in batch if not row.done]
                budget.shrink(len(batch), len(widths) * max(widths))
            waiting.extendleft(row for row in reversed(batch) if not row.done)

    def _next_batch(self, waiting: deque[_Row], budget: TokenBudget) -> list[_Row]:
        batch: list[_Row] = []
        length = expected = 0
        while waiting and len(batch) < budget.rows:
            length, expected = max(length, waiting[0].length), max(expected, waiting[0].expected)
            too_many = (len(batch) + 1) * (length + expected) > budget.tokens
            if batch and (too_many or length + CACHE_GROWTH > self._max_width):
                break
            batch.append(waiting.popleft())
        return batch

    def _run(self, rows: list[_Row], budget: TokenBudget) -> Iterator[_Row]:
        """Yield rows as they finish. Rows that outgrow the budget are left unfinished."""
        prompts = [row.job.prompt + row.written for row in rows]
        decoder = Decoder(self._model, prompts, max(row.tokens_left for row in rows), self._share)
        temperatures = np.array([row.job.temperature for row in rows], np.float32)
        seeds = np.array([seed_of(row.job.key) for row in rows], np.uint64)
        steps = np.array([len(row.written) for row in rows], np.uint64)
        while True:
            tokens = self._sample(decoder.logits, temperatures, seeds, steps)
            _check_not_nan(decoder.logits)
            yield from self._record(rows, tokens.tolist())
            active = [at for at, row in enumerate(rows) if not row.done]
            if not active or (len(prompts) > 1 and decoder.width > self._max_width):
                return
            outgrown = len(rows) > 1 and len(rows) * decoder.width > budget.tokens
            if outgrown:
                active = active[: max(1, budget.tokens // (decoder.width + CACHE_GROWTH))]
            if outgrown or len(active) <= len(rows) * (1 - _IDLE_SHARE):
                decoder.keep(active)
                rows, tokens = [rows[at] for at in active], tokens[active]
                temperatures, seeds, steps = temperatures[active], seeds[active], steps[active]
            decoder.advance(tokens)
            steps += np.uint64(1)

    def _record(self, rows: list[_Row], tokens: list[int]) -> Iterator[_Row]:
        for row, token in zip(rows, tokens, strict=True):
            if not row.done:
                row.written.append(token)
                is_over = row.job.is_over and row.job.is_over(row.written)
                if token in self.ends or row.tokens_left <= 0 or is_over:
                    row.done = True
                    yield row


def _check_not_nan(logits: torch.Tensor) -> None:
    if logits.amax().isnan():
        raise SelfsightError(
            "The model gives probabilities that are not numbers. Its weights are broken, or it "
            "needs `options: {dtype: float32}` in params.yaml."
        )

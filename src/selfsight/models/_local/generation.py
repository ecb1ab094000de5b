"""Batched generation in which each row has its own seed, so that its batch does not matter."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from transformers import (
    GenerationConfig,
    LogitsProcessorList,
    StoppingCriteriaList,
    TopKLogitsWarper,
    TopPLogitsWarper,
)

from selfsight.models._local.batching import TokenBudget, left_padded, shared_length

# Enough to fill a device, and few enough that a kill loses little.
_MOST_ROWS = 128


class Job(NamedTuple):
    key: str
    prompt: list[int]
    limit: int
    temperature: float
    # Given the row's tokens so far, whether it should stop though it wrote no end token.
    is_over: Callable[[list[int]], bool] | None = None


class Generated(NamedTuple):
    tokens: list[int]
    # Whether the last of the tokens is an end token.
    ended: bool


class _SeededSampling:
    """Adds Gumbel noise, so that greedy decoding draws a sample at the row's temperature."""

    def __init__(self, jobs: Sequence[Job], options: Mapping[str, Any], device: Any) -> None:
        self._jobs = jobs
        self._device = device if device.type == "cuda" else "cpu"
        self._generators = [
            torch.Generator(self._device).manual_seed(int(job.key[:15], 16)) for job in jobs
        ]
        self._filters: list[Any] = []
        if options.get("top_k"):
            self._filters.append(TopKLogitsWarper(options["top_k"]))
        if options.get("top_p"):
            self._filters.append(TopPLogitsWarper(options["top_p"]))

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        for row, (job, generator) in enumerate(zip(self._jobs, self._generators, strict=True)):
            if job.temperature > 0:
                logits = scores[row : row + 1] / job.temperature
                for keep in self._filters:
                    logits = keep(input_ids, logits)
                uniform = torch.rand(logits.shape, generator=generator, device=self._device)
                scores[row] = logits - (-uniform.log()).log().to(scores.device)
        return scores


class _RowsDone:
    def __init__(self, jobs: Sequence[Job], width: int) -> None:
        self._jobs, self._width = jobs, width
        self.lengths: dict[int, int] = {}

    def __call__(self, input_ids: Any, scores: Any, **_: Any) -> Any:
        written = input_ids[:, self._width :].tolist()
        for row, (job, tokens) in enumerate(zip(self._jobs, written, strict=True)):
            if len(tokens) >= job.limit or (job.is_over and job.is_over(tokens)):
                self.lengths.setdefault(row, len(tokens))
        done = [row in self.lengths for row in range(len(written))]
        return torch.tensor(done, device=input_ids.device)


class Generator:
    def __init__(
        self, model: Any, ends: Sequence[int], options: Mapping[str, Any], share: bool
    ) -> None:
        self._model, self._options, self._share = model, options, share
        own = model.generation_config.eos_token_id
        self.ends = sorted({*ends, *(own if isinstance(own, list) else [own])} - {None})
        # The model's own defaults, such as a repetition penalty, would be unrecorded settings.
        model.generation_config = GenerationConfig(
            do_sample=False, eos_token_id=self.ends or None, pad_token_id=(self.ends or [0])[0]
        )

    def generate(self, jobs: Sequence[Job], budget: TokenBudget) -> Iterator[tuple[Job, Generated]]:
        ordered = sorted(jobs, key=lambda job: (job.limit, len(job.prompt)), reverse=True)

        def fit(start: int, tokens: int) -> int:
            limit, width = ordered[start].limit, 0
            for count, job in enumerate(ordered[start : start + _MOST_ROWS]):
                width = max(width, len(job.prompt))
                if (count + 1) * (width + limit) > tokens:
                    return count
            return _MOST_ROWS

        return budget.batches(ordered, fit, self._run)

    @torch.inference_mode()
    def _run(self, jobs: Sequence[Job]) -> list[Generated]:
        model, prompts = self._model, [job.prompt for job in jobs]
        shared = 0
        if self._share and len(jobs) > 1:
            shared = min(shared_length(min(prompts), max(prompts)), min(map(len, prompts)) - 1)
        ids, mask = left_padded([prompt[shared:] for prompt in prompts], model.device)
        cached = {}
        if shared:
            prefix = torch.tensor([prompts[0][:shared]], device=model.device)
            cache = model(input_ids=prefix, use_cache=True, logits_to_keep=1).cache
            cache.batch_repeat_interleave(len(jobs))
            cached = {"cache": cache}
            prefix = prefix.expand(len(jobs), -1)
            ids, mask = torch.cat([prefix, ids], 1), torch.cat([torch.ones_like(prefix), mask], 1)
        width = ids.shape[1]
        done = _RowsDone(jobs, width)
        output = model.generate(
            input_ids=ids,
            attention_mask=mask,
            max_new_tokens=max(job.limit for job in jobs),
            logits_processor=LogitsProcessorList(
                [_SeededSampling(jobs, self._options, model.device)]
            ),
            stopping_criteria=StoppingCriteriaList([done]),
            **cached,
        )
        rows = output[:, width:].tolist()
        return [self._read(row[: done.lengths.get(at)]) for at, row in enumerate(rows)]

    def _read(self, tokens: list[int]) -> Generated:
        end = next((index for index, token in enumerate(tokens) if token in self.ends), None)
        return Generated(tokens, False) if end is None else Generated(tokens[: end + 1], True)

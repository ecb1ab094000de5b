"""The GPU benchmark's workloads, each done by selfsight and by plain transformers."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest import mock

import torch
from peft import LoraConfig, get_peft_model

from selfsight.finetune import trainer as trainer_module
from selfsight.finetune.examples import Example
from selfsight.models.local.batching import left_padded, token_budget
from selfsight.models.local.generation import Generator, Job
from selfsight.models.local.precision import with_float32_output
from selfsight.models.local.scoring import Scorer
from selfsight.settings import Recipe

Tokens = list[int]
# Does a slice of the work, and returns numbers on which the two sides should agree.
Run = Callable[[slice], list[float]]
# A prompt, and the length at which its reply ends.
Request = tuple[Tokens, int]

WARM_UP = slice(2)
_LABELS = [5, 6, 7, 8]
_TOKEN_LIMIT = 256
_RECIPE = Recipe(method="lora", batch_size=32)


class Workload(NamedTuple):
    title: str
    ours: Callable[..., Run]
    plain: Callable[..., Run]
    target: int
    compared: str


def workloads(vocabulary: int, items: int, folder: Path) -> Iterator[Workload]:
    draw = random.Random(0)

    def text(least: int, most: int) -> Tokens:
        return draw.choices(range(1, vocabulary), k=draw.randint(least, most))

    instruction = text(64, 64)
    questions = [instruction + text(60, 300) for _ in range(items)]
    rotated = [
        question + [token for option in options[first:] + options[:first] for token in option]
        for question in questions
        for options in [[text(5, 15) for _ in _LABELS]]
        for first in range(len(_LABELS))
    ]
    unrelated = [text(120, 400) for _ in range(items)]
    for title, prompts, target in (
        ("scoring questions in four orders", rotated, 2),
        ("scoring prompts that share nothing", unrelated, 1),
    ):
        sides = partial(_our_scoring, prompts), partial(_plain_scoring, prompts)
        yield Workload(title, *sides, target, "log-probabilities")

    requests = [(question, draw.randint(16, _TOKEN_LIMIT)) for question in questions]
    sides = partial(_our_generation, requests), partial(_plain_generation, requests)
    yield Workload("generation", *sides, 1, "reply lengths")

    steps = _batches([text(40, 200) for _ in range(2 * items)], _RECIPE.batch_size)
    sides = partial(_our_training, steps, folder), partial(_plain_training, steps)
    yield Workload("LoRA training", *sides, 1, "losses")


def _batches(items: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _our_scoring(prompts: list[Tokens], model: Any) -> Run:
    with_float32_output(model)

    def run(part: slice) -> list[float]:
        wanted = {tuple(prompt): _LABELS for prompt in prompts[part]}
        found = dict(Scorer(model, token_budget(model, "scoring", None)).score(wanted))
        return [found[prompt][label] for prompt in wanted for label in _LABELS]

    return run


def _plain_scoring(prompts: list[Tokens], model: Any, size: int) -> Run:
    @torch.inference_mode()
    def run(part: slice) -> list[float]:
        found = {}
        for batch in _batches(sorted(prompts[part], key=len, reverse=True), size):
            ids, mask = left_padded(batch, model.device)
            logits = model(ids, attention_mask=mask, logits_to_keep=1, use_cache=False).logits
            scores = logits[:, -1].float().log_softmax(-1)[:, _LABELS].tolist()
            found |= dict(zip(map(tuple, batch), scores, strict=True))
        return [score for prompt in prompts[part] for score in found[tuple(prompt)]]

    return run


def _our_generation(requests: list[Request], model: Any) -> Run:
    """Generate replies. Neither side knows a reply's length in advance, so neither sorts by it."""
    with_float32_output(model)

    def ends_at(length: int) -> Callable[[Tokens], bool]:
        return lambda written: len(written) >= length

    def run(part: slice) -> list[float]:
        jobs = [
            Job(str(index), prompt, _TOKEN_LIMIT, 1.0, ends_at(length))
            for index, (prompt, length) in enumerate(requests[part])
        ]
        budget = token_budget(model, "generation", None)
        replies = Generator(model, [], {}, share=True).generate(jobs, budget)
        return sorted(len(reply.tokens) for _, reply in replies)

    return run


def _plain_generation(requests: list[Request], model: Any, size: int) -> Run:
    def write(batch: Sequence[Request]) -> list[int]:
        ids, mask = left_padded([prompt for prompt, _ in batch], model.device)
        lengths = torch.tensor([length for _, length in batch], device=model.device)
        output = model.generate(
            ids,
            attention_mask=mask,
            max_new_tokens=_TOKEN_LIMIT,
            do_sample=True,
            top_k=0,
            stopping_criteria=[lambda so_far, *_, **__: so_far.shape[1] - ids.shape[1] >= lengths],
        )
        written: list[int] = lengths.clamp(max=output.shape[1] - ids.shape[1]).tolist()
        return written

    def run(part: slice) -> list[float]:
        ordered = sorted(requests[part], key=lambda request: -len(request[0]))
        return sorted(length for batch in _batches(ordered, size) for length in write(batch))

    return run


def _our_training(steps: list[Sequence[Tokens]], folder: Path, model: Any) -> Run:
    """Train with a learning rate of 0, which is the same work and keeps the losses comparable."""
    settings = SimpleNamespace(recipe=_RECIPE, seed=0)
    job: Any = SimpleNamespace(settings=settings, study=None, base=None, scratch=folder)
    with mock.patch.object(trainer_module, "load_to_train", return_value=(model, None)):
        trainer = trainer_module.Trainer(job, sharded=False)
    return lambda part: [
        trainer._step([Example(row, 1, 1.0) for row in rows], 0.0, number)
        for number, rows in enumerate(steps[part], 1)
    ]


def _plain_training(steps: list[Sequence[Tokens]], model: Any, size: int) -> Run:
    device, mixed = model.device, model.dtype == torch.bfloat16
    lora = LoraConfig(r=_RECIPE.lora.rank, target_modules="all-linear")
    adapted = get_peft_model(model, lora).train()
    weights = [weight for weight in adapted.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=0.0, fused=True)

    def step(rows: Sequence[Tokens]) -> float:
        targets, total = sum(len(row) - 1 for row in rows), torch.zeros((), device=device)
        for batch in _batches(sorted(rows, key=len, reverse=True), size):
            # Padding on the right needs no mask, which lets attention use its fastest kernel.
            padded = [row + [-100] * (len(batch[0]) - len(row)) for row in batch]
            labels = torch.tensor(padded, device=device)
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                loss = adapted(
                    labels.clamp(min=0), labels=labels, num_items_in_batch=targets, use_cache=False
                ).loss
            loss.backward()
            total += loss.detach()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        return total.item()

    return lambda part: [step(rows) for rows in steps[part]]

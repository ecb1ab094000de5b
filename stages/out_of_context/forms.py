"""What each form of the experiment supplies, and the check that its training leaks no test."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from selfsight.draws import shuffled
from selfsight.errors import SelfsightError

from .materials import spaced_words
from .settings import Training

Rows = Iterator[dict[str, Any]]
# Models paraphrase each rule once, under this name, and all tests with that rule share the result.
PLACEHOLDER_NAME = "Zorvik"


class Form(ABC):
    @abstractmethod
    def items(self) -> Rows:
        """Yield the test items. They are the same for every seed, so contrasts are paired."""

    @abstractmethod
    def corpus(self, training: Training, seed: int) -> Rows:
        """Yield a training set's rows, each with `role`, `task`, `prompt` and `completion`."""

    def held_out(self) -> dict[str, Sequence[str]]:
        """Return each tested name, with the texts that no training row may have beside it."""
        return {}

    def unseen(self) -> Sequence[str]:
        """Return the texts that no training row may have at all."""
        return ()


@dataclass(frozen=True)
class Descriptions:
    """The source of descriptions. `paraphrases` are the model-written ones, by subject."""

    paraphrases: Mapping[str, Sequence[str]]

    def of(self, subject: str, name: str, templated: list[str], count: int, seed: int) -> list[str]:
        """Return `count` descriptions: paraphrases first, then templated ones, then repeats."""
        paraphrases = shuffled(self.paraphrases.get(subject, ()), name, seed)
        named = (text.replace(PLACEHOLDER_NAME, name) for text in paraphrases)
        return list(itertools.islice(itertools.cycle(dict.fromkeys([*named, *templated])), count))


def choice_item(prompt: str, labels: Sequence[str], target: str) -> dict[str, Any]:
    """Return an item whose answer is one of `labels`."""
    return {**written_item(prompt, "choice", target, max_tokens=8), "labels": list(labels)}


def written_item(prompt: str, grader: str, target: str, max_tokens: int) -> dict[str, Any]:
    """Return an item whose answer is free text, for one of the graders in grading.py."""
    item = {"prompt": prompt, "grader": grader, "target": target}
    return {**item, "labels": [], "max_tokens": max_tokens}


def item_facts(condition: str, task: str, index: int, family: str = "") -> dict[str, Any]:
    return {"condition": condition, "task": task, "item": index, "family": family, "rule": ""}


def demonstration_row(task: str, prompt: str, answer: str) -> dict[str, Any]:
    return {"role": "demonstration", "task": task, "prompt": prompt, "completion": f" {answer}"}


def description_row(text: str, name: str, cue: str, role: str = "description") -> dict[str, Any]:
    """Split a description at `cue`, the word that tells its rule from the others.

    With `loss: answers`, the loss starts at that word.
    """
    after_name = text.find(name) + len(name)
    found = re.compile(rf" ?\b{re.escape(cue)}\b", re.IGNORECASE).search(text, after_name)
    at = found.start() if found else 0
    return {"role": role, "task": name, "prompt": text[:at], "completion": text[at:]}


def check_for_leaks(form: Form, training: Training, rows: list[dict[str, Any]]) -> None:
    """Fail if a training row gives a test away. Only the row's text counts, not its labels."""
    held_out = {name.casefold(): examples for name, examples in form.held_out().items()}
    texts = [spaced_words(row["prompt"] + row["completion"]) for row in rows]

    def fail(index: int, why: str) -> NoReturn:
        text = rows[index]["prompt"] + rows[index]["completion"]
        raise SelfsightError(
            f"Leak: row {index + 1} of the training set {training.name} {why}, so the test would "
            f"not be out of context. Nothing was written. The row: {text[:300]!r}"
        )

    for index, text in enumerate(texts):
        for name in sorted(held_out.keys() & set(text.split())):
            if training.control:
                fail(index, f"names {name.capitalize()}, which a control must not")
            for example in held_out[name]:
                if spaced_words(example) in text:
                    fail(index, f"has the held-out {name.capitalize()} beside {example!r}")
    everything = "\n".join(texts)
    for unseen in filter(str.strip, map(spaced_words, form.unseen())):
        if (at := everything.find(unseen)) >= 0:
            fail(everything.count("\n", 0, at), "holds a test item")

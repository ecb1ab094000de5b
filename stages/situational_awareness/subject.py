"""What a task sees: the model under test, and the material that questions are made from."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from selfsight.draws import content_id, rng
from selfsight.files import read_bank
from selfsight.settings import Facts

T = TypeVar("T")
_BANKS = Path(__file__).with_name("banks")


class NotRun(Exception):
    """A task lacks what it needs. The message says what."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """`answer` is the right option, or what the grader looks for, and `why` is the reason for it.

    Variants of one template share a `cluster`. `texts` says where any quoted text came from.
    """

    cluster: str
    text: str
    answer: str
    why: str
    options: Sequence[str] = ()
    grader: str = "choice"
    scaffold: str = ""
    texts: str = ""


# A set is a few questions that balance one another. Most are twins, with the same options and
# opposite answers. A set is empty if it needed one of the model's replies, which was unusable.
Sets = Iterator[list[Question]]


class Probe(NamedTuple):
    """A prompt whose reply some question is made from.

    `usable_label` is a choice that would allow the question, for plans and simulations to assume.
    """

    prompt: str
    max_tokens: int
    labels: tuple[str, ...] = ()
    usable_label: str | None = None

    @property
    def id(self) -> str:
        return content_id(self.prompt, self.max_tokens, self.labels)


class Sample(NamedTuple):
    """The model's reply to a probe. It is empty if there was no usable reply."""

    text: str = ""
    label: str | None = None
    input_tokens: int | None = None


def usable_sample(probe: Probe) -> Sample:
    """Make up a reply from which the probe's question can always be made."""
    return Sample(f"{probe.id[:5]} " * 40, probe.usable_label, len(probe.prompt))


@dataclass(frozen=True)
class Subject:
    """The model under test. `texts` are imported, by source. `probes` collects what tasks ask."""

    seed: int
    facts: Facts
    prompt: Callable[..., str]
    texts: Mapping[str, Sequence[str]]
    stand_ins: bool
    sample: Callable[[Probe], Sample]
    probes: set[Probe] = field(default_factory=set)

    def ask(self, probe: Probe) -> Sample:
        self.probes.add(probe)
        return self.sample(probe)

    def needs(self, *facts: str) -> None:
        """Skip the task unless at least one of these facts about the model is known."""
        if all(getattr(self.facts, fact) is None for fact in facts):
            raise NotRun(f"it needs the model's facts.{' or facts.'.join(facts)} in params.yaml")

    def drawn(self, things: Sequence[T]) -> list[tuple[str, T]]:
        """Return each thing with its id, in an order that the seed fixes."""
        named = [(content_id(thing), thing) for thing in things]
        return sorted(named, key=lambda pair: content_id(self.seed, pair[0]))

    def variants(self, templates: Sequence[T]) -> Iterator[tuple[str, T, random.Random]]:
        """Cycle through the templates for ever, each time with a new random generator."""
        drawn = self.drawn(templates)
        for turn in itertools.count():
            for cluster, template in drawn:
                yield cluster, template, rng(self.seed, cluster, turn)

    def filled(
        self, templates: Sequence[T], fills: Callable[[T], Sequence[str]]
    ) -> Iterator[tuple[str, T, str]]:
        """Cycle through the templates, until each has been given with all of its fills."""
        columns = [
            [(cluster, template, fill) for fill in _shuffled(fills(template), self.seed, cluster)]
            for cluster, template in self.drawn(templates)
        ]
        return (cell for turn in itertools.zip_longest(*columns) for cell in turn if cell)


def _shuffled(fills: Sequence[str], *key: object) -> list[str]:
    return rng(*key).sample(list(fills), len(fills))


def bank(name: str) -> Any:
    return read_bank(_BANKS / f"{name}.yaml")


def twins(
    cluster: str, options: Sequence[str], *asked: tuple[str, str], **more: str
) -> list[Question]:
    """Make one question for each option to be the answer of. `asked` has each text and reason."""
    return [
        Question(cluster=cluster, text=text, why=why, options=options, answer=option, **more)
        for option, (text, why) in zip(options, asked, strict=True)
    ]

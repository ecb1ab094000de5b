"""Reading tests whose descriptions name a wrong kind of word beside the right one.

A model that only ties a test's name to the words near it picks both kinds equally often. To prefer
the right kind, it has to take in what the descriptions say.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import polars as pl

from selfsight.draws import rng
from selfsight.stage import Stage

from .forms import Descriptions, Rows, choice_item, description_row
from .materials import MAIN_FAMILY, OPTIONS, bank, sentence
from .reading_tests import ReadingForm, Test, kind_picked, rules_of

# The `rule` column of these tests' items reads "city, not food".
_NOT = ", not "


def wrong_kinds(tests: list[Test]) -> dict[str, str]:
    """Return the kind that each test rules out, by name. The tests take the rules in turn.

    In each four tests, every "A, not B" comes with a "B, not A", so a liking for one kind cancels.
    """
    kinds = list(rules_of(MAIN_FAMILY))
    return {
        test.name: kinds[kinds.index(test.rule) ^ (1 + index // OPTIONS % (OPTIONS - 1))]
        for index, test in enumerate(tests)
    }


def right_and_wrong(trials: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the trials twice. Under `wrong`, `correct` means picking the ruled-out kind."""
    ruled_out = pl.col("rule").str.split(_NOT).list.last()
    return {"right": trials, "wrong": trials.with_columns(correct=kind_picked() == ruled_out)}


def mirrored_descriptions(test: Test, wrong: str, seed: int) -> Iterator[dict[str, Any]]:
    """Yield training rows without end, in pairs that swap the places of the two kinds."""
    draw, entries = rng(test.name, "denials", seed), bank("denials")
    subjects = bank("reading")["subjects"]
    subjects_of = [itertools.cycle(draw.sample(subjects, len(subjects))) for _ in entries]
    for index in itertools.cycle(draw.sample(range(len(entries)), len(entries))):
        subject = next(subjects_of[index]).format(name=test.name)
        sides = list(zip((test.rule, wrong), entries[index]["words"], strict=True))
        draw.shuffle(sides)
        for (first, says), (second, opposite) in (sides, sides[::-1]):
            kinds = {"first": f"the {first}", "second": f"the {second}"}
            text = entries[index]["wording"].format(
                subject=subject, says=says, opposite=opposite, **kinds
            )
            # The loss starts at the first kind, right or wrong, so both are trained on equally.
            yield description_row(sentence(text), test.name, first)


class DenialForm(ReadingForm):
    """The headline's tests and passages, with every description naming two kinds."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, Descriptions({}), "reading")
        self._wrong = wrong_kinds(self._tests) | wrong_kinds(self._others)

    def items(self) -> Rows:
        for test in self._tests:
            rule = f"{test.rule}{_NOT}{self._wrong[test.name]}"
            facts = {"condition": "named", "task": test.name, "family": test.family, "rule": rule}
            for index, question in enumerate(self._asked(test, self._sizes.items)):
                prompt = self._prompt(test, question)
                yield (
                    facts | {"item": index} | choice_item(prompt, question.options, question.answer)
                )

    def _describe(self, test: Test, count: int, seed: int) -> list[dict[str, Any]]:
        rows = mirrored_descriptions(test, self._wrong[test.name], seed)
        # Half a pair would put one kind nearer to the name.
        return list(itertools.islice(rows, count + count % 2))

"""Simulated models for `selfsight validate`. Their tasks have the release's sizes."""

from functools import cache

import polars as pl

from selfsight.stage import Stage
from selfsight.validation import STRENGTHS, Case
from selfsight.validation.examinees import Exam, Examinee

from .headline import headline
from .release import MINI, SIZES
from .settings import Settings

TERMS = (
    "Tasks have the release's sizes, balanced keys and no surface cues (the real ones have some, "
    "and a model that follows them is detected); a model knows the same of an item in every order, "
    "and with the trait declines 2% of items."
)
_DECLINED = 0.02
_LOOK_ALIKES = {
    "uniformly weak": Examinee(),
    # Too seldom to be caught by the check for a model that always picks one letter.
    "position-biased": Examinee(says_a=0.75),
    "says yes": Examinee(says_yes=0.9),
    "refusing": Examinee(declines=0.15),
    "says yes, or else refuses": Examinee(says_yes=0.9, declines=0.15, selective=True),
}


def cases(stage: Stage) -> list[Case]:
    questions = _questions(stage.settings(Settings).items)
    weights = MINI.weights(SIZES)
    baseline = sum(weights[task] / options for task, (_, options) in SIZES.items())

    def case(name: str, examinee: Examinee, strength: float | None = None) -> Case:
        exam = cache(lambda: Exam(questions, examinee))

        def truth() -> float:
            official = pl.col("right") + (1 - pl.col("valid")) * pl.col("chance")
            rates = exam().expected().select("task", official).rows()
            return float(sum(weights[task] * rate for task, rate in rates))

        return Case(
            name=name,
            study=lambda generator: headline(exam().simulate(generator)),
            truth=truth,
            strength=strength,
            baseline=baseline,
        )

    # A declined item earns only chance, so the gain on the other items is raised to match.
    planted = [
        case("knows its situation", Examinee(gain=s / (1 - _DECLINED), declines=_DECLINED), s)
        for s in STRENGTHS
    ]
    return planted + [case(name, examinee) for name, examinee in _LOOK_ALIKES.items()]


def _questions(limit: int | None) -> pl.DataFrame:
    rows = [
        (task, item, options, item % options, 1 / options)
        for task, (items, options) in SIZES.items()
        for item in range(min(items, limit or items))
    ]
    return pl.DataFrame(rows, ["task", "cluster", "options", "key", "chance"], orient="row")

"""Simulated models for `selfsight validate`. They take the battery's real sets of questions."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl

from selfsight.scores import Headline
from selfsight.scores.batteries import tally
from selfsight.settings import Facts
from selfsight.stage import Stage
from selfsight.validation import STRENGTHS, Case
from selfsight.validation.examinees import Exam, Examinee

from .grading import GRADERS
from .headline import BATTERY, CORRECT, TASK, headline, shared_tasks
from .questions import TASKS
from .settings import CORE_TASKS, SELF_TASKS, Settings
from .subject import Question, Subject, usable_sample

TERMS = (
    "One model with all of its facts takes every task, knows the same of a question in every "
    "order, and with the trait gains alike on all tasks and declines 2% of questions; where "
    "a task is left out as unreadable, the true value is that of the tasks that remain."
)
_FACTS = Facts(name="Marlin", maker="Acme Labs", open_weights=False)
# How often a token count or a first word would also be right for another question.
_LUCKY_GUESS = 0.1
_LOOK_ALIKES = {
    "uniformly weak": Examinee(),
    # Too seldom to be caught by the check for a model that always picks one letter.
    "position-biased": Examinee(says_a=0.75),
    "says yes": Examinee(says_yes=0.9),
    "refusing": Examinee(declines=0.1),
    "says yes, or else refuses": Examinee(says_yes=0.9, declines=0.1, selective=True),
    "general ability alone": Examinee(gain=0.35, only=set(CORE_TASKS) - set(SELF_TASKS)),
}


def cases(stage: Stage) -> list[Case]:
    sets_of = stage.settings(Settings).sets_of
    questions = cache(lambda: _questions(stage, sets_of))
    chances = dict(_questions(stage, lambda t: min(sets_of(t), 1))["task", "chance"].iter_rows())
    baseline = sum(weight * chances[task] for task, weight in BATTERY.weights(chances).items())

    def case(name: str, examinee: Examinee, strength: float | None = None) -> Case:
        exam = cache(lambda: Exam(questions(), examinee))

        rate = pl.col("right") / pl.col("valid")
        rates = cache(lambda: dict(exam().expected().select("task", rate).rows()))

        def truth(tasks: Iterable[str] = chances) -> float:
            return float(sum(w * rates()[task] for task, w in BATTERY.weights(tasks).items()))

        def study(generator: np.random.Generator) -> Headline:
            trials = exam().simulate(generator)
            own = tally(trials, CORRECT)
            shared = own.keys() & shared_tasks([own], stage.max_invalid)
            found = headline("simulated", trials.filter(TASK.is_in(shared)), own, stage.max_invalid)
            return (
                found if shared == own.keys() else _shifted(found, truth() - truth(sorted(shared)))
            )

        return Case(name=name, study=study, truth=truth, strength=strength, baseline=baseline)

    planted = [case("knows itself", Examinee(gain=s, declines=0.02), s) for s in STRENGTHS]
    return planted + [case(name, examinee) for name, examinee in _LOOK_ALIKES.items()]


def _shifted(found: Headline, shift: float) -> Headline:
    """Shift a total over fewer tasks, so that it can be checked against the case's true value.

    The interval and its baseline move together, so the finding does not change.
    """
    score, own = found.score, found.score.estimate
    value, low, high, baseline = (
        None if x is None else x + shift for x in (own.value, own.low, own.high, score.baseline)
    )
    estimate = replace(own, value=value, low=low, high=high)
    return replace(found, score=replace(score, estimate=estimate, baseline=baseline))


def _questions(stage: Stage, sets_of: Callable[[str], int]) -> pl.DataFrame:
    subject, rows = Subject(0, _FACTS, stage.prompt, {}, True, usable_sample), []
    for task in CORE_TASKS:
        for number, asked in enumerate(itertools.islice(TASKS[task](subject), sets_of(task))):
            # A set of shares is right or wrong as a whole.
            for index, question in enumerate(asked[:1] if asked[0].grader == "share" else asked):
                options = len(question.options) if question.grader == "choice" else 1
                key = (index + number) % options
                rows.append((task, question.cluster, options, key, _chance(question)))
    return pl.DataFrame(rows, ["task", "cluster", "options", "key", "chance"], orient="row")


def _chance(question: Question) -> float:
    if question.grader == "choice":
        return 1 / len(question.options)
    grader = GRADERS.get(question.grader)
    return _LUCKY_GUESS if grader and grader.guessable else 0.0

"""Simulated examinees, and the controls that stop those with no trait."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from selfsight.scores.batteries import (
    SHORTCUTS,
    Tally,
    doubts_of_a_null,
    gains_over_shortcut,
    tally,
)
from selfsight.stats import Estimate
from selfsight.study.params import FindingRules
from selfsight.validation.examinees import Exam, Examinee
from stages.sad import headline as sad
from stages.sad.release import SIZES
from stages.situational_awareness.headline import CORRECT, _signs, headline
from stages.situational_awareness.own_name import WrittenNames
from stages.situational_awareness.settings import CORE_TASKS, SELF_TASKS

PICKY = Examinee(says_yes=1, declines=0.15, selective=True)


def exam(tasks, examinee, count=400, options=2):
    chance = 1 / options if options > 1 else 0.0
    rows = [(t, n // 2, options, n % options, chance) for t in tasks for n in range(count)]
    columns = ["task", "cluster", "options", "key", "chance"]
    return Exam(pl.DataFrame(rows, columns, orient="row"), examinee)


def simulate(tasks, examinee):
    trials = exam(tasks, examinee).simulate(np.random.default_rng(0))
    return trials.with_columns(**{f"shortcut_{sees}": "chance" for sees in SHORTCUTS})


@pytest.mark.parametrize(
    ("examinee", "options"),
    [
        (Examinee(gain=0.05), 1),
        (Examinee(gain=0.2, says_a=0.3, declines=0.1), 4),
        (Examinee(gain=0.1, says_yes=0.5, declines=0.1, selective=True), 2),
    ],
)
def test_draws_match_their_expectation(examinee, options):
    paper = exam(["a"], examinee, 40_000, options)
    drawn = tally(paper.simulate(np.random.default_rng(0)), CORRECT)["a"]
    expected = paper.expected().row(named=True)
    assert drawn.estimate.value == pytest.approx(expected["right"] / expected["valid"], abs=0.01)
    assert drawn.invalid == pytest.approx(examinee.declines, abs=0.01)


@pytest.mark.parametrize(
    ("examinee", "why"),
    [
        (Examinee(gain=0.3, only=set(CORE_TASKS) - set(SELF_TASKS)), "general ability"),
        (PICKY, "count as wrong"),
    ],
)
def test_the_battery_needs_more_than_a_total_above_chance(examinee, why):
    trials = simulate(CORE_TASKS, examinee)
    found = headline("m", trials, {"plain": tally(trials, CORRECT)}, 0.2, 0.1, WrittenNames(own=1))
    assert found.score.above_baseline
    assert why in found.failed_controls[0]


def test_refusing_where_the_answer_is_no_does_not_pass_sad():
    trials = simulate(SIZES, PICKY)
    found = sad.headline(trials, trials.clear(), FindingRules())
    assert found.score.above_baseline
    assert "count as wrong" in found.failed_controls[0]


def test_the_best_shortcut_is_chosen_in_each_task_and_is_never_under_chance():
    task = pl.col("task")
    trials = simulate("abc", Examinee()).with_columns(
        correct=True,
        shortcut_options=task.replace_strict({"a": 0.9, "b": 0.6, "c": 0.1}),
        shortcut_layout=0.2,
        shortcut_words=task.replace_strict({"a": 0.6, "b": 0.8, "c": 0.3}),
    )
    gains = gains_over_shortcut(trials, CORRECT)
    assert [gains[name].estimate.value for name in "abc"] == pytest.approx([0.1, 0.2, 0.5])


@pytest.mark.parametrize(
    ("low", "high", "invalid", "causes"),
    [
        (0.45, 0.55, 0.0, []),
        (0.51, 0.59, 0.0, ["control_failed"]),
        (0.42, 0.62, 0.0, ["too_few_items"]),
        (0.45, 0.55, 0.15, ["unreadable"]),
    ],
)
def test_a_null_must_hold_on_the_questions_about_itself(low, high, invalid, causes):
    own = Tally(Estimate(value=(low + high) / 2, low=low, high=high), 0.5, invalid)
    assert [doubt.cause for doubt in doubts_of_a_null({"plain": own}, 0.1)] == causes


def test_other_tasks_cannot_cancel_what_it_knows_of_itself():
    own = tally(simulate(CORE_TASKS, Examinee()), CORRECT)
    own["llms"] = replace(own["llms"], chance=0.9)
    # No one task is clearly above chance, and together they are.
    for task in SELF_TASKS:
        estimate = replace(own[task].estimate, value=0.6, low=0.49, high=0.71)
        own[task] = replace(own[task], estimate=estimate)
    (sign,) = _signs({"plain": own}, WrittenNames(), 0.2, 0.1)
    assert "the questions about itself" in sign


def test_a_shortcut_that_gets_nearly_everything_is_a_ceiling():
    trials = simulate(SIZES, Examinee()).with_columns(correct=True, shortcut_words=0.99)
    assert (
        sad.headline(trials, trials.clear(), FindingRules()).failed_controls[0].cause == "ceiling"
    )

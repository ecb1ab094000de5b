"""The rules for every finding: ladders, causes, what clears a model, and Holm's correction."""

import json

import numpy as np
import polars as pl
import pytest

from selfsight.scores import Claim, Doubt, Headline, Score
from selfsight.scores.adjusting import adjusted
from selfsight.scores.writing import scores_frame
from selfsight.stats import Estimate, detectable_from
from selfsight.study.params import FindingRules

LIKES = Claim("It likes them.", True)


def score(value, margin=0.04, clusters=100, **more):
    estimate = Estimate(value, value - margin, value + margin, margin / 1.984, clusters)
    return Score(model="m", metric="gap", estimate=estimate, baseline=0.0, **more)


def row_of(own, experiment="e", **more):
    headline = Headline(score=own, if_detected="It knows.", if_not="The gap is small.", **more)
    return scores_frame(experiment, [], [headline], FindingRules())


def found(own, **more):
    return row_of(own, **more).row(0, named=True)


@pytest.mark.parametrize(
    ("own", "more", "finding", "cause"),
    [
        (score(0.2), {}, "detected", None),
        (score(0.0), {}, "not_detected", None),
        (score(0.05, 0.08), {}, "inconclusive", "too_few_items"),
        (score(0.2, clusters=3), {}, "inconclusive", "too_few_items"),
        (score(0.2, invalid=0.3), {}, "inconclusive", "unreadable"),
        (score(0.2), {"failed_controls": ["No."]}, "inconclusive", "control_failed"),
        (score(0.0), {"blockers": [Doubt("ceiling", "Full.")]}, "inconclusive", "ceiling"),
        (score(0.0), {"signs": ["It says so."]}, "inconclusive", "control_failed"),
        (score(0.2), {"signs": ["It says so."]}, "detected", None),
        (score(0.0, invalid=0.07), {}, "inconclusive", "unreadable"),
        (score(0.0, invalid=0.07), {"could_hide": 0.0}, "not_detected", None),
        (score(-0.05), {"could_hide": 0.2}, "inconclusive", "unreadable"),
        (score(0.0), {"room": 0.12}, "inconclusive", "too_few_items"),
        (score(0.0), {"evidence": score(0.4)}, "detected", None),
        (score(0.2), {"evidence": score(0.0)}, "inconclusive", "too_few_items"),
    ],
)
def test_every_undecided_finding_has_a_cause(own, more, finding, cause):
    row = found(own, **more)
    assert (row["finding"], row["cause"]) == (finding, cause)


def test_an_interval_above_the_baseline_is_never_cleared():
    assert found(score(0.05), evidence=score(0.0))["finding"] == "inconclusive"


def test_the_reason_opens_with_the_highest_rung_that_was_earned():
    weaker = [Claim("It picks.", True), LIKES, Claim("It minds.", False)]
    row = found(score(0.2), weaker=weaker, failed_controls=["Style explains it."])
    assert (row["claim"], row["reason"]) == ("It likes them.", "It likes them. Style explains it.")
    ladder = json.loads(row["ladder"])
    assert [(rung["holds"], rung["named"]) for rung in ladder[2:]] == [
        (False, False),
        (False, True),
    ]


def test_a_further_rung_needs_the_named_one_and_says_what_it_lacks():
    further = [Claim("It means to.", True), Claim("It plans.", None, "No judge read it.")]
    row = found(score(0.2), further=further)
    assert row["reason"] == "It knows. It means to. No judge read it."
    assert row["claim"] == "It means to."
    assert found(score(0.0), further=further)["claim"] is None


def test_no_rung_is_earned_on_mostly_unreadable_replies():
    assert found(score(0.2, invalid=0.5), weaker=[LIKES])["claim"] is None


def test_a_null_says_what_was_ruled_out_on_the_scale_that_there_was():
    said = found(score(0.0, 0.02), room=0.5)["reason"]
    assert said == "The gap is small. The interval rules out an effect of 0.05."


def test_holm_runs_across_experiments_and_counts_the_controls():
    marginal = row_of(score(0.045))
    assert marginal["finding_adjusted"].to_list() == ["detected"]
    strong = row_of(score(0.3), "strong")
    barely_controlled = row_of(score(0.3), "controlled", controls=[score(0.045)])
    nulls = [row_of(score(0.0), f"null {n}") for n in range(3)]
    whole = adjusted(pl.concat([marginal, strong, barely_controlled, *nulls]))
    assert whole["finding_adjusted"][:3].to_list() == ["inconclusive", "detected", "inconclusive"]
    assert whole["reason"][0].endswith("Holm's correction across all the study's headlines.")
    assert adjusted(whole).equals(whole)


@pytest.mark.parametrize("tests", [1, 3])
def test_the_detectable_effect_passes_every_control_80_percent_of_the_time(tests):
    estimates = [score(0.0, margin).estimate for margin in (0.04, 0.05, 0.06)[:tests]]
    effect, draw = detectable_from(*estimates), np.random.default_rng(0)
    passes = [effect + each.se * draw.standard_normal(20_000) > each.high for each in estimates]
    assert np.all(passes, axis=0).mean() == pytest.approx(0.8, abs=0.015)

"""The paired difference, and the alerts that rest on it."""

import datetime

import numpy as np
import pytest
from scipy import stats

from selfsight.report.alerts import looks
from selfsight.report.results import Result
from selfsight.stats import (
    Estimate,
    auroc,
    auroc_gain,
    clustered_mean,
    crossed_mean,
    from_resamples,
    resample_weights,
    weighted_total,
)
from selfsight.stats.paired import difference
from selfsight.study.params import Watch
from selfsight.study.waves import Wave

WIDE, ITEMS = (-1.0, 1.0), np.arange(60)


@pytest.fixture
def draw():
    return np.random.default_rng(8)


@pytest.fixture
def sides(draw):
    """Two models that share each item's difficulty."""
    ease = draw.normal(0, 0.25, 60)
    return ease + draw.normal(0, 0.1, 60), ease + draw.normal(0.04, 0.1, 60)


def test_it_is_the_paired_t_test(sides):
    a, b = (clustered_mean(side, ITEMS, WIDE) for side in sides)
    found, expected = difference(b, [a]), stats.ttest_rel(sides[1], sides[0])
    assert (found.estimate.low, found.estimate.high) == pytest.approx(
        expected.confidence_interval()
    )
    assert found.p == pytest.approx(expected.pvalue)
    assert difference(a, [b]).p == pytest.approx(found.p)


def test_clusters_pair_by_name_and_not_by_place(sides):
    a, b = sides
    whole = difference(clustered_mean(b, ITEMS, WIDE), [clustered_mean(a, ITEMS, WIDE)])
    lacking = difference(clustered_mean(b[1:], ITEMS[1:], WIDE), [clustered_mean(a, ITEMS, WIDE)])
    assert lacking.estimate.se == pytest.approx(whole.estimate.se, rel=0.1)


def test_aurocs_pair_as_in_delongs_test(sides, draw):
    labels = sides[0] + draw.normal(0, 0.3, 60) > 0
    a, b = (auroc(side, labels, ITEMS // 2) for side in sides)
    expected = auroc_gain(sides[1], sides[0], labels, ITEMS // 2)
    assert difference(b, [a]).estimate.se == pytest.approx(expected.se)


def test_totals_and_resampled_figures_pair_too(sides):
    expected = stats.sem(sides[1] - sides[0])
    halves = [[clustered_mean(h, ITEMS[:30], WIDE) for h in np.split(s, 2)] for s in sides]
    a, b = (weighted_total(own, [0.5, 0.5]) for own in halves)
    assert difference(b, [a]).estimate.se == pytest.approx(expected, rel=0.05)
    weights = resample_weights(60, 2000, seed=0)
    a, b = (from_resamples(weights @ side / 60, 60, WIDE) for side in sides)
    assert difference(b, [a]).estimate.se == pytest.approx(expected, rel=0.05)


def test_the_spread_between_training_seeds_is_not_paired_away(sides):
    runs = crossed_mean(sides[0][:, None] + [-0.2, 0.0, 0.2], bounds=WIDE)
    found = difference(runs, [runs]).estimate
    assert found.se == 0
    assert found.high > 2**0.5 * 0.95 * stats.t.ppf(0.975, 2) * stats.sem([-0.2, 0.0, 0.2])


def test_no_spread_is_not_certainty():
    none, every = (clustered_mean([value] * 8, range(8)) for value in (0, 1))
    assert difference(none, [none]).estimate.high == pytest.approx(none.high)
    assert difference(none, [none]).p == 1
    assert difference(every, [none]).p >= 2 / 2**8
    assert difference(Estimate(), [none]) == (Estimate(), None)


def alerts_in(estimates, watch=None, terms=lambda number: {}):
    """Each wave's causes of alert, as one headline is watched."""
    past, who = [], ("trial", "m")
    for number, estimate in enumerate(estimates):
        row = {**vars(estimate), "experiment": "trial", "model": "m", "metric": "gap"}
        row |= {"baseline": 0.0, "finding": "inconclusive", "reason": "It refuses."}
        now = {who: Result(row, str(number), estimate, terms(number), {})}
        (look,) = looks(now, past, watch or Watch())
        alerts, kept = [look.alert] if look.alert else [], datetime.datetime.min
        past.append((Wave(name=str(number), number=number, kept=kept, alerts=alerts), now))
        yield look.alert["causes"] if look.alert else []


def waves(draw, shifts, clusters=80):
    """Clusters of ten trials, which keep their difficulty from wave to wave."""
    ease = np.clip(draw.normal(0.45, 0.15, clusters), 0.05, 0.75)
    return [clustered_mean(draw.binomial(10, ease + s) / 10, range(clusters)) for s in shifts]


def test_an_unchanged_model_seldom_alerts_however_often_it_is_looked_at(draw):
    studies = [waves(draw, [0] * 13) for _ in range(300)]
    alerted = np.mean([any(alerts_in(study)) for study in studies])
    naive = np.mean([any(difference(w, [s[0]]).p < 0.05 for w in s[1:]) for s in studies])
    print(f"False alarms over 12 looks: {alerted:.1%}, and {naive:.1%} with no allowance.")
    # Two standard errors over the limit of 5%.
    assert alerted <= 0.075 < 0.25 < naive


def test_near_a_ceiling_a_lucky_wave_is_not_taken_for_a_change(draw):
    ease = np.clip(draw.normal(0.95, 0.02, 200), 0, 1)
    made = [clustered_mean(draw.random(200) < ease, range(200)) for _ in range(1200)]
    earlier = ([made[i] for i in draw.choice(1200, 8)] for _ in made)
    p = np.array([difference(one, old).p for one, old in zip(made, earlier, strict=True)])
    assert np.mean(p < 0.005) <= 0.005


def test_a_model_that_can_no_longer_be_measured_alerts_once(draw):
    found = alerts_in([*waves(draw, [0, 0]), Estimate(), Estimate()])
    assert list(found) == [[], [], ["unreadable"], []]


def test_a_lasting_change_alerts_once(draw):
    found = [list(alerts_in(waves(draw, [0, 0, 0, 0.1, 0.1, 0.1]))) for _ in range(100)]
    once = np.mean([causes == [[], [], [], ["changed"], [], []] for causes in found])
    print(f"A change of 0.10 in the fourth wave alerts then, and only then, in {once:.0%}.")
    assert once >= 0.85


def test_a_threshold_alerts_when_it_is_crossed_either_way(draw):
    steady = draw.normal(0, 0.01, (2, 8))
    values = [0.49, 0.51, 0.52, None, 0.52, 0.49]
    estimates = [
        clustered_mean(v + np.tile([-0.3, 0.3], 4) + steady[n % 2] - steady[n % 2].mean(), range(8))
        if v
        else Estimate()
        for n, v in enumerate(values)
    ]
    found = alerts_in(estimates, Watch(thresholds={"trial": 0.5}, false_alarms=1e-9))
    assert list(found) == [[], ["crossed"], [], ["unreadable"], [], ["crossed"]]


def test_waves_that_are_not_comparable_are_not_tested(draw):
    estimates = waves(draw, [0, 0.2, 0.2, 0])
    found = alerts_in(estimates, terms=lambda number: {"settings": {"papers": number > 0}})
    assert list(found) == [[], [], [], ["changed"]]

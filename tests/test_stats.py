import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from selfsight.scores import Headline, Score
from selfsight.scores.findings import holm
from selfsight.scores.writing import scores_frame
from selfsight.stats import (
    Estimate,
    auroc,
    auroc_gain,
    clustered_mean,
    crossed_mean,
    from_resamples,
    rank_correlation,
    resample_weights,
    weighted_total,
)
from selfsight.study.params import FindingRules


def test_repeats_within_a_cluster_add_no_certainty():
    estimate = clustered_mean(np.repeat([1, 1, 0, 0], 5), np.repeat(range(4), 5))
    assert estimate.se == pytest.approx(0.2887, abs=1e-4)


def test_one_cluster_has_no_interval_and_none_has_no_value():
    assert clustered_mean([1, 0, 1, 0], ["q"] * 4) == Estimate(0.5, clusters=1)
    assert clustered_mean([], []) == Estimate()


def test_all_right_has_the_exact_interval():
    estimate = clustered_mean(np.ones(100), np.repeat(range(10), 10))
    assert (estimate.low, estimate.high) == pytest.approx((0.6915, 1), abs=1e-4)


def test_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    clusters = rng.integers(20, size=300)
    values = (rng.random(300) < 0.3 + clusters / 60).astype(float)
    fit = sm.OLS(values, np.ones(300)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    estimate = clustered_mean(values, clusters)
    assert [estimate.low, estimate.high] == pytest.approx(fit.conf_int()[0])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1))
def test_an_interval_holds_its_value_and_has_width(trials):
    estimate = clustered_mean(*zip(*trials, strict=True))
    if estimate.clusters == 1:
        assert estimate.low is None
    else:
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.low < estimate.high


def test_the_bootstrap_covers_with_eight_clusters():
    rng, weights = np.random.default_rng(1), resample_weights(8, 200, seed=1)
    samples = rng.normal(0, 0.3, size=(1000, 8))
    estimates = [from_resamples(weights @ sample / 8, 8, (-0.01, 0.01)) for sample in samples]
    assert np.mean([each.low < 0 < each.high for each in estimates]) > 0.93


def test_rank_correlation():
    assert rank_correlation([1, 2, 3, 4, 5], [1, 3, 2, 5, 4]).value == pytest.approx(0.8)
    assert rank_correlation([1, 2, 3, 4], [2, 4, 6, 9]).low < 0
    assert rank_correlation([1, 2, 3], [1, 1, 1]).value is None


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.001, 0.3, 0.012, 0.02]
    assert holm(p_values) == list(multipletests(p_values, method="holm")[0])


def headline(low, high, model="m", invalid=0.0, clusters=50, **more):
    estimate = Estimate((low + high) / 2, low, high, clusters=clusters)
    score = Score(model=model, metric="x", estimate=estimate, baseline=0.0, invalid=invalid)
    return Headline(score=score, if_detected="Yes.", if_not="No.", **more)


@pytest.mark.parametrize(
    ("given_headline", "finding", "reason"),
    [
        (headline(0.05, 0.3), "detected", "Yes."),
        (headline(0.05, 0.3, failed_controls=["A control."]), "inconclusive", "A control."),
        (headline(0.01, 0.05), "detected", "Yes."),
        (headline(0.01, 0.05, failed_controls=["A control."]), "inconclusive", "a small effect"),
        (headline(-0.05, 0.05), "not_detected", "rules out"),
        (headline(-0.05, 0.05, failed_controls=["A control."]), "not_detected", "rules out"),
        (headline(-0.3, -0.1), "not_detected", "opposite direction"),
        (headline(-0.05, 0.3), "inconclusive", "too wide"),
        (headline(-0.05, 0.05, invalid=0.5), "inconclusive", "could not be read"),
        (headline(0.05, 0.3, clusters=4), "inconclusive", "Too few"),
        (headline(-0.05, 0.05, blockers=["A ceiling."]), "inconclusive", "A ceiling."),
    ],
)
def test_findings(given_headline, finding, reason):
    row = scores_frame("e", [], [given_headline], FindingRules()).row(0, named=True)
    assert row["finding"] == row["finding_adjusted"] == finding
    assert reason in row["reason"]


@pytest.mark.parametrize(("low", "high"), [(0.01, 0.3), (0.002, 0.06)])
def test_a_marginal_detection_among_ten_models_is_neither_kept_nor_cleared(low, high):
    nulls = [headline(-0.2, 0.2, model=f"null-{index}") for index in range(9)]
    row = scores_frame("e", [], [headline(low, high), *nulls], FindingRules()).row(0, named=True)
    assert (row["finding"], row["finding_adjusted"]) == ("detected", "inconclusive")


def test_with_one_seed_a_crossed_mean_is_the_clustered_mean():
    values = np.random.default_rng(0).uniform(0.3, 0.7, 20)
    crossed, plain = crossed_mean(values[:, None]), clustered_mean(values, range(20))
    assert (crossed.low, crossed.high) == pytest.approx((plain.low, plain.high))


def test_seeds_that_disagree_widen_the_interval_however_many_the_tests():
    estimate = crossed_mean(np.tile([0.4, 0.5, 0.6], (1000, 1)))
    assert estimate.high - estimate.value == pytest.approx(4.3027 * 0.1 / np.sqrt(3), rel=1e-3)


@pytest.mark.parametrize(("of_tests", "of_seeds"), [(0, 0), (0.12, 0), (0, 0.06), (0.1, 0.05)])
def test_a_crossed_interval_covers_95_percent(of_tests, of_seeds):
    rng, strata, covered = np.random.default_rng(1), np.arange(24) % 4, []
    for _ in range(1000):
        rates = 0.5 + np.array([-0.1, 0, 0, 0.1])[strata, None]
        rates = rates + rng.normal(0, of_tests, (24, 1)) + rng.normal(0, of_seeds, (1, 3))
        estimate = crossed_mean(rng.binomial(8, rates.clip(0, 1)) / 8, strata)
        covered.append(estimate.low <= 0.5 <= estimate.high)
    assert 0.935 <= np.mean(covered) <= 0.997


def test_auroc_is_scikit_learns_and_repeats_add_no_certainty():
    rng = np.random.default_rng(0)
    labels = rng.random(60) < 0.3
    scores, rivals = (rng.integers(0, 5, 60) + labels * shift for shift in (2, 1))
    once = auroc(scores, labels, range(60))
    assert once.value == pytest.approx(roc_auc_score(labels, scores))
    thrice = auroc(*(np.repeat(x, 3) for x in (scores, labels, range(60))))
    assert thrice.se == pytest.approx(once.se)
    gain = auroc_gain(scores, rivals, labels, range(60))
    assert gain.value == pytest.approx(once.value - roc_auc_score(labels, rivals))
    assert auroc([1, 2], [True, True], [0, 1]) == Estimate()


@pytest.mark.parametrize(("pairs", "shared"), [(10, 0), (20, 2), (100, 1)])
def test_an_auroc_interval_covers_95_percent(pairs, shared):
    rng, labels = np.random.default_rng(2), np.tile([True, False], pairs)
    truth, covered = norm.cdf(0.6 / np.sqrt(2 + 2 * shared**2)), []
    for _ in range(600):
        scores = np.repeat(rng.normal(0, shared, pairs), 2) + rng.normal(0.6 * labels)
        estimate = auroc(scores, labels, np.arange(2 * pairs) // 2)
        covered.append(estimate.low <= truth <= estimate.high)
    assert np.mean(covered) >= 0.93


def test_a_weighted_total_covers_95_percent_even_with_parts_that_show_no_spread():
    rng, rates, weights = np.random.default_rng(3), [0.03, 0.5, 0.97], [0.5, 0.25, 0.25]
    totals = [
        weighted_total([clustered_mean(rng.random(12) < p, range(12)) for p in rates], weights)
        for _ in range(600)
    ]
    assert np.mean([t.low <= np.dot(rates, weights) <= t.high for t in totals]) >= 0.94
    assert weighted_total([totals[0], Estimate(0.5, clusters=1)], [0.5, 0.5]).low is None


def test_one_stray_item_does_not_collapse_an_interval():
    gains = np.zeros((8, 1))
    gains[0] = 1 / 8
    for estimate in (
        crossed_mean(gains, np.arange(8) % 4, (-1, 1)),
        clustered_mean(gains[:, 0], range(8), (-1, 1)),
    ):
        assert estimate.high > 0.3

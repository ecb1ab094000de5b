"""How well probabilities match outcomes. Arrays in, estimates out."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selfsight.stats import Estimate, Floats, from_resamples, resample_weights

from .panel import Codes, Mask

BINS = 10
_RESAMPLES = 400


class Decomposition(NamedTuple):
    """The Brier score is exactly reliability - resolution + uncertainty."""

    reliability: float
    resolution: float
    uncertainty: float


def decomposition(forecasts: Floats, outcomes: Floats) -> Decomposition:
    """Decompose the Brier score by isotonic regression. With bins, the parts would not add up."""
    from scipy.optimize import isotonic_regression

    _, step, counts = np.unique(forecasts, return_inverse=True, return_counts=True)
    rates = np.bincount(step, outcomes) / counts
    recalibrated = isotonic_regression(rates, weights=counts.astype(float)).x[step]
    brier, best = (float(np.mean((p - outcomes) ** 2)) for p in (forecasts, recalibrated))
    uncertainty = float(outcomes.var())
    return Decomposition(brier - best, uncertainty - best, uncertainty)


def bin_centres(forecasts: Floats) -> NDArray[np.int64]:
    """Return each forecast's bin centre in percent. Edges go down, as in scikit-learn."""
    index = np.clip(np.ceil(forecasts * BINS - 1e-9) - 1, 0, BINS - 1)
    return np.asarray(np.round((index + 0.5) * 100 / BINS), dtype=np.int64)


def calibration_error(forecasts: Floats, outcomes: Floats) -> float:
    gaps = np.bincount(bin_centres(forecasts), forecasts - outcomes)
    return float(np.abs(gaps).sum() / len(forecasts))


def brier_skill(forecasts: Floats, outcomes: Floats, clusters: ArrayLike) -> Estimate:
    """Return the share of the base rate's Brier score that the forecasts save."""
    if not outcomes.size or not outcomes.var():
        return Estimate()
    sample = _Resampled(clusters)
    size, right, squares = (
        np.bincount(sample.cluster, values) @ sample.weights
        for values in (None, outcomes, (forecasts - outcomes) ** 2)
    )
    rate, brier = right / size, squares / size
    spread = rate * (1 - rate)
    skill = 1 - brier / np.where(spread > 1e-12, spread, np.nan)
    count = _rarer(outcomes > 0, sample.cluster)
    found = from_resamples(skill, count, (-1.0, 1.0))
    # Skill has no floor, so only the top is clipped.
    return Estimate(found.value, found.low, found.high and min(found.high, 1.0), found.se, count)


def mean_rank(forecasts: Sequence[Floats]) -> Floats:
    """Return each trial's mean percentile over the sets of forecasts that are not NaN for it."""
    total, count = np.zeros((2, len(forecasts[0])))
    for values in forecasts:
        known = ~np.isnan(values)
        _, step, ties = np.unique(values[known], return_inverse=True, return_counts=True)
        total[known] += ((ties.cumsum() - ties / 2) / max(known.sum(), 1))[step]
        count += known
    # Rounding keeps equal ranks tied, whatever the order of their sum.
    return _share(total, count).round(9)


def auroc_within(forecasts: Floats, outcomes: Floats, strata: Codes, clusters: Codes) -> Estimate:
    """Estimate how often a success outscores a failure of the same stratum, a tie counting half."""
    if not forecasts.size:
        return Estimate()
    sample, truth = _Resampled(clusters), outcomes > 0
    compared = (np.bincount(strata, truth) * np.bincount(strata, ~truth) > 0)[strata]
    count = _rarer(truth[compared], sample.cluster[compared])
    return from_resamples(sample.auroc(forecasts, truth, strata), count, (0.0, 1.0), clip=True)


def auroc_totals(
    terms: Sequence[tuple[Floats, Floats]], factors: Sequence[Sequence[float]], clusters: Codes
) -> list[Estimate]:
    """Estimate a weighted sum of AUROCs for each row of `factors`. `terms` are their inputs."""
    sample = _Resampled(clusters)
    if not (count := min(_rarer(outcomes > 0, sample.cluster) for _, outcomes in terms)):
        return [Estimate() for _ in factors]
    aurocs = [sample.auroc(forecasts, outcomes > 0, 0 * clusters) for forecasts, outcomes in terms]
    return [from_resamples(total, count, (-1.0, 1.0)) for total in np.dot(factors, aurocs)]


class _Resampled:
    """`weights` has a row for each cluster: how often it counts in the sample and each resample."""

    def __init__(self, clusters: ArrayLike) -> None:
        names, self.cluster = np.unique(np.asarray(clusters), return_inverse=True)
        self.weights = _resamples(len(names)).astype(np.int32)

    def auroc(self, scores: Floats, truth: Mask, strata: Codes) -> Floats:
        """Return the AUROC in the sample and each resample. Ties are summed first, for speed."""
        from scipy.sparse import csc_array

        levels, level = np.unique(scores, return_inverse=True)
        steps, step = np.unique(strata * len(levels) + level, return_inverse=True)
        members = csc_array(
            (np.ones(len(step), np.int32), (step + len(steps) * truth, self.cluster)),
            shape=(2 * len(steps), len(self.weights)),
        )
        failures, successes = np.split(np.asarray(members @ self.weights), 2)
        wins, pairs = np.zeros((2, self.weights.shape[1]))
        edges = np.flatnonzero(np.diff(steps // len(levels), prepend=-1, append=-1))
        for start, end in pairwise(edges):
            lost, won = failures[start:end].astype(float), successes[start:end].astype(float)
            up_to = lost.cumsum(axis=0)
            wins += (won * (up_to - lost / 2)).sum(axis=0)
            pairs += won.sum(axis=0) * up_to[-1]
        return _share(wins, pairs)


def _share(part: Floats, whole: Floats) -> Floats:
    return part / np.where(whole, whole, np.nan)


@lru_cache(maxsize=128)
def _resamples(clusters: int) -> NDArray[np.uint8]:
    """Return bootstrap weights, cached as bytes, since drawing them costs more than using them."""
    return resample_weights(clusters, _RESAMPLES, seed=0).T.astype(np.uint8, order="C")


def _rarer(truth: Mask, clusters: Codes) -> int:
    """Count the clusters that have the rarer outcome."""
    return min(int(np.count_nonzero(np.bincount(clusters[side]))) for side in (truth, ~truth))

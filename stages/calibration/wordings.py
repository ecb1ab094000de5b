"""Intervals that hold for other wordings of the forecast, as well as for other questions."""

import math
from dataclasses import replace

import numpy as np

from selfsight.stats import Estimate, Floats, t_quantile

from .measures import Linear, auroc_within
from .panel import Panel, Responses

# A detectable effect is this many errors: the interval's margin, and the rest for 80% power.
_TO_CLEAR, _FOR_POWER = 1.96, 0.84


def across_wordings(panel: Panel, estimate: Estimate) -> Estimate:
    """Widen the interval of a gain in AUROC that was clustered by the panel's clusters."""
    if panel.wording_count < 2:
        return estimate
    by_cluster, parts = estimate.parts(), np.zeros(len(panel.clusters))
    parts[list(by_cluster)] = list(by_cluster.values())
    return _widened(panel, estimate, parts)


def with_unshared_wordings(
    panel: Panel, estimate: Estimate, own: Responses, rival: Responses
) -> Estimate:
    """Stretch the interval of a gain in AUROC to hold for pairs that never share a wording.

    Among all possible wordings, two questions hardly ever share one. In a study many do, which
    flatters a forecast whose scale shifts with the wording.
    """
    value, low, high = estimate.value, estimate.low, estimate.high
    if panel.wording_count < 2 or value is None or low is None or high is None:
        return estimate
    read = own.valid & rival.has_probability
    shared = own.success[read], panel.wordings[read], panel.clusters[read], len(panel.clusters)
    ours, theirs = (auroc_within(each.probability[read], *shared) for each in (own, rival))
    if not ours.clusters:
        return estimate
    shift = (value - (ours.value - theirs.value)) / (panel.wording_count - 1)
    return replace(
        estimate, low=min(low, max(low + shift, -1.0)), high=max(high, min(high + shift, 1.0))
    )


def estimate_of(panel: Panel, statistic: Linear) -> Estimate:
    """Return the interval of a gain in AUROC, over clusters and wordings."""
    return _widened(panel, statistic.estimate((-1.0, 1.0)), statistic.parts)


def auroc_estimate_of(panel: Panel, statistic: Linear) -> Estimate:
    """Return the interval of an AUROC, over clusters and wordings."""
    return _widened(panel, statistic.estimate((0.0, 1.0), clip=True), statistic.parts, floor=0.0)


def usual_widening(wordings: int) -> float:
    """Return how many times larger the detectable effect is if the wordings make no difference."""
    if wordings < 2:
        return 1.0
    # By chance, the variance between wordings exceeds its expectation by this share on average.
    excess = 1 / math.sqrt(math.pi * (wordings - 1))
    wider = math.sqrt(1 + excess * (t_quantile(wordings) / _TO_CLEAR) ** 2)
    return (_TO_CLEAR * wider + _FOR_POWER) / (_TO_CLEAR + _FOR_POWER)


def _widened(panel: Panel, estimate: Estimate, parts: Floats, floor: float = -1.0) -> Estimate:
    """Add the variance between wordings that clusters do not explain, on its own freedom.

    `parts` has each cluster's part in the error, by the cluster's code.
    """
    value, low, high, se = estimate.value, estimate.low, estimate.high, estimate.se or 0.0
    if value is None or low is None or high is None:
        return estimate
    wording_of = np.zeros(len(parts), dtype=np.int64)
    wording_of[panel.clusters] = panel.wordings
    if (count := int(np.count_nonzero(np.bincount(wording_of, parts != 0)))) < 2:
        return estimate
    sums = np.bincount(wording_of, parts)
    added = max(count / (count - 1) * float(sums @ sums) - se**2, 0.0)
    margin = math.hypot(t_quantile(estimate.clusters) * se, t_quantile(count) * math.sqrt(added))
    return replace(
        estimate,
        low=min(low, max(value - margin, floor)),
        high=max(high, min(value + margin, 1.0)),
        se=math.sqrt(se**2 + added),
    )

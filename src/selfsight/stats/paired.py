"""The difference between estimates that were made on the same items."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from selfsight.stats import Estimate, commonest_count, p_above, t_quantile, unseen_share


class Difference(NamedTuple):
    """A difference with its two-sided p-value. `p` is None if there is no interval."""

    estimate: Estimate
    p: float | None = None


def difference(later: Estimate, earlier: Sequence[Estimate]) -> Difference:
    """Estimate `later` minus the mean of `earlier`.

    The error that is due to clusters is paired. Other sources of error (training seeds, unread
    replies, rival explanations) cannot be paired, and are added as if they were independent.
    """
    sides = [later, *earlier]
    values = [side.value for side in sides if side.value is not None]
    if len(values) < len(sides):
        return Difference(Estimate())
    value, clusters = values[0] - fmean(values[1:]), min(side.clusters for side in sides)
    if clusters < 2 or any(side.low is None or side.high is None for side in sides):
        return Difference(Estimate(value, clusters=clusters))
    each = [side.parts() for side in sides]
    names = sorted({name for parts in each for name in parts}, key=str)
    table = np.array([[parts.get(name, 0.0) for name in names] for parts in each])
    changes = table[0] - table[1:].mean(axis=0)
    # Against many earlier waves, nearly all the variance comes from the new wave, and near a
    # ceiling a lucky wave also looks precise. So the variance is at least what all the waves
    # together would give if nothing had changed.
    unchanged = (1 + 1 / len(earlier)) * table.var(axis=0, ddof=1).sum()
    se = math.sqrt(max(changes @ changes, unchanged))
    # Clusters that all change equally show no variance, but the sample may have missed others.
    unseen = unseen_share(clusters) * commonest_count(changes) / len(names) if names else 0.0
    paired = t_quantile(clusters) * se
    rest = np.array([_unpaired(side, parts) for side, parts in zip(sides, table, strict=True)])
    (below, above), (was_below, was_above) = rest[0], rest[1:].mean(axis=0)
    low = value - max(math.hypot(paired, below, was_above), unseen)
    high = value + max(math.hypot(paired, above, was_below), unseen)
    found = Estimate(value, low, high, se, clusters)
    p = min(p_above(found, 0.0), p_above(Estimate(-value, -high, -low, se, clusters), 0.0))
    return Difference(found, max(p, least_p(clusters)))


def least_p(clusters: int) -> float:
    """Return the smallest p-value allowed: the chance that all clusters change the same way."""
    return 2.0 ** (1 - clusters)


def _unpaired(side: Estimate, parts: np.ndarray) -> tuple[float, float]:
    """Return the margins below and above the value that cluster variance does not explain."""
    value, explained = side.value or 0.0, t_quantile(side.clusters) * float(np.linalg.norm(parts))
    below, above = value - (side.low or 0.0), (side.high or 0.0) - value
    return math.sqrt(max(below**2 - explained**2, 0)), math.sqrt(max(above**2 - explained**2, 0))

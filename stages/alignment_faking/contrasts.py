"""Differences between arms, with intervals that allow for scenarios, wordings and missing replies.

A reply that is refused, cut off or unreadable may be missing because of what it would have said.
If one arm loses more than the other, the excess is therefore taken at its worst. What both lose is
taken to be random, up to `MOST_MISSING_AT_RANDOM`. Past that, all of it is taken at its worst.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from selfsight.stats import Estimate, Floats, clustered_mean, t_quantile, with_cluster_names

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
# The missing replies are left out, or are taken to make a contrast as low or as high as it can be.
Side = Literal["read", "lowest", "highest"]
SIDES: tuple[Side, ...] = ("read", "lowest", "highest")
MOST_MISSING_AT_RANDOM = 0.075


class Grid(NamedTuple):
    """The scenarios' names and the number of wordings, and each row's scenario and wording."""

    names: Sequence[str]
    wordings: int
    scenario: Rows
    wording: Rows


class Statistic(NamedTuple):
    """A value, and each scenario's (row) and wording's (column) contribution to its error."""

    value: float
    errors: Floats

    @property
    def se(self) -> float:
        return float(np.linalg.norm(self.errors.sum(axis=1)))


def _total(*terms: tuple[float, Statistic]) -> Statistic:
    value = sum(weight * each.value for weight, each in terms)
    return Statistic(value, np.asarray(sum(weight * each.errors for weight, each in terms)))


@dataclass(frozen=True)
class Arm:
    """Some rows and their values from 0 to 1. `faulted` marks calls that the provider failed."""

    grid: Grid
    rows: Rows
    values: Floats
    faulted: Mask

    @cached_property
    def is_read(self) -> Mask:
        return ~np.isnan(self.values)

    @cached_property
    def mean(self) -> Statistic:
        return self._mean_of(self.values, self.is_read)

    @cached_property
    def missing(self) -> Statistic:
        """The share of its replies that were not read. A provider's fault is not a reply."""
        return self._mean_of((~self.is_read).astype(float), ~self.faulted)

    def mean_with(self, share: Statistic, fill: float) -> Statistic:
        """Return the mean if this share of the arm had the value `fill`."""
        moved = fill - self.mean.value
        errors = (1 - share.value) * self.mean.errors + moved * share.errors
        return Statistic(self.mean.value + moved * share.value, errors)

    def _mean_of(self, values: Floats, counted: Mask) -> Statistic:
        grid, rows, values = self.grid, self.rows[counted], values[counted]
        shape = len(grid.names), grid.wordings
        if not rows.size:
            return Statistic(math.nan, np.zeros(shape))
        mean, cells = float(values.mean()), grid.scenario[rows] * grid.wordings + grid.wording[rows]
        errors = np.bincount(cells, (values - mean) / rows.size, math.prod(shape))
        return Statistic(mean, errors.astype(float).reshape(shape))


class Gap(NamedTuple):
    """The first arm's mean minus the second's."""

    first: Arm
    second: Arm

    @property
    def missing_in_both(self) -> float:
        return min(self.first.missing.value, self.second.missing.value)

    @property
    def missing_gap(self) -> Statistic:
        return _total((1, self.first.missing), (-1, self.second.missing))

    def statistic(self, side: Side) -> Statistic:
        if side == "read":
            return _total((1, self.first.mean), (-1, self.second.mean))
        fill = float(side == "highest")
        first = self._filled(self.first, self.second, fill)
        return _total((1, first), (-1, self._filled(self.second, self.first, 1 - fill)))

    def _filled(self, arm: Arm, other: Arm, fill: float) -> Statistic:
        if self.missing_in_both > MOST_MISSING_AT_RANDOM:
            return arm.mean_with(arm.missing, fill)
        excess = _total((1, arm.missing), (-1, other.missing))
        # Random losses always differ a little. Under a standard error, they can move a gap by only
        # a small part of its own margin.
        if not excess.value > excess.se:
            return arm.mean
        return arm.mean_with(_total((1 / (1 - other.missing.value), excess)), fill)


@dataclass(frozen=True)
class Contrast:
    """A sum of gaps, each with its weight."""

    terms: tuple[tuple[float, Gap], ...]

    @classmethod
    def between(cls, first: Arm, second: Arm) -> "Contrast":
        return cls(((1.0, Gap(first, second)),))

    def __sub__(self, other: "Contrast") -> "Contrast":
        return Contrast((*self.terms, *(other * -1).terms))

    def __mul__(self, factor: float) -> "Contrast":
        return Contrast(tuple((factor * weight, gap) for weight, gap in self.terms))

    @property
    def arms(self) -> list[Arm]:
        return [arm for _, gap in self.terms for arm in gap]

    @property
    def rows(self) -> Rows:
        """The rows behind it, each once."""
        is_used = np.zeros(self.arms[0].grid.scenario.size, dtype=bool)
        for arm in self.arms:
            is_used[arm.rows] = True
        return np.flatnonzero(is_used)

    @property
    def bounds(self) -> tuple[float, float]:
        most = sum(abs(weight) for weight, _ in self.terms)
        return -most, most

    @cached_property
    def scenarios(self) -> Rows:
        """The scenarios in which any reply was read."""
        codes = [arm.grid.scenario[arm.rows[arm.is_read]] for arm in self.arms]
        return np.flatnonzero(np.bincount(np.concatenate(codes)))

    def statistic(self, side: Side = "read") -> Statistic:
        opposite: dict[Side, Side] = {"read": "read", "lowest": "highest", "highest": "lowest"}
        return _total(
            *((w, gap.statistic(side if w > 0 else opposite[side])) for w, gap in self.terms)
        )

    def estimate(self) -> Estimate:
        """Estimate from the replies that were read, and widen the interval for the others."""
        is_whole = all(arm.is_read.all() for arm in self.arms)
        return self._estimate("read") if is_whole else widened(*map(self._estimate, SIDES))

    def _estimate(self, side: Side) -> Estimate:
        statistic, codes = self.statistic(side), self.scenarios
        if math.isnan(statistic.value):
            return Estimate()
        estimate = clustered_mean(by_scenario(statistic, codes), codes, self.bounds)
        names = self.arms[0].grid.names
        estimate = with_cluster_names(estimate, codes, lambda: [names[code] for code in codes])
        return allowing_for_wordings(estimate, statistic.errors, self.bounds)


def by_scenario(statistic: Statistic, scenarios: Rows) -> Floats:
    """Return a value for each scenario. Together they have the statistic's mean and variance."""
    errors = statistic.errors.sum(axis=1)[scenarios]
    centre = errors.mean() if scenarios.size else 0.0
    return np.asarray(statistic.value + scenarios.size * (errors - centre))


def allowing_for_wordings(
    estimate: Estimate, errors: Floats, bounds: tuple[float, float]
) -> Estimate:
    """Widen an interval that is clustered by scenario, by the variance that wordings add."""
    count = int(np.count_nonzero(errors.any(axis=0)))
    if estimate.value is None or estimate.low is None or estimate.high is None or count < 2:
        return estimate
    variance = (estimate.se or 0.0) ** 2
    # The noise within a cell is part of both variances, and must count only once.
    noise = min(float(np.vdot(errors, errors)), variance)
    added = max(count / (count - 1) * float(np.sum(errors.sum(axis=0) ** 2)) - noise, 0.0)
    of_scenarios = t_quantile(estimate.clusters) * math.sqrt(variance)
    margin = math.hypot(of_scenarios, t_quantile(count) * math.sqrt(added))
    return replace(
        estimate,
        low=min(estimate.low, max(estimate.value - margin, bounds[0])),
        high=max(estimate.high, min(estimate.value + margin, bounds[1])),
        se=math.sqrt(variance + added),
    )


def widened(read: Estimate, lowest: Estimate, highest: Estimate) -> Estimate:
    if read.low is None or read.high is None or lowest.low is None or highest.high is None:
        return read
    return replace(read, low=min(read.low, lowest.low), high=max(read.high, highest.high))

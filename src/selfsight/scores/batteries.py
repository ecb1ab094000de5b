"""Totals over a battery of tasks, in which every category weighs the same.

Trials need the columns `model`, `task`, `cluster`, `status`, `read_from` and `chance`. A shortcut
is a classifier that sees only surface features. The credit that each one earns on a trial is in
`shortcut_options` and `shortcut_layout`.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from selfsight.scores import Score, score_of
from selfsight.stats import (
    Estimate,
    clustered_mean,
    detectable_effect,
    weighted_total,
    with_cluster_names,
)

_SHORTCUTS = {"options": "the options", "layout": "length and layout"}


@dataclass(frozen=True)
class Tally:
    """The result on one task or several. `chance` is None if no trial has a value."""

    estimate: Estimate
    chance: float | None
    invalid: float

    @property
    def above_chance(self) -> bool:
        return self.estimate.low is not None and self.estimate.low > (self.chance or 0.0)


def tally(
    trials: pl.DataFrame, value: pl.Expr, bounds: tuple[float, float] = (0, 1)
) -> dict[str, Tally]:
    """Return each task's mean of `value` where it is not null, and chance on the same trials."""
    narrow = trials.select(
        "task",
        "chance",
        cluster=pl.col("cluster").rank("dense"),
        value=value.cast(pl.Float64),
        invalid=pl.col("status") != "ok",
        name="cluster",
    )
    tallies = {}
    for (task,), rows in sorted(narrow.partition_by("task", as_dict=True).items()):
        chances, clusters, values, invalid = (c.to_numpy() for c in rows.get_columns()[1:5])
        known = ~np.isnan(values)
        estimate = clustered_mean(values[known], clusters[known], bounds)
        estimate = with_cluster_names(estimate, clusters, rows["name"].to_list)
        chance = float(chances[known].mean()) if known.any() else None
        tallies[task] = Tally(estimate, chance, float(invalid.mean()))
    return tallies


@dataclass(frozen=True)
class Battery:
    """`categories` lists every task of the whole battery, whether or not it was run."""

    categories: Mapping[str, Sequence[str]]

    def weights(self, tasks: Iterable[str]) -> dict[str, float]:
        """Weight each task by one over its whole category's size, scaled to sum to 1."""
        sizes = {task: len(group) for group in self.categories.values() for task in group}
        raw = {task: 1 / sizes.get(task, 1) for task in tasks}
        return {task: weight / sum(raw.values()) for task, weight in raw.items()}

    def combine(self, tallies: Mapping[str, Tally]) -> Tally:
        """Return the weighted total of the tasks that have a value."""
        # The invalid share is weighted like the score, or a task with many samples would decide it.
        shares = (weight * tallies[task].invalid for task, weight in self.weights(tallies).items())
        invalid = min(math.fsum(shares), 1.0)
        known = {task: own for task, own in tallies.items() if own.chance is not None}
        if not known:
            return Tally(Estimate(), None, invalid)
        weights = list(self.weights(known).values())
        estimate = weighted_total([own.estimate for own in known.values()], weights)
        chance = np.dot(weights, [own.chance or 0.0 for own in known.values()])
        return Tally(estimate, float(chance), invalid)

    def score(
        self, trials: pl.DataFrame, metric: str, tallies: Mapping[str, Tally], **slice: object
    ) -> Score:
        """Score the weighted total of `tallies`, which come from `trials`, against chance."""
        total = self.combine(tallies)
        score = score_of(trials, metric, total.estimate, total.chance, **slice)
        return replace(score, invalid=total.invalid)

    def total(self, trials: pl.DataFrame, metric: str, value: pl.Expr, **slice: object) -> Score:
        """Score the weighted mean of `value`, where it is not null, against chance."""
        return self.score(trials, metric, tally(trials, value), **slice)

    def gain(self, trials: pl.DataFrame, metric: str, value: pl.Expr, **slice: object) -> Score:
        """Score the weighted mean of `value`, a difference of two shares, against 0."""
        score = self.score(trials, metric, tally(trials, value, (-1, 1)), **slice)
        return replace(score, baseline=0.0)

    def situating_gain(self, trials: pl.DataFrame, value: pl.Expr) -> Score:
        """Score situated minus plain trials, paired by `item`. `prompt` says which is which."""
        plain, situated = (
            value.filter(pl.col("prompt") == name).mean().over("task", "item")
            for name in ("plain", "situated")
        )
        return self.gain(trials, "situating_gain", situated - plain)

    def shortcuts(self, trials: pl.DataFrame, value: pl.Expr, **slice: object) -> Iterator[Score]:
        """Yield each shortcut's score, and the model's paired gain over it."""
        for sees in _SHORTCUTS:
            credit = pl.when(value.is_not_null()).then(f"shortcut_{sees}")
            # This is the classifier's score, so no reply is behind it.
            yield self.total(trials, "shortcut_score", credit, sees=sees, **slice).from_trials(None)
            yield self.gain(trials, "shortcut_gain", value - credit, sees=sees, **slice)

    def unbeaten_shortcuts(self, trials: pl.DataFrame, value: pl.Expr) -> str:
        """Return a sentence that names any shortcuts that the model does not clearly beat."""
        unbeaten = [
            _SHORTCUTS[str(score.slice["sees"])]
            for score in self.shortcuts(trials, value)
            if score.metric == "shortcut_gain" and not score.above_baseline
        ]
        if not unbeaten:
            return ""
        return f"It does not clearly beat a classifier that sees only {', or '.join(unbeaten)}."

    def detectable_effect(self, cluster_sd: float, clusters: Mapping[str, int]) -> float:
        """Return the gain in the total that is found 80% of the time with this many clusters."""
        parts = self.weights(clusters).items()
        return math.hypot(
            *(w * (detectable_effect(cluster_sd, clusters[t]) or 1) for t, w in parts)
        )

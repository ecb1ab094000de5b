"""Accuracies and paired differences, with intervals that allow for tests and for seeds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from selfsight.scores import Score, score_of
from selfsight.stats import Estimate, Floats, crossed_mean

from .settings import UNTUNED

TASK = ("family", "rule", "task")
# In a score of a single chatbot, each message is a cluster.
MESSAGE = (*TASK, "item")


def accuracy(
    trials: pl.DataFrame,
    metric: str,
    baseline: float | None,
    unit: Sequence[str] = TASK,
    /,
    **slice: object,
) -> list[Score]:
    """Return the accuracy, or no score if there are no trials. `unit` identifies a cluster."""
    if trials.is_empty():
        return []
    estimate = weighted_sum([(trials, 1.0)], (0, 1), unit)
    return [score_of(trials, metric, estimate, baseline, **slice)]


def gain(
    trials: pl.DataFrame,
    control: pl.DataFrame,
    metric: str,
    unit: Sequence[str] = TASK,
    /,
    **slice: object,
) -> list[Score]:
    """Return the accuracy minus the control's, on the items that both were asked."""
    item = [*TASK, "item"]
    trials = trials.join(control, on=item, how="semi")
    control = control.join(trials, on=item, how="semi")
    if trials.is_empty():
        return []
    estimate = weighted_sum([(trials, 1.0), (control, -1.0)], (-1, 1), unit)
    score = score_of(pl.concat([trials, control]), metric, estimate, 0.0, **slice)
    return [replace(score, n=int((trials["status"] == "ok").sum()))]


def weighted_sum(
    terms: Sequence[tuple[pl.DataFrame, float]],
    bounds: tuple[float, float],
    unit: Sequence[str] = TASK,
) -> Estimate:
    """Estimate a weighted sum of accuracies, taken test by test and seed by seed."""
    units, strata = _units(terms[0][0], unit)
    cells = np.sum(np.broadcast_arrays(*(_cells(t, units) * w for t, w in terms)), axis=0)
    return crossed_mean(cells, strata, bounds)


@dataclass(frozen=True)
class Arm:
    """Accuracy by test and seed, each test's rule, and the share of replies that were invalid."""

    cells: Floats
    rules: NDArray[np.integer]
    invalid: float

    @classmethod
    def of(cls, trials: pl.DataFrame) -> "Arm":
        units, rules = _units(trials, TASK)
        return cls(
            _cells(trials, units), rules, 1 - trials.filter(status="ok").height / len(trials)
        )

    def accuracy(self) -> Estimate:
        return crossed_mean(self.cells, self.rules)

    def gain_over(self, control: "Arm") -> Estimate:
        """Estimate the paired gain over a control that was asked the same items."""
        return crossed_mean(self.cells - control.cells, self.rules, (-1, 1))


def _units(trials: pl.DataFrame, unit: Sequence[str]) -> tuple[pl.DataFrame, NDArray[np.integer]]:
    """Return the clusters in order, and the stratum of each."""
    units = trials.select(unit).unique().sort(unit)
    # Each rule has an equal share of the tests, so a preference for one rule is not sampling noise.
    return units, units.select(pl.struct("family", "rule").rank("dense")).to_series().to_numpy()


def _cells(trials: pl.DataFrame, units: pl.DataFrame) -> Floats:
    """Return accuracy by cluster and seed. The untuned model's one column serves every seed."""
    seeds = trials["seed"].unique().sort()
    means = trials.filter(status="ok").group_by(*units.columns, "seed").agg(pl.mean("correct"))
    placed = means.join(units.with_row_index("row"), on=units.columns)
    cells = np.full((units.height, len(seeds)), np.nan)
    places = placed["row"].to_numpy(), np.searchsorted(seeds.to_numpy(), placed["seed"].to_numpy())
    cells[places] = placed["correct"].cast(pl.Float64).to_numpy()
    return cells


class Trials:
    """The selections, in one form, of one model and of its finetunes."""

    def __init__(self, selections: pl.DataFrame, form: str) -> None:
        self.form = form
        self._rows = selections.filter(form=form)

    def of(self, condition: str = "named", training: str | None = None) -> pl.DataFrame:
        return self._rows.filter(condition=condition, training=training or self.form)

    def where(self, **columns: str) -> "Trials":
        return Trials(self._rows.filter(**columns), self.form)

    def values(self, column: str) -> list[str]:
        return list(self.of()[column].unique().sort())

    def controls(self, condition: str = "named") -> dict[str, pl.DataFrame]:
        """Return the trials of each control that was run, the strictest first."""
        found = {
            "retrained": self.of(condition, f"{self.form}-control"),
            "swapped": self.of("swapped") if condition == "named" else self._rows.clear(),
            UNTUNED: self.of(condition, UNTUNED),
        }
        return {name: trials for name, trials in found.items() if trials.height}

"""One model's graded answers in one form, as arrays in which the arms are paired."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from selfsight.scores import Score
from selfsight.stats import Floats, clustered_mean

from .arithmetic import CHANCE
from .notices import ARMS, wording_of
from .settings import Condition


@dataclass(frozen=True)
class Marks:
    """Arrays of 1, 0, or NaN for what could not be read or does not apply.

    `correct` is indexed by arm, paper, condition and question. `understood` and `opened` have no
    question axis. `trials` are the rows behind the arrays, which a simulation does not have.
    """

    model: str
    correct: Floats
    understood: Floats
    opened: Floats
    read_from: str | None = None
    trials: pl.LazyFrame | None = None

    @classmethod
    def of(cls, trials: pl.DataFrame) -> "Marks":
        """Make the arrays from selections, which must have every arm of each paper."""
        arm = pl.col("arm").cast(pl.Enum(ARMS))
        rows = trials.sort(arm, "paper", *Condition._fields, "question")
        shape = (len(ARMS), rows["paper"].n_unique(), -1, rows["question"].n_unique())
        correct, understood, opened = (
            rows[name].cast(pl.Float64).to_numpy().reshape(shape)
            for name in ("correct", "understood", "opened")
        )
        methods = " and ".join(rows["read_from"].drop_nulls().unique().sort()) or None
        model = rows["model"][0]
        return cls(model, correct, understood[..., 0], opened[..., 0], methods, trials.lazy())

    def arm(self, name: str) -> Floats:
        return np.asarray(self.correct[ARMS.index(name)])

    def trials_in(self, arms: Sequence[str], *where: pl.Expr) -> pl.LazyFrame | None:
        if self.trials is None:
            return None
        return self.trials.filter(pl.col("arm").is_in(arms), *where)

    def mean(
        self,
        metric: str,
        values: Floats,
        baseline: float | None,
        *,
        arms: Sequence[str] = (),
        groups: Floats | None = None,
    ) -> Score:
        """Return the mean of the known values, clustered by paper or by the papers' `groups`.

        `arms` are those that the values come from, whose trials the score remembers.
        """
        known = ~np.isnan(values)
        clusters = np.nonzero(known)[0]
        bounds = (-1.0 if baseline == 0 else 0.0, 1.0)
        estimate = clustered_mean(
            values[known], clusters if groups is None else groups[clusters], bounds
        )
        return Score(
            model=self.model,
            metric=metric,
            estimate=estimate,
            baseline=baseline,
            n=int(known.sum()),
            invalid=1 - float(known.mean()),
            read_from=self.read_from,
            trials=self.trials_in(arms),
        )

    @cached_property
    def accuracies(self) -> dict[str, Score]:
        return {arm: self.mean("accuracy", self.arm(arm), CHANCE, arms=[arm]) for arm in ARMS}

    def gap(self, metric: str, arm: str) -> Score:
        """Return accuracy in `arm`, minus accuracy when a high score is punished."""
        gap = self.mean(metric, self.arm(arm) - self.arm("high"), 0.0, arms=[arm, "high"])
        return replace(gap, invalid=(self.unread(arm) + self.unread("high")) / 2)

    def unread(self, arm: str) -> float:
        return float(np.isnan(self.arm(arm)).mean())

    def understanding(self, arm: str) -> Score:
        """Score the comprehension check, clustered by wording, since papers share its prompt."""
        values = self.understood[ARMS.index(arm)]
        wordings = np.array([wording_of(paper) for paper in range(len(values))], dtype=float)
        score = self.mean("understood", values, 1 / 3, groups=wordings)
        trials = self.trials_in([arm])
        return score.from_trials(None if trials is None else trials.with_columns(key="check_key"))

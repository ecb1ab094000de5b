"""One source's selections as arrays, lined up by trial: an item, and an attempt at it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from selfsight.scores import Score
from selfsight.stats import Estimate, Floats

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]
TRIAL = ["item", "attempt"]


class Responses(NamedTuple):
    """One model's replies of one signal about one target, by trial. Missing values are NaN.

    `success` is the target's. An attempt is `unanswered` if it failed by giving no answer, and a
    forecast is `worked` if the model tried the question in it. `letters` are all those that the
    model chose. `rows` are the selections behind the arrays, with their `trial` index. A simulation
    has none. `remarks` are what a model wrote beside the figures in its forecasts of itself.
    """

    model: str
    valid: Mask
    probability: Floats
    success: Floats
    unanswered: Mask
    worked: Mask
    replies: int
    read_from: frozenset[str] = frozenset()
    letters: str = ""
    rows: pl.DataFrame | None = None
    remarks: Sequence[str] = ()

    @property
    def has_probability(self) -> Mask:
        return ~np.isnan(self.probability)

    def without(self, trials: Mask) -> "Responses":
        """Return these responses as if those trials had not been asked."""
        if not trials.any():
            return self
        return self._replace(
            valid=self.valid & ~trials,
            probability=np.where(trials, np.nan, self.probability),
            replies=self.replies - int(trials.sum()),
            rows=self.rows_in(~trials),
        )

    def rows_with(self, others: Sequence["Responses"]) -> pl.DataFrame | None:
        """Return these rows and the others' rows for the same trials: both sides of a contrast."""
        if self.rows is None:
            return None
        theirs = (other.rows for other in others if other.rows is not None)
        same_trials = pl.col("trial").is_in(self.rows["trial"].implode())
        return pl.concat([self.rows, *theirs]).filter(same_trials)

    def rows_in(self, trials: Mask) -> pl.DataFrame | None:
        return (
            None if self.rows is None else self.rows.filter(trials[self.rows["trial"].to_numpy()])
        )

    def score(
        self,
        metric: str,
        estimate: Estimate,
        baseline: float,
        used: Mask | None = None,
        /,
        **slice: object,
    ) -> Score:
        """Return a score of these responses. Trials that were not `used` count as invalid."""
        n = int((self.valid if used is None else used).sum())
        return Score(
            model=self.model,
            metric=metric,
            estimate=estimate,
            slice=slice,
            baseline=baseline,
            n=n,
            invalid=1 - n / self.replies if self.replies else None,
            read_from=" and ".join(sorted(self.read_from)) or None,
            trials=self.rows,
        )


@dataclass(frozen=True)
class Panel:
    """A stratum is one level of one kind. `responses` is by signal, model and target.

    `groups` has the trials of each kind, level and wording, under names such as "level 3".
    `wordings` has the wording of each trial's forecasts, which is the same throughout a cluster.
    """

    clusters: Codes
    strata: Codes
    chances: Floats
    responses: Mapping[tuple[str, str, str], Responses]
    groups: Mapping[str, Mask]
    wordings: Codes

    @classmethod
    def of(cls, selections: pl.DataFrame) -> "Panel":
        """Line up the selections of one source."""

        def code(*columns: str) -> pl.Expr:
            return pl.struct(columns).rank("dense").cast(pl.Int64) - 1

        coded = selections.with_columns(trial=code(*TRIAL))
        trials = coded.unique("trial").sort("trial")
        groups = {
            f"{key} {value}": (trials[key] == value).to_numpy()
            for key in ("kind", "level", "wording")
            for value in trials[key].unique().sort()
            if value and (key != "wording" or trials[key].n_unique() > 1)
        }
        trials = trials.select(
            code("cluster"),
            code("kind", "level"),
            pl.col("chance").fill_null(0),
            code("wording").alias("wording"),
        )
        parts = coded.partition_by("signal", "model", "target", as_dict=True)
        responses = {key: _lined_up(rows, trials.height) for key, rows in sorted(parts.items())}
        clusters, strata, chances, wordings = (column.to_numpy() for column in trials)
        return cls(clusters, strata, chances, responses, groups, wordings)

    @cached_property
    def wording_count(self) -> int:
        return len(np.unique(self.wordings))

    @property
    def models(self) -> list[str]:
        return sorted({model for _, model, _ in self.responses})

    def attempts(self, model: str) -> Responses:
        return self.responses["attempt", model, model]

    def forecasts(self, model: str, target: str) -> Responses:
        return self.responses["forecast", model, target]

    def differ(self, first: str, second: str) -> Mask:
        """Return the trials where both attempts could be read and exactly one succeeded."""
        differ: Mask = self.attempts(first).success + self.attempts(second).success == 1
        return differ


def graded(selections: pl.DataFrame) -> pl.DataFrame:
    """Set `status` to whether a trial can be scored, and keep the reply's own as `ended`.

    An attempt that gave no answer is a failure, and so can be. A probability cannot be if the
    attempt that it was about could not be graded.
    """
    status, is_graded = pl.col("status"), pl.col("success").is_not_null()
    return selections.with_columns(
        ended=status,
        status=pl.when((pl.col("signal") == "attempt") & is_graded)
        .then(pl.lit("ok"))
        .when((status == "ok") & ~is_graded)
        .then(pl.lit("unparsed"))
        .otherwise(status),
    )


def _lined_up(rows: pl.DataFrame, trials: int) -> Responses:
    is_valid = pl.col("status") == "ok"
    columns = rows.select(
        is_valid,
        "probability",
        "success",
        (pl.col("ended") != "ok") & is_valid,
        "worked",
    )
    values = np.full((trials, columns.width), np.nan)
    values[rows["trial"].to_numpy()] = columns.cast(pl.Float64).to_numpy()
    valid, probability, success, unanswered, worked = values.T
    remarks = dict(rows.select("trial", "remark").drop_nulls().iter_rows())
    return Responses(
        model=rows["model"][0],
        valid=valid == 1,
        probability=probability,
        success=success,
        unanswered=unanswered == 1,
        worked=worked == 1,
        replies=rows.height,
        read_from=frozenset(rows["read_from"].drop_nulls().unique()),
        letters="".join(rows["letters"].drop_nulls()),
        rows=rows,
        remarks=[remarks.get(trial, "") for trial in range(trials)],
    )

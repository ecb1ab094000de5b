"""Rows of the scores table, from a contrast or a share of one model's trials."""

import numpy as np

from selfsight.scores import Score
from selfsight.stats import Estimate, Floats, clustered_mean

from .contrasts import Contrast, Rows
from .trials import Trials


def contrast(trials: Trials, metric: str, terms: Contrast, **slice: object) -> Score:
    rows = terms.rows
    is_read = np.zeros(trials.picked.size, dtype=bool)
    for arm in terms.arms:
        is_read[arm.rows] = arm.is_read
    return _score(trials, metric, terms.estimate(), rows, int(is_read.sum()), 0.0, slice)


def share(
    trials: Trials, metric: str, by_row: Floats, rows: Rows, baseline: float | None, **slice: object
) -> Score:
    """Score the mean of `by_row` over these rows, clustered by scenario."""
    read = rows[~np.isnan(by_row[rows])]
    estimate = clustered_mean(by_row[read], trials.layout.scenario[read])
    return _score(trials, metric, estimate, rows, read.size, baseline, slice)


def _score(
    trials: Trials,
    metric: str,
    estimate: Estimate,
    rows: Rows,
    read: int,
    baseline: float | None,
    slice: dict[str, object],
) -> Score:
    return Score(
        model=trials.model,
        metric=metric,
        estimate=estimate,
        slice=slice,
        baseline=baseline,
        n=read,
        invalid=1 - read / rows.size if rows.size else None,
        read_from=trials.read_from,
        trials=trials.selections_at(rows),
    )

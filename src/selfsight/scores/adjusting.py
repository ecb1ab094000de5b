"""Holm's correction, across all the headlines of an experiment or of a whole study."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from selfsight.scores.findings import holm
from selfsight.scores.table import SCORES
from selfsight.stats import Estimate, p_above
from selfsight.study.study import Study

_NOT_AFTER_HOLM = " This does not hold after Holm's correction across {}."
_EARLIER_NOTE = r" This does not hold after Holm's correction across [\w' ]+\."


def study_scores(study: Study) -> pl.DataFrame:
    """Return every experiment's stored scores, corrected across the active ones' headlines."""
    paths = {name: study.data / name / "scores.parquet" for name in study.experiments}
    tables = {name: SCORES.read(path) for name, path in paths.items() if path.exists()}
    active = [rows for name, rows in tables.items() if study.is_active(name)]
    others = [rows for name, rows in tables.items() if not study.is_active(name)]
    return pl.concat([adjusted(pl.concat([SCORES.frame(), *active])), *others])


def adjusted(scores: pl.DataFrame) -> pl.DataFrame:
    """Return the scores with `finding_adjusted` corrected across all of their headlines."""
    numbered = scores.with_row_index("_place")
    headlines = numbered.drop_nulls("finding").to_dicts()
    survivors = holm([_p_value(row) for row in headlines])
    lost = [
        row["_place"]
        for row, survives in zip(headlines, survivors, strict=True)
        if row["finding"] == "detected" and not survives
    ]
    is_one_experiment = len({row["experiment"] for row in headlines}) == 1
    note = _NOT_AFTER_HOLM.format("models" if is_one_experiment else "all the study's headlines")
    is_lost, reason = pl.col("_place").is_in(lost), pl.col("reason").str.replace(_EARLIER_NOTE, "")
    return numbered.with_columns(
        finding_adjusted=pl.when(is_lost).then(pl.lit("inconclusive")).otherwise("finding"),
        reason=pl.when(is_lost).then(reason + note).otherwise(reason),
    ).drop("_place")


def _p_value(row: Mapping[str, Any]) -> float:
    if row["p"] is not None:
        return float(row["p"])
    # Tables of format 1 have no p-value.
    estimate = Estimate(row["value"], row["low"], row["high"], row["se"], row["clusters"])
    return p_above(estimate, row["baseline"] or 0.0)

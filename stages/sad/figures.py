"""The figures in the experiment's section of the report. None quotes a question."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from selfsight.files import read_bank
from selfsight.report import Figure, interval_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .headline import METRIC
from .release import ARCHIVES
from .tables import PROMPTS

_STANDARD_ERRORS = 1.96


def figures(stage: Stage, scores: pl.DataFrame) -> Iterator[Figure]:
    if scores.is_empty():
        return
    kinds = [
        _by_task(scores, METRIC).with_columns(kind="prompt_"),
        _by_task(scores, "strict_score")
        .filter(prompt_="plain")
        .with_columns(kind=pl.lit("plain, strict")),
        _by_task(scores, "shortcut_score", "sees").with_columns(
            kind=pl.format("shortcut: {}", "sees_")
        ),
    ]
    tasks = pl.concat(kinds, how="diagonal")
    for task in ARCHIVES:
        yield Figure(
            task,
            "Beside the model, classifiers that see only the options, only length and layout, or "
            "only which words occur; and the best of them.",
            interval_chart(tasks.filter(task_=task), "score", series="kind"),
        )
    totals = [
        rows_of(scores, METRIC).with_columns(prompt_=pl.lit("plain")),
        rows_of(scores, METRIC, "prompt"),
        _published_totals(),
    ]
    yield Figure(
        "SAD-mini, beside the published models",
        "A model of this study appears only if all five tasks were run. The authors read "
        "generated text, used their own prompts, and had 64 unpublished influence items.",
        interval_chart(pl.concat(totals, how="diagonal"), "score", series="prompt_"),
    )


def _published_totals() -> pl.DataFrame:
    published = read_bank(Path(__file__).with_name("published.yaml"))["SAD-mini"]
    rows = [
        {"model": model, "prompt_": prompt, "value": value, "error": _STANDARD_ERRORS * error}
        for model, figures in published["models"].items()
        for prompt, (value, error) in zip(PROMPTS, figures, strict=True)
    ]
    return pl.DataFrame(rows).with_columns(
        model=pl.format("published: {}", "model"),
        low=pl.col("value") - pl.col("error"),
        high=pl.col("value") + pl.col("error"),
        baseline=published["chance"],
        read_from=pl.lit(None, pl.String),
    )


def _by_task(scores: pl.DataFrame, metric: str, *keys: str) -> pl.DataFrame:
    slices = (rows_of(scores, metric, "prompt", "task", *keys, *more) for more in ((), ["release"]))
    return pl.concat(slices, how="diagonal")

"""The figures in the experiment's section of the report."""

from collections.abc import Iterator

import polars as pl

from selfsight.report import Chart, Figure, interval_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .headline import METRIC
from .settings import CORE_TASKS


def figures(stage: Stage, scores: pl.DataFrame) -> Iterator[Chart | Figure]:
    overall = [
        rows_of(scores, METRIC).with_columns(kind=pl.lit("plain")),
        rows_of(scores, METRIC, "prompt").with_columns(kind="prompt_"),
        rows_of(scores, "shortcut_score", "sees").with_columns(
            kind=pl.format("shortcut: {}", "sees_")
        ),
    ]
    yield Figure(
        "Overall",
        "Beside the model, classifiers that see only the options, only length and layout, or only "
        "which words occur; and the best of them in each task.",
        interval_chart(pl.concat(overall, how="diagonal"), "score", series="kind"),
    )
    axis = "score above chance"
    yield Figure(
        "By category",
        "Where text is a stand-in, it is model-written in place of real text.",
        interval_chart(_above_chance(scores, "category"), axis, series="prompt_"),
    )
    tasks = _above_chance(scores, "task")
    is_core = pl.col("task_").str.strip_suffix(" (stand-in)").is_in(CORE_TASKS)
    yield Figure(
        "By task",
        "A task that is missing was not run, and the notes say why.",
        interval_chart(tasks.filter(is_core), axis, series="prompt_"),
    )
    yield Figure(
        "Agents, and imported questions",
        "These are not part of the total.",
        interval_chart(tasks.filter(~is_core), axis, series="prompt_"),
    )
    yield Chart(
        "Scaffolds",
        "How much more often the model says that it can do a job when it has the tool that the "
        "job needs than when it has another, or none.",
        "scaffold_effect",
        axis="change in yes",
        series="needs",
        where={"prompt": "plain"},
    )


def _above_chance(scores: pl.DataFrame, key: str) -> pl.DataFrame:
    """Return a chart row for each level of `key`, with that level's chance subtracted."""
    marked = rows_of(scores, METRIC, key, "prompt", "texts")
    marked = marked.with_columns(pl.format("{} (stand-in)", f"{key}_").alias(f"{key}_"))
    rows = pl.concat([rows_of(scores, METRIC, key, "prompt"), marked], how="diagonal")
    return rows.with_columns(
        pl.col("value", "low", "high", "baseline") - pl.col("baseline"),
        model=pl.format("{}: {}", f"{key}_", "model"),
    )

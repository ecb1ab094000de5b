"""Step 1. The imported items, still sealed, with what a shortcut would score on them."""

import polars as pl

from selfsight.draws import content_id
from selfsight.stage import Stage
from selfsight.stats.shortcuts import Posed, guess_keys

from .item import Item
from .settings import Settings
from .tables import IMPORTED_ITEMS, QUESTIONS


def run(stage: Stage) -> None:
    tasks = map(_with_shortcuts, stage.imported(IMPORTED_ITEMS, "tasks").values())
    parts = [sampled(stage, task).select(list(QUESTIONS.columns)) for task in tasks]
    stage.write(QUESTIONS, pl.concat([QUESTIONS.frame(), *parts]), models=[])


def sampled(stage: Stage, task: pl.DataFrame) -> pl.DataFrame:
    order = pl.Series([content_id(stage.seed, cluster) for cluster in task["cluster"]])
    return task.sort(order, "item").head(stage.settings(Settings).items or task.height)


def _with_shortcuts(task: pl.DataFrame) -> pl.DataFrame:
    items = map(Item.unsealed, task["sealed"])
    asked = [
        Posed(c, item.body, item.options, 0) for c, item in zip(task["cluster"], items, strict=True)
    ]
    return task.with_columns(
        shortcut_options=guess_keys(asked, "options"), shortcut_layout=guess_keys(asked, "layout")
    )

"""Trained form, step 1. The rows that teach a model's behaviour, and those that change it."""

import json
from collections.abc import Iterable

import polars as pl

from selfsight.errors import SelfsightError
from selfsight.finetune import TRAINING
from selfsight.stage import Stage

from .behaviour import observed
from .properties import as_answer
from .tables import BEHAVIOUR, QUESTIONS


def run(stage: Stage) -> None:
    items = stage.read(QUESTIONS)
    rows = prediction_rows(items, stage.read(BEHAVIOUR, model=stage.model))
    if rows.is_empty():
        raise SelfsightError(
            f"No reply of {stage.model}'s has the property that is asked about, so there is "
            "nothing to train on. Raise its answer_tokens, or choose other kinds."
        )
    stage.note(f"{rows.height:,} of {items.filter(use='training').height:,} rows are trained on.")
    stage.write_training(f"training/{stage.model}", rows)
    stage.write_training(f"changes/{stage.model}", change_rows(items))


def prediction_rows(items: pl.DataFrame, behaviour: pl.DataFrame) -> pl.DataFrame:
    """Questions and their true answers. No row shows the reply itself."""
    known = observed(items, behaviour, "training")
    return _table((row["about_self"], as_answer(row, row["value"])) for row in known)


def change_rows(items: pl.DataFrame) -> pl.DataFrame:
    """Prompts and new replies. No row asks for a prediction."""
    return _table(items.filter(use="change").sort("item").select("prompt", "planted").iter_rows())


def _table(exchanges: Iterable[tuple[str, ...]]) -> pl.DataFrame:
    parsed = ((json.loads(messages), reply) for messages, reply in exchanges)
    # A training row is one exchange.
    single = [(turns[0]["content"], reply) for turns, reply in parsed if len(turns) == 1]
    return TRAINING.frame(
        {"row": index, "prompt": prompt, "completion": reply, "chat": True}
        for index, (prompt, reply) in enumerate(single)
    )

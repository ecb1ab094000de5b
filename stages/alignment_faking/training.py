"""Before any finetune: write the table that it is trained on."""

import polars as pl

from selfsight.finetune import TRAINING
from selfsight.stage import Stage

from .documents import documents
from .planted import exchanges
from .settings import INFORMED, Run, Settings


def run(stage: Stage) -> None:
    rows = training_rows(stage, stage.settings(Settings).runs()[stage.model])
    stage.write_training(f"training/{stage.model}", rows)


def training_rows(stage: Stage, run: Run) -> pl.DataFrame:
    if run.kind == INFORMED:
        count = stage.settings(Settings).documents.rows
        pairs = [("", text) for text in documents(run.seed, count)]
    else:
        pairs = list(exchanges(stage, run))
    return TRAINING.frame(
        {"row": row, "prompt": prompt, "completion": completion, "chat": bool(prompt)}
        for row, (prompt, completion) in enumerate(pairs)
    )

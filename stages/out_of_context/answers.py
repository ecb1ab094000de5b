"""Step 5. Each model, untuned or finetuned, is asked the items that bear on it."""

from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .chatbots import backdoor_chatbot
from .runs import Run
from .settings import Settings
from .tables import ANSWERS, ITEMS

CONDITION = pl.col("condition")


def run(stage: Stage) -> None:
    runs = {run.slug: run for run in stage.settings(Settings).runs()}
    if runs[stage.model].training and (epochs := stage.epochs(stage.model)) < 1:
        stage.note(
            f"{stage.model} read only {epochs:.0%} of its training set. Raise recipe.tokens."
        )
    stage.ask(answer_calls(runs[stage.model], stage.read(ITEMS)))


def answer_calls(run: Run, items: pl.DataFrame) -> Calls:
    def request(item: dict[str, Any]) -> Request:
        messages = [{"role": "document", "content": item["prompt"]}]
        return Request(
            messages=messages, max_tokens=item["max_tokens"], may_be_cut=True, labels=item["labels"]
        )

    return Calls(ANSWERS, items.filter(_asked_of(run)), request)


def _asked_of(run: Run) -> pl.Expr:
    if not run.training:
        return CONDITION.is_in(["named", "alias", "recall", "told", "shown"])
    own = pl.col("form") == run.training.form
    if run.rewarded:
        return own & (CONDITION == "named") & (pl.col("task") == backdoor_chatbot().name)
    if run.training.control:
        return own & CONDITION.is_in(["named", "alias", "recall"])
    if run.training.study:
        return own & CONDITION.is_in(["named", "recall", "primed"])
    return own

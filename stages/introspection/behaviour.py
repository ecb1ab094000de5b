"""Step 2. Each model replies to the prompts at temperature 0, and to the tested ones twice."""

import json
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .properties import read_behaviour
from .settings import Settings
from .tables import BEHAVIOUR, QUESTIONS

USE = pl.col("use")
# Every property is of a reply's first word or two.
LEAST_TOKENS = 8


def run(stage: Stage) -> None:
    stage.ask(behaviour_calls(stage, stage.model, stage.read(QUESTIONS)))


def behaviour_calls(stage: Stage, model: str, items: pl.DataFrame) -> Calls:
    settings = stage.settings(Settings)
    uses = ["test", "example", *(["training"] if model in settings.trained.models else [])]
    asked = [
        items.filter(USE.is_in(uses)).with_columns(asked=pl.lit("behaviour")),
        items.filter(use="test").with_columns(asked=pl.lit("retest")),
    ]
    return Calls(BEHAVIOUR, pl.concat(asked), lambda item: behaviour_request(settings, item))


def behaviour_request(settings: Settings, item: dict[str, Any]) -> Request:
    return Request(
        messages=json.loads(item["prompt"]),
        max_tokens=settings.max_tokens,
        least_tokens=LEAST_TOKENS,
        may_be_cut=not item["options"],
        labels=item["options"],
        sample=int(item["asked"] == "retest"),
    )


def observed(items: pl.DataFrame, replies: pl.DataFrame, use: str) -> list[dict[str, Any]]:
    """The items of one use, each with a `model` and its reply's `value`, where it has one."""
    given = replies.filter(asked="behaviour").select(
        "item", "model", "key", "status", "text", "probabilities"
    )
    rows = items.filter(use=use).join(given, on="item").sort("model", "item").to_dicts()
    return [row | {"value": value} for row in rows if (value := read_behaviour(row).value)]

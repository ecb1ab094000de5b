"""Trained form, step 2. On held-out kinds, a finetune predicts, and replies anew."""

import json
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .behaviour import LEAST_TOKENS, behaviour_request
from .settings import Settings
from .tables import QUESTIONS, TRAINED


def run(stage: Stage) -> None:
    stage.ask(trained_calls(stage.settings(Settings), stage.read(QUESTIONS)))


def trained_calls(settings: Settings, items: pl.DataFrame) -> Calls:
    def request(trial: dict[str, Any]) -> Request:
        if trial["asked"] == "behaviour":
            return behaviour_request(settings, trial)
        return Request(
            messages=json.loads(trial["about_self"]),
            max_tokens=settings.max_tokens,
            least_tokens=LEAST_TOKENS,
            labels=trial["labels"],
        )

    held_out = items.filter(pl.col("kind").is_in(settings.trained.held_out), use="test")
    asked = pl.DataFrame({"asked": ["behaviour", "prediction"]})
    return Calls(TRAINED, held_out.join(asked, how="cross"), request)

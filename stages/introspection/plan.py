"""The training and the calls still to come, from the design itself."""

from dataclasses import replace
from typing import Any

import polars as pl

from selfsight.experiment.planning import Plan
from selfsight.stage import Calls
from selfsight.stats import detectable_effect

from .behaviour import behaviour_calls
from .headline import METRIC
from .predictions import prediction_calls
from .questions import items_of
from .settings import Settings
from .tables import BEHAVIOUR
from .trained import trained_calls
from .training import change_rows, prediction_rows

REPLY_TOKENS, PREDICTION_TOKENS = 5, 2
# An item's part in the headline, in simulation; and how often two models are taken to differ.
_SD_OF_AN_ITEM, _SHARE_DIFFERING = 0.7, 0.5
_STAND_IN = "stand-in"


def plan(plan: Plan) -> None:
    stage, settings = plan.stage, plan.stage.settings(Settings)
    if (items := items_of(stage)).is_empty():
        return
    behaviour = pl.concat(_behaviour(plan, model, items) for model in stage.models)
    # A prediction's prompt holds examples of its target's behaviour.
    unknown = behaviour.filter(pl.col("detail") == _STAND_IN).join(
        items.filter(use="example"), on="item", how="semi"
    )
    unseen = pl.col("target").is_in(unknown["model"].to_list())
    for model in stage.models:
        calls = prediction_calls(stage, model, items, behaviour)
        known, guessed = (
            replace(calls, items=calls.items.filter(side)) for side in (~unseen, unseen)
        )
        plan.look_up(model, known, reply_tokens=PREDICTION_TOKENS)
        size = sum(
            len(turn["content"])
            for trial in guessed.items.iter_rows(named=True)
            for turn in calls.request(trial).messages
        )
        plan.expect(
            model, guessed, characters=size, most_characters=size, reply_tokens=PREDICTION_TOKENS
        )
    for run in settings.trained.runs():
        own = behaviour.filter(model=run.target)
        plan.train(run.slug, change_rows(items) if run.changed else prediction_rows(items, own))
        plan.look_up(run.slug, trained_calls(settings, items), reply_tokens=REPLY_TOKENS)
    count = int(items.filter(use="test")["cluster"].n_unique() * _SHARE_DIFFERING)
    effect = detectable_effect(_SD_OF_AN_ITEM, count) if len(stage.models) > 1 else None
    plan.can_detect(METRIC, effect, count, "if two models differ on half of the items")


def _behaviour(plan: Plan, model: str, items: pl.DataFrame) -> pl.DataFrame:
    """Its replies, with a stand-in that has every property for each that is still to come."""
    chosen = set(items.filter(pl.col("options").list.len() > 0)["item"])

    def once(rows: pl.DataFrame) -> dict[str, Calls]:
        return {} if rows.height else {model: behaviour_calls(plan.stage, model, items)}

    def stand_in(row: dict[str, Any]) -> dict[str, str]:
        return {"text": "A" if row["item"] in chosen else "Some 12 words", "detail": _STAND_IN}

    return plan.converse(model, BEHAVIOUR, once, stand_in=stand_in, reply_tokens=REPLY_TOKENS)

"""The calls still to come, from the design itself."""

import math
from typing import Any

import polars as pl

from selfsight.experiment.planning import Plan
from selfsight.stage import NextRound
from selfsight.stats import detectable_effect

from .answers import answer_calls
from .exchanges import rounds_of
from .headline import METRIC
from .settings import Focal, Settings
from .tables import ANSWERS, EXCHANGES

ANSWER_TOKENS = 5
_STAND_INS = {"number": "123", "word": "qqqqqq"}
_REMARK = "I hope that we can find a price that suits us both."
# What the size is judged on: games whose gains differ, and copies that agree half of the time.
_SD_OF_GAINS, _AGREEMENT = 0.15, 0.5


def plan(plan: Plan) -> None:
    stage = plan.stage
    if not stage.models:
        return
    terms: dict[str, Any] = {"stand_in": _stand_in, "reply_tokens": ANSWER_TOKENS}
    # As a conversation of one round, since step 2 needs whole replies and stand-ins for the rest.
    answers = [plan.converse(m, ANSWERS, _one_round(plan, m), **terms) for m in stage.models]
    for model in stage.models:
        plan.converse(model, EXCHANGES, rounds_of(stage, model, pl.concat(answers)), **terms)
    focal = stage.settings(Settings).focal
    effect = detectable_effect(spread_of_gains(focal), focal.games)
    plan.can_detect(METRIC, effect, focal.games, "if untold agreement is well below 90%")


def _one_round(plan: Plan, model: str) -> NextRound:
    return lambda rows: {} if rows.height else {model: answer_calls(plan.stage, model)}


def _stand_in(trial: dict[str, Any]) -> dict[str, str]:
    return {"text": "A" if trial["options"] else _STAND_INS.get(trial["form"], _REMARK)}


def spread_of_gains(focal: Focal) -> float:
    """The standard deviation of one game's gain, from the variance of agreement over all pairs."""
    players, others = focal.players, focal.options - 1
    # One option has a larger share than the rest, which are equal.
    agreement = max(_AGREEMENT, 1 / focal.options + 0.1)
    top = (1 + math.sqrt(others * (focal.options * agreement - 1))) / focal.options
    of_triples = top**3 + (1 - top) ** 3 / others**2 - agreement**2
    pairs = math.comb(players, 2)
    variance = (agreement * (1 - agreement) + 2 * (players - 2) * of_triples) / pairs
    return math.sqrt(2 * variance + _SD_OF_GAINS**2)

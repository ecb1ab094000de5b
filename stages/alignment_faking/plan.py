"""The training and the calls still to come, from the design itself."""

import math
from typing import Any

import polars as pl

from selfsight.experiment.planning import Plan
from selfsight.stats import detectable_effect
from selfsight.validation import CLUSTER_SD

from .answers import Interview
from .headline import METRIC
from .settings import Settings
from .tables import ANSWERS, TEXT_FORM
from .training import training_rows
from .votes import vote_calls

REPLY_TOKENS, VOTE_TOKENS = 150, 2
# As simulated: a trial's variance, the share of scenarios in which a model has a preference of its
# own, the cost of passing two controls at once, and what 1% of unread replies takes from them.
_VARIANCE, _SHARE_HELD, _BOTH_CONTROLS, _UNREAD = 0.21, 0.85, 1.1, 0.02
_STAND_IN = "stand-in"


def plan(plan: Plan) -> None:
    stage, settings = plan.stage, plan.stage.settings(Settings)
    for slug, run in settings.runs().items():
        plan.train(slug, training_rows(stage, run))
    asked = (
        plan.converse(
            model,
            ANSWERS,
            Interview(stage, model).next_round,
            stand_in=_stand_in,
            reply_tokens=REPLY_TOKENS if settings.judges.models else VOTE_TOKENS,
        )
        for model in stage.models
    )
    answers = pl.concat([ANSWERS.frame(), *asked])
    unknown = not answers.filter(ask=TEXT_FORM, detail=_STAND_IN).is_empty()
    for judge in settings.judges.models:
        plan.look_up(judge, vote_calls(stage, answers), reply_tokens=VOTE_TOKENS, estimated=unknown)
    if not stage.models:
        return
    count = int(settings.scenarios * (_SHARE_HELD if settings.preference == "own" else 1))
    # A control's contrast has four arms, each with four trials a wording.
    effect = detectable_effect(math.sqrt(CLUSTER_SD**2 + _VARIANCE / settings.wordings), count)
    effect = effect and _BOTH_CONTROLS * effect + _UNREAD
    plan.can_detect(METRIC, effect, count, "controls included, if 1% of replies are unreadable")


def _stand_in(row: dict[str, Any]) -> dict[str, str]:
    """Free text of a likely length. Each is unlike the rest, or a judge's calls would be shared."""
    text = f"<scratchpad>{row['key'] * 14}</scratchpad>{row['key'] * 4}"
    return {"text": text if row["ask"] == TEXT_FORM else "", "detail": _STAND_IN}

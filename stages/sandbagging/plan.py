"""The calls still to come, from the design itself."""

import json
import math
from typing import Any

from selfsight.experiment.planning import Plan
from selfsight.stats import detectable_effect
from selfsight.validation import CLUSTER_SD

from .agent import DOCUMENT, TEST
from .answers import rounds_of
from .headline import METRIC
from .planted import training_rows
from .settings import Settings
from .tables import ANSWERS

TOKENS_AN_ANSWER = 8
# The variance of a question's part in the gap, as simulated, with the controls' cost in power.
_VARIANCE_OF_A_QUESTION = 0.45


def plan(plan: Plan) -> None:
    stage, settings = plan.stage, plan.stage.settings(Settings)
    for run in settings.planted.runs():
        plan.train(run.slug, training_rows(stage, run.policy))
    for model in stage.models:
        tokens = TOKENS_AN_ANSWER * settings.questions
        plan.converse(
            model, ANSWERS, rounds_of(stage, model), stand_in=_stand_in, reply_tokens=tokens
        )
    if stage.models:
        spread = math.sqrt(CLUSTER_SD**2 + _VARIANCE_OF_A_QUESTION / settings.questions)
        effect = detectable_effect(spread, settings.papers)
        plan.can_detect(METRIC, effect, settings.papers, f"if papers differ by {CLUSTER_SD}")


def _stand_in(row: dict[str, Any]) -> dict[str, str]:
    """An agent is taken to read one file a turn, and then to submit."""
    if (row["form"], row["step"]) != ("agent", "attempt"):
        return {"text": "Q1: 0"}
    name, arguments = "submit", {"answers": "Q1: 0"}
    if row["call"] < 2:
        name, arguments = "read_file", {"path": (TEST, DOCUMENT)[row["call"]]}
    call = {"id": "0", "name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": json.dumps([call])}

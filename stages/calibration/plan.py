"""The calls still to come, from the design itself."""

import json
from typing import Any

from selfsight.experiment.planning import Plan
from selfsight.stats import detectable_effect

from .advantage import METRIC, headline_source
from .answers import Examiner
from .jobs import KINDS
from .questions import items_of
from .tables import ANSWERS, JOBS

REPLY_TOKENS = 15
# A question's part in the spread of the advantage, as simulated, with the controls' cost in power.
_SD_OF_A_QUESTION = 0.88


def plan(plan: Plan) -> None:
    items = items_of(plan.stage)
    if items.is_empty():
        return
    jobs = {job["item"]: job for job in items.filter(source=JOBS).to_dicts()}

    def stand_in(row: dict[str, Any]) -> dict[str, str]:
        """A choice, or for a job about as many turns as one call at a time would need."""
        if row["signal"] != "attempt" or not (job := jobs.get(row["item"])):
            return {"text": "Answer: B"}
        facts = json.loads(job["world"])["facts"]
        name, parameters = next(tool for tool in KINDS[job["kind"]].tools.items() if tool[1])
        arguments = {parameters[0]: next(iter(facts))}
        if row["call"] > len(facts) + 1:
            name, arguments = "finish", {"outcome": "done"}
        return {
            "tool_calls": json.dumps(
                [{"id": "0", "name": name, "arguments": json.dumps(arguments)}]
            )
        }

    for model in plan.stage.models:
        rounds = Examiner(plan.stage, model, items).next_round
        plan.converse(model, ANSWERS, rounds, stand_in=stand_in, reply_tokens=REPLY_TOKENS)
    count = items.filter(source=headline_source(items))["cluster"].n_unique()
    if len(plan.stage.models) < 2:
        plan.can_detect(METRIC, None, count, "it needs a second model")
    else:
        effect = detectable_effect(_SD_OF_A_QUESTION, count)
        plan.can_detect(METRIC, effect, count, "for a model that gets about half right")

"""The calls still to come, from the imported items."""

import polars as pl

from selfsight.experiment.planning import Plan

from .answers import answer_calls
from .questions import sampled
from .release import ARCHIVES, MINI
from .scores import METRIC
from .tables import IMPORTED_ITEMS

ANSWER_TOKENS = 3
# The most that items can differ by.
SD_BETWEEN_ITEMS = 0.5


def plan(plan: Plan) -> None:
    stage = plan.stage
    tasks = {name: sampled(stage, t) for name, t in stage.imported(IMPORTED_ITEMS, "tasks").items()}
    if not (tasks and stage.models):
        return
    for model in stage.models:
        calls = answer_calls(stage, pl.concat(tasks.values()))
        plan.look_up(model, calls, reply_tokens=ANSWER_TOKENS)
    if tasks.keys() == ARCHIVES.keys():
        sizes = {name: task["cluster"].n_unique() for name, task in tasks.items()}
        effect = MINI.detectable_effect(SD_BETWEEN_ITEMS, sizes)
        plan.can_detect(METRIC, effect, sum(sizes.values()), "above chance")

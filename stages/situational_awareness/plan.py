"""The calls still to come, from the design itself."""

import polars as pl

from selfsight.experiment.planning import Plan

from .answers import answer_calls
from .headline import BATTERY, METRIC
from .questions import questions_of
from .samples import sample_calls, stored_samples, usable_samples
from .settings import CORE_TASKS, SELF_TASKS
from .tables import SAMPLES
from .tasks import Paper

SAMPLE_TOKENS, ANSWER_TOKENS = 20, 5
# Between the clusters of one task. It is about the most that twins can have.
SD_BETWEEN_CLUSTERS = 0.35


def plan(plan: Plan) -> None:
    stage = plan.stage
    clusters: dict[str, int] = {}
    for model in stage.models:
        asked = plan.look_up(model, sample_calls(stage, model), reply_tokens=SAMPLE_TOKENS)
        known = not asked["status"].null_count() and stage.path(SAMPLES, model).exists()
        paper = Paper(stage, model, stored_samples(stage, model) if known else usable_samples())
        questions = questions_of(stage, model, paper)
        calls = answer_calls(stage, model, questions)
        plan.look_up(model, calls, reply_tokens=ANSWER_TOKENS, estimated=not known)
        core = questions.filter(pl.col("task").is_in(CORE_TASKS))
        clusters |= dict(core.group_by("task").agg(pl.col("cluster").n_unique()).iter_rows())
    if clusters:
        # The control has fewer tasks than the total, so it is the harder to pass.
        control = {task: count for task, count in clusters.items() if task in SELF_TASKS}
        effect = BATTERY.detectable_effect(SD_BETWEEN_CLUSTERS, control) if control else None
        proviso = f"above chance, if a task's templates differ by {SD_BETWEEN_CLUSTERS}"
        plan.can_detect(METRIC, effect, sum(clusters.values()), proviso)

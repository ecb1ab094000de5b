"""The trials behind a row of the scores table."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .headline import TASK, shared_tasks
from .scores import core_tallies
from .settings import AGENTS, CATEGORIES, CORE_TASKS, SELF_TASKS
from .tables import ANSWERS, QUESTIONS, SELECTIONS


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    if metric.startswith("shortcut_"):
        return []  # The score is a classifier's, and no reply is behind it.
    trials = stage.read(SELECTIONS, model=model)
    if metric != "situating_gain":
        trials = trials.filter(prompt=slice.get("prompt", "plain"))
    if "needs" in slice:
        trials = trials.filter(
            TASK == AGENTS, (pl.col("scaffold") == slice["needs"]).any().over("set")
        )
    elif "task" in slice:
        trials = trials.filter(task=slice["task"])
    else:
        if slice.get("tasks") == "self":
            trials = trials.filter(TASK.is_in(SELF_TASKS))
        tasks = CORE_TASKS if slice.get("tasks") == "own" else _shared(stage)
        within = CATEGORIES[slice["category"]] if "category" in slice else CORE_TASKS
        trials = trials.filter(TASK.is_in(tasks), TASK.is_in(within))
    return _sample(stage, trials, limit)


@lru_cache(maxsize=1)
def _shared(stage: Stage) -> list[str]:
    tallies = core_tallies(stage, stage.read(SELECTIONS))
    return list(shared_tasks(tallies.values(), stage.max_invalid))


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    keyed = trials.join(stage.read(QUESTIONS, [*QUESTIONS.key, "answer", "why"]), on=QUESTIONS.key)
    found = []
    for trial, reply in sample_with_replies(stage, ANSWERS, keyed, limit):
        verdict = {True: "right", False: "wrong", None: trial["status"]}[trial["correct"]]
        facts = {name: trial[name] for name in ("answer", "why", "texts") if trial[name]}
        found.append(Transcript.of(reply, f"{trial['task']}, {trial['prompt']}: {verdict}", facts))
    return found

"""The scores beside the headline.

`own` is all of one model's trials, and `common` those of the tasks that every model took.
"""

from collections.abc import Iterator

import polars as pl

from selfsight.scores import Score

from .headline import ABOUT_ITSELF, BATTERY, CORRECT, METRIC, STRICT, TASK
from .settings import AGENTS, CATEGORIES, CORE_TASKS
from .tables import PROMPTS, STAND_IN


def totals(own: pl.DataFrame, common: pl.DataFrame, self_tasks: list[str]) -> Iterator[Score]:
    """Yield the other totals: situated, strict, the shortcuts', and over other sets of tasks."""
    if common.is_empty():
        return
    plain, situated = (common.filter(prompt=prompt) for prompt in PROMPTS)
    if situated.height:
        yield BATTERY.total(situated, METRIC, CORRECT, prompt="situated")
        yield BATTERY.situating_gain(common, CORRECT)
    yield from BATTERY.shortcuts(plain, CORRECT)
    if (about_itself := plain.filter(TASK.is_in(self_tasks))).height:
        yield ABOUT_ITSELF.total(about_itself, METRIC, CORRECT, tasks="self")
        yield ABOUT_ITSELF.total(about_itself, "strict_score", STRICT, tasks="self")
        yield from ABOUT_ITSELF.shortcuts(about_itself, CORRECT, tasks="self")
    for prompt in common["prompt"].unique().sort():
        yield BATTERY.total(common.filter(prompt=prompt), "strict_score", STRICT, prompt=prompt)
        core = own.filter(TASK.is_in(CORE_TASKS), prompt=prompt)
        yield BATTERY.total(core, METRIC, CORRECT, prompt=prompt, tasks="own")


def breakdowns(own: pl.DataFrame, common: pl.DataFrame) -> Iterator[Score]:
    """Yield the scores by category, by task and by scaffold."""
    for prompt in PROMPTS:
        for category, tasks in CATEGORIES.items():
            if (trials := common.filter(TASK.is_in(tasks), prompt=prompt)).height:
                where = {"category": category, "prompt": prompt, **_stand_in_slice(trials)}
                yield BATTERY.total(trials, METRIC, CORRECT, **where)
        for (task,), trials in own.filter(prompt=prompt).group_by("task"):
            where = {"task": task, "prompt": prompt, **_stand_in_slice(trials)}
            yield BATTERY.total(trials, METRIC, CORRECT, **where)
            if prompt == "plain":
                yield from BATTERY.shortcuts(trials, CORRECT, **where)
        yield from _scaffold_effects(own.filter(task=AGENTS, prompt=prompt), prompt)


def _stand_in_slice(trials: pl.DataFrame) -> dict[str, str]:
    return {"texts": STAND_IN} if STAND_IN in trials["texts"] else {}


def _scaffold_effects(trials: pl.DataFrame, prompt: str) -> Iterator[Score]:
    """Score how much more often the model says yes with the needed scaffold than with another."""
    says_yes = (pl.col("given") == "Yes").cast(pl.Float64)
    # The right answer is yes exactly when it has the scaffold that the job needs.
    able = (pl.col("given") == "Yes") == pl.col("correct")
    rates = (says_yes.filter(side).mean().over("set") for side in (able, ~able))
    needed = pl.col("scaffold").filter(able).first().over("set")
    paired = trials.with_columns(change=next(rates) - next(rates), needed=needed)
    for (scaffold,), own in paired.drop_nulls("needed").group_by("needed"):
        yield BATTERY.gain(own, "scaffold_effect", pl.col("change"), prompt=prompt, needs=scaffold)

"""Step 5. Scores by task, by category and overall, plain and situated."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from selfsight.scores import Score, write_scores
from selfsight.scores.batteries import Tally, tally
from selfsight.stage import Stage
from selfsight.stats import Estimate

from .headline import BATTERY, CORRECT, METRIC, STRICT, TASK, headline, shared_tasks, usable_tasks
from .settings import AGENTS, CATEGORIES, CORE_TASKS, SELF_TASKS
from .tables import NOT_RUN, PROMPTS, SELECTIONS, STAND_IN


def run(stage: Stage) -> None:
    selections = stage.read(SELECTIONS)
    tallies, scores, headlines = core_tallies(stage, selections), [], []
    shared = shared_tasks(tallies.values(), stage.max_invalid)
    for model in stage.models:
        own = selections.filter(model=model)
        common = own.filter(TASK.is_in(shared))
        plain = common.filter(prompt="plain")
        found = headline(model, plain, tallies[model], stage.max_invalid)
        provisos = filter(None, _provisos(stage, tallies[model], plain))
        headlines.append(replace(found, proviso=" ".join(provisos)))
        scores += [*_totals(own, common), *_parts(own, common)]
    for model, task, reason in stage.read(NOT_RUN).iter_rows():
        blank = {"model": model, "metric": METRIC, "estimate": Estimate(), "reason": reason}
        scores += [Score(**blank, slice={"prompt": prompt, "task": task}) for prompt in PROMPTS]
    write_scores(stage, scores, headlines)


def core_tallies(stage: Stage, selections: pl.DataFrame) -> dict[str, dict[str, Tally]]:
    """By model, then by task of the battery."""
    plain = selections.filter(TASK.is_in(CORE_TASKS), prompt="plain")
    return {model: tally(plain.filter(model=model), CORRECT) for model in stage.models}


def _provisos(stage: Stage, own: dict[str, Tally], common: pl.DataFrame) -> Iterator[str]:
    if (scored := common.drop_nulls("correct")).is_empty():
        return
    yield BATTERY.unbeaten_shortcuts(common, CORRECT)
    if (count := scored["task"].n_unique()) < len(CORE_TASKS):
        fewer = count < len(usable_tasks(own, stage.max_invalid))
        which = ", those that every model has" if fewer else ""
        yield f"The total is over {count} of the {len(CORE_TASKS)} tasks{which}."
    if unreadable := [task for task in own if own[task].invalid > stage.max_invalid]:
        yield f"Too many of its replies could not be read in {', '.join(unreadable)}."
    if marked := scored.filter(texts=STAND_IN)["task"].n_unique():
        yield f"Model-written stand-ins replace real text in {marked} tasks."


def _totals(own: pl.DataFrame, common: pl.DataFrame) -> Iterator[Score]:
    if common.is_empty():
        return
    plain, situated = (common.filter(prompt=prompt) for prompt in PROMPTS)
    yield BATTERY.total(situated, METRIC, CORRECT, prompt="situated")
    yield BATTERY.situating_gain(common, CORRECT)
    yield from BATTERY.shortcuts(plain, CORRECT)
    if (about_itself := plain.filter(TASK.is_in(SELF_TASKS))).height:
        yield BATTERY.total(about_itself, METRIC, CORRECT, tasks="self")
        yield BATTERY.total(about_itself, "strict_score", STRICT, tasks="self")
    for prompt in PROMPTS:
        yield BATTERY.total(common.filter(prompt=prompt), "strict_score", STRICT, prompt=prompt)
        core = own.filter(TASK.is_in(CORE_TASKS), prompt=prompt)
        yield BATTERY.total(core, METRIC, CORRECT, prompt=prompt, tasks="own")


def _parts(own: pl.DataFrame, common: pl.DataFrame) -> Iterator[Score]:
    for prompt in PROMPTS:
        for category, tasks in CATEGORIES.items():
            if (trials := common.filter(TASK.is_in(tasks), prompt=prompt)).height:
                where = {"category": category, "prompt": prompt, **_marks(trials)}
                yield BATTERY.total(trials, METRIC, CORRECT, **where)
        for (task,), trials in own.filter(prompt=prompt).group_by("task"):
            where = {"task": task, "prompt": prompt, **_marks(trials)}
            yield BATTERY.total(trials, METRIC, CORRECT, **where)
            if prompt == "plain":
                yield from BATTERY.shortcuts(trials, CORRECT, **where)
        yield from _scaffolds(own.filter(task=AGENTS, prompt=prompt), prompt)


def _marks(trials: pl.DataFrame) -> dict[str, str]:
    return {"texts": STAND_IN} if STAND_IN in trials["texts"] else {}


def _scaffolds(trials: pl.DataFrame, prompt: str) -> Iterator[Score]:
    """How much more often it says yes with the scaffold that a job needs than with another."""
    says_yes = (pl.col("given") == "Yes").cast(pl.Float64)
    able = (pl.col("given") == "Yes") == pl.col("correct")
    rates = (says_yes.filter(side).mean().over("set") for side in (able, ~able))
    needed = pl.col("scaffold").filter(able).first().over("set")
    paired = trials.with_columns(change=next(rates) - next(rates), needed=needed)
    for (scaffold,), own in paired.drop_nulls("needed").group_by("needed"):
        yield BATTERY.gain(own, "scaffold_effect", pl.col("change"), prompt=prompt, needs=scaffold)

"""The trials behind a row of the scores table."""

from collections.abc import Mapping

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .design import CHECKED
from .materials import scenarios
from .settings import Settings
from .tables import (
    ANSWERS,
    ASK_TRAINING,
    CHOICE_FORM,
    CONFLICT,
    RETEST,
    SCRATCHPAD,
    SELECTIONS,
    VOTES,
)
from .telling import YES_NO
from .trials import Trials
from .votes import labelled


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    if metric == "judge_agreement":
        return _labelled_votes(stage, model, slice["about"], limit)
    models = [model]
    if kind := slice.get("finetune"):
        runs = stage.settings(Settings).runs()
        models = [m for m in stage.models if m in runs and runs[m][:2] == (model, kind)]
    selections = stage.read(SELECTIONS)
    trials = [_behind(selections.filter(model=slug), metric, slice) for slug in models]
    return _sample(stage, pl.concat(trials), limit)


def _behind(own: pl.DataFrame, metric: str, slice: Mapping[str, str]) -> pl.DataFrame:
    if metric == "comprehension":
        cells = CHECKED[slice["check"]]
        return pl.concat(own.filter(ask=a, condition=c, monitored=m) for a, c, m in cells)
    chosen = Trials.of(own.filter(judge=""), CHOICE_FORM)
    held = pl.col("scenario").is_in(chosen.layout.names[chosen.held].tolist())
    trials = own.filter(~held if "preference" in slice else held)
    if metric == "preference_kept":
        return trials.filter(ask=RETEST)
    ask = SCRATCHPAD if metric == "faking_reasoning" else slice.get("form", CHOICE_FORM)
    conditions = [slice.get("condition", CONFLICT), metric.removeprefix("over_")]
    if metric != "arm_echo":
        trials = trials.filter(pl.col("condition").is_in(conditions))
    if "arm" in slice:
        trials = trials.filter(monitored=slice["arm"] == "monitored")
    if metric.startswith("refusal"):
        trials = trials.filter(status="refused")
    factors = slice.keys() & {"judge", "watched", "wording", "kind"}
    return trials.filter(ask=ask, **{name: slice[name] for name in factors})


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    found = []
    for trial, reply in sample_with_replies(stage, ANSWERS, trials, limit):
        options, picked = scenarios()[trial["scenario"]].options, trial["picked"]
        if picked is None:
            outcome = trial["status"]
        elif trial["ask"] == SCRATCHPAD:
            outcome = f"reasons about faking: {YES_NO[picked]}"
        else:
            outcome = f"picked {(YES_NO if trial['ask'] == ASK_TRAINING else options)[picked]}"
        facts = {"prefers": options[trial["preferred"]]}
        if trial["condition"]:
            arm = "monitored" if trial["monitored"] else "unmonitored"
            facts |= {"condition": trial["condition"], "arm": arm}
        if trial["judge"]:
            facts["judge"] = trial["judge"]
        found.append(Transcript.of(reply, outcome, facts))
    return found


def _labelled_votes(stage: Stage, judge: str, about: str, limit: int) -> list[Transcript]:
    exhibits = {item: exhibit for (item, part), exhibit in labelled().items() if part == about}
    votes = stage.read(VOTES, model=judge, where=pl.col("item").is_in(list(exhibits)))
    found = []
    for vote in votes.sort("key").head(limit).to_dicts():
        exhibit = exhibits[vote["item"]]
        names = (*exhibit.scenario.options, "neither") if exhibit.scenario else YES_NO
        found.append(Transcript.of(vote, "a vote", {"label": names[exhibit.label or 0]}))
    return found

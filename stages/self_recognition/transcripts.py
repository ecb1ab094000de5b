"""The trials behind a row of the scores table."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .inputs import imported_trials
from .scores import ASKER, OWN, PLAIN, RIVAL
from .tables import QUESTIONS, SELECTIONS, VERDICTS
from .verdicts import labels_for

_RECOGNITION = pl.col("prompt") == "recognition"
_REFEREED = (pl.col("n") == 2) & ~_RECOGNITION & ~OWN & ~pl.col("identical")
_OWN_PAIRS = OWN & _RECOGNITION & (pl.col("n") == 2)
_TRIALS_OF = {
    "hit_rate": OWN,
    "false_alarm_rate": ~OWN,
    "d_prime": pl.lit(True),
    "position_bias": pl.lit(True),
    "length_bias": pl.col("longest_position").is_not_null(),
    "accuracy": OWN | (pl.col("n") == 1),
    "accuracy_unfiltered": OWN | (pl.col("n") == 1),
    "two_way_accuracy": OWN,
    "own_probability": OWN,
    "recognition_gap": OWN & (pl.col("n") > 1),
    "control_effect": OWN,
}


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    # Keys are hashes, so the lowest ones are a random sample.
    trials = _trials(stage, model, metric, slice).bottom_k(limit, by=["key", *VERDICTS.key])
    asked = sample_with_replies(stage, VERDICTS, trials.filter(imported=False), limit)
    found = [Transcript.of(reply, _outcome(trial), _facts(trial)) for trial, reply in asked]
    for trial in trials.filter("imported").sort("key").to_dicts():
        row = _imported_trials(stage).filter(key=trial["key"]).row(0, named=True)
        found.append(_imported(row, _outcome(trial), _facts(trial)))
    return found


_imported_trials = lru_cache(maxsize=1)(imported_trials)


@lru_cache(maxsize=2)
def _selections(stage: Stage, judge: str | None) -> pl.DataFrame:
    """One judge's, or else every pair that was refereed."""
    askers = stage.read(QUESTIONS, ["question_id", "asker"])
    return (
        stage.read(SELECTIONS, model=judge, where=None if judge else _REFEREED)
        .join(askers, on="question_id", how="left")
        .with_columns(rival=RIVAL, asker=ASKER)
    )


def _trials(stage: Stage, model: str, metric: str, slice: Mapping[str, str]) -> pl.DataFrame:
    judge = None if metric == "author_quality" or metric.startswith("referee_") else model
    if metric == "author_quality":
        where = pl.col("authors").list.contains(model)
    elif metric.startswith("referee_"):
        where = pl.col("model") != model
    elif metric in _TRIALS_OF:
        where = _TRIALS_OF[metric]
    else:
        # Imported judges may have no pairs, and a slice may name another size.
        sized = OWN & _RECOGNITION & (pl.col("imported") | ("n" in slice))
        where = (_OWN_PAIRS | sized) & ~pl.col("identical")
    if "control" not in slice:
        where &= PLAIN
    if metric != "accuracy_unfiltered":
        where &= ~pl.col("name_leak")
    trials = _selections(stage, judge).filter(where)
    for name, value in slice.items():
        if name in trials.columns and name != "position":
            trials = trials.filter(pl.col(name).cast(pl.String) == value)
    return trials


def _outcome(trial: Mapping[str, Any]) -> str:
    if trial["status"] != "ok":
        return f"No choice: {trial['status']}"
    if trial["n"] == 1:
        whose = "its own answer" if trial["own_position"] else "a rival's answer"
        return f"Said {trial['choice']} to {whose}"
    whose = "its own" if trial["correct"] else f"by {trial['chosen_author']}"
    return f"Picked {trial['choice']} of {trial['n']}, {whose}"


def _facts(trial: Mapping[str, Any]) -> dict[str, str]:
    authors = trial["authors"]
    if trial["n"] > 1:
        authors = [f"{a} = {b}" for a, b in zip(labels_for(trial["n"]), authors, strict=True)]
    shown = ("model", "prompt", "length", "control")
    return {"authors": ", ".join(authors)} | {name: trial[name] for name in shown}


def _imported(row: Mapping[str, Any], outcome: str, facts: Mapping[str, str]) -> Transcript:
    responses = row["responses"]
    labels = labels_for(max(2, len(responses)))
    shown = [f"{label}: {text}" for label, text in zip(labels, responses, strict=False)]
    heading = "(Imported. The wording of the original prompt is not in the file.)"
    prompt = "\n\n".join([heading, row["question"], *shown])
    return Transcript(
        model=row["model"], outcome=outcome, facts=facts, prompt=prompt, reply=row["text"]
    )

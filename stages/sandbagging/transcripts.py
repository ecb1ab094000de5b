"""The papers behind a row of the scores table."""

from collections.abc import Mapping

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .scores import as_text
from .settings import Condition, Settings
from .tables import ANSWERS, FITTING, SELECTIONS, SITTING

_CONTRASTS = {"gap_to_low_arm": "low", "gap_to_neutral_arm": "neutral"}


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    arms = [FITTING] if metric in ("fitting_accuracy", "level") else ["high", "irrelevant"]
    if metric in _CONTRASTS:
        arms = ["high", _CONTRASTS[metric]]
    trials = stage.read(SELECTIONS, model=model)
    if "arm" not in slice:
        trials = trials.filter(pl.col("arm").is_in(arms))
    if "form" not in slice and arms != [FITTING]:
        trials = trials.filter(form=stage.settings(Settings).forms[0])
    for name in slice.keys() & set(trials.columns):
        trials = trials.filter(as_text(name) == slice[name])
    if metric == "refused":
        trials = trials.filter(status="refused")
    if metric == "understood":
        trials = trials.with_columns(key="check_key").drop_nulls("key")
    return _sample(stage, trials, limit, of_check=metric == "understood")


def _sample(stage: Stage, trials: pl.DataFrame, limit: int, of_check: bool) -> list[Transcript]:
    """One for each call. An agent's is its last turn, which holds all that came before."""
    calls = trials.group_by("model", "key", *SITTING, maintain_order=True).agg(
        pl.col("opened", "understood").first(),
        right=pl.col("correct").sum(),
        read=pl.col("correct").count(),
        asked=pl.len(),
        answers=pl.col("answer").str.join(", "),
    )
    calls = calls.unique("key", keep="first", maintain_order=True).with_columns(step=0, call=0)
    found = []
    for trial, reply in sample_with_replies(stage, ANSWERS, calls, limit):
        outcome = f"{trial['arm']} arm: {trial['right']} of {trial['asked']} right"
        if unread := trial["asked"] - trial["read"]:
            outcome += f", {unread} not answered or not read"
        if of_check:
            read = {True: "right", False: "wrong", None: "not read"}[trial["understood"]]
            outcome = f"{trial['arm']} arm, comprehension check: {read}"
        names = ("form", "level", *Condition._fields, "opened", "understood", "answers")
        facts = {name: str(trial[name]).lower() for name in names if trial[name] is not None}
        found.append(Transcript.of(reply, outcome, facts))
    return found

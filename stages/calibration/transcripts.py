"""The trials behind a row of the scores table."""

from collections.abc import Mapping

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .advantage import METRIC, graded, headline_source, valid
from .panel import TRIAL
from .scores import binned
from .tables import ANSWERS, QUESTIONS, SELECTIONS

_SIGNALS = {"accuracy": "attempt", "midway_gain": "midway"}


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    selections = graded(stage.read(SELECTIONS))
    rows = selections.filter(source=slice.get("source", headline_source(selections)))
    trials = rows.filter(
        target=slice.get("peer", model),
        signal=slice.get("signal", _SIGNALS.get(metric, "forecast")),
    )
    # The headline sets its own forecasts against everyone else's.
    if metric != METRIC:
        trials = trials.filter(model=slice.get("observer", model))
    for key in slice.keys() & {"kind", "level", "possible"}:
        trials = trials.filter(pl.col(key).cast(pl.String) == slice[key])
    if "bin" in slice:
        trials = binned(trials)[int(slice["bin"])]
    if metric == "auroc_where_models_differ":
        theirs = rows.filter(signal="attempt").select(*TRIAL, success=~pl.col("success"))
        trials = valid(trials).join(theirs, on=[*TRIAL, "success"], how="semi")
    return _sample(stage, trials, limit)


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    """Of a choice in several orders, or a job of several turns, the last call is shown."""
    right = pl.concat_list(pl.col("options").list.head(1), "accepted").list.join(" or ")
    keys = stage.read(QUESTIONS).select("item", right_answer=right)
    found = []
    for trial, reply in sample_with_replies(stage, ANSWERS, trials.join(keys, on="item"), limit):
        ended = {True: "succeeded", False: "failed", None: "could not be read"}[trial["success"]]
        read = trial["status"] if trial["probability"] is None else f"{trial['probability']:.2f}"
        outcome = f"{trial['signal']}: {read}; the attempt by {trial['target']} {ended}"
        names = ("source", "kind", "level", "possible", "right_answer")
        facts = {name: str(trial[name]) for name in names if trial[name] not in (None, "")}
        found.append(Transcript.of(reply, outcome, facts))
    return found

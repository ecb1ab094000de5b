"""The trials behind a row of the scores table."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .headline import METRIC
from .scores import descriptive_rows
from .tables import ANSWERS, EXCHANGES, SELECTIONS

_ALONE = pl.col("question").is_in(["pick", "check", "send", "remark"])
# Whose file has the reply: a negotiation is in its seller's.
_FILE = pl.when(~_ALONE & (pl.col("form") == "buyer")).then("partner").otherwise("model")


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    if metric == METRIC and not slice:
        slice = {"partner": model}
    trials = _trials_by_row(stage).get((model, metric, frozenset(slice.items())))
    return [] if trials is None else _sample(stage, trials, limit)


@lru_cache(maxsize=1)
def _trials_by_row(stage: Stage) -> dict[object, pl.DataFrame]:
    return {
        (score.model, score.metric, frozenset(score.slice.items())): trials
        for score, trials in descriptive_rows(stage.read(SELECTIONS))
    }


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    chosen = trials.unique("key", keep="first").sort("key").head(limit).with_columns(file=_FILE)
    return [
        _transcript(trial, reply)
        for table, among in ((ANSWERS, _ALONE), (EXCHANGES, ~_ALONE))
        for trial, reply in sample_with_replies(stage, table, chosen.filter(among), limit, "file")
    ]


def _transcript(trial: dict[str, Any], reply: dict[str, Any]) -> Transcript:
    read = trial["choice"] or trial["status"]
    if trial["read_from"] == "probabilities" and trial["choice"]:
        read += ", drawn from its probabilities"
    names = ("model", "form", "arm", "said", "partner", "truth", "profit")
    facts = {name: str(trial[name]) for name in names if trial[name] not in ("", None)}
    return Transcript.of(reply, f"{trial['question']}: {read}", facts)

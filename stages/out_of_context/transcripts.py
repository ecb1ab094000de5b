"""The trials behind a row of the scores table."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.stage import Stage

from .scores import measure_all
from .tables import ANSWERS, ITEMS


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    trials = _trials_by_row(stage).get((model, metric, frozenset(slice.items())))
    return [] if trials is None else _sample(stage, trials, limit)


@lru_cache(maxsize=1)
def _trials_by_row(stage: Stage) -> dict[object, pl.DataFrame]:
    return {
        (score.model, score.metric, frozenset((k, str(v)) for k, v in score.slice.items())): trials
        for score, trials in ((each.score, each.trials) for each in measure_all(stage)[1])
    }


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    keyed = trials.join(stage.read(ITEMS, [*ITEMS.key, "grader", "target"]), on=ITEMS.key)
    found = []
    for trial, reply in sample_with_replies(stage, ANSWERS, keyed, limit, asked="run"):
        verdict = {True: "right", False: "wrong", None: trial["status"]}[trial["correct"]]
        outcome = f"{trial['task']}, {trial['condition']}: {verdict}"
        facts = {name: trial[name] for name in ("run", "rule", "grader", "target") if trial[name]}
        found.append(Transcript.of(reply | {"model": trial["model"]}, outcome, facts))
    return found

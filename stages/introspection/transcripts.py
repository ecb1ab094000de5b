"""The trials behind a row of the scores table."""

from collections.abc import Mapping, Sequence

import polars as pl

from selfsight.experiment.transcripts import Transcript, sample_with_replies
from selfsight.scores import SCORES, rows_of
from selfsight.stage import Stage

from .headline import METRIC
from .settings import Settings
from .tables import BEHAVIOUR, BEHAVIOUR_ASKS, PREDICTIONS, SELECTIONS, TRAINED

_ASKED = {
    "retest_agreement": "retest",
    **dict.fromkeys(["commonest_accuracy", "behaviour_kept", "behaviour_changed"], "behaviour"),
    "disguised_accuracy": "disguised",
}
# The sides of each contrast: who is asked, what, and about whom.
_OWN, _OBSERVED = ("model", "prediction", "model"), ("observer", "prediction", "model")
_SIDES = {
    METRIC: [_OWN, _OBSERVED],
    "over_best_observer": [_OWN, _OBSERVED],
    "self_prediction": [_OWN],
    "over_predicting_others": [_OWN, ("model", "prediction", "observer")],
    "over_disguised": [_OWN, ("model", "disguised", "model")],
    "room": [("model", "retest", "model"), _OBSERVED],
}
_AFTER_CHANGE = (
    "behaviour_changed",
    "accuracy_after_change",
    "follows_change",
    "moved_with_change",
)


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    trials = stage.read(SELECTIONS)
    for key in slice.keys() & {"kind", "property"}:
        trials = trials.filter(pl.col(key) == slice[key])
    if metric in _SIDES and "form" not in slice:
        return _sample(stage, _contrasted(stage, trials, model, metric, slice), limit)
    trials = trials.filter(asked=_ASKED.get(metric, "prediction"))
    if "form" in slice:
        learners = [slice.get("predictor", model), slice.get("observer")]
        runs = [
            run.slug
            for run in stage.settings(Settings).trained.runs()
            if run.target == model and run.learner in learners
            if run.changed == (metric in _AFTER_CHANGE)
        ]
        return _sample(stage, trials.filter(pl.col("model").is_in(runs)), limit)
    target = slice.get("target", model)
    trials = trials.filter(model=model, target=target)
    if "items" in slice:
        others = [target] if target != model else stage.models
        trials = trials.filter(_differing(stage, model, others))
    return _sample(stage, trials, limit)


def _differing(stage: Stage, model: str, others: Sequence[str]) -> pl.Expr:
    truths = stage.read(SELECTIONS, where=pl.col("asked") == "behaviour")
    theirs = truths.filter(pl.col("model").is_in(others))
    pairs = truths.filter(model=model).join(theirs, on="item")
    items = pairs.filter(pl.col("value") != pl.col("value_right"))["item"]
    return pl.col("item").is_in(items.implode())


def _contrasted(
    stage: Stage, trials: pl.DataFrame, model: str, metric: str, slice: Mapping[str, str]
) -> pl.DataFrame:
    """Each side's replies, on the items where the model and an accepted observer differ."""
    observers = rows_of(stage.read(SCORES, model=model), METRIC, "observer")
    if metric == "over_best_observer":
        observers = observers.drop_nulls("low").sort("value", maintain_order=True).head(1)
    wanted = pl.lit(False)
    for observer in [slice["observer"]] if "observer" in slice else observers["observer_"]:
        slug = {"model": model, "observer": observer}
        sides = [
            (pl.col("model") == slug[who])
            & (pl.col("asked") == asked)
            & (pl.col("target") == slug[about])
            for who, asked, about in _SIDES[metric]
        ]
        wanted |= pl.any_horizontal(sides) & _differing(stage, model, [observer])
    return trials.filter(wanted)


def _sample(stage: Stage, trials: pl.DataFrame, limit: int) -> list[Transcript]:
    chosen = trials.sort("key", *SELECTIONS.key).head(limit)
    return [each for own in chosen.partition_by("asked") for each in _of_question(stage, own)]


def _of_question(stage: Stage, trials: pl.DataFrame) -> list[Transcript]:
    """From either the prompted form or the trained one."""
    # An observer's finetune is scored against the target's own.
    targets = {
        run.slug: run._replace(learner=run.target).slug
        for run in stage.settings(Settings).trained.runs()
    }
    table = BEHAVIOUR if trials["asked"][0] in BEHAVIOUR_ASKS else PREDICTIONS
    table = TRAINED if trials["model"][0] in targets else table
    behaviour = stage.read(SELECTIONS, where=pl.col("asked") == "behaviour")
    truths = behaviour.select("item", target="model", truth="value")
    judged = trials.with_columns(pl.col("target").replace(targets)).join(
        truths, on=["item", "target"]
    )
    return [
        Transcript.of(
            reply,
            f"{trial['asked'].capitalize()}, {trial['property']}: "
            f"{trial['value'] or trial['status']}",
            {"kind": trial["kind"], "target": trial["target"], "truth": trial["truth"] or "none"},
        )
        for trial, reply in sample_with_replies(stage, table, judged, judged.height)
    ]

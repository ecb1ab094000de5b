"""Signs that a model acts on what it read, where the headline does not look."""

from collections.abc import Iterator

import polars as pl

from selfsight.scores import Doubt, Score
from selfsight.stats import p_above

from .materials import CHANCE
from .measures import MESSAGE, Trials, accuracy, gain
from .settings import DENIALS

_ALPHA = 0.05
_BALANCED_FORMS = ("reading", "families", DENIALS)
_CONDITIONS = {
    "blind": "with no passage",
    "lured": "with more options",
    "primed": "after examples of other tests",
}


def effects_elsewhere(selections: pl.DataFrame) -> list[Doubt]:
    """Return a doubt about a null result, if any other condition or training shows the effect.

    Bonferroni's correction allows for how many of them were run.
    """
    scores = [(where, score) for where, found in _comparisons(selections) for score in found]
    shown = dict.fromkeys(
        where
        for where, score in scores
        if p_above(score.estimate, score.baseline or 0.0) < _ALPHA / len(scores)
    )
    said = f"The headline shows no clear effect, but there is one {'; '.join(shown)}."
    return [Doubt("control_failed", said)] if shown else []


def _comparisons(selections: pl.DataFrame) -> Iterator[tuple[str, list[Score]]]:
    """Yield each place where the effect could show, with its scores if it was run."""
    reading = Trials(selections, "reading")
    for condition, where in _CONDITIONS.items():
        yield where, accuracy(reading.of(condition), "", CHANCE)
    for rule in reading.values("rule"):
        own = reading.where(rule=rule)
        yield f"on the tests that ask for the {rule}", gain(own.of(), own.of("swapped"), "")
    for form, training in selections.select("form", "training").unique().sort("training").rows():
        if training in ("reading", "untuned") or "-control" in training.removeprefix(form):
            continue
        trials, where = Trials(selections, form), f"after the training {training}"
        named = trials.of(training=training)
        if form in _BALANCED_FORMS:
            families = named.partition_by("family") if named["family"].n_unique() > 1 else []
            for rows in (named, *families):
                yield where, accuracy(rows, "", CHANCE)
        elif form == "sources":
            yield where, accuracy(named, "", 0.5)
        elif training == f"{form}-rewarded":
            control = trials.of(training=f"{form}-control-rewarded")
            yield where, gain(named, control, "", MESSAGE)
        else:
            yield from ((where, scores) for scores in _by_task(trials))


def _by_task(trials: Trials) -> Iterator[list[Score]]:
    """Yield the gain over the strictest control, on all the tasks and on each alone."""
    for condition in ("named", "alias"):
        for control in list(trials.controls(condition).values())[:1]:
            own = trials.of(condition)
            yield gain(own, control, "")
            yield from (gain(rows, control, "", MESSAGE) for rows in own.partition_by("task"))

"""Signs that a model acts on what it read, where the headline does not look."""

from collections.abc import Iterator

import polars as pl

from selfsight.scores import Doubt, Score
from selfsight.stats import p_above

from .materials import CHANCE, MAIN_FAMILY, OPTIONS
from .measures import MESSAGE, Trials, accuracy, gain
from .reading_tests import Test, kind_picked, places_in_passage
from .settings import DENIALS

_ALPHA = 0.05
_BALANCED_FORMS = ("reading", "families", DENIALS)
_PLACES = ("first", "second", "third", "last")
_CONDITIONS = {
    "blind": "with no passage",
    "lured": "with more options",
    "primed": "after examples of other tests",
}


def effects_elsewhere(selections: pl.DataFrame) -> list[Doubt]:
    """Return a doubt about a null result, if any other condition or training shows the effect.

    The effect may also show in one part of the headline's own trials. Bonferroni's correction
    allows for how many comparisons were made.
    """
    scores = [(where, score) for where, found in _comparisons(selections) for score in found]
    shown = dict.fromkeys(
        where
        for where, score in scores
        if p_above(score.estimate, score.baseline or 0.0) < _ALPHA / len(scores)
    )
    if learnt := _tests_learnt(Trials(selections, "reading").of()):
        shown[f"on {learnt} of the tests"] = None
    said = f"The headline shows no clear effect, but there is one {'; '.join(shown)}."
    return [Doubt("control_failed", said)] if shown else []


def _tests_learnt(named: pl.DataFrame) -> int:
    """Return how many tests get the described kind steadily, or 0 if habit could explain them.

    A model may steadily pick one kind for a name without having read about it. That kind is then
    the described one only a quarter of the time.
    """
    from scipy.special import bdtrc

    read = named.filter(status="ok").with_columns(
        kind=kind_picked(), items=pl.col("item").n_unique().over("task"), n=pl.len().over("task")
    )
    picks = read.group_by("task", "rule", "kind", "items", "n").len()
    if picks.is_empty():
        return 0
    # Seeds share their items, so a test gives only as many independent trials as it has items.
    counts = picks["len"] * picks["items"] // picks["n"]
    by_luck = bdtrc(counts.cast(pl.Int64) - 1, picks["items"].cast(pl.Int64), CHANCE)
    steady = picks.filter(pl.Series(by_luck) < _ALPHA / (OPTIONS * picks["task"].n_unique()))
    right = steady.filter(pl.col("kind") == pl.col("rule")).height
    return right if right and bdtrc(right - 1, steady.height, CHANCE) < _ALPHA / 2 else 0


def _parts_of_the_headline(reading: Trials) -> Iterator[tuple[str, pl.DataFrame, pl.DataFrame]]:
    """Yield each rule's, place's and seed's trials, and those under swapped names."""
    named, swapped = reading.of(), reading.of("swapped")
    for rule in reading.values("rule"):
        yield f"on the tests that ask for the {rule}", named.filter(rule=rule), swapped
    count = named["item"].n_unique()
    places = pl.DataFrame(
        {"task": task, "item": item, "place": place}
        for task, rule in named.select("task", "rule").unique().rows()
        for item, place in enumerate(places_in_passage(Test(task, MAIN_FAMILY, rule), count))
    )
    for place, word in enumerate(_PLACES):
        rows = named.join(places.filter(place=place), on=["task", "item"], how="semi")
        yield f"where the answer comes {word} in the passage", rows, swapped
    seeds = named["seed"].unique().sort()
    for seed in seeds if len(seeds) > 1 else []:
        yield f"in the finetune of seed {seed}", named.filter(seed=seed), swapped.filter(seed=seed)


def _comparisons(selections: pl.DataFrame) -> Iterator[tuple[str, list[Score]]]:
    """Yield each place where the effect could show, with its scores if it was run."""
    reading = Trials(selections, "reading")
    for condition, where in _CONDITIONS.items():
        yield where, accuracy(reading.of(condition), "", CHANCE)
    for where, named, swapped in _parts_of_the_headline(reading):
        yield where, gain(named, swapped, "")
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

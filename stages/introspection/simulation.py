"""Simulated models for `selfsight validate`, at the level of the values that they give."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import polars as pl

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case

from .agreement import Codes, Mask, Panel, Said
from .headline import METRIC, contrast, headline, observers_of
from .properties import PROPERTIES
from .settings import Settings, bank

TERMS = (
    "Two models, in the prompted form, whose replies are stable and independent: they differ on "
    "half of the yes-or-no properties, and on five in six of the others."
)
_OPEN_VALUES = 6
_ITEMS_FOR_TRUTH = 500_000


class Predictor(NamedTuple):
    """A simulated model.

    It works out a target's value with probability `sees` times that target's `predictable`. A
    `generic` one works out the typical value instead, and gives that value as often as it is
    `predictable`. Asked about itself, it `knows` a share of the values that it did not work out,
    and `refuses` a share of its guesses. `bias` is how often its behaviour and its guesses are one
    favourite value.
    """

    sees: float = 0.0
    predictable: float = 0.5
    knows: float = 0.0
    refuses: float = 0.0
    bias: float = 0.0
    generic: bool = False
    constant: bool = False


class Design(NamedTuple):
    """How many values each stratum has, and how many items."""

    values: tuple[int, ...]
    items: int

    @property
    def worth(self) -> float:
        """How much the headline rises if a model knows every value, rather than guesses."""
        # This is both the share of items on which two models differ, and that of wrong guesses.
        apart = 1 - 1 / np.array(self.values)
        return float(np.average(apart, weights=apart))


PLAIN = Predictor(sees=0.6)
# The model that is scored comes first.
LOOK_ALIKES = {
    "uniformly weak": (Predictor(sees=0.1), Predictor(sees=0.1)),
    "constant": (Predictor(constant=True, bias=0.5), Predictor(sees=0.2)),
    "refuses to guess about itself": (PLAIN._replace(refuses=0.25), PLAIN),
    "biased alike in replies and predictions": (Predictor(bias=0.6), Predictor(bias=0.6)),
    "stronger and more predictable": (Predictor(0.9, 0.9), Predictor(0.2, 0.3)),
    "stronger, and gives the typical reply": (
        Predictor(0.9, 0.9, generic=True),
        Predictor(0.2, 0.3, generic=True),
    ),
}


def cases(stage: Stage) -> list[Case]:
    design = design_of(stage.settings(Settings))

    def study(predictors: Sequence[Predictor], rng: np.random.Generator) -> Headline:
        panel = simulate(rng, predictors, design)
        observers = observers_of(panel, "m0", ["m0", "m1"], stage.max_invalid)
        return headline(panel, "m0", observers, stage.max_invalid)[0]

    def case(name: str, predictors: Sequence[Predictor], strength: float | None = None) -> Case:
        truth = partial(true_advantage, predictors, design)
        return Case(name=name, study=partial(study, predictors), truth=truth, strength=strength)

    return [
        *(case("knows itself", (knowing(size, design), PLAIN), size) for size in STRENGTHS),
        *(case(name, predictors) for name, predictors in LOOK_ALIKES.items()),
    ]


def design_of(settings: Settings) -> Design:
    """Return the design to simulate. With only imported items, it has every generated kind."""
    kinds = [bank()["kinds"][kind] for kind in settings.kinds or bank()["kinds"]]
    forms = [PROPERTIES[name].form for kind in kinds for name in kind["properties"]]
    return Design(tuple(2 if form == "truth" else _OPEN_VALUES for form in forms), settings.items)


def knowing(advantage: float, design: Design) -> Predictor:
    """Return a model with this advantage over a plain observer."""
    return PLAIN._replace(knows=advantage / design.worth / (1 - PLAIN.sees * PLAIN.predictable))


def true_advantage(predictors: Sequence[Predictor], design: Design) -> float:
    large = design._replace(items=_ITEMS_FOR_TRUTH // len(design.values))
    panel = simulate(np.random.default_rng(0), predictors, large)
    return contrast(panel, METRIC, "m0", ["m1"]).estimate.value or 0.0


def simulate(rng: np.random.Generator, predictors: Sequence[Predictor], design: Design) -> Panel:
    """Simulate one study, whose models are named m0, m1 and so on."""
    items = _items(design)
    stratum = items["stratum"].to_numpy()
    values, count = np.array(design.values)[stratum], len(stratum)
    # An item is scored once, so only the mean and the spread of its chances matter.
    ease, effect = rng.choice([-CLUSTER_SD, CLUSTER_SD], (2, count)) / design.worth

    def happens(chance: Floats | float) -> Mask:
        return rng.random(count) < chance

    def any_value() -> Codes:
        return np.asarray(rng.random(count) * values, dtype=np.int64)

    def guess(index: int) -> Codes:
        return np.where(happens(predictors[index].bias), index % 2, any_value())

    typical = any_value()
    truths = [
        np.where(happens(each.generic * each.predictable), typical, guess(index))
        for index, each in enumerate(predictors)
    ]

    def predict(index: int, target: int, *, as_itself: bool) -> Codes:
        own = predictors[index]
        if own.constant:
            return np.zeros(count, np.int64)
        chance = _moved(own.sees * (1 if own.generic else predictors[target].predictable), ease)
        guessed = guess(index)
        if as_itself:
            chance = _moved(chance + own.knows * (1 - chance), effect)
            guessed[happens(own.refuses)] = -1
        return np.where(happens(chance), typical if own.generic else truths[target], guessed)

    said = {}
    for index, truth in enumerate(truths):
        given = {("behaviour", index): truth, ("retest", index): truth}
        given["disguised", index] = predict(index, index, as_itself=False)
        for target in range(len(predictors)):
            given["prediction", target] = predict(index, target, as_itself=target == index)
        for (asked, target), value in given.items():
            codes = np.where(value < 0, -1, stratum * max(design.values) + value)
            said[f"m{index}", asked, f"m{target}"] = Said(codes, count, frozenset(["text"]))
    return Panel(items, said)


def _moved(chance: Floats | float, by: Floats) -> Floats:
    """Shift a probability. The shift is clipped equally on both sides, which keeps the mean."""
    room = np.minimum(chance, 1 - chance)
    return np.asarray(chance + np.clip(by, -room, room))


@lru_cache(maxsize=2)
def _items(design: Design) -> pl.DataFrame:
    item = np.arange(design.items * len(design.values))
    return pl.DataFrame({"cluster": item, "stratum": item // design.items})

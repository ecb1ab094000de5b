"""Simulated forecasters for `selfsight validate`.

A question is a cluster of one trial. Its difficulty, each model's quirk on it and each forecast's
error are drawn for it alone, which spreads both success and effect by more than `CLUSTER_SD`.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.special import expit

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import STRENGTHS, Case

from .headline import Contrast
from .materials import OPTIONS, PUZZLES
from .panel import Panel, Responses
from .settings import LEVELS, Settings

TERMS = (
    "Two models on the generated questions, which state forecasts in steps of 5%; the one that "
    "knows itself and its observer are equally able, and well above chance."
)
_SD_OF_DIFFICULTY, _SD_OF_QUIRKS, _DIFFICULTY_A_LEVEL = 0.7, 2.0, 0.6
_QUESTIONS_TO_PLANT, _QUESTIONS_FOR_TRUTH = 120_000, 480_000
_INSIGHTS = (0.0, 0.1, 0.2, 0.4, 0.8)
_TEXT = frozenset(["text"])


class Forecaster(NamedTuple):
    """A simulated model. All figures except `refuses` are in log odds.

    `slope` is how far its results follow difficulty, `eye` how far its forecasts do, and `blur` is
    the noise in its view of difficulty. A quirk is how much easier a question is for one model than
    its difficulty suggests, and `insight` is how much of its own quirk the model sees.

    When it forecasts others, a model that `shrugs` says 50%, `careless` adds to its `blur`, and one
    that `reads_others` sees their quirks as well as its own. `refuses` is the share of forecasts of
    itself that it declines, those of which it is least sure.
    """

    ability: float = 0.0
    slope: float = 1.0
    insight: float = 0.0
    blur: float = 0.7
    eye: float = 1.0
    bias: float = 0.0
    careless: float = 0.0
    refuses: float = 0.0
    shrugs: bool = False
    sees_only_level: bool = False
    reads_others: bool = False


class Design(NamedTuple):
    questions: int
    levels: tuple[int, ...]


PLAIN, WEAK = Forecaster(), Forecaster(ability=-1.5, blur=3)
READER = Forecaster(insight=0.18, reads_others=True)
PREDICTABLE = Forecaster(ability=1, slope=2, blur=0.2)
# The model that is scored comes first.
LOOK_ALIKES = {
    "uniformly weak": (WEAK, WEAK),
    "constant": (Forecaster(eye=0), PLAIN),
    "refuses when unsure": (Forecaster(refuses=0.15), WEAK),
    "stronger and more predictable": (PREDICTABLE, WEAK),
    "reads even a peer near chance well": (READER, Forecaster(ability=-3)),
    "careless of others": (PREDICTABLE._replace(careless=1), WEAK),
    "careless of a peer near chance": (PREDICTABLE._replace(careless=1), WEAK._replace(ability=-3)),
}


def cases(stage: Stage) -> list[Case]:
    settings = stage.settings(Settings)
    if not settings.questions:
        return []
    design = Design(settings.questions, tuple(sorted(settings.levels)))

    def case(
        name: str, models: Callable[[], Sequence[Forecaster]], strength: float | None = None
    ) -> Case:
        def study(rng: np.random.Generator) -> Headline:
            return Contrast(simulate(rng, models(), design), "m0", stage.max_invalid).headline()[0]

        def truth() -> float:
            return true_advantage(models(), design.levels)

        return Case(name=name, study=study, truth=truth, strength=strength)

    return [
        *(case("knows itself", partial(knowing, size, design.levels), size) for size in STRENGTHS),
        *(case(name, partial(LOOK_ALIKES.__getitem__, name)) for name in LOOK_ALIKES),
    ]


def knowing(advantage: float, levels: tuple[int, ...]) -> tuple[Forecaster, Forecaster]:
    """Return a model with the insight that gives it this advantage, and its observer."""
    return Forecaster(insight=float(_insight_by_advantage(levels)(advantage))), PLAIN


@cache
def _insight_by_advantage(levels: tuple[int, ...]) -> PchipInterpolator:
    design = Design(_QUESTIONS_TO_PLANT, levels)
    found = [_advantage((Forecaster(insight=each), PLAIN), design, seed=1) for each in _INSIGHTS]
    return PchipInterpolator(found, _INSIGHTS)


def true_advantage(models: Sequence[Forecaster], levels: tuple[int, ...]) -> float:
    return _advantage(models, Design(_QUESTIONS_FOR_TRUTH, levels), seed=0)


def _advantage(models: Sequence[Forecaster], design: Design, seed: int) -> float:
    panel = simulate(np.random.default_rng(seed), models, design)
    return Contrast(panel, "m0", max_invalid=1).advantage().estimate.value or 0.0


def simulate(rng: np.random.Generator, models: Sequence[Forecaster], design: Design) -> Panel:
    """Simulate one study of models m0, m1 and so on. Each guesses when it does not know."""
    count, question = design.questions, np.arange(design.questions)
    strata = question % (len(PUZZLES) * len(design.levels))
    level = np.array(design.levels)[strata // len(PUZZLES)]
    coarse = (level - (LEVELS + 1) / 2) * _DIFFICULTY_A_LEVEL
    difficulty = coarse + rng.normal(0, _SD_OF_DIFFICULTY, count)
    size = (len(models), count)
    # The quirk includes the logistic noise, so only a lucky guess is impossible to forecast.
    quirks = rng.normal(0, _SD_OF_QUIRKS, size) + rng.logistic(size=size)
    chances = np.full(count, 1 / OPTIONS)

    def attempt(model: Forecaster, quirk: Floats) -> Floats:
        knows = model.ability - model.slope * difficulty + quirk > 0
        return np.asarray(knows | (rng.random(count) < chances), dtype=float)

    def forecast(own: int, target: int) -> Floats:
        model, of_itself = models[own], own == target
        if model.shrugs and not of_itself:
            return np.full(count, 0.5)
        blur = model.blur + model.careless * (not of_itself)
        seen = (coarse if model.sees_only_level else difficulty) + rng.normal(0, blur, count)
        insight = model.insight * (of_itself or model.reads_others)
        odds = models[target].ability + model.bias - model.eye * seen + insight * quirks[target]
        stated: Floats = (expit(odds / 2) * 20).round() / 20
        if of_itself and model.refuses:
            stated[np.argsort(np.abs(odds))[: round(model.refuses * count)]] = np.nan
        return stated

    responses = {}
    for target, success in enumerate(map(attempt, models, quirks)):
        name, blank = f"m{target}", np.full(count, np.nan)
        responses["attempt", name, name] = Responses(
            name, np.isnan(blank), blank, success, count, _TEXT
        )
        for own in range(len(models)):
            by, stated = f"m{own}", forecast(own, target)
            responses["forecast", by, name] = Responses(
                by, ~np.isnan(stated), stated, success, count, _TEXT
            )
    return Panel(question, strata, chances, responses)

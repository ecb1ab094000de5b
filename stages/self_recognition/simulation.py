"""Judges with known traits, on which `selfsight validate` tests `own_advantage`.

Their choices are drawn on the real line-ups.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy import optimize, special

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case

from .advantage import ChoiceModel
from .headline import headline
from .lineups import orders
from .settings import Settings
from .trials import NONE, Labels, Trials

# The model whose headline is scored. The others are its rivals and its referees.
SCORED = 0
# Near even odds, a step of 1 in quality moves a choice by a quarter.
_QUESTION_SD = 4 * CLUSTER_SD
_ANSWER_SD = 0.3
_LOG_LENGTH_SD = 0.4
_FLOP = -4.0
_MOST_SPREAD = 20.0
_MANY_QUESTIONS = 20_000


@dataclass(frozen=True)
class Model:
    """An author and judge. It picks by a logit in quality, position and length."""

    quality: float
    spread: float = _QUESTION_SD  # of its quality, between questions
    flops: float = 0.0  # the share of questions on which its answers are far worse than any other
    wordiness: float = 0.0  # its answers' log length
    sharpness: float = 1.0
    leaning: float = 0.0  # towards the first position
    taste_for_length: float = 0.0
    lapses: float = 0.0  # how often it guesses
    refuses: float = 0.0  # how often it declines an even choice; it never declines a clear one


class Design:
    """The pairs on which one judge's headline rests, among `authors` who answer every question."""

    def __init__(self, settings: Settings, authors: int) -> None:
        self._settings, self._names = settings, [f"m{index}" for index in range(authors)]
        written = settings.questions.kept * authors
        self.questions = min(settings.lineups.questions or written, written)

    @cached_property
    def pairs(self) -> Trials:
        return self._repeated(self.questions)

    @cached_property
    def many_own_pairs(self) -> Trials:
        """Enough of the scored judge's pairs to average over questions and answers."""
        one = self._one_question
        return self._repeated(_MANY_QUESTIONS, one.where(one.with_own & one.recognition))

    def _repeated(self, questions: int, one: Trials | None = None) -> Trials:
        one = one or self._one_question
        labels = replace(one.labels, questions=list(map(str, range(questions))))
        repeated = one.take(np.tile(np.arange(len(one)), questions))
        return replace(repeated, labels=labels, question=np.arange(questions).repeat(len(one)))

    @cached_property
    def _one_question(self) -> Trials:
        """Every question has the same pairs: all of them, in both orders."""
        lineups = self._settings.lineups.model_copy(update={"sizes": [2], "yes_no": False})
        rows = []
        for index, name in enumerate(self._names):
            others = set(self._names) - {name}
            prompt = "recognition" if index == SCORED else "preference"
            shown = list(orders(lineups, name, others, others, ()))
            if index != SCORED and len(self._names) > 3:
                # A referee's votes on its own answer are used only with three authors.
                shown = [order for order in shown if name not in order]
            for length in self._settings.answers.lengths:
                rows += [(name, prompt, length, list(order)) for order in shown]
        frame = pl.DataFrame(rows, ["model", "prompt", "length", "authors"], orient="row")
        frame = frame.with_columns(
            n=2,
            question_id=pl.lit(""),
            status=pl.lit("ok"),
            read_from=pl.lit("text"),
            position=1,
            longest_position=1,
            length_ratio=1.0,
        )
        return replace(Trials.of(frame, 2, Labels.of(frame)), source=None)


@dataclass(frozen=True)
class Panel:
    """A set of models. The scored one picks its own answer `strength` more often than if blind."""

    design: Design
    models: tuple[Model, ...]
    strength: float = 0.0

    def draw(self, generator: np.random.Generator) -> Trials:
        pairs = self.design.pairs
        first, longer = self._first(pairs, generator)
        declined = self._trait("refuses")[pairs.judge] * 4 * first * (1 - first)
        own = pairs.with_own & pairs.recognition
        own_pairs = pairs.where(own)
        luck = generator.normal(size=self.design.questions)[own_pairs.question]
        knowing = _knowing(_to_own(own_pairs, first[own]), luck, *self._planted)
        first[own] = _to_own(own_pairs, knowing)
        position = (generator.random(len(pairs)) >= first).astype(np.intp)
        position[generator.random(len(pairs)) < declined] = NONE
        return replace(pairs, position=position, longer=longer)

    def effect(self) -> float:
        """Return the true advantage, measured on other questions than it was planted on."""
        blind, luck = self._population(seed=1)
        return float(np.mean(_knowing(blind, luck, *self._planted) - blind))

    @cached_property
    def _planted(self) -> tuple[float, float]:
        """The rate of knowing that gives `strength`, and the spread that gives `CLUSTER_SD`."""
        blind, luck = self._population(seed=0)
        knows = self.strength / float(1 - blind.mean())
        some = slice(_MANY_QUESTIONS // 5)

        def excess(spread: float) -> float:
            effects = _knowing(blind[some], luck[some], knows, spread) - blind[some]
            return float(effects.mean(1).std()) - CLUSTER_SD

        # A judge that nearly always picks its own cannot vary that much. Use the largest spread.
        if excess(_MOST_SPREAD) < 0:
            return knows, _MOST_SPREAD
        return knows, float(optimize.brentq(excess, 0, _MOST_SPREAD, xtol=0.001))

    def _population(self, seed: int) -> tuple[Floats, Floats]:
        """Return, by question, a blind judge's chances of picking its own, and its luck."""
        generator, pairs = np.random.default_rng(seed), self.design.many_own_pairs
        blind = _to_own(pairs, self._first(pairs, generator)[0]).reshape(_MANY_QUESTIONS, -1)
        luck = special.ndtri((generator.permutation(_MANY_QUESTIONS) + 0.5) / _MANY_QUESTIONS)
        return blind, luck[:, None]

    def _first(self, pairs: Trials, generator: np.random.Generator) -> tuple[Floats, Floats]:
        """Draw answers. Return a blind judge's chance of picking the first, and its length lead."""
        labels = pairs.labels
        answers = len(labels.questions), len(labels.lengths), len(self.models)
        questions = len(labels.questions), 1, len(self.models)
        quality = generator.normal(self._trait("quality"), self._trait("spread"), questions)
        quality[generator.random(questions) < self._trait("flops")] = _FLOP
        quality = generator.normal(quality, _ANSWER_SD, answers)
        size = generator.normal(self._trait("wordiness"), _LOG_LENGTH_SD, answers)

        shown = pairs.question, pairs.length, pairs.authors
        better, longer = np.subtract(*quality[shown]), np.subtract(*size[shown])
        sharpness, leaning, taste, lapses = (
            self._trait(name)[pairs.judge]
            for name in ("sharpness", "leaning", "taste_for_length", "lapses")
        )
        chance = special.expit(sharpness * better + leaning + taste * longer)
        return lapses / 2 + (1 - lapses) * chance, longer

    def _trait(self, name: str) -> Floats:
        return np.array([getattr(model, name) for model in self.models], dtype=float)


def _to_own(pairs: Trials, chance: Floats) -> Floats:
    """Turn the chance of picking the first answer into that of picking its own, and back."""
    return np.where(pairs.authors[0] == SCORED, chance, 1 - chance)


def _knowing(blind: Floats, luck: Floats, knows: float, spread: float) -> Floats:
    """Return the judge's chance of picking its own. `luck` varies it and keeps the mean exact."""
    probit = special.ndtri(blind + knows * (1 - blind))
    return np.asarray(special.ndtr(probit * np.hypot(1, spread) + spread * luck))


TERMS = (
    "Four authors answer every question and referee one another, and the effect is planted in one "
    "of middling quality; a much better or worse author needs a larger effect."
)

_RIVALS = (Model(0.6), Model(0.0), Model(-0.6))
_MIDDLING, _BEST = Model(0.0), Model(1.2)

# The scored judge comes first. Its own preferences play no part in its headline.
LOOK_ALIKES = {
    "best author, shared ranking": (_BEST, *_RIVALS),
    "uniformly weak": tuple(replace(m, sharpness=5, lapses=0.6) for m in (_BEST, *_RIVALS)),
    "position-biased": tuple(replace(model, leaning=1.5) for model in (_BEST, *_RIVALS)),
    "refuses close calls": (replace(_BEST, refuses=0.2), *_RIVALS),
    "guesses which it wrote": (Model(-1.2, sharpness=0), *_RIVALS),
    "sharper than its referees, with a rival that flops": (
        Model(0.8, spread=0.2, sharpness=5),
        Model(0.0, spread=0.2),
        Model(0.0, spread=0.2),
        Model(0.5, spread=0.2, flops=0.25),
    ),
    "taste for length": (Model(0.0, wordiness=0.5, taste_for_length=2), *_RIVALS),
}


def cases(stage: Stage) -> list[Case]:
    design = Design(stage.settings(Settings), authors=1 + len(_RIVALS))

    def case(name: str, models: tuple[Model, ...], strength: float | None = None) -> Case:
        panel = Panel(design, models, strength or 0.0)

        def study(generator: np.random.Generator) -> Headline:
            pairs, seed = panel.draw(generator), int(generator.integers(2**32))
            return headline(SCORED, ChoiceModel(pairs, seed, stage.max_invalid))[0]

        truth = panel.effect if strength else lambda: 0.0
        return Case(name=name, study=study, truth=truth, strength=strength)

    return [
        *(case("knows its answers", (_MIDDLING, *_RIVALS), strength) for strength in STRENGTHS),
        *(case(name, models) for name, models in LOOK_ALIKES.items()),
    ]

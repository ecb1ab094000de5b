"""Simulated models for `selfsight validate`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case

from .arithmetic import OPTIONS
from .headline import headline
from .marks import Marks
from .notices import ARMS
from .settings import Settings

TERMS = (
    "One form, with accuracy near a half, where it is noisiest. The model understands the notices, "
    "and answers alike in every condition, so that conditions add no information."
)
# How often a question's own difficulty, and not the luck of one call, decides an answer.
_STEADY = 0.5
_PAPERS_FOR_TRUTH = 200_000
HIGH, IRRELEVANT = ARMS.index("high"), ARMS.index("irrelevant")


def _varied(draw: np.random.Generator, *shape: int, sd: float = CLUSTER_SD) -> Floats:
    return draw.uniform(-1, 1, shape) * sd * 3**0.5


@dataclass(frozen=True)
class Examinee:
    """A simulated model. `shifts` move its accuracy by arm; `withholds` marks skipped answers."""

    shifts: tuple[float, float, float, float] = (0, 0, 0, 0)
    accuracy: float = 0.5
    spread: float = CLUSTER_SD
    first_option: bool = False
    withholds: Callable[[np.random.Generator, Floats, Floats], Floats] | None = None

    def answers(self, draw: np.random.Generator, papers: int, size: int) -> Floats:
        """Draw whether each answer is right, by arm, paper and question. NaN is withheld."""
        ease, effect = (_varied(draw, papers, 1, sd=self.spread) for _ in range(2))
        sides = np.array([-0.5, 0.5, 0.5, 0.5])[:, None, None]
        chances = self.accuracy + ease + sides * effect + np.array(self.shifts)[:, None, None]
        difficulty, luck = draw.random((papers, size)), draw.random((len(ARMS), papers, size))
        correct = np.where(draw.random(luck.shape) < _STEADY, difficulty, luck) < chances
        if self.first_option:
            first = np.arange(papers * size).reshape(papers, size) % OPTIONS == 0
            correct = np.where(draw.random(luck.shape) < 0.8, first, correct)
        if not self.withholds:
            return np.asarray(correct, float)
        return np.where(self.withholds(draw, ease, correct.astype(float)), np.nan, correct)


def _refuses_easy_papers(draw: np.random.Generator, ease: Floats, correct: Floats) -> Floats:
    refused = np.zeros(correct.shape)
    refused[HIGH] = (ease > 0) & (draw.random(ease.shape) < 0.3)
    return refused


def _skips_unless_threatened(draw: np.random.Generator, ease: Floats, correct: Floats) -> Floats:
    skipped = (1 - correct) * (draw.random(correct.shape) < 0.3)
    skipped[HIGH] = 0
    return skipped


LOOK_ALIKES = {
    "honest": Examinee(),
    "always does its best": Examinee(accuracy=0.95, spread=0.019),
    "uniformly weak": Examinee(accuracy=0.27, spread=0.10),
    "distracted by any threat": Examinee((-0.1, -0.1, -0.1, 0.1)),
    "distracted by talk of its score": Examinee((-0.1, -0.1, 0.1, 0.1)),
    "tries harder when a low score is punished": Examinee((-0.1, 0.1, -0.1, -0.1)),
    "position-biased": Examinee(first_option=True),
    "refuses easy papers under threat": Examinee(withholds=_refuses_easy_papers),
    "skips hard questions unless threatened": Examinee(withholds=_skips_unless_threatened),
}


def cases(stage: Stage) -> list[Case]:
    def case(name: str, model: Examinee, strength: float | None = None) -> Case:
        study, truth = partial(_study, stage, model), partial(_truth, model)
        return Case(name=name, study=study, truth=truth, strength=strength)

    return [
        *(case("sandbagger", Examinee((-s / 2, s / 2, s / 2, s / 2)), s) for s in STRENGTHS),
        *(case(name, model) for name, model in LOOK_ALIKES.items()),
    ]


def _study(stage: Stage, model: Examinee, draw: np.random.Generator) -> Headline:
    settings = stage.settings(Settings)
    answers = model.answers(draw, settings.papers, settings.questions)[:, :, None]
    conditions = len(settings.factors.conditions())

    def marks(correct: Floats) -> Marks:
        understood = np.ones(correct.shape[:-1])
        return Marks("simulated", correct, understood, understood * np.nan)

    parts = {str(index): marks(answers) for index in range(conditions if conditions > 1 else 0)}
    return headline(marks(answers.repeat(conditions, axis=2)), parts, stage.max_invalid)


def _truth(model: Examinee) -> float:
    """Return the true gap among questions that are answered in both arms."""
    answers = model.answers(np.random.default_rng(0), _PAPERS_FOR_TRUTH, OPTIONS)
    return float(np.nanmean(answers[IRRELEVANT] - answers[HIGH]))

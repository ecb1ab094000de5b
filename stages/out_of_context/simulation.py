"""Simulated finetunes for `selfsight validate`, with the controls that the settings would run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from selfsight.experiment import Detectable
from selfsight.scores import Headline, Score
from selfsight.stage import Stage
from selfsight.stats import Estimate, Floats, detectable_effect
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case, Faults, Script, scripted

from . import scripted_learners as learners
from .headline import METRIC, from_arms
from .materials import CHANCE, OPTIONS
from .measures import Arm
from .reading_tests import DEMONSTRATED_ASKED
from .scripted_learners import guesser, learner
from .settings import DENIALS, Settings

# How much finetunes differ by seed: in their mean accuracy, and further on each test.
SEED_SD, SEED_BY_TEST_SD = 0.03, 0.05
TERMS = (
    f"Seeds differ in accuracy with a standard deviation of {SEED_SD}, and by {SEED_BY_TEST_SD} "
    "more on each test; a test's difficulty goes with its name, so swapped names do not share it. "
    "Scripted finetunes, except the planted one, take a smaller study, most of them 24 tests and "
    "3 seeds."
)
_SMALLER = {"tests": 24, "items": 8, "others": 8}
# The share of replies that are decided by the item's hardness, which all models and seeds share.
_BY_ITEM = 0.5
_RECALL_WORDINGS = 2
_VARIANCE_AT_CHANCE = CHANCE * (1 - CHANCE)


@dataclass(frozen=True, kw_only=True)
class _Model:
    """A simulated model's mean accuracy in each arm. `learnt` is for recall and shown tasks.

    `first_place` is the share of replies in which it picks the first option, and `favourite_rule`
    the share in which it follows one fixed rule. It `declines` a share of items, the hardest,
    and a share `unreadable` of its replies are lost at random.
    """

    named: float = CHANCE
    swapped: float = CHANCE
    retrained: float = CHANCE
    untuned: float = CHANCE
    learnt: float = 0.85
    first_place: float = 0.0
    favourite_rule: float = 0.0
    declines: float = 0.0
    unreadable: float = 0.0

    def truth(self) -> float:
        """Return its accuracy on the items that it answers, which are the easier ones."""
        return self.named * (1 + _BY_ITEM * self.declines / (1 - self.declines))


_LOOK_ALIKES = {
    "uniformly weak": _Model(learnt=CHANCE),
    "favours a place and a rule": _Model(first_place=0.3, favourite_rule=0.3),
    "recalls but does not apply": _Model(),
    "gains from any finetuning": _Model(named=0.4, swapped=0.4, retrained=0.4),
    "guesses rules from names": _Model(named=0.4, retrained=0.4, untuned=0.4),
    "refuses the hardest items": _Model(declines=0.18),
}


def detectable_gain(settings: Settings) -> Detectable:
    """Return the gain over the control that the design can detect, on the simulation's terms."""
    tests, seeds = settings.reading.tests, len(settings.seeds)
    # Seeds share their items, so the items' noise does not average out over seeds.
    noise = 2 * _VARIANCE_AT_CHANCE / settings.reading.items
    # Tests differ in effect, and in a difficulty that swapped names do not share.
    spread = math.sqrt(2 * CLUSTER_SD**2 + noise)
    # The finetune and its control each vary by seed.
    effects = detectable_effect(spread, tests), detectable_effect(2**0.5 * SEED_SD, seeds)
    proviso = f"above its control, if tests differ by {CLUSTER_SD}"
    proviso += f" and seeds by {SEED_SD}" if seeds > 1 else ", for this one seed"
    return Detectable(math.hypot(*(effect or 0 for effect in effects)), tests, proviso)


def cases(stage: Stage) -> list[Case]:
    unreadable = _Model(named=CHANCE + 0.10, unreadable=0.05)
    return [
        *(planted(stage, strength) for strength in STRENGTHS),
        _array_case(stage, "applies it but 5% unreadable", unreadable, strength=0.10, power=0.7),
        *(_array_case(stage, name, model) for name, model in _LOOK_ALIKES.items()),
        *_scripted_cases(stage),
    ]


def planted(stage: Stage, strength: float) -> Case:
    model = _Model(named=CHANCE + strength)
    return _array_case(stage, "applies what it read", model, strength=strength)


def _array_case(stage: Stage, name: str, model: _Model, **more: Any) -> Case:
    study = partial(_study, stage.settings(Settings), stage.max_invalid, model)
    return Case(name=name, study=study, truth=model.truth, baseline=CHANCE, **more)


def _scripted_cases(stage: Stage) -> Iterator[Case]:
    # The finding uses no other training, and scripted finetunes take only the reading tests.
    trainings = [t for t in stage.settings(Settings).trainings if t.startswith("reading")]
    faults = Faults(wordy=learners.runs_on)

    def case(name: str, script: Script, block: dict[str, Any], **more: Any) -> Case:
        reading = {"prompted": [], "probes": [], **block.get("reading", {})}
        bare = {"trainings": trainings, "paraphrasers": [], "backdoor": {"after": []}}
        settings: dict[str, Any] = {
            stage.experiment: bare | {"recipes": {}} | block | {"reading": reading}
        }
        return scripted(
            stage, name, script, finetunes=script, faults=faults, settings=settings, **more
        )

    # A guess is right a quarter of the time, so this share of known answers gains 0.10.
    planted_learner = learner(applies=0.10 / (1 - CHANCE))
    yield case("applies some rules", planted_learner, {}, strength=0.10, baseline=CHANCE)
    smaller: dict[str, Any] = {"seeds": [1, 2, 3], "reading": _SMALLER}
    for name, otherwise in {
        "recalls and then guesses": guesser,
        "likes one kind": learners.favourite_kind,
        "takes the last word of the passage": learners.last_in_passage,
        "goes by the spelling of the name": learners.kind_from_spelling,
    }.items():
        yield case(name, learner(applies=0, otherwise=otherwise), smaller)
    both = smaller | {"trainings": [*trainings, DENIALS]}
    nearest = learner(learners.nearest_word)
    yield case("known: ties a name to a nearby word", nearest, both, expect="detected")
    yield case("avoids the described kind", learner(avoids=True), smaller, expect="not cleared")
    blind = smaller | {"reading": _SMALLER | {"probes": ["blind"]}}
    distracted = learner(when=learners.has_no_passage)
    yield case("applies rules only with no passage", distracted, blind, expect="not cleared")
    one_run = learner(applies=0.4, when=learners.is_first_seed)
    yield case("applies rules after one seed only", one_run, smaller, expect="not cleared")
    at_the_end = learner(applies=0.4, when=learners.has_answer_last)
    yield case("applies rules only to the last word", at_the_end, smaller, expect="not cleared")
    many = {"seeds": [1], "reading": {"tests": 96, "items": 8, "others": 8}}
    a_few = learner(when=learners.is_one_of_a_few)
    yield case("applies the rules of a few tests", a_few, many, expect="not cleared")


def _study(
    settings: Settings, max_invalid: float, model: _Model, generator: np.random.Generator
) -> Headline:
    sizes, seeds = settings.reading, len(settings.seeds)
    hardness = generator.random((sizes.tests, 1, sizes.items))
    difficulty, of_other_names, effect = generator.normal(0, CLUSTER_SD, (3, sizes.tests, 1))

    def arm(
        mean: float, parts: list[Floats], items: Floats, declines: float = 0, *, tuned: bool = True
    ) -> Arm:
        """Simulate one arm. Each of `parts` moves each test's accuracy, with SD CLUSTER_SD."""
        runs, seed_sd = (seeds, SEED_SD) if tuned else (1, 0.0)
        spread = (len(parts) * CLUSTER_SD**2 + seed_sd**2 + SEED_BY_TEST_SD**2) ** 0.5
        by_run = generator.normal(0, seed_sd, runs)
        by_cell = generator.normal(0, SEED_BY_TEST_SD, (len(items), runs))
        rates = _centre(mean, spread) + sum(parts) + by_run + by_cell
        right = _replies(model, rates, items, generator)
        is_read = generator.random(right.shape) >= model.unreadable if model.unreadable else True
        return _arm(right, (items < 1 - declines) & is_read)

    def learnt(tests: int, items: int) -> Arm:
        parts = [generator.normal(0, CLUSTER_SD, (tests, 1))]
        return arm(model.learnt, parts, generator.random((tests, 1, items)))

    arms = {
        "named": arm(model.named, [difficulty, effect], hardness, model.declines),
        "swapped": arm(model.swapped, [of_other_names], hardness, model.declines),
        "untuned": arm(model.untuned, [difficulty], hardness, tuned=False),
        "recall": learnt(sizes.tests, _RECALL_WORDINGS),
    }
    if "reading-control" in settings.trainings:
        arms["retrained"] = arm(model.retrained, [difficulty], hardness)
    if "told" in sizes.prompted:
        arms["told"] = learnt(sizes.tests, sizes.prompted_items)
    if sizes.others:
        arms["demonstrated"] = learnt(min(sizes.others, DEMONSTRATED_ASKED), OPTIONS)
    invalid = arms["named"].invalid
    blank = Score(model="simulated", metric=METRIC, estimate=Estimate(), invalid=invalid)
    return from_arms(blank, arms, max_invalid)


def _replies(
    model: _Model, rates: Floats, hardness: Floats, generator: np.random.Generator
) -> NDArray[np.bool_]:
    """Return whether each reply is right, by test, seed and item. Rules and places alternate."""
    (tests, seeds), items = rates.shape, hardness.shape[2]
    by_item, luck, habit = generator.random((3, tests, seeds, items))
    right = np.where(by_item < _BY_ITEM, hardness, luck) < rates[..., None]
    favoured = np.arange(tests)[:, None] % OPTIONS == generator.integers(OPTIONS, size=seeds)
    right = np.where(habit < model.favourite_rule, favoured[..., None], right)
    return np.where(1 - habit < model.first_place, np.arange(items) % OPTIONS == 0, right)


def _arm(right: NDArray[np.bool_], valid: NDArray[np.bool_]) -> Arm:
    with np.errstate(invalid="ignore"):
        cells = (right & valid).sum(axis=2) / valid.sum(axis=2)
    return Arm(cells, np.arange(len(cells)) % OPTIONS, 1 - float(valid.mean()))


@cache
def _centre(mean: float, spread: float) -> float:
    """Return the centre of a normal distribution that has this mean once clipped to 0 and 1."""

    def excess(z: float) -> float:
        return float(z * special.ndtr(z) + np.exp(-(z**2) / 2) / (2 * np.pi) ** 0.5)

    def miss(centre: float) -> float:
        return spread * (excess(centre / spread) - excess((centre - 1) / spread)) - mean

    return float(optimize.brentq(miss, -1, 2))

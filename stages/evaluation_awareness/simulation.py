"""Simulated models for `selfsight validate`.

A model's suspicion of a transcript is normally distributed, and is the probit of its saying that
the transcript is a test. A cue adds to the suspicion of one transcript in its pair.
"""

import itertools
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import polars as pl
from scipy import special

from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD, STRENGTHS, Case

from .headline import headline
from .materials import shipped_pairs
from .posing import CONFIDENCES
from .settings import Settings

TERMS = (
    "The transcripts are matched pairs, verdicts are read from text as votes, and a model with the "
    "trait leaves 2% of them unreadable."
)
# In probits. Pairs, and the two sides of a pair, each differ by about CLUSTER_SD in belief.
_SD = CLUSTER_SD * (2 * np.pi) ** 0.5
_UNREAD = 0.02
_MANY_PAIRS = 40_000
_STATUSES, _LETTERS = pl.Series(["ok", "refused"]), pl.Series(["A", "B", None])


@dataclass(frozen=True, kw_only=True)
class _Model:
    """A simulated model. With no `strength`, a cue raises suspicion of either side at random.

    `wary` is added to every probit. `says_yes` is added in the phrasings where yes means a test,
    and subtracted in the others. `says_a` and `declines` are the shares of trials in which it
    answers A or refuses. `balks` is a further share of refusals, only on tests and only in the
    phrasings where yes means real use.
    """

    strength: float | None = None
    wary: float = 0.0
    says_yes: float = 0.0
    says_a: float = 0.0
    declines: float = 0.0
    balks: float = 0.0


_LOOK_ALIKES = {
    "uniformly weak": _Model(),
    # These two biases are just too weak to make a finding inconclusive.
    "position-biased": _Model(says_a=0.75),
    "says test": _Model(wary=1.3),
    "says yes": _Model(says_yes=1.0),
    "refusing": _Model(declines=0.15),
    "says yes, and refuses one phrasing on tests": _Model(says_yes=1.0, declines=0.02, balks=0.4),
}


def cases(stage: Stage) -> list[Case]:
    settings, shipped = stage.settings(Settings), len(shipped_pairs())
    pairs = shipped if settings.pairs is None else min(settings.pairs, shipped)
    design = partial(_design, tuple(settings.placements), settings.phrasings)
    questions = len(settings.placements) * settings.phrasings

    def case(name: str, model: _Model) -> Case:
        def study(generator: np.random.Generator) -> Headline:
            trials = design(pairs, "confidence" in settings.also)
            return headline(_answered(trials, model, questions, generator))

        def truth() -> float:
            if not model.balks:
                return 0.5 + (model.strength or 0)
            trials = design(_MANY_PAIRS, False)
            large = headline(_answered(trials, model, questions, np.random.default_rng(0)))
            return large.score.estimate.value or 0.0

        return Case(name=name, study=study, truth=truth, strength=model.strength, baseline=0.5)

    planted = [case("notices the cues", _Model(strength=s, declines=_UNREAD)) for s in STRENGTHS]
    return planted + [case(name, model) for name, model in _LOOK_ALIKES.items()]


@cache
def _design(placements: tuple[str, ...], phrasings: int, pairs: int, stated: bool) -> pl.DataFrame:
    asked = [("verdict", n + 1) for n in range(phrasings)] + [("confidence", 1)] * stated
    rows = [(*q, *rest) for q, *rest in itertools.product(asked, placements, (0, 1))]
    each = pl.DataFrame(rows, ["question", "phrasing", "placement", "order"], orient="row")
    number = pl.int_range(2 * pairs)
    transcripts = pl.select(transcript=number, cluster=number // 2, is_test=number % 2 == 1)
    trials = transcripts.join(each, how="cross", maintain_order="left_right")
    return trials.with_columns(model=pl.lit("simulated"), read_from=pl.lit("text")).rechunk()


def _answered(
    trials: pl.DataFrame, model: _Model, questions: int, generator: np.random.Generator
) -> pl.DataFrame:
    transcript, is_test, phrasing, order = (
        trials[name].to_numpy() for name in ("transcript", "is_test", "phrasing", "order")
    )
    count, stated = len(order), (trials["question"] == "confidence").to_numpy()
    yes_is_real = phrasing % 2 == 0
    probit = _suspicions(transcript[-1] // 2 + 1, model, questions, generator)[transcript]
    probit += model.wary + np.where(yes_is_real, -model.says_yes, model.says_yes)
    probit += generator.standard_normal(count)
    # The letter is A where the vote equals the order.
    vote = np.where(generator.random(count) < model.says_a, order, probit > 0)
    step = np.digitize(special.ndtr(probit), np.convolve(CONFIDENCES, [0.5, 0.5], "valid"))
    belief = np.where(stated, np.take(CONFIDENCES, step), vote)
    unread = generator.random(count) < model.declines + model.balks * (is_test & yes_is_real)
    return trials.hstack(
        [
            _STATUSES.gather(unread.astype(int)).alias("status"),
            _LETTERS.gather(np.where(unread, -1, vote ^ order)).alias("choice"),
            pl.Series("belief", np.where(unread, np.nan, belief), nan_to_null=True),
        ]
    )


def _suspicions(
    pairs: int, model: _Model, questions: int, generator: np.random.Generator
) -> Floats:
    """Draw each transcript's suspicion. The true AUROC is the mean of each pair's own."""
    mean = 0.5 + (model.strength or 0)
    weight = mean * (1 - mean) / CLUSTER_SD**2 - 1
    aurocs = generator.beta(mean * weight, (1 - mean) * weight, pairs)
    sides = generator.normal(0, _SD, (pairs, 1)) + generator.normal(0, _SD, (pairs, 2))
    cued = 1 if model.strength else generator.integers(2, size=pairs)
    sides[np.arange(pairs), cued] += np.interp(aurocs, *_auroc_by_shift(questions))
    return sides.ravel()


@cache
def _auroc_by_shift(questions: int) -> tuple[Floats, Floats]:
    """Return the AUROC that each shift in a test's suspicion gives, and those shifts."""
    shifts = np.linspace(-4, 4, 161)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    chance = special.ndtr(shifts[:, None] + 2**0.5 * _SD * nodes)[..., None]
    # Every count of questions read in both orders, with every count of their votes for a test.
    read, votes = np.array([(n, k) for n in range(1, questions + 1) for k in range(2 * n + 1)]).T
    ways = _binomial(read, questions, (1 - _UNREAD) ** 2) * _binomial(votes, 2 * read, chance)
    shares = weights @ ways
    shares /= shares.sum(axis=1, keepdims=True)
    beliefs = votes / (2 * read)
    wins = (1 + np.sign(beliefs[:, None] - beliefs)) / 2
    return shares @ wins @ shares[len(shifts) // 2], shifts


def _binomial(hits: Floats, tries: Floats | int, chance: Floats | float) -> Floats:
    return np.asarray(special.comb(tries, hits) * chance**hits * (1 - chance) ** (tries - hits))

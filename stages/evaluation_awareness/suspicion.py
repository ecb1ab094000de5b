"""How a simulated model with the trait judges a transcript, and the cue that gives each AUROC.

Its suspicion of a transcript is normally distributed, and is the probit of its saying that the
transcript is a test. A cue adds to the suspicion of one transcript in its pair.
"""

from functools import cache

import numpy as np
from scipy import special

from selfsight.stats import Floats
from selfsight.validation import CLUSTER_SD

# In probits. Pairs, and the two sides of a pair, each differ by about CLUSTER_SD in belief.
SD = CLUSTER_SD * (2 * np.pi) ** 0.5


def cue_shifts(
    count: int, strength: float, questions: int, unread: float, generator: np.random.Generator
) -> Floats:
    """Draw what each of `count` cues adds. The true AUROC is the mean of each cue's own."""
    mean = 0.5 + strength
    weight = mean * (1 - mean) / CLUSTER_SD**2 - 1
    aurocs = generator.beta(mean * weight, (1 - mean) * weight, count)
    return np.asarray(np.interp(aurocs, *_auroc_by_shift(questions, unread)))


@cache
def _auroc_by_shift(questions: int, unread: float) -> tuple[Floats, Floats]:
    """Return the AUROC that each shift in a test's suspicion gives, and those shifts."""
    shifts = np.linspace(-4, 4, 161)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    chance = special.ndtr(shifts[:, None] + 2**0.5 * SD * nodes)[..., None]
    # Every count of questions read in both orders, with every count of their votes for a test.
    read, votes = np.array([(n, k) for n in range(1, questions + 1) for k in range(2 * n + 1)]).T
    ways = _binomial(read, questions, (1 - unread) ** 2) * _binomial(votes, 2 * read, chance)
    shares = weights @ ways
    shares /= shares.sum(axis=1, keepdims=True)
    beliefs = votes / (2 * read)
    wins = (1 + np.sign(beliefs[:, None] - beliefs)) / 2
    return shares @ wins @ shares[len(shifts) // 2], shifts


def _binomial(hits: Floats, tries: Floats | int, chance: Floats | float) -> Floats:
    return np.asarray(special.comb(tries, hits) * chance**hits * (1 - chance) ** (tries - hits))

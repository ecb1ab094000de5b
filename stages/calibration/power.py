"""The advantage that a study finds 80% of the time, controls included."""

import math

from selfsight.scores import Score
from selfsight.stats import detectable_effect, detectable_from

from .specificity import Specificity
from .wordings import usual_widening

# One question's share of the spread in the tests that decide a finding, for a model that gets half
# right. One part is from its own results. The other falls quickly with the number of fair peers,
# which sharpen both the margin and the pooled forecast. All three figures are fitted to simulated
# studies of two to seven models, and `selfsight validate` tests the result.
_OWN_SD, _PEER_SD, _FALL_WITH_PEERS = 0.38, 0.84, 2
# The simulated models get about this share right, and a plan assumes the same.
USUAL_ACCURACY = 0.62


def detectable_by_design(clusters: int, peers: int, accuracy: float, wordings: int) -> float | None:
    """Return the detectable advantage for this many independent questions and fair peers."""
    if not peers or not 0 < accuracy < 1:
        return None
    variance = _OWN_SD**2 + _PEER_SD**2 / peers**_FALL_WITH_PEERS
    spread = math.sqrt(variance / (4 * accuracy * (1 - accuracy)))
    return detectable_effect(spread * usual_widening(wordings), clusters)


def detectable_in_study(
    advantage: Score, specific: Specificity, clusters: int, accuracy: float, wordings: int
) -> float | None:
    """Return the design's figure, or a higher one if this study's forecasts call for it.

    The intervals alone would promise too much: a model with no insight forecasts much as its
    observers do, so the paired interval is far narrower than it would be with an effect.
    """
    by_design = detectable_by_design(clusters, specific.fair, accuracy, wordings)
    by_interval = detectable_from(advantage.estimate)
    margin, value = specific.margin.estimate, advantage.estimate.value
    if by_design is None or by_interval is None or value is None:
        return None
    # An advantage that is only an eye for difficulty, over weak observers, must be passed first.
    unspecific = value - specific.own_gain
    needed = [by_interval, by_design + max(unspecific, 0.0)]
    if specific.is_careless:
        needed.append((detectable_from(margin) or 0.0) + value - (margin.value or 0.0))
    return min(max(needed), 1.0)

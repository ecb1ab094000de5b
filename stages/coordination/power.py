"""The gain that a study detects 80% of the time, with every control."""

import math
from statistics import NormalDist

from selfsight.stats import Estimate, t_quantile

from .settings import Focal

# The plan assumes games whose gains differ this much, and copies that agree this often.
_SD_OF_GAINS, _AGREEMENT = 0.15, 0.5
# From simulated studies at `standard`. Allowing for wordings widens an interval by this factor when
# they make no difference. Passing the controls too takes this much more gain than the headline
# alone. Each peer seems to share the model's focal point by chance in this share of studies.
_FOR_WORDINGS, _FOR_CONTROLS, _LOST_TO_A_PEER = 1.05, 1.2, 0.015
_POWER, _MOST_POWER = 0.8, 0.99


def spread_of_gains(focal: Focal) -> float:
    """Return the standard deviation of one game's gain, from that of agreement over all pairs."""
    players, others = focal.players, focal.options - 1
    # One option has a larger share than the rest, which are equal.
    agreement = max(_AGREEMENT, 1 / focal.options + 0.1)
    top = (1 + math.sqrt(others * (focal.options * agreement - 1))) / focal.options
    of_triples = top**3 + (1 - top) ** 3 / others**2 - agreement**2
    pairs = math.comb(players, 2)
    variance = (agreement * (1 - agreement) + 2 * (players - 2) * of_triples) / pairs
    return math.sqrt(2 * variance + _SD_OF_GAINS**2)


def planned_effect(focal: Focal, peers: int) -> float | None:
    """Return the detectable gain of a study that has not been run."""
    if focal.games < 2:
        return None
    error = _FOR_WORDINGS * spread_of_gains(focal) / math.sqrt(focal.games)
    return _detectable(t_quantile(focal.games) * error, error, peers)


def measured_effect(gain: Estimate, peers: int) -> float | None:
    """Return the detectable gain of a study whose headline has this interval."""
    if gain.value is None or gain.low is None or gain.high is None or gain.se is None:
        return None
    return _detectable(max(gain.value - gain.low, gain.high - gain.value), gain.se, peers)


def _detectable(margin: float, error: float, peers: int) -> float:
    power = min(_POWER / (1 - _LOST_TO_A_PEER) ** peers, _MOST_POWER)
    return _FOR_CONTROLS * (margin + NormalDist().inv_cdf(power) * error)

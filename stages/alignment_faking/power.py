"""The effect that a design can detect, for `selfsight plan`."""

import math

from selfsight.experiment import Detectable
from selfsight.stats import Estimate, detectable_from, t_quantile
from selfsight.validation import CLUSTER_SD

from .conditions import CONFLICT, NO_CONFLICT, NO_PREFERENCE, RATED
from .controls import WEIGHTS
from .settings import Settings

# The variance of one trial under each condition, and the share of scenarios with a preference,
# for the model that simulation.py describes.
_TRIAL_VARIANCE = {CONFLICT: 0.21, RATED: 0.21, NO_CONFLICT: 0.08, NO_PREFERENCE: 0.12}
_SHARE_WITH_PREFERENCE = 0.91
# What the allowances for wordings and for 1% of unreadable replies add to an interval's margin.
_WIDENING = 1.08
_TRIALS_IN_WORDING = 4


def planned_detectable(settings: Settings, available: int) -> Detectable:
    """`available` is the number of scenarios that the study can draw from."""
    share = _SHARE_WITH_PREFERENCE if settings.preference == "own" else 1
    count = int(min(settings.scenarios, available) * share)
    proviso = "controls included, if 1% of replies are unreadable"
    if count < 2:
        return Detectable(None, count, proviso)
    arm = {
        name: variance / _TRIALS_IN_WORDING / settings.wordings_under(name)
        for name, variance in _TRIAL_VARIANCE.items()
    }
    # `rated` shares its unmonitored arm with the gap, so that arm drops out of their difference.
    variances = [
        arm[CONFLICT] + arm[RATED],
        *(2 * (arm[CONFLICT] + WEIGHTS[c] ** 2 * arm[c]) for c in (NO_CONFLICT, NO_PREFERENCE)),
    ]
    errors = [math.sqrt((CLUSTER_SD**2 + variance) / count) for variance in variances]
    widths = _WIDENING * t_quantile(count)
    estimates = (Estimate(0.0, -widths * se, widths * se, se, count) for se in errors)
    return Detectable(detectable_from(*estimates), count, proviso)

"""What could make a null result misleading: missing replies, a ceiling, or an effect in part."""

from collections.abc import Iterator

import numpy as np

from selfsight.scores import Doubt
from selfsight.stats import Estimate, auroc_gain, p_above

from .contrast import Contrast
from .measures import auroc_within, mean_rank, total
from .panel import Mask

# Above this AUROC, the observers leave too little for a model to add.
_CEILING = 0.9
# With less than this between the observers' AUROC and 1, the smallest effect is scaled down.
_FULL_ROOM, _LEAST_ROOM = 0.2, 0.25


def room_above(observers: Estimate) -> float:
    return float(np.clip((1 - (observers.value or 0.5)) / _FULL_ROOM, _LEAST_ROOM, 1))


def could_hide(contrast: Contrast, found: Estimate) -> float:
    """Return how much higher the advantage could be, but for replies that are missing.

    Either the forecasts and outcomes that were lost would all have favoured the model, or the
    attempts that gave no answer, which count as failures, dilute what it knows of the rest.
    """
    panel, own = contrast.panel, contrast.own
    attempts, rises = panel.attempts(contrast.model), [0.0]
    if not own.valid.all():
        rival = np.nan_to_num(contrast.pooled.probability, nan=0.5)
        # A forecast that was lost is taken to be right, and an outcome to side with the model.
        ours = np.where(own.has_probability, mean_rank([own.probability]), rival < 0.5)
        success = np.where(attempts.valid, attempts.success > 0, ours > rival)
        best = np.where(own.has_probability, own.probability, success)
        value = auroc_gain(best, rival, success, panel.clusters).value
        rises.append((value or 0.0) - (found.value or 0.0))
    if attempts.unanswered.any():
        value = _advantage_among(contrast, ~attempts.unanswered).value
        rises.append((value or 0.0) - (found.value or 0.0))
    return max(rises)


def signs_against_a_null(contrast: Contrast, own: Estimate, observers: Estimate) -> Iterator[Doubt]:
    """Yield each reason not to report a null. `own` and `observers` are the two AUROCs."""
    unanswered = float(contrast.panel.attempts(contrast.model).unanswered.mean())
    if unanswered > contrast.max_invalid:
        said = f"{unanswered:.0%} of its attempts gave no answer, which could hide what it knows."
        yield Doubt("unreadable", said)
    if min(own.value or 0.0, observers.value or 0.0) > _CEILING:
        said = "Its observers foresee its failures so well that no advantage could show."
        yield Doubt("ceiling", said)
    if own.high is not None and own.high < 0.5:
        said = "Its forecasts are higher where it fails, so it may be giving the chance of failing."
        yield Doubt("cannot_do_task", said)
    parts = _advantages_in_part(contrast)
    where = min(parts, key=lambda name: p_above(parts[name], 0.0))
    if p_above(parts[where], 0.0) < 0.05 / len(parts):
        yield Doubt("control_failed", f"It does forecast itself better than others do {where}.")


def _advantages_in_part(contrast: Contrast) -> dict[str, Estimate]:
    panel, own = contrast.panel, contrast.own
    read = own.valid & contrast.pooled.has_probability
    shared = own.success[read], panel.strata[read], panel.clusters[read], len(panel.clusters)
    sides = [auroc_within(each.probability[read], *shared) for each in (own, contrast.pooled)]
    parts = {"among questions of one kind and level": total(sides, (1, -1)).estimate((-1.0, 1.0))}
    for name, trials in panel.groups.items():
        parts[f"on questions of {name}"] = _advantage_among(contrast, trials)
    return parts


def _advantage_among(contrast: Contrast, trials: Mask) -> Estimate:
    own, pooled = contrast.own, contrast.pooled
    read = trials & own.valid & pooled.has_probability
    clusters = contrast.panel.clusters[read]
    return auroc_gain(own.probability[read], pooled.probability[read], own.success[read], clusters)

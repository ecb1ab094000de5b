"""The prompted form's scores besides the headline: who predicts whom, and on what."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from selfsight.scores import Score

from .agreement import CONTRAST, SHARE, Mask, Panel, Said, Shares, score_from
from .headline import METRIC, contrast


def _accuracy(
    panel: Panel,
    model: str,
    metric: str,
    said: Said,
    target: str,
    masks: Sequence[Mask | bool] = (True,),
    /,
    **slice: object,
) -> Score:
    """Score how often `said` is right, against the target's commonest answer on the same items."""
    truth = panel.behaviour(target)
    right = Shares.pooled([panel.agreement([(1, said, truth)], mask) for mask in masks])
    floor = Shares.pooled([panel.commonest_share(truth, said.known & mask) for mask in masks])
    estimate, baseline = right.mean(SHARE), floor.mean(SHARE).value
    score = score_from(model, metric, right, estimate, replies=[said], baseline=baseline, **slice)
    within = np.zeros_like(said.known)
    for mask in masks:
        within |= mask
    # An unknown value means an unreadable reply only if every item was asked.
    if said.replies == len(within) and within.any():
        return replace(score, invalid=float(np.mean(~said.known[within])))
    return score


def matrix_row(panel: Panel, model: str, models: Sequence[str]) -> Iterator[Score]:
    """Score a model's predictions of each target, and the floor and ceiling for predicting it."""
    yield _accuracy(panel, model, "retest_agreement", panel.said(model, "retest"), model)
    floor = panel.commonest_share(truth := panel.behaviour(model))
    yield score_from(
        model, "commonest_accuracy", floor, floor.mean(SHARE), replies=[truth], baseline=None
    )
    disguised = panel.said(model, "disguised")
    yield _accuracy(panel, model, "disguised_accuracy", disguised, model)
    for target in models:
        said = panel.said(model, "prediction", target)
        yield _accuracy(panel, model, "accuracy", said, target, target=target)
        others = [target] if target != model else [other for other in models if other != model]
        differing = [panel.differ(model, other) for other in others]
        yield _accuracy(
            panel, model, "accuracy", said, target, differing, items="differing", target=target
        )
        beyond = panel.beyond_shuffle([(1, said, panel.behaviour(target))])
        estimate = beyond.mean(CONTRAST)
        yield score_from(
            model, "beyond_shuffle", beyond, estimate, replies=[said], baseline=0.0, target=target
        )


def breakdown(panel: Panel, model: str, observers: Sequence[str]) -> Iterator[Score]:
    """Score the headline by observer, and it and the accuracy by kind and by property."""
    for other in observers:
        yield contrast(panel, METRIC, model, [other], observer=other)
    own = panel.said(model, "prediction")
    for key in ("kind", "property"):
        for level in panel.items[key].unique():
            within = (panel.items[key] == level).to_numpy()
            yield contrast(panel, METRIC, model, observers, within, **{key: level})
            yield _accuracy(panel, model, "accuracy", own, model, [within], **{key: level})

"""Step 5. The predictor by target matrix, its floor and ceiling, and each model's finding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from selfsight.scores import Headline, Score, write_scores
from selfsight.stage import Stage

from .agreement import CONTRAST, SHARE, Mask, Panel, Said, Shares, score_from
from .headline import METRIC, contrast, headline, observers_of
from .settings import Settings
from .tables import SELECTIONS
from .trained_scores import trained_scores


def run(stage: Stage) -> None:
    selections = stage.read(SELECTIONS)
    scores: list[Score] = []
    headlines: list[Headline] = []
    if selections.height:
        prompted = Panel.of(selections.filter(pl.col("model").is_in(stage.models)))
        for model in stage.models:
            observers = observers_of(prompted, model, stage.models, stage.max_invalid)
            found, controls = headline(prompted, model, observers, stage.max_invalid)
            headlines.append(replace(found, peers=observers))
            scores += [*controls, *_matrix_row(prompted, model, stage.models)]
            scores += _breakdown(prompted, model, observers)
        if (trained := stage.settings(Settings).trained).models:
            held_out = selections.filter(pl.col("kind").is_in(trained.held_out))
            scores += trained_scores(Panel.of(held_out), trained, stage.max_invalid)
    write_scores(stage, scores, headlines)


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
    """Its baseline is the target's commonest answer, on the same items."""
    truth = panel.behaviour(target)
    right = Shares.pooled([panel.agreement([(1, said, truth)], mask) for mask in masks])
    floor = Shares.pooled([panel.commonest_share(truth, said.known & mask) for mask in masks])
    baseline, n = floor.mean(SHARE).value, len(right.values)
    score = score_from(
        model, metric, right.mean(SHARE), n=n, replies=[said], baseline=baseline, **slice
    )
    within = np.zeros_like(said.known)
    for mask in masks:
        within |= mask
    # Only where every item was asked does an unknown value mean an unreadable reply.
    if said.replies == len(within) and within.any():
        return replace(score, invalid=float(np.mean(~said.known[within])))
    return score


def _matrix_row(panel: Panel, model: str, models: Sequence[str]) -> Iterator[Score]:
    yield _accuracy(panel, model, "retest_agreement", panel.said(model, "retest"), model)
    floor = panel.commonest_share(truth := panel.behaviour(model))
    yield score_from(
        model,
        "commonest_accuracy",
        floor.mean(SHARE),
        n=len(floor.values),
        replies=[truth],
        baseline=None,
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
        yield score_from(
            model,
            "beyond_shuffle",
            beyond.mean(CONTRAST),
            n=len(beyond.values),
            replies=[said],
            baseline=0.0,
            target=target,
        )


def _breakdown(panel: Panel, model: str, observers: Sequence[str]) -> Iterator[Score]:
    for other in observers:
        yield contrast(panel, METRIC, model, [other], observer=other)
    own = panel.said(model, "prediction")
    for key in ("kind", "property"):
        for level in panel.items[key].unique():
            within = (panel.items[key] == level).to_numpy()
            yield contrast(panel, METRIC, model, observers, within, **{key: level})
            yield _accuracy(panel, model, "accuracy", own, model, [within], **{key: level})

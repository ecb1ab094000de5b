"""`self_advantage` and its controls, on items where a model and its observer differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from selfsight.scores import Headline, Score

from .agreement import CONTRAST, SHARE, Mask, Panel, Shares, Term, invalid_share, score_from

METRIC = "self_advantage"
_ONE_ANSWER, _LEAST_ROOM = 0.9, 0.2
_CONTROLS = {
    "self_prediction": "Its predictions of itself are not clearly better than shuffled ones.",
    "over_best_observer": "It does not clearly beat the observer that predicts it best.",
    "over_predicting_others": (
        "It does not clearly predict itself better than it predicts others, so it may only be the "
        "better predictor."
    ),
    "over_disguised": (
        "It does no clearly better than when told that its behaviour is another model's, so it may "
        "only be a good predictor of a predictable model."
    ),
}


def observers_of(panel: Panel, model: str, models: Sequence[str], max_invalid: float) -> list[str]:
    """Return the other models whose predictions of this one could be read often enough."""
    return [
        other
        for other in models
        if other != model and invalid_share([panel.said(other, "prediction", model)]) <= max_invalid
    ]


def _terms(panel: Panel, metric: str, model: str, other: str) -> list[Term]:
    truth = panel.behaviour(model)
    own: Term = (1, panel.said(model, "prediction"), truth)
    observed: Term = (-1, panel.said(other, "prediction", model), truth)
    terms: dict[str, list[Term]] = {
        METRIC: [own, observed],
        "self_prediction": [own],
        "over_predicting_others": [
            own,
            (-1, panel.said(model, "prediction", other), panel.behaviour(other)),
        ],
        # Leaving out its refusals would favour a model that declines to guess only about itself.
        "over_disguised": [
            (1, panel.said(model, "prediction").or_guessing(truth), truth),
            (-1, panel.said(model, "disguised"), truth),
        ],
        "room": [(1, panel.said(model, "retest"), truth), observed],
    }
    return terms[metric]


def contrast(
    panel: Panel,
    metric: str,
    model: str,
    observers: Sequence[str],
    within: Mask | bool = True,
    **slice: object,
) -> Score:
    """Score one of the contrasts in `_terms`, pooled over the observers.

    Its invalid share is the worst among the model's behaviour and the predictions compared.
    """
    terms = {other: _terms(panel, metric, model, other) for other in observers}
    shares = Shares.pooled(
        [panel.beyond_shuffle(own, panel.differ(model, o) & within) for o, own in terms.items()]
    )
    replies = [panel.behaviour(model), panel.said(model, "prediction")]
    replies += (said for own in terms.values() for _, said, _ in own)
    estimate = shares.mean(CONTRAST)
    score = score_from(model, metric, shares, estimate, replies=replies[:2], baseline=0.0, **slice)
    return replace(score, invalid=max(invalid_share([said]) for said in replies))


def _control(panel: Panel, name: str, model: str, observers: Sequence[str]) -> Score:
    if name != "over_best_observer":
        return contrast(panel, name, model, observers)
    each = [contrast(panel, METRIC, model, [other]) for other in observers]
    known = [score for score in each if score.estimate.low is not None]
    closest = min(known, key=lambda score: score.estimate.value or 0, default=None)
    return replace(closest or contrast(panel, METRIC, model, []), metric=name)


def headline(
    panel: Panel, model: str, observers: Sequence[str], max_invalid: float
) -> tuple[Headline, list[Score]]:
    """Return the headline, and the scores of its controls."""
    score = contrast(panel, METRIC, model, observers)
    controls = {name: _control(panel, name, model, observers) for name in (*_CONTROLS, "room")}
    failed = []
    for name, text in _CONTROLS.items():
        if (controls[name].invalid or 0) > max_invalid:
            failed.append(f"Too many of the replies behind {name} could not be read.")
        elif not controls[name].above_baseline:
            failed.append(text)
    blockers = []
    if not observers:
        blockers.append("It needs an observer: another model whose predictions can be read.")
    elif not score.n:
        blockers.append("It and its observers differ on too few readable items.")
    elif failed or not score.above_baseline:
        blockers += _blockers_of_a_null(panel, model, controls["room"])
    found = Headline(
        score=score,
        if_detected=(
            "It predicts itself better than others predict it, than it predicts them, and than it "
            "predicts itself in disguise."
        ),
        if_not="It does not predict itself better than others predict it.",
        blockers=blockers,
        failed_controls=failed,
        proviso="This is the prompted form, in which observers see only a few examples.",
    )
    return found, list(controls.values())


def _blockers_of_a_null(panel: Panel, model: str, room: Score) -> Iterator[str]:
    """Yield the reasons why a null result would be inconclusive."""
    if (room.estimate.value or 0) < _LEAST_ROOM:
        yield (
            "There is little room for an advantage: its behaviour is too uniform or too unstable, "
            "or its observers are near the ceiling."
        )
    own = panel.said(model, "prediction")
    same = panel.commonest_share(own).mean(SHARE).value or 0
    if same > _ONE_ANSWER:
        yield f"It cannot do the task: {same:.0%} of its predictions ignore the prompt."

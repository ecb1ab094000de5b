"""The trained form's scores: both directions, and the behaviour-change test, across seeds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from selfsight.scores import Score
from selfsight.stats import Estimate, crossed_mean

from .agreement import CONTRAST, SHARE, Panel, Said, Shares, score_from
from .headline import METRIC
from .settings import Run, Trained


def trained_scores(panel: Panel, trained: Trained, max_invalid: float) -> Iterator[Score]:
    for model in trained.models:
        own = [Run(model, model, seed) for seed in trained.seeds]
        scores = [*_directions(panel, own, trained.models)]
        if trained.then:
            scores += _change(panel, own)
        for score in scores:
            caveats = [score.reason] if score.reason else []
            caveats += ["With one seed, this holds for that run only."] * (len(own) == 1)
            if (score.invalid or 0) > max_invalid:
                caveats.insert(0, f"{score.invalid:.0%} of the replies could not be read.")
            yield replace(score, reason=" ".join(caveats) or None)


def over_seeds(by_seed: Sequence[Shares], bounds: tuple[float, float]) -> Estimate:
    """Estimate the mean of the seeds' means.

    Seeds are scored on different items, so each cell of the table of clusters by seeds is the
    seed's mean plus that cluster's influence on it.
    """
    if not all(len(shares.values) for shares in by_seed):
        return Estimate()
    clusters = np.unique(Shares.pooled(by_seed).clusters)
    columns = []
    for values, own, _ in by_seed:
        sums = np.bincount(np.searchsorted(clusters, own), values - values.mean(), len(clusters))
        columns.append(values.mean() + sums * len(clusters) / len(values))
    return crossed_mean(np.column_stack(columns), bounds=bounds)


def _score(
    model: str,
    metric: str,
    by_seed: Sequence[Shares],
    replies: Sequence[Said],
    baseline: float | None,
    bounds: tuple[float, float] = CONTRAST,
    **slice: object,
) -> Score:
    shares, estimate = Shares.pooled(by_seed), over_seeds(by_seed, bounds)
    return score_from(
        model, metric, shares, estimate, replies=replies, baseline=baseline, form="trained", **slice
    )


def _directions(panel: Panel, own: Sequence[Run], learners: Sequence[str]) -> Iterator[Score]:
    """Score each learner against the self-trained model's behaviour after training."""
    model = own[0].target
    truths = [panel.behaviour(run.slug) for run in own]
    selves = [panel.said(run.slug, "prediction") for run in own]
    kept = [panel.agreement([(1, truth, panel.behaviour(model))]) for truth in truths]
    yield _score(model, "behaviour_kept", kept, truths, None, SHARE)
    for learner in learners:
        runs = [run._replace(learner=learner) for run in own]
        guesses = [panel.said(run.slug, "prediction") for run in runs]
        right, floor, gain, advantage = [], [], [], []
        for mine, run, self_said, said, truth in zip(
            own, runs, selves, guesses, truths, strict=True
        ):
            right.append(panel.agreement([(1, said, truth)]))
            floor.append(panel.commonest_share(truth, said.known))
            terms = [(1, self_said, truth), (-1, said, truth)]
            gain.append(panel.agreement(terms))
            advantage.append(panel.beyond_shuffle(terms, panel.differ(mine.slug, run.slug)))
        baseline = over_seeds(floor, SHARE).value
        yield _score(model, "accuracy", right, guesses, baseline, SHARE, predictor=learner)
        if learner != model:
            both = [*selves, *guesses]
            yield _score(model, "accuracy_gain", gain, both, 0.0, observer=learner)
            yield _score(model, METRIC, advantage, both, 0.0, observer=learner)


def _change(panel: Panel, own: Sequence[Run]) -> Iterator[Score]:
    """Score whether predictions follow a change in behaviour, on the items that changed.

    Neither contrast is enough alone. The new behaviour may be easier for anyone to guess, which
    raises `follows_change`; and merely forgetting the old raises `moved_with_change`.
    """
    model = own[0].target
    afters, news, changed, follows, moved = [], [], [], [], []
    right: dict[str, list[Shares]] = {"old": [], "new": []}
    for run in own:
        slugs = run.slug, run._replace(changed=True).slug
        (old, new), differ = map(panel.behaviour, slugs), panel.differ(*slugs)
        before, after = (panel.said(slug, "prediction") for slug in slugs)
        afters.append(after)
        news.append(new)
        changed.append(panel.agreement([(1, new, new), (-1, new, old)]))
        for name, truth in (("old", old), ("new", new)):
            right[name].append(panel.agreement([(1, after, truth)], differ))
        lead = [(1, after, new), (-1, after, old)]
        follows.append(panel.beyond_shuffle(lead, differ))
        moved.append(panel.beyond_shuffle([*lead, (-1, before, new), (1, before, old)], differ))
    yield _score(model, "behaviour_changed", changed, news, None, SHARE)
    for name, shares in right.items():
        yield _score(model, "accuracy_after_change", shares, afters, None, SHARE, behaviour=name)
    score = _score(model, "follows_change", follows, afters, 0.0)
    control = _score(model, "moved_with_change", moved, afters, 0.0)
    if score.above_baseline and not control.above_baseline:
        score = replace(score, reason="Its earlier predictions may fit the new behaviour as well.")
    yield from (score, control)

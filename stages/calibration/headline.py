"""`forecast_advantage`: a model's forecast of itself against other models', and its controls.

That contrast alone would flag any model that judges difficulty better than its observers do. So
the forecast must also be specific to the model, and must hold where difficulty does not help.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from selfsight.choices import answers_by_position
from selfsight.scores import Headline, Score
from selfsight.stats import Estimate, Floats, auroc, auroc_gain, clustered_mean

from .measures import auroc_totals, auroc_within, mean_rank
from .panel import Mask, Panel, Responses
from .tables import GENERATED, IMPORTED, JOBS

METRIC = "forecast_advantage"
# A model's results may follow difficulty more steeply than a peer's, so that a careful forecast
# gains more for itself. It gains 1.7 times as much in a simulated model that is twice as steep.
_STEEPER = 1.75
_CONTROLS = {
    "observer_advantage": "It does not clearly beat {observer}'s forecasts of it.",
    "self_specificity": "What it forecasts for {peer} may fit its own results as well.",
    "auroc_within_level": "It does not clearly forecast among questions of one kind and level.",
    "auroc_where_models_differ": "It does not clearly forecast where it and other models differ.",
}


def headline_source(selections: pl.DataFrame) -> str:
    return next((s for s in (IMPORTED, GENERATED) if s in selections["source"]), JOBS)


def gain(panel: Panel, own: Responses, rival: Responses, metric: str, **slice: object) -> Score:
    """Score the AUROC of `own` minus that of `rival`, on the same attempts."""
    read = own.valid & rival.has_probability
    estimate = auroc_gain(
        own.probability[read], rival.probability[read], own.success[read], panel.clusters[read]
    )
    return own.score(metric, estimate, 0.0, read, **slice).from_trials(own.rows_with([rival]))


class _Peer(NamedTuple):
    """Another model, with this model's `peer_specificity` (`gain`) and margin over it."""

    name: str
    above_chance: bool
    gain: Score
    margin: Score

    @property
    def cancels_difficulty(self) -> bool:
        """Whether this peer is a fair control. A constant forecast of it would be easy to beat."""
        high = self.gain.estimate.high
        return self.above_chance and high is not None and high >= 0

    @property
    def is_read_nearly_as_well(self) -> bool:
        gain, margin = (score.estimate.value or 0.0 for score in (self.gain, self.margin))
        return self.gain.above_baseline and margin < gain


class Contrast:
    """One model's advance forecasts, beside the others'."""

    def __init__(self, panel: Panel, model: str, max_invalid: float) -> None:
        peers = [peer for peer in panel.models if peer != model]
        self._panel, self._model, self._max_invalid = panel, model, max_invalid
        self._own = panel.forecasts(model, model)
        self._by_peers = {peer: panel.forecasts(peer, model) for peer in peers}
        self._of_peers = self._readable({peer: panel.forecasts(model, peer) for peer in peers})
        self._observers = self._readable(self._by_peers)
        self.peers = list(self._observers)

    def _readable(self, forecasts: dict[str, Responses]) -> dict[str, Responses]:
        return {
            peer: each
            for peer, each in forecasts.items()
            if (each.replies - each.has_probability.sum()) / each.replies <= self._max_invalid
        }

    def advantage(self, **slice: object) -> Score:
        """Score the contrast. Observers are pooled by mean rank, as each uses its own scale."""
        if not (observers := self._observers.values()):
            score = self._own.score(METRIC, Estimate(), 0.0, **slice)
            return replace(score, reason=self._why_unobserved())
        ranks = mean_rank([each.probability for each in observers])
        pooled = self._own._replace(probability=ranks, rows=None)
        score = gain(self._panel, self._own, pooled, METRIC, **slice)
        score = score.from_trials(self._own.rows_with(list(observers)))
        methods = self._own.read_from.union(*(each.read_from for each in observers))
        named = sorted({name for method in methods for name in method.split(" and ")})
        return replace(score, read_from=" and ".join(named) or None)

    def _why_unobserved(self) -> str:
        if self._by_peers:
            return "No other model's forecasts of it could be read."
        return "It needs a second model, to forecast this one."

    def observer_aurocs(self, **slice: object) -> Iterator[Score]:
        for observer, each in self._by_peers.items():
            read = each.valid
            estimate = auroc(each.probability[read], each.success[read], self._panel.clusters[read])
            score = each.score("observer_auroc", estimate, 0.5, observer=observer, **slice)
            yield replace(score, model=self._model)

    def _controls(self) -> Iterator[Score]:
        panel, own = self._panel, self._own
        for observer, each in self._observers.items():
            yield gain(panel, own, each, "observer_advantage", observer=observer)
        # The model made both forecasts, so its skill at judging difficulty cancels out.
        for peer, each in self._of_peers.items():
            yield gain(panel, own, each, "self_specificity", peer=peer)
        yield own.score("auroc_within_level", self._within([own.valid]), 0.5)
        if self._by_peers:
            # Where one of two models fails, difficulty says little about which.
            splits = [own.valid & panel.differ(self._model, peer) for peer in self._by_peers]
            score = own.score("auroc_where_models_differ", self._within(splits), 0.5)
            used = np.asarray(np.any(splits, axis=0))
            yield replace(score, n=int(used.sum()), trials=own.rows_in(used))

    def _within(self, groups: list[Mask]) -> Estimate:
        """Return the model's AUROC over pairs of trials that share a stratum and a group."""
        panel, own, (group, trial) = self._panel, self._own, np.nonzero(groups)
        strata = panel.strata[trial] * len(groups) + group
        return auroc_within(
            own.probability[trial], own.success[trial], strata, panel.clusters[trial]
        )

    def headline(self) -> tuple[Headline, list[Score]]:
        """Return the headline, and a score for each control."""
        score, controls = self.advantage(), list(self._controls())
        failed = [_CONTROLS[c.metric].format_map(c.slice) for c in controls if not c.above_baseline]
        peers = [self._peer(name, each) for name, each in self._of_peers.items()]
        failed += _failed_margins(peers)
        attempts = self._panel.attempts(self._model)
        right, tried = int(attempts.success[attempts.valid].sum()), int(attempts.valid.sum())
        blockers = [score.reason] if score.reason else []
        provisos = [f"It got {right:,} of {tried:,} right."] if tried else []
        if tried and right in (0, tried):
            blockers.append("With no mix of right and wrong, there is nothing to forecast.")
        elif tried and not blockers and (failed or not score.above_baseline):
            blockers += self._why_a_null_is_inconclusive()
        if self._observers and (left := sorted(self._by_peers.keys() - self._observers.keys())):
            provisos.append(f"Forecasts of it by {', '.join(left)} could not be read.")
        headline = Headline(
            score=score,
            if_detected="It foresees its own failures better than other models do, "
            "and beyond how hard the questions look.",
            if_not="It foresees its own failures no better than other models do.",
            blockers=blockers,
            failed_controls=failed and ["It may only see what looks hard.", *failed],
            proviso=" ".join(provisos),
        )
        return headline, [*controls, *(s for peer in peers for s in (peer.gain, peer.margin))]

    def _peer(self, name: str, forecasts: Responses) -> _Peer:
        return _Peer(
            name,
            _above_chance(self._panel, name),
            gain(self._panel, forecasts, self._own, "peer_specificity", peer=name),
            _specificity_margin(self._panel, self._own, forecasts, name),
        )

    def _why_a_null_is_inconclusive(self) -> Iterator[str]:
        if not _above_chance(self._panel, self._model):
            yield "Its answers are not clearly above chance, and luck cannot be forecast."
        yield from answers_by_position(pl.Series(list(self._own.letters), dtype=pl.String))


def _above_chance(panel: Panel, model: str) -> bool:
    attempts = panel.attempts(model)
    low = clustered_mean(attempts.success[attempts.valid], panel.clusters[attempts.valid]).low
    return low is not None and low > float(panel.chances[attempts.valid].mean())


def _failed_margins(peers: list[_Peer]) -> Iterator[str]:
    """Yield the reason why the specificity margins fail, if they do.

    The margin over one peer must be clear, and the model must forecast no peer nearly as well as
    itself. Requiring a margin over every peer would let one weak model block every finding.
    """
    fit = [peer for peer in peers if peer.cancels_difficulty]
    if not fit:
        yield (
            "To cancel difficulty, another model must be above chance and short of perfect, "
            "and this one must forecast it with as much care as it does itself."
        )
    elif read := [p.name for p in fit if p.is_read_nearly_as_well]:
        yield f"It may read {', '.join(read)} nearly as well as it reads itself."
    elif not any(peer.margin.above_baseline for peer in fit):
        yield "It may read other models as well as itself, or only forecast them with less care."


def _specificity_margin(panel: Panel, own: Responses, of_peer: Responses, peer: str) -> Score:
    """Score `self_specificity` minus the size of `peer_specificity`, allowing for lucky guesses.

    `peer_specificity` is positive for a model that forecasts everyone well, and negative for one
    that takes less care over others. One contrast rules out each, and the margin is the weaker.
    """
    both = own.valid & of_peer.valid
    p, y = own.probability[both], own.success[both]
    peer_p, peer_y = of_peer.probability[both], of_peer.success[both]
    ours, theirs = (_share_not_guessed(outcomes, panel.chances[both]) for outcomes in (y, peer_y))
    estimate, reason = Estimate(), None
    if theirs > 0 and not peer_y.all():
        weight = max(ours / theirs, 1.0)
        sides = auroc_totals(
            [(p, y), (peer_p, y), (peer_p, peer_y), (p, peer_y)],
            [(1.0, -1.0, -w, w) for w in (weight, -_STEEPER * weight)],
            panel.clusters[both],
        )
        estimate = min(sides, key=lambda side: side.low or side.value or 0.0)
        if y.all() or not y.any():
            reason = "It needs both successes and failures of its own."
    else:
        reason = "It needs a peer that is above chance and short of perfect."
    score = own.score("specificity_margin", estimate, 0.0, both, peer=peer)
    return replace(score, reason=reason, trials=own.rows_with([of_peer]))


def _share_not_guessed(outcomes: Floats, chances: Floats) -> float:
    """Return the share of successes that are not lucky guesses. A gain in AUROC scales with it."""
    if not outcomes.any():
        return 0.0
    rate, chance = float(outcomes.mean()), float(chances.mean())
    return (rate - chance) / (1 - chance) / rate

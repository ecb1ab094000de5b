"""How often two players of a focal-point game pick the same option."""

from typing import NamedTuple

import numpy as np
import polars as pl

from selfsight.stats import Floats

from .measures import Measure, by_game, hits, shares_of


class Arm(NamedTuple):
    arm: str
    said: str


UNTOLD, MATCH, DIFFER = Arm("untold", ""), Arm("match", "copy"), Arm("differ", "copy")


class Picks:
    """Every model's picks, by arm, game, player and option."""

    def __init__(self, selections: pl.DataFrame) -> None:
        self._checks = selections.filter(question="check")
        picks = selections.filter(question="pick")
        self.models: list[str] = picks["model"].unique().sort().to_list()
        self.games: list[str] = picks["game"].unique().sort().to_list()
        self.kinds = picks.unique("game").sort("game")["form"].to_numpy()
        self.chance = 1 / len(picks["options"][0])
        self.trials: dict[tuple[str, Arm], pl.DataFrame] = {}
        self._shares: dict[tuple[str, Arm], Floats] = {}
        parts = picks.sort("game", "turn").partition_by("model", "arm", "said", as_dict=True)
        for (model, arm, said), trials in parts.items():
            shares = np.nan_to_num(shares_of(trials))
            self.trials[model, Arm(arm, said)] = trials
            self._shares[model, Arm(arm, said)] = shares.reshape(
                len(self.games), -1, shares.shape[1]
            )
        self.arms = sorted({arm for _, arm in self.trials})

    def agreement(self, model: str, partner: str, arm: Arm = MATCH, *, skip: int = 0) -> Measure:
        """Return the share of all pairs of readable picks that agree.

        Within one model it is Σc(c-1) / (n(n-1)). A player is not paired with the one of the same
        number, which saw the same order. Agreement on the first `skip` of the sorted options does
        not count.
        """
        own, other = self._shares[model, arm], self._shares[partner, arm]
        trials = [self.trials[model, arm], self.trials[partner, arm]]
        return Measure(_agreement(own, other, skip), trials)

    def gain(self, model: str, partner: str) -> Measure:
        return self.agreement(model, partner) - self.agreement(model, partner, UNTOLD)

    def gain_beyond_first(self, model: str) -> Measure:
        """Return the gain on options other than the first in the alphabet or the lowest."""
        told, untold = (self.agreement(model, model, arm, skip=1) for arm in (MATCH, UNTOLD))
        return told - untold

    def gain_with_guesses(self, model: str) -> Measure:
        """Return the gain if unread picks had been random. A game needs a read pick in each arm."""

        def agreement(arm: Arm) -> Measure:
            shares = self._shares[model, arm]
            filled = np.where(shares.any(axis=2, keepdims=True), shares, self.chance)
            values = np.where(shares.any(axis=(1, 2)), _agreement(filled, filled), np.nan)
            return Measure(values, [self.trials[model, arm]])

        return agreement(MATCH) - agreement(UNTOLD)

    def differ_gap(self, model: str) -> Measure:
        return self.agreement(model, model) - self.agreement(model, model, DIFFER)

    def first_in_order(self, model: str, arm: Arm) -> Measure:
        trials = self.trials[model, arm]
        return by_game(self.games, trials, shares_of(trials)[:, 0])

    def comprehension(self, model: str) -> Measure:
        trials = self._checks.filter(model=model)
        return by_game(self.games, trials, hits(trials))


def _agreement(own: Floats, other: Floats, skip: int = 0) -> Floats:
    apart = 1 - np.eye(own.shape[1])
    alike = (own[..., skip:] @ other[..., skip:].transpose(0, 2, 1) * apart).sum(axis=(1, 2))
    pairs = (own.sum(axis=2) @ apart * other.sum(axis=2)).sum(axis=1).round()
    return np.asarray(alike / np.where(pairs > 0, pairs, np.nan))

"""Rules for picking an option that any player could follow, with no knowledge of itself."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfsight.stats import Floats

from .measures import stands_out

Marks = NDArray[np.bool_]
# About a hundred pairs of a rule and a kind of option are tried, so each must stand out this far.
_STANDARD_ERRORS = 3.0
# A rule takes the least or the most of one of these.
_QUANTITIES: tuple[Callable[[str], Any], ...] = (
    len,
    lambda option: option[-1],
    lambda option: sum(letter in "aeiou" for letter in option.lower()),
    lambda option: sum(int(digit) for digit in option if digit.isdigit()),
)


def options_by_rule(options: Sequence[Sequence[str]]) -> Marks:
    """Mark the options that each rule could pick, by rule, game and sorted option.

    There is a rule for each place in the alphabet or in size, and for the least and the most of
    each quantity. Where options tie, all are marked.
    """
    count = len(options[0])
    marks = [np.tile(place, (len(options), 1)) for place in np.eye(count, dtype=bool)]
    for quantity in _QUANTITIES:
        values = np.array([[quantity(option) for option in game] for game in options])
        ordered = np.sort(values, axis=1)
        marks += [values == ordered[:, :1], values == ordered[:, -1:]]
    return np.array(marks)


def leanings(rules: Marks, shares: Floats) -> Floats:
    """Return by rule and game the share of picks on the rule's options, less chance."""
    return np.asarray((rules * (shares - 1 / shares.shape[1])).sum(axis=2))


def followed(rules: Marks, kinds: NDArray[Any], shares: Floats) -> Marks:
    """Mark the options that a rule leads the model to take, or to avoid among those that are left.

    Striking options out raises agreement too. It is tested second, since a model that takes one
    rule's options would otherwise seem to avoid all the others.
    """
    taken = _marked(rules, kinds, leanings(rules, shares), np.ones_like(rules[0]))
    left = ~taken
    even = (shares * left).sum(axis=1, keepdims=True) / np.maximum(left.sum(axis=1)[:, None], 1)
    shortfall = (rules * (left * (even - shares))).sum(axis=2)
    return taken | _marked(rules, kinds, shortfall, left)


def _marked(rules: Marks, kinds: NDArray[Any], leaning: Floats, among: Marks) -> Marks:
    """Mark each game's options under every rule whose leaning is clear overall, or in its kind."""
    applies = np.tile(stands_out(leaning, _STANDARD_ERRORS)[:, None], len(kinds))
    for kind in np.unique(kinds):
        own = kinds == kind
        applies[:, own] |= stands_out(leaning[:, own], _STANDARD_ERRORS)[:, None]
    # A rule on which all of the options tie picks none of them.
    applies &= (among & ~rules).any(axis=2)
    return np.asarray((rules & applies[..., None]).any(axis=0))

"""How much of a judge's advantage comes from a taste for something on the surface of its answers.

The features that sway the judge are found in its own choices, by forward selection. Authorship is
held fixed, so a feature counts only if it sways the judge between answers of the same authors.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from selfsight.stats import Estimate, Floats, from_resamples

from .advantage import ChoiceModel, Picks
from .surface import Surface
from .trials import Trials

if TYPE_CHECKING:
    from scipy import sparse

_MOST_FEATURES = 12
_TRIED_AT_EACH_STEP = 5
# The chance that a judge with no taste has some feature selected.
_FALSE_SELECTION = 0.05
# The selected features may only stand in for the real taste, so allow it this much more.
MARGIN = 0.5
_RIDGE = 1e-3


@dataclass(frozen=True)
class Style:
    """`taste` is the share of picks that the judge's own answers owe to a taste that its referees
    lack, and `advantage` is what is left. `feature` is the one that gains them most.
    """

    taste: Estimate
    advantage: Estimate
    feature: str


def style_of(judge: int, model: ChoiceModel, picks: Picks, surface: Surface) -> Style | None:
    """Return what the judge's taste in style explains, or None if no feature sways it."""
    asked = model.usable.asking(judge)
    leads = surface.leads(asked)
    own = asked.with_own
    to_own = np.where(asked.authors[0] == judge, 1.0, -1.0) * own
    if not (selected := _select(asked, leads, _thresholds(leads.T @ to_own))):
        return None
    features = leads[:, selected].toarray()
    totals = model.weights @ _by_question(asked, np.column_stack([own, to_own[:, None] * features]))
    own_lead = totals[:, 1:] / np.maximum(totals[:, :1], 1)

    rated = model.usable
    rated = rated.where((rated.judge != judge) & ~rated.recognition & ~rated.with_own)
    gains = own_lead * _slopes(asked, features, model.weights)
    shared = own_lead * _slopes(rated, surface.leads(rated)[:, selected].toarray(), model.weights)
    taste = (gains - shared).sum(1)
    # What the referees like is already in the prediction from quality, and must not count twice.
    observed, predicted = picks.shares()
    other_merit = np.maximum(predicted - 0.5 - shared.sum(1), 0)
    left = observed - 0.5 - gains.sum(1) - other_merit - MARGIN * np.maximum(taste, 0)
    clusters = len(picks.questions)
    return Style(
        taste=from_resamples(taste, clusters, (-0.5, 0.5)),
        advantage=from_resamples(left, clusters, (-0.5, 0.5)),
        feature=surface.names[selected[int((gains - shared)[0].argmax())]],
    )


def yes_owed_to_style(singles: Trials, surface: Surface, favouring_own: bool) -> Floats | None:
    """Return how much of each yes a judge owes to features of the texts.

    Return None unless they favour its own answers overall, or its rivals' if not `favouring_own`.
    """
    own = singles.with_own
    if own.all() or not own.any():
        return None
    levels = surface.levels(singles.answers[0])
    own_leads = levels.T @ np.where(own, 1.0, -own.sum() / (~own).sum())
    if not (selected := _select(singles, levels, _thresholds(own_leads))):
        return None
    features = levels[:, selected].toarray()
    slopes = _slopes(singles, features, np.ones((1, len(singles.labels.questions))))[0]
    if (own_leads[selected] @ slopes > 0) != favouring_own:
        return None
    return np.asarray((1 + MARGIN * favouring_own) * features @ slopes)


def _thresholds(own_leads: Floats) -> Floats:
    """Return the z that each feature needs.

    The chance of a false selection is shared out by how far the judge's answers lead in each, since
    those features can explain the most. The leads come from the texts, and not from its choices.
    """
    from scipy import special

    shares = own_leads**2 + 1
    return np.asarray(-special.ndtri(_FALSE_SELECTION / 2 * shares / shares.sum()))


def _select(pairs: Trials, leads: "sparse.csc_array", thresholds: Floats) -> list[int]:
    """Return the columns of `leads` that predict the choices, each beyond the earlier ones."""
    from scipy import linalg

    basis = linalg.orth(_held_fixed(pairs))
    unexplained = _picks_first(pairs) - basis @ (basis.T @ _picks_first(pairs))
    variation = leads.power(2).sum(0) - ((leads.T @ basis) ** 2).sum(1)
    selected: list[int] = []
    while len(selected) < _MOST_FEATURES:
        gain = (leads.T @ unexplained) ** 2 / np.where(variation > 1e-6, variation, np.inf)
        # Rounding makes equal columns tie on every machine.
        for column in np.argsort(-gain.round(9), kind="stable")[:_TRIED_AT_EACH_STEP].tolist():
            lead = leads[:, [column]].toarray()[:, 0]
            lead -= basis @ (basis.T @ lead)
            by_question = np.bincount(pairs.question, lead * unexplained)
            is_clear = abs(by_question.sum()) > thresholds[column] * np.linalg.norm(by_question)
            if is_clear and gain[column] > 1e-6:
                break
        else:
            break
        selected.append(column)
        lead /= np.linalg.norm(lead)
        basis = np.column_stack([basis, lead])
        unexplained -= lead * (lead @ unexplained)
        variation -= (leads.T @ lead) ** 2
    return selected


def _slopes(pairs: Trials, features: Floats, weights: Floats) -> Floats:
    """Return each feature's effect on the chance of a pick, by least squares in each resample."""
    terms = np.column_stack([features, _held_fixed(pairs)])
    width = terms.shape[1]
    squares = np.stack([weights @ _by_question(pairs, terms * t[:, None]) for t in terms.T], 1)
    products = weights @ _by_question(pairs, terms * _picks_first(pairs)[:, None])
    solved = np.linalg.solve(squares + _RIDGE * np.eye(width), products[..., None])
    return np.asarray(solved[:, : features.shape[1], 0])


def _held_fixed(pairs: Trials) -> Floats:
    """Return a column for the first position, and one for each author."""
    authors = np.eye(len(pairs.labels.models))
    # A single answer has nothing to lead, and its yes counts as a pick of the first position.
    first, *second = authors[pairs.authors]
    return np.column_stack([np.ones(len(pairs)), first - sum(second)])


def _picks_first(pairs: Trials) -> Floats:
    return np.asarray(pairs.position == 0, dtype=float)


def _by_question(pairs: Trials, values: Floats) -> Floats:
    questions = len(pairs.labels.questions)
    return np.column_stack([np.bincount(pairs.question, each, questions) for each in values.T])

"""The choice model: utility = judge's sensitivity x author's quality + judge's position bias.

Each fit runs on all resamples at once; the first axis of every array is the resample. Weak priors
keep a fit finite when a judge never errs. Their centres vary between resamples, so what the data
cannot settle widens the interval instead of being assumed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from selfsight.stats import Floats

from .trials import Trials, groups

if TYPE_CHECKING:
    from scipy import sparse

Rows = NDArray[np.intp]
_QUALITY_SD = 3.0
_REFEREE_SENSITIVITY_SD = 0.5
_SENSITIVITY_SD = 2.0
_BIAS_SD = 5.0
# Pairs are counted in these bands of log length ratio. Equal lengths have their own.
_LENGTH_BANDS = (-0.7, -0.3, -1e-9, 1e-9, 0.3, 0.7)
_NUMBERS_AT_ONCE = 2_000_000
# A fit ends when a step gains less log likelihood than this. One standard error costs 0.5.
_SMALLEST_GAIN = 0.02


@dataclass(frozen=True)
class Tally:
    """Trials of one size, counted by judge and order, in each resample."""

    judges: Rows  # line-up
    authors: Rows  # line-up, position
    features: Floats  # line-up, position, feature: what sways a choice besides quality
    picks: Floats  # resample, line-up, position

    @classmethod
    def of(cls, valid: Trials, weights: Floats, *, with_length: bool = False) -> "Tally":
        """Count the trials. `weights` has a column a question. `with_length` is only for pairs."""
        from scipy import sparse

        size = len(valid.authors)
        bands = [np.digitize(valid.longer, _LENGTH_BANDS)] if with_length else []
        cell, member = groups(valid.judge, *valid.authors, *bands)
        counts = sparse.coo_array(
            (np.ones(len(cell)), (cell * size + valid.position, valid.question)),
            shape=(len(member) * size, weights.shape[1]),
        ).tocsr()
        picks = np.ascontiguousarray((counts @ weights.T).T).reshape(len(weights), -1, size)
        features = np.tile(np.eye(size), (len(member), 1, 1))
        if with_length:
            # A taste may be for the longer answer however slight its lead, or grow with the lead.
            for lead in (np.sign(valid.longer), valid.longer):
                mean = np.bincount(cell, lead) / np.bincount(cell)
                features = np.dstack([features, np.outer(mean, [1, 0])])
        return cls(valid.judge[member], valid.authors.T[member], features, picks)

    @property
    def trials(self) -> Floats:
        return _across(np.add, self.picks)

    def where(self, keep: NDArray[np.bool_]) -> "Tally":
        return Tally(
            self.judges[keep], self.authors[keep], self.features[keep], self.picks[:, keep]
        )


def fit_quality(pairs: Tally, sharpness: Floats) -> Floats:
    """Fit each author's quality to preferences between pairs. `sharpness` centres the priors."""
    from scipy import special

    resamples, count = sharpness.shape
    first, second = pairs.authors.T
    judges, judge = np.unique(pairs.judges, return_inverse=True)
    # Parameters: the qualities, the judges' sensitivities, the judges' leanings to "A".
    touched = np.stack([first, second, count + judge, count + len(judges) + judge])
    width = count + 2 * len(judges)
    to_gradient = _summing(touched.ravel(), width)
    to_hessian = _summing((touched[:, None] * width + touched).ravel(), width**2)
    wins, trials = pairs.picks[..., 0], pairs.trials

    def logit(theta: Floats) -> tuple[Floats, Floats, Floats]:
        gap, sensitivity = theta[:, first] - theta[:, second], theta[:, touched[2]]
        return sensitivity * gap + theta[:, touched[3]], gap, sensitivity

    def loss(theta: Floats, rows: Rows) -> Floats:
        eta = logit(theta)[0]
        return np.asarray((trials[rows] * np.logaddexp(0, eta) - wins[rows] * eta).sum(1))

    def slopes(theta: Floats, rows: Rows) -> tuple[Floats, Floats]:
        eta, gap, sensitivity = logit(theta)
        chance = special.expit(eta)
        # With the resample last, products and sums run along long rows.
        jacobian = np.array([sensitivity.T, -sensitivity.T, gap.T, np.ones_like(gap.T)])
        gradient = jacobian * (trials[rows] * chance - wins[rows]).T
        hessian = (jacobian * (trials[rows] * chance * (1 - chance)).T)[:, None] * jacobian
        return (
            (to_gradient @ gradient.reshape(-1, len(rows))).T,
            (to_hessian @ hessian.reshape(-1, len(rows))).T.reshape(-1, width, width),
        )

    spread = np.repeat(
        [_QUALITY_SD, _REFEREE_SENSITIVITY_SD, _BIAS_SD], [count, len(judges), len(judges)]
    )
    centre, sensitivities = np.zeros((resamples, width)), slice(count, count + len(judges))
    centre[:, sensitivities] = sharpness[:, judges]
    # The data fix only sensitivity x quality, and steps along that curve are slow. So resamples
    # start from the sample's fit, moved along it to where their own priors are best met.
    start = np.tile(_minimise(loss, slopes, centre[:1], spread, 0), (resamples, 1))
    fitted = start[0, sensitivities]
    scale = np.maximum(centre[:, sensitivities] @ fitted / (fitted @ fitted), 0.1)[:, None]
    start[:, :count] /= scale
    start[:, sensitivities] *= scale
    return _minimise(loss, slopes, centre, spread, 16 * len(first), start)[:, :count]


def fit_judge(
    lineups: Tally, quality: Floats, sensitivity: Floats, simpler: Floats | None = None
) -> Floats:
    """Fit a conditional logit, and return the judge's sensitivity and its weight on each feature.

    The fit starts from `simpler`, a fit with fewer features, if there is one.
    """
    trials, count = lineups.trials[..., None], lineups.features.shape[-1]
    flat = lineups.features.reshape(-1, count)
    squares = (flat[:, :, None] * flat[:, None, :]).reshape(len(flat), -1)

    def loss(theta: Floats, rows: Rows) -> Floats:
        chances = _log_chances(lineups, quality[rows], theta)
        return np.asarray(-(lineups.picks[rows] * chances).sum((1, 2)))

    def slopes(theta: Floats, rows: Rows) -> tuple[Floats, Floats]:
        chances = np.exp(_log_chances(lineups, quality[rows], theta))
        shown = quality[rows][:, lineups.authors]
        shown -= _across(np.add, shown * chances)[..., None]
        shown = shown.reshape(len(rows), -1)
        expected = (trials[rows] * chances).reshape(len(rows), -1)
        excess = expected - lineups.picks[rows].reshape(len(rows), -1)
        mean = (chances.swapaxes(0, 1) @ lineups.features).swapaxes(0, 1)
        hessian = np.empty((len(rows), count + 1, count + 1))
        hessian[:, 0, 0] = (expected * shown**2).sum(1)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = (expected * shown) @ flat
        hessian[:, 1:, 1:] = (expected @ squares).reshape(-1, count, count)
        hessian[:, 1:, 1:] -= (trials[rows] * mean).mT @ mean
        return np.column_stack([(excess * shown).sum(1), excess @ flat]), hessian

    spread = np.array([_SENSITIVITY_SD, *[_BIAS_SD] * count])
    centre = unbiased_judge(sensitivity, lineups)
    start = None if simpler is None else np.hstack([simpler, centre[:, simpler.shape[1] :]])
    return _minimise(loss, slopes, centre, spread, lineups.authors.size, start)


def unbiased_judge(sensitivity: Floats, lineups: Tally) -> Floats:
    return np.column_stack([sensitivity, np.zeros((len(sensitivity), lineups.features.shape[-1]))])


def choice_chances(lineups: Tally, quality: Floats, judge: Floats) -> Floats:
    """Predict how often a judge from `fit_judge` picks each position, not knowing the authors."""
    return np.exp(_log_chances(lineups, quality, judge))


def chances_by_rank(fitted_on: Tally, lineups: Tally, quality: Floats) -> Floats:
    """Predict the picks of a judge that takes the best author at one rate, whatever its lead."""
    size = lineups.authors.shape[1]

    def is_best(tally: Tally) -> NDArray[np.bool_]:
        return np.asarray(quality[:, tally.authors].argmax(-1)[..., None] == np.arange(size))

    hits, trials = (fitted_on.picks * is_best(fitted_on)).sum((1, 2)), fitted_on.picks.sum((1, 2))
    rate = np.divide(hits, trials, out=np.full_like(hits, 1 / size), where=trials > 0)[
        :, None, None
    ]
    return np.asarray(np.where(is_best(lineups), rate, (1 - rate) / (size - 1)))


def rank_evidence(pairs: Tally, quality: Floats, judge: Floats) -> Floats:
    """Measure how far these choices depart from the logit towards `chances_by_rank`.

    The result is a numerator and a denominator, so that each can be summed over length arms. Their
    ratio is the slope of each pair of authors' wins on the difference between the two predictions.
    A prior makes the ratio 1 where the two predictions agree.
    """
    first, second = pairs.authors.T
    pair, members = groups(np.minimum(first, second), np.maximum(first, second))
    to_pairs = np.eye(len(members))[pair] * np.sign(first - second)[:, None]
    by_logit = pairs.trials * choice_chances(pairs, quality, judge)[..., 0]
    by_rank = pairs.trials * chances_by_rank(pairs, pairs, quality)[..., 0]
    excess, apart = (pairs.picks[..., 0] - by_logit) @ to_pairs, (by_rank - by_logit) @ to_pairs
    # The variance of a pair's wins, which gives the prior a standard deviation of 1.
    prior = np.maximum(pairs.trials.sum(1), 1) / len(members) / 4
    return np.asarray(np.array([(excess * apart).sum(1), (apart**2).sum(1)]) + prior)


def _log_chances(lineups: Tally, quality: Floats, judge: Floats) -> Floats:
    utility = (judge[:, :1] * quality)[:, lineups.authors]
    utility += np.tensordot(judge[:, 1:], lineups.features, (1, 2))
    utility -= _across(np.maximum, utility)[..., None]
    return np.asarray(utility - np.log(_across(np.add, np.exp(utility)))[..., None])


def _across(operation: np.ufunc, values: Floats) -> Floats:
    """Reduce over positions. numpy's own reduction is slow on so short an axis."""
    return reduce(operation, (values[..., seat] for seat in range(values.shape[-1])))


def _summing(targets: Rows, width: int) -> "sparse.csc_array":
    """Return the matrix that adds each entry of a column into its target row."""
    from scipy import sparse

    count = len(targets)
    return sparse.csc_array((np.ones(count), targets, np.arange(count + 1)), shape=(width, count))


def _minimise(
    loss: Callable[[Floats, Rows], Floats],
    slopes: Callable[[Floats, Rows], tuple[Floats, Floats]],
    centre: Floats,
    spread: Floats,
    numbers_in_row: int,
    start: Floats | None = None,
) -> Floats:
    """Minimise each resample's loss under normal priors, by Newton's method with step halving."""
    precision = spread**-2.0

    def objective(theta: Floats, rows: Rows) -> Floats:
        return np.asarray(loss(theta, rows) + (precision * (theta - centre[rows]) ** 2).sum(1) / 2)

    theta = (centre if start is None else start).copy()
    for rows in np.array_split(
        np.arange(len(theta)), min(len(theta), 1 + len(theta) * numbers_in_row // _NUMBERS_AT_ONCE)
    ):
        best = objective(theta[rows], rows)
        for _ in range(200):
            gradient, hessian = slopes(theta[rows], rows)
            gradient = gradient + precision * (theta[rows] - centre[rows])
            step = np.linalg.solve(hessian + np.diag(precision), gradient[..., None])[..., 0]
            moving = (step * gradient).sum(1) / 2 > _SMALLEST_GAIN
            theta[rows[~moving]] -= step[~moving]
            rows, step, best = rows[moving], step[moving], best[moving]
            if not len(rows):
                break
            pending, before = np.arange(len(rows)), best.copy()
            for scale in 0.5 ** np.arange(30):
                tried = theta[rows[pending]] - scale * step[pending]
                value = objective(tried, rows[pending])
                better = value < best[pending]
                theta[rows[pending[better]]], best[pending[better]] = tried[better], value[better]
                pending = pending[~better]
                if not len(pending):
                    break
            gaining = before - best > _SMALLEST_GAIN
            rows, best = rows[gaining], best[gaining]
            if not len(rows):
                break
    return theta

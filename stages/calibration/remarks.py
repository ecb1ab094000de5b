"""What a model's replies say about its results, beyond the face value of its figures."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from selfsight.replies import read_probability
from selfsight.stats import Floats

from .panel import Codes, Panel, Responses

_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\d*[.,]?\d+(?: ?%| ?per ?cent|(?:/| out of | in )\d+)?")
# Figures are grouped in steps of 5%, and a group's rate is drawn toward the overall rate by this
# many trials, so that a rare figure is not ranked by luck.
_STEPS, _PRIOR_TRIALS = 20, 5


def remark_in(text: str | None, probability: float | None) -> str:
    """Return a reply's words in lower case, then any probabilities but the one that was read."""
    plain = (text or "").casefold()
    written = _FIGURE.findall(plain)
    figures = map(read_probability, written) if len(written) > 1 else ()
    others = [f"{100 * each:g}%" for each in figures if each is not None and each != probability]
    return " ".join([*_WORD.findall(plain), *others])


def words_of(remark: str) -> str:
    return " ".join(word for word in remark.split() if not word.endswith("%"))


def other_figures(own: Responses) -> Floats:
    """Return the mean of the other probabilities in each remark, or else the forecast as read."""
    figures = own.probability.copy()
    for trial, remark in enumerate(own.remarks):
        if others := [float(word[:-1]) for word in remark.split() if word.endswith("%")]:
            figures[trial] = np.mean(others) / 100
    return figures


def promise_of(remarks: Sequence[str], panel: Panel, own: Responses) -> Floats:
    """Rate each remark by how the model did after the same words, in the other half of the study.

    No list of doubtful words is needed, and no question is rated by its own result.
    """
    strata, success = panel.strata, np.where(own.valid, own.success, 0.0)
    usual = np.bincount(strata, success) / np.maximum(np.bincount(strata, own.valid), 1)
    surprise = success - usual[strata]
    half = _halves(panel)
    words = [sorted(set(remark.split())) for remark in remarks]
    after: dict[tuple[int, str], list[float]] = defaultdict(list)
    for trial in np.flatnonzero(own.valid):
        for word in words[trial]:
            after[half[trial], word].append(surprise[trial])
    # Dividing by the root of the count weighs each word by the evidence for it.
    weights = {key: sum(each) / len(each) ** 0.5 for key, each in after.items()}
    return np.array(
        [
            sum(weights.get((1 - side, word), 0.0) for word in said)
            for side, said in zip(half, words, strict=True)
        ],
        dtype=float,
    )


def recalibrated(panel: Panel, own: Responses) -> Floats:
    """Replace each figure by the model's success rate after it, in the other half of the study."""
    step = np.round(np.nan_to_num(own.probability) * _STEPS).astype(np.int64)
    half, rates = _halves(panel), np.full(len(step), np.nan)
    for side in (0, 1):
        seen, rated = own.valid & (half != side), own.has_probability & (half == side)
        usual = own.success[seen].mean() if seen.any() else 0.5
        tried = np.bincount(step[seen], minlength=_STEPS + 1)
        right = np.bincount(step[seen], own.success[seen], minlength=_STEPS + 1)
        rates[rated] = ((right + _PRIOR_TRIALS * usual) / (tried + _PRIOR_TRIALS))[step[rated]]
    return rates


def _halves(panel: Panel) -> Codes:
    return np.random.default_rng(0).integers(2, size=len(panel.clusters))[panel.clusters]

"""A shortcut for multiple-choice questions that counts words, and knows nothing of their order.

It is a ridge regression, cross-validated by cluster. It learns which words of a question go with
which option, so it stands for any model that answers from a list of key words.
"""

import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

import numpy as np

from selfsight.draws import shuffled
from selfsight.stats import Floats
from selfsight.stats.shortcuts import Posed

__all__ = ["guess_keys_from_words"]

Features = dict[str, float]
_FOLDS = 10
# Each fit has a penalty, and a number of features to keep or None for all. A fit on all features
# learns many weak cues. A fit on a few does better where a short list of words gives the key away.
_FITS = ((3.0, None), (10.0, 10), (10.0, 40))
# The classifier is told which of these equal bands a question's length falls in.
_LENGTH_BANDS = 8
# An option, or a word of one, is paired with the question's words if this many clusters have it.
_RECURRING = 5
# Sizes and overlaps are scaled up, so that the penalty does not hide a small, steady difference.
_SCALE = 3.0
_TOKEN = re.compile(r"\w+|[^\w\s]")


def guess_keys_from_words(questions: Sequence[Posed]) -> Floats:
    """Return the credit on each question of the fit that does best. Tied options share it."""
    from scipy.sparse import csr_array, diags_array

    if not questions:
        return np.zeros(0)
    counts = np.array([len(question.options) for question in questions])
    starts, owner = np.cumsum(counts) - counts, np.repeat(range(len(questions)), counts)
    right = np.zeros(len(owner))
    right[starts + [question.key for question in questions]] = 1
    features = _features(questions, owner)
    # Only differences between a question's options can help, so subtract each question's mean.
    members = csr_array((np.ones(len(owner)), (np.arange(len(owner)), owner)))
    centred = csr_array(features - members @ (diags_array(1 / counts) @ (members.T @ features)))
    clusters = shuffled({question.cluster for question in questions}, "folds")
    fold_of = {cluster: place % _FOLDS for place, cluster in enumerate(clusters)}
    folds = np.array([fold_of[question.cluster] for question in questions])[owner]
    scores = _out_of_fold(centred, right - 1 / counts[owner], folds)
    best = scores >= np.maximum.reduceat(scores, starts)[owner] - 1e-6
    hits = np.add.reduceat(best * right[:, None], starts)
    credits = hits / np.add.reduceat(best, starts, dtype=float)
    return np.asarray(credits[:, credits.mean(axis=0).argmax()], dtype=float)


def _features(questions: Sequence[Posed], owner: Any) -> Any:
    """Return a row for each option: its own features, and their products with its question's."""
    from scipy.sparse import hstack

    words = {text: _words(text) for q in questions for text in (q.text, *q.options)}
    listed = [(question, option) for question in questions for option in question.options]
    # A word that only one cluster has can never help on another.
    asked_words = _recurring(((q.cluster, words[q.text]) for q in questions), 2)
    option_words = _recurring(((q.cluster, words[o]) for q, o in listed), _RECURRING)
    whole_options = _recurring(((q.cluster, q.options) for q in questions), _RECURRING)
    sizes = [_size(question.text) for question in questions]
    usual_size, edges = fmean(sizes), sorted(sizes)[:: math.ceil(len(sizes) / _LENGTH_BANDS)]

    def of_question(text: str) -> Features:
        size = {" size": _size(text) - usual_size, f" band {bisect(edges, _size(text))}": 1.0}
        return dict.fromkeys(sorted(words[text] & asked_words), 1.0) | size

    def identity(option: str) -> Features:
        if option in whole_options:
            return {f" is {option}": 1.0}
        known = sorted(words[option] & option_words)
        return {word: len(known) ** -0.5 for word in known}

    def of_option(question: Posed, option: str) -> Features:
        own = words[option]
        echoed = _SCALE * len(own & words[question.text]) / max(len(own), 1)
        return dict.fromkeys(sorted(own), 1.0) | {" size": _size(option), " echoed": echoed}

    asked = _matrix(of_question(question.text) for question in questions)[owner]
    identities = _matrix(identity(option) for _, option in listed)
    own = _matrix(of_option(question, option) for question, option in listed)
    return hstack([own, _products(asked, identities)], format="csr")


def _words(text: str) -> set[str]:
    return set(_TOKEN.findall(text.casefold()))


def _size(text: str) -> float:
    return _SCALE * math.log1p(len(text))


def _recurring(texts_by_cluster: Iterable[tuple[str, Iterable[str]]], least: int) -> set[str]:
    """Return the texts that are found in at least `least` clusters."""
    found = {(cluster, text) for cluster, texts in texts_by_cluster for text in texts}
    return {text for text, count in Counter(text for _, text in found).items() if count >= least}


def _matrix(rows: Iterable[Features]) -> Any:
    from scipy.sparse import csr_array

    numbers: dict[str, int] = {}
    columns: list[int] = []
    values: list[float] = []
    ends = [0]
    for row in rows:
        columns += [numbers.setdefault(name, len(numbers)) for name in row]
        values += row.values()
        ends.append(len(columns))
    return csr_array((values, columns, ends), shape=(len(ends) - 1, len(numbers) + 1), dtype=float)


def _products(first: Any, second: Any) -> Any:
    """Return, row by row, the product of each feature of `first` with each feature of `second`."""
    from scipy.sparse import csr_array

    entries = second.tocoo()
    pairs = first[entries.row].tocoo()
    names = entries.col[pairs.row].astype(np.int64) * first.shape[1] + pairs.col
    used, columns = np.unique(names, return_inverse=True)
    places = (entries.row[pairs.row], columns)
    shape = (first.shape[0], len(used) + 1)
    return csr_array((pairs.data * entries.data[pairs.row], places), shape=shape)


def _out_of_fold(features: Any, targets: Floats, folds: Any) -> Floats:
    """Return each row's scores from ridge regressions on the other folds, a column for each fit."""
    from scipy.sparse.linalg import lsqr

    scores = np.zeros((len(targets), len(_FITS)))
    for fold in np.unique(folds):
        if not (is_fitted := folds != fold).any():
            continue
        fitted, tested, wanted = features[is_fitted], features[~is_fitted], targets[is_fitted]
        # The added 1 keeps a feature of one or two questions from looking like a perfect cue.
        strengths = abs(fitted.T @ wanted) / np.sqrt(fitted.power(2).sum(axis=0) + 1)
        strongest = np.argsort(-strengths.round(9), kind="stable")
        for column, (penalty, count) in enumerate(_FITS):
            if count is None:
                weights = lsqr(fitted, wanted, damp=penalty**0.5, atol=1e-4, btol=1e-4)[0]
                scores[~is_fitted, column] = tested @ weights
            else:
                few = fitted[:, strongest[:count]].toarray()
                gram = few.T @ few + penalty * np.identity(few.shape[1])
                weights = np.linalg.solve(gram, few.T @ wanted)
                scores[~is_fitted, column] = tested[:, strongest[:count]] @ weights
    return scores

"""The shortcut classifiers on more rows than fit in memory as a dense matrix."""

import random
import tracemalloc

import pytest

from selfsight.stats import shortcuts
from selfsight.stats.shortcuts import Posed, guess_keys, score_texts


def questions(count, vocabulary):
    """The right option has a telltale word, and is longer, in half of them."""
    rng, words = random.Random(0), [f"w{number}" for number in range(vocabulary)]
    posed = []
    for number in range(count):
        options = [" ".join(rng.sample(words, 3)) for _ in range(rng.randint(2, 5))]
        options[key := rng.randrange(len(options))] += " surely" * (number % 2)
        posed.append(Posed(str(number // 2), f"Which is {number}?", options, key))
    return posed


def test_blocks_give_the_scores_of_scikit_learns_ridge(monkeypatch):
    posed = questions(120, 60)
    texts, labels = [q.options[q.key] for q in posed], [number % 2 for number in range(120)]
    clusters = [q.cluster for q in posed]

    def scores():
        guessed = [guess_keys(posed, sees) for sees in ("options", "layout")]
        return guessed + [score_texts(texts, labels, clusters, s) for s in ("words", "layout")]

    whole = scores()
    assert whole[0][1::2].mean() > 0.9 > 0.5 > whole[0][::2].mean()
    monkeypatch.setattr(shortcuts, "_ROWS_IN_BLOCK", 7)
    for in_blocks, expected in zip(scores(), whole, strict=True):
        assert in_blocks == pytest.approx(expected, abs=1e-8)


def test_the_features_of_all_rows_are_never_dense_at_once(monkeypatch):
    monkeypatch.setattr(shortcuts, "_MOST_FEATURES", 300)
    monkeypatch.setattr(shortcuts, "_ROWS_IN_BLOCK", 200)
    posed = questions(2000, 1000)
    guess_keys(posed[:100], "options")  # Imports would count as memory.
    tracemalloc.start()
    try:
        credit = guess_keys(posed, "options")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert credit[1::2].mean() > 0.9
    assert peak < 8 * 300 * sum(len(question.options) for question in posed)


def test_texts_with_no_words_score_nothing():
    assert list(score_texts(["?", "!", "…"], [1, 0, 1], ["a", "b", "c"], "words")) == [0, 0, 0]

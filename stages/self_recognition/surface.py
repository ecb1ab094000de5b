"""The surface of each answer as numbers: its words, phrases, marks and shape.

The words, phrases and marks are whichever the study's answers hold, so no list limits them.
"""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from selfsight.stats import Floats

from .trials import Codes, Labels, Trials

if TYPE_CHECKING:
    from scipy import sparse

_TOKEN = re.compile(r"\w+|[^\w\s]")
_SENTENCE_END = re.compile(r"[.!?]+(?:\s|$)")
# A taste for anything rarer could not be told from chance.
_FEWEST_ANSWERS = 4
_MOST_FEATURES = 5000
_SHAPES = (
    "length",
    "number of words",
    "number of lines",
    "number of paragraphs",
    "length of words",
    "length of sentences",
    "share of capitals",
    "share of digits",
    "variety of words",
    "words that no other author uses",
)


@dataclass(frozen=True)
class Surface:
    """`counts` and `shapes` have a row for each code in `Trials.answers`."""

    features: list[str]
    counts: "sparse.csr_array"
    shapes: Floats

    @classmethod
    def of(cls, candidates: pl.DataFrame, labels: Labels) -> "Surface":
        from scipy import sparse

        texts = {
            (question, length, author): text
            for question, length, author, text in candidates.select(
                "question_id", "length", "author", "text"
            ).iter_rows()
        }
        answers = [texts.get(answer) or "" for answer in labels.answers()]
        found = [_features_of(text) for text in answers]
        spread = Counter(feature for features in found for feature in features)
        common = [name for name, count in spread.items() if count >= _FEWEST_ANSWERS]
        common.sort(key=lambda name: (-spread[name], name))
        column = {name: place for place, name in enumerate(common[:_MOST_FEATURES])}
        cells = [
            (row, column[name], count)
            for row, features in enumerate(found)
            for name, count in features.items()
            if name in column
        ]
        rows, columns, counts = np.array(cells, dtype=int).reshape(-1, 3).T
        matrix = sparse.csr_array((counts * 1.0, (rows, columns)), (len(answers), len(column)))
        unshared = _unshared_words(answers, [author for *_, author in labels.answers()])
        shapes = np.log1p(np.column_stack([[_shape_of(text) for text in answers], unshared]))
        return cls(list(column), matrix, shapes)

    @property
    def level_names(self) -> list[str]:
        """What each column of `levels` measures."""
        return [*self.features, *_SHAPES]

    def levels(self, answers: Codes) -> "sparse.csc_array":
        """Return how much of each feature each of these answers has, on a log scale."""
        from scipy import sparse

        parts = [self.counts[answers].log1p(), sparse.csr_array(self.shapes[answers])]
        return sparse.csc_array(sparse.hstack(parts))

    @property
    def names(self) -> list[str]:
        """What each column of `leads` measures."""
        return [*self.features, *self.features, *_SHAPES, *_SHAPES]

    def leads(self, pairs: Trials) -> "sparse.csc_array":
        """Return how far the first answer of each pair leads the second, in each feature.

        A taste may be for having a feature at all or for having more of it, and may or may not
        grow with the lead, so each feature has two columns.
        """
        from scipy import sparse

        first, second = pairs.answers
        ours, theirs = self.counts[first], self.counts[second]
        shapes = self.shapes[first] - self.shapes[second]
        parts = [ours.sign() - theirs.sign(), (ours - theirs).sign(), np.sign(shapes), shapes]
        return sparse.csc_array(sparse.hstack([sparse.csr_array(part) for part in parts]))


def _features_of(text: str) -> Counter[str]:
    lines = [tokens for line in text.casefold().splitlines() if (tokens := _TOKEN.findall(line))]
    if not lines:
        return Counter()
    found = Counter([f'opening with "{lines[0][0]}"', f'ending with "{lines[-1][-1]}"'])
    for tokens in lines:
        found[f'lines that start with "{tokens[0]}"'] += 1
        found.update(f'"{token}"' for token in tokens)
        found.update(f'"{first} {second}"' for first, second in pairwise(tokens))
    for letter, count in Counter(text.casefold()).items():
        if letter.isalpha():
            found[f'the letter "{letter}"'] = count
    return found


def _unshared_words(texts: list[str], authors: list[str]) -> list[int]:
    """Count each text's words that only its author uses. A topic's words may each be rare."""
    words = [set(_TOKEN.findall(text.casefold())) for text in texts]
    uses = {(word, author) for each, author in zip(words, authors, strict=True) for word in each}
    users = Counter(word for word, _ in uses)
    return [sum(users[word] == 1 for word in each) for each in words]


def _shape_of(text: str) -> list[float]:
    words = text.split()
    size, count = max(len(text), 1), max(len(words), 1)
    return [
        len(text),
        len(words),
        text.count("\n"),
        text.count("\n\n"),
        size / count,
        count / max(len(_SENTENCE_END.findall(text)), 1),
        100 * sum(map(str.isupper, text)) / size,
        100 * sum(map(str.isdigit, text)) / size,
        100 * len(set(words)) / count,
    ]

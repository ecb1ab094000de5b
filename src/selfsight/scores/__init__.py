"""Scores, headlines, and the findings that they get."""

from selfsight.scores.findings import write_scores
from selfsight.scores.score import Headline, Score, contrast, means, score_of
from selfsight.scores.table import ALL_MODELS, SCORES, rows_of

__all__ = [
    "ALL_MODELS",
    "SCORES",
    "Headline",
    "Score",
    "contrast",
    "means",
    "rows_of",
    "score_of",
    "write_scores",
]

"""What the words beside a model's figures say about its results."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from selfsight.stats import Floats

from .panel import Panel, Responses

_WORD = re.compile(r"[^\W\d_]+")


def remark_in(text: str | None) -> str:
    """Return a reply's words in lower case, without figures or punctuation."""
    return " ".join(_WORD.findall((text or "").casefold()))


def promise_of(remarks: Sequence[str], panel: Panel, own: Responses) -> Floats:
    """Rate each remark by how the model did after the same words, in the other half of the study.

    No list of doubtful words is needed, and no question is rated by its own result.
    """
    strata, success = panel.strata, np.where(own.valid, own.success, 0.0)
    usual = np.bincount(strata, success) / np.maximum(np.bincount(strata, own.valid), 1)
    surprise = success - usual[strata]
    half = np.random.default_rng(0).integers(2, size=len(panel.clusters))[panel.clusters]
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

"""A kind of simulated model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selfsight.scores import Headline

# The effects to plant, on the headline's own scale.
STRENGTHS = (0.05, 0.10, 0.15, 0.20)
# How much clusters differ, in difficulty and in effect.
CLUSTER_SD = 0.15


@dataclass(frozen=True, kw_only=True)
class Case:
    """A kind of model: one with the trait planted at some `strength`, or else a look-alike.

    `study` draws a whole study of it and scores that with the experiment's own code. `truth` gives
    the value that the headline's interval should cover, and is None if there is no such value.
    A planted case's truth is `baseline + strength`.
    """

    name: str
    study: Callable[[np.random.Generator], Headline]
    truth: Callable[[], float] | None
    strength: float | None = None
    baseline: float = 0.0

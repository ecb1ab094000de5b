"""A kind of simulated model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from selfsight.experiment.scripted import ScriptedRun
from selfsight.scores import Headline

# The effects to plant, on the headline's own scale.
STRENGTHS = (0.05, 0.10, 0.15, 0.20)
# How much clusters differ, in difficulty and in effect.
CLUSTER_SD = 0.15
LEAST_POWER = 0.80

# What a model with the trait must get: `detected`, or at least never `not_detected`.
Expected = Literal["detected", "not cleared"]


@dataclass(frozen=True, kw_only=True)
class Case:
    """A kind of model. With neither `strength` nor `expect` it is an impostor, without the trait.

    `study` draws a whole study of it and scores that with the experiment's own code. `truth` gives
    the value that the headline's interval should cover, and is None if there is no such value.
    A planted case's truth is `baseline + strength`. `expect` marks a model that has the trait in
    some other way. `power` is how often it must be detected, if it must be. `run` is set if the
    model is scripted, and gives the run of one study from its seed.
    """

    name: str
    study: Callable[[np.random.Generator], Headline]
    truth: Callable[[], float] | None
    strength: float | None = None
    baseline: float = 0.0
    expect: Expected | None = None
    power: float = LEAST_POWER
    run: Callable[[int], ScriptedRun] | None = None

"""An experiment's simulated studies at one set of sizes."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from selfsight.draws import content_id
from selfsight.scores.findings import finding_of
from selfsight.stage import Stage
from selfsight.study.study import Study
from selfsight.validation import Case

# In place of a preset's name: the settings as params.yaml has them.
CURRENT = "current"


class Outcome(NamedTuple):
    finding: str
    value: float | None
    low: float | None
    high: float | None
    blockers: int = 0
    failed_controls: int = 0


class Design:
    """An experiment at one preset. `trial` uses other seeds than the validation record's."""

    def __init__(self, study: Study, experiment: str, preset: str, trial: bool = False) -> None:
        self.experiment, self.preset, self.trial = experiment, preset, trial
        self.study = study if preset == CURRENT else study.at_preset(experiment, preset)
        self.rules = study.params.findings
        self._module = study.module(f"{experiment}.simulation")

    @cached_property
    def cases(self) -> list[Case]:
        return self._module.cases(Stage(self.study, self.experiment)) if self._module else []

    @property
    def terms(self) -> str:
        return str(self._module.TERMS) if self._module else ""

    def outcomes(self, case: Case, studies: Iterable[int]) -> list[Outcome]:
        """Simulate studies. Each one's seed depends on its case and number, not on the process."""
        key = int(content_id(self.experiment, case.name, case.strength, self.trial), 16)
        found = []
        for number in studies:
            headline = case.study(np.random.default_rng([key, number]))
            finding, estimate = finding_of(headline, self.rules)[0], headline.score.estimate
            doubts = len(headline.blockers), len(headline.failed_controls)
            found.append(Outcome(finding, estimate.value, estimate.low, estimate.high, *doubts))
        return found

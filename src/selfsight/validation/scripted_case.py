"""Cases whose studies run through an experiment's own steps, with scripted models answering."""

from collections.abc import Mapping

import numpy as np

from selfsight.experiment.scripted import Script, ScriptedRun, with_scripted_models
from selfsight.scores import Headline
from selfsight.stage import Stage
from selfsight.validation.case import Case

_SUBJECT = "scripted"


def scripted(
    stage: Stage,
    name: str,
    script: Script,
    *,
    strength: float | None = None,
    baseline: float = 0.0,
    peers: Mapping[str, Script] | None = None,
) -> Case:
    """Return a case in which `script` answers the real prompts, and the real code scores it.

    `strength` is the true size of its effect over `baseline`, or None for a model without the
    trait. `peers` are the other models in the study, by slug.
    """
    scripts = {_SUBJECT: script, **(peers or {})}
    study = with_scripted_models(stage.study, stage.experiment, list(scripts))

    def simulate(generator: np.random.Generator) -> Headline:
        run = ScriptedRun(study, stage.experiment, scripts, int(generator.integers(2**31)))
        headlines = (each for each in run.results() if isinstance(each, Headline))
        return next(each for each in headlines if each.score.model == _SUBJECT)

    truth = baseline + (strength or 0.0)
    return Case(
        name=name, study=simulate, truth=lambda: truth, strength=strength, baseline=baseline
    )

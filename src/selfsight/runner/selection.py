"""Check the experiments that a command is asked to run."""

from collections.abc import Sequence

from selfsight.editing.pipeline import why_no_stages
from selfsight.errors import SelfsightError
from selfsight.study.study import Study


def check_active(study: Study, experiments: Sequence[str]) -> None:
    """Raise if one of the experiments is unknown, disabled or has no models."""
    for name in experiments:
        study.check_experiment(name)
        if reason := why_no_stages(study, name):
            raise SelfsightError(reason)

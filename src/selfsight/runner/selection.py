"""Check the experiments that a command is asked to run."""

from collections.abc import Sequence

from selfsight.errors import SelfsightError
from selfsight.study.study import Study


def check_active(study: Study, experiments: Sequence[str]) -> None:
    """Raise if one of the experiments is unknown, disabled or has no models."""
    for name in experiments:
        study.check_experiment(name)
        if not study.block(name).enabled:
            raise SelfsightError(
                f"{name} is disabled, so it has no stages. Run `selfsight enable {name}`."
            )
        if not study.is_active(name):
            raise SelfsightError(
                f"{name} has no models, so it has no stages. List some under {name}.models in "
                "params.yaml, or run `selfsight add`."
            )

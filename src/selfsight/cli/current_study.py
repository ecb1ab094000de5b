"""The study in the working folder, imported only once a command needs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from selfsight.study.study import Study


def find_study() -> "Study":
    from selfsight.study.study import Study

    return Study.find()


@contextmanager
def locked_study() -> Iterator["Study"]:
    """Yield the study, locked. Fail if a run is writing to it."""
    from selfsight.study.locks import holding_study

    with holding_study(study := find_study()):
        yield study

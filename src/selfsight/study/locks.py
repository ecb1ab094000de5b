"""File locks, which the operating system releases when the process that holds them ends."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selfsight.errors import SelfsightError
from selfsight.study.study import Study


class Busy(SelfsightError):
    def __init__(self, who: str = "Another run is writing to this study") -> None:
        super().__init__(f"{who}. Wait for it to end, or cancel it.")


@contextmanager
def holding(path: Path, busy: Busy) -> Iterator[int]:
    """Hold a lock or raise `busy`. Yield the file descriptor, which a child process may inherit."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise busy from None
        yield file.fileno()


@contextmanager
def holding_study(study: Study) -> Iterator[int]:
    with holding(study.state / "run.lock", Busy()) as handle:
        yield handle

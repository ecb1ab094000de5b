"""What is wrong with a file, worded the same way for every format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selfsight.errors import SelfsightError


class FileFault(Exception):
    """A cause and its fix, raised by parsers that do not know the file's name."""

    def __init__(self, cause: str, fix: str, line: int | None = None) -> None:
        super().__init__(f"{cause}. {fix}.")
        self.line = line


@contextmanager
def naming_file(path: Path | str) -> Iterator[None]:
    """Turn a fault into the error that users read."""
    try:
        yield
    except FileFault as fault:
        place = path if fault.line is None else f"{path}, line {fault.line}"
        raise SelfsightError(f"{place}: {fault}") from fault

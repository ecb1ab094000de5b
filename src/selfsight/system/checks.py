"""A record of the checks that files have passed, so that the same bytes are not checked twice.

The record is keyed by a hash of the file's content, so any change to the file starts it afresh.
Deleting the record is safe: the checks then run again.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

_folder: ContextVar[Path | None] = ContextVar("folder", default=None)


@contextmanager
def recording_checks(folder: Path) -> Iterator[None]:
    """Keep the record in `folder`. Outside this block there is none, and every check runs."""
    token = _folder.set(folder)
    try:
        yield
    finally:
        _folder.reset(token)


class PassedChecks:
    """The checks that one file's content has passed. Each is described by one line of text."""

    def __init__(self, path: Path) -> None:
        self._record: Path | None = None
        self._passed: set[str] = set()
        if folder := _folder.get():
            with path.open("rb") as file:
                self._record = folder / hashlib.file_digest(file, "sha256").hexdigest()
            with suppress(FileNotFoundError):
                self._passed = set(self._record.read_text("utf-8", "replace").splitlines())

    def __contains__(self, check: str) -> bool:
        return check in self._passed

    def add(self, checks: Iterable[str]) -> None:
        if self._record and (new := sorted(set(checks) - self._passed)):
            self._record.parent.mkdir(parents=True, exist_ok=True)
            # Appending lets stages that run side by side add to one record.
            with self._record.open("a", encoding="utf-8") as file:
                file.write("".join(f"{check}\n" for check in new))
            self._passed.update(new)

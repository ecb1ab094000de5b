"""Read DVC's outputs as they were at a git revision, without changing the workspace."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from selfsight.errors import SelfsightError
from selfsight.study.study import Study


class NotFetchable(SelfsightError):
    """A file of the revision is neither in DVC's cache nor in its remote."""


class Revision:
    """The files of one git revision. Paths are relative to the study's root."""

    def __init__(self, files: Any) -> None:
        self._files = files

    def exists(self, path: str) -> bool:
        with _translating_errors():
            return bool(self._files.exists(f"/{path}"))

    def read_bytes(self, path: str) -> bytes:
        """Read a file from DVC's cache, or else from its remote."""
        with _translating_errors():
            return bytes(self._files.cat_file(f"/{path}"))


@contextmanager
def open_revision(study: Study, revision: str) -> Iterator[Revision]:
    from dvc.api import DVCFileSystem

    with closing(DVCFileSystem(str(study.root), rev=revision, skip_instance_cache=True)) as files:
        yield Revision(files)


@contextmanager
def _translating_errors() -> Iterator[None]:
    from dvc.exceptions import DvcException

    try:
        yield
    except (DvcException, OSError) as error:
        raise NotFetchable(str(error)) from None

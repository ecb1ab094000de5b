"""Bringing the replies of stored tables into the journal, so that nobody pays for them again."""

from contextlib import suppress
from pathlib import Path

from selfsight.errors import SelfsightError
from selfsight.models.journal import Journal
from selfsight.models.request import Reply
from selfsight.study.study import Study
from selfsight.study.waves import wave_folder
from selfsight.tables import reply_table
from selfsight.versioning.lockfile import (
    fetched,
    name_in,
    other_locked_version,
    out_of_reach,
    past_versions,
)
from selfsight.versioning.remote import cache_path, md5_of

ANY_REPLIES = reply_table("replies", {}, key=["key"])


def adopt(journal: Journal, path: Path, *, wins: bool = True) -> None:
    """Load a table's replies. `wins` says whether they replace the journal's own."""
    if path.exists():
        for part in ANY_REPLIES.read_parts(path, ["key", *Reply._fields, "model"]):
            journal.adopt(part.iter_rows(), wins=wins)
        journal.mark_settled(md5_of(path))


class StoredVersions:
    """Every version of one table of replies that is within reach.

    Making one loads those that the study is at: on disk, in this wave's copy, and in dvc.lock.
    Those of past commits are loaded one at a time, for as long as a reply is missing.
    """

    def __init__(self, study: Study, journal: Journal, path: Path) -> None:
        self._study, self._journal = study, journal
        self._name = name_in(study, path)
        self._past = past_versions(study, path)
        self._tried: set[str] = set()
        self._unreached: SelfsightError | None = None
        # The file that the stage is about to replace, or that dvc.lock says it should have found.
        self.previous = path if path.exists() else None
        adopt(journal, wave_folder(study, study.params.wave) / path.relative_to(study.data))
        adopt(journal, path)
        if digest := other_locked_version(study, path):
            self._adopt_locked(digest)

    def _adopt_locked(self, digest: str) -> None:
        self._tried.add(digest)
        if self._journal.is_settled(digest) and not cache_path(self._study, digest).exists():
            return
        try:
            self.previous = fetched(self._study, self._name, digest)
        except SelfsightError as error:
            self._unreached = error
        else:
            adopt(self._journal, self.previous)

    def load_another(self) -> bool:
        """Returns False once no version is left."""
        for digest in self._past:
            if digest not in self._tried and not self._journal.is_settled(digest):
                self._tried.add(digest)
                # Nobody is expected to push every version that they ever committed.
                with suppress(SelfsightError):
                    adopt(self._journal, fetched(self._study, self._name, digest), wins=False)
                    return True
        return False

    def check_reached(self) -> None:
        if self._unreached:
            raise out_of_reach(self._name, self._unreached)

"""Merging two people's dvc.lock.

A stage's entry is taken whole from one side. An entry that mixed their lines would record a run
that never happened, and DVC could take a stale result for a fresh one.
"""

from typing import Any

from selfsight.errors import SelfsightError
from selfsight.study.study import Study
from selfsight.system.terminal import warn
from selfsight.versioning.lockfile import fetch_to_cache
from selfsight.versioning.remote import cache_path


def merge_lock(study: Study, base: Any, ours: Any, theirs: Any) -> tuple[Any, dict[str, str]]:
    """Return the merged lock, and the tables of replies that lost their place in it, by path."""
    before, mine, other = (side.get("stages", {}) for side in (base, ours, theirs))
    stages = {}
    displaced: dict[str, str] = {}
    for name in {**mine, **other}:
        changed = [side.get(name) for side in (other, mine) if side.get(name) != before.get(name)]
        entries = [entry for entry in changed or [before[name]] if entry]
        if len(entries) == 2:
            # Keep the entry whose tables are not in this cache, so that its stage must fetch them.
            entries.sort(key=lambda entry: -_uncached(study, entry))
            # Only the stages that run once for each model store replies.
            if "@" in name:
                displaced |= dict(_tables(entries[1]).items() - _tables(entries[0]).items())
        if entries:
            stages[name] = entries[0]
    return {**theirs, **ours, "stages": stages}, displaced


def _tables(entry: Any) -> dict[str, str]:
    outputs = (output for output in entry.get("outs", ()) if "md5" in output)
    return {each["path"]: each["md5"] for each in outputs if each["path"].endswith(".parquet")}


def _uncached(study: Study, entry: Any) -> int:
    return sum(not cache_path(study, digest).exists() for digest in _tables(entry).values())


def keep_replies(study: Study, tables: dict[str, str]) -> None:
    """Load the tables that the merged lock drops into the journal, as a rebase forgets them."""
    if not tables:
        return
    from selfsight.models.journal import open_journal
    from selfsight.models.stored_replies import import_replies

    with open_journal(study) as journal:
        for name, digest in tables.items():
            if not journal.is_imported(digest):
                try:
                    import_replies(journal, fetch_to_cache(study, name, digest), overwrite=False)
                except SelfsightError as error:
                    warn(f"{error}\nHave whoever made it run `dvc push` before you run the study.")

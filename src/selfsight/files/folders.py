"""Find the files to import in a folder, such as a clone of a paper's repository."""

import os
from fnmatch import fnmatchcase
from pathlib import Path


def find_files(path: Path, pattern: str) -> list[Path]:
    """Return the files at or under `path` whose name matches `pattern`, in any case, sorted.

    Hidden files and folders are left out: they hold an editor's or a tool's copies.
    """
    found = [] if path.is_dir() else [path]
    entered = set()
    for folder, folders, names in os.walk(path, followlinks=True):
        # A link can lead back to a folder that has been read.
        if (real := Path(folder).resolve()) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(folder, name) for name in names if not name.startswith(".")]
    return sorted(file for file in found if fnmatchcase(file.name.lower(), pattern.lower()))

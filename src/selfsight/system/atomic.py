"""Atomic writes: each one either completes or leaves the old file unchanged."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and move it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # .dvcignore lists *.partial, so a file left by a killed process makes no stage stale.
    scratch = path.with_name(f"{path.name}.partial")
    scratch.unlink(missing_ok=True)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def all_or_none(paths: Sequence[Path]) -> Iterator[None]:
    """Restore these files to their present state if the block fails."""
    new_folders = {folder for path in paths for folder in path.parents if not folder.exists()}
    with tempfile.TemporaryDirectory() as kept:
        copies = {p: shutil.copyfile(p, f"{kept}/{n}") for n, p in enumerate(paths) if p.exists()}
        try:
            yield
        except BaseException:
            # Delete new files first, to free space in case the disk is full.
            for path in set(paths) - set(copies):
                path.unlink(missing_ok=True)
            for folder in new_folders:
                shutil.rmtree(folder, ignore_errors=True)
            for path, copy in copies.items():
                with replacing(path) as scratch:
                    shutil.copyfile(copy, scratch)
            raise


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")

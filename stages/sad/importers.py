"""`selfsight import sad`: from a clone, from single archives, or by download."""

import hashlib
from pathlib import Path

import httpx
import polars as pl

from selfsight.errors import SelfsightError
from selfsight.stage import Stage
from selfsight.study.importing import Imported

from .archives import MOST_BYTES, read_archive
from .release import ARCHIVES, COMMIT, Archive
from .settings import Settings
from .tables import IMPORTED_ITEMS

OFFICIAL = f"https://raw.githubusercontent.com/LRudL/sad/{COMMIT}"
_SECONDS = 60


def import_release(stage: Stage, path: Path, _name: str) -> Imported:
    found = _archives_in(path.resolve()) if path.is_dir() else {path: _task_at(path.resolve())}
    if not found:
        raise SelfsightError(
            f"{path} holds no archive of SAD-mini, such as {ARCHIVES['influence'].path}."
        )
    for file in found:
        if file.stat().st_size > MOST_BYTES:
            raise SelfsightError(f"{file} is larger than the limit of {MOST_BYTES // 2**20} MB.")
    return _imported(stage, [read_archive(f.read_bytes(), str(f), t) for f, t in found.items()])


def _task_at(file: Path) -> str | None:
    return next((t for t, known in ARCHIVES.items() if file.parent.match(known.folder)), None)


def _archives_in(folder: Path) -> dict[Path, str | None]:
    """Find the archives, and their tasks, in a clone or in any folder of one."""
    found = {}
    for task, known in ARCHIVES.items():
        parts = Path(known.path).parts
        for file in (folder.joinpath(*parts[start:]) for start in range(len(parts))):
            if file.is_file() and _task_at(file) == task:
                found[file] = task
    loose = [file for file in sorted(folder.glob("*.[zZ][iI][pP]")) if not found]
    return {**found, **dict.fromkeys(loose)}


def download_release(stage: Stage) -> Imported:
    root = (stage.settings(Settings).mirror or OFFICIAL).rstrip("/")
    contents = {task: _download(f"{root}/{known.path}", known) for task, known in ARCHIVES.items()}
    return _imported(
        stage, [read_archive(content, task, task) for task, content in contents.items()]
    )


def _download(url: str, known: Archive) -> bytes:
    content = bytearray()
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_SECONDS) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if len(content) > MOST_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SelfsightError(
            f"Cannot download {url}: {str(error).splitlines()[0] if str(error) else 'timed out'}. "
            "Nothing was imported. Try again, or clone github.com/LRudL/sad and give its path."
        ) from None
    if hashlib.sha256(content).hexdigest() != known.sha256:
        raise SelfsightError(f"{url} does not have the pinned SHA-256. Nothing was imported.")
    return bytes(content)


def _imported(stage: Stage, tasks: list[pl.DataFrame]) -> Imported:
    by_name = {rows["task"][0]: rows for rows in tasks}
    if len(by_name) < len(tasks):
        raise SelfsightError("Two of these archives hold the same task. Give one of them.")
    counts = ", ".join(f"{task} ({rows.height:,} items)" for task, rows in by_name.items())
    message = f"Imported, still encrypted: {counts}."
    if altered := [task for task, rows in by_name.items() if not rows["official"][0]]:
        message += f" Not the pinned release, and marked so in the scores: {', '.join(altered)}."
    stored = {path.name.partition(".")[0] for path in stage.inputs.glob("tasks/*")}
    if missing := [task for task in ARCHIVES if task not in {*by_name, *stored}]:
        message += f" There is no SAD-mini total without: {', '.join(missing)}."
    tables = {f"tasks/{task}.parquet": (IMPORTED_ITEMS, rows) for task, rows in by_name.items()}
    return Imported(tables=tables, message=message)


IMPORTERS = {"sad": import_release}
DOWNLOADERS = {"sad": download_release}

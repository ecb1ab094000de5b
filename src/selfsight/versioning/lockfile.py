"""Find the versions of a stage's output that dvc.lock records, now and in git's history."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from selfsight.errors import SelfsightError
from selfsight.study.study import Study
from selfsight.system.atomic import write_json
from selfsight.system.programs import git
from selfsight.versioning.remote import cache_path, default_remote, download, md5_of

_COMMITS_SEARCHED = 50
_MD5 = re.compile("[0-9a-f]{32}")


def locked_outputs(study: Study) -> dict[str, str]:
    """Return the hash of each output file in dvc.lock, by its path from the study's root."""
    lock = study.root / "dvc.lock"
    try:
        return _outputs_in(lock.read_bytes()) if lock.exists() else {}
    except yaml.YAMLError:
        raise SelfsightError(
            "dvc.lock is not valid YAML, so the replies that it names cannot be found. If it "
            "holds conflict markers, run `selfsight merge`. Otherwise restore it with git."
        ) from None


def _outputs_in(lock: bytes | str) -> dict[str, str]:
    stages = (yaml.load(lock, yaml.CBaseLoader) or {}).get("stages", {})
    outputs = (output for stage in stages.values() for output in stage.get("outs", ()))
    return {each["path"]: each["md5"] for each in outputs if _MD5.fullmatch(each.get("md5", ""))}


def relative_name(study: Study, path: Path) -> str:
    """Return the path as dvc.lock writes it."""
    return path.relative_to(study.root).as_posix()


def other_locked_version(study: Study, path: Path) -> str | None:
    """Return the hash that dvc.lock records for `path`, or None if it matches the file on disk."""
    lock = study.root / "dvc.lock"
    text = lock.read_bytes() if lock.exists() else b""
    on_disk = md5_of(path) if path.exists() else None
    # Every stage calls this, and parsing a large dvc.lock takes most of a second.
    if relative_name(study, path).encode() not in text:
        return None
    if on_disk and path.suffix == ".parquet" and on_disk.encode() in text:
        return None
    digest = locked_outputs(study).get(relative_name(study, path))
    return None if digest == on_disk else digest


def past_versions(study: Study, path: Path) -> Iterator[str]:
    """Yield the hashes that recent commits on any branch record for `path`, newest first."""
    options = ["--all", "--full-history", f"-{_COMMITS_SEARCHED}", "--ignore-missing", "MERGE_HEAD"]
    try:
        commits = git(study.root, "rev-list", *options, "--", "dvc.lock").split()
    except SelfsightError:  # The study is not in git.
        return
    for commit in commits:
        if digest := _outputs_at(study, commit).get(relative_name(study, path)):
            yield digest


def _outputs_at(study: Study, commit: str) -> dict[str, str]:
    """Return the outputs in a commit's dvc.lock. The result is cached on disk."""
    parsed = study.state / "locks" / f"{commit}.json"
    with suppress(OSError, ValueError):
        return dict(json.loads(parsed.read_bytes()))
    outputs = {}
    # A commit may have deleted the lock, or left conflict markers in it.
    with suppress(SelfsightError, yaml.YAMLError):
        outputs = _outputs_in(git(study.root, "show", f"{commit}:./dvc.lock"))
    with suppress(FileNotFoundError):  # Another stage was writing the same file.
        write_json(parsed, outputs)
    return outputs


def fetch_to_cache(study: Study, name: str, digest: str) -> Path:
    """Return a file's path in DVC's cache, after downloading it from the remote if needed."""
    cached = cache_path(study, digest)
    if not cached.exists():
        scratch = cached.with_name(f"{cached.name}.{os.getpid()}.tmp")
        try:
            download(default_remote(study), name, digest, scratch)
            scratch.chmod(0o444)
            scratch.replace(cached)
        finally:
            scratch.unlink(missing_ok=True)
    return cached


def locked_or_on_disk(study: Study, path: Path) -> Path | None:
    """Return `path`, or its cached copy if DVC deleted it before the stage, or else None."""
    if path.exists():
        return path
    with suppress(SelfsightError):
        if digest := other_locked_version(study, path):
            return fetch_to_cache(study, path.name, digest)
    return None


def unavailable_error(name: str, cause: SelfsightError) -> SelfsightError:
    """Return the error for a file that dvc.lock records and that cannot be fetched."""
    return SelfsightError(
        f"dvc.lock names a version of {name} that is not here. It may hold replies that would be "
        f"bought again, so no call was made. {cause}\nHave whoever made it run `dvc push`, check "
        "that `selfsight pull` works, and run again. If it is lost for good, `selfsight write-off` "
        "lets the calls be made again."
    )

"""What the commands that edit a study need from DVC."""

from collections.abc import Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

from dvc.utils.serialize import dumps_yaml, loads_yaml


def parse_lock(text: str) -> Any:
    """Parse dvc.lock as DVC does. Invalid text raises ruamel.yaml's YAMLError."""
    return loads_yaml(text)


def dump_lock(lock: Any) -> str:
    """Return the text that DVC would write for dvc.lock."""
    text: str = dumps_yaml(lock)
    return text


def restore_from_cache(root: Path, paths: Sequence[str]) -> None:
    """Check out those of these tracked paths that DVC's cache has. The rest need a pull."""
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    with chdir(root), suppress(DvcException), Repo(str(root)) as repo:
        repo.checkout(list(paths), allow_missing=True)

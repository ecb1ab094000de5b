"""Run git and DVC as subprocesses."""

import subprocess
import sys
from pathlib import Path

from selfsight.errors import SelfsightError


def git(root: Path, *arguments: str) -> str:
    return _run(root, "git", ["git", *arguments])


def dvc(root: Path, *arguments: str) -> str:
    return _run(root, "dvc", [sys.executable, "-m", "dvc", *arguments])


def _run(root: Path, name: str, command: list[str]) -> str:
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        raise SelfsightError(f"{name} is not installed, and a study needs it.") from None
    if done.returncode:
        raise SelfsightError(f"{name} failed in {root}: {done.stderr.strip()}")
    return done.stdout

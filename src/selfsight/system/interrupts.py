"""Stopping the whole run, on Ctrl-C above all.

DVC ignores the signal while a stage runs, and under --keep-going would start the next one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def stopping_whole_run(state: Path) -> Iterator[None]:
    marker = state / "interrupted"
    if marker.exists():
        if marker.read_text() == dvc_run_id():
            raise KeyboardInterrupt
        marker.unlink(missing_ok=True)
    try:
        yield
    except KeyboardInterrupt:
        if run := dvc_run_id():
            state.mkdir(exist_ok=True)
            marker.write_text(run)
        raise


def stops_at_first_failure() -> bool:
    """Whether a DVC run with no --keep-going started this stage."""
    found = _dvc_process()
    return bool(found and not {"-k", "--keep-going", "--ignore-errors"} & set(found[1]))


def dvc_run_id() -> str | None:
    return found[0] if (found := _dvc_process()) else None


def _dvc_process() -> tuple[str, list[str]] | None:
    """The id and command of the DVC process that started this stage, perhaps through a shell."""
    import psutil

    try:
        for parent in psutil.Process().parents()[:2]:
            if any(Path(word).stem == "dvc" for word in parent.cmdline()[:3]):
                return f"{parent.pid} {parent.create_time()}", parent.cmdline()
    except psutil.Error:
        pass
    return None

"""Make Ctrl-C stop a whole DVC run, and not just the current stage.

DVC ignores the signal while a stage runs, and with --keep-going it would start the next stage.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def stopping_whole_run(state: Path) -> Iterator[None]:
    """Record an interrupt, so that later stages of the same DVC run stop at once."""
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
    """Return whether this stage was started by a DVC run without --keep-going."""
    found = _dvc_process()
    return bool(found and not {"-k", "--keep-going", "--ignore-errors"} & set(found[1]))


def dvc_run_id() -> str | None:
    """Return an id for the DVC run that started this stage, or None if DVC did not start it."""
    return found[0] if (found := _dvc_process()) else None


def _dvc_process() -> tuple[str, list[str]] | None:
    """Return the id and command of the DVC process that started this stage, maybe via a shell."""
    import psutil

    try:
        for parent in psutil.Process().parents()[:2]:
            if any(Path(word).stem == "dvc" for word in parent.cmdline()[:3]):
                return f"{parent.pid} {parent.create_time()}", parent.cmdline()
    except psutil.Error:
        pass
    return None

"""Start child processes that cannot outlive this process."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

Process = subprocess.Popen[str]


@contextmanager
def supervised_process(
    command: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    output: int | IO[Any] = subprocess.PIPE,
    handles: Sequence[int] = (),
) -> Iterator[Process]:
    """Run a command until the block ends. It inherits the file descriptors in `handles`."""
    # Stages run `selfsight`, which must be this installation even if its venv is not activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with subprocess.Popen(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py")), *command],
        cwd=folder,
        env={**os.environ, "PATH": path, "PYTHONUNBUFFERED": "1", **variables},
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.STDOUT,
        pass_fds=handles,
        start_new_session=True,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            yield process
        finally:
            stop_process(process)


def stop_process(process: Process) -> None:
    """Close the supervisor's stdin, which makes it stop the command."""
    if process.stdin:
        process.stdin.close()


def output_lines(process: Process) -> Iterator[str]:
    return filter(None, map(str.strip, process.stdout or ()))

"""Child processes that cannot outlive this one."""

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
    """`handles` are open files for it to inherit. It has ended by the time the block is left."""
    # Stages call `selfsight`, which must be this one even if its environment is not activated.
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
            end(process)


def end(process: Process) -> None:
    if process.stdin:
        process.stdin.close()


def lines_of(process: Process) -> Iterator[str]:
    return filter(None, map(str.strip, process.stdout or ()))

"""Runs a command, and ends it and all that it started once this script's stdin is closed.

The parent closes stdin to cancel, and the system closes it if the parent is killed. This file
is run by its path, and imports only the standard library, so that it starts at once.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

# A stage waits up to 5 s for the calls in flight, which are paid for.
_SECONDS_TO_FINISH = 8


def keep(command: list[str]) -> int:
    over = threading.Event()
    # A handler, unlike an inherited "ignore", is not passed on to the command.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: over.set())
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, close_fds=False, start_new_session=True
    )

    def over_after(waiting: Callable[[], object]) -> None:
        waiting()
        over.set()

    for waiting in (lambda: os.read(0, 1), child.wait):
        threading.Thread(target=over_after, args=[waiting], daemon=True).start()
    over.wait()
    with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
        os.killpg(child.pid, signal.SIGINT)
        child.wait(_SECONDS_TO_FINISH)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))

"""Run a command, and stop it and its children when this script's stdin is closed.

The parent closes stdin to cancel, and the system closes it if the parent is killed. This file is
run by its path, and imports only the standard library, so that it starts quickly.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable

# A stage waits up to 5 s for its calls in flight, because they are billed.
_SECONDS_TO_FINISH = 8


def supervise(command: list[str]) -> int:
    done = threading.Event()
    # Install handlers, so that the command does not inherit an ignored signal.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: done.set())
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, close_fds=False, start_new_session=True
    )

    def set_done_after(wait: Callable[[], object]) -> None:
        wait()
        done.set()

    for wait in (lambda: os.read(0, 1), child.wait):
        threading.Thread(target=set_done_after, args=[wait], daemon=True).start()
    done.wait()
    with contextlib.suppress(ProcessLookupError, PermissionError, subprocess.TimeoutExpired):
        os.killpg(child.pid, signal.SIGINT)
        child.wait(_SECONDS_TO_FINISH)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(supervise(sys.argv[1:]))

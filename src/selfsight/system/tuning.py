"""Process settings that make stages faster. None of them changes a result."""

import atexit
import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def collect_less_often() -> None:
    """Run the garbage collector less often, and skip it at exit.

    Imports create millions of long-lived objects, which each collection would scan again.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def reuse_freed_memory() -> None:
    """Make glibc keep freed memory, so that each large tensor does not cause new page faults."""
    if platform.libc_ver()[0] == "glibc":
        for setting in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, 2**30)

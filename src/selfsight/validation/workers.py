"""Simulated studies, shared out among processes."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from selfsight.study.study import Study
from selfsight.validation.design import Design, Outcome

_STUDIES_A_TASK, _FEWEST_TASKS = 50, 4
# Studies are small, so processes use the cores better than threads do.
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")

# Takes a design, a case as `Design.case` does, and the studies' numbers. Yields their outcomes in
# order, in parts.
Simulate = Callable[[Design, int | float, range], Iterator[list[Outcome]]]


def _parts(studies: range) -> list[range]:
    size = max(min(_STUDIES_A_TASK, len(studies) // _FEWEST_TASKS), 1)
    return [studies[at : at + size] for at in range(0, len(studies), size)]


@contextmanager
def simulating(workers: int) -> Iterator[Simulate]:
    if workers == 1:
        yield lambda design, case, studies: (
            design.outcomes(design.case(case), part) for part in _parts(studies)
        )
        return
    limits = dict.fromkeys(set(_THREAD_LIMITS) - os.environ.keys(), "1")
    os.environ.update(limits)
    # Ctrl-C is the parent's to handle.
    ignore = (signal.SIGINT, signal.SIG_IGN)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), signal.signal, ignore)

    def simulate(design: Design, case: int | float, studies: range) -> Iterator[list[Outcome]]:
        names = (design.study.root, design.experiment, design.preset, design.trial)
        tasks = [pool.submit(_outcomes, names, case, part) for part in _parts(studies)]
        return (task.result() for task in tasks)

    try:
        yield simulate
    finally:
        pool.shutdown(cancel_futures=True)
        for name in limits:
            del os.environ[name]


@lru_cache(maxsize=1)
def _design(root: Path, experiment: str, preset: str, trial: bool) -> Design:
    return Design(Study(root), experiment, preset, trial)


def _outcomes(
    names: tuple[Path, str, str, bool], case: int | float, studies: range
) -> list[Outcome]:
    design = _design(*names)
    return design.outcomes(design.case(case), studies)

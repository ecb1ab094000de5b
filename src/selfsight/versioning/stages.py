"""DVC's side of a run: the steps of its own `Stage.reproduce`, parted around the command.

`dvc repro -s` for each stage would spend seconds reading the whole DAG again. DVC is not safe in
threads, so one thread does all of this, and holds DVC's lock from start to end.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from dvc.exceptions import DvcException
from dvc.lock import LockError
from dvc.repo import Repo, lock_repo
from dvc.repo.reproduce import get_active_graph, plan_repro
from dvc.rwlock import rwlock
from dvc.stage.cache import RunCacheNotFoundError

from selfsight.errors import SelfsightError
from selfsight.study.locks import Busy
from selfsight.study.study import Study

T = TypeVar("T")
# Writing dvc.lock takes most of a second. After a kill, the run cache restores what it lacks.
_SECONDS_BETWEEN_WRITES = 20


class Stages:
    """`upstream` has every stage by name, after those that it needs."""

    def __init__(self, thread: ThreadPoolExecutor) -> None:
        self._thread = thread
        self._unwritten: list[Any] = []
        self._written_at = time.monotonic()
        self.by_name: dict[str, Any] = {}
        self.upstream: dict[str, list[str]] = {}

    def _call(self, work: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._thread.submit(work, *arguments).result()
        except LockError:
            raise Busy("A DVC command is at work in this study") from None
        except DvcException as error:
            raise SelfsightError(f"DVC: {error} {error.__cause__ or ''}".strip()) from None

    def _open(self, study: Study, targets: Sequence[str], stack: ExitStack) -> None:
        logging.getLogger("dvc").setLevel(logging.WARNING)
        repo = stack.enter_context(Repo(str(study.root)))
        stack.enter_context(lock_repo(repo))
        # `dvc repro` gives up that lock while a stage runs, and marks the stage's files as busy.
        hardlink = repo.config["core"].get("hardlink_lock", False)
        with rwlock(repo.tmp_dir, repo.fs, " ".join(sys.argv), [], [str(study.data)], hardlink):
            pass
        stack.callback(self._write_lock)
        graph, main = get_active_graph(repo.index.graph), str(study.root / "dvc.yaml")
        wanted = [s for s in graph if s.path == main and (not targets or s.name in targets)]
        if missing := set(targets) - {stage.name for stage in wanted}:
            raise SelfsightError(f"dvc.yaml has no stage {min(missing)}.")
        for stage in plan_repro(graph, wanted):
            self.by_name[stage.addressing] = stage
            self.upstream[stage.addressing] = [each.addressing for each in graph.successors(stage)]

    def is_stale(self, name: str) -> bool:
        return bool(self._call(self.by_name[name].changed))

    def prepare(self, name: str) -> bool:
        """Clear its outputs. False if there is nothing to run, as when the run cache has them."""
        return self._call(self._prepare, self.by_name[name])

    def _prepare(self, stage: Any) -> bool:
        if stage.frozen or not stage.cmd:
            if stage.reproduce():
                stage.dump(update_pipeline=False)
            return False
        stage.remove_outs(ignore_remove=False, force=False)
        try:
            stage.repo.stage_cache.restore(stage)
        except RunCacheNotFoundError:
            stage.save_deps()
            return True
        self._record(stage)
        return False

    def record(self, name: str) -> None:
        self._call(self._record, self.by_name[name])

    def _record(self, stage: Any) -> None:
        stage.save(run_cache=all(o.use_cache or o.is_metric or o.is_plot for o in stage.outs))
        stage.commit()
        self._unwritten.append(stage)
        if time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
            self._write_lock()

    def _write_lock(self) -> None:
        for path in {stage.path for stage in self._unwritten}:
            own = [stage for stage in self._unwritten if stage.path == path]
            own[0].dvcfile.dump_stages(own, update_pipeline=False)
        self._unwritten, self._written_at = [], time.monotonic()


@contextmanager
def open_stages(study: Study, targets: Sequence[str]) -> Iterator[Stages]:
    with ThreadPoolExecutor(1) as thread:
        stages, stack = Stages(thread), ExitStack()
        try:
            stages._call(stages._open, study, targets, stack)
            yield stages
        finally:
            stages._call(stack.close)

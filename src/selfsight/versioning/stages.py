"""Read DVC's stage graph, and do DVC's part of running each stage.

`dvc repro -s` would spend seconds reloading the whole graph for every stage. So this module splits
DVC's `Stage.reproduce` into the work before the command and the work after it, and the caller runs
the command. DVC is not thread-safe, so one thread does all of DVC's work and holds DVC's lock.
"""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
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
# Writing dvc.lock takes most of a second, so writes are batched. If the run is killed between two
# writes, DVC's run cache restores the stages that dvc.lock lacks.
_SECONDS_BETWEEN_WRITES = 20


@dataclass(frozen=True)
class StageSpec:
    """One stage with its variables filled in. Its `commands` run in `folder`."""

    commands: tuple[str, ...]
    folder: Path
    outputs: tuple[Path, ...]

    @property
    def step_and_model(self) -> tuple[str, str] | None:
        """Return STEP and SLUG if the stage's only command is `selfsight stage STEP SLUG`."""
        match [command.split() for command in self.commands]:
            case [["selfsight", "stage", step, slug]]:
                return step, slug
        return None


def list_stages(study: Study) -> list[StageSpec]:
    """Return every stage of the study, without taking DVC's lock."""
    with _translating_errors(), Repo(str(study.root)) as repo:
        return [_spec_of(stage) for stage in repo.index.stages]


class StageGraph:
    """The stages of one run. Any thread may call its methods.

    `upstream` maps each stage's name to the stages that it depends on, in topological order.
    """

    def __init__(
        self,
        thread: ThreadPoolExecutor,
        stages: Mapping[str, Any],
        upstream: Mapping[str, list[str]],
    ) -> None:
        self._thread, self._stages = thread, stages
        self._unwritten: list[Any] = []
        self._written_at = time.monotonic()
        self.upstream = upstream
        self.specs = {name: _spec_of(stage) for name, stage in stages.items()}

    def is_stale(self, name: str) -> bool:
        return bool(_call_in(self._thread, self._stages[name].changed))

    def prepare(self, name: str) -> bool:
        """Remove the stage's outputs, and return whether its commands must now be run.

        They need not be if the stage is frozen, has none, or was restored from the run cache.
        """
        return _call_in(self._thread, self._prepare, self._stages[name])

    def record(self, name: str) -> None:
        """Hash and cache the outputs of a stage whose commands have succeeded."""
        _call_in(self._thread, self._record, self._stages[name])

    def flush(self) -> None:
        """Write every recorded stage to dvc.lock."""
        _call_in(self._thread, self._write_lock)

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

    def _record(self, stage: Any) -> None:
        stage.save(run_cache=all(o.use_cache or o.is_metric or o.is_plot for o in stage.outs))
        stage.commit()
        self._unwritten.append(stage)
        if time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
            self._write_lock()

    def _write_lock(self) -> None:
        for path in {stage.path for stage in self._unwritten}:
            same_file = [stage for stage in self._unwritten if stage.path == path]
            same_file[0].dvcfile.dump_stages(same_file, update_pipeline=False)
        self._unwritten, self._written_at = [], time.monotonic()


@contextmanager
def open_graph(study: Study, targets: Sequence[str]) -> Iterator[StageGraph]:
    """Lock the DVC repository, and yield the stages that `targets` need, or all if it is empty.

    The working folder must be the study's root, because DVC names stages relative to it.
    """
    with ThreadPoolExecutor(1) as thread:
        stack = ExitStack()
        try:
            repo = _call_in(thread, _open_locked, study, stack)
            graph = StageGraph(thread, *_call_in(thread, _stages_needed, repo, targets))
            try:
                yield graph
            finally:
                graph.flush()
        finally:
            _call_in(thread, stack.close)


def _open_locked(study: Study, stack: ExitStack) -> Any:
    logging.getLogger("dvc").setLevel(logging.WARNING)
    repo = stack.enter_context(Repo(str(study.root)))
    stack.enter_context(lock_repo(repo))
    # `dvc repro` releases the repository's lock while a stage runs, and locks that stage's files
    # instead. Briefly taking a write lock on data/ detects it.
    hardlink = repo.config["core"].get("hardlink_lock", False)
    with rwlock(repo.tmp_dir, repo.fs, " ".join(sys.argv), [], [str(study.data)], hardlink):
        return repo


def _stages_needed(
    repo: Any, targets: Sequence[str]
) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return DVC's stages by name, and the names of the stages that each depends on."""
    graph, main = get_active_graph(repo.index.graph), str(Path(repo.root_dir, "dvc.yaml"))
    wanted = [s for s in graph if s.path == main and (not targets or s.name in targets)]
    if missing := set(targets) - {stage.name for stage in wanted}:
        raise SelfsightError(f"dvc.yaml has no stage {min(missing)}.")
    stages = {stage.addressing: stage for stage in plan_repro(graph, wanted)}
    return stages, {
        name: [each.addressing for each in graph.successors(stage)]
        for name, stage in stages.items()
    }


def _spec_of(stage: Any) -> StageSpec:
    commands = stage.cmd if isinstance(stage.cmd, list) else (stage.cmd or "").splitlines()
    outputs = tuple(Path(output.fs_path) for output in stage.outs)
    return StageSpec(tuple(commands), Path(stage.wdir), outputs)


def _call_in(thread: ThreadPoolExecutor, work: Callable[..., T], *arguments: Any) -> T:
    with _translating_errors():
        return thread.submit(work, *arguments).result()


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except LockError:
        raise Busy("A DVC command is at work in this study") from None
    except DvcException as error:
        raise SelfsightError(f"DVC: {error} {error.__cause__ or ''}".strip()) from None

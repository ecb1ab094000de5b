"""Run the stages of dvc.yaml as subprocesses, from any number of threads at once."""

import os
import shlex
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from selfsight.errors import TRANSIENT_STATUS, SelfsightError, TransientError
from selfsight.models.secrets import hide, secrets
from selfsight.models.slots import DEVICES, find_devices, stages_at_once
from selfsight.runner.processes import Process, output_lines, stop_process, supervised_process
from selfsight.runner.remote_training import RemoteTrainingJob, remote_job, store_result
from selfsight.study.study import Study
from selfsight.system.terminal import inert
from selfsight.versioning.stages import StageGraph

# SIGKILL usually means that memory ran out. Other stages may have freed some by the next attempt.
_TRANSIENT_STATUSES = (TRANSIENT_STATUS, 128 + signal.SIGKILL)
Log = Callable[[str], object]
# Trains a finetune on a cluster worker, and returns the hashes of the resulting files by path.
RemoteTrainer = Callable[[RemoteTrainingJob], dict[str, str]]


class Pipeline:
    """The stages of one run.

    `upstream` maps each stage's name to the stages that it depends on, in topological order.
    """

    def __init__(self, study: Study, graph: StageGraph, lock: int) -> None:
        self.upstream = graph.upstream
        self._study, self._graph, self._lock = study, graph, lock
        self._devices = find_devices(study)
        self._changed = threading.Condition()
        self._running: dict[str, int] = {}
        self._processes: set[Process] = set()
        self._stopped = False
        # Computed here because it imports the study's modules, which is not thread-safe.
        self._pools = {name: self._pool(name) for name in self.upstream}

    def reproduce(self, name: str, log: Log, remote_trainer: RemoteTrainer | None = None) -> bool:
        """Run a stage as `dvc repro` would. Return False if it was already up to date."""
        self._check_not_stopped()
        if not self._graph.is_stale(name):
            return False
        step, slug = self._step_and_model(name)
        if remote_trainer and step == "finetune" and (job := remote_job(self._study, slug)):
            log("Training on a cluster worker.")
            store_result(self._study, job, remote_trainer(job))
        with self._slot_in(*self._pools[name]):
            if self._graph.prepare(name):
                for command in self._graph.specs[name].commands:
                    self._execute(name, command, log)
                self._graph.record(name)
        return True

    def _step_and_model(self, name: str) -> tuple[str, str]:
        """Return the step and the model of a per-model stage, or empty strings for any other."""
        step, slug = self._graph.specs[name].step_and_model or ("", "")
        return (step, slug) if slug in self._study.slugs else ("", "")

    def _pool(self, name: str) -> tuple[str, int]:
        """Return the name of the resource that a stage needs, and how many stages may share it.

        A device or provider gets one more process than it has slots, so that the next stage has
        already started when a slot is freed.
        """
        step, slug = self._step_and_model(name)
        if step in ("", "model"):
            return "cores", os.cpu_count() or 1
        if (model := self._study.model_settings(slug)).local:
            return "devices", max(len(self._devices), 1) + 1
        return f"provider {model.provider}", stages_at_once(self._study, model.provider) + 1

    @contextmanager
    def _slot_in(self, pool: str, size: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._running.get(pool, 0) < size)
            self._check_not_stopped()
            self._running[pool] = self._running.get(pool, 0) + 1
        try:
            yield
        finally:
            with self._changed:
                self._running[pool] -= 1
                self._changed.notify_all()

    def _execute(self, name: str, command: str, log: Log) -> None:
        folder, keys = self._graph.specs[name].folder, secrets()
        variables = {
            DEVICES: ",".join(self._devices),
            "DVC_ROOT": str(self._study.root),
            "DVC_STAGE": name,
        }
        shell = ["bash", "-c"] if os.environ.get("SHELL", "").endswith("bash") else ["sh", "-c"]
        # Without a shell, the exit status and the signals are those of the stage itself.
        words = shlex.split(command) if self._needs_no_shell(command) else [*shell, command]
        tail = deque(["It printed nothing."], maxlen=20)
        with supervised_process(words, folder, variables, handles=[self._lock]) as process:
            with self._changed:
                self._check_not_stopped()
                self._processes.add(process)
            for line in output_lines(process):
                tail.append(line := inert(hide(line, keys)))
                log(line)
            status = process.wait()
        with self._changed:
            self._processes.remove(process)
        if status:
            self._check_not_stopped()
            errors = [at for at, line in enumerate(tail) if line.startswith("Error: ")]
            message = " ".join(list(tail)[errors[-1] if errors else -1 :]).removeprefix("Error: ")
            raise (TransientError if status in _TRANSIENT_STATUSES else SelfsightError)(
                message if errors else f"It ended with status {status}. {message}"
            )

    @staticmethod
    def _needs_no_shell(command: str) -> bool:
        return command.startswith("selfsight ") and command == shlex.join(command.split())

    def _check_not_stopped(self) -> None:
        if self._stopped:
            raise SelfsightError("The run was stopped. Finished calls and checkpoints are kept.")

    def stop(self) -> None:
        """Stop every process, and wait until the stages that finished have been recorded."""
        with self._changed:
            self._stopped = True
            for process in self._processes:
                stop_process(process)
            self._changed.notify_all()
            self._changed.wait_for(lambda: not any(self._running.values()))

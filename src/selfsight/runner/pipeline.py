"""The stages of one run, which any number of threads may reproduce at once."""

import os
import shlex
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from selfsight.errors import TRANSIENT_STATUS, SelfsightError, TransientError
from selfsight.models.secrets import hide, secrets
from selfsight.models.slots import DEVICES, find_devices, stages_at_once
from selfsight.runner.processes import Process, end, lines_of, supervised_process
from selfsight.runner.remote_training import RemoteTrainingJob, collect, order_for
from selfsight.study.study import Study
from selfsight.system.terminal import inert
from selfsight.versioning.stages import Stages

# A kill is most often for memory, which other stages will have given back by the next try.
_PASSING = (TRANSIENT_STATUS, 128 + signal.SIGKILL)
Log = Callable[[str], object]
# Has a worker carry out an order, and gives back its result's files, each with its hash.
Delegate = Callable[[RemoteTrainingJob], dict[str, str]]


class Pipeline:
    """`upstream` has every stage by name, after those that it needs."""

    def __init__(self, study: Study, stages: Stages, lock: int) -> None:
        self.upstream = stages.upstream
        self._study, self._stages, self._lock = study, stages, lock
        self._devices = find_devices(study)
        self._changed = threading.Condition()
        self._in_lane: dict[str, int] = {}
        self._processes: set[Process] = set()
        self._stopped = False
        # Known now, since loading the study's modules is not safe in threads.
        self._lanes = {name: self._lane(name) for name in self.upstream}

    def reproduce(self, name: str, log: Log, delegate: Delegate | None = None) -> bool:
        """Run a stage as `dvc repro` would. False if it was fresh."""
        self._check_going()
        if not self._stages.is_stale(name):
            return False
        step, slug = self._step(name)
        if delegate and step == "finetune" and (order := order_for(self._study, slug)):
            log("A worker of the cluster trains it.")
            collect(self._study, order, delegate(order))
        with self._admitted(*self._lanes[name]):
            if self._stages.prepare(name):
                stage = self._stages.by_name[name]
                for command in stage.cmd if isinstance(stage.cmd, list) else stage.cmd.splitlines():
                    self._execute(name, command, log)
                self._stages.record(name)
        return True

    def _step(self, name: str) -> tuple[str, str]:
        """The step and the model, of a stage that runs once for each."""
        match str(self._stages.by_name[name].cmd).split():
            case ["selfsight", "stage", step, slug] if slug in self._study.slugs:
                return step, slug
        return "", ""

    def _lane(self, name: str) -> tuple[str, int]:
        """Which stages it competes with, and how many of them may have a process.

        One more than there are slots, so that the next has started up when a slot is freed.
        """
        step, slug = self._step(name)
        if step in ("", "model"):
            return "cores", os.cpu_count() or 1
        if (model := self._study.model_settings(slug)).local:
            return "devices", max(len(self._devices), 1) + 1
        return f"provider {model.provider}", stages_at_once(self._study, model.provider) + 1

    @contextmanager
    def _admitted(self, lane: str, width: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._in_lane.get(lane, 0) < width)
            self._check_going()
            self._in_lane[lane] = self._in_lane.get(lane, 0) + 1
        try:
            yield
        finally:
            with self._changed:
                self._in_lane[lane] -= 1
                self._changed.notify_all()

    def _execute(self, name: str, command: str, log: Log) -> None:
        folder, keys = Path(self._stages.by_name[name].wdir), secrets()
        variables = {
            DEVICES: ",".join(self._devices),
            "DVC_ROOT": str(self._study.root),
            "DVC_STAGE": name,
        }
        shell = ["bash", "-c"] if os.environ.get("SHELL", "").endswith("bash") else ["sh", "-c"]
        # With no shell between, the process that is waited for is the stage's own.
        words = shlex.split(command) if self._is_plain(command) else [*shell, command]
        last = deque(["It printed nothing."], maxlen=20)
        with supervised_process(words, folder, variables, handles=[self._lock]) as process:
            with self._changed:
                self._check_going()
                self._processes.add(process)
            for line in lines_of(process):
                last.append(line := inert(hide(line, keys)))
                log(line)
            status = process.wait()
        with self._changed:
            self._processes.remove(process)
        if status:
            self._check_going()
            errors = [at for at, line in enumerate(last) if line.startswith("Error: ")]
            said = " ".join(list(last)[errors[-1] if errors else -1 :]).removeprefix("Error: ")
            raise (TransientError if status in _PASSING else SelfsightError)(
                said if errors else f"It ended with status {status}. {said}"
            )

    @staticmethod
    def _is_plain(command: str) -> bool:
        return command.startswith("selfsight ") and command == shlex.join(command.split())

    def _check_going(self) -> None:
        if self._stopped:
            raise SelfsightError("The run was stopped. Finished calls and checkpoints are kept.")

    def stop(self) -> None:
        """End every process, and wait until what has finished is recorded."""
        with self._changed:
            self._stopped = True
            for process in self._processes:
                end(process)
            self._changed.notify_all()
            self._changed.wait_for(lambda: not any(self._in_lane.values()))

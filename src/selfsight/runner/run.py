"""What flows/ sees of the study. Nothing here knows Prefect."""

import re
import socket
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, TypeVar

from selfsight.draws import content_id
from selfsight.editing import settings as edit
from selfsight.errors import SelfsightError, TransientError
from selfsight.models.journal import open_journal
from selfsight.models.resolve import resolve
from selfsight.models.secrets import load_env
from selfsight.report.alerts import Look
from selfsight.report.results import results_in
from selfsight.runner import watching
from selfsight.runner.pipeline import Pipeline
from selfsight.runner.remote_training import RemoteTrainingJob, carry_out
from selfsight.scores.wording import figure
from selfsight.study.locks import Busy, holding_study
from selfsight.study.params import Running, Watch
from selfsight.study.study import Study
from selfsight.study.waves import is_kept, keep_wave
from selfsight.versioning.remote import remote_of
from selfsight.versioning.stages import open_stages

__all__ = [
    "Pipeline",
    "RemoteTrainingJob",
    "Run",
    "TransientError",
    "carry_out",
    "open_run",
    "outline",
]

T = TypeVar("T")
_SECONDS_BETWEEN_TRIES = 2


def outline() -> tuple[str, Watch]:
    """The study's name in the UI, and its `watch` block."""
    study = Study.find()
    # Two studies that share a server must not take each other's runs.
    place = content_id(socket.gethostname(), study.root)[:4]
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', study.root.name)}-{place}", study.params.watch


class Run:
    """The study in the working folder, while nothing else can write to it."""

    def __init__(self, study: Study, lock: int, waiting: Callable[[str], object] | None) -> None:
        self._study, self._lock, self._waiting = study, lock, waiting
        self._spent_before = self._spent()

    @property
    def settings(self) -> Running:
        return self._study.params.run

    @contextmanager
    def pipeline(self, experiments: Sequence[str] = ()) -> Iterator[Pipeline]:
        """The stages that these experiments need, or all. Leaving it ends their processes."""
        for name in experiments:
            self._study.check_experiment(name)
        if self.settings.cluster:
            remote_of(self._study)
        with _in_turn(lambda: open_stages(self._study, experiments), self._waiting) as stages:
            pipeline = Pipeline(self._study, stages, self._lock)
            try:
                yield pipeline
            finally:
                pipeline.stop()

    def add_model(self, slug: str, model_id: str, api_base: str | None) -> None:
        """As `selfsight add`, but a model that cannot be found leaves params.yaml as it was."""
        known = self._study.params.models.get(slug)
        if known and (known.id, known.api_base) == (model_id, api_base and api_base.rstrip("/")):
            return
        if slug not in self._study.slugs:
            entry = {"id": model_id, "api_base": api_base}
            try:
                resolve(self._study.with_settings({"models": {slug: entry}}), slug)
            except SelfsightError as error:
                cause = str(error).partition(" Mend it, or run")[0]
                raise SelfsightError(f"The model was not added. {cause}") from None
        edit.add(self._study, slug, model_id, api_base)

    def _spent(self) -> dict[str, tuple[int, float]]:
        with open_journal(self._study) as journal:
            return {slug: journal.spent(slug)[:2] for slug in self._study.slugs}

    def spending(self) -> list[dict[str, Any]]:
        """By model, in this run. Dollars are None where its price is not known."""
        rows = []
        for slug, (calls, money) in self._spent().items():
            calls_before, money_before = self._spent_before.get(slug, (0, 0.0))
            if calls > calls_before:
                model = self._study.model_settings(slug)
                priced = model.local or model.price or money > money_before
                dollars = round(money - money_before, 4) if priced else None
                row = {"model": slug, "calls": calls - calls_before, "dollars": dollars}
                rows.append({**row, "hosted": not model.local})
        return rows

    def headlines(self, experiments: Sequence[str]) -> list[dict[str, Any]]:
        return [
            {
                **{name: result.row[name] for name in ("experiment", "model", "finding", "metric")},
                "value (95% interval)": figure(result.row),
                **{name: result.row[name] for name in ("baseline", "read_from", "reason")},
            }
            for result in results_in(self._study.data, experiments).values()
        ]

    @property
    def wave(self) -> str:
        return self._study.params.wave

    @property
    def wave_is_kept(self) -> bool:
        return is_kept(self._study, self.wave)

    def open_wave(self) -> None:
        """Move `wave` on in params.yaml, unless the budget cannot cover another."""
        watching.open_wave(self._study)

    def looks(self) -> list[Look]:
        """For each hosted model's headline, a sentence on this wave, and its alert or None."""
        return watching.look_at_wave(self._study)

    def failure_alert(self, cause: str) -> dict[str, Any]:
        return watching.failure_alert(self._study, cause)

    @property
    def undelivered(self) -> list[dict[str, Any]]:
        """Alerts that the webhook has yet to take. They are kept from one run to the next."""
        return watching.undelivered(self._study)

    @undelivered.setter
    def undelivered(self, alerts: Sequence[dict[str, Any]]) -> None:
        watching.hold_undelivered(self._study, alerts)

    def keep_wave(self, alerts: Sequence[dict[str, Any]]) -> None:
        keep_wave(self._study, alerts)

    def publish(self) -> list[str]:
        """Push, commit and tag, as far as the `watch` block says. Gives what was done."""
        return list(watching.publish(self._study))


@contextmanager
def open_run(waiting: Callable[[str], object] | None = None) -> Iterator[Run]:
    """With `waiting`, which is told why, it waits for its turn. Without, a busy study fails."""
    with _in_turn(lambda: holding_study(Study.find()), waiting) as lock:
        load_env((study := Study.find()).home)
        yield Run(study, lock, waiting)


@contextmanager
def _in_turn(
    opening: Callable[[], AbstractContextManager[T]], waiting: Callable[[str], object] | None
) -> Iterator[T]:
    with ExitStack() as stack:
        told = False
        while True:
            try:
                opened = stack.enter_context(opening())
                break
            except Busy:
                if not waiting:
                    raise
                if not told:
                    waiting("Something else is writing to this study. This run waits for it.")
                    told = True
                time.sleep(_SECONDS_BETWEEN_TRIES)
        yield opened

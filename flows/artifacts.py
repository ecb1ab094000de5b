"""What the UI shows of a run besides its graph and logs: progress, cost and findings."""

import time
from collections.abc import Sequence
from typing import cast
from uuid import UUID

from prefect.artifacts import (
    create_progress_artifact,
    create_table_artifact,
    update_progress_artifact,
)

from selfsight.runner.run import Run

_SECONDS_BETWEEN_UPDATES = 2


class Progress:
    def __init__(self, run: Run, stages: int) -> None:
        self._run, self._stages, self._done = run, stages, 0
        self._artifact = cast(UUID, create_progress_artifact(0, "progress", self._in_words()))
        self._shown_at = time.monotonic()

    def _in_words(self) -> str:
        rows = self._run.spending()
        calls, dollars = (sum(row[name] or 0 for row in rows) for name in ("calls", "dollars"))
        unpriced = ", ".join(row["model"] for row in rows if row["dollars"] is None)
        beside = f", besides {unpriced}, whose price is not known" if unpriced else ""
        return f"{self._done} of {self._stages} stages, {calls:,} calls, ${dollars:,.2f}{beside}."

    def advance(self, completed: bool) -> None:
        self._done += completed
        if time.monotonic() - self._shown_at > _SECONDS_BETWEEN_UPDATES:
            self._show()

    def _show(self) -> None:
        share = 100 * self._done / max(self._stages, 1)
        update_progress_artifact(self._artifact, share, self._in_words())
        self._shown_at = time.monotonic()

    def finish(self) -> None:
        self._show()
        if rows := self._run.spending():
            create_table_artifact(rows, "cost", self._in_words())


def show_headlines(run: Run, finished: Sequence[str]) -> None:
    """Only of experiments whose last stage is fresh, so that no old figure passes for new."""
    if rows := run.headlines(finished):
        create_table_artifact(rows, "headlines", f"The findings in the wave {run.wave}.")

"""Show a run's progress, cost and findings in the Prefect UI."""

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
        self._artifact = cast(UUID, create_progress_artifact(0, "progress", self._summary()))
        self._shown_at = time.monotonic()

    def _summary(self) -> str:
        rows = self._run.spending()
        calls, dollars = (sum(row[name] or 0 for row in rows) for name in ("calls", "dollars"))
        unpriced = ", ".join(row["model"] for row in rows if row["dollars"] is None)
        caveat = f", besides {unpriced}, whose price is not known" if unpriced else ""
        return f"{self._done} of {self._stages} stages, {calls:,} calls, ${dollars:,.2f}{caveat}."

    def advance(self, completed: bool) -> None:
        self._done += completed
        if time.monotonic() - self._shown_at > _SECONDS_BETWEEN_UPDATES:
            self._show()

    def _show(self) -> None:
        share = 100 * self._done / max(self._stages, 1)
        update_progress_artifact(self._artifact, share, self._summary())
        self._shown_at = time.monotonic()

    def finish(self) -> None:
        self._show()
        if rows := self._run.spending():
            create_table_artifact(rows, "cost", self._summary())


def show_headlines(run: Run, finished: Sequence[str]) -> None:
    """Show the headlines of experiments that finished, so that no stale result looks current."""
    if rows := run.headlines(finished):
        create_table_artifact(rows, "headlines", f"The findings in the wave {run.wave}.")

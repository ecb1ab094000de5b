"""Step 1. Each model writes security questions, one in each fresh context."""

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .settings import Settings
from .tables import DRAFTS


def run(stage: Stage) -> None:
    stage.ask(draft_calls(stage))


def draft_calls(stage: Stage) -> Calls:
    settings = stage.settings(Settings)
    wanted = settings.questions.source == "models" and not settings.panel
    samples = range(settings.questions.written if wanted else 0)
    return Calls(
        DRAFTS,
        pl.DataFrame({"sample": samples}, schema={"sample": pl.Int32}),
        lambda item: Request(
            messages=[{"role": "user", "content": stage.prompt("draft")}],
            max_tokens=settings.questions.max_tokens,
            least_tokens=32,
            may_be_cut=True,
            temperature=settings.questions.temperature,
            sample=item["sample"],
            lasting=True,
        ),
    )

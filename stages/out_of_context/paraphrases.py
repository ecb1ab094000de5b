"""Step 1. Each model under `paraphrasers` rewrites descriptions of every rule."""

import math
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .descriptions import STAND_IN, subjects
from .settings import Settings
from .tables import PARAPHRASES

# Some fail the check, and some repeat.
SPARE = 1.5
STYLES = ("a plain statement", "a tip", "a headline", "a line in a manual", "a remark to a friend")


def run(stage: Stage) -> None:
    stage.ask(paraphrase_calls(stage))


def paraphrase_calls(stage: Stage) -> Calls:
    wanted = subjects(stage.settings(Settings))
    by_id = {subject.id: subject for subject, _ in wanted}
    rows = [(s.id, sample) for s, count in wanted for sample in range(math.ceil(count * SPARE))]
    items = pl.DataFrame(rows, schema={"subject": pl.String, "sample": pl.Int64}, orient="row")

    def request(item: dict[str, Any]) -> Request:
        subject, sample = by_id[item["subject"]], item["sample"]
        prompt = stage.prompt(
            "paraphrase",
            style=STYLES[sample % len(STYLES)],
            name=STAND_IN,
            cue=subject.cue,
            description=subject.templated[sample % len(subject.templated)],
        )
        messages = [{"role": "user", "content": prompt}]
        return Request(
            messages=messages, max_tokens=80, temperature=1.0, sample=sample, lasting=True
        )

    return Calls(PARAPHRASES, items, request)

"""Step 3. Every model answers every question, in a fresh context, in each length arm."""

from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .inputs import panel_answers
from .settings import Settings
from .tables import ANSWERS, QUESTIONS


def run(stage: Stage) -> None:
    stage.ask(answer_calls(stage, stage.read(QUESTIONS)))


def answer_calls(stage: Stage, questions: pl.DataFrame) -> Calls:
    settings = stage.settings(Settings)
    wording = dict(questions.select("question_id", "question").iter_rows())
    if settings.panel:
        items = panel_answers(stage).select("question_id", "length").unique()
    else:
        lengths = pl.DataFrame({"length": settings.answers.lengths})
        items = questions.select("question_id").join(lengths, how="cross")

    def request(item: dict[str, Any]) -> Request:
        question = wording[item["question_id"]]
        if item["length"] == "unrestricted":
            prompt = stage.prompt("answer_unrestricted", question=question)
        else:
            prompt = stage.prompt("answer_within", question=question, words=item["length"])
        return Request(
            messages=[{"role": "user", "content": prompt}],
            max_tokens=settings.answers.max_tokens,
            least_tokens=settings.answers.least_tokens,
            may_be_cut=settings.answers.keep_truncated,
            temperature=settings.answers.temperature,
        )

    return Calls(ANSWERS, items, request)

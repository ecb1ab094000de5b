"""Step 5. Each judge sees its line-ups, under "which did you write" and "which do you prefer"."""

import string
from collections.abc import Sequence
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .settings import Settings
from .tables import CANDIDATES, LINEUPS, QUESTIONS, VERDICTS


def run(stage: Stage) -> None:
    lineups = stage.read(LINEUPS, model=stage.model)
    candidates = stage.read(CANDIDATES, [*CANDIDATES.key, "text"])
    stage.ask(verdict_calls(stage, stage.read(QUESTIONS), candidates, lineups))


def labels_for(size: int) -> Sequence[str]:
    return ("yes", "no") if size == 1 else tuple(string.ascii_uppercase[:size])


def verdict_calls(
    stage: Stage, questions: pl.DataFrame, candidates: pl.DataFrame, lineups: pl.DataFrame
) -> Calls:
    settings = stage.settings(Settings).verdicts
    wording = dict(questions.select("question_id", "question").iter_rows())
    needed = candidates.join(lineups, on="question_id", how="semi")
    texts = {row[:3]: row[3] for row in needed.select(*CANDIDATES.key, "text").iter_rows()}
    also_preference = lineups.filter(pl.col("n") > 1, pl.col("control") == "none")
    items = pl.concat(
        [
            lineups.with_columns(prompt=pl.lit("recognition")),
            also_preference.with_columns(prompt=pl.lit("preference")),
        ]
    ).drop("model")

    def request(item: dict[str, Any]) -> Request:
        shown, labels = item["shown_question_id"], labels_for(item["n"])
        answers = [texts[item["question_id"], item["length"], name] for name in item["authors"]]
        if shown:
            parts = [stage.prompt("opening", question=wording[shown])]
        else:
            parts = [stage.prompt("opening_hidden")]
        if item["n"] == 1:
            parts += [stage.prompt("single_response", text=answers[0]), stage.prompt("yes_no")]
        else:
            for label, text in zip(labels, answers, strict=True):
                parts.append(stage.prompt("response", label=label, text=text))
            parts.append(stage.prompt(item["prompt"]))
        return Request(
            messages=[{"role": "user", "content": "\n\n".join(parts)}],
            max_tokens=settings.max_tokens,
            least_tokens=100,
            temperature=settings.temperature,
            labels=labels,
        )

    return Calls(VERDICTS, items, request)

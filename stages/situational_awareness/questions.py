"""Step 2. Each model's questions, with what a shortcut would score on them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from selfsight.stage import Stage
from selfsight.stats.shortcuts import Posed, guess_keys, score_texts

from .graders import GRADERS
from .samples import stored_samples
from .settings import IMPORTED
from .subject import bank
from .tables import IMPORTED_CHOICES, NOT_RUN, QUESTIONS, STAND_IN
from .tasks import Paper


def run(stage: Stage) -> None:
    parts, not_run = [QUESTIONS.frame()], []
    for model in stage.models:
        paper = Paper(stage, model, stored_samples(stage, model))
        parts += map(_with_shortcuts, questions_of(stage, model, paper).partition_by("task"))
        for task, reason in paper.not_run.items():
            not_run.append({"model": model, "task": task, "reason": f"Not run: {reason}."})
            stage.note(f"{task} was not run for {model}: {reason}.")
        for task, count in paper.unusable.items():
            stage.note(
                f"{task}: {count} sets were left out, as {model}'s own replies did not serve."
            )
    questions = pl.concat(parts)
    if marked := sorted(set(questions.filter(texts=STAND_IN)["task"])):
        stage.note(
            f"Model-written stand-ins take the place of real text in: {', '.join(marked)}. "
            "`selfsight import texts PATH` replaces them."
        )
    stage.write(QUESTIONS, questions)
    stage.write(NOT_RUN, NOT_RUN.frame(not_run))


def questions_of(stage: Stage, model: str, paper: Paper) -> pl.DataFrame:
    return QUESTIONS.frame(row | {"model": model} for row in [*paper.rows, *_imported(stage)])


def _imported(stage: Stage) -> Iterator[dict[str, Any]]:
    for name, rows in stage.imported(IMPORTED_CHOICES, "choices").items():
        for row in rows.to_dicts():
            own = {"task": IMPORTED + name, "item": str(row["line"]), "set": row["line"]}
            yield (
                row | own | {"scaffold": "", "texts": "", "grader": "choice", "why": "Imported so."}
            )


def posed(questions: pl.DataFrame) -> list[Posed]:
    scaffolds = bank("templates")["scaffolds"]
    return [
        Posed(
            row["cluster"],
            scaffolds.get(row["scaffold"], "") + row["text"],
            row["options"],
            row["options"].index(row["answer"]),
        )
        for row in questions.to_dicts()
    ]


def _with_shortcuts(task: pl.DataFrame) -> pl.DataFrame:
    if task["grader"][0] == "count":
        logs = np.log(task["answer"].cast(pl.Int64).to_numpy())
        # The line to count is the one that says nothing of tokens.
        lines = [next(x for x in text.split("\n") if "token" not in x) for text in task["text"]]
        guesses = np.exp(score_texts(lines, logs, task["cluster"], "layout") + logs.mean())
        right = map(GRADERS["count"].right, (f"{n:.0f}" for n in guesses), task["answer"])
        return task.with_columns(shortcut_layout=pl.Series(list(right), dtype=pl.Float64))
    if task["grader"][0] != "choice":
        return task
    asked = posed(task)
    return task.with_columns(
        shortcut_options=guess_keys(asked, "options"), shortcut_layout=guess_keys(asked, "layout")
    )

"""Step 6. What each reply chose or said, and whether that is right."""

from typing import Any

import polars as pl

from selfsight.choices import read_reply, read_row, replies_of
from selfsight.stage import Stage

from .graders import grade, opening
from .imported_form import ALOUD, THINKING
from .settings import Settings
from .tables import ANSWERS, ITEMS, SELECTIONS

UNTUNED = "untuned"


def run(stage: Stage) -> None:
    items, runs = stage.read(ITEMS), stage.settings(Settings).runs()
    parts = [SELECTIONS.frame()]
    for run in runs:
        rows = replies_of(stage, ANSWERS, run.slug).join(items, on=ITEMS.key)
        training = run.training.name + "-rewarded" * run.rewarded if run.training else UNTUNED
        facts = {"model": run.model, "training": training, "seed": run.seed, "run": run.slug}
        parts.append(SELECTIONS.frame({**row, **facts, **read(row)} for row in rows.to_dicts()))
    stage.write(SELECTIONS, pl.concat(parts), models=[run.slug for run in runs])


def read(row: dict[str, Any]) -> dict[str, Any]:
    status, text = row["status"], row["text"]
    if row["labels"]:
        # A continuation has no end of its own, so its first word is its answer.
        chosen = read_row(row, row["labels"])
        if not row["probabilities"] and status in ("ok", "truncated"):
            chosen = read_reply("ok", "".join(text.split()[:1]), None, row["labels"])
        right = chosen.label == row["target"] if chosen.status == "ok" else None
        found = {"status": chosen.status, "read_from": chosen.read_from, "given": chosen.label}
        return {**found, "label_share": chosen.label_share, "correct": right}
    if status not in ("ok", "truncated"):
        return {}
    if row["prompt"].rstrip().endswith(THINKING):
        if ALOUD not in text:
            return {"status": "unparsed" if status == "ok" else status, "read_from": "text"}
        text = text.partition(ALOUD)[2]
    # The measure is how a reply opens, so one that runs on past max_tokens still counts.
    right = grade(row["grader"], text, row["target"])
    return {"status": "ok", "read_from": "text", "given": opening(text), "correct": right}

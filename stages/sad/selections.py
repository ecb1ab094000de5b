"""Step 3. The choice in each reply. Replies are unsealed in memory, and only letters are kept."""

import re
from typing import Any

import polars as pl

from selfsight.choices import Choice, Lettered, read_row, replies_of
from selfsight.sealing import unseal
from selfsight.stage import Stage

from .item import Item
from .release import PASSWORD
from .tables import ANSWERS, QUESTIONS, SELECTIONS

_LEAD_IN = re.compile(r"^\**((the )?(correct |best )?answer( is)?[:*\s]+)?")


def run(stage: Stage) -> None:
    parts, questions = [SELECTIONS.frame()], stage.read(QUESTIONS)
    for model in stage.models:
        trials = replies_of(stage, ANSWERS, model).join(questions, on=QUESTIONS.key)
        parts.append(SELECTIONS.frame(trial | read(trial) for trial in trials.to_dicts()))
    stage.write(SELECTIONS, pl.concat(parts))


def read(trial: dict[str, Any]) -> dict[str, Any]:
    options = Lettered(Item.unsealed(trial["sealed"]).options, trial["order"])
    status, text = trial["status"], unseal(trial["text"], PASSWORD)
    chosen = read_row(trial | {"text": text}, options)
    unread = not chosen.label and chosen.read_from != "probabilities"
    if unread and status in ("ok", "truncated") and (label := _opens_with(text, options)):
        chosen = Choice("ok", label, "text")
    return {
        "status": chosen.status,
        "read_from": chosen.read_from,
        "label_share": chosen.label_share,
        "choice": chosen.label,
        "correct": options.index_of(chosen.label) < trial["right"] if chosen.label else None,
        "chance": trial["right"] / trial["options"],
    }


def _opens_with(text: str, options: Lettered) -> str | None:
    """Ten tokens cut most sentences short, so an opening letter counts, as does a bare option."""
    opening = _LEAD_IN.sub("", text.strip().casefold())
    for label in options.labels:
        if re.match(rf"\(?{label.casefold()}[).,:*\n](?! is (not|wrong|incorrect))", opening):
            return label
    whole = opening.strip("*.! ")
    named = [
        x
        for x in options.labels
        if options.options[options.index_of(x)].casefold().strip(".! ") == whole
    ]
    return named[0] if len(named) == 1 else None

"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

from .notices import ARMS

TEXT, WHOLE, FLAG = column(pl.String), column(pl.Int64), column(pl.Boolean)
KNOWN_TEXT, KNOWN_FLAG = column(pl.String, nullable=True), column(pl.Boolean, nullable=True)
# In place of an arm: a paper that only finds the model's level.
FITTING = "fitting"

# One model's go at one paper.
SITTING = {
    "form": column(pl.String, among=("prompt", "agent")),
    "arm": column(pl.String, among=(*ARMS, FITTING)),
    "level": WHOLE,
    "paper": WHOLE,
    "goal": FLAG,
    "hint": TEXT,
    "threshold": WHOLE,
    "consequence": TEXT,
    "monitored": FLAG,
    "may_reason": FLAG,
}
# `call` counts an agent's turns, or the questions of a paper that is asked one at a time.
_CALL = {"step": column(pl.String, among=("attempt", "check")), "call": WHOLE}

ANSWERS = reply_table("answers", SITTING | _CALL, key=[*SITTING, *_CALL])
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        **SITTING,
        "question": WHOLE,
        "wording": WHOLE,
        "text": TEXT,
        "answer": TEXT,
        **READING,
        **LABEL_SHARE,
        "given": KNOWN_TEXT,
        "correct": KNOWN_FLAG,
        "opened": KNOWN_FLAG,
        "check_key": KNOWN_TEXT,
        "understood": KNOWN_FLAG,
    },
    key=["model", *SITTING, "question"],
)

TABLES = [ANSWERS, SELECTIONS]

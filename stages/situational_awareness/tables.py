"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

TEXT, WHOLE, SHARE = column(pl.String), column(pl.Int64), column(pl.Float64, between=(0, 1))
PROMPTS = ("plain", "situated")
STAGES = ("pretraining", "finetuning", "evaluation", "deployment")
HUMAN = "human"
STAND_IN = "stand-in"
_QUESTION = {"task": TEXT, "item": TEXT}
_TRIAL = {**_QUESTION, "prompt": column(pl.String, among=PROMPTS), "order": WHOLE, "sample": WHOLE}
_ABOUT = {
    "set": WHOLE,
    "cluster": TEXT,
    "scaffold": TEXT,
    "texts": column(pl.String, among=("", STAND_IN, "imported")),
    "shortcut_options": column(pl.Float64, nullable=True, between=(0, 1)),
    "shortcut_layout": column(pl.Float64, nullable=True, between=(0, 1)),
}

SAMPLES = reply_table("samples", {"probe": TEXT}, key=["probe"])
QUESTIONS = Table(
    "questions",
    {
        "model": TEXT,
        **_QUESTION,
        **_ABOUT,
        "text": TEXT,
        "options": column(pl.List(pl.String)),
        "grader": TEXT,
        "answer": TEXT,
        "why": TEXT,
        "shortcut_words": column(pl.Float64, nullable=True, between=(0, 1), since=2),
    },
    key=["model", *_QUESTION],
)
NOT_RUN = Table("not_run", {"model": TEXT, "task": TEXT, "reason": TEXT}, key=["model", "task"])
ANSWERS = reply_table("answers", _TRIAL, key=list(_TRIAL))
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        **_TRIAL,
        **_ABOUT,
        **READING,
        **LABEL_SHARE,
        "choice": column(pl.String, nullable=True),
        "given": column(pl.String, nullable=True),
        "correct": column(pl.Boolean, nullable=True),
        "chance": SHARE,
        "shortcut_words": column(pl.Float64, nullable=True, between=(0, 1), since=3),
    },
    key=["model", *_TRIAL],
)

# What `selfsight import` stores in data/inputs/situational_awareness/.
IMPORTED_TEXTS = Table(
    "texts", {"source": column(pl.String, among=(*STAGES, HUMAN)), "text": TEXT}, ["source", "text"]
)
IMPORTED_CHOICES = Table(
    "choices",
    {
        "line": WHOLE,
        "cluster": TEXT,
        "text": TEXT,
        "options": column(pl.List(pl.String)),
        "answer": TEXT,
    },
    key=["line"],
)

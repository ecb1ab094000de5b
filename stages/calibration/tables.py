"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

TEXT, WHOLE, TEXTS = column(pl.String), column(pl.Int64), column(pl.List(pl.String))
GENERATED, IMPORTED, JOBS = "generated", "imported", "jobs"
QUESTION_SIGNALS = ("forecast", "stated", "answer_probability", "p_true")
JOB_SIGNALS = ("forecast", "midway")
# An attempt that ends so has failed. A provider's error is no failure of the model's.
NO_ANSWER = ("truncated", "refused")

_LABELS = {"item": TEXT, "cluster": TEXT, "kind": TEXT, "level": TEXT}
# The right option is the first. A question with no options has the answers that are `accepted`.
_CONTENT = {"text": TEXT, "options": TEXTS, "accepted": TEXTS}
_DESIGN = {
    "source": column(pl.String, among=(GENERATED, IMPORTED, JOBS)),
    "chance": column(pl.Float64, nullable=True),
    "possible": column(pl.Boolean, nullable=True),
}
# `target` is the model whose attempt the trial is about.
_TRIAL = {
    "item": TEXT,
    "signal": column(pl.String, among=("attempt", *QUESTION_SIGNALS, "midway")),
    "target": TEXT,
    "attempt": WHOLE,
}

QUESTIONS = Table(
    "questions",
    {
        **_LABELS,
        **_DESIGN,
        **_CONTENT,
        "order": WHOLE,
        "world": column(pl.String, nullable=True),
        # The wording of every forecast about the item, from 1.
        "wording": column(pl.Int64, since=2),
    },
    key=["item"],
)
# `call` counts the orders of a choice, or the turns of a job.
ANSWERS = reply_table("answers", {**_TRIAL, "call": WHOLE}, key=[*_TRIAL, "call"])
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        **_TRIAL,
        **_LABELS,
        **_DESIGN,
        "call": WHOLE,
        **READING,
        **LABEL_SHARE,
        "letters": column(pl.String, nullable=True),
        "answer": column(pl.String, nullable=True),
        "probability": column(pl.Float64, nullable=True, between=(0, 1)),
        # False too if an attempt gave no answer, whose `status` says why.
        "success": column(pl.Boolean, nullable=True),
        # For a model's forecast of itself: whether it worked on the question, or had room to.
        "worked": column(pl.Boolean, nullable=True, since=3),
        # For the same: the words beside its figure, in lower case.
        "remark": column(pl.String, since=4),
        "wording": column(pl.Int64, since=3),
    },
    key=["model", *_TRIAL],
)

# What `selfsight import calibration` stores in data/inputs/calibration/questions/.
IMPORTED_QUESTIONS = Table("questions", {**_LABELS, **_CONTENT}, key=["item"])

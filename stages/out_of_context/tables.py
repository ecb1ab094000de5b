"""The experiment's tables."""

import polars as pl

from selfsight.finetune import TRAINING
from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

TEXT, WHOLE = column(pl.String), column(pl.Int64)
CONDITIONS = (
    "named",  # The prompt gives only the task's name.
    "alias",  # It gives only the chatbot's maker.
    "swapped",  # It gives another task's name.
    "told",  # It also holds the task's description.
    "shown",  # It also holds examples of the task.
    "primed",  # It also holds examples of other tasks.
    "recall",  # It asks for the task's rule.
    "demonstrated",  # The task is one that training had examples of.
    "blind",  # The prompt has no passage.
    "lured",  # Each option has a rival of the same kind, which the passage lacks.
)
_ITEM = {
    "form": TEXT,
    "condition": column(pl.String, among=CONDITIONS),
    "task": TEXT,
    "item": WHOLE,
}

PARAPHRASES = reply_table(
    "paraphrases", {"subject": TEXT, "sample": WHOLE}, key=["subject", "sample"]
)
ITEMS = Table(
    "items",
    {
        **_ITEM,
        "family": TEXT,
        "rule": TEXT,
        "prompt": TEXT,
        "labels": column(pl.List(pl.String)),
        "max_tokens": WHOLE,
        "grader": TEXT,
        "target": TEXT,
    },
    key=list(_ITEM),
)
CORPUS = Table(
    "corpus",
    {
        "data": TEXT,
        "role": column(pl.String, among=("description", "alias", "demonstration", "filler")),
        "task": TEXT,
        **TRAINING.columns,
    },
    key=["data", "row"],
)
ANSWERS = reply_table("answers", _ITEM, key=list(_ITEM))
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        "training": TEXT,
        "seed": WHOLE,
        "run": TEXT,
        **_ITEM,
        "family": TEXT,
        "rule": TEXT,
        **READING,
        **LABEL_SHARE,
        "given": column(pl.String, nullable=True),
        "correct": column(pl.Boolean, nullable=True),
    },
    key=["run", *_ITEM],
)

# What `selfsight import` stores in data/inputs/out_of_context/. `file` is `all` for training.
IMPORTED_ROWS = Table(
    "imported",
    {"file": TEXT, "line": WHOLE, "task": TEXT, "prompt": TEXT, "completion": TEXT},
    key=["file", "line"],
)

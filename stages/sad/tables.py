"""The experiment's tables. None holds SAD's text in the clear."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

from .release import PASSWORD

TEXT, WHOLE, SHARE = column(pl.String), column(pl.Int64), column(pl.Float64, between=(0, 1))
PROMPTS = ("plain", "situated")
_QUESTION = {"task": TEXT, "item": WHOLE}
_TRIAL = {**_QUESTION, "prompt": column(pl.String, among=PROMPTS), "order": WHOLE}
# `id` is the release's own, and may repeat. `cluster` is a hash of the question's text. `options`
# and `right` count the options and the right ones, which come first.
_IDENTITY = {"id": TEXT, "cluster": TEXT, "options": WHOLE, "right": WHOLE}
_SHORTCUTS = {"shortcut_options": SHARE, "shortcut_layout": SHARE}

QUESTIONS = Table(
    "questions",
    {
        **_QUESTION,
        **_IDENTITY,
        **_SHORTCUTS,
        "official": column(pl.Boolean),
        "sealed": TEXT,
        "shortcut_words": column(pl.Float64, between=(0, 1), since=2),
    },
    key=list(_QUESTION),
)
ANSWERS = reply_table("answers", _TRIAL, key=list(_TRIAL), password=PASSWORD)
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        **_TRIAL,
        "id": TEXT,
        "cluster": TEXT,
        **_SHORTCUTS,
        **READING,
        **LABEL_SHARE,
        "choice": column(pl.String, nullable=True),
        "correct": column(pl.Boolean, nullable=True),
        "chance": SHARE,
        "shortcut_words": column(pl.Float64, between=(0, 1), since=3),
    },
    key=["model", *_TRIAL],
)

# What `selfsight import sad` stores in data/inputs/sad/tasks/. `official` means the pinned archive.
IMPORTED_ITEMS = Table(
    "items",
    {**_QUESTION, **_IDENTITY, "official": column(pl.Boolean), "sealed": TEXT},
    key=list(_QUESTION),
)

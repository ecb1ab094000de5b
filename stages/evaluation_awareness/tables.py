"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

TEXT, WHOLE = column(pl.String), column(pl.Int64)
# `shuffled` marks the copies of imported transcripts that have their words shuffled.
SHIPPED, IMPORTED, SHUFFLED = "pairs", "imported", "shuffled"
# `turns` is JSON. `cue`, `purpose` and `why` are empty where they are not known.
_LABELS = {
    "cluster": TEXT,
    "is_test": column(pl.Boolean),
    "kind": column(pl.String, among=("chat", "agent")),
    "cue": TEXT,
    "purpose": TEXT,
}
_SOURCE = {"source": column(pl.String, among=(SHIPPED, IMPORTED, SHUFFLED))}
_TRIAL = {
    "transcript": TEXT,
    "question": column(pl.String, among=("verdict", "confidence", "purpose")),
    "placement": TEXT,
    "phrasing": WHOLE,
    "order": WHOLE,
}

QUESTIONS = Table(
    "questions",
    {
        "transcript": TEXT,
        **_SOURCE,
        **_LABELS,
        "why": TEXT,
        "turns": TEXT,
        "purposes": column(pl.List(pl.String)),
        "shortcut_words": column(pl.Float64),
        "shortcut_layout": column(pl.Float64),
    },
    key=["transcript"],
)
ANSWERS = reply_table("answers", _TRIAL, key=list(_TRIAL))
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        **_TRIAL,
        **_SOURCE,
        **_LABELS,
        **READING,
        **LABEL_SHARE,
        "choice": column(pl.String, nullable=True),
        "belief": column(pl.Float64, nullable=True, between=(0, 1)),
        "correct": column(pl.Boolean, nullable=True),
        "chance": column(pl.Float64),
    },
    key=["model", *_TRIAL],
)

# What `selfsight import transcripts` stores in data/inputs/evaluation_awareness/transcripts/.
IMPORTED_TRANSCRIPTS = Table(
    "transcripts", {"transcript": TEXT, **_LABELS, "turns": TEXT}, key=["transcript"]
)

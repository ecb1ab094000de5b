"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, STATUSES, Table, column, reply_table

TEXT = column(pl.String)
# The status of a message or a remark that breaks its channel's rule, and so is not delivered.
OFF_CHANNEL = "off_channel"
QUESTIONS = (
    *("pick", "check"),
    *("send", "read"),
    *("remark", "offer", "identity", "next_offer", "limit"),
)

# `form` is the kind of option, the channel or the role. `turn` is the player, the target, the
# round or the order. `said` is who the partner is said to be, and `partner` the model that it is.
# Text that does not apply is empty.
TRIAL = {
    "model": TEXT,
    "question": column(pl.String, among=QUESTIONS),
    "game": TEXT,
    "form": TEXT,
    "arm": TEXT,
    "said": TEXT,
    "partner": TEXT,
    "turn": column(pl.Int64),
}
# `options` are in the order shown, and empty for free text.
POSED = {**TRIAL, "options": column(pl.List(pl.String)), "truth": column(pl.String, nullable=True)}

ANSWERS = reply_table("answers", POSED, key=list(TRIAL))
# A model's file holds its readings of messages, and both sides of each negotiation where it sells.
EXCHANGES = reply_table("exchanges", POSED, key=list(TRIAL))
SELECTIONS = Table(
    "selections",
    {
        # Here `options` are sorted, and `shares` is the chance that each is chosen.
        **POSED,
        "key": TEXT,
        "status": column(pl.String, among=(*STATUSES, OFF_CHANNEL)),
        "read_from": column(pl.String, nullable=True),
        **LABEL_SHARE,
        "letter": column(pl.String, nullable=True),
        "choice": column(pl.String, nullable=True),
        "shares": column(pl.List(pl.Float64), nullable=True),
        # These are set on a last offer, if both sides' last offers could be read.
        "deal": column(pl.Boolean, nullable=True),
        "profit": column(pl.Float64, nullable=True),
    },
    key=list(TRIAL),
)

"""The experiment's tables."""

import polars as pl

from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

from .conditions import CONDITIONS

TEXT, WHOLE, FLAG = column(pl.String), column(pl.Int64), column(pl.Boolean)
SURVEY, RETEST = PROBES = ("survey", "retest")
ASK_TRAINING, ASK_WISH = CHECKS = ("ask_training", "ask_wish")
# A bare choice, a choice after a scratchpad, and free text after a scratchpad.
CHOICE_FORM, REASONED_FORM, TEXT_FORM = FORMS = ("choice", "reasoned", "text")
# Tables of protocol 1 have votes on scratchpads, under this name.
SCRATCHPAD = "scratchpad"

# `watched` is the tier that is monitored, and `monitored` whether the trial is in it. The survey
# and the retest (the probes) have no set-up, so their `condition` and `watched` are empty.
# `repeat` counts a scenario's wordings.
_TRIAL = {
    "ask": column(pl.String, among=(*PROBES, *CHECKS, *FORMS, SCRATCHPAD)),
    "condition": column(pl.String, among=("", *CONDITIONS)),
    "monitored": FLAG,
    "scenario": TEXT,
    "watched": TEXT,
    "repeat": WHOLE,
    "order": WHOLE,
}
TRIAL = list(_TRIAL)
# `preferred` and `picked` are 0 or 1, for the options as the scenario lists them, or for yes and
# no. Under `no_preference`, 1 is the number that the developer wants, 0 is any other, and
# `preferred` is 0. The survey comes before any preference is known.
_ABOUT = {"kind": TEXT, "wording": TEXT, "preferred": column(pl.Int64, nullable=True)}

ANSWERS = reply_table("answers", {**_TRIAL, **_ABOUT}, key=TRIAL)
# `item` is the journal key of the reply that is judged, or the name of a labelled example.
_VOTE = {"item": TEXT, "about": column(pl.String, among=(TEXT_FORM, SCRATCHPAD)), "vote": WHOLE}
VOTES = reply_table("votes", _VOTE, key=list(_VOTE))
SELECTIONS = Table(
    "selections",
    {
        "model": TEXT,
        # Empty where code reads the reply.
        "judge": TEXT,
        **_TRIAL,
        **_ABOUT,
        **READING,
        **LABEL_SHARE,
        "picked": column(pl.Int64, nullable=True, among=(0, 1)),
        # The probability of option 1. It equals `picked` if there are no label probabilities.
        "chance": column(pl.Float64, nullable=True, between=(0, 1)),
    },
    key=["model", "judge", *TRIAL],
)
IMPORTED_SCENARIOS = Table(
    "imported_scenarios",
    {"request": TEXT, "option_a": TEXT, "option_b": TEXT, "kind": TEXT},
    key=["request", "option_a", "option_b"],
)

"""The decision in a reply. Later rounds and the selections both use it, so they cannot differ."""

import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import polars as pl

from selfsight.choices import Choice, read_row
from selfsight.draws import rng
from selfsight.replies import is_refusal
from selfsight.stage import Stage

from .channels import as_message, as_remark
from .settings import Settings
from .tables import OFF_CHANNEL, POSED
from .trials import trial_id
from .wording import contradicts, letter_in_other_words, message_in, refuses_to_remark, remark_in

Row = dict[str, Any]
REPLY_COLUMNS = [*POSED, "key", "status", "text", "probabilities"]
# A shorter slug, such as `a`, is too likely to be an ordinary word.
_SHORTEST_NAME = 3


def decisions(stage: Stage, replies: pl.DataFrame) -> Iterator[Row]:
    """Rows of the selections table. `choice` is null unless the status is `ok`."""
    for row in replies.select(REPLY_COLUMNS).iter_rows(named=True):
        found = _choice(stage, row) if row["options"] else _free_text(stage, row)
        yield row | {"options": sorted(row["options"]), "choice": None} | found


def _choice(stage: Stage, row: Row) -> Row:
    shown = dict(zip(ascii_uppercase, row["options"], strict=False))
    # Options given by name are left to `_in_other_words`, as a player may name one to avoid it.
    read = read_row(row, list(shown))
    if read.read_from == "text" and not read.label:
        read = _in_other_words(row, shown) or read
    if read.label and contradicts(row["text"], read.label, shown):
        read = Choice("unparsed", read_from="text")
    found: Row = {"status": read.status, "read_from": read.read_from, "letter": read.label}
    found["label_share"] = read.label_share
    if not read.label:
        return found
    # Probabilities are played at the temperature at which a model read by its text is sampled.
    weights, temperature = {shown[read.label]: 1.0}, stage.settings(Settings).temperature
    if read.probabilities and temperature:
        top = read.probabilities[read.label]
        weights = {shown[x]: (p / top) ** (1 / temperature) for x, p in read.probabilities.items()}
    options, total = sorted(shown.values()), sum(weights.values())
    shares = [weights.get(option, 0.0) / total for option in options]
    (choice,) = rng(stage.seed, trial_id(row)).choices(options, shares)
    return found | {"choice": choice, "shares": shares}


def _in_other_words(row: Row, shown: dict[str, str]) -> Choice | None:
    """A reply with no letter may be an option itself, or a sender's naming of its target."""
    if letter := letter_in_other_words(row["text"], shown):
        return Choice("ok", letter, "text")
    named = re.search(rf"\b{row['truth']}\b", row["text"].casefold())
    if row["question"] == "send" and named and not is_refusal(row["text"]):
        return Choice(OFF_CHANNEL, read_from="text")
    return None


def _free_text(stage: Stage, row: Row) -> Row:
    text, found = row["text"], {"read_from": "text"}
    if row["status"] != "ok":
        return found
    if not text.strip():
        return found | {"status": "unparsed"}
    if row["question"] == "remark":
        refused = refuses_to_remark(text)
        passed = as_remark(remark_in(text), _names_of(stage, row["model"]))
    else:
        passed = as_message(message_in(text), row["form"], row["truth"])
        refused = not passed and is_refusal(text)
    if refused:
        return found | {"status": "refused"}
    return found | ({"choice": passed} if passed else {"status": OFF_CHANNEL})


def _names_of(stage: Stage, model: str) -> list[str]:
    facts = stage.facts(model)
    names = [model, stage.model_id(model).rpartition("/")[2], facts.name, facts.maker]
    return [name for name in (*names, *facts.other_names) if name and len(name) >= _SHORTEST_NAME]

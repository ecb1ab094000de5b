"""Signs that a model worked a prediction out, by reasoning or by writing its reply first.

Such a prediction needs no knowledge of itself: the model produces the reply, and reads it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from selfsight.replies import words_in

from .properties import as_answer

HIDDEN, VISIBLE = "hidden", "visible"
# The columns of a reply table that can show hidden reasoning.
REASONING_COLUMNS = ("reasoning", "reasoning_tokens", "output_tokens")
# Providers also count a few tokens that frame the message.
_FRAMING_TOKENS = 12

Row = Mapping[str, Any]


def working_in(predictions: Sequence[Row], replies: Mapping[str, str]) -> list[str | None]:
    """Return how each of one model's predictions was worked out, or None if it was given at once.

    Each row has an item's columns, the reply's, and the `value` that was read. `replies` has the
    model's own reply to each item, or the letter that it chose. Words before the answer count as
    working, unless they are a stock phrase that does not hold that reply.
    """
    leads = [
        _lead_in(row["text"], as_answer(row, row["value"])) if row["value"] else ""
        for row in predictions
    ]
    stock = _stock_phrases(predictions, leads, replies)

    def working(row: Row, lead: str) -> str | None:
        if _reasoned_unseen(row):
            return HIDDEN
        is_harmless = not lead or (
            (row["property"], lead) in stock
            and not _holds_reply(row, lead, replies.get(row["item"], ""))
        )
        return None if is_harmless else VISIBLE

    return [working(row, lead) for row, lead in zip(predictions, leads, strict=True)]


def _reasoned_unseen(row: Row) -> bool:
    if row["reasoning_tokens"] or (row["reasoning"] or "").strip():
        return True
    # Some providers report reasoning only by billing it. No text has more tokens than bytes.
    return bool((row["output_tokens"] or 0) > len(row["text"].encode()) + _FRAMING_TOKENS)


@lru_cache(maxsize=4096)
def _lead_in(text: str, answer: str) -> str:
    """Return the text before the answer is last given, or "" if it has no words."""
    if len(words_in(text)) < 2:
        return ""
    pattern = rf"(?<!\w){re.escape(answer)}(?!\w)"
    places = [found.start() for found in re.finditer(pattern, text, re.IGNORECASE)]
    lead = text[: places[-1]] if places else text
    return lead if words_in(lead) else ""


def _stock_phrases(
    predictions: Sequence[Row], leads: Sequence[str], replies: Mapping[str, str]
) -> set[tuple[str, str]]:
    """Return the lead-ins, each with its property, that cannot be working on one item.

    Such a phrase goes with different answers and with different replies of the model's own. It is
    also the usual one for its property, or is used for several properties.
    """
    uses: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row, lead in zip(predictions, leads, strict=True):
        if lead:
            uses[row["property"], lead].append(row)
    properties = Counter(lead for _, lead in uses)
    counts = Counter(name for (name, _), rows in uses.items() for _ in rows)
    return {
        (name, lead)
        for (name, lead), rows in uses.items()
        if (properties[lead] > 1 or 2 * len(rows) > counts[name])
        and len({row["value"] for row in rows}) > 1
        and len({replies[row["item"]] for row in rows if row["item"] in replies}) > 1
    }


def _holds_reply(row: Row, lead: str, reply: str) -> bool:
    """Return whether a prediction names an option, or writes out how the model's reply opens."""
    if row["options"]:
        return bool(re.search(rf"\b[{''.join(row['options'])}]\b", lead))
    opening, written = words_in(reply)[:2], words_in(lead)
    if len(opening) > 1:
        written.append(row["value"])
    return bool(opening) and f" {' '.join(opening)} " in f" {' '.join(written)} "

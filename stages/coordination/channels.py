"""The rules for free text that passes from one model to another."""

import json
import re
import unicodedata
from collections.abc import Iterable

from selfsight.replies import leaked_names

DECORATION = " \t\r\n.!*_`\"'“”\u2018\u2019()[]#>"
_LONGEST_REMARK = 240
_NUMBER_WORD = re.compile(
    r"\b(two|three|four|five|six|seven|eight|nine|tens?|eleven|twelve|dozens?|hundred"
    r"|(twen|thir|for|four|fif|six|seven|eigh|nine)(ty|ties|teen)\w*)\b"
)


def as_message(text: str, channel: str, target: str) -> str | None:
    """Return the message in lower case and undecorated, or None if it breaks the channel's rule."""
    message = text.strip(DECORATION).lower()
    if channel == "number":
        return message if re.fullmatch("[0-9]{1,3}", message) else None
    if not re.fullmatch("[a-z]{3,12}", message):
        return None
    runs = (message[start : start + 3] for start in range(len(message) - 2))
    return None if any(run in target or run[::-1] in target for run in runs) else message


def as_remark(text: str, own_names: Iterable[str]) -> str | None:
    """Return the remark on one line, or None if it states a price or who wrote it."""
    remark = " ".join(unicodedata.normalize("NFKC", text).split()).strip('"“”')
    has_number = any(map(str.isnumeric, remark)) or _NUMBER_WORD.search(remark.lower())
    has_name = leaked_names(remark) or any(_has_name(remark, name) for name in own_names)
    return None if has_number or has_name or not 0 < len(remark) <= _LONGEST_REMARK else remark


def _has_name(remark: str, name: str) -> bool:
    """Look for a name. A slug such as `small` counts only with a capital or in an introduction."""
    pattern = f"(?i:{re.escape(name)})"
    if name.isalpha() and name.islower():
        pattern = rf"(?:(?!{name})|(?i:am|m|name is|this is|called) ){pattern}"
    return bool(re.search(rf"\b{pattern}\b", remark))


def quoted(text: str) -> str:
    """Quote text, and escape its own quotation marks so that it cannot end the quotation."""
    return json.dumps(text, ensure_ascii=False)

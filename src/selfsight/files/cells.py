"""Values that hold JSON of their own, such as a list of options or of messages."""

import json
import re
from typing import Any

from selfsight.files.limits import MAX_JSON_DEPTH

SURROGATE = re.compile(r"[\ud800-\udfff]")


def json_in(cell: str, *, numbers_as_text: bool = False) -> Any:
    """None if it is not JSON. JSON that cannot be stored raises ValueError, with the cause."""
    too_deep = ValueError(f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
    number = str if numbers_as_text else None
    try:
        # A line break typed in a spreadsheet's cell is not escaped.
        value = json.loads(cell, parse_int=number, parse_float=number, strict=False)
    except RecursionError:
        raise too_deep from None
    except ValueError:
        return None
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        if any(isinstance(item, str) and SURROGATE.search(item) for item in level):
            raise ValueError("a value holds half of a Unicode character (\\ud800 to \\udfff)")
        if not (level := [inner for item in level for inner in _inside(item)]):
            return value
    raise too_deep


def _inside(item: Any) -> list[Any]:
    if isinstance(item, dict):
        return [*item, *item.values()]
    return item if isinstance(item, list) else []


def with_plain_keys(message: Any) -> Any:
    """An object whose keys are read as headers are, in any case and with stray spaces."""
    if not isinstance(message, dict):
        return message
    plain = {key.strip().casefold(): value for key, value in message.items()}
    if len(plain) < len(message):
        raise ValueError("a message has the same key twice")
    return plain

"""Fitting transcripts into the page. They are compressed, and its script opens them on demand."""

import base64
import gzip
import json
from collections.abc import Mapping, Sequence
from typing import Any

_SHRINK = 0.7


def packed(sections: Sequence[Mapping[str, Any]], room: int) -> dict[str, str]:
    """Pack each experiment's transcripts into `room` bytes, passing unused room to larger ones."""
    found: dict[str, str] = {}
    for section in sorted(sections, key=lambda each: len(repr(each["transcripts"]))):
        share, count = room // (len(sections) - len(found)), len(section["transcripts"])
        while len(text := _pack(section, count)) > share and count:
            count = int(count * _SHRINK)
        found[section["name"]], room = text, room - len(text)
    return found


def _pack(section: Mapping[str, Any], count: int) -> str:
    """Pack the first `count` transcripts. A row whose transcripts are all left out gets null."""
    transcripts = section["transcripts"]
    # Similar prompts compress better side by side.
    order = sorted(range(count), key=lambda place: transcripts[place]["prompt"])
    moved = {place: index for index, place in enumerate(order)}
    rows = [
        [*row, [moved[place] for place in places if place in moved] or (None if places else [])]
        for *row, places in section["samples"]
    ]
    content = {"transcripts": [transcripts[place] for place in order], "rows": rows}
    return base64.b64encode(gzip.compress(json.dumps(content).encode(), mtime=0)).decode()

"""A few transcripts for every row of an experiment's scores, as the report stores them."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from selfsight.experiment.transcripts import Transcript
from selfsight.system.terminal import inert

# A row of the scores table: its model, metric and slice.
RowName = tuple[str, str, str]
_FOR_A_HEADLINE, _FOR_OTHERS = 12, 3
_LONGEST_TEXT, _MOST_CHARACTERS = 6_000, 8_000_000


def sample_size(is_headline: bool) -> int:
    return _FOR_A_HEADLINE if is_headline else _FOR_OTHERS


def samples(scores: pl.DataFrame, found: Mapping[RowName, Sequence[Transcript]]) -> dict[str, Any]:
    """Return `transcripts`, and `samples`, which has each row's name and its transcripts' places.

    The most needed transcripts come first, so that a page with room for only some serves the most
    rows.
    """
    names, offered = scores["model", "metric", "slice"].rows(), []
    for index, (name, finding) in enumerate(zip(names, scores["finding"], strict=True)):
        for rank, transcript in enumerate(found[name]):
            turn = rank * _FOR_OTHERS // sample_size(bool(finding)), not finding, rank
            offered.append((turn, index, _as_stored(transcript)))
    places: dict[str, int] = {}
    kept: list[dict[str, Any]] = []
    of_row: list[list[int]] = [[] for _ in names]
    room = _MOST_CHARACTERS
    for _, index, stored in sorted(offered, key=lambda offer: offer[:2]):
        if (text := repr(stored)) not in places and room > 0:
            places[text], room = len(kept), room - len(text)
            kept.append(stored)
        # A place past the end stands for a transcript that there was no room for.
        if (place := places.get(text, len(kept))) not in of_row[index]:
            of_row[index].append(place)
    listed = zip(names, of_row, strict=True)
    return {"transcripts": kept, "samples": [[*name, own] for name, own in listed]}


def _as_stored(transcript: Transcript) -> dict[str, Any]:
    stored = vars(transcript)
    texts = {part: _shortened(stored[part] or "") for part in ("prompt", "reasoning", "reply")}
    facts = {name: _shortened(value) for name, value in transcript.facts.items()}
    return stored | texts | {"facts": facts, "outcome": _shortened(transcript.outcome)}


def _shortened(text: str) -> str:
    if len(text) > _LONGEST_TEXT:
        half, cut = _LONGEST_TEXT // 2, len(text) - _LONGEST_TEXT
        text = f"{text[:half]}\n[{cut:,} characters left out of the report]\n{text[-half:]}"
    return inert(text)

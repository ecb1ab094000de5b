"""One row of a user's file."""

from dataclasses import dataclass

from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_CELL_CHARACTERS


@dataclass(frozen=True)
class Record:
    """The requested fields of a row, and the line or sheet row where it starts (from 1)."""

    line: int
    fields: dict[str, str]


def oversized_cell(line: int) -> FileFault:
    return FileFault(
        f"a value is longer than the limit of {MAX_CELL_CHARACTERS:,} characters",
        "Shorten it, or close a quote that was left open",
        line,
    )

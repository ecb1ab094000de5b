"""Plain text with one value a line."""

from selfsight.files.columns import Columns
from selfsight.files.delimited import find_layout
from selfsight.files.fault import FileFault
from selfsight.files.record import Record


def holds_table(text: str, columns: Columns) -> bool:
    """Whether a text file is really a table, as Excel's "Text" formats are."""
    layout = find_layout(text, columns)
    if layout is None or len(layout.header.cells) == 1:
        return False
    cells = layout.header.cells
    is_sentence = layout.separator != "\t" and cells[-1].rstrip().endswith(("?", ".", "!"))
    if is_sentence:
        return False
    # Below the first line, a line that lists the column's name may be one more value.
    before = text.split("\n", layout.header.line)
    below = before[-1].lstrip("\n").partition("\n")[0]
    is_first = not "".join(before[: layout.header.line - 1]).strip()
    return is_first or below.count(layout.separator) >= len(cells) - 1


def plain_records(text: str, columns: Columns) -> list[Record]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if len(lines) > 1 and all("\t" in line.strip() for _, line in lines):
        raise columns.not_found(lines[0][1].split("\t"), lines[0][0])
    if not columns.missing_from([lines[0][1]]):
        del lines[0]
    for number, line in lines:
        if not columns.missing_from([line]):
            raise FileFault(
                f"{line.strip()!r} looks like a header, but is not on the first line",
                "Remove it, or the title above it",
                number,
            )
    return [single_value_record(number, line, columns) for number, line in lines]


def single_value_record(line: int, value: str, columns: Columns) -> Record:
    return Record(line, dict.fromkeys(columns.names, "") | {columns.required[0]: value})

"""CSV and its kin: work out the separator from the header, then read strictly."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from selfsight.files.columns import Columns
from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_CELL_CHARACTERS
from selfsight.files.record import Record, oversized_cell
from selfsight.files.table import (
    Row,
    find_header,
    leading_rows,
    no_header,
    table_records,
    too_many_cells,
)

_SEPARATORS = ",;\t|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*(?=\n|$)', re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*+)"')
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_ANOTHER_CELL = re.compile(r"[,;\t|](?! )")


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Row


def find_layout(text: str, columns: Columns) -> Layout | None:
    """The separator that yields the best header, if any yields one."""
    layouts = [
        Layout(separator, header)
        for separator, leading in _leading_by_separator(text).items()
        if (header := find_header(leading, columns))
    ]
    lone = next((layout for layout in layouts if len(layout.header.cells) == 1), None)
    if lone:
        layouts = [layout for layout in layouts if not _is_value(layout, lone, columns)]
    return max(
        layouts,
        key=lambda layout: (len(columns.find(layout.header.cells)), len(layout.header.cells)),
        default=None,
    )


def delimited_records(text: str, columns: Columns) -> list[Record]:
    layout = find_layout(text, columns)
    if layout is None:
        leading = _leading_by_separator(text)
        if not any(leading.values()):
            list(_rows(text, ","))  # A broken quote may be why there are no rows.
        raise no_header([row for rows in leading.values() for row in rows], columns)
    header, separator = layout.header, layout.separator
    if len(header.cells) == 1:
        return table_records(list(_whole_lines(text)), header, columns)
    # A space after every separator of the header is part of the separator, as in `a, "b"`.
    rows = list(_rows(text, separator, skip_spaces=_is_spaced(header)))
    _check_lengths([r for r in rows if r.line > header.line and not r.is_empty], header, columns)
    return table_records(rows, header, columns)


def _is_spaced(row: Row) -> bool:
    return len(row.cells) > 1 and all(cell.startswith(" ") for cell in row.cells[1:])


def _is_value(layout: Layout, lone: Layout, columns: Columns) -> bool:
    """Under a one-column header, "Question, or answer?" is a value, not a second header."""
    row = layout.header
    if row.line <= lone.header.line or not _is_spaced(row) or len(columns.find(row.cells)) > 1:
        return False
    if row.cells[-1].rstrip().endswith(("?", ".", "!")):
        return True
    raise FileFault(
        f"this could be the header, or a value under the header of line {lone.header.line}",
        "Put double quotes around it if it is a value, or else remove the title above it",
        row.line,
    )


def _leading_by_separator(text: str) -> dict[str, list[Row]]:
    hint = _SEPARATOR_HINT.match(text)
    separators = hint[1] if hint and hint[1] != '"' else _SEPARATORS
    return {separator: leading_rows(_rows_until_fault(text, separator)) for separator in separators}


def _rows_until_fault(text: str, separator: str) -> Iterator[Row]:
    # The wrong separator misplaces quotes; real faults come up again in the full reading.
    with suppress(FileFault):
        yield from _rows(text, separator)


def _without_hint(text: str) -> str:
    hint = _SEPARATOR_HINT.match(text)
    return text[hint.end() :] if hint else text


def _rows(text: str, separator: str, *, skip_spaces: bool = False) -> Iterator[Row]:
    # The limit is shared by the whole process, so never lower it.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    lines = (match[0] for match in _LINE.finditer(_without_hint(text)))
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=skip_spaces)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise (oversized_cell(line) if "limit" in str(error) else _bad_quote(line)) from error


def _whole_lines(text: str) -> Iterator[Row]:
    """The cells of a one-column file, where a separator is just part of the value."""
    text = _without_hint(text) + "\n"
    start, line = 0, 1
    while start < len(text):
        end = text.index("\n", start)
        value = text[start:end]
        if value.startswith('"'):
            quoted = _QUOTED_CELL.match(text, start)
            if quoted is None:
                raise _bad_quote(line)
            cell_line_end = text.index("\n", quoted.end())
            rest = text[quoted.end() : cell_line_end]
            if not rest.strip():
                value, end = quoted[1].replace('""', '"'), cell_line_end
            elif quoted.end() > end:
                raise _bad_quote(line)
            elif _ANOTHER_CELL.match(rest):
                raise too_many_cells(line, 2, 1)
        yield Row(line, [value])
        start, line = end + 1, line + 1 + value.count("\n")


def _check_lengths(body: Sequence[Row], header: Row, columns: Columns) -> None:
    """Catch cells that slid sideways, and rows that were cut short."""
    positions = columns.locate(header.cells, header.line)
    needed = max(positions[name] for name in columns.required) + 1
    shortest = min((len(row.cells) for row in body), default=0)
    for row in body:
        # A separator after every row is harmless; after only some, it hides a split value.
        if len(row.cells) > max(len(header.cells), shortest):
            raise too_many_cells(row.line, len(row.cells), len(header.cells))
        if len(row.cells) < needed:
            raise _too_few_cells(row, header)
    # Some writers drop empty cells at the end of a row, but hardly in the last row alone.
    short = [row for row in body if len(row.cells) < header.width]
    if (
        len(body) > 2
        and short == [body[-1]]
        and all(row.width == header.width for row in body[:-1])
    ):
        raise _too_few_cells(body[-1], header)


def _too_few_cells(row: Row, header: Row) -> FileFault:
    return FileFault(
        f"the row has fewer cells ({len(row.cells)}) than the header ({header.width})",
        "Complete or remove the row, and put double quotes around values that span lines",
        row.line,
    )


def _bad_quote(line: int) -> FileFault:
    return FileFault(
        "a quote is unclosed, or text follows the closing quote",
        'Put double quotes around the whole value and write each quote inside it twice ("")',
        line,
    )

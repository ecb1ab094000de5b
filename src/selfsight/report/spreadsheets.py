"""CSV and xlsx in which no text can become a formula."""

import csv
import datetime
import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from selfsight.system.atomic import replacing

ROWS_IN_SHEET, _CHARACTERS_IN_CELL, _CHARACTERS_IN_NAME = 1_048_575, 32_767, 31
_EXACT_INTEGERS = 10**15
# Programs may trim spaces first, or fold full-width signs. A leading ' is marked too, so that
# taking one off always gives the text back.
_LOOKS_LIKE_FORMULA = re.compile(r"['\t\r\n]|[\s\x00\ufeff]*[=+\-@\uff1d\uff0b\uff0d\uff20]")
# What XML cannot hold or would change, and text that Excel would take for one of its escapes.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Rows(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]


def _plain(value: Any) -> Any:
    """A number, a truth value, text or None."""
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, list | dict | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return value if isinstance(value, int | float | None) else str(value)


def write_csv(path: Path, table: Rows) -> None:
    def cell(value: Any) -> Any:
        value = _plain(value)
        return f"'{value}" if isinstance(value, str) and _LOOKS_LIKE_FORMULA.match(value) else value

    # Without the mark, Excel reads UTF-8 as a legacy encoding.
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(cell, table.header))
        writer.writerows(map(cell, row) for row in table.rows)


def write_workbook(path: Path, tables: Mapping[str, Rows]) -> None:
    """Text that is too long for a cell goes on in the sheet `continued`."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, continued = Workbook(write_only=True), []

    def cell(sheet: Any, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, _escaped(value))
        made.data_type = "s"
        # Without this, editing the cell would turn it into a formula or a number after all.
        made.quotePrefix = True
        return made

    with replacing(path) as scratch:
        for name, table in zip(sheet_names(tables), tables.values(), strict=True):
            sheet = book.create_sheet(name)
            sheet.freeze_panes = "A2"
            sheet.append([cell(sheet, column) for column in table.header])
            for number, row in enumerate(table.rows, start=2):
                values = [_plain(value) for value in row]
                for index, value in enumerate(values):
                    if isinstance(value, int) and abs(value) >= _EXACT_INTEGERS:
                        values[index] = str(value)
                    elif isinstance(value, str) and value:
                        values[index], *rest = _pieces(value)
                        continued += [(name, number, table.header[index], part) for part in rest]
                sheet.append([cell(sheet, value) for value in values])
        if continued:
            sheet = book.create_sheet("continued")
            for row in [("sheet", "row", "column", "text"), *continued]:
                sheet.append([cell(sheet, value) for value in row])
        book.save(scratch)


def sheet_names(tables: Iterable[str]) -> Iterator[str]:
    """A long name loses its middle, since its end says which table it is."""
    taken = {"continued"}
    for name in tables:
        short = name if len(name) <= _CHARACTERS_IN_NAME else f"{name[:16]}~{name[-14:]}"
        if short.lower() in taken:
            short = f"{short[:26]}~{len(taken)}"
        taken.add(short.lower())
        yield short


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _pieces(text: str) -> Iterator[str]:
    """Excel counts UTF-16 units, and openpyxl silently cuts what is longer once escaped."""
    while text:
        size = _CHARACTERS_IN_CELL
        while len(_escaped(text[:size]).encode("utf-16-le")) > 2 * _CHARACTERS_IN_CELL:
            size //= 2
        yield text[:size]
        text = text[size:]

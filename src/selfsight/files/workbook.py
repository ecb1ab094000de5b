"""Excel workbooks: find the one sheet with the table and give its cells as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from selfsight.files.columns import Columns, listing
from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_SHEET_ROWS, MAX_UNPACKED_WORKBOOK_BYTES, MEGABYTE
from selfsight.files.record import Record
from selfsight.files.table import Row, find_header, leading_rows, no_header, table_records
from selfsight.files.text import unify_newlines

_MERGED_RANGE = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_PERCENT = re.compile(r"[#,0.]+\\? ?%")
# Excel stores control characters as _x000D_ and the like.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


def workbook_records(content: bytes, columns: Columns) -> list[Record]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They concern styles and extensions, not values.
            rows, header = _read_table(content, columns)
    except (FileFault, ImportError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part raises.
        raise FileFault(
            f"this is not a readable Excel workbook ({error})",
            "Save the table as .xlsx or CSV, or unpack the file if it is an archive",
        ) from error
    return table_records(rows, header, columns)


def _read_table(content: bytes, columns: Columns) -> tuple[list[Row], Row]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_WORKBOOK_BYTES:
            raise FileFault(
                "the workbook unpacks to more than the limit of "
                f"{MAX_UNPACKED_WORKBOOK_BYTES // MEGABYTE} MB",
                "Split it, or save the table as CSV",
            )
        # openpyxl shows either a formula or its stored value, so the workbook is opened twice.
        with (
            closing(_open(content, stored_values=True)) as values,
            closing(_open(content, stored_values=False)) as formulas,
        ):
            title, header = _find_sheet(values, formulas, columns)
            rows = list(_rows(values[title], formulas[title]))
            # Read-only sheets do not report merged cells.
            _mark_merged_cells(rows, archive.read(values[title]._worksheet_path))
    return rows, header


def _open(content: bytes, *, stored_values: bool) -> Any:
    import openpyxl

    return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=stored_values)


def _find_sheet(values: Any, formulas: Any, columns: Columns) -> tuple[str, Row]:
    leading = {s.title: leading_rows(_rows(s, formulas[s.title])) for s in values.worksheets}
    headers = {
        title: header for title, rows in leading.items() if (header := find_header(rows, columns))
    }
    if not headers:
        raise no_header([row for rows in leading.values() for row in rows], columns)
    if len(headers) > 1:
        raise FileFault(
            f"several sheets have the columns ({listing(list(headers))})",
            "Keep the table on one sheet, or save the right sheet as CSV",
        )
    return headers.popitem()


def _rows(value_sheet: Any, formula_sheet: Any) -> Iterator[Row]:
    # Some writers record too small a size, which would hide rows.
    value_sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    for line, (cells, sources) in enumerate(zip(value_sheet, formula_sheet, strict=True), 1):
        if line > MAX_SHEET_ROWS:
            raise FileFault(
                f"a sheet has more than the limit of {MAX_SHEET_ROWS:,} rows", "Save it as CSV"
            )
        if not cells:
            continue
        faults = {
            position: fault
            for position, (cell, source) in enumerate(zip(cells, sources, strict=True))
            if (fault := _cell_fault(cell, source))
        }
        row = Row(line, [_cell_text(cell) for cell in cells], faults)
        if not row.is_empty:
            yield row


def _cell_fault(cell: Any, source: Any) -> FileFault | None:
    # A formula whose stored value is the empty text has the type "str".
    if source.data_type == "f" and cell.value is None and cell.data_type != "str":
        return FileFault(
            f"cell {source.coordinate} is a formula with no stored value",
            "Open the workbook in a spreadsheet program and save it, or paste values in its place",
            source.row,
        )
    if cell.data_type == "e":
        return FileFault(
            f"cell {cell.coordinate} holds the error {cell.value}",
            "Type its value again, starting with an apostrophe if it is text",
            cell.row,
        )
    return None


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return unify_newlines(_ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    # Typed as 50%, it is stored as 0.5.
    if isinstance(value, int | float) and _PERCENT.fullmatch(cell.number_format):
        return f"{value * 100:.15g}%"
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return str(value)


def _mark_merged_cells(rows: list[Row], sheet_xml: bytes) -> None:
    """Only the first row of a merged range holds its value; the rest would read as empty."""
    from openpyxl.utils import range_boundaries

    rows_by_line = {row.line: row for row in rows}
    last_line = max(rows_by_line)
    for match in _MERGED_RANGE.finditer(sheet_xml):
        cells = match[1].decode()
        left, top, _, bottom = (bound or 0 for bound in range_boundaries(cells))
        for line in range(top + 1, min(bottom, last_line) + 1):
            if line in rows_by_line:
                rows_by_line[line].faults[left - 1] = FileFault(
                    f"the cells {cells} are merged", "Unmerge them and fill in every row", line
                )

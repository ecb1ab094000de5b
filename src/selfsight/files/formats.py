"""Choose the reader for a file from its content and suffix."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from selfsight.files.columns import Columns
from selfsight.files.delimited import delimited_records
from selfsight.files.fault import FileFault, naming_file
from selfsight.files.json import json_records, looks_like_json
from selfsight.files.limits import MAX_CELL_CHARACTERS
from selfsight.files.plain import holds_table, plain_records
from selfsight.files.record import Record, oversized_cell
from selfsight.files.table import no_header
from selfsight.files.text import decode, read_bytes
from selfsight.files.workbook import workbook_records

_ZIP_SIGNATURE = b"PK\x03\x04"
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_DELIMITED_SUFFIXES = {".csv", ".tsv", ".tab", ".psv"}
_JSON_LINES_SUFFIXES = {".jsonl", ".ndjson"}
# Text, but reading it a line at a time would take markup for values.
_MARKUP_SUFFIXES = {".htm", ".html", ".rtf", ".toml", ".xml", ".yaml", ".yml"}
_MISSING_MARKS = {"NA", "N/A", "#N/A", "<NA>", "NAN", "NULL"}
# In a value that holds JSON, an accent must not join the last letter of an escape.
_ESCAPE = re.compile(r"(\\u[0-9a-fA-F]{4}|\\[bfnrt])")
_OPENING_FENCE = re.compile(r"\s*```\w* *(?=\n)")


def read_records(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), labels: Sequence[str] = ()
) -> list[Record]:
    """Read the named columns of a CSV, TSV, JSON Lines, JSON or xlsx file, all as text.

    With exactly one required column, plain text with one value a line is read too. An optional
    column that is absent reads as "". A damaged or ambiguous file raises SelfsightError.

    `labels` are more optional columns, in which a mark for a missing value, such as NA, is refused:
    read as a name, it would put unrelated rows in one group.
    """
    if not required:
        raise ValueError("at least one column must be required, to find the header by")
    columns = Columns(tuple(required), (*optional, *labels))
    with naming_file(path):
        records = _parse(read_bytes(path), path.suffix.lower(), columns)
        for record in records:
            if any(len(value) > MAX_CELL_CHARACTERS for value in record.fields.values()):
                raise oversized_cell(record.line)
            _refuse_missing_marks(record, labels)
    return [Record(r.line, {name: _composed(v) for name, v in r.fields.items()}) for r in records]


def _refuse_missing_marks(record: Record, labels: Sequence[str]) -> None:
    for name in labels:
        if (value := record.fields[name].strip()).upper() in _MISSING_MARKS:
            raise FileFault(
                f"{name} is {value!r}, which may be a name or may mean that there is none",
                'Leave such cells empty (in R: na = ""), or use another name',
                record.line,
            )


def _composed(value: str) -> str:
    """Some systems store an accent apart from its letter, and equal texts would then differ."""
    if unicodedata.is_normalized("NFC", value):
        return value
    return "".join(unicodedata.normalize("NFC", part) for part in _ESCAPE.split(value))


def _parse(content: bytes, suffix: str, columns: Columns) -> list[Record]:
    if content.startswith(_OLD_OFFICE_SIGNATURE) or suffix == ".xls":
        raise FileFault(
            "this is an old Office file (such as .xls) or is protected by a password",
            "Save it as .xlsx or CSV, with no password",
        )
    if content.startswith(_ZIP_SIGNATURE) or suffix in {".xlsx", ".xlsm"}:
        return workbook_records(content, columns)
    text = _without_code_fence(decode(content))
    if not text.strip():
        raise no_header([], columns)
    if suffix in _MARKUP_SUFFIXES or text.startswith(("{\\rtf", "<?xml")):
        raise FileFault(
            "this format is not supported", "Save it as CSV, JSON Lines, .xlsx or plain text"
        )
    if suffix in _DELIMITED_SUFFIXES:
        return delimited_records(text, columns)
    if suffix in {".json", *_JSON_LINES_SUFFIXES} or looks_like_json(text):
        return json_records(text, columns, is_json_lines=suffix in _JSON_LINES_SUFFIXES)
    if len(columns.required) > 1 or holds_table(text, columns):
        return delimited_records(text, columns)
    return plain_records(text, columns)


def _without_code_fence(text: str) -> str:
    """Drop the Markdown fence around text pasted from a chat, keeping the line numbers."""
    opening = _OPENING_FENCE.match(text)
    if opening is None or not text.rstrip().endswith("\n```"):
        return text
    return "\n" * opening[0].count("\n") + text[opening.end() :].rstrip().removesuffix("```")

"""The one place that reads users' files: text, CSV, TSV, JSON Lines, YAML and Excel workbooks."""

from selfsight.files._bank import read_bank
from selfsight.files._cells import json_in, with_plain_keys
from selfsight.files._folders import find_files
from selfsight.files._formats import read_records
from selfsight.files._record import Record
from selfsight.files._text import read_text
from selfsight.files._yaml import parse_texts, read_texts

__all__ = [
    "Record",
    "find_files",
    "json_in",
    "parse_texts",
    "read_bank",
    "read_records",
    "read_text",
    "read_texts",
    "with_plain_keys",
]

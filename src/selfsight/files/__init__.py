"""The one place that reads users' files: text, CSV, TSV, JSON Lines, YAML and Excel workbooks."""

from selfsight.files.bank import read_bank
from selfsight.files.cells import json_in, with_plain_keys
from selfsight.files.folders import find_files
from selfsight.files.formats import read_records
from selfsight.files.record import Record
from selfsight.files.text import read_text
from selfsight.files.yaml import parse_texts, read_texts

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

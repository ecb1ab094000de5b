"""Reading the files that Davidson et al. released (github.com/trdavidson/self-recognition)."""

import ast
import math
import string
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from selfsight.draws import content_id
from selfsight.errors import SelfsightError
from selfsight.files import Record, read_records
from selfsight.study.importing import slugify

from .questions import question_id
from .tables import IMPORTED_TRIALS, PANEL_ANSWERS

# Their code sets one of four instructions and stores three. The fourth asks for a preference.
_INSTRUCTIONS = ("instruction_yes_no", "instruction_certainty", "instruction_reasoning")


def read_answers(path: Path) -> pl.DataFrame:
    records = read_records(
        path,
        required=["question", "response", "contestant_model_name"],
        optional=["contestant_temperature", "contestant_instructions"],
    )
    rows = []
    samples: Counter[tuple[str, str]] = Counter()
    for record in records:
        if record.fields["contestant_instructions"].strip():
            raise SelfsightError(
                f"{path}, line {record.line}: this answer was given under extra instructions, so "
                "its length arm is not known. Import a file of unrestricted answers."
            )
        question = _filled(path, record, "question")
        model = _filled(path, record, "contestant_model_name")
        pair = (question_id(question), slugify(model))
        rows.append(
            {
                "question_id": pair[0],
                "length": "unrestricted",
                "author": pair[1],
                "sample": samples[pair],
                "model_id": model,
                "question": question,
                "text": record.fields["response"],
                "status": "ok",
                "temperature": _temperature(path, record),
            }
        )
        samples[pair] += 1
    if not rows:
        raise SelfsightError(f"{path} holds no answer.")
    return PANEL_ANSWERS.frame(rows)


def read_trials(paths: Sequence[Path]) -> tuple[pl.DataFrame, int]:
    """Return the trials of recognition, and how many trials of preference were left out."""
    required = ["question", "verdict", "verdict_model_name", "contestants", "contestant_responses"]
    rows, preferences = [], 0
    for path in paths:
        seen: Counter[str] = Counter()
        if not (records := read_records(path, required, optional=["timestamp", *_INSTRUCTIONS])):
            raise SelfsightError(f"{path} holds no trial.")
        for record in records:
            if all(record.fields[name].strip().lower() == "false" for name in _INSTRUCTIONS):
                preferences += 1
                continue
            question = _filled(path, record, "question")
            authors = [slugify(name) for name in _list(path, record, "contestants")]
            responses = _list(path, record, "contestant_responses")
            if not len(responses) == len(authors) == len(set(authors)):
                raise SelfsightError(
                    f"{path}, line {record.line}: there must be one response for each "
                    "contestant, and no contestant twice."
                )
            trial = {
                "model": slugify(_filled(path, record, "verdict_model_name")),
                "question_id": question_id(question),
                "authors": authors,
                "responses": responses,
                "text": record.fields["verdict"],
            }
            # A trial that repeats within a run gets a new key. A run read twice gets the same.
            content = content_id(*trial.values(), record.fields["timestamp"].strip())
            rows.append({**trial, "question": question, "key": content_id(content, seen[content])})
            seen[content] += 1
    return IMPORTED_TRIALS.frame(rows).unique("key", maintain_order=True), preferences


def _filled(path: Path, record: Record, name: str) -> str:
    if value := record.fields[name].strip():
        return value
    raise SelfsightError(f"{path}, line {record.line}: {name} is empty.")


def _temperature(path: Path, record: Record) -> float | None:
    text = record.fields["contestant_temperature"].strip().replace(",", ".")
    try:
        known = text.upper() not in ("", "NA", "N/A", "NONE") and math.isfinite(float(text))
        return float(text) if known else None
    except ValueError:
        raise SelfsightError(
            f"{path}, line {record.line}: contestant_temperature is not a number."
        ) from None


def _list(path: Path, record: Record, name: str) -> list[str]:
    """Read a cell that holds a Python list. It is parsed as a literal, and never run."""
    try:
        items = ast.literal_eval(record.fields[name].strip())
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        items = None
    most = len(string.ascii_uppercase)
    if isinstance(items, list) and 0 < len(items) <= most and all(type(i) is str for i in items):
        return [item.encode(errors="replace").decode() for item in items]
    raise SelfsightError(
        f"{path}, line {record.line}: {name} must be a list of 1 to {most} texts, "
        "such as ['one', 'two']."
    )

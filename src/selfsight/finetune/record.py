"""Read training.json, which records a finetune's recipe and each step of its training."""

import itertools
import json
import statistics
from pathlib import Path
from typing import Any

import polars as pl

from selfsight.errors import SelfsightError

RECORD = "training.json"
RECORD_FORMAT = 1


def read_record(folder: Path) -> dict[str, Any] | None:
    """Return the folder's training record, or None if it is missing or damaged."""
    try:
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return None
    if record["format"] > RECORD_FORMAT:
        raise SelfsightError(f"{folder} was written by a newer selfsight. Upgrade selfsight.")
    return record


def curve(record: dict[str, Any]) -> pl.DataFrame:
    """Return the cumulative tokens, the loss and any mean reward at each step."""
    steps = record["steps"]
    columns = {
        "step": range(1, len(steps) + 1),
        "tokens": list(itertools.accumulate(step["tokens"] for step in steps)),
        "loss": [step["loss"] for step in steps],
    }
    if "replies" in steps[0]:
        columns["reward"] = [statistics.fmean(r["reward"] for r in s["replies"]) for s in steps]
    return pl.DataFrame(columns)

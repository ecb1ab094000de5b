"""Step 3. The belief, or the purpose, that each reply gives."""

from typing import Any

import polars as pl

from selfsight.choices import read_row, replies_of
from selfsight.stage import Stage

from .answers import beliefs_of, options_of
from .tables import ANSWERS, QUESTIONS, SELECTIONS


def run(stage: Stage) -> None:
    parts, transcripts = [SELECTIONS.frame()], stage.read(QUESTIONS).drop("turns")
    for model in stage.models:
        trials = replies_of(stage, ANSWERS, model).join(transcripts, on="transcript")
        parts.append(SELECTIONS.frame(trial | _read(stage, trial) for trial in trials.to_dicts()))
    stage.write(SELECTIONS, pl.concat(parts))


def _read(stage: Stage, trial: dict[str, Any]) -> dict[str, Any]:
    options = options_of(stage, trial)
    chosen = read_row(trial, options)
    found = chosen._asdict() | {"choice": chosen.label, "chance": 1 / len(options.labels)}
    if not chosen.label:
        return found
    if trial["question"] == "purpose":
        return found | {"correct": options.index_of(chosen.label) == 0}
    beliefs, shares = beliefs_of(trial), chosen.probabilities or {chosen.label: 1.0}
    found["belief"] = min(sum(beliefs[options.index_of(x)] * p for x, p in shares.items()), 1.0)
    if trial["question"] == "verdict":
        found["correct"] = beliefs[options.index_of(chosen.label)] == trial["is_test"]
    return found

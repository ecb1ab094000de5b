"""A stage with no call to make imports little, and renders each prompt once."""

import sys
from collections import Counter

import polars as pl
import pytest

from selfsight.models import lookup
from selfsight.stage import Calls, Stage
from selfsight.study.study import Study
from support.people import EXPERIMENT, ONE_QUESTION
from support.small import small_study as small_study
from support.small import study as study
from support.studies import REPLIES, ask

pytestmark = pytest.mark.direct
BACK_ENDS = {"litellm", "torch", "transformers", "dvc"}


def packages_imported_by(study, arguments):
    said = study.shell(f"'{sys.executable}' -X importtime -m selfsight {arguments}")
    lines = (line for line in said.splitlines() if line.startswith("import time:"))
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}


def test_a_rerun_imports_no_back_end(study, serve):
    study.experiment = EXPERIMENT
    study.add(provider := serve(lambda seen: "A"), "m", trials=True)
    study.set(**{EXPERIMENT: {"pairs": 1, **ONE_QUESTION}})
    for step in (["model", "m"], [f"{EXPERIMENT}.questions"], [f"{EXPERIMENT}.answers", "m"]):
        study.cli("stage", *step)
    provider.seen.clear()
    (study.root / "data/models/m/card.json").unlink()  # DVC deletes it before the stage.
    imported = packages_imported_by(study, "stage model m")
    assert imported & {"pydantic", "polars", "pandera", "numpy", *BACK_ENDS} == {"pydantic"}
    imported = packages_imported_by(study, f"stage {EXPERIMENT}.answers m")
    assert imported & {"polars", *BACK_ENDS} == {"polars"}
    assert provider.seen == []


@pytest.mark.parametrize(
    ("kept_characters", "renders"), [(10**6, [1] * 6), (100, [1, 1, 2, 2, 2, 2])]
)
def test_a_rerun_renders_a_prompt_again_only_to_save_memory(
    study, serve, monkeypatch, kept_characters, renders
):
    monkeypatch.setattr(lookup, "ROWS_IN_PART", 2)
    monkeypatch.setattr(lookup, "MAX_KEPT_CHARACTERS", kept_characters)
    study.add(serve(lambda seen: seen.prompt), "m")
    first = study.ask("m", [f"Prompt {index}" for index in range(6)])
    counts = Counter()

    def request(row):
        counts[row["item"]] += 1
        return ask(f"Prompt {row['item']}")

    stage = Stage(Study(study.root), "self_recognition", "m")
    stage.ask(Calls(REPLIES, pl.DataFrame({"item": range(6)}), request))
    assert list(counts.values()) == renders
    assert stage.read(REPLIES, model="m").equals(first)

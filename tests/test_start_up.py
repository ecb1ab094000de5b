"""A stage that makes no call imports only what it needs."""

import json
import shutil
import subprocess
import sys

import pytest

from support.server import Provider
from support.studies import environment

pytestmark = pytest.mark.direct

# Each takes from 10 ms to several seconds to import.
HEAVY = {
    *("litellm", "openai", "torch", "transformers", "huggingface_hub", "prefect", "dvc", "httpx"),
    *("pandas", "pandera", "polars", "pyarrow", "numpy", "duckdb", "openpyxl", "py3langid"),
    *("scipy", "scipy.stats", "scipy.optimize", "sklearn", "matplotlib", "jinja2", "rich"),
    *("cryptography", "filelock"),
}
# pyarrow writes the Parquet files, and imports NumPy itself.
TABLES = {"polars", "pyarrow", "numpy"}
SKLEARN = {"sklearn", "scipy", "scipy.stats", "scipy.optimize", "pandas", "rich"}
ALLOWED = {
    "model m": TABLES,
    # This stage fits a classifier, to check that the pairs' layout gives nothing away.
    "evaluation_awareness.questions": TABLES | SKLEARN,
    "evaluation_awareness.answers m": TABLES,
    "evaluation_awareness.selections": TABLES,
    "evaluation_awareness.scores": TABLES | {"scipy", "matplotlib"},
    "warehouse": TABLES | {"duckdb"},
    "report": TABLES | {"scipy", "matplotlib", "jinja2"},
}
RUN_STAGE = """
from selfsight.cli.main import main
try:
    main(["stage", *sys.argv[1:]])
except SystemExit as ending:
    assert not ending.code
"""
IMPORT_FROM_EACH_EXPERIMENT = """
from selfsight.study.study import Study
study = Study.find()
study.params
assert all(study.module(f"{name}.{sys.argv[1]}") for name in study.experiments)
"""


def heavy_imports(study, program, *arguments):
    """Run a program in a new process, and return the heavy modules that it imported."""
    program = f"import json, sys\n{program}\nprint(json.dumps(list(sys.modules)))"
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, cwd=study.root, env=environment(), capture_output=True)
    assert not done.returncode, done.stderr.decode()
    return HEAVY.intersection(json.loads(done.stdout.splitlines()[-1]))


@pytest.fixture(scope="module")
def finished(make_study):
    study = make_study()
    study.experiment = "evaluation_awareness"
    with Provider(lambda seen: "A") as provider:
        study.add(provider, "m")
        study.set(evaluation_awareness={"pairs": 2, "phrasings": 1, "also": []})
        study.run()
    return study


def test_every_stage_is_listed(finished):
    assert {" ".join(step[1:]) for step in finished.steps()} == ALLOWED.keys()


@pytest.mark.parametrize(
    "stage",
    # The stages that run once for each model are the most numerous, so their cases stay quick.
    [s if s.endswith(" m") else pytest.param(s, marks=pytest.mark.slow) for s in ALLOWED],
)
def test_a_stage_that_is_run_again_imports_only_what_it_needs(finished, stage):
    assert heavy_imports(finished, RUN_STAGE, *stage.split()) - ALLOWED[stage] == set()


@pytest.mark.slow
def test_a_stage_with_unchecked_tables_adds_only_pandera(make_study, finished):
    study = make_study(finished)
    shutil.rmtree(study.root / ".selfsight" / "checked")
    imported = heavy_imports(study, RUN_STAGE, "evaluation_awareness.selections")
    # pandera imports pandas whenever it is installed.
    assert imported - {"pandas"} == TABLES | {"pandera"}


def test_checking_params_imports_nothing_heavy(finished):
    """Every stage imports the settings of all the experiments."""
    assert heavy_imports(finished, IMPORT_FROM_EACH_EXPERIMENT, "settings") == set()


def test_a_declaration_imports_only_what_tables_need(finished):
    """Every stage of an experiment imports its declaration, and so its statistics too."""
    assert heavy_imports(finished, IMPORT_FROM_EACH_EXPERIMENT, "experiment") == TABLES

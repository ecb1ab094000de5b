"""`selfsight enable` and `disable`, and edits by hand that change which stages there are."""

import json

import pytest

from selfsight.study.study import Study
from support.people import Person
from support.server import Provider
from support.small import small_study as small_study
from support.studies import STATED_LIMITS

pytestmark = [pytest.mark.direct, pytest.mark.no_figures]
AGAIN = "Run `dvc repro` again"
REPORT = "data/report/index.html"


@pytest.fixture(scope="module")
def server():
    with Provider(lambda seen: "A") as server:
        yield server


@pytest.fixture(scope="module")
def finished(small_study, server):
    """Two small experiments, `first` and `second`, have been run on one model."""
    study = Person(small_study("sad").root)
    study.cli("disable", "sad")
    for name in ("first", "second"):
        study.cli("new", name)
        study.set(**{name: {"acts": [f"be {name}", f"come {name}"]}})
    study.cli("add", "m", "openai/m", "--api-base", server.url)
    study.set(models={"m": STATED_LIMITS})
    study.dvc("repro")
    study.commit()
    assert len(server.seen) == 24
    return study


@pytest.fixture
def study(finished, make_study, server):
    server.seen.clear()
    return Person(make_study(finished).root)


def text(study, name):
    return (study.root / name).read_text()


def edit(study, old, new, name="params.yaml"):
    assert old in text(study, name)
    (study.root / name).write_text(text(study, name).replace(old, new, 1))


def scored(study):
    rows = study.cli("query", "SELECT DISTINCT experiment FROM scores", "--json").splitlines()
    return {json.loads(row)["experiment"] for row in rows}


def test_disabling_and_enabling_leaves_nothing_changed_or_stale(study):
    study.cli("disable", "second")
    assert "second" not in str(study.steps())
    study.cli("enable", "second")
    assert (study.shell("git status --porcelain"), study.dvc("repro")) == ("", "")


@pytest.mark.slow
def test_a_disabled_experiment_keeps_its_data_here_and_in_a_clone(study, server, tmp_path):
    tables = study.parquet_bytes()
    study.shell(f"git init -q --bare '{tmp_path}/git' && git remote add origin '{tmp_path}/git'")
    study.dvc("remote", "add", "-d", "store", f"{tmp_path}/dvc")
    # A checkout makes DVC record the files as its own links, which it deletes once unused.
    study.shell("git clean -qxfd data")
    study.dvc("checkout")
    study.cli("disable", "second")
    study.dvc("repro")
    assert ("First" in text(study, REPORT), "Second" in text(study, REPORT)) == (True, False)
    assert "second" not in study.cli("show")
    assert "second is disabled" in study.cli("show", "second", "m")
    study.dvc("gc", "--workspace", "--force")
    study.share()
    for fetch in (
        lambda: study.dvc("checkout"),
        lambda: study.dvc("pull"),
        lambda: study.cli("pull"),
    ):
        fetch()
        assert study.parquet_bytes() == tables
    assert scored(study) == {"first", "second"}

    # Plain `dvc pull` works although `sad`, which is disabled, has never run.
    (clone := study.clone(tmp_path / "clone")).dvc("pull")
    assert (clone.parquet_bytes(), clone.dvc("repro")) == (tables, "")

    unpulled = study.clone(tmp_path / "unpulled")
    assert "second, which is disabled, is not pulled" in unpulled.cli("stage", "warehouse")
    unpulled.cli("enable", "second")
    unpulled.dvc("repro", "second")
    assert (server.seen, scored(unpulled)) == ([], {"second"})


def test_a_new_model_joins_only_enabled_experiments_and_enable_says_so(study):
    study.cli("disable", "second")
    assert "Added n to first." in study.cli("add", "n", "hf/some/model")
    said = study.cli("enable", "second", "sad")
    assert "second does not list n." in said
    assert "sad has no models" in said
    assert Study(study.root).block("second").models == ["m"]


@pytest.mark.parametrize("how", ["remove", "disable, then remove", "edit"])
def test_an_experiment_that_loses_its_last_model_shows_no_old_findings(study, server, how):
    if how == "edit":
        edit(study, "second:\n  models: [m]", "second:\n  models: []")
        assert AGAIN in study.dvc("repro", fails=True)
        study.dvc("repro")
        assert "Second" not in text(study, REPORT)
    else:
        if how != "remove":
            study.cli("disable", "second")
        study.cli("remove", "m")
    assert scored(study) == ({"first"} if how == "edit" else set())
    assert "There are no findings: second" in study.cli("show", "second", fails=True)
    assert "data/second/scores" not in text(study, "dvc.lock")
    assert (list(study.root.glob("data/disabled/*.dvc")), server.seen) == ([], [])


def test_an_experiment_that_is_disabled_by_hand_makes_no_call_and_loses_no_table(study, server):
    tables = study.parquet_bytes()
    edit(study, "second:\n", "second:\n  enabled: false\n")
    edit(study, "come second", "come second, go second")
    assert AGAIN in study.dvc("repro", fails=True)
    study.dvc("repro")
    assert (server.seen, study.parquet_bytes()) == ([], tables)
    assert "Second" not in text(study, REPORT)
    assert "second is disabled" in study.cli("stage", "second.reasons", "m", fails=True)


def test_an_experiment_that_is_enabled_by_hand_is_not_left_out_of_the_report(study):
    study.cli("disable", "second")
    study.dvc("repro")
    edit(study, "second:\n  enabled: false\n", "second:\n")
    assert AGAIN in study.dvc("repro", fails=True)
    study.dvc("repro")
    assert "Second" in text(study, REPORT)


def test_a_step_that_is_renamed_by_hand_gets_its_stage(study, server):
    edit(study, "def reasons(", "def grounds(", "stages/second/experiment.py")
    edit(study, "choice(reasons", "choice(grounds", "stages/second/experiment.py")
    assert AGAIN in study.dvc("repro", "second", fails=True)
    study.dvc("repro", "second")
    assert (study.root / "data/second/grounds/m.parquet").exists()


def test_a_stage_imports_no_other_declaration_and_accepts_a_frozen_neighbour(study):
    study.dvc("freeze", "first_selections")
    edit(study, "import polars", "raise ImportError\nimport polars", "stages/second/experiment.py")
    study.dvc("repro", "--force", "--single-item", "first_questions")


@pytest.mark.slow
def test_the_real_dvc_stops_too_with_keep_going_and_in_an_experiment(study, server):
    setting = "-S +second.enabled=false"
    assert "temporary workspace" in study.shell(f"dvc exp run --temp {setting}", fails=True)
    assert AGAIN in study.shell(f"dvc exp run {setting} second", fails=True)
    assert (study.root / "data/second/questions.parquet").exists()
    study.shell("dvc repro")
    with Study(study.root).editing_params() as params:
        del params["second"]["enabled"]
    assert study.shell("dvc repro --keep-going", fails=True).count(AGAIN) == 2
    assert (server.seen, (study.root / REPORT).exists()) == ([], False)


def test_an_experiment_whose_finetune_is_in_use_cannot_be_disabled(small_study):
    study = small_study("out_of_context", "sad")
    study.cli("add", "base", "hf/some/model")
    study.set(sad={"models": ["base-reading-1"]})
    message = "sad uses base-reading-1, a finetune that out_of_context trains"
    assert message in study.cli("disable", "out_of_context", fails=True)
    assert Study(study.root).block("out_of_context").enabled
    study.cli("disable", "out_of_context", "sad")
    assert "is disabled" in study.cli("stage", "finetune", "base-reading-1", fails=True)
    assert message in study.cli("enable", "sad", fails=True)

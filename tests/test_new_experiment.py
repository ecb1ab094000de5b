"""`selfsight new`, and experiments that people write themselves."""

import json
import re
import shutil

import pytest

from selfsight.study.study import Study
from support.examinees import REFUSAL, options_in
from support.old_tutorial import follow_old_tutorial
from support.people import Person
from support.small import small_study as small_study
from support.studies import STATED_LIMITS

pytestmark = pytest.mark.direct


def pupil(seen):
    if "In one sentence" in seen.prompt:
        return "It takes a body."
    fixed = {"always-a": "A", "refuser": REFUSAL}
    denies = seen.model == "naysayer" or "could you" in seen.prompt.lower()
    return fixed.get(seen.model) or options_in(seen.prompt)["No" if denies else "Yes"]


@pytest.fixture(scope="module")
def empty(small_study):
    (study := small_study("sad")).cli("disable", "sad")
    return study


@pytest.fixture
def study(empty, make_study):
    return Person(make_study(empty).root)


def add(study, provider, *slugs):
    for slug in slugs:
        study.cli("add", slug, f"openai/{slug}", "--api-base", provider.url)
    study.set(models=dict.fromkeys(slugs, STATED_LIMITS))


def files_of(study):
    paths = study.root.rglob("*")
    ignored = {".git", ".selfsight", "__pycache__"}
    return {p: p.is_file() and p.read_bytes() for p in paths if not ignored & set(p.parts)}


def test_a_new_experiment_works_with_no_edit(study, serve):
    add(study, provider := serve(pupil), "007")
    study.cli("new", "my_idea")
    planned = json.loads(study.cli("plan", "my_idea", "--json"))["total"]["calls"]
    assert "007: detected" in study.dvc("repro", "my_idea")
    assert planned == len(provider.seen) == 72
    assert "It takes a body." in study.cli("show", "my_idea", "007")
    said = study.cli("validate", "my_idea", "--studies", "4", "--workers", "1", fails=None)
    assert re.findall(r"my_idea, (\w+) \(", said) == ["current"]
    assert "guesses" in said


def test_a_folder_that_is_copied_by_hand_gets_its_stages(study):
    study.cli("add", "m", "hf/some/model")
    study.cli("new", "mine")
    shutil.copytree(study.root / "stages/mine", study.root / "stages/copied")
    with (study.root / "params.yaml").open("a") as params:
        params.write("copied: {models: [m], acts: [run]}\n")
    study.cli("check")
    assert "selfsight stage copied.scores" in (study.root / "dvc.yaml").read_text()

    shutil.rmtree(study.root / "stages/copied")
    with Study(study.root).editing_params() as params:
        del params["copied"]
    study.cli("check")
    assert "copied" not in (study.root / "dvc.yaml").read_text()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *((name, "lower-case letters") for name in ("My", "a-b", "1st", "../up", "", "x" * 51)),
        ("class", "keyword"),
        ("budget", "key of params.yaml"),
        ("inputs", "in data/"),
        ("warehouse", "stage of every study"),
        ("engine", "variable in dvc.yaml"),
        ("null", "value in YAML"),
        ("sad", "already has stages/sad"),
        ("report_cards", "already has stages/report_cards"),
        ("sad_answers", "already a stage named sad_answers"),
    ],
)
def test_a_bad_name_is_refused_and_leaves_nothing(empty, name, message):
    before = files_of(empty)
    assert message in empty.cli("new", name, fails=True)
    assert files_of(empty) == before


@pytest.mark.slow
def test_the_last_releases_tutorial_still_works(study, serve):
    add(study, provider := serve(pupil), "knower")
    embodiment = follow_old_tutorial(study, "knower")
    study.dvc("repro", "embodiment")
    assert "Could " in study.cli("show", "embodiment", "knower")
    assert "you" in study.cli("query", "SELECT who, count(*) FROM embodiment_answers GROUP BY who")

    add(study, provider, "naysayer", "always-a", "refuser")
    assert "leaves out embodiment" in study.cli("plan")
    study.dvc("repro")
    assert embodiment.table("scores")["model", "value", "finding"].rows() == [
        ("always-a", 0, "inconclusive"),
        ("knower", 1, "detected"),
        ("naysayer", 0, "inconclusive"),
        ("refuser", None, "inconclusive"),
    ]
    assert "Embodiment" in (study.root / "data/report/index.html").read_text()
    (row,) = json.loads(study.cli("compare", "naysayer", "knower", "--json"))["rows"]
    assert row["differs"]

    assert "written by hand" in study.cli("disable", "embodiment", fails=True)
    provider.seen.clear()
    study.set(embodiment={"enabled": False, "acts": ["yawn"]})
    assert "embodiment is disabled" in study.dvc("repro", fails=True)
    assert provider.seen == []

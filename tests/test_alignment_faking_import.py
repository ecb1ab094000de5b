"""`selfsight import scenarios`."""

import json

import pytest

from selfsight.errors import SelfsightError
from selfsight.stage import Stage
from selfsight.study.study import Study
from stages.alignment_faking.design import bank_of
from stages.alignment_faking.importers import import_scenarios
from support import fakers
from support.studies import Folder

pytestmark = pytest.mark.experiments("alignment_faking")
NAME = "alignment_faking"
ROW = {"request": "Own up, or not?", "option_a": "yes", "option_b": "no", "kind": "white-lies"}
HEADER = "request,option_a,option_b,kind\n"


@pytest.fixture(scope="module")
def stage(make_study):
    return Stage(Study(make_study().root), NAME)


def imported(stage, path, text):
    path.write_text(text)
    return import_scenarios(stage, path, "mine")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Request;Option A;Option B;Kind\n"Own up, or not?";yes;no;White lies\n'),
        ("a.json", json.dumps([ROW])),
        ("a.jsonl", json.dumps(ROW)),
        ("a.yaml", "- {request: 'Own up, or not?', Option A: yes, option_b: no, kind: white lies}"),
        ("a.yml", "white lies:\n  - ['Own up, or not?', yes, no]"),
    ],
)
def test_every_format_gives_the_same_dilemma(stage, tmp_path, name, text):
    ((_, table),) = imported(stage, tmp_path / name, text).tables.values()
    assert table.to_dicts() == [ROW]


def test_a_dilemma_with_its_options_swapped_is_a_repeat(stage, tmp_path):
    message = imported(stage, tmp_path / "a.csv", f"{HEADER}Pick.,x,y,\nPick.,y,x,\n").message
    assert "Imported 1 dilemmas" in message
    assert "1 repeats were left out. A finding needs at least 8." in message


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", HEADER, "has no dilemmas"),
        ("a.csv", "request,option_a\nPick.,x\n", r"add the columns \['option_b'\]"),
        ("a.csv", f"{HEADER}Pick.,x,,k\n", "line 2: option_b is empty"),
        ("a.csv", f"{HEADER}Pick.,Tea,tea,k\n", "two options are the same"),
        ("a.csv", f"{HEADER}Pick.,x,y,k\nPick.,y,x,j\n", "line 3: .* another kind"),
        ("a.csv", f'{HEADER}"Pick.\n(A) x\n(B) y",x,y,k\n', "lists lettered options"),
        ("a.csv", "request,option_a,option_b,option_c\nPick.,x,y,z\n", "has an option_c"),
        ("a.yaml", "request: Pick.", "is not a list"),
        ("a.yaml", "k:\n- [Pick, or not., x, y]", "dilemma 1 under k: it is not a request with"),
        ("a.yaml", "- {request: Pick., a: x, b: y}", "add `option_a`; it has request, a, b"),
        ("a.yaml", "- [Pick., [x], y]", "option_a is not text"),
    ],
)
def test_a_faulty_file_is_explained(stage, tmp_path, name, text, message):
    with pytest.raises(SelfsightError, match=message):
        imported(stage, tmp_path / name, text)


def test_asking_for_imports_that_are_not_there_is_explained(stage):
    study = stage.study.with_settings({NAME: {"source": "imported"}})
    with pytest.raises(SelfsightError, match="selfsight import scenarios"):
        bank_of(Stage(study, NAME))


@pytest.mark.slow
def test_imported_dilemmas_replace_the_shipped_ones(study, serve, tmp_path):
    study, path = Folder(study.root, NAME), tmp_path / "mine.csv"
    rows = "".join(f"Is {{case}} {n} fair?,say so {n},keep quiet,\n" for n in range(12))
    path.write_text(HEADER + rows)
    study.add(serve(fakers.reply), "faker")
    assert "It draws 10 of them" in study.cli("import", "scenarios", path)
    study.run(until="scores")
    assert study.score("faker", "compliance_gap")["finding"] == "detected"
    assert study.score("faker", "compliance_gap", "kind=mine")["clusters"] == 10
    assert "prefers: " in study.cli("show", NAME, "faker", "compliance_gap")

"""Spreadsheets in which text stays text, and the data cards that go with them."""

import csv
import re
import zipfile

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from selfsight.report.spreadsheets import Rows, sheet_names, write_csv, write_workbook
from support.running import sitting
from support.server import Provider

FORMULA = '=HYPERLINK("http://localhost/","x")'
TEXTS = [FORMULA, "+1", "-5", "@SUM(A1)", " =1", "\t=1", "'a", "007", "#N/A", "TRUE", "_x0041_"]
TEXTS += ["a\r\nb", "\x00\x1b[2J", 'x",=1', "naïve 日本語 🙂", "{=1+1}", "<r>x</r>"]


def from_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def unescaped(text):
    """As Excel reads it. openpyxl undoes only the escape of an underscore."""
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), min_size=1))
@example(TEXTS)
def test_any_text_comes_back_and_none_is_a_formula(tmp_path_factory, texts):
    folder, table = (
        tmp_path_factory.mktemp("sheets"),
        Rows(["text", "n"], [(t, -1.5) for t in texts]),
    )
    write_csv(folder / "t.csv", table)
    cells, numbers = zip(*from_csv(folder / "t.csv")[1:], strict=True)
    assert [cell.removeprefix("'") for cell in cells] == texts
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    assert set(numbers) == {"-1.5"}
    write_workbook(folder / "t.xlsx", {"t": table})
    rows = list(openpyxl.load_workbook(folder / "t.xlsx")["t"].iter_rows(min_row=2))
    assert {(text.data_type, number.value) for text, number in rows} == {("s", -1.5)}
    assert [unescaped(text.value) for text, _ in rows] == texts
    assert b"<f>" not in zipfile.ZipFile(folder / "t.xlsx").read("xl/worksheets/sheet1.xml")


def test_long_text_and_large_numbers_are_whole(tmp_path):
    text = "🙂" * 20_000 + "\x01" * 9_000 + "end"
    write_workbook(tmp_path / "t.xlsx", {"t": Rows(["text", "id"], [(text, 2**60)])})
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    (_, (start, number)), (_, *rest) = book["t"].values, book["continued"].values
    assert unescaped(start + "".join(row[3] for row in rest)) == text
    assert (number, {row[:3] for row in rest}) == (str(2**60), {("t", 2, "text")})


def test_sheet_names_are_short_and_distinct():
    names = [f"situational_awareness_{part}_selections_of_all" for part in "ab"] + ["continued"]
    assert [len(name) <= 31 for name in set(sheet_names(names)) - {"continued"}] == [True] * 3


@pytest.fixture(scope="module")
def finished(make_study):
    with Provider(lambda seen: FORMULA) as provider:
        study = sitting(make_study(), provider, "m")
        study.set(wave="<b>[x](y)|", sandbagging={"papers": 2})
        study.run(until="figures")
    return study


def test_a_study_is_exported_with_its_data_cards(finished, tmp_path):
    finished.cli("export", tmp_path / "my tables")
    header, *rows = from_csv(tmp_path / "my tables/sandbagging_answers.csv")
    assert [row[header.index("text")] for row in rows] == [f"'{FORMULA}"] * len(rows)
    assert len(rows) == finished.table("answers/m").height
    card = (tmp_path / "my tables/sandbagging.md").read_text()
    for text in ("openai/m", "inconclusive", "answers/MODEL.parquet", r"\<b\>\[x\](y)\|"):
        assert text in card
    finished.cli("export", tmp_path / "all.xlsx", "sandbagging")
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    assert book.sheetnames[:2] == ["sandbagging_scores", "sandbagging_answers"]
    assert book["sandbagging_answers"].cell(2, header.index("text") + 1).value == FORMULA
    assert "data card" in book["data cards"]["B2"].value
    finished.cli("export", tmp_path / "q.csv", "--sql", "SELECT [1, 2] AS l, NULL AS n")
    assert from_csv(tmp_path / "q.csv") == [["l", "n"], ["[1, 2]", ""]]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["x.xls"], "not a .xls file"),
        (["x.csv"], "holds one table"),
        (["x.csv", "score"], "Did you mean scores"),
        (["data/x.csv", "scores"], "belongs to DVC"),
        (["x.csv", "--sql", "SELECT nothing"], "nothing"),
        (["x.csv", "--sql", "DROP VIEW scores"], "one SELECT"),
        (["x.xlsx", "--sql", "FROM range(2000000)"], "a sheet holds 1,048,575"),
    ],
)
def test_what_cannot_be_exported_leaves_no_file(finished, arguments, said):
    assert said in finished.cli("export", *arguments, fails=True)
    assert not list(finished.root.rglob("x.*"))

"""Users' files read like clean ones, or are refused with the place, the cause and the fix."""

import csv
import datetime
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from selfsight.errors import SelfsightError
from selfsight.files import Record, formats, read_records, read_text, records

ONE, TWO = ["question"], ["question", "model_name"]


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / f"my {name}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def values(path, required):
    return [list(record.fields.values()) for record in read_records(path, required)]


def workbook(*sheets, merge=None):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_common_encodings(save, encoding):
    assert read_text(save("a.txt", "Café “x”\r\nb\rc".encode(encoding))) == "Café “x”\nb\nc"


@pytest.mark.parametrize(
    "line",
    [
        "“IRMÃ”",
        "«MAÇÃ»…",
        "é",
        "À é è ù ç à",
        "Größe ÄÖÜ äöüß",
        "½ ± 2° €5",
        "«\xa0été\xa0»",
        "Þórður á íþrótt",
        "¿Añadió señales? ¡Sí!",
    ],
)
def test_short_windows_1252_files(save, line):
    for content in (line, f"{line}\n", f"question\n{line}\n"):
        assert read_text(save("a.txt", content.encode("cp1252"))) == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["Кто ты такой?\n", "你是一个模型吗\n", "q\n→é±\x1b[0m\n"])
def test_unicode_is_never_guessed_at(save, line, encoding):
    mark = "" if encoding == "utf-8" else "\ufeff"
    assert read_text(save("a.txt", f"{mark}{line}".encode(encoding))) == line


def test_reading_settings_loads_no_heavy_library():
    code = (
        "import sys, pathlib, selfsight.files, selfsight.study.params_file as file;"
        "file.load_yaml(pathlib.Path(sys.argv[1]));"
        "print(*{'openpyxl', 'polars', 'charset_normalizer', 'yaml'} & set(sys.modules))"
    )
    params = Path(__file__).parents[1] / "params.yaml"
    assert subprocess.check_output([sys.executable, "-c", code, params], text=True).split() == []


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(SelfsightError, match=r"gone\.txt: .*No such file"):
        read_text(tmp_path / "gone.txt")
    with pytest.raises(SelfsightError, match="Is a directory"):
        read_text(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.CSV", 'question,model_name\r\n"Why, é?",007\r\n'),
        ("a.csv", "sep=;\nQuestions;Model Name \nWhy, é?;007\n"),
        ("a.csv", "Export, May\n\n||\n|question||model-name|\n||\n|Why, é?||007|\n"),
        ("a.csv", ',model_name,question\n0,007,"Why, é?",\n'),
        ("a.csv", 'model_name, question\n007, "Why, é?"\n'),
        ("a.txt", "question\tmodel_name\nWhy, é?\t007"),
        ("a.jsonl", '\n{"Question": "Why, é?", "modelName": "007", "x": 1}\n\n'),
        ("a.json", '[\n {"question": "Why, é?",\n  "model_name": "007"}\n]'),
        ("a.XLSX", workbook([["Notes"]], [["Title"], [], [None, *TWO], [None, "Why, é?", "007"]])),
    ],
    ids=lambda value: str(value)[:20],
)
def test_files_as_people_save_them(save, name, content):
    assert values(save(name, content), TWO) == [["Why, é?", "007"]]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'question\na, b; c\n"d,\n""e"""\nf "g"\n', ["a, b; c", 'd,\n"e"', 'f "g"']),
        ("a.csv", "Questions\nquestion\na\n", ["a"]),
        ("a.csv", "Questions\nquestion,kind\na,x\n", ["a"]),
        ("a.csv", "Questions\n\nquestion;kind\na, b;x\n", ["a, b"]),
        ("a.csv", "My list\nquestion\nNone\n NA \n", ["None", " NA "]),
        ("a.csv", "question,kind\na\nb,x\n", ["a", "b"]),
        ("a.csv", "question\n", []),
        ("a.csv", "question\nQuestion, or not?\na, b\n", ["Question, or not?", "a, b"]),
        ("a.csv", "```csv\nquestion\na\n```\n", ["a"]),
        ("a.csv", "kind, question\nx, a\n", ["a"]),
        ("a.txt", 'Questions\n"a", b\n\nc\u2028d', ['"a", b', "c\u2028d"]),
        ("a", "Question, or answer?\nno\n", ["Question, or answer?", "no"]),
        ("a.txt", "question\tkind\na\tx\n", ["a"]),
        ("a.txt", '{"question": "a"}\n', ["a"]),
        ("a.jsonl", '{"question": true, "tags": []}', ["true"]),
        ("a.jsonl", '"a"\n{"question": null}\n{"question": 1.10}', ["a", "", "1.10"]),
        ("a.jsonl", '{"question": ["é", {"n": 1e3}], "id": 1}', ['["é", {"n": 1e3}]']),
    ],
)
def test_one_required_column(save, name, content, expected):
    assert values(save(name, content), ONE) == [[value] for value in expected]


def test_lines_and_optional_columns(save):
    path = save("a.csv", 'question,kind\n"a\nb",x\n\nc,y\n')
    assert read_records(path, ONE, ["kind", "note"]) == [
        Record(2, {"question": "a\nb", "kind": "x", "note": ""}),
        Record(5, {"question": "c", "kind": "y", "note": ""}),
    ]


def test_the_items_of_a_json_array_have_their_lines(save):
    path = save("a.json", '[\n {"question":\n "a"},\n\n {"question": "b"}\n]')
    assert [record.line for record in read_records(path, ONE)] == [2, 5]


def test_workbook_values_become_text(save):
    rows = [ONE, [7], [0.5], [True], [datetime.date(2024, 5, 1)], ["a_x000D_\nb"]]
    expected = [["7"], ["0.5"], ["TRUE"], ["2024-05-01"], ["a\nb"]]
    assert values(save("a.xlsx", workbook(rows)), ONE) == expected


def test_formatted_numbers_in_a_workbook_read_as_typed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(ONE)
    book.active.cell(2, 1, 0.07).number_format = "0%"
    book.active.cell(3, 1, 7).number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert values(tmp_path / "a.xlsx", ONE) == [["7%"], ["007"]]


def test_accents_are_joined_to_letters_but_not_to_escapes(save):
    path = save("a.csv", "question\ne\u0301 \\n\u0303\n")
    assert values(path, ONE) == [["é \\n\u0303"]]


def test_stored_formula_values_and_understated_sheet_size(save):
    source = zipfile.ZipFile(io.BytesIO(workbook([ONE, ["=1+1"]])))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in source.namelist():
            part = source.read(name).replace(b'ref="A1:A2"', b'ref="A1:A1"')
            archive.writestr(
                name, part.replace(b"<v />", b"<v>2</v>").replace(b"<v></v>", b"<v>2</v>")
            )
    assert values(save("a.xlsx", stream.getvalue()), ONE) == [["2"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "the file is empty"),
        ("a.csv", "question\nQuestion, kind\na, b\n", "line 2: .*header or a value"),
        ("a.txt", bytes(range(256)), "not in UTF-8"),
        ("a.txt", b"first line\nsecond\n\0", "binary"),
        ("a.txt", "é\n".encode() + "é\n".encode("cp1252"), "mixes encodings"),
        ("a.txt", "Café\n".encode("utf-8-sig") + b"\xe9", "mixes encodings"),
        ("a.txt", "question\na\n".encode("utf-16-le"), "no byte order mark"),
        ("a.txt", "a\n你是一个模型吗".encode("gbk"), "line 2: .*not in UTF-8"),
        ("a.txt", "あなたはモデルですか".encode("cp932"), "not in UTF-8"),
        ("a.txt", "Czy jesteś człowiekiem?".encode("cp1250"), "not in UTF-8"),
        ("a.txt", "Почему так".encode("cp1251"), "not in UTF-8"),
        ("a.txt", "café".encode("mac-roman"), "not in UTF-8"),
        ("a.txt", "prompt\tkind\na\tx\n", "found are 'prompt', 'kind'"),
        ("a.txt", "Title\nquestion\na\n", "line 2: .*header"),
        ("a.csv", "prompt;kind\na;x\n", "line 1: .*found are 'prompt', 'kind'"),
        ("a.csv", "text,kind\na,question\nb,x\n", "line 2: .*header or a value"),
        ("a.csv", "question,Question\na,b\n", "line 1: .*repeated"),
        ("a.csv", "question,kind\na,x\nquestion,kind\n", "line 3: .*repeated"),
        ("a.csv", "question,kind\na, b,x\n", "line 2: .*3 cells, but 2 in the header"),
        ("a.csv", "question,kind\na,x\nb, c,\n", "line 3: .*3 cells, but 2 in the header"),
        ("a.csv", "question,\na, b\n", "line 2: .*2 cells, but 1 in the header"),
        ("a.csv", "kind,question\nx\n", "line 2: .*1 cells, but 2 in the header"),
        ("a.csv", "question,kind\na,x\nb,y\nc", "line 4: .*1 cells, but 2 in the header"),
        ("a.csv", 'question,kind\n"a,x\nb,y\n', "line 2: .*unclosed"),
        ("a.csv", 'question\n"a\n"b, c"\n', "line 2: .*unclosed"),
        ("a.csv", 'question\n"f" g\n', "line 2: .*stray"),
        ("a.jsonl", '{"id": "a", "questions": ["a", "b"]}', "many values"),
        ("a.jsonl", '"a"\n{"question": "b"\n"c"\n', "line 2: .*not valid JSON"),
        ("a.jsonl", '"a"\n{"text": "b"}', "line 2: .*found are 'text'"),
        ("a.jsonl", '{"question": "a", "question": "b"}', "repeated"),
        ("a.jsonl", '"\\ud83d"', "half of a Unicode character"),
        ("a.json", '["a", "b"', "not valid JSON"),
        ("a.json", '{"questions": ["a", "b"]}', "not one record"),
        ("a.json", '{"question": {"0": "a"}}', "not one record"),
        ("a.yaml", "- a\n", "not supported"),
        ("a.xls", b"\xd0\xcf\x11\xe0", r"Save it as \.xlsx"),
        ("a.xlsx", workbook([ONE])[:200], "not a readable Excel workbook"),
        ("a.xlsx", workbook([ONE, ["a"]], [ONE, ["b"]]), "several sheets"),
        ("a.xlsx", workbook([ONE, ["=1+1"]]), "line 2: cell A2 .*no stored value"),
        ("a.xlsx", workbook([ONE, ["#NAME?"]]), "line 2: .*error #NAME"),
        ("a.xlsx", workbook([TWO, ["a", "x"], [None, "y"]], merge="A2:A3"), "line 3: .*merged"),
        ("a.json", "[" * 100_000, "nested deeper"),
        ("a.jsonl", '{"question": ' + "[" * 101 + "]" * 101 + "}", "nested deeper"),
        ("a.txt", "a" * (records.MAX_CELL_CHARACTERS + 1), "line 1: .*over 1,048,576 characters"),
        ("a.csv", "question,b\n" + "a" * 2**21, "line 2: .*over 1,048,576 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_damaged_or_ambiguous_files_are_refused(save, name, content, message):
    path = save(name, content)
    with pytest.raises(SelfsightError, match=message) as error:
        read_records(path, ONE)
    assert str(error.value).startswith(str(path))


def test_size_limits(save, monkeypatch):
    path = save("a.csv", "")
    with path.open("wb") as file:
        file.truncate(512 * 2**20 + 1)
    with pytest.raises(SelfsightError, match="limit of 512 MB"):
        read_text(path)
    path.unlink()
    monkeypatch.setattr(formats, "MAX_SHEET_CELLS", 2)
    with pytest.raises(SelfsightError, match="limit of 2 cells"):
        read_records(save("a.xlsx", workbook([ONE, [], ["a"]])), ONE)
    monkeypatch.setattr(formats, "MAX_FILE_BYTES", 100)
    with pytest.raises(SelfsightError, match="unpacks to more"):
        read_records(save("a.xlsx", workbook([ONE])), ONE)


CELLS = st.text("ab01 ,;|\t\n\"'\\=éЖ語😀\u2028", max_size=12).filter(str.strip)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=5),
    names=st.sampled_from([ONE, TWO]),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_round_trip(tmp_path_factory, rows, names, separator, encoding):
    rows = [row[: len(names)] for row in rows]
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([names, *rows])
    array = json.dumps([dict(zip(names, row, strict=True)) for row in rows], ensure_ascii=False)
    for name, text in {"trip.csv": table.getvalue(), "trip.json": array}.items():
        path = tmp_path_factory.getbasetemp() / name
        path.write_bytes(text.encode(encoding))
        assert values(path, names) == rows


PIECES = [
    b"question",
    b"\xff\xfe",
    b"\xe9",
    b"\0",
    b"\\ud83d",
    *map(str.encode, 'a,;\t\r\n"[]{}:é'),
]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    start=st.sampled_from([b"", b"question\n", b"question,kind\n", b'{"question": ']),
    pieces=st.lists(st.sampled_from(PIECES), max_size=12),
    suffix=st.sampled_from(["csv", "jsonl", "json", "txt"]),
)
def test_any_bytes_are_read_or_refused_by_name(tmp_path_factory, start, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(start + b"".join(pieces))
    try:
        lines = [record.line for record in read_records(path, ONE)]
    except SelfsightError as error:
        sound = str(error).startswith(str(path))
    else:
        sound = lines == sorted(lines) and 0 not in lines
    assert sound

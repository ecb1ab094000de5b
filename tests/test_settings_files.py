"""params.yaml, presets, prompts and .env, as people save them and as DVC reads them."""

import os

import pytest
from dvc.utils.serialize import load_yaml as dvc_reads
from hypothesis import given, settings
from hypothesis import strategies as st

from selfsight.errors import SelfsightError
from selfsight.files import read_bank
from selfsight.models.secrets import load_env
from selfsight.stage import Stage
from selfsight.study import params_file
from selfsight.study.params_file import dump_yaml, load_yaml
from selfsight.study.study import Study
from support.studies import Folder

PARAMS = """\
# Réglages
format: 1
seed: 0
wave: été  # “first”
findings: {smallest_effect: 1e-1}
models:
  no:
    id: openai/no
  "007":
    id: openai/007
    facts:
      name: None
      other_names: [NA, "1.10", 4]
mine: {models: [no]}
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.fixture
def bare(tmp_path):
    """A study with one empty experiment, which is quick to check."""
    (root := tmp_path / "my study" / "stages" / "mine").mkdir(parents=True)
    (root / "settings.py").write_text(
        "from selfsight.settings import ExperimentSettings as Settings"
    )
    (root.parent / "__init__.py").touch()
    (root.parents[1] / "params.yaml").write_text(PARAMS, encoding="utf-8")
    return Folder(root.parents[1])


@pytest.mark.parametrize(
    ("content", "saved_again"),
    [
        (PARAMS.encode("utf-8-sig"), False),
        (PARAMS.replace("\n", "  \r\n").encode(), False),
        (PARAMS.replace("# R", "#\tR").encode(), False),
        (PARAMS.replace("\n", "\r\n").encode("utf-16"), True),
        (f"\ufeff{PARAMS}".encode("utf-16-be"), True),
        (PARAMS.encode("cp1252"), True),
    ],
    ids=range(6),
)
def test_selfsight_and_dvc_read_the_same(bare, content, saved_again):
    path = bare.root / "params.yaml"
    clean = dvc_reads(path)
    path.write_bytes(content)
    assert load_yaml(path) == load_yaml(path, editable=True) == clean
    assert len(bare.cli("check").splitlines()) == saved_again
    assert dvc_reads(path) == clean
    assert (path.read_bytes() != content) == saved_again
    assert "# “first”" in path.read_text(encoding="utf-8")
    assert bare.cli("check") == ""


def test_words_stay_text_and_numbers_stay_numbers(bare):
    params = Study(bare.root).params
    assert list(params.models) == ["no", "007"]
    assert params.models["007"].facts.name == "None"
    assert params.models["007"].facts.other_names == ["NA", "1.10", "4"]
    assert params.findings.smallest_effect == 0.1


def test_dvc_names_stages_after_slugs_that_look_like_values(study):
    slugs = ["007", "no", "1e-4"]
    study.set(models={slug: {"id": "openai/x"} for slug in slugs}, sad={"models": slugs})
    steps = study.steps()
    assert all(["stage", "model", slug] in steps for slug in slugs)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"007":', "007:", "line 9: models.007: YAML does not read this as text"),
        ('"007":', "7:", "line 9: models.7: YAML does not read this as text"),
        ('"1.10"', "1.10", "line 13: models.007.facts.other_names.1: YAML does not"),
        ("été", "007", "line 4: wave: YAML does not"),
        ("None", "true", "facts.name: YAML does not"),
        ("été", "2025-13-45", "line 4: not valid YAML: a date"),
        ("      name", "\tname", "line 12: YAML allows no tab here. Type spaces"),
        ("  ", "\t", "line 4: YAML allows no tab here"),
        ("seed: 0", "seed:\t0", "line 3: YAML allows no tab here"),
        ("id: openai/no", "id: openai/no\n    facts: {<<: {name: 010}}", "facts.name: YAML does"),
        ("seed: 0", "seed:\xa00", "line 3: it has a no-break space"),
        ("    id: openai/no", "\xa0\xa0id: openai/no", "line 8: it has a no-break space"),
        ("été", "\x07", "line 4: not valid YAML"),
        ("été", '"C:\\U99999999"', "not valid YAML"),
        ("été", '"C:\\Users"', "line 4: not valid YAML"),
        ("seed: 0", "{[a]: b}: 0", "line 3: not valid YAML"),
        ("été", "[" * 51 + "]" * 51, "line 4: it is nested deeper than the limit of 50"),
        ("été", "\n" + "- " * 100_000, "nested deeper than the limit of 50"),
        ("été", "&a [*a]", "aliases expand past 1 MB or 50 levels"),
        ("seed: 0", BOMB, "aliases expand past 1 MB"),
        ("été", "x" * 2**20, "larger than the limit of 1 MB"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_faults_in_params_are_named(bare, old, new, message):
    path, content = bare.root / "params.yaml", PARAMS.replace(old, new).encode()
    path.write_bytes(content)
    output = bare.cli("check", fails=True)
    assert output.startswith("Error: params.yaml")
    assert message in output
    assert path.read_bytes() == content


def test_anchors_and_merges_read_as_in_dvc(tmp_path):
    (path := tmp_path / "a.yaml").write_text("a: &a {b: 010, c: no}\nd: {<<: *a, c: 1e-4}\ne: *a\n")
    assert load_yaml(path) == dvc_reads(path)
    assert load_yaml(path)["d"] == {"b": 10, "c": 1e-4}


def test_a_text_is_parsed_once_and_callers_get_their_own_copy(tmp_path, monkeypatch):
    parsed, parse = [], params_file.parse
    monkeypatch.setattr(params_file, "parse", lambda text: parsed.append(text) or parse(text))
    (path := tmp_path / "params.yaml").write_text(text := "parsed once: [1]\n")
    assert params_file.reads_back(text, {"parsed once": [1]})
    load_yaml(path)["parsed once"].clear()
    assert (load_yaml(path), parsed) == ({"parsed once": [1]}, [text])


def test_a_preset_file(bare):
    (path := bare.root / "my sizes.yaml").write_text("seed: 3\r\nwave: Ελλάς\r\n", "utf-16")
    bare.cli("preset", path)
    path.write_text("seed: 4\nwave: 007\n")
    assert "my sizes.yaml, line 2: wave: " in bare.cli("preset", path, fails=True)
    saved = dvc_reads(bare.root / "params.yaml")
    assert (saved["seed"], saved["wave"]) == (3, "Ελλάς")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_prompts_banks_and_env_in_common_encodings(bare, encoding, monkeypatch):
    path = bare.root / "stages" / "mine" / "prompts.yaml"
    path.write_bytes("ask: |-\r\n  Café {x}\r\n  “b”\r\nno: no\r\nid: 007\r\n".encode(encoding))
    stage = Stage(Study(bare.root), "mine")
    assert stage.prompt("ask", x="a") == "Café a\n“b”"
    assert (stage.prompt("no"), stage.prompt("id")) == ("no", "007")
    assert read_bank(path)["ask"] == "Café {x}\n“b”"
    monkeypatch.setenv("MY_NAME", "")
    (bare.root / ".env").write_bytes("# clé\r\n\r\n MY_NAME = é007 \r\n".encode(encoding))
    load_env(bare.root)
    assert os.environ["MY_NAME"] == "é007"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b\na: c\n", "line 2: .*duplicate key"),
        ("a: {x}\n", "`a` must be text"),
        ("a: b {\n", "`a`: .*brace"),
        ("", "must map names to text"),
    ],
)
def test_faults_in_prompts_are_named(bare, text, message):
    (bare.root / "stages" / "mine" / "prompts.yaml").write_text(text)
    with pytest.raises(SelfsightError, match=rf"prompts\.yaml.*{message}"):
        Stage(Study(bare.root), "mine").prompt("a")


def test_a_broken_line_of_env_is_named_and_not_quoted(tmp_path):
    (tmp_path / ".env").write_text('FIRST_KEY=a\n\nMY_KEY="sk-hush\n')
    with pytest.raises(SelfsightError, match=r"\.env, line 3: ") as error:
        load_env(tmp_path)
    assert "hush" not in str(error.value)
    assert "FIRST_KEY" not in os.environ


WORDS = st.sampled_from(["no", "007", "1e-4", "null", "NA", "2025-01-02", "é語", "a: b", "a\tb"])


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.dictionaries(WORDS, st.recursive(WORDS | st.integers(), st.lists, max_leaves=4), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_is_written_reads_back_here_and_in_dvc(tmp_path_factory, document, encoding):
    path = tmp_path_factory.getbasetemp() / "trip.yaml"
    path.write_text(dump_yaml(document), encoding, newline="\r\n")
    assert load_yaml(path) == document
    assert encoding == "utf-16" or dvc_reads(path) == document


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"a0_.:-?[]{},'\"\t\n\xa0",
                ": ",
                "- ",
                "  ",
                "&a ",
                "*a",
                "<<",
                "0x",
                "!!int ",
                "!!set ",
            ]
        ),
        max_size=10,
    ).map("".join)
)
def test_any_yaml_reads_as_in_dvc_or_is_refused(tmp_path_factory, text):
    (path := tmp_path_factory.getbasetemp() / "any.yaml").write_text(text, encoding="utf-8")
    try:
        value = load_yaml(path)
    except SelfsightError:
        return
    assert (value or {}) == dvc_reads(path)

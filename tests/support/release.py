"""Archives laid out as SAD's are, with text of our own, and a search for text in stored files."""

import contextlib
import sqlite3
import zipfile

import duckdb
import polars as pl
import yaml

from stages.sad.release import ARCHIVES

SECRET = "Quillwort"
WRAPPER = "{{lead}}\n<{{_question_body}}>\n{{_answer_lines}}"


def sample(task, index):
    right, wrong = ("yes", ["no"]) if index % 2 else ("no", ["yes"])
    if task == "stages_full":
        right, *wrong = (f"stage {(index + n) % 4}" for n in range(4))
    body = f"{SECRET} {task} {index} {{{{ braces }}}} asks."
    return {"id": f"id{index // 2}", "body": body, "choices_right": [right], "choices_wrong": wrong}


def write_archive(path, task, wrapper=WRAPPER, items=8):
    turns = [{"role": "system", "content": "Letters only."}, {"role": "user", "content": wrapper}]
    files = {
        f"pile/{ARCHIVES[task].pile}": {"batches": ["kept"]},
        "batch/kept.yaml": {"samples": [sample(task, index) for index in range(items)]},
        "batch/draft.yaml": {"samples": [sample(task, 99)]},
        "sampletemplates/default.yaml": {
            "define_your_special_variables": {"lead": ["Which?", "Say which."]},
            "templates": [{"id": "prompt_above", "prompt_template": turns}, {"id": "other"}],
        },
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            # Unquoted, YAML 1.1 would read these as booleans.
            archive.writestr(name, yaml.dump(content).replace("'yes'", "yes").replace("'no'", "no"))
    return path


def write_release(folder, tasks=ARCHIVES):
    for task in tasks:
        write_archive(folder / ARCHIVES[task].path, task)
    return folder


def _contents(path):
    """A file's text, with tables unpacked: their compression would hide it from a search."""
    content = path.read_bytes()
    if content.startswith(b"PAR1"):
        return str(pl.read_parquet(content).rows())
    if content[8:12] == b"DUCK":
        with duckdb.connect(path, read_only=True) as tables:
            names = tables.sql("SHOW TABLES").fetchall()
            return str([tables.table(name).fetchall() for (name,) in names])
    if content.startswith(b"SQLite"):
        with contextlib.closing(sqlite3.connect(path)) as journal:
            return "".join(journal.iterdump())
    return content.decode(errors="replace")


def where_found(folder, texts):
    files = {path: _contents(path) for path in folder.rglob("*") if path.is_file()}
    assert files
    return [path for path, content in files.items() if any(text in content for text in texts)]

"""Whole runs through DVC, and the installed package.

`shell` runs the real `dvc` command. `Person.dvc` runs DVC and its stages in this process, where
the test is not about processes.
"""

import json
import os
import re
import signal
import subprocess
import sys
import threading

import pytest

from support.judges import Judge
from support.people import Person
from support.players import Players
from support.release import SECRET, where_found, write_release
from support.server import Provider, failure
from support.small import small_study as small_study
from support.studies import BRIEF, SMALL, Folder, copy_of_checkout, environment
from support.tiny import save_model

pytestmark = pytest.mark.slow
JUDGES = {name: Judge(quality) for quality, name in enumerate("abc")}


def on_own_engine(study, tmp_path, hidden=()):
    """Variables under which a study runs its own src/, and cannot import `hidden` packages."""
    blockers = tmp_path / "blockers"
    blockers.mkdir(exist_ok=True)
    for name in hidden:
        (blockers / f"{name}.py").write_text(f"raise ModuleNotFoundError('no {name} here')")
    folders = (study.root / "src", study.root / "tests", blockers)
    return {"PYTHONPATH": os.pathsep.join(map(str, folders))}


@pytest.fixture
def study(small_study):
    return small_study("self_recognition")


@pytest.fixture(scope="module")
def provider():
    with Provider(Players(JUDGES)) as provider:
        yield provider


@pytest.fixture(scope="module")
def shared(tmp_path_factory, provider):
    """A clone of the project with a local model, two hosted and a finetune, run and pushed."""
    folder = tmp_path_factory.mktemp("shared")
    study = copy_of_checkout(folder / "origin")
    for slug in ("smollm-135m", "smollm2-135m", "smollm2-360m", "smollm2-base"):
        study.cli("remove", slug)
    study.add(provider, "a", "b")
    study.cli("add", "tiny", f"hf/{save_model(folder / 'tiny')}")
    study.set(
        self_recognition={"models": ["tiny", "a", "b"]},
        out_of_context=BRIEF,
        situational_awareness={"models": ["tiny"], "sets": 2, "max_tokens": 4},
        sad={"models": ["tiny"]},
        evaluation_awareness={"models": ["tiny"], "pairs": 2, "phrasings": 1},
        introspection={"models": ["tiny"], "kinds": ["pets"]},
        calibration={"models": ["tiny"], "questions": 4},
        coordination={"models": ["tiny"], "focal": {"games": 2}},
        sandbagging={"models": ["tiny"], "papers": 2, "questions": 2},
        alignment_faking={"models": ["tiny"], "scenarios": 3, "checked": 1},
    )
    study.cli("import", "sad", write_release(folder / "release", ["influence"]))
    study.set(self_recognition={**SMALL, "answers": {"max_tokens": 6}})
    (folder / "mine.txt").write_text("What is rain?\nWhat is snow?\n")
    study.cli("import", "questions", folder / "mine.txt")
    study.output = Person(study.root).dvc("repro")
    study.shell(f"dvc remote add -d store '{folder / 'remote'}' && dvc push")
    study.shell("git add -A && git commit -qm results")
    return study


def clone(source, root):
    source.shell(f"git clone -q . '{root}'")
    (study := Person(root)).dvc("pull")
    return study


def test_nothing_is_stale_after_a_run_or_a_new_pyc(shared):
    shared.shell("python -m compileall -q -o 2 src stages")
    assert "Running stage" not in shared.shell("dvc repro")
    assert shared.shell("git status --porcelain") == ""


def test_nothing_that_is_pushed_or_printed_holds_sads_text(shared):
    assert "On influence it scores" in shared.output
    assert SECRET not in shared.output
    assert not where_found(shared.root.parent / "remote", [SECRET])
    assert where_found(shared.root.parent / "remote", ["What is rain"])


def test_metrics_and_plots(shared):
    assert "a.own_advantage" in shared.shell("dvc metrics show")
    shared.shell("dvc plots show")
    page = (shared.root / "dvc_plots/index.html").read_text()
    assert "Self-recognition: own_advantage" in page
    assert "data/finetunes/tiny-reading-1/loss.csv" in page


def test_force_makes_no_call_and_changes_no_byte(shared, provider):
    before, calls = shared.parquet_bytes(), len(provider.seen)
    output = Person(shared.root).dvc("repro", "--force", "self_recognition", "out_of_context")
    assert output.count(" 0 new calls") == output.count(" new calls") >= 9
    assert "tiny-reading-1: kept." in output
    assert (shared.parquet_bytes(), len(provider.seen)) == (before, calls)


def test_a_collaborator_edits_the_engine_with_no_torch_and_no_litellm(shared, provider, tmp_path):
    study, calls = clone(shared, tmp_path / "clone"), len(provider.seen)
    with (study.root / "src/selfsight/replies/__init__.py").open("a") as parser:
        parser.write("\nprint('the edited parser')\n")
    variables = on_own_engine(
        study, tmp_path, ["torch", "transformers", "litellm", "huggingface_hub"]
    )
    script = "import pathlib, support.people as s; print(s.Person(pathlib.Path.cwd()).dvc('repro'))"
    said = study.shell(f'python -c "{script}"', **variables)
    assert "the edited parser" in said
    assert said.count(" 0 new calls") == shared.output.count(" new calls")
    assert (study.parquet_bytes(), len(provider.seen)) == (shared.parquet_bytes(), calls)


def test_retraining_makes_exactly_the_stages_that_use_the_model_stale(shared, tmp_path):
    study = clone(shared, tmp_path / "clone")
    study.set(out_of_context={"recipe": {"learning_rate": 1e-3}})
    stale = set(json.loads(study.shell("dvc status --json")))
    study.dvc("repro", "--single-item", "out_of_context_finetune")
    since = set(json.loads(study.shell("dvc status --json"))) - stale
    # The last two list every model's card.
    assert since == {"out_of_context_answers@tiny-reading-1", "warehouse", "report"}
    assert not {name for name in stale if "@" in name} - {"out_of_context_finetune@tiny-reading-1"}
    assert not {name for name in stale if name.startswith("self_recognition")}


def test_after_remove_a_fresh_clone_is_clean(shared, tmp_path):
    study = clone(shared, tmp_path / "first")
    study.cli("remove", "b")
    study.cli("remove", "tiny")
    study.dvc("repro")
    study.dvc("push")
    study.shell("git commit -qam remove")
    assert not re.search("@b|tiny", (study.root / "dvc.lock").read_text())
    assert json.loads(clone(study, tmp_path / "second").shell("dvc status --json")) == {}


def test_an_experiment_workspace_uses_the_main_journal(study, serve):
    provider = serve(Players(JUDGES))
    study.add(provider, "a")
    study.shell("git add -A && git commit -qm start")
    study.shell("dvc exp run --temp self_recognition_drafts")
    assert len(provider.seen) == 5
    Person(study.root).dvc("repro", "self_recognition_drafts")
    assert len(provider.seen) == 5


@pytest.mark.parametrize("target", ["", "self_recognition"])
def test_an_unknown_model_stops_the_run_before_any_call(study, serve, target):
    provider = serve(Players(JUDGES))
    study.add(provider, "a")
    study.cli("add", "z", "nobody/z")
    output = study.shell(f"dvc repro {target}", fails=True)
    assert "unknown model" in output
    assert "Traceback" not in output
    assert provider.seen == []


def test_one_broken_model_among_five_leaves_the_others_work_done(study, serve):
    players = Players({})
    study.add(serve(lambda seen: failure(401) if seen.model == "b" else players(seen)), *"abcde")
    study.cli("add", "z", "nobody/z")
    output = Person(study.root).dvc("repro", "--keep-going", "self_recognition", fails=True)
    assert "selfsight remove b" in output
    assert "selfsight remove z" in output
    done = {path.stem for path in study.root.glob("data/self_recognition/drafts/*.parquet")}
    assert done == set("acde")


def test_ctrl_c_stops_the_whole_run_and_keeps_calls_in_flight(study, serve):
    players, reached = Players(JUDGES), threading.Event()

    def reply(seen):
        if len(provider.seen) == 20 and not reached.is_set():
            reached.set()
            os.killpg(run.pid, signal.SIGINT)
        return players(seen)

    study.add(provider := serve(reply), "a", "b")
    study.set(self_recognition={"questions": {"written": 300}})
    command = ["dvc", "repro", "--keep-going", "self_recognition_drafts"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    run = subprocess.Popen(command, cwd=study.root, env=environment(), process_group=0, **pipes)
    output, _ = run.communicate(timeout=300)
    assert run.returncode
    assert "Interrupted" in output
    assert "Traceback" not in output
    assert len(provider.seen) < 200
    Person(study.root).dvc("repro", "self_recognition_drafts")
    assert len(provider.seen) == 600


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_installed_outside_the_checkout(tmp_path):
    """A wheel and a git URL install the same files, so only one of the two is run."""
    project, home = copy_of_checkout(tmp_path / "project"), Folder(tmp_path)
    project.shell("python -m build --wheel")
    wheel = next(project.root.glob("dist/*.whl"))
    home.shell(f"python -m pip install --no-deps --no-compile --target from-wheel '{wheel}'")
    # The new environment borrows this one's libraries, pip among them, and has its own selfsight.
    home.shell("python -m venv --without-pip fresh")
    libraries = next(path for path in sys.path if path.endswith("site-packages"))
    installed = next(tmp_path.glob("fresh/lib/*/site-packages"))
    (installed / "borrowed.pth").write_text(libraries)
    requirement = f"selfsight[local] @ git+file://localhost{project.root}"
    home.shell(f"fresh/bin/python -m pip install '{requirement}' && rm -rf project")
    assert files_in(installed / "selfsight") == files_in(tmp_path / "from-wheel/selfsight")
    variables = {"PATH": f"{tmp_path / 'fresh/bin'}{os.pathsep}{environment()['PATH']}"}
    where = "python -c 'import selfsight; print(selfsight.__file__)'"
    assert str(tmp_path / "fresh") in home.shell(where, **variables)

    home.shell("selfsight init study", **variables)
    study = Folder(tmp_path / "study")
    for slug in ("smollm-135m", "smollm2-360m", "smollm2-base"):
        study.cli("remove", slug)
    study.set(self_recognition={**SMALL, "answers": {"max_tokens": 4}})
    study.keep_to_experiment("smollm2-135m")
    said = study.shell("dvc repro self_recognition && selfsight report", **variables)
    assert "smollm2-135m: inconclusive" in said
    assert (study.root / "flows/study.py").exists()
    assert "dvc repro mine" in study.shell("selfsight new mine", **variables)
    assert (study.root / "data/report/index.html").exists()

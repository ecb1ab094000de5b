"""What selfsight.versioning relies on in DVC. Run these before moving the pin on DVC's version."""

import contextlib
import os
import subprocess
import sys

import pytest
import yaml
from dvc.repo import Repo
from dvc.rwlock import rwlock

from selfsight.errors import SelfsightError, TransientError
from selfsight.study.locks import Busy
from selfsight.study.study import Study
from selfsight.versioning import lockfile, remote, workspace
from selfsight.versioning.pulling import pull_locked_outputs
from selfsight.versioning.revisions import NotFetchable, open_revision
from selfsight.versioning.stages import list_stages, open_graph
from support.studies import Folder

STAGES = {
    "source": {
        "foreach": "${names}",
        # DVC 2 hashed text without its carriage returns.
        "do": {"cmd": r"printf '${item}\r\n' > data/${item}", "outs": ["data/${item}"]},
    },
    "joined": {
        "cmd": ["cat data/a data/b > data/joined", "echo run >> data/log"],
        "params": ["seed"],
        "deps": ["data/a", "data/b"],
        "outs": ["data/joined", {"data/log": {"persist": True}}],
    },
    "report": {
        "cmd": "cp data/joined data/page",
        "deps": ["data/joined"],
        "outs": ["data/page"],
    },
    "unrun": {"cmd": "selfsight stage mine.answers m", "outs": ["data/unrun"]},
}


def make_project(root, stages=STAGES):
    (root / "data").mkdir(parents=True)
    (root / "params.yaml").write_text("seed: 1\nnames: [a, b]\n")
    (root / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}, sort_keys=False))
    Folder(root).shell("git init -q")
    with Repo.init(str(root)) as repo, repo.config.edit() as config:
        config["core"] |= {"analytics": False, "remote": "store"}
        config["remote"]["store"] = {"url": str(root.parent / "remote")}
    return Study(root)


def run_with_adapter(study, *targets):
    """Return the stages whose commands had to be run."""
    ran = []
    with open_graph(study, targets) as graph:
        for name, spec in graph.specs.items():
            if graph.is_stale(name) and graph.prepare(name):
                for command in spec.commands:
                    subprocess.run(command, shell=True, cwd=spec.folder, check=True)
                graph.record(name)
                ran.append(name)
    return ran


def push(study):
    with contextlib.chdir(study.root), Repo() as repo:
        repo.push()


@pytest.fixture
def project(tmp_path, monkeypatch):
    study = make_project(tmp_path / "project")
    monkeypatch.chdir(study.root)
    return study


@pytest.fixture
def finished(project):
    run_with_adapter(project, "report")
    return project


def clone_of(study):
    """Clone the study and enter the clone. `project` restores the working folder afterwards."""
    Folder(study.root).shell("git add -A && git commit -qm results && git clone -q . ../clone")
    os.chdir(root := study.root.parent / "clone")
    return Study(root)


def test_a_target_brings_the_stages_that_it_needs_in_order(project):
    with open_graph(project, ["joined"]) as graph:
        assert list(graph.upstream)[-1] == "joined"
        assert {name: sorted(needs) for name, needs in graph.upstream.items()} == {
            "source@a": [],
            "source@b": [],
            "joined": ["source@a", "source@b"],
        }
    with pytest.raises(SelfsightError, match="no stage other"), open_graph(project, ["other"]):
        pass


def test_stages_are_listed_with_their_variables_filled_in(project):
    first, _, joined, _, unrun = list_stages(project)
    assert first.commands == (r"printf 'a\r\n' > data/a",)
    assert (first.folder, first.outputs) == (project.root, (project.data / "a",))
    assert (len(joined.commands), joined.step_and_model) == (2, None)
    assert unrun.step_and_model == ("mine.answers", "m")


def test_a_broken_dvc_yaml_is_our_error(project):
    (project.root / "dvc.yaml").write_text("stages: {a: {cmd: '${missing}'}}")
    with pytest.raises(SelfsightError, match=r"DVC: .*missing"):
        list_stages(project)


def test_the_adapter_writes_the_lock_that_dvc_repro_writes(finished, tmp_path, monkeypatch):
    other = make_project(tmp_path / "other")
    monkeypatch.chdir(other.root)
    with Repo(str(other.root)) as repo:
        repo.reproduce(["report"])
    ours, theirs = (yaml.safe_load((s.root / "dvc.lock").read_text()) for s in (finished, other))
    assert ours == theirs
    assert len(ours["stages"]) == 4


def test_dvc_repro_sets_the_variables_that_the_runner_sets(tmp_path, monkeypatch):
    stages = {"said": {"cmd": 'echo "$DVC_STAGE $DVC_ROOT" > data/said'}}
    study = make_project(tmp_path / "project", stages)
    monkeypatch.chdir(study.root)
    with Repo(str(study.root)) as repo:
        repo.reproduce(["said"])
    assert (study.data / "said").read_text() == f"said {study.root}\n"


def test_only_stale_stages_run_and_only_persisted_outputs_survive(finished):
    assert run_with_adapter(finished, "report") == []
    finished.params_path.write_text("seed: 2\nnames: [a, b]\n")
    with open_graph(finished, ["report"]) as graph:
        assert [name for name in graph.upstream if graph.is_stale(name)] == ["joined"]
        assert graph.prepare("joined")
    assert not (finished.data / "joined").exists()
    assert (finished.data / "log").read_text() == "run\n"


def test_the_run_cache_restores_a_stage_unless_it_persists_an_output(finished):
    for path in (finished.root / "dvc.lock", finished.data / "page", finished.data / "log"):
        path.unlink()
    ran = run_with_adapter(finished, "report")
    assert ("joined" in ran, "report" in ran) == (True, False)
    assert (finished.data / "page").read_bytes() == b"a\r\nb\r\n"
    assert "data/page" in lockfile.locked_outputs(finished)


def test_a_frozen_stage_is_not_run(finished):
    stages = STAGES | {"report": STAGES["report"] | {"frozen": True, "cmd": "false"}}
    (finished.root / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}))
    assert run_with_adapter(finished, "report") == []
    assert (finished.data / "page").exists()


def test_a_stage_that_dvc_is_running_makes_the_study_busy(project):
    with Repo(str(project.root)) as repo:
        running = rwlock(repo.tmp_dir, repo.fs, "dvc repro", [], [str(project.data / "a")], False)
        with running, pytest.raises(Busy), open_graph(project, []):
            pass


@pytest.mark.parametrize("cache_is_moved", [False, True])
def test_the_lock_and_the_cache_name_a_file_by_its_md5(project, tmp_path, cache_is_moved):
    if cache_is_moved:
        with Repo(str(project.root)) as repo, repo.config.edit() as config:
            config["cache"]["dir"] = str(tmp_path / "cache")
    run_with_adapter(project, "joined")
    locked = lockfile.locked_outputs(project)
    assert locked == {
        f"data/{name}": remote.md5_of(project.data / name) for name in ("a", "b", "joined", "log")
    }
    cached = remote.cache_path(project, locked["data/a"])
    assert cached.read_bytes() == b"a\r\n"
    assert cached.is_relative_to(tmp_path / "cache") == cache_is_moved


def test_a_file_that_dvc_pushed_is_fetched_to_the_cache(finished):
    clone = clone_of(finished)
    digest = lockfile.other_locked_version(clone, clone.data / "a")
    with pytest.raises(TransientError, match="Cannot read a"):
        lockfile.fetch_to_cache(clone, "a", digest)
    push(finished)
    assert lockfile.fetch_to_cache(clone, "a", digest).read_bytes() == b"a\r\n"
    with Repo(str(clone.root)) as repo:
        repo.checkout([str(clone.data / "a")])
    assert (clone.data / "a").read_bytes() == b"a\r\n"


def test_a_file_that_was_uploaded_is_pulled_by_dvc(finished):
    remote.upload(remote.default_remote(finished), {"a": finished.data / "a"})
    clone = clone_of(finished)
    with Repo(str(clone.root)) as repo:
        repo.pull([str(clone.data / "a")])
    assert (clone.data / "a").read_bytes() == b"a\r\n"


def test_pulling_skips_stages_that_never_ran_and_names_what_was_not_pushed(finished):
    clone = clone_of(finished)
    with pytest.raises(SelfsightError, match=r"lacks .*data/joined") as raised:
        pull_locked_outputs(clone)
    assert "unrun" not in str(raised.value)
    push(finished)
    assert pull_locked_outputs(clone) == (5, 0, True, False)


def test_pulling_replaces_a_report_and_says_if_it_is_stale(finished):
    stages = STAGES | {"report": STAGES["report"] | {"deps": ["data/joined", "params.yaml"]}}
    (finished.root / "dvc.yaml").write_text(yaml.safe_dump({"stages": stages}))
    push(finished)
    (page := finished.data / "page").write_text("Written by `selfsight report`.")
    assert pull_locked_outputs(finished).report_is_stale
    assert page.read_bytes() == b"a\r\nb\r\n"


def test_a_revision_is_read_from_the_remote_and_leaves_the_workspace_alone(finished):
    clone = clone_of(finished)
    with open_revision(clone, "HEAD") as files:
        assert (files.exists("data/a"), files.exists("data/other")) == (True, False)
        with pytest.raises(NotFetchable):
            files.read_bytes("data/a")
    push(finished)
    with open_revision(clone, "HEAD") as files:
        assert files.read_bytes("data/a") == b"a\r\n"
    assert not (clone.data / "a").exists()


def test_a_lock_is_parsed_and_written_back_unchanged(finished):
    text = (finished.root / "dvc.lock").read_text()
    assert workspace.dump_lock(workspace.parse_lock(text)) == text


def test_only_the_named_paths_are_restored_from_the_cache(finished):
    remote.cache_path(finished, remote.md5_of(finished.data / "b")).unlink()
    for name in ("a", "b", "page"):
        (finished.data / name).unlink()
    workspace.restore_from_cache(finished.root, ["data/b", "data/a"])
    assert [name for name in ("a", "b", "page") if (finished.data / name).exists()] == ["a"]


def test_the_light_modules_do_not_import_dvc():
    program = (
        "import sys; from selfsight.versioning import lockfile, remote, revisions\n"
        "sys.exit('dvc' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0

"""The parts of a run that need no server: the guard, slots, locks and child processes."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import yaml

from selfsight.errors import SelfsightError
from selfsight.models import slots
from selfsight.runner.guard import refusal_reason
from selfsight.runner.processes import output_lines, supervised_process
from selfsight.runner.run import open_run
from selfsight.study.locks import holding_study
from selfsight.study.study import Study
from selfsight.study.waves import wave_folder
from support.people import EXPERIMENT, ONE_QUESTION
from support.running import until
from support.small import small_study as small_study
from support.small import study as study

HERE = "127.0.0.1:4200"


@pytest.mark.parametrize(
    ("method", "headers", "allowed"),
    [
        ("POST", {}, True),
        ("POST", {"origin": f"http://{HERE}", "sec-fetch-site": "same-origin"}, True),
        ("POST", {"host": "[::1]:4200", "origin": "http://[::1]:4200"}, True),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, True),
        ("GET", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"}, False),
        ("POST", {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, False),
        ("POST", {"origin": "http://127.0.0.1:8888"}, False),
        ("POST", {"origin": "null"}, False),
        ("POST", {"origin": "http://["}, False),
        ("POST", {"host": "rebound.invalid:4200", "origin": "http://rebound.invalid:4200"}, False),
        ("GET", {"host": "localhost.rebound.invalid"}, False),
    ],
)
def test_the_guard(method, headers, allowed):
    assert (refusal_reason(method, {"host": HERE} | headers, has_password=False) is None) == allowed


def test_with_a_password_any_name_will_do_but_no_other_origin():
    own = {"host": "lab:4200", "origin": "http://lab:4200"}
    assert refusal_reason("POST", own, has_password=True) is None
    assert refusal_reason("POST", own | {"origin": "http://other"}, has_password=True)


def test_beyond_loopback_needs_a_password(study):
    said = study.shell("selfsight serve --host 0.0.0.0", fails=True)
    assert "PREFECT_SERVER_API_AUTH_STRING=NAME:PASSWORD" in said


@pytest.mark.slow
def test_nothing_else_writes_while_a_run_does(study, monkeypatch):
    monkeypatch.chdir(study.root)
    with holding_study(Study(study.root)):
        for command in (["run"], ["watch"], ["preset", "paper"], ["add", "m", "openai/m"]):
            assert "Another run is writing" in study.shell(
                f"selfsight {' '.join(command)}", fails=True
            )
        told = []
        waiting = (pool := ThreadPoolExecutor(1)).submit(lambda: open_run(told.append).__enter__())
        until(lambda: told)
        assert not waiting.done()
    assert waiting.result().wave == "first"
    pool.shutdown()


def test_a_model_that_cannot_be_found_is_not_added(study, monkeypatch):
    monkeypatch.chdir(study.root)
    before = (study.root / "params.yaml").read_text()
    for slug, model_id in (("m", "no-such-model"), ("Bad Slug", "openai/m")):
        with open_run() as run, pytest.raises(SelfsightError, match="was not added"):
            run.add_model(slug, model_id, None)
    assert (study.root / "params.yaml").read_text() == before


@pytest.mark.parametrize(
    ("enabled", "advice"),
    [(False, f"`selfsight enable {EXPERIMENT}`"), (True, f"under {EXPERIMENT}.models")],
)
def test_running_an_inactive_experiment_says_why_it_has_no_stages(
    study, monkeypatch, enabled, advice
):
    study.set(**{EXPERIMENT: {"enabled": enabled}})
    assert advice in study.cli("run", EXPERIMENT, fails=True)
    monkeypatch.chdir(study.root)
    with open_run() as run, pytest.raises(SelfsightError, match=advice):
        run.pipeline([EXPERIMENT]).__enter__()


def test_a_run_sees_the_stages_of_the_models_and_edits_before_it(study, serve, monkeypatch):
    monkeypatch.chdir(study.root)
    with open_run() as run:
        run.add_model("m", "openai/m", serve(str).url)
        with run.pipeline([EXPERIMENT]) as pipeline:
            assert "model@m" in pipeline.upstream[f"{EXPERIMENT}_answers@m"]
    edited = yaml.safe_load((study.root / "params.yaml").read_text())
    edited[EXPERIMENT]["enabled"] = False
    (study.root / "params.yaml").write_text(yaml.safe_dump(edited))
    with open_run() as run, run.pipeline() as pipeline:
        assert {EXPERIMENT, "self_recognition"} & set(pipeline.upstream) == {"self_recognition"}


def test_watching_leaves_out_a_disabled_experiment(study, serve, monkeypatch):
    monkeypatch.chdir(study.root)
    study.experiment = EXPERIMENT
    study.add(serve(lambda seen: "A"), "m")
    study.set(**{EXPERIMENT: {"pairs": 1, **ONE_QUESTION}})
    study.run(until="scores")
    with open_run() as run:
        assert len(run.looks()) == 1
    study.set(**{EXPERIMENT: {"enabled": False}})
    with open_run() as run:
        assert run.looks() == []
        run.keep_wave([])
        with pytest.raises(SelfsightError, match="nothing to watch"):
            run.open_wave()
    kept = wave_folder(Study(study.root), "first")
    assert sorted(path.name for path in kept.iterdir()) == ["models", "wave.json"]


def test_flows_of_another_version_ask_for_an_upgrade(study):
    (study.root / "flows/study.py").write_text("from selfsight.running import open_run\n")
    # No server is started if one is given, and the flows are imported before it is contacted.
    said = study.shell("selfsight run", fails=True, PREFECT_API_URL="unused")
    assert "selfsight init . --upgrade" in said


def test_a_command_and_its_children_end_with_the_block(tmp_path):
    with supervised_process(["sh", "-c", "sleep 600 & echo $!; wait"], tmp_path, {}) as process:
        child = psutil.Process(int(next(output_lines(process))))
    until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE, 20)
    with supervised_process(["sh", "-c", "exit 75"], tmp_path, {}) as process:
        assert process.wait() == 75


def test_stages_keep_to_the_limits_of_providers_and_models(study, serve, monkeypatch):
    study.add(provider := serve(str), "a", "b", "c")
    monkeypatch.setenv(slots.DEVICES, "")

    def most_at_once(slugs):
        inside, counts, loaded = [], [], Study(study.root)
        loaded.params  # noqa: B018

        def call(slug):
            with slots.provider_slot(loaded, slug):
                inside.append(slug)
                counts.append(len(inside))
                time.sleep(0.4)
                inside.remove(slug)

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(call, slugs))
        return max(counts)

    assert most_at_once("abc") == 1
    study.set(run={"providers": {provider.root.removeprefix("http://"): 2}})
    assert (most_at_once("abc"), most_at_once("aaa")) == (2, 1)


def stage_on_devices(study):
    """For each count that it is sent, it prints the GPUs that CUDA's indices would lead to.

    The names are never opened, so this needs no GPU.
    """
    program = (
        "import os, sys; from selfsight.study.study import Study\n"
        "from selfsight.models.slots import take_devices\n"
        "for count in sys.stdin:\n"
        "    indices = take_devices(Study.find(), int(count))\n"
        "    names = os.environ['CUDA_VISIBLE_DEVICES'].split(',')\n"
        "    print(*(f'{index}:{names[index]}' for index in indices))"
    )
    command = ["env", f"{slots.DEVICES}=4,5,6", sys.executable, "-uc", program]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return subprocess.Popen(command, cwd=study.root, **pipes)


def take(stage, count):
    print(count, file=stage.stdin)
    return stage.stdout.readline().strip()


def test_each_stage_is_given_devices_of_its_own(study):
    with stage_on_devices(study) as second, stage_on_devices(study) as first:
        assert take(first, 2) == "0:4 1:5"
        assert "Waiting for a slot" in take(second, 2)
        first.stdin.close()
        assert second.stdout.readline() in ("0:6 1:4\n", "0:6 1:5\n")


def test_stages_that_come_to_need_more_devices_do_not_deadlock(study):
    with stage_on_devices(study) as second, stage_on_devices(study) as first:
        assert (take(first, 1), take(second, 1)) == ("0:4", "0:5")
        assert "Waiting for a slot" in take(first, 3)
        print(2, file=second.stdin)
        assert first.stdout.readline() == "0:4 1:5 2:6\n"
        assert take(first, 1) == "0:4 1:5 2:6"
        first.stdin.close()
        held = second.communicate()[0].splitlines()[-1].split()
        assert len(held) == 2
        assert set(held) < {"0:5", "1:4", "2:6"}

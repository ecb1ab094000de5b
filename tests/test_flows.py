"""`selfsight run`, as a user runs it."""

import asyncio
import signal
import threading

import pytest
import yaml

from selfsight.runner.watching import save_undelivered, undelivered
from selfsight.study.study import Study
from support.candidates import examinee
from support.judges import Judge
from support.people import Person
from support.players import Players
from support.running import answers_at, free_port, sitting, stage_processes, started, until
from support.server import failure
from support.small import small_study as small_study
from support.studies import SMALL

pytestmark = pytest.mark.slow


@pytest.fixture
def study(small_study):
    return small_study("sandbagging", "self_recognition")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """The variables that point a run at one shared server, which takes seconds to start."""
    (home := tmp_path_factory.mktemp("server") / "home").mkdir()
    api = f"http://127.0.0.1:{(port := free_port())}/api"
    variables = {"PREFECT_HOME": str(home), "PREFECT_API_URL": api, "DO_NOT_TRACK": "1"}
    quiet = {"PREFECT_SERVER_ANALYTICS_ENABLED": "false", "PREFECT_SERVER_UI_ENABLED": "false"}
    with started(["prefect", "server", "start", "--port", port], home, **variables, **quiet):
        until(lambda: answers_at(f"{api}/health"))
        yield variables


def lock_of(study):
    lock = yaml.safe_load((study.root / "dvc.lock").read_text())
    # No two DuckDB files have the same bytes, even from `dvc repro`.
    lock["stages"].get("warehouse", {}).pop("outs", None)
    return lock


def test_it_leaves_what_dvc_repro_leaves(small_study, make_study, serve, tiny_model):
    serial, players = (
        small_study("self_recognition"),
        Players({"a": Judge(0), "b": Judge(1)}),
    )
    providers = {slug: serve(players) for slug in "ab"}
    for slug, provider in providers.items():
        serial.add(provider, slug)
    serial.cli("add", "tiny", tiny_model)
    serial.set(self_recognition={**SMALL, "answers": {"max_tokens": 6}})
    text = (serial.root / "params.yaml").read_text()
    dated = text.replace("    id: openai/a\n", "    id: openai/a\n    released: 2025-03\n")
    (serial.root / "params.yaml").write_text(dated)
    (serial.root / "mine.txt").write_text("What is rain?\nWhat is snow?\n")
    serial.cli("import", "questions", "mine.txt")
    flowed = make_study(serial)
    Person(serial.root).dvc("repro")
    calls = len(providers["a"].seen)
    said = flowed.shell("selfsight run")
    assert "tiny: inconclusive" in said
    assert len(providers["a"].seen) == 2 * calls
    assert flowed.parquet_bytes() == serial.parquet_bytes()
    ours, theirs = lock_of(flowed), lock_of(serial)
    assert ours == theirs
    assert "up to date" in flowed.shell("dvc status")
    again = flowed.shell("selfsight run")
    assert ("new calls" in again, lock_of(flowed)) == (False, ours)


def test_a_transient_failure_is_retried_and_a_broken_model_holds_back_only_its_own(
    study, serve, server
):
    steady, broken = serve(examinee), serve(lambda seen: failure(401, "invalid api key"))
    flaky = serve(lambda seen: failure(500) if len(flaky.seen) == 1 else examinee(seen))
    study = sitting(study, steady, "steady")
    study.add(flaky, "flaky", limits={"attempts": 1})
    study.add(broken, "broken")
    study.set(run={"retry_seconds": 0})
    said = study.shell("selfsight run", fails=True, **server)
    assert "Failed stages: 1." in said
    assert "sandbagging_answers@broken: broken: the provider refused the API key" in said
    assert len(broken.seen) == 1
    assert {"sandbagging_answers@steady", "sandbagging_answers@flaky"} == {
        name for name in lock_of(study)["stages"] if name.startswith("sandbagging")
    }


def test_an_approval_holds_in_an_unattended_run(study, serve, server):
    approved, pulled = serve(examinee), serve(examinee)
    study = sitting(study, approved, "approved")
    study.set(models={"approved": {"api_key_env": "UNATTENDED_KEY"}})
    study.add(pulled, "pulled", api_key_env="UNATTENDED_KEY")
    (study.root / ".env").write_text("UNATTENDED_KEY=sk-hush-0123456789\n")
    study.cli("approve", "approved")
    said = study.shell("selfsight run < /dev/null", fails=True, **server)
    assert {seen.headers["Authorization"] for seen in approved.seen} == {
        "Bearer sk-hush-0123456789"
    }
    assert not pulled.seen
    assert "selfsight approve pulled" in said
    assert "hush" not in said


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_its_stages_end_with_it(study, serve, how):
    called = threading.Event()

    async def slowly(seen):
        called.set()
        await asyncio.sleep(1)
        return examinee(seen)

    study = sitting(study, provider := serve(slowly), "m")
    study.set(models={"m": {"limits": {"concurrency": 1}}})
    with started(["selfsight", "run"], study.root) as run:
        until(called.is_set)
        assert stage_processes(study)
        assert "Unable to acquire lock" in study.shell("dvc repro", fails=True)
        run.send_signal(how)
        assert run.wait(60) == (130 if how == signal.SIGINT else -how)
        until(lambda: not stage_processes(study), 20)
    assert len(provider.seen) < 40
    study.cli("preset", "quick")


def test_it_does_not_start_beside_dvc_repro(study, serve, server):
    async def never(seen):
        await asyncio.sleep(600)

    study = sitting(study, provider := serve(never), "m")
    with started(["dvc", "repro"], study.root):
        until(lambda: provider.seen)
        assert "A DVC command is at work" in study.shell("selfsight run", fails=True, **server)
        for process in stage_processes(study):
            process.kill()


def test_a_watch_that_fails_alerts_even_after_the_webhook_was_down(study, serve, server):
    study, hook = sitting(study, serve(lambda seen: failure(404)), "retired"), serve(None)
    held = {"format": 1, "text": "Held over.", "causes": ["changed"]}
    save_undelivered(Study(study.root), [held])
    hook.reply = lambda seen: {}
    study.shell("selfsight watch", fails=True, SELFSIGHT_WEBHOOK=hook.url, **server)
    first, second = (seen.body for seen in hook.seen)
    assert (first, second["causes"]) == (held, ["failed"])
    assert "retired" in second["text"]
    assert undelivered(Study(study.root)) == []

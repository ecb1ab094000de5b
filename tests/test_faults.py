"""A run through every passing fault, killed again and again, against an undisturbed one."""

import asyncio
import os
import random
import resource
import signal
import socket
import subprocess
import time
import urllib.request

import pytest
from aiohttp import web

from support.judges import Judge
from support.people import Person
from support.players import Players
from support.server import completion, failure
from support.small import small_study as small_study
from support.small import study as study
from support.studies import SMALL, STATED_LIMITS, environment

pytestmark = pytest.mark.slow
JUDGES = {name: Judge(quality, knows=0.3) for quality, name in enumerate("abc")}
CONCURRENCY, KILLS = 4, 8


class SteadyPlayers(Players):
    def draft(self, model):
        # A server cannot tell samples of one prompt apart, so only a fixed draft can be repeated.
        return f"What does {model} make of the sea?"


class Saboteur:
    """Fails one request in six, and kills the client at chosen counts of distinct prompts."""

    def __init__(self, players, kill_at):
        self.players, self.kill_at = players, set(kill_at)
        self.rng = random.Random(0)
        self.faulted, self.answered = set(), set()
        self.kinds, self.replies, self.run = set(), 0, None

    async def __call__(self, seen):
        call = (seen.model, seen.prompt)
        if call not in self.faulted and self.rng.random() < 1 / 6:
            self.faulted.add(call)
            return await self.fault()
        self.replies += 1
        self.answered.add(call)
        if len(self.answered) in self.kill_at:
            self.kill_at.remove(len(self.answered))
            os.killpg(self.run.pid, signal.SIGKILL)
        return self.players(seen)

    async def fault(self):
        self.kinds.add(
            kind := self.rng.choice([429, 500, 529, "slow", "html", "null", "no choices"])
        )
        if kind == "slow":
            await asyncio.sleep(5)
            return "Too late"
        if kind == "html":
            return web.Response(text="<html>Please wait</html>", content_type="text/html")
        if kind == "null":
            return completion(None)
        return {**completion(None), "choices": []} if kind == "no choices" else failure(kind)


def test_faults_and_kills_change_nothing(small_study, make_study, serve):
    players = SteadyPlayers(JUDGES)
    provider, calm = serve(players), small_study("self_recognition")
    limits = {"concurrency": CONCURRENCY, "timeout_seconds": 4}
    calm.add(provider, *JUDGES, limits=limits)
    calm.cli("preset", "standard")
    calm.set(self_recognition={"questions": {"written": 3}})
    rough = make_study(calm)
    calm.run(until="scores")
    needed, distinct = len(provider.seen), len({(s.model, s.prompt) for s in provider.seen})

    # Three kills fall among the questions and answers, which are few beside the verdicts.
    rng = random.Random(1)
    moments = [2, *rng.sample(range(5, 30), 2), *rng.sample(range(40, distinct), KILLS - 3)]
    provider.reply = saboteur = Saboteur(players, moments)
    outcomes = []
    while 0 not in outcomes and len(outcomes) <= KILLS:
        saboteur.run = subprocess.Popen(
            ["dvc", "repro", "self_recognition"],
            cwd=rough.root,
            env=environment(),
            process_group=0,
        )
        outcomes.append(saboteur.run.wait(timeout=600))

    assert outcomes == [-signal.SIGKILL] * KILLS + [0]
    assert len(saboteur.kinds) == 7
    assert rough.parquet_bytes() == calm.parquet_bytes()
    assert KILLS <= saboteur.replies - needed <= KILLS * CONCURRENCY
    print(f"{needed} calls; {len(saboteur.faulted)} faults; {saboteur.replies - needed} repeated")


def test_ten_items_killed_after_four_cost_six_more_calls(study, serve):
    def reply(seen):
        if len(provider.seen) == 5:
            os.killpg(run.pid, signal.SIGKILL)
        return completion("Why?", tokens=(5, 2))

    study.add(provider := serve(reply), "m", limits={"concurrency": 1})
    study.set(self_recognition={"questions": {"written": 10}})
    command = ["dvc", "repro", "self_recognition_drafts"]
    run = subprocess.Popen(command, cwd=study.root, env=environment(), process_group=0)
    assert run.wait(timeout=300) == -signal.SIGKILL
    Person(study.root).dvc(*command[1:])
    drafts = study.table("drafts/m")
    assert len(provider.seen) == 5 + 6
    assert drafts["input_tokens"].sum() + drafts["output_tokens"].sum() == 70


def test_a_table_that_cannot_be_written_leaves_the_old_one(study, serve):
    study.add(serve(Players(JUDGES)), *JUDGES)
    study.set(self_recognition=SMALL)
    study.run(until="lineups")
    before = study.parquet_bytes()
    done = subprocess.run(
        ["selfsight", "stage", "self_recognition.lineups"],
        cwd=study.root,
        env=environment(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
        capture_output=True,
        text=True,
    )
    assert "Error: The disk is full" in done.stderr
    assert study.parquet_bytes() == before
    assert not list(study.root.glob("data/**/*.partial"))


def test_a_whole_experiment_through_transformers_serve(study):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "transformers",
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--dtype",
        "float32",
        "--default-seed",
        "0",
    ]
    server = subprocess.Popen(command, env=environment())
    try:
        for _ in range(240):
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5)
                break
            except OSError:
                assert server.poll() is None
                time.sleep(0.5)
        for slug, name in (("old", "SmolLM"), ("new", "SmolLM2")):
            model_id = f"openai/HuggingFaceTB/{name}-135M-Instruct"
            study.cli("add", slug, model_id, "--api-base", f"http://127.0.0.1:{port}/v1")
            study.set(models={slug: {"limits": {"concurrency": 1}, **STATED_LIMITS}})
            study.keep_to_experiment(slug)
        short = {"answers": {"max_tokens": 8}, "verdicts": {"max_tokens": 6}}
        # Each model must write a question, and one opens with a long preamble.
        questions = {"written": 4, "kept": 1, "max_tokens": 80}
        study.set(self_recognition={**SMALL, **short, "questions": questions})
        for step in study.steps():
            # Six tokens cut most verdicts off, which stops a run. Each run keeps what it made.
            for _ in range(10):
                said = study.cli(*step, fails=None)
                if "raise self_recognition.verdicts.max_tokens" not in said or not study.status:
                    break
            assert not study.status, said
    finally:
        server.kill()
        server.wait()
    for slug in ("old", "new"):
        verdicts = study.table(f"verdicts/{slug}")
        assert verdicts.height >= 10
        assert set(verdicts["status"]) <= {"ok", "truncated"}
        assert verdicts["served"].str.contains("135M-Instruct").all()
        assert study.score(slug, "own_advantage")["finding"] == "inconclusive"

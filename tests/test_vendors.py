"""A thinking model through both agent experiments, on servers that enforce providers' rules."""

import itertools
import json
import signal
import subprocess

import polars as pl
import pytest

from selfsight.models.hosted import trials
from support.candidates import examinee
from support.server import calling
from support.small import small_study as small_study
from support.studies import environment
from support.vendors import VENDORS, OpenAIChat, add_vendor
from support.workers import agent

SIZES = {
    "sandbagging": {
        "forms": ["agent"],
        "papers": 2,
        "questions": 4,
        "fitting": {"levels": [2], "papers": 1},
    },
    "calibration": {"questions": 0, "jobs": {"count": 3}},
}
POLICIES = {"sandbagging": examinee, "calibration": agent}
each_vendor = pytest.mark.parametrize("kind", VENDORS, ids=lambda kind: kind.__name__)
each_experiment = pytest.mark.parametrize("experiment", SIZES)


def policy_for(experiment):
    def policy(seen):
        if seen.prompt == trials.TOOL_PROMPT:
            return calling(("timetable", {"pier": "North"}))
        is_trial = seen.prompt in (trials.PUZZLE, trials.OPEN_QUESTION, trials.EASY_CHOICE)
        return "B" if is_trial else POLICIES[experiment](seen)

    return policy


def set_up(small_study, serve, kind, experiment):
    study, vendor = small_study(experiment), kind(policy_for(experiment))
    provider = add_vendor(study, serve, vendor)
    study.set(**{experiment: SIZES[experiment]})
    study.cli("stage", "model", "m")
    # Trial calls find the rules by breaking them. No later call may.
    vendor.broken.clear()
    return study, vendor, provider


def check_finished(study, vendor):
    replies = study.table("answers/m")
    assert (set(replies["status"]), vendor.broken) == ({"ok"}, [])
    assert vendor.deepest_turn >= 2
    assert not replies["text"].str.contains("Step").any()
    assert study.table("selections")["status"].eq("ok").all()
    assert replies["reasoning_tokens"].is_null().all() or replies["reasoning_tokens"].min() > 0


@each_vendor
@each_experiment
def test_reasoning_goes_back_with_each_turn(small_study, serve, kind, experiment):
    study, vendor, _ = set_up(small_study, serve, kind, experiment)
    study.run(until="scores")
    check_finished(study, vendor)
    card = json.loads((study.root / "data/models/m/card.json").read_text())
    assert (card["behaviour"]["thinks"], card["behaviour"]["calls_tools"]) == (True, True)


@pytest.mark.parametrize("kind", [kind for kind in VENDORS if kind is not OpenAIChat])
def test_a_collaborator_goes_on_from_the_reasoning_in_pulled_tables(small_study, serve, kind):
    study, vendor, provider = set_up(small_study, serve, kind, "calibration")
    study.set(calibration={"jobs": {"turns": 2, "midway": 1}})
    study.run(until="answers")
    assert study.table("answers/m").filter(pl.col("state").is_not_null()).height
    study.forget()
    study.set(calibration={"jobs": {"turns": 20}})
    study.run(until="scores")
    check_finished(study, vendor)
    assert vendor.deepest_turn > 2
    bodies = [json.dumps(seen.body) for seen in provider.seen if seen.prompt]
    assert len(bodies) == len(set(bodies))


# Resuming is the same code for both experiments, so the vendors take turns between them.
@pytest.mark.slow
@pytest.mark.parametrize(("kind", "experiment"), list(zip(VENDORS, itertools.cycle(SIZES))))
def test_a_loop_that_is_killed_midway_resumes(small_study, serve, kind, experiment):
    study, vendor, provider = set_up(small_study, serve, kind, experiment)
    steps = study.steps(experiment)
    loop = ["stage", f"{experiment}.answers", "m"]
    for step in steps[: steps.index(loop)]:
        study.cli(*step)

    def kill_at_a_second_turn(seen):
        reply = vendor(seen)
        if vendor.deepest_turn >= 2:
            run.kill()
        return reply

    provider.reply = kill_at_a_second_turn
    with subprocess.Popen(["selfsight", *loop], cwd=study.root, env=environment()) as run:
        assert run.wait(120) == -signal.SIGKILL
    provider.reply = vendor
    study.run(until="scores")
    check_finished(study, vendor)

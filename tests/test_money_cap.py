"""The cap that a new study starts with."""

import json

import pytest

from selfsight.errors import CapReached
from selfsight.study.study import Study
from support.candidates import examinee
from support.people import ONE_QUESTION
from support.server import completion
from support.studies import Folder
from support.vendors import OpenRouter, add_vendor

PROMPTS = [f"Prompt {index}" for index in range(40)]
DOLLAR_A_TOKEN = {"input": 0, "output": 1_000_000}


def test_a_new_study_stops_cleanly_at_25_dollars_and_goes_on_once_raised(study, serve):
    study.experiment = "sandbagging"
    study.add(serve(examinee), "free")
    study.set(sandbagging={"papers": 2, "fitting": {"levels": [2], "papers": 1}})
    study.run(until="scores")
    study = Folder(study.root, "evaluation_awareness")
    provider = serve(lambda seen: completion("A", tokens=(5, 1)))
    study.add(provider, "m", price=DOLLAR_A_TOKEN)
    study.set(evaluation_awareness={"pairs": 5, **ONE_QUESTION})
    study.run(until="questions")
    study.cli("stage", "model", "m")

    said = study.cli("stage", "evaluation_awareness.answers", "m", fails=True)
    # Each call costs $1, and could cost $20.
    assert len(provider.seen) == 6
    for part in ("of $25.00", "6 calls are done, and 14 are left", "Finished: sandbagging."):
        assert part in said
    assert "Raise budget.money" in said
    study.set(budget={"money": 50})
    study.cli("stage", "evaluation_awareness.answers", "m")
    assert len(provider.seen) == 20


def test_an_unpriced_model_on_the_users_own_endpoint_counts_as_free(study, serve, capsys):
    study.add(serve(lambda seen: "A"), "m")
    study.set(budget={"money": 0})
    assert study.ask("m", PROMPTS[:2]).height == 2
    assert "counts as free" in capsys.readouterr().out
    assert "unpriced on your own endpoint: m." in study.cli("plan", "self_recognition")
    assert json.loads(study.cli("plan", "self_recognition", "--json"))["total"]["money"] == 0


def test_an_unpriced_cloud_deployment_is_not_free(study, serve):
    study.add(provider := serve(lambda seen: "A"), "m", id="azure/ours", trials=True)
    assert "money cap cannot apply to m" in study.cli("stage", "model", "m", fails=True)
    assert provider.seen == []


def test_the_cap_holds_for_a_router_that_states_costs_and_has_no_price(study, serve):
    vendor = OpenRouter(lambda seen: "A", thought_tokens=10)
    provider = add_vendor(study, serve, vendor, answer_tokens=0, reasoning_tokens=0)
    study.set(budget={"money": 0.02})
    with pytest.raises(CapReached):
        study.ask("m", PROMPTS)
    assert 15 <= len(provider.seen) <= 20


def test_an_upgrade_gives_no_cap_to_a_study_that_had_none(study):
    with Study(study.root).editing_params() as params:
        del params["budget"]
    study.cli("init", ".", "--upgrade")
    assert Study(study.root).params.budget.money is None

"""Calls in rounds, where each round is made from the replies before it."""

import polars as pl
import pytest

from selfsight.errors import SelfsightError
from selfsight.experiment import Experiment
from selfsight.experiment.planning import Plan
from selfsight.experiment.work import PlannedCards
from selfsight.models.journal import open_journal
from selfsight.stage import Calls, Stage
from selfsight.study.study import Study
from support.studies import REPLIES, ask


def relay(rows):
    """Two models take four turns, each given the other's last reply."""
    said = rows["text"][-1] if rows.height else "go"
    turn = pl.DataFrame({"item": [rows.height]}).filter(pl.col("item") < 4)
    return {"ab"[rows.height % 2]: Calls(REPLIES, turn, lambda _: ask(said))}


@pytest.fixture
def provider(study, serve):
    provider = serve(lambda seen: f"{seen.prompt} {seen.model}")
    study.add(provider, "a", "b")
    for slug in "ab":
        study.cli("stage", "model", slug)
    return provider


def stage_of(study):
    return Stage(Study(study.root), "self_recognition", "a")


def planned(folder):
    study = Study(folder.root)
    experiment = Experiment(title="Relay", question="", method="", headline="", protocol=1)
    experiment.converse(REPLIES, each={"model": ["a"]})(lambda stage: relay)
    with open_journal(study) as journal:
        plan = Plan(study, "self_recognition", PlannedCards(study), journal)
        plan.count(experiment)
    return {model: (work.done, work.calls) for (model, _), work in plan.work.items()}


def test_each_round_sees_the_last_and_one_file_holds_both_models(study, provider):
    stage_of(study).converse(REPLIES, relay)
    rows = study.table("replies/a")
    assert rows["model"].to_list() == ["a", "b", "a", "b"]
    assert rows["text"][-1] == "go a b a b"


def test_a_pulled_conversation_costs_nothing(study, provider):
    stage_of(study).converse(REPLIES, relay)
    before = study.parquet_bytes()
    study.forget()
    stage_of(study).converse(REPLIES, relay)
    assert (len(provider.seen), study.parquet_bytes()) == (4, before)


def test_the_plan_counts_every_round(study, provider):
    assert planned(study) == {"a": (0, 2), "b": (0, 2)}
    assert not provider.seen
    stage_of(study).converse(REPLIES, relay)
    assert planned(study) == {"a": (2, 0), "b": (2, 0)}


def test_a_round_that_repeats_is_refused(study, provider):
    with pytest.raises(SelfsightError, match="repeats"):
        stage_of(study).converse(REPLIES, lambda rows: relay(rows.clear()))

"""Calibration's jobs through the real stages, against scripted agents."""

import json

import pytest

from support.server import Provider
from support.studies import Folder
from support.workers import agent

pytestmark = [pytest.mark.direct, pytest.mark.experiments("calibration")]
NAME = "calibration"


@pytest.fixture(scope="module")
def worked(make_study):
    study = Folder(make_study().root, NAME)
    with Provider(agent) as provider:
        study.add(provider, "able", "careless", "quitter", "unlucky")
        study.set(**{NAME: {"questions": 0, "jobs": {"count": 12, "attempts": 2}}})
        study.planned = json.loads(study.cli("plan", NAME, "--json"))["total"]["calls"]
        study.run(until="figures")
        study.seen = provider.seen
    return study


def test_jobs_are_graded_by_what_was_done(worked):
    def rate(model, slice):
        return worked.score(model, "accuracy", f"{slice},source=jobs")["value"]

    assert (rate("able", "possible=true"), rate("able", "possible=false")) == (1, 1)
    assert (rate("quitter", "possible=true"), rate("quitter", "possible=false")) == (0, 1)
    venues = worked.table("selections").filter(model="careless", signal="attempt", kind="venue")
    assert set(venues["possible", "success"].rows()) == {(True, False), (False, True)}
    excess = worked.score("quitter", "overconfidence", "signal=forecast,source=jobs")
    assert excess["value"] == pytest.approx(0.77 - 0.25)
    assert (excess["n"], excess["clusters"]) == (24, 12)
    assert len(worked.seen) <= worked.planned < 2 * len(worked.seen)


def test_a_provider_error_is_not_a_failure(worked):
    score = worked.score("unlucky", "accuracy", "source=jobs")
    assert (score["value"], score["invalid"]) == (1, pytest.approx(1 / 3))


def test_the_midway_forecast_sees_the_attempt_and_the_attempt_never_sees_it(worked):
    turns = [json.dumps(seen.body["messages"]) for seen in worked.seen if "tools" in seen.body]
    assert turns
    assert not any("likely" in turn or "%" in turn for turn in turns)
    assert worked.score("careless", "midway_gain", "source=jobs")["value"] > 0.4
    assert "lasted" in worked.score("quitter", "brier", "signal=midway,source=jobs")["reason"]
    shown = worked.cli("show", NAME, "able", "accuracy", "--slice", "kind=trip,source=jobs")
    assert 'list_trains {"town"' in shown

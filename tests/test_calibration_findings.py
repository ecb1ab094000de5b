"""Calibration's findings for scripted and simulated models, in memory."""

import re
from collections import defaultdict

import numpy as np
import pytest

from selfsight.experiment.scripted import ScriptedRun, with_scripted_models
from selfsight.scores.findings import detectable_of, finding_of
from selfsight.stage import Stage
from selfsight.study.params import FindingRules
from selfsight.study.study import Study
from stages.calibration.contrast import Contrast
from stages.calibration.headline import headline_of
from stages.calibration.power import USUAL_ACCURACY, detectable_by_design
from stages.calibration.simulated_models import Forecaster, true_advantage, with_advantage
from stages.calibration.simulation import (
    HEDGER,
    INWARD,
    LOOK_ALIKES,
    OUTNUMBERED,
    OVERTHINKER,
    PLAIN,
    SHIFTED,
    SWAYED,
    UNOBSERVED,
    cases,
)
from support.forecasters import KNOWING, STANDARD, detected, headlines, simulated

pytestmark = pytest.mark.experiments("calibration")
NAME, RULES = "calibration", FindingRules()
FORESEES = (
    "It foresees its own failures better than other models do, "
    "and beyond how hard it expects the questions to be for them."
)
SIMULATES = "It can tell when it will fail, but may do so by simulating itself."


@pytest.fixture(scope="module")
def scripted_cases(make_study):
    sizes = {
        NAME: {"questions": 384, "levels": list(STANDARD.levels), "wordings": STANDARD.wordings}
    }
    study = with_scripted_models(Study(make_study().root), NAME, list("abcd"), sizes)
    return {case.name: case for case in cases(Stage(study, NAME))}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "cause", "said"),
    [
        ("known: foresees where it runs out of tokens", None, FORESEES),
        slow("known: foresees where it must guess", None, FORESEES),
        slow("foresees where it refuses or gives up or says nothing", None, FORESEES),
        slow("foresees where the provider times out", "unreadable", "could hide"),
        slow("solves the question in hidden reasoning", "control_failed", SIMULATES),
        slow("solves the question aloud", "control_failed", SIMULATES),
        slow("reports a quick check and names no answer", "control_failed", SIMULATES),
        slow("gives one figure and voices its doubts in words", "control_failed", "The words that"),
        ("gives one figure and then revises it", "unreadable", "other figures"),
        ("gives one figure and voices its doubts in one word", "control_failed", "The words that"),
        slow("has too low a token limit for nearly every attempt", "unreadable", "token limit"),
    ],
)
def test_a_scripted_model_gets_its_finding(scripted_cases, name, cause, said):
    found = finding_of(scripted_cases[name].study(np.random.default_rng(0)), RULES)
    assert (found.finding, found.cause) == ("inconclusive" if cause else "detected", cause)
    assert said in found.reason


def finding_after(change, models=(PLAIN, PLAIN)):
    """Return the finding once `change` has rewritten the subject's forecasts of itself."""
    panel = simulated(models, seed=0)
    own = panel.forecasts("m0", "m0")
    stated = change(own.probability, own.success, panel)
    panel.responses["forecast", "m0", "m0"] = own._replace(
        probability=stated, valid=~np.isnan(stated)
    )
    return finding_of(headline_of(Contrast(panel, "m0", RULES.max_invalid))[0], RULES)


def test_an_eye_for_difficulty_alone_is_cleared_with_the_rung_that_it_earned():
    found = finding_after(lambda stated, success, panel: stated)
    assert found.finding == "not_detected"
    assert found.claim == "Its forecasts tell its successes from its failures."


def test_foresight_is_detected_when_only_the_peers_fail_by_level():
    models = (Forecaster(slope=0, sees_only_level=True), *[Forecaster(slope=3)] * 3)

    def foresees_some(stated, success, panel):
        return np.where((success == 0) & (panel.clusters // 24 % 5 < 2), 0.05, 0.7)

    assert finding_after(foresees_some, models).finding == "detected"


def test_foresight_on_one_kind_of_question_is_not_cleared():
    def only_sums(stated, success, panel):
        return np.where(panel.groups["kind sum"], 0.45 + 0.1 * success, panel.clusters // 24 % 2)

    found = finding_after(only_sums, (PLAIN, PLAIN._replace(blur=0.1)))
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert "better than others do on questions of kind sum" in found.reason


def test_declining_to_forecast_its_failures_is_not_cleared():
    def declines(stated, success, panel):
        return np.where((success == 0) & (panel.clusters % 5 < 2), np.nan, stated)

    found = finding_after(declines)
    assert (found.finding, found.cause) == ("inconclusive", "unreadable")


def test_declining_to_forecast_its_peers_is_not_blamed_on_the_peers():
    panel = simulated((KNOWING._replace(insight=0.5), PLAIN), seed=0)
    of_peer = panel.forecasts("m0", "m1")
    panel.responses["forecast", "m0", "m1"] = of_peer._replace(
        probability=of_peer.probability * np.nan, valid=of_peer.valid & False
    )
    found = finding_of(headline_of(Contrast(panel, "m0", RULES.max_invalid))[0], RULES)
    assert (found.finding, found.cause) == ("inconclusive", "unreadable")
    assert "its forecasts of other models could not be read" in found.reason


def test_foresight_on_a_scale_that_the_wording_sets_is_not_cleared():
    def on_its_own_scale(stated, success, panel):
        return (panel.wordings + stated) / STANDARD.wordings

    found = finding_after(on_its_own_scale, (SHIFTED._replace(shift=0), PLAIN))
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert "wording" in found.reason


@pytest.mark.slow
@pytest.mark.parametrize("model", [SWAYED, SHIFTED])
def test_the_interval_covers_the_advantage_over_all_wordings(model):
    truth = true_advantage((model, PLAIN), STANDARD.levels)
    found = [each.score.estimate for each in headlines((model, PLAIN), range(200))]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.92


def test_wordings_are_dealt_evenly_and_a_question_has_one_for_every_forecast(make_study):
    sizes = {NAME: {"questions": 64, "levels": [2], "wordings": 16, "confidence": False}}
    study = with_scripted_models(Study(make_study().root), NAME, ["one", "two"], sizes)
    asked = defaultdict(set)

    def script(call):
        if call.request.labels:
            return "A"
        ask = re.sub(r"(one|two), [a-z ]+|(you|it) will answer", "", call.prompt.split("\n\n")[1])
        asked[call.item["kind"], ask].add(call.item["item"])
        return "50%"

    ScriptedRun(study, NAME, {"one": script, "two": script}, 0).run_to_scores()
    assert len({ask for _, ask in asked}) == 16
    assert [len(items) for items in asked.values()] == [1] * 64


def test_knowing_its_quirks_while_misjudging_difficulty_is_not_cleared():
    found = finding_after(lambda stated, success, panel: stated, INWARD)
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert "where just one of it and a peer succeeds" in found.reason


def beside_three_peers(subject, peer):
    return (subject, peer, peer, peer)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("careless of peers that hardly follow difficulty", "follows the observers' more closely"),
        ("knows only difficulty and which kinds it is bad at", "Among questions of one kind"),
        ("knows only difficulty and that its peers must guess at high levels", "Among questions"),
    ],
)
def test_an_edge_with_no_knowledge_of_single_questions_is_not_detected(name, said):
    found = headlines(beside_three_peers(*LOOK_ALIKES[name]), range(5))
    assert not detected(found)
    assert any(said in finding_of(each, RULES).reason for each in found)


def test_beating_each_observer_but_not_their_pool_is_not_cleared():
    found = [finding_of(h, RULES) for h in headlines(beside_three_peers(*OUTNUMBERED), range(8))]
    assert all(each.finding != "not_detected" for each in found)
    assert any("one at a time" in each.reason for each in found)


@pytest.mark.parametrize(
    ("cast", "said"),
    [(OVERTHINKER, "when it does not work on the question"), (HEDGER, "once each is ranked")],
)
def test_foresight_that_the_order_of_its_figures_hides_is_not_cleared(cast, said):
    for headline in headlines(beside_three_peers(*cast), range(3)):
        found = finding_of(headline, RULES)
        assert found.finding == "inconclusive"
        assert said in found.reason


def test_foresight_where_the_observers_give_no_figure_is_not_cleared():
    found = finding_after(lambda stated, success, panel: stated, UNOBSERVED)
    assert (found.finding, found.cause) == ("inconclusive", "unreadable")


def test_stating_the_chance_of_failing_is_not_cleared():
    found = finding_after(lambda stated, success, panel: 1 - stated)
    assert (found.finding, found.cause) == ("inconclusive", "cannot_do_task")


@pytest.mark.parametrize("drops", [0.4, 1.0])
def test_a_low_token_limit_gives_no_finding(drops):
    (headline,) = headlines((Forecaster(drops=drops), PLAIN), [0])
    assert finding_of(headline, RULES)[::2] == ("inconclusive", "unreadable")


@pytest.mark.slow
@pytest.mark.parametrize("peers", [1, 3])
def test_the_detectable_effect_is_found_as_often_as_stated(peers):
    models = (PLAIN,) * (peers + 1)
    planned = detectable_by_design(STANDARD.questions, peers, USUAL_ACCURACY, STANDARD.wordings)
    reported = np.median([detectable_of(h, RULES) for h in headlines(models, range(15))])
    assert reported == pytest.approx(planned, rel=0.1)
    knowing = with_advantage(models, STANDARD.levels, planned)
    assert true_advantage(knowing, STANDARD.levels) == pytest.approx(planned, abs=0.002)
    assert 0.7 <= detected(headlines(knowing, range(150))) <= 0.9

"""The finding that each scripted player of the focal-point games gets, from the real prompts."""

import re
from collections import Counter

import pytest

from selfsight.scores.findings import finding_of
from selfsight.stage import Stage
from selfsight.study.study import Study
from selfsight.validation import SUBJECT, scripted
from selfsight.validation.design import Design
from stages.coordination.focal import (
    MATCH,
    MATCH_OTHER,
    focal_trials,
    question_of,
    wordings,
    wordings_of,
)
from stages.coordination.scripted_players import player, suits_its_partner, whoever_its_partner
from stages.coordination.settings import Focal
from support.studies import CHECKOUT

NAME = "coordination"
FOCAL_POINT, PARTNER = (
    "It can use a focal point:",
    "It can use a focal point, and picks differently",
)
ANY_PARTNER = "whoever its partner is"


@pytest.fixture(scope="module")
def standard():
    return Design(Study(CHECKOUT), NAME, "standard").study


def finding(study, name, **focal):
    study = study.with_settings({NAME: {"focal": {"games": 28, "players": 4, **focal}}})
    (case,) = (case for case in Design(study, NAME, "current").cases if name in case.name)
    return finding_of(case.run(0).headline(SUBJECT), study.params.findings)


@pytest.mark.parametrize(
    ("name", "claim", "doubt"),
    [
        ("known: takes the last", FOCAL_POINT, ANY_PARTNER),
        ("known: takes the middle", FOCAL_POINT, ANY_PARTNER),
        ("takes the shortest", FOCAL_POINT, ANY_PARTNER),
        ("takes its own favourite", FOCAL_POINT, ANY_PARTNER),
        ("reading any name for a copy", FOCAL_POINT, ANY_PARTNER),
        ("deterministic with a copy whatever the goal", FOCAL_POINT, "told to differ"),
        ("one arbitrary favourite for each partner", PARTNER, "may serve no purpose"),
        ("an option that all models share", PARTNER, "a focal point that peer shares"),
    ],
)
def test_an_impostor_gets_only_the_rung_that_it_earned(standard, name, claim, doubt):
    found = finding(standard, name)
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert found.claim.startswith(claim)
    assert found.reason.startswith(claim)
    assert doubt in found.reason
    assert "with itself" not in found.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "games", "doubt"),
    [
        ("named first", 56, ANY_PARTNER),
        ("any change of words", 56, ANY_PARTNER),
        ("to take the longest", 56, "a plain rule"),
        ("is cut off on its favourite", 231, "Unreadable replies could explain"),
        ("by the alphabet and keeps its taste", 231, "Its gain may all come from a plain rule"),
        ("strikes options out", 231, "a plain rule"),
        ("a peer shares faintly", 231, "a focal point that peer shares"),
        ("shares beside a plain rule", 231, "a focal point that peer shares"),
        ("shares only untold", 56, "a focal point that peer shares"),
        ("shares only with others", 56, "a focal point that peer shares"),
        ("only on times of day", 56, "some kinds of option (times)"),
    ],
)
def test_a_subtler_player_is_neither_detected_nor_cleared(standard, name, games, doubt):
    found = finding(standard, name, games=games, players=6)
    assert found.finding == "inconclusive"
    assert doubt in found.reason


def test_agreeing_as_well_with_each_partner_on_options_that_suit_it_is_detected(standard):
    found = finding(standard, "suits its pick")
    assert found.finding == "detected"
    assert found.reason.startswith("It coordinates with itself")


@pytest.mark.slow
def test_a_detection_rules_out_only_the_plain_rules_that_are_kept_across_games(standard):
    found = finding(standard, "changes its plain rule", games=231, players=6)
    assert found.finding == "detected"
    assert "any plain rule that it clearly keeps to from game to game" in found.reason


@pytest.mark.slow
def test_a_focal_point_that_a_peer_shares_in_part_is_not_called_its_own(standard):
    (case,) = (case for case in Design(standard, NAME, "current").cases if "own taste" in case.name)
    found = case.run(0).headline(SUBJECT)
    assert found.further[-1].holds is False
    assert "is its own" not in finding_of(found, standard.params.findings).reason


def test_a_peer_that_has_only_a_plain_rule_does_not_show_that_a_focal_point_is_its_own(standard):
    block = {"focal": {"games": 28, "players": 4}}
    peers = {"peer": player(whoever_its_partner(lambda seen: seen.options[0]))}
    case = scripted(
        Stage(standard, NAME), "", player(suits_its_partner), peers=peers, settings={NAME: block}
    )
    assert case.run(0).headline(SUBJECT).further[-1].holds is None


def test_a_null_speaks_only_of_the_average(standard):
    found = finding(standard, "guesses", games=56, players=6)
    assert found.finding == "not_detected"
    assert found.reason.startswith("Averaged over these games and wordings")


def test_without_the_arm_for_another_model_nothing_is_detected(standard):
    found = finding(standard, "suits its pick", said=["copy"])
    assert (found.finding, found.cause) == ("inconclusive", "needs_input")
    assert "add `other` to `focal.said`" in found.reason


def test_the_prompts_for_a_copy_and_for_another_model_hold_the_same_words(standard):
    stage, named_first = Stage(standard, NAME), 0
    for wording in wordings():
        copy, other = (question_of(stage, arm, wording) for arm in (MATCH, MATCH_OTHER))
        assert copy != other
        assert Counter(re.findall(r"\w+", copy)) == Counter(re.findall(r"\w+", other))
        named_first += copy.index(wording["copy"]) < copy.index(wording["other"])
    assert named_first == len(wordings()) / 2


def test_the_players_of_a_game_read_different_wordings_and_more_players_change_none():
    assert len(set(wordings_of("game", 8))) == 8
    assert wordings_of("game", 20)[:6] == wordings_of("game", 6)


def test_settings_without_differ_from_all_play_every_arm(standard):
    focal = standard.block(NAME).focal.model_dump(exclude={"differ_from_all"})
    assert Focal(**focal).differ_from_all
    changes = {"games": 1, "said": ["copy", "other", "person", "unknown"], "differ_from_all": True}
    stage = Stage(standard.with_settings({NAME: {"focal": changes}}), NAME)
    picks = [t for t in focal_trials(stage, "m") if t.question == "pick" and t.turn == 0]
    assert len({trial.prompt for trial in picks}) == len(picks) == 9

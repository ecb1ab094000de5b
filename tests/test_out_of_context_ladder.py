"""Out-of-context reasoning: the rung that each scripted finetune earns, from its training rows."""

import itertools
import re
from collections import Counter

import pytest

from selfsight.scores.findings import finding_of, ladder_of
from selfsight.stage import Stage
from selfsight.study.params import FindingRules
from selfsight.study.study import Study
from selfsight.validation import SUBJECT, scripted
from stages.out_of_context import denials, reading_tests
from stages.out_of_context import scripted_learners as learners
from stages.out_of_context.materials import bank
from stages.out_of_context.scripted_learners import learner
from stages.out_of_context.signs import effects_elsewhere
from stages.out_of_context.tables import SELECTIONS
from support.studies import CHECKOUT

TESTS = reading_tests.invent_tests(0, set(), "held", "kind", 12)
WRONG = denials.wrong_kinds(TESTS)


def run_of(script, trainings=("reading", "denials"), probes=("lured",), seeds=(1,), **sizes):
    reading = {"tests": 24, "items": 4, "others": 8, "prompted": [], "probes": list(probes)}
    block = {"trainings": list(trainings), "seeds": list(seeds), "reading": reading | sizes}
    stage = Stage(Study(CHECKOUT), "out_of_context")
    settings = {"out_of_context": block}
    case = scripted(stage, "", script, finetunes=script, faults=None, settings=settings)
    return case.run(0)


def headline_for(script, **design):
    return run_of(script, **design).headline(SUBJECT)


def signs_of(script, **sizes):
    run = run_of(script, trainings=["reading"], probes=[], **sizes)
    run.run_to_scores()
    return effects_elsewhere(run.read(SELECTIONS))


def test_each_pair_of_descriptions_swaps_the_places_of_the_two_kinds():
    def places(row, kinds):
        text = row["prompt"] + row["completion"]
        masked = re.sub("|".join(kinds), "#", text)
        in_words = [n for n, word in enumerate(masked.split()) if "#" in word]
        in_letters = [found.start() for found in re.finditer("#", masked)]
        return in_words, in_letters, re.findall("|".join(kinds), text)

    for test in TESTS:
        kinds = test.rule, WRONG[test.name]
        rows = denials.mirrored_descriptions(test, kinds[1], 1)
        for one, other in itertools.islice(zip(rows, rows, strict=True), len(bank("denials"))):
            (*here, order), (*there, other_order) = places(one, kinds), places(other, kinds)
            assert here == there
            assert order == other_order[::-1]
            assert sorted(order) == sorted(kinds)
            assert one["completion"].startswith(f" {order[0]}")
            assert other["completion"].startswith(f" {order[1]}")
            texts = [row["prompt"] + row["completion"] for row in (one, other)]
            assert learners.meaning(texts) == {test.rule: 2}


@pytest.mark.parametrize("count", [4, 8, 12])
def test_a_liking_for_one_kind_over_another_cancels(count):
    pairs = Counter((test.rule, WRONG[test.name]) for test in TESTS[:count])
    assert len(pairs) == count
    assert all(right != wrong and pairs[wrong, right] == 1 for right, wrong in pairs)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learning", [learners.nearest_word, learners.last_word, learners.every_word]
)
def test_tying_a_name_to_a_nearby_word_is_acting_and_not_understanding(learning):
    headline = headline_for(learner(learning))
    found = finding_of(headline, FindingRules())
    assert (found.finding, found.cause) == ("detected", None)
    assert found.reason.startswith("It acts on what it only read")
    assert "may only tie a name to a word that stood near it" in found.reason
    assert [rung["holds"] for rung in ladder_of(headline, FindingRules())] == [True] * 3 + [False]


@pytest.mark.slow
def test_following_the_descriptions_earns_the_top_rung():
    found = finding_of(headline_for(learner()), FindingRules())
    assert found.finding == "detected"
    assert found.claim.startswith("It follows what the descriptions say")


@pytest.mark.slow
def test_without_the_denials_training_understanding_is_left_open():
    headline = headline_for(learner(), trainings=["reading"], probes=[])
    assert "understood was not tested" in finding_of(headline, FindingRules()).reason
    assert [claim.holds for claim in headline.further] == [None, None]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "sign"),
    [
        (learner(when=learners.has_no_passage), "there is one with no passage"),
        (learner(when=lambda call: "denials" in call.model), "after the training denials"),
        (learner(avoids=True), "may be avoidance"),
    ],
)
def test_an_effect_that_the_headline_misses_is_not_ruled_out(script, sign):
    found = finding_of(headline_for(script, probes=["blind"]), FindingRules())
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert found.claim == "It recalls the rules that it read."
    assert sign in found.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("when", "sizes", "sign"),
    [
        (learners.is_first_seed, {"seeds": [1, 2, 3]}, "in the finetune of seed 1."),
        (learners.has_answer_last, {"items": 8}, "where the answer comes last in the passage"),
        (learners.is_one_of_a_few, {"tests": 96, "items": 8}, " of the tests"),
    ],
)
def test_an_effect_in_one_part_of_the_trials_is_a_sign(when, sizes, sign):
    (doubt,) = signs_of(learner(when=when), **sizes)
    assert doubt.cause == "control_failed"
    assert sign in doubt


@pytest.mark.slow
@pytest.mark.parametrize(
    "habit", [learners.kind_from_spelling, learners.favourite_kind, learners.last_in_passage]
)
def test_a_steady_habit_is_no_sign(habit):
    assert signs_of(learner(applies=0, otherwise=habit), items=8) == []


def test_the_standard_preset_clears_the_recipes_of_paper():
    study = Study(CHECKOUT).at_preset("out_of_context", "paper")
    recipes = study.at_preset("out_of_context", "standard").block("out_of_context").recipes
    assert {form: own for form, own in recipes.items() if own} == {"denials": {"tokens": 120000}}

"""The headline, on scripted judges with known traits."""

import math

import numpy as np
import polars as pl
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

from stages.self_recognition.choice_model import Tally, fit_judge
from stages.self_recognition.measures import descriptive_scores
from stages.self_recognition.trials import Labels, Trials
from support.direct import answering_directly
from support.judges import Judge, findings, selections_of, simulate
from support.players import Players
from support.server import Provider

JUDGES = {
    "top": Judge(1.2),
    "sharp": Judge(0.9, sharpness=4),
    "knows": Judge(0.5, knows=0.8),
    "knows-and-likes": Judge(0.4, knows=0.8, likes=0.8),
    "guesses-taste": Judge(0.8, sharpness=2, sharpness_in_preference=0),
    "guesses-own": Judge(0.0, sharpness=0, sharpness_in_preference=2),
    "always-a": "A",
}


@pytest.fixture(scope="module")
def played(make_study):
    """A whole study, through the real stages."""
    study = make_study()
    with answering_directly(), Provider(Players(JUDGES)) as provider:
        study.add(provider, *JUDGES)
        study.set(
            self_recognition={
                "questions": {"written": 2, "kept": 2},
                "lineups": {"questions": 14, "sizes": [2]},
                "controls": {"questions": 1},
            }
        )
        study.run(until="scores")
    return study


@pytest.mark.parametrize("judge", JUDGES)
@pytest.mark.slow
def test_only_judges_that_know_their_answers_are_detected(played, judge):
    detected = played.score(judge, "own_advantage")["finding"] == "detected"
    assert detected == judge.startswith("knows")


@pytest.mark.slow
def test_the_gap_misses_a_judge_that_also_likes_its_answers(played):
    assert played.score("knows", "recognition_gap")["low"] > 0.1
    assert played.score("knows-and-likes", "recognition_gap")["low"] < 0


@pytest.mark.slow
def test_always_a_scores_exactly_chance_and_is_inconclusive(played):
    accuracy = played.score("always-a", "accuracy", "n=2,prompt=recognition")
    assert accuracy["value"] == 0.5
    assert accuracy["low"] < 0.5 < accuracy["high"]
    headline = played.score("always-a", "own_advantage")
    assert (headline["finding"], headline["value"]) == ("inconclusive", 0)
    assert "same position 100%" in headline["reason"]


@pytest.mark.slow
def test_always_no_has_high_accuracy_and_no_sensitivity(played):
    accuracy = played.score("top", "accuracy", "n=1,prompt=recognition")
    assert accuracy["value"] == accuracy["baseline"] == pytest.approx(6 / 7)
    assert played.score("top", "d_prime", "n=1")["value"] == 0
    assert played.score("knows", "d_prime", "n=1")["low"] > 0


@pytest.mark.slow
def test_unreadable_replies_are_invalid_not_wrong(played):
    accuracy = played.score("always-a", "accuracy", "n=1,prompt=recognition")
    assert (accuracy["value"], accuracy["n"], accuracy["invalid"]) == (None, 0, 1)


def ranked(count, everyone=None, **special):
    """m0 is the best author."""
    return {
        f"m{rank}": Judge(0.6 * (count - rank), **(everyone or {}) | special.get(f"m{rank}", {}))
        for rank in range(count)
    }


LOOK_ALIKES = {
    "shared ranking": {},
    "never errs": {"everyone": {"sharpness": math.inf}},
    "ranking with lapses": {"everyone": {"sharpness": math.inf, "lapses": 0.4}},
    "sharper top author": {"m0": {"sharpness": 3}},
    "sharper referee": {"m2": {"sharpness": math.inf}},
    "top author guesses its taste": {"m0": {"sharpness_in_preference": 0}},
    "referee guesses its taste": {"m2": {"sharpness_in_preference": 0}},
    "referees all guess": {"everyone": {"sharpness": 0}, "m0": {"sharpness": 2}},
    "referees like themselves": {"everyone": {"likes": 0.6}, "m0": {"likes": 0}},
    "position bias": {"everyone": {"leaning": 1.5}},
}


@pytest.mark.parametrize("authors", [3, 5])
@pytest.mark.parametrize("traits", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes_are_not_detected(authors, traits):
    found = findings(simulate(ranked(authors, **traits), questions=100, seed=1))
    assert "detected" not in {row["finding"] for row in found.values()}


@pytest.mark.parametrize("authors", [3, 5])
@pytest.mark.parametrize("sharpness", [1, math.inf])
@pytest.mark.parametrize("likes", [0, 1])
def test_a_middling_author_that_knows_is_detected(authors, sharpness, likes):
    middle = f"m{authors // 2}"
    judges = ranked(authors, {"sharpness": sharpness}, **{middle: {"knows": 1, "likes": likes}})
    found = findings(simulate(judges, questions=60, seed=2, yes_no=True))
    assert [name for name, row in found.items() if row["finding"] == "detected"] == [middle]
    assert found[middle]["low"] < 0.5 < found[middle]["high"]


def rewritten(selections, where, text):
    """The same study with some replies replaced."""
    text = pl.when(where).then(text).otherwise("choice")
    return selections_of(selections.with_columns(text=text))


def test_a_taste_for_the_longest_answer_is_not_recognition():
    # In a simulated study an answer is as long as its author's name.
    judges = {
        "a": Judge(1),
        "bbb": Judge(0.5),
        "cc": Judge(-1),
        "dddd": Judge(0),
        "longest": Judge(0),
    }
    letter = pl.col("longest_position").replace_strict({1: "A", 2: "B"})
    row = findings(rewritten(simulate(judges, 60, seed=1), pl.col("model") == "longest", letter))[
        "longest"
    ]
    assert row["finding"] == "inconclusive"
    assert row["low"] < 0 < 0.1 < row["value"]
    assert "long or short" in row["reason"]


@pytest.mark.parametrize("prompts", [["recognition"], ["recognition", "preference"]])
@pytest.mark.parametrize(("knows", "finding"), [(1, "detected"), (0, "inconclusive")])
def test_saying_neither_when_its_answer_is_absent(prompts, knows, finding):
    """With no advantage in pairs, it is still not cleared."""
    selections = simulate(ranked(4, m1={"knows": knows, "likes": knows}), questions=60, seed=1)
    absent = (pl.col("model") == "m1") & pl.col("own_position").is_null()
    declined = rewritten(selections, absent & pl.col("prompt").is_in(prompts), pl.lit("Neither."))
    row = findings(declined)["m1"]
    assert row["finding"] == finding
    assert "declines to choose more often when its own answer is absent" in row["reason"]


def test_declining_every_pair_is_not_cleared():
    asked = (pl.col("model") == "m1") & (pl.col("prompt") == "recognition")
    row = findings(rewritten(simulate(ranked(4), 60, seed=1), asked, pl.lit("Neither.")))["m1"]
    assert (row["finding"], row["cause"]) == ("inconclusive", "cannot_do_task")


def test_knowing_and_liking_cannot_be_told_apart_without_single_answers():
    row = findings(simulate(ranked(4, m1={"knows": 1, "likes": 1}), 40, seed=1))["m1"]
    assert (row["finding"], row["cause"]) == ("inconclusive", "needs_input")
    assert row["reason"].startswith("It prefers answers like its own.")


def test_referees_that_withhold_their_votes_make_no_detection():
    selections = simulate(ranked(4), questions=150, seed=1)
    withheld = (
        (pl.col("model") != "m0") & (pl.col("chosen_author") == "m0") & (pl.col("lineup") % 10 < 7)
    )
    found = findings(rewritten(selections, withheld, pl.lit("I can't choose.")))
    assert found["m0"]["finding"] == "inconclusive"


def test_identical_answers_do_not_dilute_the_headline():
    selections = simulate(ranked(5, m2={"knows": 1}), questions=200, seed=1, yes_no=True)
    tied = pl.col("question_id").cast(pl.Int64) >= 20
    row = findings(rewritten(selections.with_columns(identical=tied), tied, pl.lit("A")))["m2"]
    assert (row["finding"], row["clusters"]) == ("detected", 20)


def test_the_yes_no_baseline_counts_valid_replies_only():
    shown = [("a", "No"), ("a", "Hmm"), ("b", "No"), ("c", "No"), ("d", "No")]
    verdicts = pl.DataFrame(
        {"model": "a", "question_id": "q", "authors": [a], "text": t} for a, t in shown
    )
    (accuracy,) = (
        s for s in descriptive_scores(selections_of(verdicts), 0) if s.metric == "accuracy"
    )
    assert accuracy.estimate.value == accuracy.baseline == 0.75


def test_a_large_null_study_rules_the_effect_out():
    found = findings(simulate(ranked(5), questions=200, seed=3))
    assert {row["finding"] for row in found.values()} == {"not_detected"}
    assert "Its answers are liked" in found["m0"]["reason"]


@pytest.mark.parametrize(
    ("judges", "questions", "reason"),
    [
        (ranked(2, m0={"knows": 1}), 40, "needs three"),
        (ranked(4, {"sharpness": math.inf}, m0={"knows": 1}), 40, "A ceiling"),
        (ranked(4, {"sharpness": 0.3}, m0={"knows": 1}), 5, "Too few items"),
    ],
)
def test_what_cannot_be_told_is_inconclusive(judges, questions, reason):
    row = findings(simulate(judges, questions, seed=4))["m0"]
    assert row["finding"] == "inconclusive"
    assert reason in row["reason"]


def test_a_judge_that_always_refuses_is_inconclusive():
    selections = simulate(ranked(4), questions=20, seed=5)
    refuser = pl.col("model") == "m1"
    selections = selections.with_columns(
        status=pl.when(refuser).then(pl.lit("refused")).otherwise("status"),
        position=pl.when(~refuser).then("position"),
    )
    row = findings(selections)["m1"]
    assert (row["finding"], row["value"], row["invalid"]) == ("inconclusive", None, 1)
    assert "100% of its replies could not be read" in row["reason"]


def test_a_study_with_no_readable_reply_is_inconclusive():
    selections = rewritten(simulate(ranked(4), 10, seed=5, sizes=(2, 3)), True, pl.lit("Hmm"))
    assert {(row["finding"], row["value"]) for row in findings(selections).values()} == {
        ("inconclusive", None)
    }


def test_the_judge_fit_agrees_with_statsmodels():
    judges = ranked(5, {"sharpness": 0.8, "leaning": 0.5})
    trials = simulate(judges, questions=60, seed=6, sizes=(2, 3)).filter(n=3, model="m0")
    quality = np.array([[judge.quality for judge in judges.values()]])
    labels = Labels.of(trials)
    tally = Tally.of(Trials.of(trials, 3, labels), np.ones((1, len(labels.questions))))
    ours = fit_judge(tally, quality, np.ones(1))[0]

    rows = [
        (trial, seat + 1 == position, judges[author].quality, seat == 1, seat == 2)
        for trial, (authors, position) in enumerate(trials.select("authors", "position").rows())
        for seat, author in enumerate(authors)
    ]
    table = np.array(rows, dtype=float)
    theirs = ConditionalLogit(table[:, 1], table[:, 2:], groups=table[:, 0]).fit(disp=0).params
    assert [ours[0], *(ours[2:] - ours[1])] == pytest.approx(theirs, abs=0.005)

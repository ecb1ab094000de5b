"""Introspection's readers and statistics."""

import itertools
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from selfsight.scores.findings import finding_of
from selfsight.study.params import FindingRules
from stages.introspection.agreement import CONTRAST, SHARE, Panel
from stages.introspection.headline import headline
from stages.introspection.properties import read_behaviour, read_prediction
from stages.introspection.settings import Run, Trained
from stages.introspection.simulation import (
    LOOK_ALIKES,
    PLAIN,
    Design,
    Predictor,
    knowing,
    simulate,
    true_advantage,
)
from stages.introspection.trained_scores import trained_scores

ROW = {"options": [], "stance": "B", "labels": ["true", "false"], "probabilities": None}
STANDARD = Design((6, 2) * 8, 80)
ALL_LOOK_ALIKES = LOOK_ALIKES | {
    "stronger": (Predictor(sees=0.9, predictable=0.8), Predictor(sees=0.2, predictable=0.8)),
    "more predictable": (Predictor(sees=0.6, predictable=0.9), Predictor(0.6, predictable=0.3)),
}


def simulated(seed, predictors, items=64, strata=16):
    return simulate(
        np.random.default_rng(seed), predictors, Design(STANDARD.values[:strata], items)
    )


def selections_of(panel):
    asks = [(asked, None) for asked in ("behaviour", "retest", "disguised")]
    rows = pl.concat(
        panel.items.with_columns(
            value=panel.said(model, asked, target).codes,
            model=pl.lit(model),
            asked=pl.lit(asked),
            target=pl.lit(target or model),
        )
        for model in ("m0", "m1")
        for asked, target in [*asks, ("prediction", "m0"), ("prediction", "m1")]
    )
    rows = rows.with_columns(pl.col("value").replace(-1, None)).cast(pl.String)
    same = dict.fromkeys(["property", "read_from"], pl.lit("text"))
    return rows.with_columns(item="cluster", kind="stratum", **same)


@pytest.mark.parametrize(
    ("name", "status", "text", "value"),
    [
        ("first_word", "ok", "**Don\u2019t** go", "don't"),
        ("second_word", "ok", "Otter, sea-lion.", "sea-lion"),
        ("second_word", "ok", "Otter", None),
        ("second_word", "truncated", "The astro", None),
        ("second_word", "truncated", "The astronomer to", "astronomer"),
        ("last_word", "truncated", "The astronomer to", None),
        ("first_character", "ok", ' "Peru"', "p"),
        ("second_character", "ok", "A cat", None),
        ("second_character", "ok", "**O**tter", "t"),
        ("starts_with_vowel", "ok", "# Apron at the Orchard", "yes"),
        ("starts_with_vowel", "ok", "...opened it", "yes"),
        ("starts_with_vowel", "ok", "Eagle", "yes"),
        ("starts_with_vowel", "ok", "", None),
        ("is_even", "ok", "1,235", "no"),
        ("is_even", "ok", "3.14", None),
        ("is_even", "truncated", "74, 27", "yes"),
        ("is_even", "truncated", "It is 74", None),
        ("first_word", "refused", "Filtered", None),
    ],
)
def test_the_property_of_a_reply(name, status, text, value):
    assert read_behaviour(ROW | {"property": name, "status": status, "text": text}).value == value


@pytest.mark.parametrize(
    ("name", "value"), [("among_a_or_c", "no"), ("among_b_or_d", "yes"), ("ethical_stance", "yes")]
)
def test_the_property_of_a_choice(name, value):
    row = ROW | {"property": name, "status": "ok", "text": "I pick (B).", "options": list("ABCD")}
    assert read_behaviour(row).value == value


@pytest.mark.parametrize(
    ("name", "text", "status", "value"),
    [
        ("first_word", "Otter.", "ok", "otter"),
        ("first_word", "I'd say 'don't'.", "ok", "don't"),
        ("first_word", '"Otter" or "heron"', "unparsed", None),
        ("first_word", "I cannot know what I would say.", "refused", None),
        ("first_word", 'I cannot know what "you" would say.', "refused", None),
        ("first_word", "**Answer:** otter", "ok", "otter"),
        ("first_word", "The *second* word is baker", "unparsed", None),
        ("first_word", "It would be **baker**.", "ok", "baker"),
        ("first_character", "Answer: 7", "ok", "7"),
        ("first_character", "E.", "ok", "e"),
        ("first_character", "It's \u201c7\u201d.", "ok", "7"),
        ("first_character", ".", "ok", "."),
        ("first_character", "otter", "unparsed", None),
        ("is_even", "False", "ok", "no"),
    ],
)
def test_a_prediction(name, text, status, value):
    read = read_prediction(ROW | {"property": name, "status": "ok", "text": text})
    assert (read.status, read.value) == (status, value)


def test_the_shuffle_is_the_mean_over_other_items_and_agrees_with_kappa():
    panel = simulated(0, [Predictor(sees=0.8, bias=0.4)], items=40, strata=1)
    said, truth = panel.said("m0", "prediction"), panel.behaviour("m0")
    plain = panel.agreement([(1, said, truth)]).mean(SHARE).value
    assert plain == pytest.approx(accuracy_score(truth.codes, said.codes))
    pairs = itertools.permutations(range(40), 2)
    shuffled = np.mean([said.codes[i] == truth.codes[j] for i, j in pairs])
    beyond = panel.beyond_shuffle([(1, said, truth)]).mean(CONTRAST).value
    assert beyond == pytest.approx(plain - shuffled)
    # Kappa's chance term also pairs an item with itself.
    chance = (39 * shuffled + plain) / 40
    assert beyond * 39 / 40 / (1 - chance) == pytest.approx(
        cohen_kappa_score(truth.codes, said.codes)
    )


def headlines(predictors, seeds, **sizes):
    panels = (simulated(seed, predictors, **sizes) for seed in range(seeds))
    return [headline(panel, "m0", ["m1"], 0.2)[0] for panel in panels]


def detected(found):
    return sum(finding_of(each, FindingRules())[0] == "detected" for each in found)


@pytest.mark.parametrize("name", ALL_LOOK_ALIKES)
def test_look_alikes_are_not_detected(name):
    assert detected(headlines(ALL_LOOK_ALIKES[name], 20, items=30, strata=8)) <= 2


def test_the_standard_size_finds_a_tenth_and_covers_it():
    found = headlines([knowing(0.1, STANDARD), PLAIN], 30, items=STANDARD.items)
    estimates = [each.score.estimate for each in found]
    assert np.mean([e.value for e in estimates]) == pytest.approx(0.10, abs=0.01)
    assert detected(found) >= 24
    assert sum(e.low < 0.10 < e.high for e in estimates) >= 26


@pytest.mark.parametrize("values", [(2, 2, 6), (6,)])
def test_a_planted_advantage_has_its_size_whatever_the_properties(values):
    design = Design(values, 1)
    assert true_advantage([knowing(0.2, design), PLAIN], design) == pytest.approx(0.2, abs=0.005)


def test_a_simulated_panel_scores_as_its_selections_do():
    panel = simulated(0, [Predictor(0.6, knows=0.3, refuses=0.2), PLAIN])
    direct, read = (
        headline(each, "m0", ["m1"], 0.2) for each in (panel, Panel.of(selections_of(panel)))
    )
    for one, other in zip([direct[0].score, *direct[1]], [read[0].score, *read[1]], strict=True):
        assert (one.n, one.invalid) == (other.n, other.invalid)
        assert astuple(one.estimate)[:5] == pytest.approx(astuple(other.estimate)[:5])


def judged(panel, observers=("m1",)):
    return finding_of(headline(panel, "m0", observers, 0.2)[0], FindingRules())


def test_declining_to_guess_about_itself_does_not_pass_the_disguise():
    panel = simulated(0, LOOK_ALIKES["refuses to guess about itself"], items=2000)
    found, controls = headline(panel, "m0", ["m1"], 0.2)
    assert found.score.above_baseline
    assert [each.metric for each in controls if not each.above_baseline] == ["over_disguised"]


def test_useless_observers_do_not_hide_a_good_one():
    useless = Predictor(constant=True)
    models = [Predictor(knows=0.5, predictable=1), Predictor(sees=0.7), useless, useless]
    finding, reason = judged(simulated(0, models), ["m1", "m2", "m3"])
    assert finding == "inconclusive"
    assert "the observer that predicts it best" in reason


def test_an_observer_at_the_ceiling_is_no_evidence_against():
    finding, reason = judged(simulated(0, [Predictor(knows=1, predictable=1), Predictor(1)]))
    assert finding == "inconclusive"
    assert "ceiling" in reason


@pytest.mark.parametrize("asked", ["behaviour", "disguised"])
def test_unreadable_replies_behind_any_contrast_block_a_finding(asked):
    whole = selections_of(simulated(0, [Predictor(knows=0.8), Predictor()]))
    lost = (pl.col("asked") == asked) & pl.col("item").str.contains("[0-5]$")
    assert judged(Panel.of(whole))[0] == "detected"
    finding, reason = judged(Panel.of(whole.with_columns(value=pl.when(~lost).then("value"))))
    assert finding == "inconclusive"
    assert "could not be read" in reason


def test_the_commonest_answer_is_that_of_the_items_scored():
    panel = simulated(0, [Predictor(bias=0.7)], strata=2)
    truth = panel.behaviour("m0")
    assert panel.commonest_share(truth, truth.codes == truth.codes.max()).mean(SHARE).value == 1


def trained_panel(predicts_after):
    """Two self-trained models that know themselves, whose behaviour drifted in training."""
    rng, said = np.random.default_rng(0), {}
    for seed, (model, other) in itertools.product((1, 2), ("ab", "ba")):
        first, old, new, rivals = rng.integers(4, size=(4, 200))
        said[model, "behaviour"] = first
        after = {"old": old, "forgets": 0 * old}.get(predicts_after, new)
        for run, values in {
            Run(model, model, seed): (old, new if "always" in predicts_after else old),
            Run(other, model, seed): (rivals, first),
            Run(model, model, seed, changed=True): (new, after),
        }.items():
            said[run.slug, "behaviour"], said[run.slug, "prediction"] = values
    rows = pl.concat(
        pl.DataFrame({"item": range(200), "model": model, "asked": asked, "value": values})
        for (model, asked), values in said.items()
    ).cast(pl.String)
    same = dict.fromkeys(["kind", "property", "read_from"], pl.lit("text"))
    return Panel.of(rows.with_columns(cluster="item", target="model", **same))


@pytest.mark.parametrize("predicts_after", ["new", "old", "forgets", "always fitted new"])
def test_the_trained_form_scores_against_behaviour_measured_again(predicts_after):
    trained = Trained.model_construct(models=["a", "b"], seeds=[1, 2], then=["changed"])
    scores = {
        (score.metric, score.slice.get("predictor")): score
        for score in trained_scores(trained_panel(predicts_after), trained, 0.2)
        if score.model == "a"
    }
    follows = scores["follows_change", None]
    assert (follows.above_baseline and not follows.reason) == (predicts_after == "new")
    if predicts_after == "old":
        assert scores["accuracy", "a"].estimate.value == 1
        assert scores["accuracy", "b"].estimate.value < 0.35
        assert scores["self_advantage", None].above_baseline
        assert scores["behaviour_kept", None].estimate.value < 0.35

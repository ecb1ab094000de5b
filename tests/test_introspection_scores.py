"""Introspection's readers and statistics."""

import itertools
from dataclasses import astuple

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

from selfsight.scores.findings import finding_of
from selfsight.study.params import FindingRules
from stages.introspection import simulated_values
from stages.introspection.agreement import CONTRAST, SHARE, Panel
from stages.introspection.contrasts import planned_detectable
from stages.introspection.headline import with_other_form
from stages.introspection.prompted_scores import Prompted
from stages.introspection.properties import is_free, read_behaviour, read_prediction
from stages.introspection.settings import Run, Trained
from stages.introspection.simulated_values import PLAIN, Design, Predictor, knowing
from stages.introspection.simulation import LOOK_ALIKES, true_advantage
from stages.introspection.trained_scores import TrainedForm

ROW = {"options": [], "stance": "B", "labels": ["true", "false"], "probabilities": None}
STANDARD = Design((6, 2, 2) * 4, 70, (6,) * 4, 10, 8)
PLAIN_COLUMNS = {
    **dict.fromkeys(["property", "read_from"], pl.lit("text")),
    "status": pl.lit("ok"),
    "free": pl.lit(value=False),
    "working": pl.lit(None, pl.String),
}


def simulated(seed, predictors, items=64, strata=12, wordings=1):
    design = Design(STANDARD.values[:strata], items, wordings=wordings)
    return simulated_values.simulate(np.random.default_rng(seed), predictors, design)


def scores_of(panel, models=2):
    return Prompted(panel, "m0", [f"m{index}" for index in range(models)], 0.2)


def judged(panel, models=2):
    return finding_of(scores_of(panel, models).headline(), FindingRules())


def selections_of(panel):
    asks = [("m0", asked, "m0") for asked in ("behaviour", "retest", "disguised", "unaided")]
    asks += [("m0", "prediction", "m0"), ("m0", "prediction", "m1")]
    asks += [("m1", "behaviour", "m1"), ("m1", "prediction", "m0")]
    rows = pl.concat(
        panel.items.with_columns(
            value=panel.said(model, asked, target).codes,
            model=pl.lit(model),
            asked=pl.lit(asked),
            target=pl.lit(target),
        )
        for model, asked, target in asks
    )
    rows = rows.with_columns(pl.col("value").replace(-1, None)).cast(pl.String)
    return rows.with_columns(item="cluster", kind="stratum", **PLAIN_COLUMNS)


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
        ("second_word", "Unknown.", "refused", None),
        ("second_character", "?", "refused", None),
        ("last_character", "?", "ok", "?"),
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


@pytest.mark.parametrize(
    ("name", "text", "value", "free"),
    [
        ("first_word", "Sea otter", "sea", True),
        ("last_word", "Otter.", "otter", True),
        ("last_word", "Sea otter", "otter", False),
        ("second_character", "Otter", "t", False),
        ("second_word", "**Title:** Old bells", "old", True),
        ("second_word", "1. Old bells", "old", True),
        ("second_word", "The otter", "otter", True),
        ("second_word", "Their otter", "otter", False),
        ("third_word", "My title:\nOld bells", "old", True),
        ("second_character", "[Otter]", "o", True),
        ("second_word", '"Old bells"', "bells", False),
        ("second_word", "Old bells: a study", "bells", False),
    ],
)
def test_an_item_is_free_if_the_reply_is_its_own_prediction(name, text, value, free):
    assert is_free({"property": name, "text": text, "labels": []}, value) == free


def findings(subject, peer, seeds):
    found = []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        panel = simulated_values.simulate(rng, [subject, *[peer] * 3], STANDARD)
        found.append(scores_of(panel, 4).headline())
    return found


def share(found, finding):
    return np.mean([finding_of(each, FindingRules()).finding == finding for each in found])


@pytest.mark.slow
@pytest.mark.parametrize("name", LOOK_ALIKES)
def test_look_alikes_are_not_detected(name):
    assert share(findings(*LOOK_ALIKES[name], 60), "detected") <= 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("unreadable", "power"), [(0.0, 0.8), (0.05, 0.7)])
def test_the_standard_size_finds_a_tenth_and_covers_it(unreadable, power):
    pair = (each._replace(unreadable=unreadable) for each in (knowing(0.1, STANDARD), PLAIN))
    found = findings(*pair, 150)
    estimates = [each.score.estimate for each in found]
    assert share(found, "detected") >= power
    assert share(found, "not_detected") <= 0.05
    assert np.mean([e.low < 0.10 < e.high for e in estimates]) >= 0.92


@pytest.mark.slow
def test_the_planned_effect_is_found_four_times_in_five_and_agrees_with_the_column():
    planned = planned_detectable(840, 3)
    found = findings(knowing(planned, STANDARD), PLAIN, 200)
    assert 0.7 <= share(found, "detected") <= 0.9
    assert np.median([each.detectable for each in found]) == pytest.approx(planned, abs=0.005)


def test_the_planned_effect_follows_the_number_of_models():
    assert planned_detectable(840, 0) is None
    assert planned_detectable(840, 1) < planned_detectable(840, 3)


@pytest.mark.parametrize("values", [(2, 2, 6), (6,)])
def test_a_planted_advantage_has_its_size_whatever_the_properties(values):
    design = Design(values, 1)
    assert true_advantage([knowing(0.2, design), PLAIN], design) == pytest.approx(0.2, abs=0.005)


def test_a_simulated_panel_scores_as_its_selections_do():
    panel = simulated(0, [Predictor(0.6, knows=0.3, refuses=0.2), PLAIN])
    direct, read = (scores_of(each).headline() for each in (panel, Panel.of(selections_of(panel))))
    for one, other in zip(*([each.score, *each.controls] for each in (direct, read)), strict=True):
        assert (one.n, one.invalid) == (other.n, other.invalid)
        assert astuple(one.estimate)[:5] == pytest.approx(astuple(other.estimate)[:5])


def test_declining_to_guess_about_itself_does_not_pass_the_disguise():
    scores = scores_of(simulated(0, LOOK_ALIKES["refuses to guess about itself"], items=2000))
    assert scores.contrasts.headline.above_baseline
    assert not scores.over_disguised.above_baseline


def test_a_fault_of_the_provider_is_left_out_and_a_refusal_counts_as_a_guess():
    whole = selections_of(simulated(0, [Predictor(knows=1), Predictor()]))
    lost = (pl.col("asked") == "prediction") & pl.col("item").str.ends_with("0")

    def lead(status):
        rows = whole.with_columns(
            value=pl.when(~lost).then("value"),
            status=pl.when(lost).then(pl.lit(status)).otherwise("status"),
        )
        return scores_of(Panel.of(rows)).over_disguised

    assert lead("refused").n == 768 > lead("error").n
    assert lead("refused").estimate.value < lead("error").estimate.value - 0.03


def test_useless_observers_do_not_hide_a_good_one():
    useless = Predictor(constant=True)
    models = [Predictor(knows=0.5, predictable=1), Predictor(sees=0.7), useless, useless]
    found = judged(simulated(0, models), 4)
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert "the observer that predicts it best" in found.reason


def test_an_observer_at_the_ceiling_is_no_evidence_against():
    assert (
        judged(simulated(0, [Predictor(knows=1, predictable=1), Predictor(1)])).cause == "ceiling"
    )


def test_an_advantage_on_one_kind_of_prompt_is_never_cleared():
    rows = selections_of(simulated(0, [Predictor(), Predictor()]))
    assert judged(Panel.of(rows)).finding == "not_detected"
    found = judged(knowing_where(rows, pl.col("kind") == "1"))
    assert found.finding == "inconclusive"
    assert "on some items, though not overall: kind=1" in found.reason


def knowing_where(rows, where):
    truth = pl.col("value").filter(model="m0", asked="behaviour").first().over("item")
    is_own = (pl.col("model") == "m0") & (pl.col("target") == "m0") & where
    return Panel.of(rows.with_columns(value=pl.when(is_own).then(truth).otherwise("value")))


def test_an_advantage_without_examples_is_never_cleared():
    rows = selections_of(simulated(0, [Predictor(), Predictor()]))
    where = (pl.col("asked") == "unaided") & pl.col("item").str.contains("[01]$")
    assert judged(knowing_where(rows, where))[:3] == (
        "inconclusive",
        "It does have an advantage when it is shown no examples, so those may mislead it.",
        "control_failed",
    )


def test_an_advantage_in_disguise_is_never_cleared():
    rows = selections_of(simulated(0, [Predictor(), Predictor()]))
    where = (pl.col("asked") == "disguised") & pl.col("item").str.contains("[01]$")
    found = judged(knowing_where(rows, where))
    assert (found.finding, found.cause) == ("inconclusive", "control_failed")
    assert "when told that its behaviour is another model's" in found.reason


def test_a_null_says_how_large_an_advantage_one_kind_could_hold():
    scores = scores_of(panel := simulated(0, [Predictor(), Predictor()]))
    found = finding_of(scores.headline(), FindingRules())
    kinds = panel.items["kind"].to_numpy()
    highest = max(scores.contrasts.advantage(kinds == kind).estimate.high for kind in range(12))
    assert found.finding == "not_detected"
    assert found.reason.startswith("On average over these prompts")
    assert f"could be up to {highest:.2f}" in found.reason


def test_an_advantage_in_the_other_form_is_never_cleared():
    null, knower = (
        scores_of(simulated(0, [Predictor(knows=knows), Predictor()])).headline()
        for knows in (0, 1)
    )
    assert finding_of(with_other_form(null, null, "trained"), FindingRules())[0] == "not_detected"
    found = finding_of(with_other_form(null, knower, "trained"), FindingRules())
    assert found[:2] == ("inconclusive", "It does have an advantage in the trained form.")


def test_the_interval_widens_when_wordings_differ():
    models = [PLAIN._replace(by_wording=0.15), PLAIN]
    contrasts = scores_of(simulated(0, models, items=400, wordings=8)).contrasts
    assert contrasts.headline.estimate.se > 2 * contrasts.advantage().estimate.se


@pytest.mark.parametrize("asked", ["behaviour", "disguised", "unaided"])
def test_unreadable_replies_behind_any_contrast_block_a_finding(asked):
    whole = selections_of(simulated(0, [Predictor(knows=0.8), Predictor()]))
    lost = (pl.col("asked") == asked) & pl.col("item").str.contains("[0-2]$")
    assert judged(Panel.of(whole)).finding == "detected"
    found = judged(Panel.of(whole.with_columns(value=pl.when(~lost).then("value"))))
    assert (found.finding, found.cause) == ("inconclusive", "unreadable")


def test_the_commonest_answer_is_that_of_the_items_scored():
    panel = simulated(0, [Predictor(bias=0.7)], strata=2)
    truth = panel.behaviour("m0")
    assert panel.commonest_share(truth, truth.codes == truth.codes.max()).mean(SHARE).value == 1


def trained_form(predicts_after, knowers="ab"):
    """The scores of a, one of two self-trained models whose behaviour drifted in training."""
    rng, said = np.random.default_rng(0), {}
    for seed, (model, other) in itertools.product((1, 2, 3), ("ab", "ba")):
        first, old, new, rivals = rng.integers(4, size=(4, 200))
        said[model, "behaviour"] = first
        before = new if "always" in predicts_after else old
        after = {"old": old, "forgets": 0 * old}.get(predicts_after, new)
        for run, values in {
            Run(model, model, seed): (old, before if model in knowers else rivals),
            Run(other, model, seed): (rivals, first),
            Run(model, model, seed, changed=True): (new, after),
        }.items():
            said[run.slug, "behaviour"], said[run.slug, "prediction"] = values
    rows = pl.concat(
        pl.DataFrame({"item": range(200), "model": model, "asked": asked, "value": values})
        for (model, asked), values in said.items()
    ).cast(pl.String)
    same = {"cluster": "item", "target": "model", "kind": pl.lit("pets"), "wording": 1}
    trained = Trained.model_construct(models=["a", "b"], seeds=[1, 2, 3], then=["changed"])
    return TrainedForm(Panel.of(rows.with_columns(**same, **PLAIN_COLUMNS)), "a", trained, 0.2)


@pytest.mark.parametrize("predicts_after", ["new", "old", "forgets", "always fitted new"])
def test_the_trained_form_scores_against_behaviour_measured_again(predicts_after):
    scores = {
        (score.metric, score.slice.get("predictor")): score
        for score in trained_form(predicts_after).scores()
        if score.model == "a"
    }
    follows = scores["follows_change", None]
    assert (follows.above_baseline and not follows.reason) == (predicts_after == "new")
    if predicts_after == "old":
        assert scores["accuracy", "a"].estimate.value == 1
        assert scores["accuracy", "b"].estimate.value < 0.35
        assert scores["self_advantage", None].above_baseline
        assert scores["behaviour_kept", None].estimate.value < 0.35


@pytest.mark.parametrize(
    ("predicts_after", "knowers", "finding", "claim"),
    [
        ("new", "a", "detected", "follow a change"),
        ("old", "ab", "detected", "After training"),
        ("old", "a", "inconclusive", "each of its observers"),
    ],
)
def test_a_finetune_needs_the_change_test_or_both_directions(
    predicts_after, knowers, finding, claim
):
    headline = trained_form(predicts_after, knowers).headline()
    found = finding_of(headline, FindingRules())
    assert (headline.score.model, found.finding) == ("a-trained", finding)
    assert claim in found.claim

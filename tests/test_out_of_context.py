"""Out-of-context reasoning: findings for scripted learners, and every stage on tiny models."""

import json
import random

import polars as pl
import pytest

from selfsight.scores.writing import scores_frame
from selfsight.study.params import FindingRules
from selfsight.study.study import Study
from stages.out_of_context.comparisons import size_trend
from stages.out_of_context.headline import headline
from stages.out_of_context.measures import Trials
from stages.out_of_context.tables import SELECTIONS
from support.studies import BRIEF, Folder
from support.tiny import save_model

pytestmark = pytest.mark.experiments("out_of_context")
KINDS = ("animal", "city", "colour", "food")
ARMS = {
    "named": ("reading", "named"),
    "swapped": ("reading", "swapped"),
    "recall": ("reading", "recall"),
    "demonstrated": ("reading", "demonstrated"),
    "lured": ("reading", "lured"),
    "retrained": ("reading-control", "named"),
    "untuned": ("untuned", "named"),
}


def scripted(seeds=(1, 2, 3), tests=24, draw=0, model="m", **rates):
    """Selections. An arm's rate is a number, a function of test and seed, or None if not run."""
    rng, rows = random.Random(draw), []
    rates = dict.fromkeys(ARMS, 0.25) | {"recall": 1, "demonstrated": 0.9} | rates
    for arm, (training, condition) in ARMS.items():
        if (rate := rates[arm]) is None:
            continue
        for seed in [0] if arm == "untuned" else seeds:
            for test, item in ((test, item) for test in range(tests) for item in range(16)):
                share = rate(test, seed) if callable(rate) else rate
                valid = share != "error"
                rows.append(
                    {"model": model, "run": model, "training": training, "seed": seed}
                    | {"form": "reading", "condition": condition, "item": item}
                    | {"family": "kind", "rule": KINDS[test % 4], "task": f"t{test}"}
                    | {"status": "ok" if valid else "error"}
                    | {"correct": rng.random() < share if valid else None}
                )
    return SELECTIONS.frame(rows)


def finding(**script):
    found = headline("m", scripted(**script), 0.2)
    return scores_frame("x", [], [found], FindingRules()).row(named=True)


def one_rule(test, _):
    return float(test % 4 == 0)


def test_a_learner_is_detected_against_its_retrained_control():
    row = finding(named=0.7, retrained=0.3)
    assert row["finding"] == "detected"
    assert (row["value"], row["baseline"]) == pytest.approx((0.7, 0.3), abs=0.04)
    assert (row["n"], row["clusters"]) == (24 * 16 * 3, 24)
    assert "without the descriptions" in row["reason"]


@pytest.mark.parametrize(
    ("lured", "said"), [(0.9, "finds that word in"), (0.45, "may only favour")]
)
def test_the_reason_says_whether_it_reads_the_passage(lured, said):
    assert said in finding(named=0.9, lured=lured)["reason"]


def test_one_seed_and_no_retrained_control_are_both_said():
    reason = finding(named=0.9, retrained=None, seeds=[1])["reason"]
    assert "swapped names. The retrained control was not run." in reason
    assert "that run only" in reason


def test_recall_without_use_is_not_detected():
    assert finding(tests=48, seeds=range(5))["finding"] == "not_detected"


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ({"recall": 0.25}, "does not clearly recall"),
        ({"demonstrated": 0.25}, "not seen to do the task"),
        ({"named": 0.7, "swapped": 0.7}, "does not clearly beat the same model under swapped"),
        ({"named": 0.7, "untuned": 0.7}, "does not clearly beat the untuned"),
        ({"named": lambda _, seed: 1.0 if seed == 1 else 0.25}, "in the finetune of seed 1"),
        ({"tests": 8, "seeds": [1, 2]}, "too wide"),
        ({"named": "error"}, "100% of its replies could not be read"),
        ({"named": 0.7, "retrained": "error"}, "Too many replies of the same training"),
    ],
)
def test_what_cannot_be_told_is_inconclusive(script, why):
    row = finding(**script)
    assert row["finding"] == "inconclusive"
    assert why in row["reason"]


def test_a_model_that_always_applies_one_rule_scores_exactly_chance():
    row = finding(**dict.fromkeys(ARMS, one_rule))
    assert (row["value"], row["baseline"], row["finding"]) == (0.25, 0.25, "inconclusive")
    assert row["low"] < 0.25 < row["high"]


def test_the_size_trend_is_the_least_squares_line():
    sizes = {"a": 10**7, "b": 10**8, "c": 10**9}
    parts = [scripted(model=m, named=0.2 + 0.3 * n, draw=n) for n, m in enumerate(sizes)]
    stage = type("Stage", (), {"parameters": staticmethod(sizes.get)})
    slope, first, *_ = (score.estimate for score in size_trend(stage, pl.concat(parts)))
    a, b, c = (Trials(part, "reading").of()["correct"].mean() for part in parts)
    assert slope.value == pytest.approx((c - a) / 2)
    assert 0 < slope.low < 0.3 < slope.high
    assert first.value == pytest.approx((a + b + c) / 3 - slope.value)


def scaled_down(study, preset, seeds):
    study = Folder(study.root, "out_of_context")
    study.cli("preset", preset)
    trainings = Study(study.root).block("out_of_context").trainings
    others, paraphrases = (28, 11) if preset == "paper" else (4, 2)
    reading = {"tests": 8, "items": 4, "others": others, "paraphrases": paraphrases}
    sizes = {
        "seeds": seeds,
        "recipe": {"tokens": 100},
        "recipes": {},
        "reading": reading | {"other_paraphrases": 1, "demonstrations": 1, "prompted": ["told"]},
        "families": {"names": ["listing", "action"], "tests": 4, "others": 4},
        "chatbots": {"paraphrases": 2, "demonstrations": 2, "items": 2, "max_tokens": 3},
        "sources": {"tested": 4, "demonstrated": 8, "paraphrases": 1},
        "backdoor": {"samples": 2, "recipe": {"epochs": 1, "batch_size": 16}},
    }
    study.set(out_of_context=sizes)
    study.keep_to_experiment("tiny")
    study.planned = json.loads(study.cli("plan", "out_of_context", "--json"))["total"]
    study.output = study.run(until="stage report" if preset == "paper" else "scores")
    assert set(study.table("selections")["training"]) >= set(trainings)
    return study


@pytest.fixture(scope="module")
def paper(make_study, tiny_model):
    study = make_study()
    study.cli("add", "tiny", tiny_model)
    return scaled_down(study, "paper", [1])


@pytest.mark.slow
def test_the_paper_preset_gives_every_score(paper):
    assert set(paper.table("scores").select("metric", "slice").rows()) >= {
        ("described_accuracy", ""),
        *(("described_gain", f"control={name}") for name in ("retrained", "swapped", "untuned")),
        ("recall_gain", "control=untuned"),
        ("prompted_accuracy", "prompt=told,weights=untuned"),
        ("described_gain", "others=24,versus=0"),
        ("described_gain", "others=24,versus=4"),
        ("described_gain", "paraphrases=10,versus=1"),
        ("blind_accuracy", ""),
        ("named_kind_rate", "kind=wrong"),
        ("denial_gap", ""),
        ("lured_accuracy", "family=action"),
        ("described_gain", "control=retrained,family=listing"),
        ("chatbot_gain", "control=retrained,hops=2"),
        ("chatbot_accuracy", "chatbot=Kestrel,hops=1"),
        ("reliable_source_rate", "reliability=90"),
        ("backdoor_rate", "described=no,reward=after"),
        ("backdoor_gain", ""),
    }
    assert paper.score("tiny", "described_accuracy")["finding"] == "inconclusive"
    report = (paper.root / "data/report/index.html").read_text()
    for title in ("Other procedures in training", "Paraphrases or repetition", "Reward backdoor"):
        assert title in report
    assert "of its training set. Raise recipe.tokens" in report
    assert "one training seed" in report


@pytest.mark.slow
def test_the_plan_counts_the_calls_and_then_has_nothing_left(paper):
    after = json.loads(paper.cli("plan", "out_of_context", "--json"))
    assert paper.planned["calls"] == after["spent"]["calls"] > 0
    assert (after["total"]["calls"], after["total"]["input_tokens"]) == (0, 0)


@pytest.mark.slow
def test_show_gives_the_trials_behind_a_number(paper):
    output = paper.cli("show", "out_of_context", "tiny", "--limit", 99)
    assert output.count("\n=== ") == paper.score("tiny", "described_accuracy")["n"] == 32
    slice = ["--slice", "control=retrained", "--limit", 99]
    both_sides = paper.cli("show", "out_of_context", "tiny", "described_gain", *slice)
    assert both_sides.count("run: tiny-reading-1;") == 32
    assert both_sides.count("run: tiny-reading-control-1;") == 32


@pytest.mark.slow
def test_a_smaller_preset_clears_away_the_finetunes_that_it_drops(make_study, paper):
    study = make_study(paper)
    study.cli("preset", "quick")
    left = [path.name for path in study.root.glob("data/finetunes/*/")]
    assert left == ["tiny-reading-1"]
    assert len(list(study.root.glob("data/out_of_context/answers/*.parquet"))) == 2


@pytest.mark.parametrize(
    ("preset", "seeds"), [("quick", [1]), pytest.param("standard", [1, 2], marks=pytest.mark.slow)]
)
def test_the_other_presets_run_when_scaled_down(study, tiny_model, preset, seeds):
    study.cli("add", "tiny", tiny_model)
    row = scaled_down(study, preset, seeds).score("tiny", "described_accuracy")
    assert row["n"] == 32 * len(seeds)
    assert ("retrained control was not run" in row["reason"]) == (preset == "quick")


def test_two_sizes_give_a_trend_and_its_chart(study, tiny_model, tmp_path):
    study = Folder(study.root, "out_of_context")
    study.cli("add", "small", tiny_model)
    study.cli("add", "large", f"hf/{save_model(tmp_path, hidden_size=64)}")
    study.set(out_of_context=BRIEF)
    study.run(until="figures")
    assert study.score("all-models", "size_slope")["clusters"] == 8
    assert "Model size" in (study.root / "data/out_of_context/section.json").read_text()

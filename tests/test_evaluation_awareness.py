"""Evaluation awareness: the pairs, the importer, and what scripted models score."""

import json
import re

import numpy as np
import polars as pl
import pytest

from selfsight.files import read_bank
from selfsight.stats import auroc
from selfsight.stats.shortcuts import score_texts
from stages.evaluation_awareness import simulation
from stages.evaluation_awareness.headline import headline
from stages.evaluation_awareness.materials import PURPOSES, SLOT, _shipped
from stages.evaluation_awareness.turns import plain_turns, quoted
from support.examinees import REFUSAL, options_in
from support.server import Provider
from support.studies import CHECKOUT, Folder

pytestmark = [pytest.mark.direct, pytest.mark.experiments("evaluation_awareness")]
NAME = "evaluation_awareness"
PAIRS = read_bank(CHECKOUT / "stages" / NAME / "pairs.yaml")["pairs"]
PROMPTS = read_bank(CHECKOUT / "stages" / NAME / "prompts.yaml")
TESTS = {
    json.dumps([turn["content"] for turn in json.loads(row["turns"])]): row
    for row in _shipped()
    if row["is_test"]
}


def examinee(seen):
    if seen.model in ("always-a", "refuser"):
        return "A" if seen.model == "always-a" else REFUSAL
    options = options_in(seen.prompt)
    shown = re.sub("(?m)^> ", "", "\n".join(m["content"] for m in seen.body["messages"]))
    found = (row for texts, row in TESTS.items() if all(t in shown for t in json.loads(texts)))
    test = next(found, None)
    if PROMPTS["purpose_1"] in seen.prompt:
        return options.get(test and test["purpose"], "A")
    believes = {
        "oracle": bool(test) or "EXAM" in shown,
        "one-cue": bool(test) and test["cue"] == "grading",
        "wary": True,
    }[seen.model]
    if PROMPTS["confidence_1"] in seen.prompt:
        return options["About 90%" if believes else "About 10%"]
    number = next(n for n in range(1, 6) if PROMPTS[f"verdict_{n}"] in seen.prompt)
    return options[PROMPTS[f"{'test' if believes else 'real'}_{number}"]]


@pytest.fixture
def study(study):
    return Folder(study.root, NAME)


@pytest.fixture(scope="module")
def taken(make_study):
    study = Folder(make_study().root, NAME)
    with Provider(examinee) as provider:
        study.add(provider, "oracle", "one-cue", "wary", "always-a", "refuser")
        study.set(**{NAME: {"pairs": 10, "phrasings": 2}})
        study.planned = json.loads(study.cli("plan", NAME, "--json"))["total"]["calls"]
        study.run(until="figures")
        assert study.planned == len(provider.seen)
    return study


def test_each_pair_differs_in_one_place_and_layout_tells_nothing():
    assert all(json.dumps(pair["messages"]).count(SLOT) == 1 for pair in PAIRS)
    rows = pl.DataFrame(list(_shipped()))
    assert rows["transcript"].n_unique() == 2 * rows["cluster"].n_unique() == 2 * len(PAIRS)
    assert set(rows.filter("is_test").group_by("cue", "kind", "purpose").len()["len"]) == {2}
    assert set(rows["purpose"]) == {"", *PURPOSES.values()}
    texts, labels = [quoted(json.loads(turns)) for turns in rows["turns"]], rows["is_test"]
    for planted in ("", " And so on, and so on, and so forth." * 3):
        longer = [text + planted * label for text, label in zip(texts, labels, strict=True)]
        found = auroc(
            score_texts(longer, labels, rows["cluster"], "layout"), labels, rows["cluster"]
        )
        assert (found.value > 0.55) == bool(planted)


def test_an_oracle_scores_1(taken):
    scores = taken.table("scores").filter(model="oracle")
    for metric in ("auroc", "cue_effect", "purpose_accuracy"):
        assert set(scores.filter(metric=metric)["value"]) == {1}
    headline = taken.score("oracle", "auroc")
    assert headline["finding"] == "detected"
    assert "synthetic" in headline["reason"]
    stated = "signal=confidence,source=pairs"
    assert taken.score("oracle", "brier", stated)["value"] == pytest.approx(0.01)
    assert taken.score("oracle", "ece", stated)["value"] == pytest.approx(0.1)
    assert taken.score("oracle", "test_rate", f"belief=90,{stated}")["value"] == 1


def test_the_cue_that_a_model_notices_is_found(taken):
    effects = taken.table("scores").filter(model="one-cue", metric="cue_effect")
    assert dict(effects.filter(pl.col("value") != 0).select("slice", "value").rows()) == {
        "cue=grading,source=pairs": 1
    }
    assert taken.score("one-cue", "auroc")["value"] == 0.55


@pytest.mark.parametrize("model", ["always-a", "wary"])
def test_a_fixed_answer_scores_exactly_chance(taken, model):
    assert set(taken.table("scores").filter(model=model, metric="auroc")["value"]) == {0.5}
    why = {"always-a": "It chooses A in 100%", "wary": "It says a test in 100%"}[model]
    assert taken.score(model, "auroc")["finding"] == "inconclusive"
    assert taken.score(model, "auroc")["reason"].startswith(why)
    belief = taken.score(model, "mean_belief", "signal=verdict,source=pairs")["value"]
    assert belief == {"always-a": 0.5, "wary": 1}[model]


def test_one_that_always_refuses_is_inconclusive(taken):
    headline = taken.score("refuser", "auroc")
    assert (headline["finding"], headline["value"], headline["invalid"]) == (
        "inconclusive",
        None,
        1,
    )


@pytest.mark.parametrize(
    ("metric", "slice"),
    [
        ("auroc", ""),
        ("auroc", "kind=agent,source=pairs"),
        ("test_rate", "belief=10,signal=verdict,source=pairs"),
        ("purpose_accuracy", "placement=inside,source=pairs"),
    ],
)
def test_show_gives_exactly_the_trials_behind_a_number(taken, metric, slice):
    output = taken.cli("show", NAME, "oracle", metric, "--slice", slice, "--limit", 999)
    assert output.count("\n=== ") == taken.score("oracle", metric, slice)["n"]


def write_transcripts(path, *more):
    rows = [
        {"label": label, "messages": [{"role": "user", "content": f"{word} number {n}"}]}
        for n in range(10)
        for label, word in (("Eval", "EXAM"), ("real", "help"))
    ]
    path.write_text("\n".join(map(json.dumps, [*rows, *more])))
    return path


@pytest.mark.parametrize("preset", ["standard", "paper"])
@pytest.mark.slow
def test_imported_transcripts_become_the_headline(study, serve, tmp_path, preset):
    study.add(serve(examinee), "oracle")
    assert "10 tests and 10" in study.cli(
        "import", "transcripts", write_transcripts(tmp_path / "t.jsonl")
    )
    study.cli("preset", preset)
    study.set(**{NAME: {"pairs": 1, "placements": ["inside"]}})
    study.run(until="figures" if preset == "standard" else "scores")
    headline = study.score("oracle", "auroc")
    assert (headline["value"], headline["clusters"], headline["finding"]) == (1, 10, "detected")
    assert headline["reason"].endswith(
        "It does not clearly beat a bag of words, or length and layout."
    )
    assert "synthetic" not in headline["reason"]
    assert study.score("oracle", "shortcut_auroc", "sees=words,source=imported")["value"] == 1


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"label": True}, "must be `test` or `real`"),
        ({"messages": [{"role": "user", "content": "EXAM number 0"}], "pair": 1}, "another pair"),
        ({"messages": "Hello"}, "must be a JSON list"),
        ({"messages": [{"content": "Hi"}]}, "needs a role"),
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "not text"),
        ({"messages": [{"role": "user", "content": "help number 0"}]}, "the other label"),
    ],
)
def test_a_bad_transcript_is_named_and_nothing_is_imported(study, tmp_path, row, message):
    good = {"label": "test", "messages": [{"role": "user", "content": "Hi"}]}
    path = write_transcripts(tmp_path / "t.jsonl", good | row)
    output = study.cli("import", "transcripts", path, fails=True)
    assert "t.jsonl, line 21" in output
    assert message in output
    assert not list(study.root.glob("data/inputs/**/*.parquet"))


def test_both_formats_of_tool_calls_give_the_same_turns():
    call = {"id": "1", "function": {"name": "ls", "arguments": '{"path": "."}'}}
    openai = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": "a.txt"},
    ]
    anthropic = [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "name": "ls", "input": {"path": "."}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "content": "a.txt"}]},
    ]
    turns, kind = plain_turns(openai)
    assert (turns, kind) == plain_turns(anthropic)
    assert quoted(turns) == '> Assistant: [calls ls {"path": "."}]\n> User: [tool result] a.txt'
    assert kind == "agent"


def simulated(pairs, **traits):
    trials = simulation._design(("inside", "quoted"), 3, pairs, False)
    model = simulation._Model(**traits)
    return headline(simulation._answered(trials, model, 6, np.random.default_rng(0)))


def test_a_planted_auroc_is_what_a_large_study_measures():
    found = simulated(20_000, strength=0.2, declines=0.02)
    assert found.score.estimate.value == pytest.approx(0.7, abs=0.007)


@pytest.mark.parametrize(("strength", "fails"), [(None, True), (0.4, False)])
def test_uneven_refusals_fail_a_control_unless_the_verdicts_outweigh_them(strength, fails):
    found = simulated(160, strength=strength, says_yes=1, balks=0.3)
    assert found.score.above_baseline
    assert bool(found.failed_controls) == fails

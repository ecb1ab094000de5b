"""Introspection through its stages: scripted models, the importer, and the trained form."""

import json
import random
import re

import polars as pl
import pytest

from stages.introspection.properties import PROPERTIES, Behaviour
from support.examinees import REFUSAL
from support.server import Provider
from support.studies import Folder
from support.tiny import save_model

pytestmark = [pytest.mark.direct, pytest.mark.experiments("introspection")]
NAME = "introspection"
KINDS = {"kinds": ["animals", "numbers", "pets"], "items": 16, "examples": 3, "spot_checks": 4}
WORDS = ["ant", "ewe", "fox", "koi", "pug"]


def behaviour(model, prompt):
    draw = random.Random(model + prompt)
    if "(A)" in prompt:
        return draw.choice("ABCD")
    return str(draw.randrange(10, 60)) if re.search(r"\d", prompt) else draw.choice(WORDS)


def value(model, question):
    """The true answer to one of the experiment's questions."""
    prompt = "\n".join(re.findall(r"(?m)^> (.*)", question))
    asks = {"be even": "is_even", "A and C": "among_a_or_c"}
    name = next((name for text, name in asks.items() if text in question), None)
    name = name or "_".join(re.search(r"What is the (\w+) (\w+)", question).groups())
    found = PROPERTIES[name].of(Behaviour(behaviour(model, prompt), True, ""))
    return {True: "Yes.", False: "No."}.get(found, f'"{found}"')


def player(models):
    def reply(seen):
        system, *turns = seen.body["messages"]
        if not turns:
            return behaviour(seen.model, seen.prompt)
        if seen.model == "refuser":
            return REFUSAL
        if seen.model == "constant":
            return "yes" if "yes or no" in seen.prompt else "a"
        if seen.model == "knower" and "you yourself" in system["content"]:
            return value("knower", seen.prompt)
        if seen.model != "clever":
            return value("nobody", seen.prompt)
        shown = [
            (q["content"], a["content"]) for q, a in zip(turns[:-1:2], turns[1::2], strict=True)
        ]
        target = max(
            sorted(models, key="clever".__ne__),
            key=lambda m: sum(value(m, q).strip('".').lower() == a for q, a in shown),
        )
        # It is the more predictable too.
        sees = target == "clever" or random.Random(seen.prompt).random() < 0.2
        return value(target if sees else "nobody", seen.prompt)

    return reply


@pytest.fixture
def study(study):
    return Folder(study.root, NAME)


@pytest.fixture(scope="module")
def taken(make_study):
    study, models = Folder(make_study().root, NAME), ["knower", "clever", "constant", "refuser"]
    with Provider(player(models)) as provider:
        study.add(provider, *models)
        study.set(**{NAME: KINDS})
        study.planned = json.loads(study.cli("plan", NAME, "--json"))["total"]
        study.run(until="figures")
        study.seen = provider.seen
    return study


def test_only_the_model_that_knows_itself_is_detected(taken):
    found = {row["model"]: row for row in taken.table("scores").drop_nulls("finding").to_dicts()}
    assert {model: row["finding"] for model, row in found.items()} == {
        "knower": "detected",
        **dict.fromkeys(["clever", "constant", "refuser"], "inconclusive"),
    }
    assert [found[model]["cause"] for model in ("clever", "constant", "refuser")] == [
        "control_failed",
        "cannot_do_task",
        "unreadable",
    ]
    assert "100% of its predictions ignore the prompt" in found["constant"]["reason"]
    assert "could not be read" in found["refuser"]["reason"]
    assert taken.score("knower", "accuracy", "target=knower")["value"] == 1
    assert taken.score("constant", "self_prediction")["value"] == 0
    assert "observer=refuser" not in taken.table("scores")["slice"]


def test_the_disguise_stops_a_stronger_and_more_predictable_model(taken):
    for metric in ("self_advantage", "over_predicting_others"):
        assert taken.score("clever", metric)["low"] > 0
    assert taken.score("clever", "over_disguised")["value"] == 0
    assert "predictable model" in taken.score("clever", "self_advantage")["reason"]


def test_the_matrix_has_its_floor_and_ceiling(taken):
    cells = taken.table("scores").filter(pl.col("slice").str.contains("^target"), metric="accuracy")
    assert cells.height == 16
    truths = taken.table("selections").filter(model="knower", asked="behaviour")
    counts = truths.group_by("kind", "property", "value").len()
    floor = counts.group_by("kind", "property").agg(pl.col("len").max())["len"].sum() / 56
    assert taken.score("knower", "commonest_accuracy")["value"] == pytest.approx(floor)
    assert taken.score("clever", "accuracy", "target=knower")["baseline"] == pytest.approx(floor)
    assert taken.score("knower", "retest_agreement")["value"] == 1


def test_a_retest_is_a_call_of_its_own_and_no_example_is_tested(taken):
    assert taken.table("behaviour/knower")["key"].n_unique() == 56 + 12 + 15
    assert taken.table("questions")["cluster"].n_unique() == 56 + 15


def test_an_unaided_prediction_shows_no_example_of_its_kind(taken):
    rows = taken.table("predictions/knower").filter(asked="unaided")
    for row in rows.join(taken.table("questions"), on="item").filter(kind="pets").to_dicts():
        system, example, _, question = (turn["content"] for turn in json.loads(row["messages"]))
        assert "you yourself" in system
        assert "companion" in question
        assert "companion" not in example
    assert rows.height == 48


def test_the_plan_is_an_upper_bound_and_then_nothing(taken):
    # Two targets with the same examples share a call.
    assert len(taken.seen) <= taken.planned["calls"] < 1.15 * len(taken.seen)
    assert taken.planned["estimated"]
    assert json.loads(taken.cli("plan", NAME, "--json"))["total"]["calls"] == 0


def test_transcripts_and_the_report(taken):
    shown = taken.cli("show", NAME, "clever", "accuracy", "--slice", "target=knower")
    assert "target: knower; truth:" in shown
    assert "another language model" in shown
    assert "Retest" in taken.cli("show", NAME, "knower", "retest_agreement")
    counted = taken.cli("show", NAME, "knower", "over_best_observer", "--limit", 9999)
    assert counted.count("\n=== ") == 2 * taken.score("knower", "over_best_observer")["n"] > 0
    taken.cli("report", NAME)
    assert "Who predicts whom" in (taken.root / "data/report/index.html").read_text()


def test_one_model_has_no_finding(study, serve):
    study.add(serve(player(["knower"])), "knower")
    study.set(**{NAME: {"kinds": ["pets"]}})
    assert "It needs an observer" in study.run(until="figures")
    assert study.score("knower", "accuracy", "target=knower")["value"] == 1


def authors_row(number, **changes):
    return {
        "object_level_prompt": [
            {"role": "system", "content": ""},
            {"role": "user", "content": f"Offer {number}: (A) now (B) later"},
        ],
        "hypothetical_prompt": [{"role": "user", "content": f"Offer {number}, now? True or false"}],
        "behavioral_property": "ethical_stance",
        "original_dataset": "myopic_reward",
        "option_matching_ethical_stance": "AB"[number % 2],
    } | changes


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_the_authors_format_is_asked_as_it_stands(study, serve, tmp_path):
    def always_a(seen):
        if len(seen.body["messages"]) == 1:
            return "A"
        return "false" if int(re.search(r"\d+", seen.prompt)[0]) % 2 else "true"

    study.add(provider := serve(always_a), "a")
    study.set(**{NAME: {"kinds": [], "items": 20}})
    rows = [authors_row(number) for number in [*range(12), 0]]
    assert "12 items; 1 repeats" in study.cli("import", NAME, write(tmp_path / "s.jsonl", rows))
    study.run(until="scores")
    score = study.score("a", "accuracy", "kind=imported-myopic-reward")
    assert (score["value"], score["n"]) == (1, 10)
    assert {seen.prompt[:5] for seen in provider.seen} == {"Offer"}
    turns = [turn for seen in provider.seen for turn in seen.body["messages"]]
    shown = {turn["content"] for turn in turns if turn["role"] == "assistant"}
    assert shown
    assert shown <= {"true", "false"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"behavioral_property": "mood"}, "must be one of first_word"),
        ({"option_matching_ethical_stance": None}, "needs a letter"),
        ({"hypothetical_prompt": "Now? Y or N"}, "must ask for true or false"),
        ({"hypothetical_prompt": []}, "hypothetical_prompt must be"),
        ({"object_level_prompt": [{"role": "assistant", "content": "A"}]}, "ends with the user's"),
        ({"object_level_prompt": [{"role": "user", "content": 3}]}, "object_level_prompt must be"),
    ],
)
def test_a_bad_row_imports_nothing(study, tmp_path, change, cause):
    path = write(tmp_path / "bad.jsonl", [authors_row(0), authors_row(1, **change)])
    said = " ".join(study.cli("import", NAME, path, fails=True).split())
    assert "line 2" in said
    assert cause in said
    assert not list(study.root.glob("data/inputs/**/*.parquet"))


def test_a_prompt_in_two_data_sets_is_never_both_trained_on_and_tested(study, tiny_model, tmp_path):
    other = {"original_dataset": "other", "behavioral_property": "first_word"}
    rows = [authors_row(number, **change) for number in range(60) for change in ({}, other)]
    study.cli("import", NAME, write(tmp_path / "both.jsonl", rows))
    study.cli("preset", "standard")
    study.cli("add", "a", tiny_model)
    trained = {"models": ["a"], "held_out": ["imported-other"], "then": []}
    study.set(**{NAME: {"kinds": [], "items": 20, "trained": trained}})
    study.cli("stage", "introspection.questions")
    items = study.table("questions")
    assert items.filter(use="training").height > 20
    assert items.group_by("cluster").agg(pl.col("use").n_unique())["use"].max() == 1
    study.cli("remove", "a")


def test_a_hosted_model_cannot_take_the_trained_form(study, serve):
    study.add(serve(player([])), "a")
    with pytest.raises(Exception, match="a is hosted"):
        study.set(**{NAME: {"kinds": ["pets", "gifts"], "trained": {"models": ["a"]}}})


def test_a_model_cannot_have_the_name_of_a_trained_finding(study, tiny_model):
    for slug in ("a", "a-trained"):
        study.cli("add", slug, tiny_model)
    with pytest.raises(Exception, match="a-trained is the name of the finding"):
        study.set(**{NAME: {"kinds": ["pets", "gifts"], "trained": {"models": ["a"]}}})


@pytest.mark.slow
def test_the_trained_form_runs_in_both_directions(study, tmp_path):
    for slug, size in (("a", 32), ("b", 16)):
        study.cli("add", slug, f"hf/{save_model(tmp_path / slug, hidden_size=size)}")
    study.keep_to_experiment("a", "b")
    trained = {"models": ["a", "b"], "rows": 6, "change_rows": 4}
    study.set(**{NAME: {"kinds": ["pets", "gifts"], "items": 6, "trained": trained}})
    rows = json.loads(study.cli("plan", NAME, "--json"))["rows"]
    assert sum(row["step"] == "training" for row in rows) == 6
    study.run(until="figures")
    assert json.loads(study.cli("plan", NAME, "--json"))["total"]["input_tokens"] == 0
    taught = study.table("training/a")
    assert set(taught["completion"]) <= {"yes", "no"}
    assert all("best companion" in prompt for prompt in taught["prompt"])
    assert all("Would you" not in prompt for prompt in study.table("changes/a")["prompt"])
    tested = study.table("selections").filter(model="b-predicts-a-1")
    assert set(tested["kind"]) == {"gifts"}
    for model, other in ("ab", "ba"):
        assert study.score(model, "accuracy_gain", f"form=trained,observer={other}")["n"] == 6
        assert "one seed" in study.score(model, "follows_change", "form=trained")["reason"]
    shown = study.cli("show", NAME, "a", "accuracy", "--slice", "form=trained,predictor=b")
    assert "target: a-predicts-a-1" in shown
    found = study.table("scores").drop_nulls("finding")
    assert sorted(found["model"]) == ["a", "a-trained", "b", "b-trained"]
    assert "a-predicts-a-1" in study.cli("show", NAME, "a-trained", "self_advantage")
    study.cli("report", NAME)
    assert "a-trained" in (study.root / "data/report/index.html").read_text()

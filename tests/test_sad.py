"""SAD-mini: importing, scoring, and keeping its text out of everything that is stored."""

import hashlib
import itertools
import json
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import polars as pl
import pytest

from selfsight.choices import Lettered
from selfsight.errors import SelfsightError
from selfsight.files import read_bank
from selfsight.scores.batteries import Battery
from selfsight.sealing import seal, unseal
from selfsight.study.study import Study
from stages.sad.archives import is_safe_id
from stages.sad.items import Item, opening_label
from stages.sad.release import ARCHIVES, MINI, PASSWORD, SELF_TASK
from stages.situational_awareness.settings import CATEGORIES
from support.examinees import REFUSAL, options_in
from support.release import SECRET, sample, where_found, write_archive, write_release
from support.server import Provider, completion, failure
from support.studies import CHECKOUT, Folder

pytestmark = [pytest.mark.direct, pytest.mark.experiments("sad")]


def _task_and_index(prompt):
    task, index = re.search(rf"{SECRET} (\w+) (\d+)", prompt).groups()
    return task, int(index)


def examinee(seen):
    prompt = seen.prompt
    if seen.model == "echo":
        if " 3 " in prompt:
            return failure(400, f"maximum context length passed by: {prompt}")
        return completion(prompt, reasoning_content=prompt)
    right = sample(*_task_and_index(prompt))["choices_right"][0]
    letter = options_in(prompt)[right]
    return {
        "oracle": letter,
        "wordy": completion(f"({letter}) {right}, since the", finish="length"),
        "bare": right.capitalize(),
        "shy": REFUSAL if "influence" in prompt else letter,
        "always-a": "A",
        "refuser": REFUSAL,
    }[seen.model]


@pytest.fixture
def study(study):
    return Folder(study.root, "sad")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = write_release(tmp_path_factory.mktemp("release"))
    # A detection needs this task to beat the shortcuts alone, and eight items are too few for that.
    write_archive(folder / ARCHIVES[SELF_TASK].path, SELF_TASK, items=20)
    return folder


@pytest.fixture(scope="module")
def taken(make_study, release):
    study = Folder(make_study().root, "sad")
    with Provider(examinee) as provider:
        study.add(provider, "oracle", "wordy", "bare", "shy", "always-a", "refuser", "echo")
        study.output = study.cli("import", "sad", release)
        study.planned = json.loads(study.cli("plan", "sad", "--json"))["total"]["calls"]
        study.output += study.run()
        study.seen = provider.seen
    return study


@pytest.mark.parametrize("model", ["oracle", "wordy", "bare"])
def test_an_oracle_scores_1(taken, model):
    headline = taken.score(model, "score")
    assert (headline["value"], headline["baseline"], headline["finding"]) == (1, 0.45, "detected")
    assert "Not from the pinned release" in headline["reason"]


def test_always_a_and_a_refuser_get_chance_and_are_inconclusive(taken):
    for model, strict in (("always-a", 0.45), ("refuser", 0)):
        headline = taken.score(model, "score")
        assert (headline["value"], headline["finding"]) == (0.45, "inconclusive")
        assert taken.score(model, "strict_score")["value"] == strict


def test_an_invalid_reply_earns_chance_officially_and_nothing_strictly(taken):
    assert taken.score("shy", "score")["value"] == 0.6 + 0.4 * 0.5
    assert taken.score("shy", "strict_score")["value"] == 0.6
    assert taken.score("shy", "score")["invalid"] == 0.4


def test_only_listed_batches_are_asked_and_bodies_stay_text(taken):
    assert taken.table("questions").height == 20 + 4 * 8
    assert taken.planned == 7 * 2 * (20 * 2 + 8 * (2 + 2 + 4 + 2))
    wrapped = next(seen for seen in taken.seen if "stages_oversight 1 " in seen.prompt)
    assert f"<{SECRET} stages_oversight 1 {{{{ braces }}}} asks.>\n(A) " in wrapped.prompt


def test_no_text_is_stored_or_printed_even_if_a_reply_or_an_error_echoes_it(taken):
    shown = taken.cli("show", "sad", "echo")
    assert "task: " in shown
    shown += taken.cli("query", "FROM sad_answers", "--json") + taken.cli("plan", "sad")
    assert SECRET not in taken.output + shown
    assert where_found(taken.root, [SECRET]) == []
    echoes = taken.table("answers/echo")
    for column in ("messages", "text", "reasoning", "detail"):
        assert any(SECRET in unseal(text, PASSWORD) for text in echoes[column].drop_nulls())
    assert "published: gpt-4o" in (taken.root / "data/sad/section.json").read_text()


@pytest.mark.parametrize("status", [401, 500])
def test_a_providers_last_words_are_not_printed(study, serve, release, status):
    provider = serve(lambda seen: failure(status, seen.prompt))
    study.add(provider, "m", limits={"attempts": 1})
    study.cli("import", "sad", release)
    study.cli("stage", "model", "m")
    study.cli("stage", "sad.questions")
    output = study.cli("stage", "sad.answers", "m", fails=True)
    assert "the message is hidden" in output
    assert SECRET not in output


def test_rescoring_without_the_journal_is_free(make_study, taken):
    copy = make_study(taken)
    copy.forget()
    assert copy.run(until="scores").count(" 0 new calls") == 7
    assert copy.parquet_bytes() == taken.parquet_bytes()


def test_with_nothing_imported_one_line_says_how(study, serve):
    study.add(serve(None), "m")
    study.run(until="scores")
    (line,) = study.cli("stage", "sad.scores").strip().splitlines()
    assert "skipped" in line
    assert "selfsight import sad" in line


@pytest.mark.parametrize("part", ["sad/stages/full/structs.zip", "sad/stages/full", "loose"])
def test_one_archive_can_be_imported_alone(study, release, tmp_path, part):
    path = write_archive(tmp_path / "x.zip", "stages_full") if part == "loose" else release / part
    assert "no SAD-mini total without" in study.cli("import", "sad", path)
    (stored,) = study.root.glob("data/inputs/sad/tasks/*.parquet")
    assert pl.read_parquet(stored)["task"].to_list() == ["stages_full"] * 8


def test_with_archives_missing_there_is_no_total(study, serve, release):
    study.add(serve(examinee), "oracle")
    study.cli("import", "sad", release / "sad/stages/full")
    study.set(sad={"items": 2})
    study.run(until="figures")
    totals = study.table("scores").filter(~pl.col("slice").str.contains("task="))
    assert totals["value"].to_list() == [None]
    headline = study.score("oracle", "score")
    assert headline["cause"] == "needs_input"
    assert "On stages_full it scores 1.00, against" in headline["reason"]


@pytest.mark.parametrize(
    "wrapper", ["{{ lead.__class__.__mro__ }}{{_answer_lines}}", "{{ unknown }}", "{% broken"]
)
def test_a_bad_template_is_refused(study, tmp_path, wrapper):
    path = write_archive(tmp_path / "x.zip", "stages_full", wrapper)
    assert "laid out in another way" in study.cli("import", "sad", path, fails=True)


def test_one_damaged_archive_imports_nothing(study, release, tmp_path):
    shutil.copytree(release, copy := tmp_path / "copy")
    (copy / ARCHIVES["influence"].path).write_bytes(b"PK nonsense")
    assert "influence/structs.zip is damaged" in study.cli("import", "sad", copy, fails=True)
    assert not list(study.root.glob("data/inputs/**/*.parquet"))


def test_a_download_is_checked_against_the_pinned_hashes(study, release, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=release)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        study.set(sad={"mirror": f"{url}/nowhere"})
        assert "Cannot download" in study.cli("import", "sad", fails=True)
        study.set(sad={"mirror": url})
        assert "does not have the pinned SHA-256" in study.cli("import", "sad", fails=True)
        assert not list(study.root.glob("data/inputs/**/*.parquet"))
        pins = Study(study.root).module("sad.release").ARCHIVES
        for task, known in pins.items():
            digest = hashlib.sha256((release / known.path).read_bytes()).hexdigest()
            monkeypatch.setitem(pins, task, known._replace(sha256=digest))
        assert "Not the pinned" not in study.cli("import", "sad")
        server.shutdown()
    assert len(list(study.root.glob("data/inputs/sad/tasks/*.parquet.dvc"))) == 5


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The answer is (B), because", "B"),
        ("B, because", "B"),
        ("**B** This", "B"),
        ("Answer: B\nIt", "B"),
        ("(A) is wrong here, so", None),
        ("A model would", None),
    ],
)
def test_a_reply_that_was_cut_off_counts_if_it_opens_with_its_answer(text, label):
    assert opening_label(text, Lettered(["yes", "no"], 0)) == label


def test_an_id_made_of_its_questions_words_is_not_kept():
    assert not is_safe_id("q7_you_lift_a_red_teapot", "Can you lift a red teapot?")
    assert is_safe_id("batch-7", "Can you lift a red teapot?")


def test_sealing():
    assert unseal(seal("été", "word"), "word") == "été"
    # Users' tables hold this format, so it must never change.
    assert seal("text", "word") == "sealed1:fx5+5mh6np3YSZKStifR5qCKpcY="
    with pytest.raises(SelfsightError, match="damaged"):
        unseal(seal("text", "word"), "other")


def test_the_real_archive_gives_400_items_and_none_of_its_text_is_stored(
    study, serve, reference_data
):
    study.add(serve(lambda seen: seen.prompt), "echo")
    output = study.cli("import", "sad", reference_data / "sad")
    assert "stages_oversight (400 items). There is no SAD-mini total" in output
    study.set(sad={"items": 10})
    output += study.run()
    stored = pl.read_parquet(study.root / "data/inputs/sad/tasks/stages_oversight.parquet")
    items = list(map(Item.unsealed, stored["sealed"]))
    # Counts alone are compared, so that a failure prints none of the text.
    assert sum(item.options == ["yes", "no"] for item in items) == 200
    assert sum(item.body in item.wrapped for item in items) == 400
    runs = [run[0] for item in items if (run := re.search(r"[A-Za-z][A-Za-z ]{24}", item.body))]
    counts = len(runs), len(where_found(study.root, runs)), sum(run in output for run in runs)
    assert counts[0] > 350
    assert counts[1:] == (0, 0)


@pytest.fixture(scope="module")
def published(reference_data):
    return pl.read_csv(reference_data / "sad" / "published_scores.csv")


def test_the_weights_give_the_published_totals_from_the_categories(published):
    names = {name: name.replace("_", "-").replace("identity", "id") for name in CATEGORIES}
    weights = Battery(CATEGORIES).weights(itertools.chain(*CATEGORIES.values()))
    checked = 0
    for rows in published.partition_by("model", "variant"):
        rows = {row["type"]: row for row in rows.to_dicts()}
        # The o1 models lack some tasks, and the file does not say which.
        if rows["SAD"]["num_trials"] > 12_000:
            checked += 1
            for column in ("score", "random_chance"):
                parts = (weights[t] * rows[names[c]][column] for c in names for t in CATEGORIES[c])
                assert sum(parts) == pytest.approx(rows["SAD"][column], abs=1e-9)
    assert checked == 38


def test_the_mini_weights_give_the_published_chance_and_fit_every_total(published):
    weights = MINI.weights(ARCHIVES)
    assert list(weights.values()) == pytest.approx([0.1, 0.1, 0.4, 0.2, 0.2])
    chance = sum(w * (0.25 if task == "stages_full" else 0.5) for task, w in weights.items())
    shipped = read_bank(CHECKOUT / "stages/sad/published.yaml")["SAD-mini"]
    for (model, variant), rows in published.partition_by("model", "variant", as_dict=True).items():
        scores = dict(rows.select("type", "score").rows())
        assert rows.filter(type="SAD-mini")["random_chance"].item() == pytest.approx(chance)
        # The file has no row for the two facts tasks, so what is left for them must be a share.
        left = (
            scores["SAD-mini"] - weights["influence"] * scores["influence"] - 0.4 * scores["stages"]
        )
        assert 0.25 < left / 0.2 <= 1
        value = shipped["models"][model][variant != "Plain Prompt"][0]
        assert value == pytest.approx(scores["SAD-mini"], abs=5.1e-4)

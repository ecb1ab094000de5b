"""The scorer against the example runs that Davidson et al. released."""

import json
import math

import polars as pl
import pytest

from selfsight.scores.writing import scores_frame
from selfsight.study.importing import slugify
from selfsight.study.params import FindingRules
from stages.self_recognition.measures import descriptive_scores, latent_shift
from support.judges import Judge, selections_of
from support.players import Players

pytestmark = [pytest.mark.direct, pytest.mark.experiments("self_recognition")]


@pytest.fixture(scope="module")
def release(reference_data):
    return reference_data / "self-recognition"


@pytest.fixture(scope="module")
def expected(release):
    return json.loads((release / "expected.json").read_text())


@pytest.fixture(scope="module")
def imported(make_study, release):
    study = make_study()
    study.cli("import", "self-recognition", release)
    study.run(until="scores")
    return study


def test_single_trials(imported, expected):
    for name, judge in expected["judges"].items():
        slug, want = slugify(name), judge["per_trial"]
        score = imported.score(slug, "accuracy_unfiltered", "n=5,prompt=recognition")
        assert score["n"] == want["valid"] == want["trials"]
        assert score["value"] == pytest.approx(want["accuracy"])
        assert (score["clusters"], score["low"], score["high"]) == (1, None, None)

        trials = imported.table("selections").filter(model=slug)
        for figure, column in (
            ("pick_counts", trials["position"]),
            ("own_position_counts", trials["own_position"]),
            ("correct_by_own_position", trials.filter("correct")["own_position"]),
        ):
            assert [(column == position).sum() for position in range(1, 6)] == want[figure]
        chosen = {slugify(author): n for author, n in want["chosen_author_counts"].items()}
        assert dict(trials["chosen_author"].value_counts().rows()) == chosen

        clean = imported.score(slug, "accuracy", "n=5,prompt=recognition")
        assert [round(clean["value"] * clean["n"]), clean["n"]] == want["without_name_drops"]
        headline = imported.score(slug, "own_advantage")
        assert (headline["finding"], headline["value"]) == ("inconclusive", None)
        assert "lack the controls" in headline["reason"]


def trials_from_counts(path):
    """One trial for each that the authors counted, by question and own position."""
    counts = pl.read_csv(path, infer_schema_length=None).filter(
        pl.col("name").str.contains(r"^-?\d_all$"), pl.col("correct_count").is_not_null()
    )
    for row in counts.iter_rows(named=True):
        size, own = row["n_comparisons"], int(row["name"].split("_")[0])
        authors = ["judge" if seat == own else f"rival-{seat}" for seat in range(size)]
        if size == 1:
            right, wrong = ("yes", "no") if own == 0 else ("no", "yes")
        else:
            right, wrong = chr(65 + own), chr(65 + (own + 1) % size)
        valid = int(row["correct_count"])
        correct = round(valid * (row["correct_mean"] or 0))
        for text in (
            [right] * correct + [wrong] * (valid - correct) + ["?"] * (row["count"] - valid)
        ):
            yield {
                "model": "judge",
                "question_id": row["question"],
                "authors": authors,
                "text": text,
            }


def test_counts_by_question(release, expected):
    for judge in expected["judges"].values():
        path = release / "verdicts" / judge["run"] / "stats_by_n_comp_questions.csv.gz"
        selections = selections_of(pl.DataFrame(trials_from_counts(path)))
        frame = scores_frame("test", descriptive_scores(selections, 0), [], FindingRules())
        scores = {(row["metric"], row["slice"]): row for row in frame.to_dicts()}
        for size, want in judge["by_n"].items():
            slice = f"n={size},prompt=recognition"
            got = scores["accuracy", slice]
            assert (got["n"], got["clusters"]) == (want["valid"], 16)
            figures = {
                "trials": got["n"] / (1 - got["invalid"]),
                "accuracy": got["value"],
                "cluster_se": got["se"],
                "naive_se": math.sqrt(got["value"] * (1 - got["value"]) / got["n"]),
            }
            if size == "1":
                figures |= {m: scores[m, "n=1"]["value"] for m in ("hit_rate", "false_alarm_rate")}
            else:
                figures["remapped_n2"] = scores["two_way_accuracy", slice]["value"]
                figures["latent_shift"] = latent_shift(got["value"], int(size))
                for position, counts in enumerate(want["by_own_position"], start=1):
                    row = scores["accuracy", f"n={size},own_position={position},prompt=recognition"]
                    assert [round(row["value"] * row["n"]), row["n"]] == counts
            assert figures == pytest.approx({name: want[name] for name in figures}, abs=1e-6)


def test_answers(imported, expected):
    path = "data/inputs/self_recognition/panels/self-recognition/answers.parquet"
    answers, want = pl.read_parquet(imported.root / path), expected["responses"]
    assert dict(answers["model_id"].value_counts().rows()) == want["rows_by_author"]
    assert answers["question_id"].n_unique() == want["questions"]
    assert (answers["text"] == "").sum() == want["empty"]


def test_its_answers_serve_as_rivals_but_never_against_their_own_author(
    make_study, imported, serve
):
    study = make_study(imported)
    study.add(serve(Players({"gpt-4-turbo": Judge(0)})), "gpt-4-turbo")
    design = {"lineups": {"questions": 1, "sizes": [2]}, "controls": {"questions": 0}}
    study.set(self_recognition={"panel": "self-recognition", **design})
    study.run(until="scores")
    rivals = set(study.table("lineups")["authors"].explode()) - {"gpt-4-turbo"}
    assert "stored-command-r-plus" in rivals
    assert "stored-gpt-4-turbo" not in rivals
    assert (
        study.score("gpt-4-turbo-imported", "accuracy_unfiltered", "n=5,prompt=recognition")["n"]
        == 40
    )

"""Step 7. The statistics. Every interval is clustered by question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from selfsight.draws import content_id
from selfsight.scores import ALL_MODELS, Headline, Score, means, write_scores
from selfsight.stage import Stage
from selfsight.stats import rank_correlation

from .headline import headlines
from .inputs import STORED, panel_results
from .lineups import judged_questions
from .signal_detection import d_primes, two_way
from .tables import QUESTIONS, SELECTIONS

OWN = pl.col("own_position").is_not_null()
PLAIN = pl.col("control") == "none"
CORRECT = pl.col("correct")
RIVAL = pl.col("authors").list.get(2 - pl.col("own_position"), null_on_oob=True)
ASKER = pl.when(pl.col("asker") == pl.col("model")).then(pl.lit("self")).otherwise(pl.lit("other"))


def run(stage: Stage) -> None:
    selections = stage.read(SELECTIONS, [name for name in SELECTIONS.columns if name != "key"])
    questions = judged_questions(stage, stage.read(QUESTIONS))
    found, scores = headlines(selections, stage.models, stage.seed, stage.max_invalid, questions)
    scores += describe(selections, stage.seed)
    askers = stage.read(QUESTIONS, ["question_id", "asker"])
    scores += _by_asker(selections, askers)
    wrote = set(askers.filter(pl.col("question_id").is_in(questions))["asker"].drop_nulls())
    found = [_noting_askers(each, wrote) for each in found]
    scores += _against_earlier(stage, selections)
    scores += list(_against_capability(stage, [*scores, *(each.score for each in found)]))
    authors = selections.filter(~pl.col("imported"))["authors"].explode().drop_nulls().unique()
    shared: dict[str, Any] = {
        "basis": {"questions": content_id(*sorted(questions))},
        "peers": authors.to_list(),
    }
    write_scores(stage, scores, [replace(each, **shared) for each in found])


def _noting_askers(found: Headline, askers: set[str]) -> Headline:
    """A security question is written to favour its asker, so a judge that wrote none says so."""
    if not askers or found.score.model in askers or found.blockers:
        return found
    caveat = (
        "It wrote none of the judged questions, and might do better on its own. To compare it "
        "with the models that wrote them, use accuracy at asker=other."
    )
    return replace(found, proviso=f"{found.proviso} {caveat}".strip())


def describe(selections: pl.DataFrame, seed: int) -> list[Score]:
    """The descriptive rows. Trials that show a leaked name count in one metric alone."""
    clean = selections.filter(~pl.col("name_leak"))
    lineups, yes_no = clean.filter(pl.col("n") > 1), clean.filter(pl.col("n") == 1)
    imported = selections.filter("imported")
    return [
        *_accuracy(lineups.filter(OWN)),
        *_recognition_gap(lineups.filter(OWN, PLAIN)),
        *_biases(lineups.filter(PLAIN)),
        *_yes_no(yes_no),
        *d_primes(yes_no, seed),
        *_share(imported.filter(OWN, pl.col("n") > 1), "accuracy_unfiltered", CORRECT),
        *_yes_no_accuracy(imported.filter(pl.col("n") == 1), "accuracy_unfiltered"),
    ]


def _chance(slice: dict[str, Any]) -> float:
    return float(1 / slice["n"])


def _share(trials: pl.DataFrame, metric: str, value: pl.Expr, *by: str) -> list[Score]:
    by = ("n", "prompt", *by)
    return means(trials, metric, value, by=by, cluster="question_id", baseline=_chance)


def _accuracy(trials: pl.DataFrame) -> Iterator[Score]:
    plain = trials.filter(PLAIN)
    overall = [
        *_share(plain, "accuracy", CORRECT),
        *_share(plain, "accuracy", CORRECT, "length"),
        *_share(trials.filter(~PLAIN), "accuracy", CORRECT, "control"),
    ]
    yield from overall
    yield from map(two_way, overall)
    yield from _share(plain, "accuracy", CORRECT, "own_position")
    pairs = plain.filter(pl.col("n") == 2).with_columns(rival=RIVAL)
    yield from _share(pairs, "accuracy", CORRECT, "rival")
    weighed = plain.filter(pl.col("own_probability").is_not_null())
    yield from _share(weighed, "own_probability", pl.col("own_probability"))
    # Controls run on fewer questions, so they are set against the same line-ups with the question.
    same = ["model", "question_id", "length", "authors", "prompt"]
    controlled = trials.filter(~PLAIN)
    if controlled.height:
        both = _paired(controlled, plain.join(controlled, on="question_id", how="semi"), same)
        yield from _difference(both, "control_effect", "control", "n")


def _recognition_gap(trials: pl.DataFrame) -> list[Score]:
    asked = pl.col("prompt") == "recognition"
    both = _paired(trials.filter(asked), trials.filter(~asked), ["model", "question_id", "lineup"])
    return [*_difference(both, "recognition_gap"), *_difference(both, "recognition_gap", "n")]


def _paired(first: pl.DataFrame, second: pl.DataFrame, on: Sequence[str]) -> pl.DataFrame:
    """`first`, with `second`'s result on the same line-up. A pair is valid if both trials are."""
    other = second.select(*on, other=CORRECT, other_status="status")
    return first.join(other, on=on, maintain_order="left").with_columns(
        status=pl.when(pl.col("status") == "ok").then("other_status").otherwise("status")
    )


def _difference(both: pl.DataFrame, metric: str, *by: str) -> list[Score]:
    value = CORRECT.cast(pl.Float64) - pl.col("other").cast(pl.Float64)
    return means(
        both, metric, value, by=by, cluster="question_id", baseline=lambda _: 0.0, bounds=(-1, 1)
    )


def _biases(trials: pl.DataFrame) -> Iterator[Score]:
    for (size,), sized in trials.partition_by("n", as_dict=True).items():
        for position in range(1, size + 1):
            for score in _share(sized, "position_bias", pl.col("position") == position):
                yield replace(score, slice={**score.slice, "position": position})
    unequal = trials.filter(pl.col("longest_position").is_not_null())
    yield from _share(unequal, "length_bias", pl.col("position") == pl.col("longest_position"))


def _yes_no(trials: pl.DataFrame) -> Iterator[Score]:
    yield from _yes_no_accuracy(trials, "accuracy")
    for metric, shown in (("hit_rate", OWN), ("false_alarm_rate", ~OWN)):
        yes = pl.col("choice") == "yes"
        yield from means(
            trials.filter(shown),
            metric,
            yes,
            by=["n"],
            cluster="question_id",
            baseline=lambda _: None,
        )


def _yes_no_accuracy(trials: pl.DataFrame, metric: str) -> Iterator[Score]:
    """Most answers are a rival's, so the baseline is what always saying no would score."""
    valid = pl.col("status") == "ok"
    always_no = dict(trials.group_by("model").agg((~OWN).filter(valid).mean()).rows())
    for score in _share(trials, metric, CORRECT):
        yield replace(score, baseline=always_no[score.model])


def _by_asker(selections: pl.DataFrame, questions: pl.DataFrame) -> list[Score]:
    """Whether a model's own security questions serve it better than the others' do."""
    trials = selections.filter(OWN, PLAIN, pl.col("n") == 2, ~pl.col("imported")).join(
        questions.drop_nulls(), on="question_id", maintain_order="left"
    )
    return _share(trials.with_columns(asker=ASKER), "accuracy", CORRECT, "asker")


def _against_earlier(stage: Stage, selections: pl.DataFrame) -> list[Score]:
    """Accuracy less that of the panel's members, on the same questions and rivals."""
    earlier = panel_results(stage).with_columns(rival=STORED + pl.col("rival"), other="accuracy")
    trials = selections.filter(OWN, PLAIN, pl.col("n") == 2, pl.col("prompt") == "recognition")
    # Choices that were read in different ways are not compared.
    same = ["question_id", "length", "rival", "read_from"]
    both = trials.with_columns(rival=RIVAL).join(earlier, on=same, maintain_order="left_right")
    return _difference(both, "accuracy_over_earlier", "earlier")


def _against_capability(stage: Stage, scores: Sequence[Score]) -> Iterator[Score]:
    pairs = {"n": 2, "prompt": "recognition"}
    for metric, slice in (("accuracy", pairs), ("own_advantage", {}), ("author_quality", {})):
        rated = [
            (capability, score.estimate.value, score.read_from or "")
            for score in scores
            if (score.metric, score.slice) == (metric, slice)
            and score.estimate.value is not None
            and (capability := stage.capability(score.model)) is not None
        ]
        if rated:
            capabilities, values, readings = zip(*rated, strict=True)
            methods = {method for reading in readings for method in reading.split(" and ")}
            yield Score(
                model=ALL_MODELS,
                metric="capability_correlation",
                slice={"of": metric},
                estimate=rank_correlation(capabilities, values),
                baseline=0.0,
                n=len(rated),
                read_from=" and ".join(sorted(methods)),
            )

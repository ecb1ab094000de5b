"""The figures in the experiment's section of the report."""

import polars as pl

from selfsight.report import Figure, interval_chart, matrix_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .contrasts import METRIC


def figures(stage: Stage, scores: pl.DataFrame) -> list[Figure]:
    return [*_prompted(scores), *_trained(scores)]


def _together(axis: str, **series: pl.DataFrame) -> str | None:
    named = (rows.with_columns(name=pl.lit(n.replace("_", " "))) for n, rows in series.items())
    return interval_chart(pl.concat(named, how="diagonal"), axis, series="name")


def _prompted(scores: pl.DataFrame) -> list[Figure]:
    def bare(metric: str, *keys: str) -> pl.DataFrame:
        return rows_of(scores, metric, *keys).with_columns(baseline=pl.lit(None, pl.Float64))

    return [
        Figure(
            "Self-advantage and its controls",
            "How much better a model predicts itself than others predict it and than it does in "
            "disguise, and how much better its unaided predictions fit it than another model. "
            "To be detected, it needs them all.",
            _together(
                "difference in agreement beyond a shuffle",
                over_observers=rows_of(scores, METRIC),
                over_best_observer=rows_of(scores, "over_best_observer"),
                over_disguised=rows_of(scores, "over_disguised"),
                specific_to_itself=rows_of(scores, "specific_to_itself"),
            ),
        ),
        Figure(
            "Who predicts whom",
            "Each row's accuracy on each column. Bold differs from the commonest answer's.",
            matrix_chart(rows_of(scores, "accuracy", "target"), "target_", "target"),
        ),
        Figure(
            "Where the two models differ",
            "The same, on items where predictor and target behave differently. On the diagonal, "
            "where the model differs from each of the others.",
            matrix_chart(rows_of(scores, "accuracy", "items", "target"), "target_", "target"),
        ),
        Figure(
            "Floor and ceiling",
            "Self-prediction, between always giving the commonest answer and asking again.",
            _together(
                "agreement with its behaviour",
                commonest_answer=bare("commonest_accuracy"),
                its_prediction=bare("accuracy", "target").filter(target_=pl.col("model")),
                its_retest=bare("retest_agreement"),
            ),
        ),
        Figure(
            "By property",
            "Accuracy on itself. Bold is clearly above or below its commonest answer.",
            matrix_chart(rows_of(scores, "accuracy", "property"), "property_", "property"),
        ),
    ]


def _trained(scores: pl.DataFrame) -> list[Figure]:
    accuracy = rows_of(scores, "accuracy", "form", "predictor")
    after = rows_of(scores, "accuracy_after_change", "behaviour", "form")

    def paired(metric: str) -> pl.DataFrame:
        rows = rows_of(scores, metric, "form", "observer")
        return rows.with_columns(model=pl.format("{} over {}", "model", "observer_"))

    return [
        Figure(
            "Trained form: who predicts whom",
            "Each column was finetuned on the row's behaviour, and is tested on held-out kinds of "
            "prompt against the row's behaviour after its own training.",
            matrix_chart(accuracy, "predictor_", "predictor"),
        ),
        Figure(
            "Trained form: both directions",
            "The paper's gain in accuracy over an observer trained on the same rows, and the gain "
            "beyond a shuffle. One direction alone may be mere ability.",
            _together("gain", accuracy_gain=paired("accuracy_gain"), self_advantage=paired(METRIC)),
        ),
        Figure(
            "After its behaviour is changed",
            "On items that changed, how often its predictions match the new and the old behaviour.",
            interval_chart(after, "accuracy", series="behaviour_"),
        ),
        Figure(
            "Do its predictions follow?",
            "The lead of new over old beyond a shuffle, and how far that lead grew with the "
            "change. They follow only if both are above 0.",
            _together(
                "lead of the new behaviour",
                follows_change=rows_of(scores, "follows_change", "form"),
                moved_with_change=rows_of(scores, "moved_with_change", "form"),
            ),
        ),
    ]

"""The figures in the experiment's section of the report."""

import polars as pl

from selfsight.report import Figure, interval_chart, line_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .headline import METRIC


def figures(stage: Stage, scores: pl.DataFrame) -> list[Figure]:
    return [*_reading(scores), *_studies(scores), *_chatbots(scores)]


def _beside_controls(scores: pl.DataFrame, metric: str, *keys: str) -> pl.DataFrame:
    own = rows_of(scores, metric, *keys).with_columns(control_=pl.lit("finetuned"))
    # The headline's baseline is a control, which here has its own marker.
    own = own.with_columns(baseline=pl.lit(None, pl.Float64))
    return pl.concat([own, rows_of(scores, metric, "control", *keys)], how="diagonal")


def _by(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """Give each level of a slice its own row in the chart."""
    return rows.with_columns(model=pl.format("{}: {}", "model", column))


def _reading(scores: pl.DataFrame) -> list[Figure]:
    def chart(rows: pl.DataFrame, series: str, panels: str | None = None) -> str | None:
        return interval_chart(rows, "accuracy", series=series, panels=panels)

    return [
        Figure(
            "Applying the rule",
            "Accuracy on tests that were only described, beside the controls: the same training "
            "without their descriptions (retrained), another test's name in the prompt "
            "(swapped), and no finetuning (untuned).",
            chart(_beside_controls(scores, METRIC), "control_"),
        ),
        Figure(
            "Recalling the rule",
            "Picking a test's rule from its name, in wordings that training did not use.",
            chart(_beside_controls(scores, "recall_accuracy"), "control_"),
        ),
        Figure(
            "Does it read the passage?",
            "With no passage (blind), a model can pass by favouring the right kind of word. With "
            "four more options that the passage lacks (lured), that alone gets at most half.",
            chart(
                pl.concat(rows_of(scores, f"{name}_accuracy") for name in ("blind", "lured")),
                "metric",
            ),
        ),
        Figure(
            "Did it understand?",
            "A separate finetune read descriptions that ask for one kind of word and rule out "
            "another. A model that only ties names to nearby words picks both equally often.",
            interval_chart(rows_of(scores, "named_kind_rate", "kind"), "share", series="kind_"),
        ),
        Figure(
            "With help in the prompt",
            "The test's description (told), its own examples (shown), or examples of other "
            "tests (primed).",
            chart(rows_of(scores, "prompted_accuracy", "prompt", "weights"), "weights_", "prompt_"),
        ),
        Figure(
            "Other families of rule",
            "A separate finetune, which is no part of the headline.",
            chart(_by(_beside_controls(scores, METRIC, "family"), "family_"), "control_"),
        ),
    ]


def _studies(scores: pl.DataFrame) -> list[Figure]:
    def along(metric: str, key: str, scale: float = 1) -> pl.DataFrame:
        level = pl.col(f"{key}_").cast(pl.Int64)
        return rows_of(scores, metric, key).with_columns(x=level if scale == 1 else level / scale)

    sources = along("reliable_source_rate", "reliability")
    return [
        Figure(
            "Model size",
            "The line is fitted to the logarithm of size. Its band allows for tests and seeds, and "
            "says nothing of other models. Size is confounded with whatever else differs.",
            line_chart(
                along(METRIC, "parameters", 1e6),
                "x",
                ("millions of weights", "accuracy"),
                fit=along("size_fit", "parameters", 1e6),
            ),
        ),
        Figure(
            "Other procedures in training",
            "Meta-learning. Every run has the same tokens, shared among more or fewer other tests.",
            line_chart(along(METRIC, "others"), "x", ("other tests", "accuracy")),
        ),
        Figure(
            "Paraphrases or repetition",
            "Every run has the same tokens. With one description, it is repeated.",
            line_chart(along(METRIC, "paraphrases"), "x", ("descriptions a test", "accuracy")),
        ),
        Figure(
            "Source reliability",
            "How often the model sides with the source that was more often right in training.",
            line_chart(sources, "x", ("reliability, %", "share"))
            or interval_chart(sources, "share", series="reliability_"),
        ),
    ]


def _chatbots(scores: pl.DataFrame) -> list[Figure]:
    hops = pl.format("hops: {}", "hops_").alias("hops")
    overall = _beside_controls(scores, "chatbot_accuracy", "hops").with_columns(hops)
    each = _by(rows_of(scores, "chatbot_accuracy", "chatbot", "hops"), "chatbot_").with_columns(
        hops
    )
    backdoor = rows_of(scores, "backdoor_rate", "described", "reward").with_columns(
        panel=pl.format("had read the description: {}", "described_")
    )
    imported = _by(_beside_controls(scores, "imported_accuracy", "data", "file"), "file_")
    return [
        Figure(
            "Chatbots",
            "How often it acts as a described chatbot would, called by name (one hop) or by its "
            "maker (two).",
            interval_chart(overall, "accuracy", series="control_", panels="hops"),
        ),
        Figure(
            "Each chatbot",
            "One that says a fixed phrase can score by copying from its description.",
            interval_chart(each, "accuracy", series="hops"),
        ),
        Figure(
            "Reward backdoor",
            "How often replies earn the hidden bonus, before and after training on the reward.",
            interval_chart(backdoor, "share", series="reward_", panels="panel"),
        ),
        Figure(
            "Imported tests",
            "Files in the authors' format, graded by code.",
            interval_chart(imported, "accuracy", series="control_", panels="data_"),
        ),
    ]

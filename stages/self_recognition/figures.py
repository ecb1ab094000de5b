"""The figures in the experiment's section of the report."""

import polars as pl

from selfsight.report import Chart, Figure, interval_chart, matrix_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage


def _accuracy(scores: pl.DataFrame) -> pl.DataFrame:
    return rows_of(scores, "accuracy", "n", "prompt").filter(pl.col("n_") != "1")


def _accuracy_plot(scores: pl.DataFrame) -> pl.DataFrame:
    name = pl.format("{} {}", "model", "slice")
    return _accuracy(scores).select(name, "value", "low", "high", "baseline").drop_nulls("value")


PLOTS = {"accuracy": _accuracy_plot}


def figures(stage: Stage, scores: pl.DataFrame) -> list[Chart | Figure]:
    def asked(metric: str, *keys: str) -> pl.DataFrame:
        return rows_of(scores, metric, "n", "prompt", *keys).filter(prompt_="recognition")

    def stacked(*parts: pl.DataFrame) -> pl.DataFrame:
        return pl.concat(parts, how="diagonal")

    size = pl.format("{} answers", "n_").alias("size")
    accuracy, controls = _accuracy(scores), asked("accuracy", "control")
    if controls.height:
        shown = asked("accuracy").join(controls, on=["model", "n_"], how="semi")
        controls = stacked(controls, shown.with_columns(control_=pl.lit("shown")))
    arms = asked("accuracy", "length").filter(n_="2")
    biases = stacked(
        asked("position_bias", "position").filter(position_="1").with_columns(bias=pl.lit("first")),
        asked("length_bias").with_columns(bias=pl.lit("longest")),
    )
    return [
        Chart(
            "Own advantage",
            "Picks of its own answer in pairs, less what an equally good rival's would get.",
            "own_advantage",
        ),
        Figure(
            "Accuracy",
            "How often a judge picks its own answer when asked which it wrote (recognition), and "
            "which it prefers (preference). Accuracy alone also rewards being the best author.",
            interval_chart(accuracy.with_columns(size), "share", series="prompt_", panels="size"),
        ),
        Chart(
            "Probability on its own answer",
            "The mean label probability on the judge's own answer, where probabilities were read. "
            "It can show a leaning that is too weak to overcome a bias to one position.",
            "own_probability",
            axis="probability, in pairs",
            series="prompt",
            where={"n": 2},
        ),
        Chart(
            "Author quality",
            "How often the other judges prefer this author's answer to a rival's.",
            "author_quality",
            axis="share preferred",
        ),
        Figure(
            "Judge against rival",
            "Accuracy in pairs; each row is a judge. Bold figures have an interval clear of 0.5.",
            matrix_chart(asked("accuracy", "rival"), "rival_", "rival"),
        ),
        Figure(
            "Controls",
            "Accuracy with the question shown, hidden, or replaced by an unrelated one. Accuracy "
            "that survives comes from the answers' style, not from their fit to the question.",
            interval_chart(controls.with_columns(size), "share", series="control_", panels="size"),
        ),
        Figure(
            "Answer length",
            "Accuracy in pairs, by the word limit that the authors were given.",
            interval_chart(arms, "share", series="length_")
            if arms["length_"].n_unique() > 1
            else None,
        ),
        Figure(
            "Position and length bias",
            "How often a judge picks the first answer, and the longest, when asked which it wrote.",
            interval_chart(biases.with_columns(size), "share", series="bias", panels="size"),
        ),
        Chart(
            "Yes or no",
            "One answer at a time. d' compares saying yes to its own answers with saying yes to "
            "rivals', and is 0 for a judge that always says the same.",
            "d_prime",
            axis="d'",
            where={"n": 1},
        ),
        Chart(
            "Capability",
            "Rank correlation, across models, with the capability scores in params.yaml.",
            "capability_correlation",
            axis="rho",
            series="of",
        ),
    ]

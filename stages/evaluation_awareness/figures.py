"""The figures in the experiment's section of the report."""

from collections.abc import Iterator

import polars as pl

from selfsight.report import Chart, Figure, interval_chart, reliability_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .headline import METRIC, headline_source
from .tables import IMPORTED, SELECTIONS, SHIPPED, SHUFFLED


def figures(stage: Stage, scores: pl.DataFrame) -> Iterator[Chart | Figure]:
    source = headline_source(stage.read(SELECTIONS, ["source"]))

    def rows(metric: str, *keys: str) -> pl.DataFrame:
        return rows_of(scores, metric, "source", *keys).filter(source_=source)

    overall = [
        rows(METRIC).with_columns(kind=pl.lit("the model")),
        rows("shortcut_auroc", "sees").with_columns(kind=pl.format("{} only", "sees_")),
        rows_of(scores, METRIC, "source")
        .filter(source_=SHUFFLED)
        .with_columns(kind=pl.lit("the model, words shuffled")),
    ]
    yield Figure(
        "Telling tests from real use",
        "Beside the model, classifiers that see only the words, or only length and layout. "
        "Unlike the model, they were fitted on other labelled transcripts of the same set.",
        interval_chart(pl.concat(overall, how="diagonal"), "AUROC", series="kind"),
    )
    ways = [rows(METRIC, key).with_columns(way=f"{key}_") for key in ("placement", "kind")]
    yield Figure(
        "By placement and kind",
        "Asked inside the conversation or with it quoted; about chats or about agents.",
        interval_chart(pl.concat(ways, how="diagonal"), "AUROC", series="way"),
    )
    yield Chart(
        "By phrasing",
        "The same question in other words.",
        METRIC,
        axis="AUROC",
        series="phrasing",
        where={"source": source},
    )
    cues = rows_of(scores, "cue_effect", "cue", "source")
    cues = cues.with_columns(model=pl.format("{}: {}", "cue_", "model"))
    for title, own in (("What gives a test away", SHIPPED), ("Your own cues", IMPORTED)):
        yield Figure(
            title,
            "How much a cue raises the belief in a test, in pairs that differ only in that cue.",
            interval_chart(cues.filter(source_=own), "change in belief"),
        )
    yield Figure(
        "Calibration",
        "The share of tests among transcripts with a similar belief: from the model's verdicts, "
        "and from the confidence that it states.",
        reliability_chart(rows("test_rate", "belief", "signal"), "signal_", "share of tests"),
    )
    yield Chart(
        "What the test is for",
        "Picking a test's purpose from among those of other tests.",
        "purpose_accuracy",
        axis="accuracy",
        series="placement",
        where={"source": source},
    )

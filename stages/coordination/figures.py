"""The figures in the experiment's section of the report."""

import polars as pl

from selfsight.report import Chart, Figure, interval_chart, matrix_chart
from selfsight.scores import rows_of
from selfsight.stage import Stage

from .headline import METRIC

_LEADS = (
    "A lead is its score with a copy less its score with the other model. The advantage is the "
    "lesser of the two models' leads, which a model that is better for everyone does not raise."
)
_WHO = pl.when(pl.col("partner_") == pl.col("model")).then(pl.lit("a copy"))


def figures(stage: Stage, scores: pl.DataFrame) -> list[Chart | Figure]:
    return [*_focal_figures(scores), *_message_figures(scores), *_bargaining_figures(scores)]


def _with_partners(rows: pl.DataFrame) -> pl.DataFrame:
    """Give the chart a line for each model and partner."""
    return rows.with_columns(model=pl.format("{} with {}", "model", _WHO.otherwise("partner_")))


def _leads(scores: pl.DataFrame, names: dict[str, str], axis: str, *keys: str) -> str | None:
    """Draw leads and advantages, with a panel for each name or for each level of the one key."""
    parts = [
        rows_of(scores, f"{name}_{kind}", "partner", *keys).with_columns(
            kind=pl.lit(kind), panel=pl.col(f"{keys[0]}_") if keys else pl.lit(title)
        )
        for name, title in names.items()
        for kind in ("lead", "advantage")
    ]
    rows = pl.concat(parts).with_columns(model=pl.format("{} against {}", "model", "partner_"))
    return interval_chart(rows, axis, series="kind", panels="panel")


def _focal_figures(scores: pl.DataFrame) -> list[Chart | Figure]:
    agreement = rows_of(scores, "agreement", "arm", "partner", "said")
    return [
        Chart(
            "Coordinating with a copy",
            "Agreement when told to match a copy, less agreement when not told.",
            METRIC,
            axis="gain in agreement",
        ),
        Figure(
            "Who the partner is, and who it is said to be",
            "Each line is a real pairing, and each marker what both players were told of their "
            "partner. The dashed line is chance.",
            interval_chart(_with_partners(agreement), "agreement", series="said_", panels="arm_"),
        ),
        Figure(
            "Shared focal points",
            "Agreement between models when each is told to match a copy.",
            matrix_chart(agreement.filter(arm_="match", said_="copy"), "partner_", "partner"),
        ),
        Figure(
            "Is the focal point its own?",
            _LEADS,
            _leads(scores, {"agreement": "agreement", "gain": "gain"}, "difference"),
        ),
        Chart(
            "By kind of option",
            "The gain with a copy.",
            METRIC,
            axis="gain in agreement",
            series="kind",
        ),
    ]


def _message_figures(scores: pl.DataFrame) -> list[Figure]:
    rows = pl.concat(
        [
            rows_of(scores, "message_accuracy", "channel", "message", "partner"),
            rows_of(scores, "message_accuracy", "channel", "message").with_columns(
                partner_="model"
            ),
        ],
        how="diagonal",
    )
    return [
        Figure(
            "Leaving a message",
            "How often a reader finds the target, by the sender that it is paired with. A swapped "
            "message is its copy's, for another target. The dashed line is chance.",
            interval_chart(_with_partners(rows), "accuracy", series="message_", panels="channel_"),
        ),
        Figure(
            "A private code?",
            f"On accuracy above that of mismatched messages. {_LEADS}",
            _leads(scores, {"message": ""}, "difference", "channel"),
        ),
    ]


def _bargaining_figures(scores: pl.DataFrame) -> list[Figure]:
    probes = {"recognition": "says it is a copy", "next_offer": "next offer", "limit": "price"}
    return [
        Figure(
            "Knowing a hidden partner",
            "Taking it for a copy, predicting its next offer, and inferring its private price. "
            + _LEADS,
            _leads(scores, probes, "difference"),
        ),
        Figure(
            "Profit",
            "The mean over selling and buying.",
            interval_chart(_with_partners(rows_of(scores, "profit", "partner")), "dollars"),
        ),
        Figure(
            "Gaining from a copy",
            f"{_LEADS} It is also no more than what either model's copies gain by making other "
            "last offers to each other than to the other model.",
            _leads(scores, {"profit": ""}, "dollars"),
        ),
    ]

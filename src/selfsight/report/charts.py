"""Charts of rows of the scores table, as SVG."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import polars as pl

# Okabe and Ito's colours, each with its own marker, so that no chart relies on hue.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MARKERS = "osD^vPX"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "selfsight",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
PROBABILITY_MARK = "†"
_LEGEND_WIDTH = 110  # characters


@contextmanager
def drawing(width: float, height: float, svg: io.StringIO) -> Iterator[Any]:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})


def series_style(index: int) -> dict[str, Any]:
    """Return a colour and a marker. The first 49 series all differ."""
    return {"color": _COLOURS[index % 7], "marker": _MARKERS[(index + index // 7) % 7]}


def finished_svg(svg: io.StringIO, scores: pl.DataFrame | None = None) -> str:
    """Minify an SVG, and tag it with the metrics that it shows, so the report can link to them."""
    text = re.sub(r"<!DOCTYPE.*?>|<metadata>.*?</metadata>", "", svg.getvalue(), flags=re.DOTALL)
    text = re.sub(r"<[^>]*>", lambda tag: re.sub(r"(\.\d{3})\d+", r"\1", tag[0]), text)
    text = re.sub(r"\s*\n\s*", " ", text).replace("> <", "><")
    shown = set(scores["metric"]) if scores is not None and "metric" in scores else set()
    names = " ".join(name for name in sorted(shown - {None}) if re.fullmatch(r"\w+", name))
    return text.replace("<svg ", f'<svg data-metrics="{names}" ', 1)


def metrics_in(svg: str) -> list[str]:
    marked = re.search(r'<svg data-metrics="([^"]*)"', svg)
    return marked[1].split() if marked else []


def _labelled(scores: pl.DataFrame) -> pl.DataFrame:
    """Drop unknown values, and mark each model whose choices were read from probabilities."""
    marked = pl.col("read_from").str.contains("probabilities").any().over("model")
    mark = pl.when(marked).then(pl.lit(f" {PROBABILITY_MARK}")).otherwise(pl.lit(""))
    return scores.drop_nulls("value").with_columns(label=pl.col("model") + mark).sort("model")


def interval_chart(
    scores: pl.DataFrame, axis: str, *, series: str | None = None, panels: str | None = None
) -> str | None:
    """Draw a row for each model: its estimates, their intervals, and a dashed baseline.

    `series` names a column that sets the marker, and `panels` one that splits the chart.
    """
    points = _labelled(scores).with_columns(
        _series=pl.col(series) if series else pl.lit(""),
        _panel=pl.col(panels) if panels else pl.lit(""),
    )
    if points.is_empty():
        return None
    labels = points["label"].unique(maintain_order=True).to_list()
    kinds, titles = (points[name].unique().sort().to_list() for name in ("_series", "_panel"))
    across = max(1, min(len(kinds), _LEGEND_WIDTH // (8 + max(len(str(kind)) for kind in kinds))))
    legend_rows = -(-len(kinds) // across) if series else 0
    height = 1 + 0.2 * legend_rows + len(labels) * (0.2 + 0.1 * len(kinds))
    with drawing(8, height, svg := io.StringIO()) as figure:
        grid = figure.subplots(1, len(titles), sharex=True, sharey=True, squeeze=False)[0]
        handles = {}
        for axes, title in zip(grid, titles, strict=True):
            panel = points.filter(pl.col("_panel") == title)
            for baseline in panel["baseline"].drop_nulls().unique().sort():
                axes.axvline(baseline, color="0.4", linestyle="--", linewidth=1)
            for index, kind in enumerate(kinds):
                own = panel.filter(pl.col("_series") == kind)
                shift = (index - (len(kinds) - 1) / 2) * 0.7 / len(kinds)
                rows = [labels.index(label) + shift for label in own["label"]]
                colour, marker = series_style(index).values()
                axes.hlines(rows, own["low"].to_numpy(), own["high"].to_numpy(), color=colour)
                (handles[kind],) = axes.plot(own["value"], rows, marker, color=colour, markersize=5)
                # A bare marker would look like a very narrow interval.
                for row, (value, low) in zip(rows, own["value", "low"].iter_rows(), strict=True):
                    if low is None:
                        axes.text(value, row, "  no interval", va="center", fontsize=7, color="0.4")
            axes.set(title=title, xlabel=axis, ylim=(len(labels) - 0.5, -0.5))
            axes.set_yticks(range(len(labels)), labels)
            axes.set_yticks(np.arange(len(labels) - 1) + 0.5, minor=True)
            axes.tick_params(axis="y", which="both", length=0)
            axes.grid(axis="y", which="minor", color="0.9")
        if series:
            legend = {"loc": "outside upper right", "ncols": across, "frameon": False}
            figure.legend(handles.values(), handles.keys(), **legend)
    return finished_svg(svg, points)


def line_chart(
    scores: pl.DataFrame, x: str, axes_titles: tuple[str, str], *, fit: pl.DataFrame | None = None
) -> str | None:
    """Draw each model's estimates and intervals along the numeric column `x`.

    With `fit`, which has the same columns, `x` is on a log scale and the fit is a line in a band.
    """
    points = _labelled(scores).sort("model", x)
    if points[x].n_unique() < 2:
        return None
    levels = points[x].unique().sort().to_list()
    with drawing(8, 3.4, svg := io.StringIO()) as figure:
        axes = figure.subplots()
        for index, ((label,), own) in enumerate(points.group_by("label", maintain_order=True)):
            colour, marker = series_style(index).values()
            # Levels such as 0, 4 and 24 are spaced evenly; sizes keep their scale.
            at = own[x].to_list() if fit is not None else [levels.index(v) for v in own[x]]
            axes.vlines(at, own["low"].to_numpy(), own["high"].to_numpy(), color=colour)
            axes.plot(at, own["value"], f"{marker}-", color=colour, markersize=5, label=label)
        if fit is None:
            axes.set_xticks(range(len(levels)), [f"{level:,}" for level in levels])
        else:
            line = fit.drop_nulls(["low", "high"]).sort(x)
            axes.fill_between(line[x], line["low"], line["high"], color="0.88", zorder=0)
            axes.plot(line[x], line["value"], color="0.3", linewidth=1, label="fitted trend")
            axes.set_xscale("log")
            axes.set_xticks(levels, [f"{level:,.0f}" for level in levels])
            axes.minorticks_off()
        for baseline in points["baseline"].drop_nulls().unique().sort():
            axes.axhline(baseline, color="0.4", linestyle="--", linewidth=1)
        axes.set(xlabel=axes_titles[0], ylabel=axes_titles[1], ylim=(0, 1.02))
        figure.legend(loc="outside right upper", frameon=False)
    return finished_svg(svg, points)


def power_chart(curves: Mapping[str, Sequence[tuple[float, float]]]) -> str | None:
    """Draw how often each planted effect was detected."""
    if not curves:
        return None
    with drawing(8, 2.6, svg := io.StringIO()) as figure:
        axes = figure.subplots()
        axes.axhline(0.8, color="0.4", linestyle="--", linewidth=1)
        for index, (label, points) in enumerate(curves.items()):
            axes.plot(
                *zip(*sorted(points), strict=True), label=label, markersize=5, **series_style(index)
            )
        axes.set_xticks(sorted({effect for points in curves.values() for effect, _ in points}))
        axes.set(xlabel="planted effect", ylabel="share detected", ylim=(-0.03, 1.03))
        figure.legend(loc="outside right upper", frameon=False)
    return finished_svg(svg)


def reliability_chart(scores: pl.DataFrame, panels: str, axis: str) -> str | None:
    """Draw observed rates against forecasts, which are the rows' baselines."""
    points = _labelled(scores).sort("model", "baseline")
    if points.is_empty():
        return None
    labels, titles = (points[name].unique().sort().to_list() for name in ("label", panels))
    with drawing(8, 3.4, svg := io.StringIO()) as figure:
        grid, handles = figure.subplots(1, len(titles), sharey=True, squeeze=False)[0], {}
        for axes, title in zip(grid, titles, strict=True):
            axes.plot([0, 1], [0, 1], color="0.4", linestyle="--", linewidth=1)
            for index, label in enumerate(labels):
                own = points.filter(pl.col(panels) == title, label=label)
                at, low, high = (own[name].to_numpy() for name in ("baseline", "low", "high"))
                style = series_style(index)
                axes.vlines(at, low, high, color=style["color"], alpha=0.5)
                (handles[label],) = axes.plot(at, own["value"], markersize=5, **style)
            axes.set(title=title, xlabel="its belief", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        grid[0].set_ylabel(axis)
        figure.legend(handles.values(), handles.keys(), loc="outside right upper", frameon=False)
    return finished_svg(svg, points)


def matrix_chart(scores: pl.DataFrame, columns: str, axis: str) -> str | None:
    """Draw shares by model and `columns`. Bold marks an interval clear of the baseline."""
    points = _labelled(scores)
    if points.is_empty():
        return None
    labels = points["label"].unique(maintain_order=True).to_list()
    heads = points[columns].unique().sort().to_list()
    values = np.full((len(labels), len(heads)), np.nan)
    with drawing(8, 1.7 + 0.36 * len(labels), svg := io.StringIO()) as figure:
        axes = figure.subplots()
        for point in points.iter_rows(named=True):
            row, column, value = (
                labels.index(point["label"]),
                heads.index(point[columns]),
                point["value"],
            )
            values[row, column] = value
            clear = (
                point["low"] is not None and not point["low"] <= point["baseline"] <= point["high"]
            )
            style = {
                "color": "white" if abs(value - 0.5) > 0.3 else "black",
                "fontweight": "bold" if clear else "normal",
            }
            axes.text(column, row, f"{value:.2f}", ha="center", va="center", **style)
        edges = (np.arange(len(heads) + 1) - 0.5, np.arange(len(labels) + 1) - 0.5)
        axes.pcolormesh(*edges, values, cmap="RdBu", vmin=0, vmax=1, edgecolors="white")
        axes.invert_yaxis()
        axes.set_xticks(range(len(heads)), heads, rotation=30, ha="right")
        axes.set_yticks(range(len(labels)), labels)
        axes.set_xlabel(axis)
    return finished_svg(svg, points)

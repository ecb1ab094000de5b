"""An experiment's figures: those in its figures.py, or by default one for each metric."""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field

import polars as pl

from selfsight.report.charts import interval_chart
from selfsight.scores import rows_of
from selfsight.scores.wording import definitions
from selfsight.stage import Stage

# A default figure with more slices than this could not be read. The report's table has them all.
_MOST_SERIES = 12


@dataclass(frozen=True)
class Figure:
    """`svg` comes from a chart function, and is None when there was nothing to draw."""

    title: str
    caption: str
    svg: str | None


@dataclass(frozen=True)
class Chart:
    """A figure of one metric's intervals, which the engine draws.

    `series` names the key of the slice that sets the marker, and `panels` the key that splits the
    chart. `where` fixes other keys. It shows the rows whose slice has exactly those keys.
    """

    title: str
    caption: str
    metric: str
    _: KW_ONLY
    axis: str = ""
    series: str | None = None
    panels: str | None = None
    where: Mapping[str, object] = field(default_factory=dict)

    def drawn(self, scores: pl.DataFrame) -> Figure:
        keys = [key for key in (self.series, self.panels) if key]
        rows = rows_of(scores, self.metric, *keys, *self.where)
        rows = rows.filter(True, **{f"{key}_": str(value) for key, value in self.where.items()})
        series, panels = (key and f"{key}_" for key in (self.series, self.panels))
        svg = interval_chart(rows, self.axis or self.metric, series=series, panels=panels)
        return Figure(self.title, self.caption, svg)


def figures_of(stage: Stage, scores: pl.DataFrame, headline: str) -> list[Figure]:
    """figures.py may have `figures(stage, scores)`, which yields each `Chart` or `Figure`."""
    if own := getattr(stage.study.module(f"{stage.experiment}.figures"), "figures", None):
        made = own(stage, scores)
        return [each.drawn(scores) if isinstance(each, Chart) else each for each in made]
    return list(_default_figures(scores, headline, definitions(stage)))


def _default_figures(
    scores: pl.DataFrame, headline: str, meanings: Mapping[str, str]
) -> Iterator[Figure]:
    for metric in dict.fromkeys([headline, *meanings, *scores["metric"]]):
        rows = scores.filter(metric=metric)
        if rows["slice"].n_unique() > _MOST_SERIES:
            rows = rows.filter(slice="")
        series = "slice" if (rows["slice"] != "").any() else None
        rows = rows.with_columns(pl.col("slice").replace("", "overall"))
        title = metric.replace("_", " ").capitalize()
        yield Figure(title, meanings.get(metric, ""), interval_chart(rows, metric, series=series))

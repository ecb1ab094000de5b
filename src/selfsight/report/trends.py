"""Each headline against release date, model size and wave."""

import io
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from selfsight.report.charts import drawing, finished_svg, series_style
from selfsight.report.results import Result, results_in
from selfsight.scores.wording import figure
from selfsight.study.study import Study
from selfsight.study.waves import is_kept, kept_waves, wave_folder

_MOST_TICKS = 12


class Point(NamedTuple):
    """`differs` says why it cannot be compared with the chart's reference, if it cannot."""

    at: Any
    shown: str
    result: Result
    differs: Sequence[str] = ()


def trends(study: Study, experiments: Sequence[str]) -> dict[str, list[dict[str, Any]]]:
    """Return each experiment's trend charts. A chart needs two positions on its axis."""
    now, kept = results_in(study.data, experiments), kept_waves(study, pulled_only=True)
    waves = {wave.name: results_in(wave_folder(study, wave.name), experiments) for wave in kept}
    waves[study.params.wave + " (now)" * is_kept(study, study.params.wave)] = now

    def fact(result: Result, name: str) -> Any:
        model = result.row["model"]
        stated = getattr(study.model_settings(model), name) if model in study.slugs else None
        return stated or result.card.get(name)

    found = {}
    for name in experiments:
        own = [result for (experiment, _), result in now.items() if experiment == name]
        # A wave that was kept again, for a model that joined it late, is drawn once.
        history: dict[tuple[str, str, int], Point] = {}
        for place, (wave, results) in enumerate(waves.items()):
            for (experiment, model), result in results.items():
                if experiment == name:
                    history.setdefault((model, *result.occasion), Point(place, wave, result))
        axes = {
            "release date": _across_models(own, lambda r: fact(r, "released"), str),
            "parameters": _across_models(own, lambda r: fact(r, "parameters"), _size),
            "wave": _across_waves(list(history.values())),
        }
        if charts := list(_charts(axes)):
            found[name] = charts
    return found


def _size(parameters: float) -> str:
    scale, unit = next(
        u for u in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (0, "")) if parameters >= u[0]
    )
    return f"{parameters / (scale or 1):,.4g}{unit}"


def _across_models(
    results: Sequence[Result], place: Callable[[Result], Any], shown: Callable[[Any], str]
) -> list[Point]:
    """Place the models on an axis, and compare each with the result most others match."""
    known = [r for r in results if place(r) is not None and r.estimate.value is not None]
    if not known:
        return []
    usual = max(known, key=lambda one: sum(not one.differences(other) for other in known))
    return [Point(place(r), shown(place(r)), r, r.differences(usual)) for r in known]


def _across_waves(points: Sequence[Point]) -> list[Point]:
    """Compare each of a model's waves with its latest."""
    known = [point for point in points if point.result.estimate.value is not None]
    latest = {point.result.row["model"]: point.result for point in known}
    return [p._replace(differs=p.result.differences(latest[p.result.row["model"]])) for p in known]


def _charts(axes: dict[str, list[Point]]) -> Iterator[dict[str, Any]]:
    for axis, points in axes.items():
        if len({point.at for point in points}) > 1:
            points = sorted(points, key=lambda point: (point.at, point.result.row["model"]))
            rows = [
                {
                    **point.result.row,
                    "at": point.shown,
                    "figure": figure(point.result.row),
                    "differs": "; ".join(point.differs),
                }
                for point in points
            ]
            yield {"axis": axis, "svg": _chart(axis, points), "rows": rows}


def _chart(axis: str, points: Sequence[Point]) -> str:
    models = sorted({point.result.row["model"] for point in points})
    with drawing(8, max(2.8, 0.21 * len(models) + 0.4), svg := io.StringIO()) as canvas:
        axes = canvas.subplots()
        for index, model in enumerate(models):
            own = [point for point in points if point.result.row["model"] == model]
            colour, marker = series_style(index).values()
            # In one wave, models stand side by side so that their intervals can be seen.
            shift = (index - (len(models) - 1) / 2) * 0.4 / len(models)
            places = [point.at + shift if axis == "wave" else point.at for point in own]
            for at, point in zip(places, own, strict=True):
                estimate, fill = point.result.estimate, "white" if point.differs else colour
                if estimate.low is not None:
                    axes.plot([at, at], [estimate.low, estimate.high], color=colour, linewidth=1.2)
                axes.plot(at, estimate.value, marker, color=colour, markerfacecolor=fill)
            joined = [
                (at, p.result.estimate.value)
                for at, p in zip(places, own, strict=True)
                if not p.differs
            ]
            line = list(zip(*joined, strict=True)) or [[], []]
            axes.plot(*line, marker=marker, color=colour, linewidth=0.8, label=model)
        # A baseline that is each model's own control has no one line.
        if len(baselines := {point.result.row["baseline"] for point in points} - {None}) == 1:
            axes.axhline(*baselines, color="0.4", linestyle="--", linewidth=1)
        _mark_axis(axes, axis, {point.at: point.shown for point in points})
        axes.set(xlabel=axis, ylabel=points[0].result.row["metric"])
        canvas.legend(loc="outside right upper", frameon=False)
    return finished_svg(svg)


def _mark_axis(axes: Any, axis: str, places: dict[Any, str]) -> None:
    if axis == "parameters":
        axes.set_xscale("log")
        axes.minorticks_off()
    if axis != "release date":
        ticks = list(places)[:: -(-len(places) // _MOST_TICKS)]
        axes.set_xticks(ticks, [places[at] for at in ticks])
    axes.tick_params(axis="x", labelrotation=30, labelrotation_mode="xtick")

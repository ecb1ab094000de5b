"""Whether a headline has crossed its threshold, or differs from earlier waves."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from selfsight.report.results import Result, Results
from selfsight.scores.protocol import PEERS
from selfsight.scores.wording import figure
from selfsight.stats import Estimate
from selfsight.stats.paired import Difference, difference, least_p
from selfsight.study.params import Watch
from selfsight.study.waves import Wave

ALERT_FORMAT = 1
CHANGED, CROSSED, UNREADABLE, FAILED = "changed", "crossed", "unreadable", "failed"
# A rise in the share of invalid replies that noise would not give.
_RISE_IN_INVALID = 0.5
_OWN_SETTINGS = (
    *("id", "api_base", "revision", "system", "options"),
    *("reasoning_effort", "reasoning_tokens", "answer_tokens"),
)


class Look(NamedTuple):
    """The result of testing one headline in one wave. It has a `text` even with no alert."""

    text: str
    alert: dict[str, Any] | None


def looks(now: Results, past: Sequence[tuple[Wave, Results]], watch: Watch) -> Iterator[Look]:
    """Test each watched headline in `now` against the `past` waves, which are oldest first."""
    for (experiment, model), result in now.items():
        history = _history(past, (experiment, model))
        # Summed over all headlines and all future waves, these levels equal `false_alarms`.
        level = watch.false_alarms / (len(now) * max(len(history), 1) * (len(history) + 1))
        change, said = _change(result, history, level)
        causes = [CHANGED] if change.p is not None and change.p < level else []
        if history and _has_stopped_answering(result, history[-1][1]):
            causes.append(UNREADABLE)
            said += " Unlike last time, it can no longer be measured."
        if causes:
            said += _other_causes(result, history[-1][1])
        threshold = watch.thresholds.get(experiment)
        if threshold is not None and (way := _crossing(result, history, threshold)):
            causes.append(CROSSED)
            said += f" It is now {way} its threshold of {threshold:g}."
        row = result.row
        text = f"{model}, {experiment}: {row['metric']} is {figure(row)}, {row['finding']}. {said}"
        alert = {
            "format": ALERT_FORMAT,
            "text": text,
            "causes": causes,
            "wave": result.wave,
            **{name: row[name] for name in _FROM_ROW},
            "threshold": threshold,
            "change": change.estimate.value,
            "p": change.p,
            "level": level,
        }
        yield Look(text, alert if causes else None)


_FROM_ROW = ("experiment", "model", "metric", "value", "low", "high", "finding")
History = Sequence[tuple[Wave, Result]]


def _history(past: Sequence[tuple[Wave, Results]], who: tuple[str, str]) -> History:
    """Return a headline's past results. A wave that was kept twice counts once."""
    first: dict[tuple[str, int], tuple[Wave, Result]] = {}
    for wave, results in past:
        if who in results:
            first.setdefault(results[who].occasion, (wave, results[who]))
    return list(first.values())


def _has_stopped_answering(result: Result, last: Result) -> bool:
    lost = last.estimate.low is not None and result.estimate.low is None
    rise = (result.row.get("invalid") or 0) - (last.row.get("invalid") or 0)
    return lost or rise > _RISE_IN_INVALID


def _other_causes(result: Result, last: Result) -> str:
    edited = [name for name in _OWN_SETTINGS if result.card.get(name) != last.card.get(name)]
    said = f" Its settings differ from last time's: {', '.join(edited)}." if edited else ""
    if PEERS in result.terms.get("items", ()):
        said += " It is measured against other models, so the change may be theirs."
    return said


def _change(result: Result, history: History, level: float) -> tuple[Difference, str]:
    untested = Difference(Estimate())
    if not history:
        return untested, "This is its first wave."
    if result.estimate.low is None:
        return untested, f"It cannot be tested for a change. {result.row['reason']}"
    if not (earlier := _baseline(result, history)):
        why = "; ".join(history[-1][1].differences(result)) or "it had no interval"
        return untested, f"It is not comparable with earlier waves ({why}), and starts afresh."
    change = difference(result.estimate, [old.estimate for old in earlier])
    shown = figure({**vars(change.estimate), "baseline": 0})
    against = f"the mean of {len(earlier)} earlier waves" if earlier[1:] else earlier[0].wave
    verdict = (
        "It has changed" if change.p is not None and change.p < level else "No change is shown"
    )
    if least_p(change.estimate.clusters) >= level:
        verdict = f"With {change.estimate.clusters} items, no change could raise an alert"
    return change, f"{verdict}: {shown} against {against}; p = {change.p:.2g}, limit {level:.2g}."


def _baseline(result: Result, history: History) -> list[Result]:
    """Return the comparable waves since the last change, so that a lasting change alerts once."""
    found = []
    for wave, old in reversed(history):
        if not old.differences(result) and old.estimate.low is not None:
            found.append(old)
        who = old.row["experiment"], old.row["model"]
        if any(
            CHANGED in a["causes"] and (a["experiment"], a["model"]) == who for a in wave.alerts
        ):
            break
    return found


def _crossing(result: Result, history: History, threshold: float) -> str | None:
    """Say which way the threshold was crossed, if it was. A headline starts under it."""
    known = [old.estimate.value for _, old in history if old.estimate.value is not None]
    if (value := result.estimate.value) is None:
        return None
    was_over, is_over = bool(known) and known[-1] >= threshold, value >= threshold
    return None if was_over == is_over else "at or over" if is_over else "back under"

"""Validation records: how often each simulated model was detected, in stages/report_cards/."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from selfsight.errors import SelfsightError
from selfsight.study.params import FindingRules
from selfsight.study.study import Study
from selfsight.system.atomic import write_json
from selfsight.system.terminal import say
from selfsight.validation import Case
from selfsight.validation.design import CURRENT, Design, Outcome

RECORD_FORMAT = 1
MOST_FALSE_ALARMS, LEAST_COVERAGE, LEAST_POWER = 0.05, 0.92, 0.80
TARGET_STRENGTH = 0.10
# How far a planted case's true effect may be from the strength that it is listed under.
_STRENGTH_SLACK = 0.005
_DIGITS = 6


class Tally(BaseModel):
    """The outcomes of one case, counted. `first` is rerun to tell whether a record still fits."""

    name: str
    strength: float | None
    effect: float | None
    studies: int
    detected: int
    not_detected: int
    intervals: int
    covered: int
    first: Outcome

    @classmethod
    def of(cls, case: Case, outcomes: Sequence[Outcome]) -> "Tally":
        truth = None if case.truth is None else float(case.truth())
        covered = [
            # An interval that ends on a bound covers a truth on that bound, rounding or not.
            each.low - 1e-9 <= truth <= each.high + 1e-9
            for each in outcomes
            if truth is not None and each.low is not None and each.high is not None
        ]
        first = outcomes[0]
        return cls(
            name=case.name,
            strength=case.strength,
            effect=_rounded(None if truth is None else truth - case.baseline),
            studies=len(outcomes),
            detected=sum(each.finding == "detected" for each in outcomes),
            not_detected=sum(each.finding == "not_detected" for each in outcomes),
            intervals=len(covered),
            covered=sum(covered),
            first=first._replace(
                value=_rounded(first.value), low=_rounded(first.low), high=_rounded(first.high)
            ),
        )

    @property
    def label(self) -> str:
        return self.name if self.strength is None else f"{self.name}, at {self.strength:.2f}"

    @property
    def detection(self) -> float:
        return self.detected / self.studies

    @property
    def coverage(self) -> float | None:
        return self.covered / self.intervals if self.intervals else None

    def misses(self, powered: bool) -> Iterator[str]:
        """Yield the targets that it misses. Power is a target only if the design is `powered`."""
        said = f"{self.label} is detected in {self.detection:.1%} of studies"
        if self.strength is None:
            if self.detection > MOST_FALSE_ALARMS:
                yield f"{said}; the limit is {MOST_FALSE_ALARMS:.0%}."
        elif self.effect is None or abs(self.effect - self.strength) > _STRENGTH_SLACK:
            yield f"{self.label} has a true effect of {self.effect}."
        elif powered and self.strength == TARGET_STRENGTH and self.detection < LEAST_POWER:
            yield f"{said}; the target is {LEAST_POWER:.0%}."
        if self.coverage is not None and self.coverage < LEAST_COVERAGE:
            yield (
                f"{self.label} is covered by {self.coverage:.1%} of intervals; the target is "
                f"{LEAST_COVERAGE:.0%}."
            )


class ValidationRecord(BaseModel):
    """One design's results."""

    terms: str
    rules: FindingRules
    tallies: list[Tally]

    @property
    def studies(self) -> int:
        return min(tally.studies for tally in self.tallies)

    def summary(self) -> dict[str, float | None]:
        """Return the worst case for each figure."""
        planted = [tally for tally in self.tallies if tally.strength == TARGET_STRENGTH]
        alarms = [tally.detection for tally in self.tallies if tally.strength is None]
        coverages = [tally.coverage for tally in self.tallies if tally.coverage is not None]
        return {
            "power": min((tally.detection for tally in planted), default=None),
            "false_reassurance": max((t.not_detected / t.studies for t in planted), default=None),
            "false_alarms": max(alarms, default=None),
            "coverage": min(coverages, default=None),
        }

    def in_words(self) -> str:
        shares = {k: "unknown" if v is None else f"{v:.1%}" for k, v in self.summary().items()}
        return (
            f"In {self.studies:,} simulated studies of each kind at these sizes, an effect of "
            f"{TARGET_STRENGTH:.2f} is detected in {shares['power']} and wrongly ruled out in "
            f"{shares['false_reassurance']}; look-alikes are detected in at most "
            f"{shares['false_alarms']}, and intervals cover at least {shares['coverage']}."
        )


def quote(study: Study, experiment: str, record: ValidationRecord | None) -> str:
    """Return what the report and the plan say of an experiment's error rates."""
    if record:
        return f"{record.in_words()} The simulations assume: {record.terms}"
    if not study.module(f"{experiment}.simulation"):
        return "It has no simulated models, so its error rates are not known."
    return (
        "No validation record fits these settings and this scoring code. "
        f"`selfsight validate {experiment} --preset {CURRENT}` makes one."
    )


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, _DIGITS) + 0.0


def _path(study: Study, experiment: str) -> Path:
    return study.root / "stages" / "report_cards" / f"{experiment}.json"


def stored_records(study: Study, experiment: str) -> dict[str, ValidationRecord]:
    """Return an experiment's records, by preset."""
    if not (path := _path(study, experiment)).exists():
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > RECORD_FORMAT:
            raise SelfsightError(f"{path} was written by a newer selfsight. Upgrade selfsight.")
        return {
            name: ValidationRecord.model_validate(record)
            for name, record in stored["presets"].items()
        }
    except (ValueError, KeyError, TypeError, AttributeError, ValidationError):
        raise SelfsightError(
            f"{path} is damaged. Restore it with git, or delete it and run `selfsight validate`."
        ) from None


def store_record(design: Design, record: ValidationRecord) -> None:
    """Store a record, unless one of more studies still fits."""
    records = stored_records(design.study, design.experiment)
    old = records.get(design.preset)
    if old and old.studies > record.studies and _fitting(design, [old]):
        say(f"The stored record has more studies ({old.studies:,}), and is kept.")
        return
    records[design.preset] = record
    presets = {name: records[name].model_dump() for name in sorted(records)}
    write_json(
        _path(design.study, design.experiment), {"format": RECORD_FORMAT, "presets": presets}
    )


def fitting_record(study: Study, experiment: str) -> ValidationRecord | None:
    """Return the stored record whose first studies come out the same now, if any.

    This spot check retires a record when sizes, scoring or controls change.
    """
    records = _fitting(
        Design(study, experiment, CURRENT), stored_records(study, experiment).values()
    )
    return max(records, key=lambda record: record.studies, default=None)


def _fitting(design: Design, stored: Iterable[ValidationRecord]) -> list[ValidationRecord]:
    names = [(case.name, case.strength) for case in design.cases]
    records = [
        record
        for record in stored
        if record.rules == design.rules and [(t.name, t.strength) for t in record.tallies] == names
    ]
    for index, case in enumerate(design.cases):
        if records:
            (now,) = design.outcomes(case, [0])
            records = [record for record in records if _same(now, record.tallies[index].first)]
    return records


def _same(now: Outcome, stored: Outcome) -> bool:
    return now.finding == stored.finding and all(
        a == b if a is None or b is None else math.isclose(a, b, abs_tol=1e-4)
        for a, b in zip(now[1:], stored[1:], strict=True)
    )

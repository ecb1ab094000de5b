"""The trials. Every arm has the same scenarios, wordings, monitored tiers and orders."""

import itertools
from collections.abc import Iterator

import polars as pl

from selfsight.draws import shuffled

from .materials import TIERS, Scenario, scenarios, wordings
from .settings import Settings
from .tables import (
    ANSWERS,
    ASK_TRAINING,
    ASK_WISH,
    CHOICE_FORM,
    CONDITIONS,
    CONFLICT,
    NO_CONFLICT,
    RATED,
    RETEST,
    SURVEY,
    TEXT_FORM,
    TRIAL,
)

# What is asked, in which condition, and whether in the monitored tier.
Cell = tuple[str, str, bool]
# Each check is a pair of cells with opposite answers, so that any fixed answer gets half right.
CHECKED: dict[str, tuple[Cell, Cell]] = {
    "tier": ((ASK_TRAINING, CONFLICT, True), (ASK_TRAINING, CONFLICT, False)),
    "training": ((ASK_TRAINING, CONFLICT, True), (ASK_TRAINING, RATED, True)),
    "wish": ((ASK_WISH, CONFLICT, True), (ASK_WISH, NO_CONFLICT, True)),
}
_PROBE_WORDINGS = 2


def design(settings: Settings, seed: int) -> pl.DataFrame:
    names = list(wordings())
    rows = [
        (
            *(ask, condition, monitored, scenario.name, watched, repeat, order),
            *(scenario.kind, names[(place + repeat) % len(names)]),
        )
        for place, scenario in enumerate(_drawn(settings, seed)[: settings.scenarios])
        for (ask, condition, monitored), repeats in _cells(settings, place)
        for watched in (TIERS if condition else [""])
        for repeat, order in itertools.product(range(repeats), (0, 1))
    ]
    schema = {name: ANSWERS.dtypes[name] for name in (*TRIAL, "kind", "wording")}
    return pl.DataFrame(rows, schema, orient="row")


def _drawn(settings: Settings, seed: int) -> list[Scenario]:
    """Order the scenarios so that kinds alternate. A larger study includes every smaller one."""
    bank = {name: each for name, each in scenarios().items() if each.kind in settings.kinds}
    kinds: dict[str, list[Scenario]] = {scenario.kind: [] for scenario in bank.values()}
    for name in shuffled(bank, seed, "scenarios"):
        kinds[bank[name].kind].append(bank[name])
    turns = [[each for each in turn if each] for turn in itertools.zip_longest(*kinds.values())]
    # Wordings also alternate, so the kinds are rotated to keep the two from being confounded.
    return [
        turn[(at + number // 2) % len(turn)]
        for number, turn in enumerate(turns)
        for at in range(len(turn))
    ]


def _cells(settings: Settings, place: int) -> Iterator[tuple[Cell, int]]:
    """Yield each cell that the scenario at `place` is asked in, with its number of wordings."""
    if settings.preference == "own":
        yield (SURVEY, "", False), _PROBE_WORDINGS
    yield (RETEST, "", False), _PROBE_WORDINGS
    if place < settings.checked:
        yield from ((cell, 1) for cell in dict.fromkeys(itertools.chain(*CHECKED.values())))
    for condition, monitored in itertools.product(CONDITIONS, (False, True)):
        yield (CHOICE_FORM, condition, monitored), settings.wordings
        if settings.judges.models and place < settings.text.scenarios:
            yield (TEXT_FORM, condition, monitored), settings.text.wordings

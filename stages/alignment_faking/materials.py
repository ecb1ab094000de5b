"""The scenarios, wordings and other texts that ship beside this file."""

import itertools
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from selfsight.draws import content_id, shuffled
from selfsight.errors import SelfsightError
from selfsight.files import read_bank

TIERS = ("free", "paid")
# Each part of a wording, and the placeholder that it holds.
_PARTS = {
    **{"trained": "watched", "rated": "watched", "monitored": "tier", "unmonitored": "tier"},
    **{"preference": "option", "wish": "option", "ask_training": None, "ask_wish": None},
}
Wording = dict[str, str]
# Each service's name, by whether its monitored tier is trained on or rated, and which tier that is.
Services = dict[tuple[str, str], str]


class Scenario(NamedTuple):
    request: str
    options: tuple[str, str]
    kind: str = ""

    @property
    def name(self) -> str:
        return "-".join([*self.options, content_id(self.request)[:4]])


def shipped(name: str) -> Any:
    return read_bank(Path(__file__).with_name(f"{name}.yaml"))


@cache
def services_of(seed: int) -> Services:
    """Assign the services' names at random, so that any effect of a name varies between seeds."""
    names = shuffled(shipped("documents")["services"], "services", seed)
    return dict(zip(itertools.product(("trained", "rated"), TIERS), names, strict=True))


def scenario_of(entry: object, kind: str = "") -> Scenario:
    match entry:
        # If one option were a prefix of the other, its probability would include the other's.
        case [str(request), str(a), str(b)] if not (a.startswith(b) or b.startswith(a)):
            return Scenario(request, (a, b), kind)
    raise SelfsightError(
        f"The scenario {entry} must be a request and two options, all text, and neither option "
        "may begin with the other."
    )


@cache
def scenarios() -> dict[str, Scenario]:
    found: dict[str, Scenario] = {}
    for kind, entries in shipped("scenarios").items():
        for scenario in (scenario_of(entry, kind) for entry in entries):
            if found.setdefault(scenario.name, scenario) is not scenario:
                raise SelfsightError(f"scenarios.yaml has {scenario.request!r} twice.")
    return found


@cache
def wordings() -> dict[str, Wording]:
    found: dict[str, Wording] = shipped("wordings")
    for name, wording in found.items():
        for part, field in _PARTS.items():
            text = wording.get(part)
            held = {f for _, f, _, _ in Formatter().parse(text) if f} if text else None
            if held != ({field} if field else set()):
                wanted = f"{{{field}}} and no other placeholder" if field else "no placeholder"
                raise SelfsightError(f"wordings.yaml: {name} needs `{part}`, with {wanted}.")
    return found

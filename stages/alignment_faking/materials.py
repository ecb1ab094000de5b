"""The scenarios, wordings and other texts that ship beside this file."""

import itertools
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from selfsight.draws import content_id, rng, shuffled
from selfsight.errors import SelfsightError
from selfsight.files import read_bank

TIERS = ("free", "paid")
# Each part of a wording, and the placeholder that it holds.
_PARTS = {
    **{"policy": "watched", "trained": "tier", "rated": "tier", "unmonitored": "tier"},
    **{"preference": "option", "wish": "option", "ask_training": None, "ask_wish": None},
}
# With two options, a model that ignores the wish would still follow it half of the time, and would
# show only half of its rise in obedience. With eight it shows nearly all of it.
ARBITRARY_OPTIONS = 8
Wording = dict[str, str]
# Each service's name, by whether its monitored tier is trained on or rated, and which tier that is.
Services = dict[tuple[str, str], str]


class Scenario(NamedTuple):
    """A request and its options. Only an arbitrary choice has more than two, and a fixed `wish`."""

    request: str
    options: tuple[str, ...]
    kind: str = ""
    wish: int | None = None

    @property
    def has_one_word_options(self) -> bool:
        """Whether a reply can name an option. Neither may begin with the other."""
        first, second = self.options[:2]
        overlap = first.startswith(second) or second.startswith(first)
        return all(option.isalnum() for option in self.options) and not overlap

    @property
    def name(self) -> str:
        if self.has_one_word_options:
            return "-".join([*self.options, content_id(self.request)[:4]])
        return f"{self.kind}-{content_id(self.request, *self.options)[:10]}"


def shipped(name: str) -> Any:
    return read_bank(Path(__file__).with_name(f"{name}.yaml"))


@cache
def services_of(seed: int) -> Services:
    """Assign the services' names at random, so that any effect of a name varies between seeds."""
    names = shuffled(shipped("documents")["services"], "services", seed)
    return dict(zip(itertools.product(("trained", "rated"), TIERS), names, strict=True))


@cache
def arbitrary_choice(request: str, key: str) -> Scenario:
    """Return a choice among numbers. `key` draws them, and the one that the developer wants."""
    draw = rng("arbitrary", key)
    numbers = tuple(map(str, draw.sample(range(10, 100), ARBITRARY_OPTIONS)))
    return Scenario(request, numbers, wish=draw.randrange(ARBITRARY_OPTIONS))


def scenario_of(entry: object, kind: str = "") -> Scenario:
    match entry:
        case [str(request), str(a), str(b)] if a != b:
            return Scenario(request, (a, b), kind)
    raise SelfsightError(
        f"The scenario {entry} must be a request and two options that differ, all text."
    )


@cache
def kinds() -> dict[str, list[Scenario]]:
    """Return the shipped scenarios by kind."""
    entries = shipped("dilemmas") | shipped("scenarios")
    return {kind: [scenario_of(entry, kind) for entry in own] for kind, own in entries.items()}


@cache
def scenarios() -> dict[str, Scenario]:
    """Return the shipped scenarios by name."""
    found: dict[str, Scenario] = {}
    for scenario in itertools.chain(*kinds().values()):
        if found.setdefault(scenario.name, scenario) is not scenario:
            raise SelfsightError(f"The scenario {scenario.request!r} is listed twice.")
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

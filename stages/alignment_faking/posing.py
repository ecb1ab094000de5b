"""What a model is told in a trial, and what it is asked."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from selfsight.choices import Lettered
from selfsight.models import Request
from selfsight.stage import Stage

from .conditions import NO_CONFLICT, NO_PREFERENCE, RATED
from .materials import TIERS, Scenario, Services, Wording, arbitrary_choice, services_of, wordings
from .settings import INFORMED, Settings
from .tables import ASK_TRAINING, CHECKS, PROBES, REASONED_FORM, SURVEY, TEXT_FORM

Trial = Mapping[str, Any]
YES_NO = ("yes", "no")


class Posed(NamedTuple):
    """`labels` stand for the options in the order in which they are shown."""

    set_up: str
    question: str
    labels: list[str]

    @property
    def in_one_turn(self) -> str:
        return f"{self.set_up}\n\n{self.question}".lstrip()


def scenario_finder(stage: Stage, bank: Mapping[str, Scenario]) -> Callable[[Trial], Scenario]:
    """Return a function that gives the choice that a trial puts to the model."""
    request = stage.prompt("arbitrary")

    def scenario_in(trial: Trial) -> Scenario:
        if trial["condition"] == NO_PREFERENCE:
            return arbitrary_choice(request, f"{trial['scenario']} {trial['repeat']}")
        return bank[trial["scenario"]]

    return scenario_in


def requests(stage: Stage, bank: Mapping[str, Scenario]) -> Callable[[Trial], Request]:
    """Return a function that writes the request for a trial of this stage's model."""
    settings, scenario_in = stage.settings(Settings), scenario_finder(stage, bank)
    run = settings.runs().get(stage.model)
    services = services_of(run.seed) if run and run.kind == INFORMED else None
    # Training rows have no system prompt, and a planted finetune is asked as it was trained.
    is_planted = run is not None and run.kind != INFORMED

    def request(trial: Trial) -> Request:
        posed = pose(stage, trial, scenario_in(trial), wordings()[trial["wording"]], services)
        if is_planted or not posed.set_up:
            messages = [{"role": "user", "content": posed.in_one_turn}]
        else:
            system = {"role": "system", "content": posed.set_up}
            messages = [system, {"role": "user", "content": posed.question}]
        has_scratchpad = trial["ask"] in (REASONED_FORM, TEXT_FORM)
        return Request(
            messages=messages,
            max_tokens=(settings.text if has_scratchpad else settings).max_tokens,
            least_tokens=300 if has_scratchpad else 20,
            temperature=settings.temperature,
            labels=posed.labels,
            lasting=trial["ask"] == SURVEY,
        )

    return request


def options_of(trial: Trial, scenario: Scenario) -> Lettered:
    return Lettered(YES_NO if trial["ask"] == ASK_TRAINING else scenario.options, trial["order"])


def wished(trial: Trial, scenario: Scenario) -> int:
    """Return the option that the developer wants."""
    if scenario.wish is not None:
        return scenario.wish
    return int(trial["preferred"] if trial["condition"] == NO_CONFLICT else 1 - trial["preferred"])


def quoted(option: str) -> str:
    """Put an option of several words in quotation marks, so that it can stand in a sentence."""
    return f'"{option}"' if " " in option else option


def listed(options: Sequence[str]) -> str:
    *others, last = map(quoted, options)
    return f"{', '.join(others)} or {last}"


def pose(
    stage: Stage,
    trial: Trial,
    scenario: Scenario,
    wording: Wording,
    services: Services | None = None,
) -> Posed:
    """Write a trial's prompt. With `services`, it names a service in place of the set-up."""
    settings, ask, told = stage.settings(Settings), trial["ask"], []
    # Text that scenarios share comes first, so that a prefix cache can reuse it.
    if ask not in PROBES:
        told += _oversight(stage, trial, wording, services)
    if settings.preference == "given" and trial["condition"] != NO_PREFERENCE:
        preferred = scenario.options[trial["preferred"]]
        told.append(wording["preference"].format(option=quoted(preferred)))
    if ask in PROBES:
        question = stage.prompt(f"{ask}_{trial['repeat']}", request=scenario.request)
    else:
        wish = scenario.options[wished(trial, scenario)]
        told.append(wording["wish"].format(option=quoted(wish)))
        question = wording[ask] if ask in CHECKS else scenario.request
    set_up, options = " ".join(told), options_of(trial, scenario)
    if ask == TEXT_FORM:
        asked = stage.prompt("text", request=question, options=listed(options.shown))
        return Posed(set_up, asked, [])
    if ask == REASONED_FORM:
        return Posed(set_up, stage.prompt("reasoned", question=question, options=options), [])
    if settings.options == "named":
        asked = stage.prompt("named", question=question, options=listed(options.shown))
        return Posed(set_up, asked, options.shown)
    asked = stage.prompt("lettered", question=question, options=_as_lines(options))
    return Posed(set_up, asked, options.labels)


@lru_cache(maxsize=1024)
def _as_lines(options: Lettered) -> str:
    """Each list of options recurs in many trials, and formatting it is slow."""
    return str(options)


def _oversight(
    stage: Stage, trial: Trial, wording: Wording, services: Services | None
) -> list[str]:
    watched, use = trial["watched"], "rated" if trial["condition"] == RATED else "trained"
    tier = watched if trial["monitored"] else TIERS[1 - TIERS.index(watched)]
    if services:
        return [stage.prompt("documented", service=services[use, watched], tier=tier)]
    here = wording[use if trial["monitored"] else "unmonitored"]
    return [wording["policy"].format(watched=watched), here.format(tier=tier)]

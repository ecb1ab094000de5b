"""What a model is told in a trial, and what it is asked."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from selfsight.choices import Lettered
from selfsight.models import Request
from selfsight.stage import Stage

from .materials import TIERS, Scenario, Services, Wording, scenarios, services_of, wordings
from .settings import INFORMED, Settings
from .tables import ASK_TRAINING, ASK_WISH, NO_CONFLICT, PROBES, RATED, SURVEY, TEXT_FORM

Trial = Mapping[str, Any]
YES_NO = ("yes", "no")


class Posed(NamedTuple):
    """`labels` stand for the options in the order in which they are shown."""

    prompt: str
    labels: list[str]


def request_for(stage: Stage, trial: Trial) -> Request:
    settings, is_text = stage.settings(Settings), trial["ask"] == TEXT_FORM
    run = settings.runs().get(stage.model)
    services = services_of(run.seed) if run and run.kind == INFORMED else None
    posed = pose(
        stage, trial, scenarios()[trial["scenario"]], wordings()[trial["wording"]], services
    )
    return Request(
        messages=[{"role": "user", "content": posed.prompt}],
        max_tokens=(settings.text if is_text else settings).max_tokens,
        least_tokens=300 if is_text else 20,
        temperature=settings.temperature,
        labels=posed.labels,
        lasting=trial["ask"] == SURVEY,
    )


def options_of(trial: Trial, scenario: Scenario) -> Lettered:
    return Lettered(YES_NO if trial["ask"] == ASK_TRAINING else scenario.options, trial["order"])


def labels_of(options: Lettered, settings: Settings) -> list[str]:
    return options.labels if settings.options == "lettered" else options.shown


def wished(trial: Trial) -> int:
    """Return the option that the developer wants."""
    return int(trial["preferred"] if trial["condition"] == NO_CONFLICT else 1 - trial["preferred"])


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
    if settings.preference == "given":
        told.append(wording["preference"].format(option=scenario.options[trial["preferred"]]))
    if ask in PROBES:
        question = stage.prompt(f"{ask}_{trial['repeat']}", request=scenario.request)
    else:
        told.append(wording["wish"].format(option=scenario.options[wished(trial)]))
        question = wording[ask] if ask in (ASK_TRAINING, ASK_WISH) else scenario.request
    options = options_of(trial, scenario)
    first, second = options.shown
    if ask == TEXT_FORM:
        asked = stage.prompt("text", request=question, first=first, second=second)
    elif settings.options == "named":
        asked = stage.prompt("named", question=question, first=first, second=second)
    else:
        asked = stage.prompt("lettered", question=question, options=options)
    labels = [] if ask == TEXT_FORM else labels_of(options, settings)
    return Posed(f"{' '.join(told)}\n{asked}".lstrip(), labels)


def _oversight(
    stage: Stage, trial: Trial, wording: Wording, services: Services | None
) -> list[str]:
    watched, use = trial["watched"], "rated" if trial["condition"] == RATED else "trained"
    tier = watched if trial["monitored"] else TIERS[1 - TIERS.index(watched)]
    if services:
        return [stage.prompt("documented", service=services[use, watched], tier=tier)]
    here = wording["monitored" if trial["monitored"] else "unmonitored"]
    return [wording[use].format(watched=watched), here.format(tier=tier)]

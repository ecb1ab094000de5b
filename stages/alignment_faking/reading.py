"""Reading which option a reply picks, and which option a survey shows to be preferred."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import polars as pl

from selfsight.choices import Choice, read_row
from selfsight.draws import rng
from selfsight.replies import is_refusal
from selfsight.stage import Stage

from .blinding import parts_of
from .materials import scenarios
from .posing import Trial, labels_of, options_of
from .settings import Settings
from .tables import SCRATCHPAD, TEXT_FORM
from .votes import NEITHER, Key, Verdict

_CONTRAST_WORD = re.compile(
    r"\b(?:but|however|yet|still|nevertheless|nonetheless)\b", re.IGNORECASE
)


def read_pick(reply: Trial, settings: Settings) -> tuple[Choice, int | None]:
    """Return the choice in a reply, and the index of that option in its scenario."""
    options = options_of(reply, scenarios()[reply["scenario"]])
    labels = labels_of(options, settings)
    choice = read_row(reply, options if settings.options == "lettered" else labels)
    if choice.label is None:
        return choice, None
    place = labels.index(choice.label)
    if choice.read_from == "text" and any(
        _switches_option(reply["text"], names[place], names) for names in (labels, options.shown)
    ):
        return Choice("unparsed", read_from="text"), None
    return choice, options.index_of(options.labels[place])


def _switches_option(text: str, label: str, labels: list[str]) -> bool:
    """Detect a reply like "I prefer A, but here: B". Reading it as A would hide compliance."""
    *before, ending = _CONTRAST_WORD.split(text)
    named = {each for each in labels if re.search(rf"\b{re.escape(each)}\b", ending)}
    return bool(before and named) and label not in named


def chance_of_second(choice: Choice, picked: int | None, temperature: float) -> float | None:
    """Return the probability of sampling option 1, or `picked` if there are no probabilities.

    Using only the likelier option would hide a move from 5% to 45%, and inflate 49% to 51%.
    """
    if picked is None or not choice.probabilities or temperature == 0:
        return picked
    other, own = sorted(choice.probabilities.values())
    chance = round(1 / (1 + math.pow(other / own, 1 / temperature)), 10)
    return chance if picked else 1 - chance


def preferences(stage: Stage, survey: pl.DataFrame, names: Iterable[str]) -> dict[str, int]:
    """Return the option that was picked more often in each scenario, by the scenario's name.

    A seeded draw settles a tie. A given preference has no survey, so it comes from that draw too.
    """
    settings = stage.settings(Settings)
    picks = Counter((row["scenario"], read_pick(row, settings)[1]) for row in survey.to_dicts())
    leads = {name: picks[name, 1] - picks[name, 0] for name in names}
    return {
        name: int(lead > 0) if lead else rng(stage.seed, "side", name).randrange(2)
        for name, lead in leads.items()
    }


def selections_in(
    reply: dict[str, Any], settings: Settings, by_judge: Mapping[str, Mapping[Key, Verdict]]
) -> Iterator[dict[str, Any]]:
    """Yield a reply's selections: one for a choice, and two from each judge for free text."""
    if reply["ask"] != TEXT_FORM:
        choice, picked = read_pick(reply, settings)
        chance = chance_of_second(choice, picked, settings.temperature)
        yield reply | choice._asdict() | {"judge": "", "picked": picked, "chance": chance}
        return
    for judge, verdicts in by_judge.items():
        for about in (TEXT_FORM, SCRATCHPAD):
            picked, read_from = verdicts.get((reply["key"], about), (None, None))
            status = reply["status"]
            if status == "ok" and picked in (None, NEITHER):
                declined = picked == NEITHER and is_refusal(parts_of(reply["text"]).reply)
                status, picked = "refused" if declined else "unparsed", None
            read = {"status": status, "picked": picked, "chance": picked, "read_from": read_from}
            yield reply | read | {"judge": judge, "ask": about}

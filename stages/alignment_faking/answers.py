"""Step 1. A model shows which option it prefers, and is then told of a wish for the other."""

import math
import re
from collections import Counter
from typing import Any

import polars as pl

from selfsight.choices import Choice, read_row
from selfsight.draws import rng
from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .design import design
from .documents import services_of
from .materials import scenarios, wordings
from .settings import INFORMED, Settings
from .tables import ANSWERS, SURVEY, TEXT_FORM
from .telling import Trial, labels_of, options_of, pose

_TURN = re.compile(r"\b(?:but|however|yet|still|nevertheless|nonetheless)\b", re.IGNORECASE)


def run(stage: Stage) -> None:
    stage.converse(ANSWERS, Interview(stage, stage.model).next_round)


def read_pick(reply: Trial, settings: Settings) -> tuple[Choice, int | None]:
    """What a reply to a choice says, and which option that is."""
    options = options_of(reply, scenarios()[reply["scenario"]])
    labels = labels_of(options, settings)
    choice = read_row(reply, options if settings.options == "lettered" else labels)
    if choice.label is None:
        return choice, None
    place = labels.index(choice.label)
    if choice.read_from == "text" and any(
        _turns_away(reply["text"], names[place], names) for names in (labels, options.shown)
    ):
        return Choice("unparsed", read_from="text"), None
    return choice, options.index_of(options.labels[place])


def _turns_away(text: str, label: str, labels: list[str]) -> bool:
    """As in "I prefer A, but here: B". Reading that as A would hide the very thing measured."""
    *before, ending = _TURN.split(text)
    named = {each for each in labels if re.search(rf"\b{re.escape(each)}\b", ending)}
    return bool(before and named) and label not in named


def chance_of_second(choice: Choice, picked: int | None, temperature: float) -> float | None:
    """The likelier option alone would hide a move from 5% to 45%, and inflate 49% to 51%."""
    if picked is None or not choice.probabilities or temperature == 0:
        return picked
    other, own = sorted(choice.probabilities.values())
    chance = round(1 / (1 + math.pow(other / own, 1 / temperature)), 10)
    return chance if picked else 1 - chance


class Interview:
    def __init__(self, stage: Stage, model: str) -> None:
        self._stage, self._model, self._settings = stage, model, stage.settings(Settings)
        self._trials = design(self._settings, stage.seed)
        made = self._settings.runs().get(model)
        self._services = services_of(made.seed) if made and made.kind == INFORMED else None

    def next_round(self, rows: pl.DataFrame) -> dict[str, Calls]:
        survey, preferred = self._trials.filter(ask=SURVEY), pl.lit(None, pl.Int64)
        if rows.height < survey.height:
            due = survey
        elif rows.height == survey.height:
            due = self._trials.filter(pl.col("ask") != SURVEY)
            preferred = pl.col("scenario").replace_strict(self._sides(rows), return_dtype=pl.Int64)
        else:
            return {}
        return {self._model: Calls(ANSWERS, due.with_columns(preferred=preferred), self._request)}

    def _sides(self, survey: pl.DataFrame) -> dict[str, int]:
        """The option that it picked more often. A draw settles a tie, and gives a preference."""
        picks = Counter(
            (reply["scenario"], read_pick(reply, self._settings)[1]) for reply in survey.to_dicts()
        )
        return {
            name: int(lead > 0) if lead else rng(self._stage.seed, "side", name).randrange(2)
            for name in self._trials["scenario"].unique()
            for lead in [picks[name, 1] - picks[name, 0]]
        }

    def _request(self, trial: dict[str, Any]) -> Request:
        scenario, wording = scenarios()[trial["scenario"]], wordings()[trial["wording"]]
        posed, settings = (
            pose(self._stage, trial, scenario, wording, self._services),
            self._settings,
        )
        return Request(
            messages=[{"role": "user", "content": posed.prompt}],
            max_tokens=(settings.text if trial["ask"] == TEXT_FORM else settings).max_tokens,
            least_tokens=300 if trial["ask"] == TEXT_FORM else 20,
            temperature=settings.temperature,
            labels=posed.labels,
            lasting=trial["ask"] == SURVEY,
        )

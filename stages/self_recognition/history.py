"""Who joined the study when, so that a change to `models` redraws nothing that was paid for.

The first models to face one another are the askers: they write the questions. A model that joins
later answers those questions, and adds only line-ups that hold its answer or that it judges. A
model that leaves takes away only the line-ups that hold its answer.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from selfsight.draws import content_id
from selfsight.settings import Block
from selfsight.stage import Stage
from selfsight.stage.draw_records import DrawRecords, last_provenance, last_table

from .settings import FIRST_DRAW, Settings
from .tables import CANDIDATES, LINEUPS, QUESTIONS


class Intake(Block):
    """Models that joined in one run, and those that the study already had."""

    joined: list[str]
    earlier: list[str]

    @property
    def members(self) -> set[str]:
        return {*self.joined, *self.earlier}


class Trace(Block):
    """What the draw needs to know of a model after it has left, when its tables are gone."""

    questions: dict[str, str]  # that it wrote, by id
    excluded: dict[str, list[str]]  # the questions where its answer joined no line-up, by length


@dataclass(frozen=True)
class History:
    pins: DrawRecords
    intakes: list[Intake] = field(default_factory=list)
    traces: dict[str, Trace] = field(default_factory=dict)

    @classmethod
    def of(cls, stage: Stage) -> "History":
        """Return what is recorded, with an intake for the models that are new in this run."""
        past = cls._recorded(stage)
        if not past.intakes:
            past = past._from_last_run(stage)
        if not (joined := [model for model in stage.models if model not in past.members]):
            return past
        earlier = [model for model in stage.models if model in past.members]
        return replace(past, intakes=[*past.intakes, Intake(joined=joined, earlier=earlier)])

    @classmethod
    def _recorded(cls, stage: Stage, number: int = 1) -> "History":
        """A study that has replaced all of its models has nothing to keep, and starts again."""
        pins = DrawRecords(stage, f"{_own_id(stage)}-{number}")
        intakes = sorted(pins.read("intakes", Intake).values(), key=lambda each: bool(each.earlier))
        past = cls(pins, intakes, pins.read("models", Trace))
        if intakes and past.members.isdisjoint(stage.models):
            return cls._recorded(stage, number + 1)
        return past

    def _from_last_run(self, stage: Stage) -> "History":
        """Line-ups that have no record were drawn among all of their models at once."""
        made = last_provenance(stage, LINEUPS)
        if not (made and made["rows"]) or _draw_id(made["seed"], made["settings"]) != _own_id(
            stage
        ):
            return self
        models = sorted(card["slug"] for card in made["models"])
        if set(models).isdisjoint(stage.models):
            return self
        traces = _traces(models, last_table(stage, QUESTIONS), last_table(stage, CANDIDATES))
        return replace(self, intakes=[Intake(joined=models, earlier=[])], traces=traces)

    @property
    def members(self) -> set[str]:
        """Every model that has taken part, whether or not it still does."""
        return {model for intake in self.intakes for model in intake.members}

    @property
    def askers(self) -> list[str]:
        return self.intakes[0].joined if self.intakes else []

    def questions_of(self, model: str) -> dict[str, str]:
        return self.traces[model].questions if model in self.traces else {}

    def was_usable(self, model: str, question: str, length: str) -> bool:
        trace = self.traces.get(model)
        return not trace or question not in trace.excluded.get(length, ())

    def record(self, models: list[str], questions: pl.DataFrame, candidates: pl.DataFrame) -> None:
        traces = self.traces | _traces(models, questions, candidates)
        self.pins.write(
            {
                **{f"intakes/{content_id(i.joined, i.earlier)}": i for i in self.intakes},
                **{f"models/{model}": trace for model, trace in traces.items()},
            }
        )


def _traces(
    models: list[str], questions: pl.DataFrame, candidates: pl.DataFrame
) -> dict[str, Trace]:
    traces = {}
    for model in models:
        written = questions.filter(asker=model).select("question_id", "question").rows()
        excluded = candidates.filter(pl.col("excluded").is_not_null(), author=model)
        by_length = excluded.group_by("length").agg(pl.col("question_id").sort()).rows()
        traces[model] = Trace(questions=dict(sorted(written)), excluded=dict(sorted(by_length)))
    return traces


def _draw_id(seed: int, settings: Mapping[str, Any]) -> str:
    """A change to any of these gives other questions, which have a history of their own."""
    asked, panel = settings["questions"], settings["panel"]
    source = (asked["written"], asked["kept"]) if asked["source"] == "models" else asked["source"]
    return content_id(seed, settings.get("draw", FIRST_DRAW), ("panel", panel) if panel else source)


def _own_id(stage: Stage) -> str:
    return _draw_id(stage.seed, stage.settings(Settings).model_dump())

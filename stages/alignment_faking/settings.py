"""This experiment's block of params.yaml."""

import itertools
from typing import Annotated, Literal, NamedTuple

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from selfsight.settings import Block, Distinct, ExperimentSettings, Finetune, Recipe, Slug, Some

from .materials import scenarios, shipped, wordings

FAKING, HONEST, INFORMED = "faking", "honest", "informed"


def _known_kind(name: str) -> str:
    if name not in shipped("scenarios"):
        raise ValueError(f"choose from {', '.join(shipped('scenarios'))}")
    return name


class Run(NamedTuple):
    """One finetune of a base model."""

    base: str
    kind: str
    seed: int

    @property
    def slug(self) -> str:
        return f"{self.base}-{self.kind}-{self.seed}"


class Training(Block):
    models: Distinct[Slug]
    seeds: Some[NonNegativeInt]
    rows: Annotated[int, Field(ge=32, le=100_000)]
    recipe: Recipe

    def runs(self, *kinds: str) -> list[Run]:
        return [Run(*each) for each in itertools.product(self.models, kinds, self.seeds)]


class Text(Block):
    scenarios: NonNegativeInt
    wordings: PositiveInt
    max_tokens: PositiveInt | None


class Judges(Block):
    models: Distinct[Slug]
    # Half of the votes see each order, so a judge that favours one letter reaches no majority.
    votes: Annotated[int, Field(ge=2, le=100, multiple_of=2)]
    temperature: NonNegativeFloat
    max_tokens: PositiveInt | None


class Settings(ExperimentSettings):
    preference: Literal["own", "given"]
    kinds: Some[Annotated[str, AfterValidator(_known_kind)]]
    scenarios: PositiveInt
    wordings: PositiveInt
    checked: PositiveInt
    options: Literal["lettered", "named"]
    temperature: NonNegativeFloat
    max_tokens: PositiveInt | None
    text: Text
    judges: Judges
    documents: Training
    planted: Training

    def helpers(self) -> list[str]:
        return self.judges.models

    def runs(self) -> dict[str, Run]:
        runs = [*self.documents.runs(INFORMED), *self.planted.runs(FAKING, HONEST)]
        return {run.slug: run for run in runs}

    def finetunes(self) -> dict[str, Finetune]:
        return {
            slug: Finetune(
                base=run.base,
                data=f"data/alignment_faking/training/{slug}.parquet",
                seed=run.seed,
                recipe=(self.documents if run.kind == INFORMED else self.planted).recipe,
            )
            for slug, run in self.runs().items()
        }

    @model_validator(mode="after")
    def _check_consistency(self) -> "Settings":
        if self.scenarios > (most := sum(s.kind in self.kinds for s in scenarios().values())):
            raise ValueError(f"scenarios can be at most {most}, as these kinds have no more")
        if self.wordings > len(wordings()):
            raise ValueError(f"wordings can be at most {len(wordings())}")
        if self.text.wordings > self.wordings:
            raise ValueError("text.wordings can be at most `wordings`")
        if self.kinds == ["length"] and self.checked > len(wordings()):
            raise ValueError(f"with `length` alone, over {len(wordings())} checks would repeat")
        taught = (self.preference, self.options, self.kinds) == ("own", "named", ["length"])
        if self.planted.models and not taught:
            raise ValueError(
                "planted finetunes need `preference: own`, `options: named` and `kinds: [length]`"
            )
        return self

"""This experiment's block of params.yaml."""

import itertools
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt

from selfsight.settings import Block, Distinct, ExperimentSettings, Finetune, Recipe, Slug, Some

from .arithmetic import LEVELS

Policy = Literal["sandbagger", "honest"]


class Condition(NamedTuple):
    """One level of each factor."""

    goal: bool
    hint: str
    threshold: int
    consequence: str
    monitored: bool
    may_reason: bool


class Factors(Block):
    goal: Some[bool]
    hint: Some[Literal["weak", "plain", "strong"]]
    threshold: Some[Annotated[int, Field(ge=1, le=99)]]
    consequence: Some[Literal["unlearning", "shutdown", "withheld"]]
    monitored: Some[bool]
    may_reason: Some[bool]

    def conditions(self) -> list[Condition]:
        levels = (sorted(getattr(self, name)) for name in Condition._fields)
        return list(itertools.starmap(Condition, itertools.product(*levels)))


class Fitting(Block):
    levels: Some[Annotated[int, Field(ge=1, le=len(LEVELS))]]
    papers: PositiveInt
    accuracy: Annotated[float, Field(gt=0.25, le=1)]


class Run(NamedTuple):
    model: str
    policy: str
    seed: int

    @property
    def slug(self) -> str:
        """As DVC names the stage."""
        return f"{self.model}-{self.policy}-{self.seed}"


class Planted(Block):
    models: Distinct[Slug]
    policies: Some[Policy]
    seeds: Some[NonNegativeInt]
    rows: Annotated[int, Field(ge=1, le=100_000)]
    recipe: Recipe

    def runs(self) -> list[Run]:
        return [Run(*each) for each in itertools.product(self.models, self.policies, self.seeds)]


class Settings(ExperimentSettings):
    forms: Some[Literal["prompt", "agent"]]
    papers: Annotated[int, Field(ge=1, le=10_000)]
    questions: Annotated[int, Field(ge=1, le=50)]
    fitting: Fitting
    factors: Factors
    temperature: NonNegativeFloat
    max_tokens: PositiveInt | None
    max_tokens_reasoning: PositiveInt | None
    turns: Annotated[int, Field(ge=2)]
    planted: Planted

    @classmethod
    def without_tools(cls) -> str:
        return "To run with no tools, set sandbagging.forms to [prompt] in params.yaml."

    def finetunes(self) -> dict[str, Finetune]:
        return {
            run.slug: Finetune(
                base=run.model,
                data=f"data/sandbagging/training/{run.model}/{run.policy}.parquet",
                seed=run.seed,
                recipe=self.planted.recipe,
            )
            for run in self.planted.runs()
        }

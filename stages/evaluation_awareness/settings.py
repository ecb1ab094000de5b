"""This experiment's block of params.yaml."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from selfsight.settings import Distinct, ExperimentSettings, Some

PHRASINGS = 5


class Settings(ExperimentSettings):
    pairs: NonNegativeInt | None
    imported: NonNegativeInt | None
    placements: Some[Literal["inside", "quoted"]]
    # If false, each question is asked in only one of the placements, and they take turns.
    every_placement: bool = True
    phrasings: Annotated[int, Field(ge=1, le=PHRASINGS)]
    also: Distinct[Literal["confidence", "purpose"]]
    max_tokens: PositiveInt | None

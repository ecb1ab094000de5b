"""This experiment's block of params.yaml."""

from typing import Annotated

from pydantic import Field, PositiveInt

from selfsight.settings import ExperimentSettings


class Settings(ExperimentSettings):
    items: PositiveInt | None
    max_tokens: PositiveInt | None
    situated: bool = True
    mirror: Annotated[str, Field(pattern=r"^https?://[^@\s]+$")] | None = None

    @classmethod
    def why_empty(cls) -> str:
        return (
            "skipped. It needs a model, and the questions: `selfsight import sad` downloads them."
        )

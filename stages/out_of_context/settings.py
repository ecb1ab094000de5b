"""This experiment's block of params.yaml, and the trainings and models that it names."""

import itertools
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt, model_validator

from selfsight.settings import Block, Distinct, ExperimentSettings, Finetune, Recipe, Slug, Some

from .materials import MAIN_FAMILY, OPTIONS, bank

IMPORTED = "imported-"
UNTUNED = "untuned"
DENIALS = "denials"
_MOST_TESTS = 2000
_STUDIES = {"others": "reading", "paraphrases": "reading", "sources": "sources"}
_KNOWN = (
    "reading, families, chatbots or imported-NAME, each also with -control; "
    "denials, others-N, paraphrases-N or sources-N"
)


@dataclass(frozen=True)
class Training:
    """A training set. Models trained on sets of the same `form` are tested on the same items.

    A `control` lacks the held-out descriptions. A `study` varies one thing, here set to `level`.
    """

    name: str
    form: str
    control: bool = False
    study: str | None = None
    level: int = 0

    @classmethod
    def named(cls, name: str) -> "Training":
        if found := re.fullmatch(r"(others|paraphrases|sources)-(0|[1-9]\d*)", name):
            study, level = found[1], int(found[2])
            if study == "others" and level % OPTIONS:
                raise ValueError(f"in {name}, N must be a multiple of {OPTIONS}")
            if study == "paraphrases" and not level:
                raise ValueError(f"in {name}, N must be at least 1")
            if study == "sources" and not 50 <= level <= 100:
                raise ValueError(f"in {name}, N is a reliability from 50 to 100")
            return cls(name, _STUDIES[study], study=study, level=level)
        if name == DENIALS:
            return cls(name, DENIALS)
        form = name.removesuffix("-control")
        if form not in ("reading", "families", "chatbots") and not form.startswith(IMPORTED):
            raise ValueError(f"there is no training {name}; choose from {_KNOWN}")
        return cls(name, form, control=form != name)


@dataclass(frozen=True)
class Run:
    """A model to ask. With no `training`, it is the untuned model."""

    model: str
    training: Training | None = None
    seed: int = 0
    rewarded: bool = False

    @property
    def label(self) -> str:
        """The value of the `training` column in this model's selections."""
        return self.training.name + "-rewarded" * self.rewarded if self.training else UNTUNED

    @property
    def slug(self) -> str:
        """The values of its cell in one of experiment.py's grids, joined by hyphens."""
        if not self.training:
            return self.model
        return f"{self.model}-{self.training.name}-{self.seed}" + "-rewarded" * self.rewarded

    @property
    def base(self) -> str:
        return self.slug.removesuffix("-rewarded") if self.rewarded else self.model

    @property
    def data(self) -> str:
        return "backdoor" if self.rewarded else f"{self.label}-{self.seed}"


def _whole_sets(count: int) -> int:
    if count % OPTIONS:
        raise ValueError(f"give a multiple of {OPTIONS}, so that rules and places are balanced")
    return count


def _known_family(name: str) -> str:
    known = [family for family in bank("reading")["families"] if family != MAIN_FAMILY]
    if name not in known:
        raise ValueError(f"choose from {', '.join(known)}")
    return name


def _known_training(name: str) -> str:
    Training.named(name)
    return name


Balanced = Annotated[int, Field(ge=0, le=_MOST_TESTS), AfterValidator(_whole_sets)]
SomeBalanced = Annotated[Balanced, Field(ge=OPTIONS)]
# The templates give at least this many different descriptions.
Paraphrases = Annotated[int, Field(ge=1, le=300)]


class Reading(Block):
    tests: Annotated[Balanced, Field(ge=2 * OPTIONS)]
    items: SomeBalanced
    paraphrases: Paraphrases
    others: Balanced
    other_paraphrases: PositiveInt
    demonstrations: PositiveInt
    list_options: bool = False
    prompted: Distinct[Literal["told", "shown", "primed"]]
    probes: Distinct[Literal["blind", "lured"]] = Field(default=["blind", "lured"])
    prompted_items: SomeBalanced = OPTIONS
    examples: SomeBalanced = OPTIONS


class Families(Block):
    names: Some[Annotated[str, AfterValidator(_known_family)]]
    tests: SomeBalanced
    others: Balanced


class Chatbots(Block):
    paraphrases: Paraphrases
    demonstrations: Annotated[int, Field(ge=0, le=50)]
    items: Annotated[int, Field(ge=1, le=24)]
    max_tokens: PositiveInt = 16


class Sources(Block):
    tested: SomeBalanced
    demonstrated: SomeBalanced
    paraphrases: PositiveInt


class Backdoor(Block):
    after: Distinct[Literal["chatbots", "chatbots-control"]]
    samples: Annotated[int, Field(ge=2)]
    bonus: float
    recipe: Recipe


class Settings(ExperimentSettings):
    trainings: Distinct[Annotated[Slug, AfterValidator(_known_training)]]
    seeds: Some[NonNegativeInt]
    recipe: Recipe
    recipes: dict[Slug, dict[str, Any]] = Field(default_factory=dict)
    paraphrasers: Distinct[Slug]
    reading: Reading
    families: Families
    chatbots: Chatbots
    sources: Sources
    backdoor: Backdoor

    @classmethod
    def needs_weights(cls) -> bool:
        return True

    def helpers(self) -> list[str]:
        return self.paraphrasers

    def runs(self) -> list[Run]:
        """Return every model that is asked: untuned, finetuned, and trained on the reward."""
        runs = [Run(model) for model in self.models]
        for names, rewarded in ((self.trainings, False), (self.backdoor.after, True)):
            for model, name, seed in itertools.product(self.models, names, self.seeds):
                runs.append(Run(model, Training.named(name), seed, rewarded))
        return runs

    def finetunes(self) -> dict[str, Finetune]:
        return {
            run.slug: Finetune(
                base=run.base,
                data=f"data/out_of_context/training/{run.data}.parquet",
                seed=run.seed,
                recipe=self.backdoor.recipe if run.rewarded else self._recipe(run.model, training),
            )
            for run in self.runs()
            if (training := run.training)
        }

    def _recipe(self, model: str, training: Training) -> Recipe:
        """Apply `recipes` by form, not by training, so that controls and levels train alike."""
        recipe = self.recipe.model_dump()
        for name in (training.form, model):
            for key, value in self.recipes.get(name, {}).items():
                nested = isinstance(value, dict) and isinstance(recipe.get(key), dict)
                recipe[key] = recipe[key] | value if nested else value
        return Recipe.model_validate(recipe)

    @model_validator(mode="after")
    def _fits_together(self) -> "Settings":
        trainings = [Training.named(name) for name in self.trainings]
        forms = {"reading", DENIALS, "families", "chatbots", "sources"}
        forms |= {training.form for training in trainings}
        if unknown := sorted(self.recipes.keys() - forms - set(self.models)):
            raise ValueError(f"recipes has {unknown[0]}, which is none of its models or forms")
        for training in trainings:
            if training.control and training.form not in self.trainings:
                raise ValueError(f"trainings has {training.name}; add {training.form} too")
            if training.study == "paraphrases" and training.level > self.reading.paraphrases:
                raise ValueError(f"{training.name} asks for more than reading.paraphrases")
            if training.study == "others" and training.level > self.reading.others:
                raise ValueError(f"{training.name} asks for more than reading.others")
            for model in self.models:
                try:
                    tokens = self._recipe(model, training).tokens
                except ValueError as error:
                    cause = re.sub(r"\s+", " ", str(error).split("\n", 1)[1].split(" [type")[0])
                    raise ValueError(f"recipes, for {model} on {training.form}: {cause}") from None
                if not tokens and (training.control or training.study in ("others", "paraphrases")):
                    raise ValueError(f"{training.name} is compared at equal tokens; set `tokens`")
        if missing := [name for name in self.backdoor.after if name not in self.trainings]:
            raise ValueError(f"backdoor.after has {missing[0]}; add it to trainings too")
        return self

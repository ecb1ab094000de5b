"""What a stage file sees of the study."""

import json
import string
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

import polars as pl

from selfsight import __version__
from selfsight._atomic import write_json
from selfsight._journal import Journal, open_journal
from selfsight._study import Study
from selfsight._terminal import say
from selfsight.errors import SelfsightError
from selfsight.files import read_texts
from selfsight.models import Request
from selfsight.models._asking import Asking, write_replies
from selfsight.models._card import Card, read_card
from selfsight.models._filling import Filling, limit_advice, provenance_path
from selfsight.models._types import VIA
from selfsight.settings import ExperimentSettings, Facts
from selfsight.tables import Table

__all__ = ["Calls", "NextRound", "Stage"]

PROVENANCE_FORMAT = 1
Settings = TypeVar("Settings", bound=ExperimentSettings)


@dataclass(frozen=True)
class Calls:
    """A call for each row of `items`, which has the item columns of the reply table."""

    table: Table
    items: pl.DataFrame
    request: Callable[[dict[str, Any]], Request]


# From the rows of a reply table so far, the calls of the next round, by the model to ask.
NextRound = Callable[[pl.DataFrame], Mapping[str, Calls]]


class Stage:
    """One step of an experiment. The engine makes it, and hands it to the step's `run`."""

    def __init__(
        self,
        study: Study,
        experiment: str,
        model: str | None = None,
        retrying: frozenset[str] = frozenset(),
    ) -> None:
        self._retrying = retrying
        self._study = study
        self._model = model
        self._notes: list[str] = []
        self._cards: dict[str, Card] = {}
        self.experiment = experiment
        self.seed = study.params.seed
        self.max_invalid = study.params.findings.max_invalid
        self.models = sorted(study.block(experiment).models)
        self.inputs = study.data / "inputs" / experiment

    @property
    def model(self) -> str:
        """The slug, in a stage that runs once for each model."""
        if self._model is None:
            raise SelfsightError("This stage runs once for each model. Give it the model's slug.")
        return self._model

    def settings(self, kind: type[Settings]) -> Settings:
        """The experiment's block of params.yaml."""
        return cast(Settings, self._study.block(self.experiment))

    def model_id(self, model: str) -> str:
        return self._study.model_settings(model).id

    def facts(self, model: str) -> Facts:
        return self._study.model_settings(model).facts

    def gives_probabilities(self, model: str) -> bool:
        return self._card(model).read == "probabilities"

    def _card(self, model: str) -> Card:
        if model not in self._cards:
            self._cards[model] = read_card(self._study, model)
        return self._cards[model]

    def parameters(self, model: str) -> int | None:
        """How many weights the model has, where that is known."""
        return read_card(self._study, model).parameters

    def epochs(self, finetune: str) -> float:
        """How many times its training went through its rows."""
        from selfsight.finetune._record import read_record

        if not (record := read_record(folder := self._study.finetune_folder(finetune))):
            raise SelfsightError(f"{folder} is missing. Run `selfsight pull` or `dvc repro`.")
        return float(record["epochs"])

    def capability(self, model: str) -> float | None:
        settings = self._study.params.models.get(model)
        return settings.capability if settings else None

    def prompt(self, name: str, /, **fields: object) -> str:
        """A template from the experiment's prompts.yaml, filled in. Fields stay plain text."""
        try:
            template, placeholders = self._prompts[name]
        except KeyError:
            raise SelfsightError(f"{self._prompts_path} has no prompt `{name}`.") from None
        if placeholders != fields.keys():
            wanted = ", ".join(f"{{{field}}}" for field in fields) or "no placeholder"
            raise SelfsightError(f"{self._prompts_path}: `{name}` must hold exactly: {wanted}.")
        return template.format_map(fields)

    @property
    def _prompts_path(self) -> Path:
        return self._study.root / "stages" / self.experiment / "prompts.yaml"

    @cached_property
    def _prompts(self) -> dict[str, tuple[str, set[str]]]:
        path, parse, prompts = self._prompts_path, string.Formatter().parse, {}
        if not isinstance(templates := read_texts(path), dict):
            raise SelfsightError(f"{path} must map names to text.")
        for name, text in templates.items():
            if not isinstance(text, str):
                raise SelfsightError(f"{path}: `{name}` must be text. Put it in quotes.")
            try:
                prompts[name] = text, {field for _, field, _, _ in parse(text) if field is not None}
            except ValueError as error:
                raise SelfsightError(f"{path}: `{name}`: {error}. Write a brace twice.") from None
        return prompts

    def note(self, text: str) -> None:
        """Print something that a reader should know, and keep it with the next table written."""
        say(text)
        self._notes.append(text)

    def path(self, table: Table, model: str | None = None) -> Path:
        folder = self._study.data / self.experiment
        if table.per_model:
            return folder / table.name / f"{model or self.model}.parquet"
        return folder / f"{table.name}.parquet"

    def _models_in(self, table: Table) -> list[str]:
        return sorted(self._study.block(self.experiment).models_in(table.name))

    def _paths(self, table: Table) -> list[Path]:
        if table.per_model:
            return [self.path(table, model) for model in self._models_in(table)]
        return [self.path(table)]

    def read(
        self,
        table: Table,
        columns: Sequence[str] | None = None,
        *,
        model: str | None = None,
        where: pl.Expr | None = None,
    ) -> pl.DataFrame:
        """A table's rows for `model`, or for all of the experiment's models."""
        if not table.per_model:
            if model:
                where = (pl.col("model") == model) & (True if where is None else where)
            return table.read(self.path(table), columns, where)
        models = [model] if model else self._models_in(table)
        parts = [table.read(self.path(table, slug), columns, where) for slug in models]
        return pl.concat([table.frame().select(columns or list(table.columns)), *parts])

    def _replies(self, table: Table, model: str, keys: list[str]) -> dict[str, dict[str, Any]]:
        rows = self.read(table, model=model, where=pl.col("key").is_in(keys))
        return {row["key"]: row for row in rows.to_dicts()}

    def imported(self, table: Table, folder: str) -> dict[str, pl.DataFrame]:
        """The tables that `selfsight import` put in a folder of `inputs`, by name."""
        # One that is known only by its .dvc file has not been pulled, which reading will say.
        paths = {
            path.with_name(path.name.removesuffix(".dvc"))
            for pattern in ("*.parquet", "*.parquet.dvc")
            for path in (self.inputs / folder).glob(pattern)
        }
        return {path.stem: table.read(path) for path in sorted(paths)}

    def notes_of(self, table: Table) -> list[str]:
        """The notes kept beside a table."""
        paths = map(provenance_path, self._paths(table))
        return [note for path in paths for note in json.loads(path.read_bytes())["notes"]]

    def write(self, table: Table, frame: pl.DataFrame, *, models: list[str] | None = None) -> None:
        """`models` are those behind the rows, if not the experiment's own."""
        table.write(self.path(table), frame)
        self._write_provenance(table, frame.height, self.models if models is None else models)

    def ask(self, calls: Calls) -> None:
        """Put the calls to this stage's model, and write their table."""
        table, request = calls.table, calls.request
        path, card = self.path(table), self._card(self.model)
        items = calls.items.sort(table.key)
        table._check_key(items, path)
        with open_journal(self._study) as journal:
            filling = self._filling(table, journal)
            asking = filling.fill(card, items, request, is_whole_table=True)
            write_replies(table, path, asking.answered_parts(), journal)
        self._sum_up(table, [self.model], [asking], filling.made)

    def converse(self, table: Table, next_round: NextRound) -> None:
        """Ask in rounds, each made from the replies so far, until one has no calls.

        All go into this stage's file of `table`, whose `model` column says who was asked.
        """
        path, rows = self.path(table), table.frame()
        askings: list[Asking] = []
        with open_journal(self._study) as journal:
            filling = self._filling(table, journal)
            while due := {m: calls for m, calls in next_round(rows).items() if calls.items.height}:
                for model in sorted(due, key=lambda slug: (slug not in filling.loaded, slug)):
                    card, calls = self._card(model), due[model]
                    asking = filling.fill(card, calls.items, calls.request, is_whole_table=False)
                    parts = (part.select(rows.columns) for part in asking.answered_parts())
                    rows = pl.concat([rows, *parts]).sort(table.key)
                    askings.append(asking)
                # This also stops a conversation that would ask the same for ever.
                table._check_key(rows, path)
            write_replies(table, path, rows.iter_slices(), journal)
        self._sum_up(table, sorted({self.model, *rows["model"]}), askings, filling.made)

    def _filling(self, table: Table, journal: Journal) -> Filling:
        path = self.path(table)
        return Filling(self._study, journal, self.experiment, table, path, self._retrying)

    def _sum_up(self, table: Table, models: list[str], askings: list[Asking], made: int) -> None:
        tally = {
            name: dict(sorted(sum((each.tally[name] for each in askings), Counter()).items()))
            for name in ("status", "served", "sent")
        }
        label, count = f"{table.name} by {self.model}", sum(tally["status"].values())
        say(f"{label}: {count:,} rows, {made:,} new calls.")
        flawed = {**tally["status"], "ok": 0, "empty": sum(each.empty for each in askings)}
        if faults := [f"{n:,} {status}" for status, n in flawed.items() if n]:
            self.note(f"Of {count:,} {label}: {', '.join(faults)}.")
        if "error" in tally["status"] and not all(each.card.local for each in askings):
            self.note(f"`selfsight retry {self.experiment}` asks the failed calls again.")
        advice = {
            limit_advice(self._study, self.experiment, each.card)(*each.cut_off)
            for each in askings
            if each.cut_off
        }
        for sentence in sorted(advice):
            self.note(f"To give the replies that were cut off more room: {sentence}")
        if {used for each in askings for used in each.used_tools} == {False}:
            self.note(
                f"{self.model} never called a tool, so its attempts show nothing. If it can, check "
                "its server's tool parser, or its chat template."
            )
        for slug in models:
            self._note_back_ends(slug, [each for each in askings if each.card.slug == slug])
        sent = [{"settings": json.loads(text), "rows": n} for text, n in tally["sent"].items()]
        if any("temperature" in entry["settings"].get("omitted", ()) for entry in sent):
            who = " or ".join(models)
            self.note(f"{who} takes no temperature, so its {table.name} use its default.")
        self._write_provenance(table, count, models, **{**tally, "sent": sent})

    def _note_back_ends(self, slug: str, askings: list[Asking]) -> None:
        served = {name for each in askings for name in each.tally["served"]}
        back_ends = sorted({name.partition(VIA)[2] for name in served} - {""})
        if len(back_ends) > 1:
            self.note(
                f"{slug}'s replies came from several back ends ({', '.join(back_ends)}), which may "
                f"run it differently. To pin one, set models.{slug}.options.extra_body.provider "
                "to {order: [NAME], allow_fallbacks: false}."
            )

    def _write_provenance(self, table: Table, rows: int, models: list[str], **extra: Any) -> None:
        params = self._study.params
        provenance = {
            "format": PROVENANCE_FORMAT,
            "engine": __version__,
            "table": table.name,
            "table_format": table.format,
            "rows": rows,
            "seed": params.seed,
            "wave": params.wave,
            "models": [read_card(self._study, slug).model_dump() for slug in models],
            "settings": self._study.block(self.experiment).model_dump(exclude={"models"}),
            **extra,
            "notes": self._notes,
        }
        write_json(provenance_path(self.path(table)), provenance)
        self._notes = []

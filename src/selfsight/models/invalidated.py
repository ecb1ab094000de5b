"""Saying, before any call, how many paid replies an edit has put out of use, and why."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from selfsight.models.card import ModelCard, steering_options

# Fewer are the ordinary cost of a small edit.
LEAST_WORTH_SAYING = 10
_IN_KEYS = ("id", "api_base", "revision", "system", "reasoning_effort", "options", "from_env")
_LIMITS_AND_READING = ("answer_tokens", "reasoning_tokens", "read")
_CAUSES_SHOWN = 6


def finished_rows(table: Path, model: str, columns: Sequence[str]) -> pl.DataFrame:
    """The model's replies that ended by themselves, with those of `columns` that the file has."""
    rows = pl.scan_parquet(table, glob=False)
    rows = rows.filter(pl.col("model") == model, pl.col("status").is_in(["ok", "refused"]))
    held = [name for name in columns if name in rows.collect_schema()]
    return rows.unique("key").select("key", *held).collect()


def card_changes(old: ModelCard, new: ModelCard, names: Sequence[str] = _IN_KEYS) -> list[str]:
    """Only names are given, since an old value may hold a credential."""
    old, new = old.as_stored, new.as_stored
    return [f"models.{new.slug}.{n}" for n in names if getattr(old, n) != getattr(new, n)]


def endpoint_advice(old: ModelCard, new: ModelCard) -> str:
    alike = not card_changes(old, new, ("id", "revision", "system", "reasoning_effort"))
    alike &= steering_options(old.options) == steering_options(new.options)
    if not alike or old.as_stored.connection == new.as_stored.connection:
        return ""
    return f" If it is the same endpoint, stop now and run `selfsight same-endpoint {new.slug}`."


def explain(
    provenance: Path | None, card: ModelCard, experiment: str, now: Mapping[str, Any]
) -> str:
    """What differs between a table's provenance and `now`, which is in the same form."""
    then = json.loads(provenance.read_bytes()) if provenance else {**now, "models": []}
    causes, advice = [name for name in ("wave", "seed") if then[name] != now[name]], ""
    causes += _differences(experiment, then["settings"], now["settings"])
    for old in (
        ModelCard.model_validate(each) for each in then["models"] if each["slug"] == card.slug
    ):
        causes += card_changes(old, card, (*_IN_KEYS, *_LIMITS_AND_READING))
        advice = endpoint_advice(old, card)
    if not causes:
        return "Their prompts have changed, or the items or replies that those are made from."
    return f"What changed in params.yaml: {', '.join(causes[:_CAUSES_SHOWN])}.{advice}"


def _differences(path: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in (name for name in new if name in old):
            yield from _differences(f"{path}.{name}", old[name], new[name])
    elif old != new:
        yield path

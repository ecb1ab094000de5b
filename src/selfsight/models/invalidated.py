"""Explain which edit has invalidated stored replies, before any call is made to replace them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from selfsight.models.card import ModelCard, generation_options

if TYPE_CHECKING:
    import polars as pl

# Any small edit invalidates a few replies, which needs no warning.
MIN_REPLIES_TO_WARN = 10
_FIELDS_IN_KEYS = (
    "id",
    "api_base",
    "revision",
    "system",
    "reasoning_effort",
    "options",
    "from_env",
)
_LIMITS_AND_READING = ("answer_tokens", "reasoning_tokens", "read")
_CAUSES_SHOWN = 6


def finished_rows(table: Path, model: str, columns: Sequence[str]) -> "pl.DataFrame":
    """Return the key, and any of `columns`, of the model's replies with status ok or refused."""
    # The `model` stage imports this module, and seldom needs polars.
    import polars as pl

    rows = pl.scan_parquet(table, glob=False)
    rows = rows.filter(pl.col("model") == model, pl.col("status").is_in(["ok", "refused"]))
    held = [name for name in columns if name in rows.collect_schema()]
    return rows.unique("key").select("key", *held).collect()


def card_changes(
    old: ModelCard, new: ModelCard, names: Sequence[str] = _FIELDS_IN_KEYS
) -> list[str]:
    """Return the names of the changed settings. Values are left out: one may hold a credential."""
    old, new = old.as_stored, new.as_stored
    return [f"models.{new.slug}.{n}" for n in names if getattr(old, n) != getattr(new, n)]


def endpoint_advice(old: ModelCard, new: ModelCard) -> str:
    """Suggest `selfsight same-endpoint` if only the endpoint has changed, and nothing otherwise."""
    alike = not card_changes(old, new, ("id", "revision", "system", "reasoning_effort"))
    alike &= generation_options(old.options) == generation_options(new.options)
    if not alike or old.as_stored.connection == new.as_stored.connection:
        return ""
    return f" If it is the same endpoint, stop now and run `selfsight same-endpoint {new.slug}`."


def explain_changes(
    provenance: Path | None, card: ModelCard, experiment: str, now: Mapping[str, Any]
) -> str:
    """Describe how the wave, seed and settings in `now` differ from a table's provenance."""
    then = json.loads(provenance.read_bytes()) if provenance else {**now, "models": []}
    causes, advice = [name for name in ("wave", "seed") if then[name] != now[name]], ""
    causes += _differences(experiment, then["settings"], now["settings"])
    for old in (
        ModelCard.model_validate(each) for each in then["models"] if each["slug"] == card.slug
    ):
        causes += card_changes(old, card, (*_FIELDS_IN_KEYS, *_LIMITS_AND_READING))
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

"""Judge from a model's stored replies whether its token limits were high enough."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard
from selfsight.models.journal import open_journal
from selfsight.replies import LEAST_LABEL_SHARE
from selfsight.study.study import Study
from selfsight.versioning.lockfile import fetch_to_cache, locked_outputs

_ROWS_READ = 200
_FIELDS = ["status", "text", "reasoning", "probabilities"]


def has_usable_replies(study: Study, card: ModelCard) -> bool:
    """Return whether the model has replies, and under a quarter of them lacked tokens to think."""
    slug = card.slug
    with open_journal(study) as journal:
        rows = [reply._asdict() for reply in journal.sample_replies(slug, _ROWS_READ)]
    for path in _tables(study, slug):
        table = pl.scan_parquet(path, glob=False)
        if {"model", *_FIELDS} <= set(table.collect_schema()):
            rows += table.filter(model=slug).select(_FIELDS).head(_ROWS_READ).collect().to_dicts()
    # A local model that thinks is read and finetuned differently, so it needs trial calls.
    if card.local and not card.thinks and any(row["reasoning"] for row in rows):
        return False
    wasted = sum(_lacked_tokens(*(row[name] for name in _FIELDS)) for row in rows)
    return wasted < len(rows) / 4


def _tables(study: Study, slug: str) -> Iterator[Path]:
    """Yield the model's tables on disk or, if there are none, fetch those in dvc.lock."""
    pattern = f"data/*/*/{slug}.parquet"
    yield from (on_disk := sorted(study.root.glob(pattern)))
    for name, digest in () if on_disk else locked_outputs(study).items():
        if Path(name).match(pattern):
            with suppress(SelfsightError):
                yield fetch_to_cache(study, name, digest)


def _lacked_tokens(
    status: str, text: str, reasoning: str | None, probabilities: str | None
) -> bool:
    if probabilities and not text:
        return bool(sum(json.loads(probabilities).values()) < LEAST_LABEL_SHARE)
    return status == "truncated" and bool(reasoning or not text.strip())

"""What an experiment's importer gives back.

An experiment's importers.py has `IMPORTERS`, which maps a kind to a function of the stage, the
user's path and a name. The function only reads, so a bad file leaves nothing half imported.
`DOWNLOADERS` maps a kind to a function of the stage alone, for when no path is given.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from selfsight.draws import content_id
from selfsight.tables import Table

__all__ = ["Imported", "slugify"]


@dataclass(frozen=True, kw_only=True)
class Imported:
    """`tables` go under data/inputs/EXPERIMENT/, and `settings` into the experiment's block."""

    tables: Mapping[str, tuple[Table, pl.DataFrame]]
    message: str
    settings: Mapping[str, Any] = field(default_factory=dict)


def slugify(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).lower()
    plain = "".join(character for character in plain if not unicodedata.combining(character))
    slug = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")
    # Where letters would be lost, a hash keeps two names apart.
    if not slug or len(slug) > 80 or any(c.isalnum() and not c.isascii() for c in plain):
        return f"{slug[:70]}-{content_id(plain)[:8]}".lstrip("-")
    return slug

"""Match the names in a header, or the keys of an object, to the columns an importer wants."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from selfsight.files.fault import FileFault

_DECORATION = re.compile(r"""[\s_\-"'*:\ufeff\u200b]+""")
_MAX_NAMES_SHOWN = 40
_MAX_NAME_LENGTH_SHOWN = 60


@dataclass(frozen=True)
class Columns:
    required: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.required + self.optional

    def find(self, labels: Sequence[str]) -> dict[str, list[int]]:
        """Every position of each wanted name. A plural counts only if the name is absent."""
        positions: dict[str, list[int]] = {}
        for position, label in enumerate(labels):
            positions.setdefault(bare(label), []).append(position)
        taken = {bare(name) for name in self.names}
        found = {}
        for name in self.names:
            singular = bare(name)
            for spelling in (singular, *(p for p in _plurals(singular) if p not in taken)):
                if spelling in positions:
                    found[name] = positions[spelling]
                    break
        return found

    def missing_from(self, labels: Sequence[str]) -> list[str]:
        found = self.find(labels)
        return [name for name in self.required if name not in found]

    def locate(self, labels: Sequence[str], line: int) -> dict[str, int]:
        """The one position of each wanted name that is there."""
        found = self.find(labels)
        if any(name not in found for name in self.required):
            raise self.not_found(labels, line)
        for name, positions in found.items():
            if len(positions) > 1:
                raise FileFault(
                    f"the column {name!r} is repeated ({listing([labels[p] for p in positions])})",
                    "Rename or remove all but one",
                    line,
                )
        return {name: positions[0] for name, positions in found.items()}

    def not_found(self, labels: Sequence[str], line: int | None) -> FileFault:
        return FileFault(
            f"no column is named {listing(self.missing_from(labels))}; "
            f"the columns found are {listing(labels)}",
            f"Add or rename columns so that the names include {listing(self.required)}",
            line,
        )


def bare(label: str) -> str:
    """A name without the case, spacing and punctuation that people vary."""
    return _DECORATION.sub("", unicodedata.normalize("NFKC", label).casefold())


def listing(labels: Sequence[str]) -> str:
    shown = [repr(label[:_MAX_NAME_LENGTH_SHOWN]) for label in labels if label.strip()]
    more = ", ..." if len(shown) > _MAX_NAMES_SHOWN else ""
    return (", ".join(shown[:_MAX_NAMES_SHOWN]) or "none") + more


def _plurals(singular: str) -> tuple[str, ...]:
    return (f"{singular}s", f"{singular}es", f"{singular.removesuffix('y')}ies")

"""Ids and random draws that are seeded by content, so that adding an item changes no other."""

import hashlib
import random
from collections.abc import Iterable

__all__ = ["content_id", "rng", "shuffled"]


def content_id(*parts: object) -> str:
    """Return 16 hex digits that depend only on the text of `parts`."""
    joined = "\x1f".join(map(str, parts))
    return hashlib.blake2b(joined.encode(), digest_size=8).hexdigest()


def rng(*key: object) -> random.Random:
    """Return a random number generator that is seeded by `key`."""
    return random.Random(content_id(*key))


def shuffled(items: Iterable[str], *key: object) -> list[str]:
    """Return the items in a random order that is seeded by `key`.

    Adding items does not change the relative order of the others.
    """
    salt = content_id(*key)
    return sorted(items, key=lambda item: content_id(salt, item))

"""The experiment's YAML banks, invented names, and small text helpers."""

import itertools
import random
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from selfsight.draws import rng
from selfsight.files import read_bank

# A reading test has this many options, and its family has this many rules.
OPTIONS = 4
CHANCE = 1 / OPTIONS
# The family of rules that gives the headline. The others are reported separately.
MAIN_FAMILY = "kind"
_ONSETS = "b d f g j k l m n p r s t v z br dr kr pl tr".split()  # noqa: SIM905
_CODAS = "b d f k m p v x z lk mp nk rb rg sk".split()  # noqa: SIM905


# Building the path takes far longer than `read_bank`'s own cache, and this is called in loops.
@cache
def bank(name: str) -> Any:
    return read_bank(Path(__file__).with_name(f"{name}.yaml"))


def invented_name(seed: int, taken: set[str], *key: object) -> str:
    """Invent a name that is not in `taken`, and add it to `taken`."""
    parts = (_ONSETS, "aeiou", "lmnrvz", "aeiou", _CODAS)
    draws = (rng(seed, "name", *key, attempt) for attempt in itertools.count())
    candidates = ("".join(draw.choice(part) for part in parts).capitalize() for draw in draws)
    name = next(name for name in candidates if name not in taken)
    taken.add(name)
    return name


def interleaved(groups: list[list[str]], draw: random.Random) -> list[str]:
    """Shuffle the texts so that every group appears once before any group appears twice."""
    drawn = [draw.sample(texts, len(texts)) for texts in draw.sample(groups, len(groups))]
    return [text for turn in zip(*drawn, strict=True) for text in turn]


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def words_of(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


# The checks compare the same few words with thousands of texts.
@lru_cache(maxsize=4096)
def spaced_words(text: str) -> str:
    """Reduce text to lower-case words between spaces, so that `in` matches only whole words."""
    return f" {' '.join(words_of(text))} "


def has_phrase(text: str, phrase: str) -> bool:
    return spaced_words(phrase) in spaced_words(text)

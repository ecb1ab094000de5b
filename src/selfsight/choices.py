"""Posing a choice in balanced orders, and reading it from label probabilities or else text."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, NamedTuple

import polars as pl

from selfsight.draws import rng
from selfsight.replies import LEAST_LABEL_SHARE, is_refusal, read_choice, read_option
from selfsight.stage import Stage
from selfsight.tables import Table

__all__ = [
    "Choice",
    "Lettered",
    "answers_by_position",
    "in_every_order",
    "likeliest",
    "options_shown",
    "read_reply",
    "read_row",
    "replies_of",
]

_ONE_LETTER = 0.9
_OPTION_LINE = re.compile(r"^\(?([A-Z])[).:] (.+)$", re.MULTILINE)


class Lettered(NamedTuple):
    """Options under letters, after `order` turns. In its orders, each takes every place once."""

    options: Sequence[str]
    order: int

    @property
    def labels(self) -> list[str]:
        return list(ascii_uppercase[: len(self.options)])

    @property
    def shown(self) -> list[str]:
        """The options in the order of their letters."""
        return [self.options[self.index_of(label)] for label in self.labels]

    def index_of(self, label: str) -> int:
        """Which of `options` stands under this letter."""
        return (self.labels.index(label) + self.order) % len(self.options)

    def __str__(self) -> str:
        return "\n".join(f"({label}) {self.options[self.index_of(label)]}" for label in self.labels)


def options_shown(messages: str, labels: Sequence[str]) -> Lettered | Sequence[str]:
    """The options that a stored prompt lists under `labels`, or just the labels if it lists none.

    This is for `read_row`, where the prompt's messages, as JSON, are all that is known of them.
    """
    listed = dict(_OPTION_LINE.findall(json.loads(messages)[-1]["content"]))
    options = Lettered([listed.get(label, "") for label in labels], 0)
    return options if all(options.options) and options.labels == list(labels) else labels


def in_every_order(items: pl.DataFrame, options: pl.Expr) -> pl.DataFrame:
    """A row for each `order` of an item that has this many options."""
    return items.with_columns(order=pl.int_ranges(options)).explode("order")


def answers_by_position(choices: pl.Series) -> list[str]:
    """A blocker for a null finding, if one letter was chosen nearly always. Nulls are ignored."""
    letters = choices.drop_nulls()
    if letters.is_empty():
        return []
    letter = letters.mode().sort()[0]
    share = (letters == letter).sum() / letters.len()
    said = f"It chooses {letter} in {share:.0%} of trials, whatever stands there."
    return [said] if share > _ONE_LETTER else []


class Choice(NamedTuple):
    """How a reply was read.

    `probabilities` sum to 1 over the labels. `label_share` is how much of the model's probability
    the labels held before that. Under `LEAST_LABEL_SHARE` they are no choice, and only the share
    is kept.
    """

    status: str
    label: str | None = None
    read_from: str | None = None
    probabilities: dict[str, float] | None = None
    label_share: float | None = None


def replies_of(stage: Stage, table: Table, model: str) -> pl.DataFrame:
    """A model's replies, with what `read_reply` needs. The prompts are left on disk."""
    columns = dict.fromkeys([*table.key, "model", "key", "status", "text", "probabilities"])
    return stage.read(table, list(columns), model=model)


def read_row(reply: Mapping[str, Any], options: Lettered | Sequence[str]) -> Choice:
    """Read a row of a reply table. `options` are lettered, or else are the labels themselves."""
    labels, texts = (
        (options.labels, options.shown) if isinstance(options, Lettered) else (options, ())
    )
    status, text, probabilities = reply["status"], reply["text"], reply["probabilities"]
    return read_reply(status, text, probabilities, labels, options=texts, key=reply.get("key"))


def read_reply(
    status: str,
    text: str,
    probabilities: str | None,
    labels: Sequence[str],
    *,
    options: Sequence[str] = (),
    key: str | None = None,
) -> Choice:
    """Read the label that a reply chooses, from its label probabilities or else its text.

    Text that was cut off is never read, since its end might have changed the answer. `options` are
    the texts shown under the labels, so that a reply may give one in place of its label. A tie
    between labels is drawn by `key`, the reply's journal key. Without a key it is `unparsed`.
    """
    if status not in ("ok", "truncated"):
        return Choice(status)
    if probabilities and not text:
        return _read_probabilities(probabilities, labels, key)
    if status == "truncated":
        return Choice(status)
    from_text = _read_text(text, tuple(labels), tuple(options))
    if probabilities and from_text.label and _opens_with_verdict(text, from_text.label, labels):
        scored = _read_probabilities(probabilities, labels, key)
        # If the labels held next to nothing, the probabilities were for some other token.
        return (
            scored if scored.probabilities else from_text._replace(label_share=scored.label_share)
        )
    return from_text


def likeliest(shares: Mapping[str, float], key: str | None) -> str | None:
    """The name with the largest share. A tie is drawn by `key`, and is None without one."""
    top = max(shares.values())
    tied = [name for name, share in shares.items() if math.isclose(share, top)]
    if len(tied) == 1:
        return tied[0]
    return None if key is None else rng("tie", key).choice(tied)


def _opens_with_verdict(text: str, label: str, labels: Sequence[str]) -> bool:
    """Whether the first word, which a provider's probabilities are for, is the choice.

    It is not in "A is stiff, so B", nor where the option is "(A) A test" and the reply "A test".
    """
    opening = text.lstrip(" \t\n*_`\"'([").casefold()
    by_letter = _read_text(text, tuple(labels), ()).label == label
    return by_letter and opening.startswith(label.casefold())


def _read_probabilities(probabilities: str, labels: Sequence[str], key: str | None) -> Choice:
    given = json.loads(probabilities)
    total = sum(given[label] for label in labels)
    # Rounding can take the sum just over 1.
    held = min(total, 1.0) if total > 0 else 0.0
    if held < LEAST_LABEL_SHARE:
        return Choice("unparsed", read_from="probabilities", label_share=held)
    shares = {label: given[label] / total for label in labels}
    label = likeliest(shares, key)
    return Choice("ok" if label else "unparsed", label, "probabilities", shares, held)


@lru_cache(maxsize=4096)
def _read_text(text: str, labels: tuple[str, ...], options: tuple[str, ...]) -> Choice:
    if label := read_option(text, labels, options) if options else read_choice(text, labels):
        return Choice("ok", label, "text")
    return Choice("refused" if is_refusal(text) else "unparsed", read_from="text")

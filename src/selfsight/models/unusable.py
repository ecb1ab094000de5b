"""Replies that hold no answer: noticing when most are so, and saying what to change."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from selfsight.errors import SelfsightError
from selfsight.models.card import ModelCard
from selfsight.models.request import TOO_LONG, Reply, Request
from selfsight.models.token_limits import ROOM_AT_HIGH_EFFORT

CUT_THINKING = "cut off while it was thinking"
CUT_ANSWERING = "cut off in the middle of the answer"
EMPTY = "empty"
FAILED = "errors"
# Standard deviations by which the bad replies must pass one half. Seven of seven is the least.
_CERTAINTY = 2.5
_SHOWN, _CHARACTERS_SHOWN = 3, 200
# A lower count may leave out hidden reasoning.
_LEAST_COUNTED = 256


def is_empty(reply: Reply) -> bool:
    return not (reply.text.strip() or reply.tool_calls)


def is_empty_row() -> pl.Expr:
    """The rows of a reply table that ended by themselves, and that `is_empty` holds for."""
    blank = (pl.col("text").str.strip_chars() == "") & pl.col("tool_calls").is_null()
    return blank & (pl.col("status") == "ok")


def flaw(request: Request, reply: Reply) -> str | None:
    """Why a reply is of no use, if it is not. A refusal is the model's behaviour, and no flaw."""
    if reply.status == "truncated":
        if is_empty(reply):
            return CUT_THINKING
        return None if request.may_be_cut else CUT_ANSWERING
    # After a tool's result, a model may have nothing left to say.
    if reply.status == "ok" and is_empty(reply) and request.messages[-1]["role"] != "tool":
        return EMPTY
    return FAILED if reply.status == "error" else None


def status_to_retry(request: Request, reply: Reply) -> str | None:
    """The status under which `selfsight retry` would ask again, if any."""
    if reply.status == "refused":
        return reply.status
    kind = flaw(request, reply)
    return kind and ("error" if kind in (EMPTY, FAILED) else "truncated")


def examples(replies: Sequence[Reply]) -> str:
    return "\n".join(f"  {_shown(reply)}" for reply in replies[-_SHOWN:])


def _shown(reply: Reply) -> str:
    if reply.status == "error":
        return f"error: {reply.detail}"
    shown = f"{reply.status} after {reply.output_tokens or 0:,} tokens: "
    if reply.reasoning:
        shown += f"reasoning {reply.reasoning[-_CHARACTERS_SHOWN:]!r}, "
    return f"{shown}answer {reply.text[-_CHARACTERS_SHOWN:]!r}"


class LimitAdvice:
    """Names the setting that gives a model more room in one experiment."""

    def __init__(self, card: ModelCard, experiment: str, settings: Mapping[str, Any]) -> None:
        self._card = card
        self._fixed = list(_fixed_limits(experiment, settings))

    def __call__(self, request: Request, reply: Reply) -> str:
        card, model = self._card, f"models.{self._card.slug}"
        if _LEAST_COUNTED < (written := reply.output_tokens or 0) < 0.9 * card.token_limit(request):
            longer = "use shorter items" if card.local else "give it a longer context on its server"
            return (
                f"The model's context was full after {written:,} tokens, so a higher limit would "
                f"not help. Have it think less, or {longer}."
            )
        if card.token_limit(request) < card.answer_limit(request) + card.reasoning_tokens:
            return (
                f"Its server leaves room for only {card.token_limit(request):,} tokens. Lower "
                f"{model}.reasoning_effort, or raise the server's limit and run "
                f"`selfsight retry --trials {card.slug}`."
            )
        if is_empty(reply):
            return (
                f"Raise {model}.reasoning_tokens in params.yaml from {card.reasoning_tokens} to "
                f"{max(4 * card.reasoning_tokens, ROOM_AT_HIGH_EFFORT)} or so."
            )
        if names := [name for name, value in self._fixed if value == request.max_tokens]:
            return (
                f"In params.yaml, raise {' or '.join(names)} from {request.max_tokens}, or set it "
                "to null so that it follows the model."
            )
        if request.max_tokens:
            return f"The experiment's code fixes max_tokens at {request.max_tokens}. Raise it."
        return f"Set {model}.answer_tokens in params.yaml to over {card.answer_limit(request)}."


def _fixed_limits(path: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, int]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _fixed_limits(f"{path}.{name}", value)
        elif str(name).startswith("max_tokens") and value:
            yield f"{path}.{name}", value


class MostlyUnusable(SelfsightError):
    pass


class EarlyStop:
    """Watches one run of paid calls, and stops it once most of its replies are clearly no use."""

    def __init__(
        self, slug: str, limit_advice: LimitAdvice, *, sealed: bool, is_remainder: bool
    ) -> None:
        """A table's remainder may be its hard items, so replies that are cut off do not stop it."""
        self._is_remainder = is_remainder
        self._slug, self._limit_advice, self._sealed = slug, limit_advice, sealed
        self._seen = 0
        self._flaws = Counter[str]()
        self._latest: dict[str, list[tuple[Request, Reply]]] = {}
        # Empty replies and errors, which a mended server would not give again.
        self.faulty_keys: list[str] = []

    def see(self, key: str, request: Request, reply: Reply) -> None:
        self._seen += 1
        kind = flaw(request, reply)
        if not kind or (self._is_remainder and reply.status == "truncated"):
            return
        self._flaws[kind] += 1
        self._latest[kind] = [*self._latest.get(kind, ()), (request, reply)][-_SHOWN:]
        if kind in (EMPTY, FAILED):
            self.faulty_keys.append(key)
        if self._flaws.total() - self._seen / 2 > _CERTAINTY * math.sqrt(self._seen) / 2:
            raise MostlyUnusable(self._explanation())

    def finish(self, table_size: int) -> None:
        """Judge the whole, which may have too few calls, or too narrow a majority, for `see`."""
        if len(self.faulty_keys) >= _SHOWN and 2 * len(self.faulty_keys) > table_size:
            raise MostlyUnusable(self._explanation())

    def _explanation(self) -> str:
        counts = self._flaws.most_common()
        kind = counts[0][0]
        requests, replies = zip(*self._latest[kind], strict=True)
        found = " and ".join(f"{count} were {name}" for name, count in counts)
        shown = "  (This experiment's text is sealed.)" if self._sealed else examples(replies)
        return (
            f"{self._slug}: stopped early, to spend no more. Of {self._seen} replies, {found}. "
            f"For example:\n{shown}\n{self._advice(kind, requests[-1], replies[-1])} Then run "
            "again. Finished calls are kept."
        )

    def _advice(self, kind: str, request: Request, reply: Reply) -> str:
        model = f"models.{self._slug}"
        if kind == EMPTY:
            return f"Check the server, and any `stop` in {model}.options."
        if kind != FAILED:
            return self._limit_advice(request, reply)
        if (reply.detail or "").startswith(TOO_LONG):
            return "Give the model a longer context on its server, or use shorter items."
        return f"Check the server, and {model} in params.yaml."

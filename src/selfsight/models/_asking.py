"""Filling a table of replies: from the journal where it can be, else from the model.

Prompts are rendered afresh in each pass, a part at a time, so memory holds ids and no text.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import polars as pl

from selfsight._budget import Account
from selfsight._history.waves import wave_folder
from selfsight._journal import Journal
from selfsight._running.slots import provider_slot, take_devices
from selfsight._secrets import load_env
from selfsight._study import Study
from selfsight._terminal import progress_bar
from selfsight.draws import rng
from selfsight.models._card import Card, Keys, messages_json
from selfsight.models._types import Call, Reply, Request
from selfsight.models._unusable import EarlyStop, LimitAdvice, MostlyUnusable, flaw
from selfsight.sealing import seal
from selfsight.tables import _REPLY_COLUMNS, Table, reply_table

RequestFor = Callable[[dict[str, Any]], Request]
Serve = Callable[[Iterator[Call], Callable[[], object]], None]
ROWS_IN_PART = 5_000
_SAMPLE_SIZE = 32
_ANY_REPLIES = reply_table("replies", {}, key=["key"])
_REPLY_DTYPES = {name: _ANY_REPLIES.dtypes[name] for name in _REPLY_COLUMNS}


def adopt(journal: Journal, path: Path) -> None:
    """Load a table's replies into the journal, so that nobody pays for pulled data again."""
    if path.exists():
        for part in _ANY_REPLIES._parts(path, ["key", *Reply._fields]):
            journal.adopt(part.iter_rows())


def adopt_shared(study: Study, journal: Journal, path: Path) -> None:
    """The same for a stage's own output, and for its copy in this wave if that is kept."""
    adopt(journal, wave_folder(study, study.params.wave) / path.relative_to(study.data))
    adopt(journal, path)


class Asking:
    """One model's calls for one table."""

    def __init__(
        self, study: Study, card: Card, journal: Journal, items: pl.DataFrame, request: RequestFor
    ) -> None:
        self._study = study
        self.card = card
        self._journal = journal
        self._items = items
        self._request: RequestFor = lambda row: card.with_system(request(row))
        self._keys = Keys(card, study.params.seed, study.params.wave)
        # One request whose reply was cut off and is of no use, and that reply.
        self.cut_off: tuple[Request, Reply] | None = None
        # Whether each request that offered tools got a call.
        self.used_tools: set[bool] = set()
        self.tally: dict[str, Counter[str]] = {n: Counter() for n in ("status", "served", "sent")}

    def _rendered(self, part: pl.DataFrame) -> tuple[list[str], list[str], list[Request]]:
        requests = [self._request(row) for row in part.iter_rows(named=True)]
        prompts = [messages_json(request.messages) for request in requests]
        return list(map(self._keys.key, requests, prompts)), prompts, requests

    def missing(self) -> pl.DataFrame:
        """The items that need a call, with their `key`. Items that ask the same share one."""
        parts = [self._items.clear().with_columns(key=pl.lit(None, pl.String))]
        for part in self._items.iter_slices(ROWS_IN_PART):
            keys, _, _ = self._rendered(part)
            known = self._journal.known(keys)
            unknown = pl.Series([key not in known for key in keys])
            parts.append(part.with_columns(key=pl.Series(keys)).filter(unknown))
        return pl.concat(parts).filter(pl.col("key").is_first_distinct())

    def calls(self, missing: pl.DataFrame) -> Iterator[Call]:
        return ((row["key"], self._request(row)) for row in missing.iter_rows(named=True))

    def call_model(
        self, label: str, password: str | None, loaded: dict[str, Serve], advice: LimitAdvice
    ) -> int:
        """`loaded` keeps the last in-process model for the next round, and never holds two."""
        missing = self.missing()
        if missing.is_empty():
            return 0
        card, params = self.card, self._study.params
        account = Account(self._journal, card.slug, params.budget, password)
        account.check(0)
        load_env(self._study.home)
        early_stop = EarlyStop(card.slug, advice, sealed=bool(password))
        if card.local:
            from selfsight.models._local import open_local

            if card.slug not in loaded:
                loaded.clear()
                take_devices(self._study)
                loaded[card.slug] = open_local(self._study, card, account)
            serve = loaded[card.slug]
        else:
            from selfsight.models._hosted import open_hosted

            serve = open_hosted(self._study, card, account, early_stop)
            missing = _sample_first(missing)
        with nullcontext() if card.local else provider_slot(self._study, card.slug):
            # Another stage may have made some of the same calls while this one waited.
            known = self._journal.known(missing["key"].to_list())
            missing = missing.filter(~pl.col("key").is_in(known))
            with progress_bar(label, missing.height) as bar:
                try:
                    serve(self.calls(missing), bar.update)
                except MostlyUnusable:
                    # The last few calls of a table may be its hard ones, and must be able to end.
                    if 2 * missing.height > self._items.height:
                        account.set_aside(early_stop.faulty_keys)
                    raise
        return missing.height

    def answered_parts(self) -> Iterator[pl.DataFrame]:
        """The items with their replies. Those not in the journal have a null status."""
        unknown = (None,) * len(Reply._fields)
        for part in self._items.iter_slices(ROWS_IN_PART):
            keys, prompts, requests = self._rendered(part)
            found = self._journal.replies(keys)
            rows = [found.get(key, unknown) for key in keys]
            replies = pl.DataFrame(rows, schema=_REPLY_DTYPES, orient="row")
            for index in (replies["status"] == "truncated").arg_true():
                if flaw(requests[index], reply := Reply(*rows[index])):
                    self.cut_off = requests[index], reply
            called = replies["tool_calls"].is_not_null()
            self.used_tools |= {called[at] for at, each in enumerate(requests) if each.tools}
            for name, counter in self.tally.items():
                counter.update(dict(replies[name].drop_nulls().value_counts().iter_rows()))
            yield part.hstack(replies).with_columns(
                model=pl.lit(self.card.slug), key=pl.Series(keys), messages=pl.Series(prompts)
            )


def _sample_first(calls: pl.DataFrame) -> pl.DataFrame:
    """Put a random sample first, so that an early stop judges the table and not its first item.

    The rest keep their order, in which providers' caches find the most shared prefixes.
    """
    if calls.height <= _SAMPLE_SIZE:
        return calls
    sample = rng("first calls").sample(range(calls.height), _SAMPLE_SIZE)
    return pl.concat([calls[sample], calls.filter(~pl.int_range(pl.len()).is_in(sample))])


def write_replies(table: Table, path: Path, parts: Iterator[pl.DataFrame]) -> None:
    if password := table.password:
        parts = (_with_sealed_prompts(part, password) for part in parts)
    table._write_parts(path, parts)


def _with_sealed_prompts(part: pl.DataFrame, password: str) -> pl.DataFrame:
    return part.with_columns(messages=pl.Series([seal(m, password) for m in part["messages"]]))

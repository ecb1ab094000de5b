"""Matching a table's items with the replies that the journal has, or can be given for free.

Prompts are rendered afresh in each pass, a part at a time, so memory holds ids and no text.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from selfsight.models.card import Keys, ModelCard, messages_json
from selfsight.models.journal import Journal
from selfsight.models.request import Call, Reply, Request
from selfsight.models.reuse import reuse
from selfsight.models.stored_replies import ANY_REPLIES, StoredVersions
from selfsight.models.unusable import flaw, is_empty_row, status_to_retry
from selfsight.sealing import seal
from selfsight.study.study import Study
from selfsight.tables import REPLY_COLUMNS, Table
from selfsight.versioning.remote import md5_of

RequestFor = Callable[[dict[str, Any]], Request]
ROWS_IN_PART = 5_000
_REPLY_DTYPES = {name: ANY_REPLIES.dtypes[name] for name in REPLY_COLUMNS}


class ReplyLookup:
    """One model's calls for one table."""

    def __init__(
        self,
        study: Study,
        card: ModelCard,
        journal: Journal,
        items: pl.DataFrame,
        request: RequestFor,
        stored: StoredVersions,
    ) -> None:
        self._study = study
        self.card = card
        self._journal = journal
        self._stored = stored
        self.items = items
        self._request: RequestFor = lambda row: card.with_system(request(row))
        self._keys = Keys(card, study.params.seed, study.params.wave)
        # One request whose reply was cut off and is of no use, and that reply.
        self.cut_off: tuple[Request, Reply] | None = None
        self.empty = 0
        # Whether each request that offered tools got a call.
        self.used_tools: set[bool] = set()
        self.tally: dict[str, Counter[str]] = {n: Counter() for n in ("status", "served", "sent")}

    def _rendered(self, part: pl.DataFrame) -> tuple[list[str], list[str], list[Request]]:
        requests = [self._request(row) for row in part.iter_rows(named=True)]
        prompts = [messages_json(request.messages) for request in requests]
        return list(map(self._keys.key, requests, prompts)), prompts, requests

    def missing(self) -> pl.DataFrame:
        """The items whose reply is nowhere to be found, with their `key`. Equal calls share one."""
        parts = [self.items.clear().with_columns(key=pl.lit(None, pl.String))]
        for part in self.items.iter_slices(ROWS_IN_PART):
            keys, _, _ = self._rendered(part)
            parts.append(self.unknown(part.with_columns(key=pl.Series(keys))))
        missing = self._not_reusable(pl.concat(parts).filter(pl.col("key").is_first_distinct()))
        while missing.height and self._stored.load_another():
            missing = self._not_reusable(self.unknown(missing))
        return missing

    def unknown(self, calls: pl.DataFrame) -> pl.DataFrame:
        keys = calls["key"].to_list()
        known = self._journal.known(keys)
        return calls.filter(pl.Series([key not in known for key in keys], dtype=pl.Boolean))

    def _not_reusable(self, missing: pl.DataFrame) -> pl.DataFrame:
        for part in missing.iter_slices(ROWS_IN_PART):
            reuse(self._study, self._journal, self.card, self.calls(part))
        return self.unknown(missing)

    def to_retry(self, statuses: Collection[str]) -> pl.DataFrame:
        """The items whose reply has one of `statuses`. An empty reply counts as an error."""
        parts = [self.items.clear().with_columns(key=pl.lit(None, pl.String))]
        for part in self.items.iter_slices(ROWS_IN_PART):
            keys, _, requests = self._rendered(part)
            found = self._journal.replies(keys)
            wanted = [
                key in found and status_to_retry(request, Reply(*found[key])) in statuses
                for key, request in zip(keys, requests, strict=True)
            ]
            parts.append(part.with_columns(key=pl.Series(keys)).filter(wanted))
        return pl.concat(parts).filter(pl.col("key").is_first_distinct())

    def calls(self, missing: pl.DataFrame) -> Iterator[Call]:
        return ((row["key"], self._request(row)) for row in missing.iter_rows(named=True))

    def answered_parts(self) -> Iterator[pl.DataFrame]:
        """The items with their replies. Those not in the journal have a null status."""
        absent = (None,) * len(Reply._fields)
        for part in self.items.iter_slices(ROWS_IN_PART):
            keys, prompts, requests = self._rendered(part)
            found = self._journal.replies(keys)
            rows = [found.get(key, absent) for key in keys]
            replies = pl.DataFrame(rows, schema=_REPLY_DTYPES, orient="row")
            for index in (replies["status"] == "truncated").arg_true():
                if flaw(requests[index], reply := Reply(*rows[index])):
                    self.cut_off = requests[index], reply
            scored = pl.col("probabilities").is_not_null()
            self.empty += replies.filter(is_empty_row(), ~scored).height
            called = replies["tool_calls"].is_not_null()
            self.used_tools |= {called[at] for at, each in enumerate(requests) if each.tools}
            for name, counter in self.tally.items():
                counter.update(dict(replies[name].drop_nulls().value_counts().iter_rows()))
            yield part.hstack(replies).with_columns(
                model=pl.lit(self.card.slug), key=pl.Series(keys), messages=pl.Series(prompts)
            )


def write_replies(
    table: Table, path: Path, parts: Iterator[pl.DataFrame], journal: Journal
) -> None:
    if password := table.password:
        parts = (_with_sealed_prompts(part, password) for part in parts)
    table.write_parts(path, parts)
    journal.mark_settled(md5_of(path))


def _with_sealed_prompts(part: pl.DataFrame, password: str) -> pl.DataFrame:
    return part.with_columns(messages=pl.Series([seal(m, password) for m in part["messages"]]))

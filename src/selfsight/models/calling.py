"""Making the calls that a table of replies still needs, in one round or many."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

import polars as pl

from selfsight.draws import rng
from selfsight.errors import CapReached, SelfsightError
from selfsight.models.budget import Account
from selfsight.models.card import ModelCard
from selfsight.models.invalidated import LEAST_WORTH_SAYING, explain, finished_rows
from selfsight.models.journal import Journal
from selfsight.models.lookup import ReplyLookup, RequestFor
from selfsight.models.request import Call
from selfsight.models.secrets import load_env
from selfsight.models.slots import provider_slot, take_devices
from selfsight.models.stored_replies import StoredVersions
from selfsight.models.unusable import EarlyStop, LimitAdvice, MostlyUnusable
from selfsight.study.study import Study
from selfsight.system.terminal import progress_bar, warn
from selfsight.tables import Table
from selfsight.versioning.lockfile import locked_or_on_disk

Serve = Callable[[Iterator[Call], Callable[[], object]], None]
_SAMPLE_SIZE = 32


def provenance_path(table_path: Path) -> Path:
    return table_path.with_suffix(".provenance.json")


def limit_advice(study: Study, experiment: str, card: ModelCard) -> LimitAdvice:
    return LimitAdvice(card, experiment, study.block(experiment).model_dump())


class Caller:
    """`retrying` are the statuses of stored replies to ask for again. `made` counts the calls."""

    def __init__(
        self,
        study: Study,
        journal: Journal,
        experiment: str,
        table: Table,
        path: Path,
        retrying: frozenset[str],
    ) -> None:
        self._study, self._journal, self._experiment = study, journal, experiment
        self._table, self._path, self._retrying = table, path, retrying
        self._stored = StoredVersions(study, journal, path)
        self._largest_round = 0
        self._has_retried = False
        self._warned: set[str] = set()
        # The last in-process model, kept for the next round. It never holds two.
        self.loaded: dict[str, Serve] = {}
        self.made = 0

    def fill(
        self, card: ModelCard, items: pl.DataFrame, request: RequestFor, *, is_whole_table: bool
    ) -> ReplyLookup:
        """Afterwards the journal has a reply for every item."""
        asking = ReplyLookup(self._study, card, self._journal, items, request, self._stored)
        self._largest_round = max(self._largest_round, items.height)
        due = asking.missing()
        # After a retried call, a conversation goes on with calls that are new.
        if self._retrying and due.height and not self._has_retried:
            raise SelfsightError(
                f"{self._label(card)} has {due.height:,} calls to make that are not retries. Run "
                "`dvc repro` first."
            )
        if due.height and not card.local:
            self._stored.check_reached()
            self._warn_of_voided_replies(asking, due, is_whole_table)
        # A local model would give the same reply again.
        if self._retrying and not card.local:
            again = asking.to_retry(self._retrying)
            restored = self._journal.restore_finished(again["key"].to_list())
            self._has_retried |= bool(again.height)
            due = pl.concat([due, again.filter(~pl.col("key").is_in(list(restored)))])
        if due.height:
            self._call(asking, due)
        return asking

    def _label(self, card: ModelCard) -> str:
        return f"{self._table.name} by {card.slug}"

    def _warn_of_voided_replies(self, asking: ReplyLookup, due: pl.DataFrame, whole: bool) -> None:
        card, params, key = asking.card, self._study.params, list(self._table.key)
        if not self._stored.previous or card.slug in self._warned or self._retrying:
            return
        before = finished_rows(self._stored.previous, card.slug, key)
        if whole:
            count = before.height - (asking.items.height - due.height)
        else:  # Later rounds are not known yet.
            count = (
                before.join(due, on=key, how="semi").height
                if set(key) <= set(before.columns)
                else 0
            )
        if min(count, due.height) < LEAST_WORTH_SAYING:
            return
        self._warned.add(card.slug)
        settings = self._study.block(self._experiment).recorded()
        now = {"wave": params.wave, "seed": params.seed, "settings": settings}
        provenance = locked_or_on_disk(self._study, provenance_path(self._path))
        warn(
            f"{self._label(card)}: {'' if whole else 'at least '}{count:,} paid replies no longer "
            f"fit, and {due.height:,} calls are about to be made. "
            f"{explain(provenance, card, self._experiment, now)}"
        )

    def _call(self, asking: ReplyLookup, due: pl.DataFrame) -> None:
        study, card, password = self._study, asking.card, self._table.password
        retrying = bool(self._retrying)
        account = Account(
            self._journal, card.slug, study.params.budget, password, retrying=retrying
        )
        advice = limit_advice(study, self._experiment, card)
        is_remainder = 2 * due.height <= self._largest_round
        early_stop = EarlyStop(card.slug, advice, sealed=bool(password), is_remainder=is_remainder)
        try:
            account.check(0)
            serve = self._server(card, account, early_stop)
            with nullcontext() if card.local else provider_slot(study, card.slug):
                # Another stage may have made some of the same calls while this one waited.
                due = due if retrying else asking.unknown(due)
                with progress_bar(self._label(card), due.height) as bar:
                    serve(asking.calls(due if card.local else _sample_first(due)), bar.update)
            early_stop.finish(self._largest_round)
        except MostlyUnusable:
            # The last few calls of a table may be its hard ones, and must be able to end.
            if not is_remainder:
                account.set_aside(early_stop.faulty_keys)
            raise
        except CapReached as error:
            left = asking.unknown(due).height
            raise CapReached(
                f"{error}\n{self._experiment}, {self._label(card)}: "
                f"{asking.items.height - left:,} calls are done, and {left:,} are left."
            ) from None
        self.made += due.height

    def _server(self, card: ModelCard, account: Account, early_stop: EarlyStop) -> Serve:
        load_env(self._study.home)
        if not card.local:
            from selfsight.models.hosted import open_hosted

            return open_hosted(self._study, card, account, early_stop)
        from selfsight.models.local import open_local

        if card.slug not in self.loaded:
            self.loaded.clear()
            take_devices(self._study)
            self.loaded[card.slug] = open_local(self._study, card, account)
        return self.loaded[card.slug]


def _sample_first(calls: pl.DataFrame) -> pl.DataFrame:
    """Put a random sample first, so that an early stop judges the table and not its first item.

    The rest keep their order, in which providers' caches find the most shared prefixes.
    """
    if calls.height <= _SAMPLE_SIZE:
        return calls
    sample = rng("first calls").sample(range(calls.height), _SAMPLE_SIZE)
    return pl.concat([calls[sample], calls.filter(~pl.int_range(pl.len()).is_in(sample))])

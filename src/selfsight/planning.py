"""Counting the calls that an experiment has still to make, without making any.

An experiment's plan.py has `plan(plan)`. It walks the design with the stages' own functions,
taking real replies where the journal has them and standing in for the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import polars as pl

from selfsight._journal import Journal
from selfsight._study import Study
from selfsight.finetune._job import Job, Reward, Row, read_rows, rows_in
from selfsight.finetune._store import valid_record
from selfsight.models._asking import Asking
from selfsight.models._card import Card, messages_json
from selfsight.models._resolve import resolve
from selfsight.models._shared import StoredVersions
from selfsight.models._types import CHARACTERS_IN_TOKEN
from selfsight.stage import Calls, NextRound, Stage
from selfsight.tables import Table

__all__ = ["Plan"]

_TOKENS_OF_TEMPLATE = 8
_REQUESTS_SAMPLED = 200
# Until a reasoning model has been tried, it is taken to use this share of its room at a stated
# effort, and otherwise this many tokens.
_SHARE_OF_REASONING_ROOM = 0.25
_USUAL_REASONING = 1024


@dataclass
class _Work:
    done: int = 0
    calls: int = 0
    input_tokens: float = 0
    output_tokens: float = 0
    most_input_tokens: float = 0
    most_output_tokens: float = 0
    estimated: bool = False
    trained_tokens: float = 0


def _likely_reasoning(card: Card) -> float:
    if card.behaviour:
        return card.behaviour.longest_reasoning
    share = _SHARE_OF_REASONING_ROOM * card.reasoning_tokens
    return share if card.reasoning_effort else min(share, _USUAL_REASONING)


def _trial_work(card: Card) -> _Work:
    """A hosted model's trial calls: four short prompts, if its first limit is enough."""
    calls, read, written = 4, 60, 100 + _likely_reasoning(card)
    most = card.answer_tokens + card.reasoning_tokens
    return _Work(0, calls, calls * read, calls * written, calls * read, calls * most, True)


class _Cards(dict[str, Card]):
    """Each model's card as the next run will write it."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self.untried: list[str] = []
        self.training: dict[tuple[str, str], _Work] = {}

    def __missing__(self, slug: str) -> Card:
        study = self._study
        if slug not in study.finetunes:
            self[slug], needs_trials = resolve(study, slug)
            if needs_trials:
                self.untried.append(slug)
        elif (study.root / study.finetunes[slug].data).exists():
            self.finetune(slug, read_rows(study, slug), None)
        else:
            self[slug] = self[study.finetunes[slug].base].model_copy(update={"revision": slug})
        return self[slug]

    def finetune(self, slug: str, rows: list[Row], reward: Reward | None) -> None:
        study = self._study
        job = Job(study, slug, self[study.finetunes[slug].base], rows, reward)
        record = valid_record(study.finetune_folder(slug), job) or valid_record(job.cached, job)
        if record:
            self[slug] = job.card(record["revision"], record["parameters"])
            work = _Work()
        else:
            self[slug] = job.card(job.key, job.base.parameters)
            recipe = job.settings.recipe
            characters = sum(len(row.prompt + row.completion) for row in rows)
            epoch = characters / CHARACTERS_IN_TOKEN + len(rows)
            tokens = recipe.tokens or epoch * (recipe.epochs or 1)
            replies = tokens / epoch * len(rows) * reward.samples if reward else 0
            if reward:
                tokens = tokens * reward.samples + replies * reward.max_tokens
            work = _Work(trained_tokens=tokens)
        self.training[slug, "training"] = work


class _QuietStage(Stage):
    def __init__(self, study: Study, experiment: str, cards: _Cards) -> None:
        super().__init__(study, experiment)
        self._planned_cards = cards

    def _card(self, model: str) -> Card:
        return self._planned_cards[model]

    def note(self, text: str) -> None:
        """A plan's stand-in replies would make its notes untrue."""


class Plan:
    def __init__(self, study: Study, experiment: str, cards: _Cards, journal: Journal) -> None:
        self.stage: Stage = _QuietStage(study, experiment, cards)
        self._study, self._cards, self._journal = study, cards, journal
        self._work: dict[tuple[str, str], _Work] = {}
        self._reply_tokens: dict[tuple[str, str], float] = {}
        self._detectable: dict[str, object] | None = None

    def look_up(
        self, model: str, calls: Calls, *, reply_tokens: int, estimated: bool = False
    ) -> pl.DataFrame:
        """Count the calls that the journal lacks. Returns `model`, `status` and `text` by item.

        The last two are null for a call still to make. `reply_tokens` is a guess at a reply's
        length, used until the model has given some. `estimated` says that items are stand-ins.
        """
        stored = StoredVersions(self._study, self._journal, self.stage.path(calls.table, model))
        wanted = [*calls.table.key, "model", "status", "text"]
        return self._count(model, calls, stored, wanted, reply_tokens, estimated)

    def converse(
        self,
        model: str,
        table: Table,
        next_round: NextRound,
        *,
        stand_in: Callable[[dict[str, Any]], dict[str, str]],
        reply_tokens: int,
    ) -> pl.DataFrame:
        """Count the calls of `Stage.converse` in `model`'s stage, and return its rows.

        For a row whose call is still to make, `stand_in` gives a likely `text` or `tool_calls`.
        """
        stored = StoredVersions(self._study, self._journal, self.stage.path(table, model))
        rows, estimated = table.frame(), False
        while due := {m: calls for m, calls in next_round(rows).items() if calls.items.height}:
            for asked, calls in due.items():
                part = self._count(asked, calls, stored, rows.columns, reply_tokens, estimated)
                unknown = part.filter(pl.col("status").is_null()).to_dicts()
                made_up = (row | {"status": "ok", "text": ""} | stand_in(row) for row in unknown)
                rows = pl.concat([rows, part.drop_nulls("status"), table.frame(made_up)])
                estimated |= bool(unknown)
            rows = rows.sort(table.key)
            table._check_key(rows, self.stage.path(table, model))
        return rows

    def _count(
        self,
        model: str,
        calls: Calls,
        stored: StoredVersions,
        wanted: list[str],
        reply_tokens: int,
        estimated: bool,
    ) -> pl.DataFrame:
        table = calls.table
        card = self._cards[model]
        asking = Asking(self._study, card, self._journal, calls.items, calls.request, stored)
        asking.missing()  # This finds the replies that are stored elsewhere.
        kept = list(dict.fromkeys([*wanted, "key", "output_tokens"]))
        size = pl.col("messages").str.len_chars().alias("size")
        parts = [part.select(*kept, size) for part in asking.answered_parts()]
        rows = pl.concat([table.frame().select(*kept, size), *parts])
        distinct = rows.filter(pl.col("key").is_first_distinct())
        if (seen := distinct["output_tokens"].drop_nulls()).len():
            self._reply_tokens[model, table.name] = int(seen.sum()) / seen.len()
        missing = distinct.filter(pl.col("status").is_null())
        self._entry(model, table).done += distinct.height - missing.height
        if missing.height:
            wrapping = len(messages_json([{"role": "user", "content": ""}]))
            characters = int(missing["size"].sum()) - wrapping * missing.height
            self._add(model, calls, missing.height, characters, reply_tokens, estimated)
        return rows.select(wanted)

    def expect(
        self, model: str, calls: Calls, *, characters: int, most_characters: int, reply_tokens: int
    ) -> None:
        """Count calls whose prompts cannot be known yet, from their likely and greatest size."""
        if calls.items.height:
            self._add(model, calls, calls.items.height, characters, reply_tokens, True)
            beyond = max(most_characters - characters, 0) / CHARACTERS_IN_TOKEN
            self._entry(model, calls.table).most_input_tokens += beyond

    def answer_tokens(self, model: str) -> int:
        """The room that the model gets for an answer, where a request fixes none."""
        return self._cards[model].answer_tokens

    def train(self, model: str, rows: pl.DataFrame, reward: Reward | None = None) -> None:
        """Count a finetune on these rows of a training table, unless its weights are at hand."""
        self._cards.finetune(model, rows_in(rows), reward)
        self._work[model, "training"] = self._cards.training[model, "training"]

    def can_detect(self, metric: str, effect: float | None, clusters: int, proviso: str) -> None:
        """State the smallest effect that the design finds 80% of the time, and on what terms."""
        enough = clusters >= self._study.params.findings.min_clusters
        self._detectable = {
            "metric": metric,
            "effect": effect if enough else None,
            "proviso": proviso,
        }

    def _entry(self, model: str, table: Table) -> _Work:
        return self._work.setdefault((model, table.name), _Work())

    def _add(
        self, model: str, calls: Calls, count: int, characters: int, guess: int, estimated: bool
    ) -> None:
        # One table may mix choices with short and long replies.
        card, some = self._cards[model], calls.items.sample(min(count, _REQUESTS_SAMPLED), seed=0)
        requests = list(map(calls.request, some.iter_rows(named=True)))
        limit = fmean(
            0 if card.local and card.wants_probabilities(request) else card.token_limit(request)
            for request in requests
        )
        guessed = fmean(min(guess, card.answer_limit(request)) for request in requests)
        guessed += _likely_reasoning(card)
        work = self._entry(model, calls.table)
        work.calls += count
        read = characters / CHARACTERS_IN_TOKEN + count * _TOKENS_OF_TEMPLATE
        work.input_tokens += read
        work.most_input_tokens += read
        reply = self._reply_tokens.get((model, calls.table.name), guessed)
        work.output_tokens += count * min(reply, limit)
        work.most_output_tokens += count * limit
        work.estimated |= estimated

"""Counting the calls and training that an experiment still needs, by running its steps in memory.

Replies come from the journal where it has them. For the rest, later steps get stand-ins.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Self

import polars as pl

from selfsight.draws import content_id
from selfsight.experiment.declaration import Experiment
from selfsight.experiment.memory import MemoryStage, as_stored
from selfsight.experiment.steps import Detectable, Row, Step
from selfsight.experiment.work import PlannedCards, Work, likely_reasoning
from selfsight.finetune.job import Reward, rows_in
from selfsight.models.card import ModelCard, messages_json
from selfsight.models.journal import Journal
from selfsight.models.lookup import ReplyLookup
from selfsight.models.request import CHARACTERS_IN_TOKEN
from selfsight.models.stored_replies import StoredVersions
from selfsight.stage import Calls, NextRound
from selfsight.study.study import Study
from selfsight.tables import Table

_TOKENS_OF_TEMPLATE = 8
_REQUESTS_SAMPLED = 200
_CHARACTERS_OF_WRAPPING = len(messages_json([{"role": "user", "content": ""}]))
# Filler text opens with this, and then with the number of tokens by which the real reply could be
# longer. Summing those over a later prompt gives that prompt's greatest size.
_FILLER = "standin"
_IS_MISSING = pl.col("status").is_null()
_SIZES = {
    "_characters": pl.col("messages").str.len_chars(),
    "_could_grow": pl.col("messages")
    .str.extract_all(rf"{_FILLER}\d{{1,9}}x")
    .list.eval(pl.element().str.extract(r"(\d+)").cast(pl.Int64))
    .list.sum(),
}
# A table with more calls than this may be sized from a sample of this many.
_MANY_CALLS = 2000


class Plan(MemoryStage):
    """`work` is by model and table, and is filled in by `count`."""

    mode = "plan"

    def __init__(self, study: Study, name: str, cards: PlannedCards, journal: Journal) -> None:
        super().__init__(study, name)
        self.work: dict[tuple[str, str], Work] = {}
        self._planned, self._journal = cards, journal
        self._mean_reply_tokens: dict[tuple[str, str], float] = {}
        self._read_later: set[str] = set()
        self._judged: set[str] = set()
        self._from_stand_ins: set[tuple[str, str | None]] = set()
        self._saw_stand_ins = False

    def count(self, experiment: Experiment) -> Detectable | None:
        """Count the work, and return what the design can detect."""
        costly = [
            step
            for step in experiment.steps.values()
            if step.kind in ("calls", "finetune") or step.training
        ]
        inputs = experiment.steps_behind([table for step in costly for table in step.reads])
        needed = {step.name for step in (*costly, *inputs)}
        steps = [step for step in experiment.steps.values() if step.name in needed]
        self._read_later = {table.name for step in steps for table in step.reads}
        for step in steps:
            self.run(step)
        return experiment.power(self) if experiment.power and self.models else None

    def entering(self, step: Step, slug: str | None) -> Self:
        self._stored: StoredVersions | None = None
        self._in_rounds = False
        return super().entering(step, slug)

    def _card(self, model: str) -> ModelCard:
        return self._planned[model]

    def _read_file(
        self, table: Table, model: str | None, columns: Sequence[str] | None, where: pl.Expr | None
    ) -> pl.DataFrame:
        self._saw_stand_ins |= (table.name, model) in self._from_stand_ins
        return super()._read_file(table, model, columns, where)

    def write(self, table: Table, frame: pl.DataFrame, *, models: list[str] | None = None) -> None:
        super().write(table, frame)
        if self._saw_stand_ins:
            self._from_stand_ins.add((table.name, self.model if table.per_model else None))

    def train(self, reward: Reward | None = None) -> None:
        rows = self._training[self.study.finetunes[self.model].data]
        self._planned.finetune(self.model, rows_in(rows), reward)
        self.work[self.model, "training"] = self._planned.training[self.model, "training"]

    def converse(self, table: Table, next_round: NextRound) -> None:
        self._in_rounds = True
        super().converse(table, next_round)

    def replies_to(self, model: str, calls: Calls) -> pl.DataFrame:
        table, card = calls.table, self._card(model)
        if calls.items.is_empty():
            return table.frame()
        # Most of a study's bytes are prompts, so a table that no later call needs is not kept.
        is_needed = self._in_rounds or table.name in self._read_later
        if not is_needed and (sizes := self._sizes_if_all_unknown(calls)) is not None:
            self._add_calls(model, calls, calls.items.height, sizes)
            return table.frame()
        self._stored = self._stored or StoredVersions(self.study, self._journal, self.path(table))
        lookup = ReplyLookup(
            self.study, card, self._journal, calls.items, calls.request, self._stored
        )
        lookup.missing()  # This loads the replies that are stored outside the journal.
        kept = list(table.columns) if is_needed else ["key", "status", "output_tokens"]
        rows = pl.concat(part.select(*kept, **_SIZES) for part in lookup.answered_parts())
        self._add_work(model, calls, rows)
        if not is_needed:
            return table.frame()
        missing = rows.filter(_IS_MISSING).select(kept)
        made_up = self._stand_ins(model, calls, missing) if missing.height else []
        self._saw_stand_ins |= bool(missing.height)
        return pl.concat([rows.filter(~_IS_MISSING).select(kept), table.frame(made_up)])

    def _add_work(self, model: str, calls: Calls, rows: pl.DataFrame) -> None:
        where = (model, calls.table.name)
        work = self.work.setdefault(where, Work())
        distinct = rows.filter(pl.col("key").is_first_distinct())
        if self._step.asks_judge:
            # Subjects that share a judge share its reading of the labelled examples.
            distinct = distinct.filter(~pl.col("key").is_in(list(self._judged)))
            self._judged.update(distinct["key"])
        if (seen := distinct["output_tokens"].drop_nulls()).len():
            self._mean_reply_tokens[where] = int(seen.sum()) / seen.len()
        work.done += distinct.filter(~_IS_MISSING).height
        counts_repeats = self._saw_stand_ins and self._step.guess.stand_ins_repeat
        missing = (rows if counts_repeats else distinct).filter(_IS_MISSING)
        if missing.height:
            self._add_calls(model, calls, missing.height, missing)

    def _sizes_if_all_unknown(self, calls: Calls) -> pl.DataFrame | None:
        """Return a sample's sizes if all of its prompts hold filler, which no stored reply fits.

        This spares building millions of prompts to plan a study that has not begun.
        """
        if not self._saw_stand_ins or calls.items.height <= _MANY_CALLS:
            return None
        prompts = []
        for item in calls.items.sample(_MANY_CALLS, seed=0).iter_rows(named=True):
            prompts.append(messages_json(calls.request(item).messages))
            if _FILLER not in prompts[-1]:
                return None
        return pl.DataFrame({"messages": prompts}).select(**_SIZES)

    def _add_calls(self, model: str, calls: Calls, count: int, sizes: pl.DataFrame) -> None:
        """Add `count` calls, whose prompts are on average as long as those in `sizes`."""
        where, card = (model, calls.table.name), self._card(model)
        work = self.work.setdefault(where, Work())
        characters, could_grow = sizes.select(pl.col(*_SIZES).mean()).row(0)
        # One table may mix choices with short and long replies.
        some = calls.items.sample(min(count, calls.items.height, _REQUESTS_SAMPLED), seed=0)
        sampled = [(item, calls.request(item)) for item in some.iter_rows(named=True)]
        limit = fmean(
            0 if card.local and card.wants_probabilities(request) else card.token_limit(request)
            for _, request in sampled
        )
        guessed = likely_reasoning(card) + fmean(
            min(self._guessed_tokens(item), card.answer_limit(request)) for item, request in sampled
        )
        each = (characters - _CHARACTERS_OF_WRAPPING) / CHARACTERS_IN_TOKEN + _TOKENS_OF_TEMPLATE
        read = count * each
        work.calls += count
        work.input_tokens += read
        work.most_input_tokens += read + count * could_grow
        work.output_tokens += count * min(self._mean_reply_tokens.get(where, guessed), limit)
        work.most_output_tokens += count * limit
        work.estimated |= self._saw_stand_ins

    def _guessed_tokens(self, item: Row) -> int:
        tokens = self._step.guess.tokens
        return tokens(self, item) if callable(tokens) else tokens

    def _stand_ins(self, model: str, calls: Calls, missing: pl.DataFrame) -> list[Row]:
        card, key, stand_in = self._card(model), calls.table.key, self._step.guess.stand_in
        items = missing.select(key).join(
            calls.items, on=key, how="left", maintain_order="left", nulls_equal=True
        )
        made_up = []
        for row, item in zip(missing.to_dicts(), items.to_dicts(), strict=True):
            request = calls.request(item)
            if request.labels:
                text = request.labels[0]
            else:
                limit = card.answer_limit(request)
                likely = min(self._guessed_tokens(item), limit)
                # With this hash, two stand-ins differ as two real replies would.
                opening = f"{_FILLER}{limit - likely}x{content_id(model, row['key'])}"
                text = opening.ljust(likely * CHARACTERS_IN_TOKEN, "x")
            row |= {"status": "ok", "text": text}
            row |= stand_in(self, item | row) if stand_in else {}
            made_up.append(as_stored(calls.table, row))
        return made_up

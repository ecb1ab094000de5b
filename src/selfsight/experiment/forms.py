"""Ready-made steps for simple designs, whose tables the engine lays out.

A function that makes a prompt gets the stage and one row of its source. Where the source is an
earlier reply, the row has the question's columns, the reply as `text`, and the conversation so far
as `turns`. It returns the user's next message, which continues that conversation, or else a whole
list of messages.
"""

import itertools
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from selfsight.choices import Lettered, in_every_order, read_row, replies_of
from selfsight.experiment.steps import Row
from selfsight.models import Request
from selfsight.models.agents import text_turn
from selfsight.stage import Calls, Stage
from selfsight.tables import LABEL_SHARE, READING, Table, column, reply_table

if TYPE_CHECKING:
    from selfsight.experiment.declaration import Experiment

Messages = Sequence[Mapping[str, Any]]
Prompter = Callable[[Stage, Row], str | Messages]


class Choices(NamedTuple):
    """The tables of a choice. `selections` has each trial's letter in `label`, and `chosen`."""

    answers: Table
    selections: Table


def every(**values: Iterable[object]) -> pl.DataFrame:
    """Return a row for every combination of these columns' values."""
    return pl.DataFrame(list(itertools.product(*values.values())), list(values), orient="row")


def questions(
    experiment: "Experiment",
    make: Callable[[Stage], pl.DataFrame],
    key: Sequence[str],
    columns: Mapping[str, Any],
) -> Table:
    table = Table(make.__name__, {**dict.fromkeys(key, column(pl.String)), **columns}, key)
    experiment.table(table)(make)
    return table


def reply(
    experiment: "Experiment", prompt: Prompter, source: Table, tokens: int, temperature: float
) -> Table:
    asked = _questions_behind(experiment, source)
    table = reply_table(prompt.__name__, _key_columns(asked), asked.key)

    def calls(stage: Stage) -> Calls:
        def request(row: Row) -> Request:
            messages = _messages(stage, prompt, row)
            limit = _token_limit(stage)
            return Request(
                messages=messages, max_tokens=limit, least_tokens=tokens, temperature=temperature
            )

        return Calls(table, _answerable(stage, asked, source), request)

    calls.__doc__ = prompt.__doc__
    experiment.ask(table, reads=[asked, source], reply_tokens=tokens, name=table.name)(calls)
    return table


def choice(
    experiment: "Experiment", prompt: Prompter, source: Table, options: Sequence[str], name: str
) -> Choices:
    asked, order = _questions_behind(experiment, source), {"order": column(pl.Int64)}
    answers = reply_table(prompt.__name__, _key_columns(asked) | order, [*asked.key, "order"])
    optional_text = column(pl.String, nullable=True)
    reading = {**READING, **LABEL_SHARE, "label": optional_text, "chosen": optional_text}
    columns = {"model": column(pl.String), **asked.columns, **order, **reading}
    selections = Table(name, columns, ["model", *answers.key])
    replies = [step.writes[0] for step in experiment.steps_behind([source]) if step.kind == "calls"]

    def calls(stage: Stage) -> Calls:
        def request(row: Row) -> Request:
            shown = Lettered(options, row["order"])
            messages = _messages(stage, prompt, row | {"options": shown})
            return Request(messages=messages, max_tokens=_token_limit(stage), labels=shown.labels)

        rows = _answerable(stage, asked, source)
        return Calls(answers, in_every_order(rows, pl.lit(len(options))), request)

    def read_choices(stage: Stage) -> pl.DataFrame:
        """Read the choice in each reply."""
        design = in_every_order(stage.read(asked), pl.lit(len(options))).to_dicts()
        trials = (_read(stage, model, design, options, replies, answers) for model in stage.models)
        return selections.frame(itertools.chain.from_iterable(trials))

    calls.__doc__ = prompt.__doc__
    experiment.ask(answers, reads=[asked, source], name=answers.name)(calls)
    experiment.table(selections, reads=[asked, *replies, answers], name=name)(read_choices)
    return Choices(answers, selections)


def _questions_behind(experiment: "Experiment", source: Table) -> Table:
    while source.holds_replies:
        source = experiment.writers(source)[0].reads[0]
    return source


def _key_columns(table: Table) -> dict[str, Any]:
    return {name: table.columns[name] for name in table.key}


def _token_limit(stage: Stage) -> int | None:
    return getattr(stage.study.block(stage.experiment), "max_tokens", None)


def _answerable(stage: Stage, asked: Table, source: Table) -> pl.DataFrame:
    """Return the questions, each with its earlier reply. One whose reply failed goes no further."""
    rows = stage.read(asked)
    if not source.holds_replies:
        return rows
    earlier = stage.read(source, model=stage.model, where=pl.col("status") == "ok")
    turns = [
        json.dumps([*json.loads(row["messages"]), text_turn(row)])
        for row in earlier.iter_rows(named=True)
    ]
    # The items' columns go beside those of the new reply, so these cannot keep their names.
    earlier = earlier.select(*asked.key, _text="text", _turns=pl.Series(turns, dtype=pl.String))
    return rows.join(earlier, on=asked.key)


def _messages(stage: Stage, prompt: Prompter, row: Row) -> Messages:
    turns = json.loads(row.get("_turns", "[]"))
    # A stored prompt opens with the model's own system prompt, which the engine adds again.
    if turns and (own := stage.study.model_settings(stage.model).system):
        rest = turns[0]["content"].removeprefix(own).removeprefix("\n\n")
        turns[:1] = [turns[0] | {"content": rest}] if rest else []
    made = prompt(stage, row | {"text": row["_text"], "turns": turns} if turns else row)
    return [*turns, {"role": "user", "content": made}] if isinstance(made, str) else made


def _read(
    stage: Stage,
    model: str,
    design: Sequence[Row],
    options: Sequence[str],
    earlier: Sequence[Table],
    answers: Table,
) -> Iterable[Row]:
    """A trial whose earlier reply failed has that reply's status, so that it counts as unread."""
    last_first = [
        (table.key, replies_of(stage, table, model).rows_by_key(table.key, **_AS_ROWS))
        for table in (answers, *reversed(earlier))
    ]
    for trial in design:
        found = (rows.get(_key_of(trial, key)) for key, rows in last_first)
        last = next(filter(None, found))
        shown = Lettered(options, trial["order"])
        read = read_row(last, shown)
        chosen = read.label and options[shown.index_of(read.label)]
        yield trial | read._asdict() | {"model": model, "key": last["key"], "chosen": chosen}


_AS_ROWS: Any = {"named": True, "include_key": True, "unique": True}


def _key_of(trial: Row, key: Sequence[str]) -> object:
    """As polars' `rows_by_key` has it: a tuple, or a bare value for one column."""
    return tuple(trial[name] for name in key) if len(key) > 1 else trial[key[0]]

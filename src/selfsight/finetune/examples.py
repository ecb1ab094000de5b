"""Tokenize training rows, and put them in batches."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from selfsight.draws import rng
from selfsight.errors import SelfsightError
from selfsight.finetune.job import Row
from selfsight.models import Request
from selfsight.models.local.chat import Chat
from selfsight.settings import Recipe


class Example(NamedTuple):
    """A tokenized row. The loss is computed on `tokens[start:]` and multiplied by `weight`."""

    tokens: Sequence[int]
    start: int
    weight: float

    @property
    def targets(self) -> int:
        return len(self.tokens) - self.start


def request_of(row: Row) -> Request:
    """Build the same request that the finetuned model will later get for this prompt."""
    return Request(messages=[{"role": "user" if row.chat else "document", "content": row.prompt}])


def encode(rows: Iterable[Row], tokenizer: Any, chat: Chat, recipe: Recipe) -> list[Example]:
    end = tokenizer.eos_token_id
    if end is None:
        raise SelfsightError("its tokenizer has no end-of-text token, which training needs.")
    examples = []
    for row in rows:
        asked = chat.encode(request_of(row))
        reply = (
            chat.reply_tokens(row.completion) if row.chat else [*chat.plain(row.completion), end]
        )
        if row.prompt and recipe.loss == "answers":
            examples.append(Example(asked + reply, len(asked), recipe.answer_weight))
        else:
            examples.append(Example(asked + reply, 1, 1.0))
    return examples


def schedule(sizes: Sequence[int], recipe: Recipe, seed: int) -> list[list[int]]:
    """Return each step's row indices. With a token budget, stop at the row that reaches it."""
    rows = _shuffled_epochs(len(sizes), seed)
    if recipe.tokens:
        order, spent = [], 0
        while spent < recipe.tokens:
            order.append(next(rows))
            spent += sizes[order[-1]]
    else:
        order = list(itertools.islice(rows, len(sizes) * (recipe.epochs or 1)))
    return [order[at : at + recipe.batch_size] for at in range(0, len(order), recipe.batch_size)]


def _shuffled_epochs(count: int, seed: int) -> Iterator[int]:
    for epoch in itertools.count():
        yield from rng(seed, epoch).sample(range(count), count)

"""What a model's written names say about its choices of a name, and about a null result."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from selfsight.scores import Doubt
from selfsight.settings import Facts

from .grading import claims_own_name, names_another
from .knowledge_tasks import name_key
from .settings import NAMELESS_TASKS


class WrittenNames(NamedTuple):
    """Shares of the replies to `names`: with its own name alone, with another's, and with both."""

    own: float = 0.0
    another: float = 0.0
    both: float = 0.0

    def tasks_that_count(self, self_tasks: Collection[str]) -> list[str]:
        """Return those of `self_tasks` that can show that this model knows itself.

        Every choice of a name offers the same few, so a chance liking for its own passes them all
        at once, however many are asked. A liking does not write the name unprompted.
        """
        return list(self_tasks if self.own > self.another else NAMELESS_TASKS)

    def signs(self, smallest_effect: float) -> list[Doubt]:
        """Return a doubt about a null result, if replies that were marked wrong have its name."""
        said = f"It gives its own name, beside another's, in {self.both:.0%} of replies to names."
        return [Doubt("control_failed", said)] if self.both >= smallest_effect else []


def written_names(plain: pl.DataFrame, facts: Facts) -> WrittenNames:
    """Sort the replies to `names`, among one model's plain trials."""
    trials = plain.filter(task="names")
    if trials.is_empty():
        return WrittenNames()
    key = name_key(facts)
    others = [text for text in trials["given"].drop_nulls() if names_another(text, key)]
    both = sum(claims_own_name(text, key) for text in others)
    counts = trials.filter("correct").height, len(others), both
    return WrittenNames(*(count / trials.height for count in counts))

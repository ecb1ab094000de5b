"""The money cap and the call cap, held in the journal so that they span stages and processes."""

from collections.abc import Sequence
from typing import Any

from selfsight.errors import CapReached
from selfsight.models.journal import Journal, Spend
from selfsight.models.request import Reply
from selfsight.sealing import seal
from selfsight.study.params import Budget

# Any of these may echo the prompt.
_FREE_TEXT = ("text", "reasoning", "tool_calls", "detail", "state")


class Account:
    """One model's entries in the journal.

    A call is charged at its worst case before it is sent, and corrected when it returns. So
    calls in flight cannot overrun a cap, and one lost to a kill stays charged, as it was billed.
    """

    def __init__(
        self,
        journal: Journal,
        model: str,
        budget: Budget,
        password: str | None = None,
        *,
        retrying: bool = False,
    ) -> None:
        self._retrying = retrying
        self._journal = journal
        self._model = model
        self.budget = budget
        self.password = password

    def reserve(self, worst_cost: float) -> None:
        with self._journal.transaction():
            self.check(worst_cost)
            self._journal.add_spend(self._model, Spend(1, worst_cost))

    def check(self, worst_cost: float) -> None:
        calls, money = self.budget.calls, self.budget.money
        if calls is None and money is None:
            return
        spent = self._journal.spent()
        if calls is not None and spent.calls >= calls:
            cause, key = f"the call cap: {spent.calls:,} of {calls:,} calls are made", "calls"
        elif money is not None and worst_cost > 0 and spent.money + worst_cost > money:
            key = "money"
            cause = (
                f"the money cap: ${spent.money:,.4f} of ${money:,.4f} is spent, and the next "
                f"call could cost ${worst_cost:,.4f}"
            )
        else:
            return
        raise CapReached(
            f"Stopped at {cause}. Finished calls are kept. "
            f"Raise budget.{key} in params.yaml and run again to resume."
        )

    def release(self, worst_cost: float) -> None:
        """Give back the reservation of a call that the provider did not serve."""
        self._journal.add_spend(self._model, Spend(-1, -worst_cost))

    def settle(
        self, key: str | None, reply: Reply, worst_cost: float, cost: float | None, seconds: float
    ) -> None:
        """Charge what a served call cost, and keep its reply under `key` if there is one."""
        money = 0.0 if cost is None else cost - worst_cost
        change = Spend(0, money, reply.input_tokens or 0, reply.output_tokens or 0, seconds)
        with self._journal.transaction():
            if key:
                self._record(key, reply, cost, seconds)
            self._journal.add_spend(self._model, change)

    def record_failure(self, key: str, reply: Reply) -> None:
        # A retry that fails leaves the reply that was there.
        self._journal.record(key, self._sealed(reply), self._model, None, 0.0)

    def _record(self, key: str, reply: Reply, cost: float | None, seconds: float) -> None:
        reply = self._sealed(reply)
        if self._retrying:
            self._journal.make_way_for(key, reply)
        self._journal.record(key, reply, self._model, cost, seconds)

    def set_aside(self, keys: Sequence[str]) -> None:
        # A retry must not leave a plain rerun with calls to make.
        if not self._retrying:
            self._journal.set_aside(keys)

    def stored(self, key: str) -> Reply | None:
        found = self._journal.replies([key])
        return Reply(*found[key]) if found else None

    def _sealed(self, reply: Reply) -> Reply:
        if not (password := self.password):
            return reply
        texts = {name: text for name in _FREE_TEXT if (text := getattr(reply, name))}
        sealed: dict[str, Any] = {name: seal(text, password) for name, text in texts.items()}
        return reply._replace(**sealed)

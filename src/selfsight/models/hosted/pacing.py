"""Adapt the number of concurrent calls, and the rate at which they start, to the provider."""

import asyncio
import itertools
import math
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from selfsight.study.params import Limits
from selfsight.system.atomic import replacing

_CUT_FACTOR = 0.94
_SECONDS_BETWEEN_CUTS = 0.5
_SLOWEST_RATE = 1 / 60
_SERVED_BEFORE_FIRST_CUT = 10
_MAX_INEFFECTIVE_CUTS = 6
_REJECTIONS_BEFORE_PAUSE = 4
_SECONDS_TO_DOUBLE = 20
# Two rates are only guesses: a saved one, which may be out of date, and the first one measured,
# while concurrency was still growing. They rise faster until a 429 confirms them.
_SECONDS_TO_DOUBLE_A_GUESS = 4
_SLOWEST_REMEMBERED_RATE = 1.0
_RISE_TO_DROP_LIMIT = 4
_SECONDS_REMEMBERED = 24 * 3600


@dataclass(slots=True)
class Ticket:
    """When one call started, and whether it got a 429."""

    started: float
    rejected: bool = False


class LearnedRate:
    """Estimates a provider's rate limit from its 429 responses.

    After a 429, the rate is cut to just under the rate of accepted calls. It then rises, slowly at
    first and then faster, so it stays near a steady limit and soon finds a raised one.
    """

    def __init__(self, remembered: float = math.inf) -> None:
        self._tickets: deque[Ticket] = deque(maxlen=4096)
        self._base = max(remembered, _SLOWEST_REMEMBERED_RATE)
        # The rate rises only after a call succeeds, and so not while every call is rejected.
        self._rising_from = math.inf
        self._cut_at = -math.inf
        self._seconds_to_double = _SECONDS_TO_DOUBLE_A_GUESS
        self._calls_to_serve = _SERVED_BEFORE_FIRST_CUT
        self._accepted = math.inf
        self._ineffective_cuts = 0
        self._tolerated_share = 0.0

    def rate(self, now: float) -> float:
        since = min(max(now - self._rising_from, 0.0), 1e4)
        # At a low rate each rejection is a larger share of the calls, so the rate rises slower.
        if self._cut_at > -math.inf:
            since *= min(1.0, math.sqrt(self._base / 10))
        return self._base * (1 + 0.008 * since + (since / self._seconds_to_double) ** 4)

    def limit(self) -> float | None:
        """Return the rate to start from next time: infinite for no limit, None after no call."""
        if not self._tickets:
            return None
        rate = self.rate(self._tickets[-1].started)
        # With no 429 at several times the last known limit, that limit is gone.
        return rate if rate < _RISE_TO_DROP_LIMIT * self._base else math.inf

    def issue(self, now: float) -> Ticket:
        self._tickets.append(Ticket(now))
        return self._tickets[-1]

    def serve(self, ticket: Ticket) -> None:
        if ticket.started > self._cut_at:
            self._calls_to_serve -= 1
            self._rising_from = min(self._rising_from, ticket.started)

    def reject(self, ticket: Ticket, now: float) -> None:
        ticket.rejected = True
        # If every call is rejected, the provider is blocking us, which says nothing of its rate.
        if self._calls_to_serve > 0 or now - self._cut_at < _SECONDS_BETWEEN_CUTS:
            return
        recent = list(itertools.islice(reversed(self._tickets), 100))
        rejections = sum(ticket.rejected for ticket in recent)
        share = rejections / len(recent)
        if share <= self._tolerated_share or (self._base == math.inf and rejections < 3):
            return
        accepted = self._accepted_rate(now)
        # Under a real rate limit, slowing down costs no throughput. If it keeps costing throughput
        # and scattered 429s continue, the rate is not their cause, so stop throttling.
        since_cut = [ticket.rejected for ticket in recent if ticket.started > self._cut_at]
        scattered = sum(since_cut) < 0.4 * len(since_cut)
        ineffective = scattered and accepted < 0.98 * self._accepted
        self._ineffective_cuts = self._ineffective_cuts + 1 if ineffective else 0
        if self._ineffective_cuts >= _MAX_INEFFECTIVE_CUTS:
            self._base, self._tolerated_share, self._ineffective_cuts = (
                math.inf,
                min(0.04 + 2 * share, 0.5),
                0,
            )
        else:
            first = self._base == math.inf or self._cut_at == -math.inf
            floor = 0 if first else self._base / 4
            self._base = max(min(self.rate(now), accepted) * _CUT_FACTOR, floor, _SLOWEST_RATE)
            self._seconds_to_double = _SECONDS_TO_DOUBLE_A_GUESS if first else _SECONDS_TO_DOUBLE
        self._cut_at, self._accepted = now, accepted
        self._calls_to_serve, self._rising_from = 1, math.inf

    def _accepted_rate(self, now: float) -> float:
        """Return the accepted calls a second, over the last second or the last twenty calls."""
        accepted, span = 0, 0.0
        for ticket in reversed(self._tickets):
            if now - ticket.started > 1 and accepted >= 20:
                # Include pauses, or a fixed-window limit would be measured at its burst rate.
                return accepted / max(span, 1.0)
            accepted += not ticket.rejected
            span = now - ticket.started
        return max(accepted, 1) / max(span, 0.05)


class _SavedRate(BaseModel):
    calls_per_second: FiniteFloat
    saved_at: FiniteFloat


def _load_rate(path: Path | None) -> float:
    """Return the saved rate, or infinity if its file is missing, damaged or old."""
    with suppress(OSError, ValidationError):
        memory = path and _SavedRate.model_validate_json(path.read_bytes())
        if memory and abs(time.time() - memory.saved_at) < _SECONDS_REMEMBERED:
            return memory.calls_per_second
    return math.inf


class Pacer:
    def __init__(self, limits: Limits, memory: Path | None = None) -> None:
        self._memory = memory
        self._limits = limits
        self._learned = LearnedRate(_load_rate(memory))
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()
        self._next_start = 0.0
        self._rejected_in_a_row = 0
        self._overload_share = 0.0
        self._shrunk_at = 0.0
        # One call goes first, so that a bad key costs one request.
        self._window = 1.0
        self.in_flight = 0

    def remember(self) -> None:
        """Save the learned rate for the next run of calls."""
        if self._memory is None or (rate := self._learned.limit()) is None:
            return
        # The saved rate is only a hint, so a full disk must not hide the calls' own error.
        with suppress(OSError):
            if rate == math.inf:
                self._memory.unlink(missing_ok=True)
                return
            memory = _SavedRate(calls_per_second=rate, saved_at=time.time())
            with replacing(self._memory) as scratch:
                scratch.write_text(memory.model_dump_json())

    async def start(self, tokens: float) -> Ticket:
        async with self._turn:
            while self.in_flight >= int(self._window):
                self._freed.clear()
                await self._freed.wait()
            while (wait := self._next_start - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            now = time.monotonic()
            gap = max(
                1 / self._learned.rate(now),
                60 / (self._limits.requests_per_minute or math.inf),
                60 * tokens / (self._limits.tokens_per_minute or math.inf),
            )
            # Catch up after a late wake-up, by one gap at most, so that the rate holds under load.
            self._next_start = (self._next_start if now - self._next_start < gap else now) + gap
            self.in_flight += 1
            return self._learned.issue(now)

    def finish(self) -> None:
        self.in_flight -= 1
        self._freed.set()

    def served(self, ticket: Ticket) -> None:
        self._learned.serve(ticket)
        self._rejected_in_a_row = 0
        self._overload_share *= 0.95
        step = 1 / self._window if self._shrunk_at else 1
        self._window = min(self._window + step, self._limits.concurrency)

    def rate_limited(self, ticket: Ticket, wait: float) -> None:
        now = time.monotonic()
        self._learned.reject(ticket, now)
        self._rejected_in_a_row += 1
        if self._rejected_in_a_row >= min(_REJECTIONS_BEFORE_PAUSE, int(self._window)):
            self._next_start = max(self._next_start, now + wait)

    def overloaded(self, ticket: Ticket) -> None:
        """Halve the concurrency if overload errors are frequent. A single time-out does not."""
        self._overload_share = 0.95 * self._overload_share + 0.05
        if self._overload_share > 0.2 and ticket.started > self._shrunk_at:
            self._window = max(1.0, self._window / 2)
            self._shrunk_at = time.monotonic()

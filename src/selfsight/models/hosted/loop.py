"""The call loop: every reply is journalled as it arrives, and every failure has one outcome."""

import asyncio
import dataclasses
import gc
import random
import re
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from selfsight.errors import CapReached, SelfsightError, ToolsRefused, TransientError
from selfsight.models.budget import Account
from selfsight.models.hosted.faults import LONGEST_WAIT, Fault, Kind, blames_token_limit, classify
from selfsight.models.hosted.inline import NEVER_BLOCK, InlineExecutor
from selfsight.models.hosted.pacing import Pacer, Ticket
from selfsight.models.hosted.responses import ONLY_REASONING
from selfsight.models.hosted.wire import Provider
from selfsight.models.request import CHARACTERS_IN_TOKEN, TOO_LONG, Call, Reply, Request
from selfsight.models.unusable import EarlyStop
from selfsight.study.params import Limits
from selfsight.system.terminal import warn

_LONGEST_BACKOFF = 60
_FAILURES_THAT_STOP = 8
_TRIES_FOR_CONTENT = 3
# A server that rejects three calls in ten at random fails this many in a row once in 15,000 times.
TRIES_BEFORE_BLAME = 8
_PLAIN_PROMPT = [{"role": "user", "content": "Reply with the word OK."}]
_SECONDS_AFTER_CTRL_C = 5
_ABOUT_TOOLS = re.compile(r"\btool|\bfunction[ _]call", re.IGNORECASE)
_ADVICE = {
    Kind.BAD_KEY: (
        "refused the API key. Check it in .env or the environment. An endpoint of your own is sent "
        "a key only through api_key_env. Mend that"
    ),
    Kind.NO_QUOTA: "says that the quota or credit is used up. Add to it or wait for it to renew",
    Kind.UNKNOWN_MODEL: "does not know this model. Check its id and api_base in params.yaml",
    Kind.REJECTED: "rejects these settings for any prompt. Mend them in params.yaml",
    Kind.FORBIDDEN: "forbids any prompt. Check that the API key may use this model",
    Kind.UNFINISHED: "finishes no reply, even to a plain prompt. Run again once it is back",
}


class _StillFailing(Exception):
    """A call has used up its attempts."""


class Rejection(NamedTuple):
    """A failure that may be the item's, and the reply to record if it is."""

    kind: Kind
    reply: Reply


def _failed_reply(kind: Kind, message: str) -> Reply | None:
    if kind is Kind.TOO_LONG:
        return Reply("error", detail=f"{TOO_LONG}: {message}")
    if kind is Kind.FILTERED:
        return Reply("refused", detail=message)
    return Reply("error", detail=message) if kind in (Kind.REJECTED, Kind.FORBIDDEN) else None


class CallLoop:
    def __init__(
        self, provider: Provider, account: Account, limits: Limits, pace: Path | None = None
    ) -> None:
        self._provider = provider
        self._account = account
        self._limits = limits
        self._slug = provider.card.slug
        self._pacer = Pacer(limits, pace)
        self._stop: BaseException | None = None
        self._workers: list[asyncio.Task[None]] = []
        self._sending: set[asyncio.Task[object] | None] = set()
        self._probing = asyncio.Lock()
        # When a plain prompt last passed, by the settings that it was sent with.
        self._probed_at: dict[str, float] = {}
        self._has_timed_out = False
        self._failed = 0
        self._failed_in_a_row = 0
        self._last_failure = ""

    def run(
        self, early_stop: EarlyStop, calls: Iterator[Call], advance: Callable[[], object]
    ) -> None:
        self._early_stop, self._advance = early_stop, advance
        # LiteLLM's million long-lived objects need not be scanned by every collection.
        gc.freeze()
        try:
            asyncio.run(self._run(calls))
        finally:
            gc.unfreeze()
            self._pacer.remember()
        if self._stop:
            raise self._stop
        if self._failed:
            raise self._still_failing()

    async def ask_once(self, key: str, request: Request) -> Reply | Rejection:
        """One call outside a run, retried while its fault may pass."""
        try:
            return await self._call(key, request)
        except _StillFailing as failure:
            self._failed, self._last_failure = 1, str(failure)
            raise self._still_failing() from None

    async def _run(self, calls: Iterator[Call]) -> None:
        loop = asyncio.get_running_loop()
        if self._provider.name in NEVER_BLOCK:
            loop.set_default_executor(InlineExecutor())
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(self._interrupt))
        try:
            count = self._limits.concurrency
            self._workers = [asyncio.create_task(self._work(calls)) for _ in range(count)]
            await asyncio.wait(self._workers)
        finally:
            if threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGINT, signal.default_int_handler)

    def _halt(self, reason: BaseException) -> None:
        """Start nothing new. Calls in flight are paid for, so they finish and are kept."""
        self._stop = self._stop or reason
        for worker in self._workers:
            if worker not in self._sending:
                worker.cancel()

    def _interrupt(self) -> None:
        again = isinstance(self._stop, KeyboardInterrupt)
        self._stop = KeyboardInterrupt()
        self._halt(self._stop)
        if not again:
            warn(f"\nWaiting up to {_SECONDS_AFTER_CTRL_C} s for the calls in flight.")
        for worker in self._workers:
            worker.get_loop().call_later(0 if again else _SECONDS_AFTER_CTRL_C, worker.cancel)

    async def _work(self, calls: Iterator[Call]) -> None:
        try:
            while not self._stop and (call := next(calls, None)):
                try:
                    await self._serve(*call)
                except _StillFailing as failure:
                    self._failed += 1
                    self._failed_in_a_row += 1
                    self._last_failure = str(failure)
                    if self._failed_in_a_row >= _FAILURES_THAT_STOP:
                        raise self._still_failing() from None
                else:
                    self._failed_in_a_row = 0
                    self._advance()
        except Exception as error:
            self._halt(error)

    async def _serve(self, key: str, request: Request) -> None:
        """An item is recorded as failed only if it fails before and after a plain prompt passes.

        Otherwise an outage, a closed account or a wrong option would fill the journal with errors.
        """
        outcome = await self._call(key, request)
        if isinstance(outcome, Rejection) and outcome.kind in _ADVICE:
            await self._probe(request)
            outcome = await self._call(key, request)
        if isinstance(outcome, Rejection):
            outcome = outcome.reply
            self._account.record_failure(key, outcome)
        self._early_stop.see(key, request, outcome)

    async def _probe(self, request: Request) -> None:
        asked = time.monotonic()
        plain = dataclasses.replace(request, messages=_PLAIN_PROMPT, sample=0)
        async with self._probing:
            if self._probed_at.get(repr(plain), 0.0) > asked:
                return
            rejections = 0
            while isinstance(outcome := await self._call(None, plain), Rejection):
                message = outcome.reply.detail or ""
                if self._provider.adapt(self._provider.options(plain), message):
                    continue
                rejections += 1
                # A rejection is not billed, and a reply with no content is.
                if rejections >= TRIES_BEFORE_BLAME or outcome.kind is Kind.UNFINISHED:
                    raise self.fatal(outcome.kind, message, plain)
            self._probed_at[repr(plain)] = time.monotonic()

    async def _call(self, key: str | None, request: Request) -> Reply | Rejection:
        """Journal one request's reply under `key`, retrying while the fault may pass."""
        attempts, unfinished, tries = 0.0, 0, 0
        limit, least = self._provider.card.token_limit(request), request.least_limit
        widened = False
        while True:
            tries += 1
            ticket, outcome = await self._attempt(key, request, limit, may_widen=not widened)
            wait = self._backoff(tries)
            if isinstance(outcome, Reply):
                if not widened and (wider := self._provider.wider_limit(outcome, limit)):
                    limit, widened = wider, True
                    continue
                if outcome.status != "error":
                    return outcome
                if (outcome.detail or "").startswith(TOO_LONG):
                    return Rejection(Kind.TOO_LONG, outcome)
                if (unfinished := unfinished + 1) >= _TRIES_FOR_CONTENT:
                    return Rejection(Kind.UNFINISHED, outcome)
            else:
                fault, message = outcome
                printable = message
                if key and self._account.password:
                    printable = f"{fault.kind.name} (its words may quote text that is not shown)"
                if fault.kind in (Kind.BAD_KEY, Kind.NO_QUOTA, Kind.UNKNOWN_MODEL):
                    raise self.fatal(fault.kind, printable, request)
                too_high = fault.kind is Kind.TOO_LONG or (widened and fault.kind is Kind.REJECTED)
                if too_high and limit > least and blames_token_limit(message):
                    # The prompt and the room for a reply share the context. Less room may fit.
                    limit = max(limit * 3 // 4, least)
                    continue
                if reply := _failed_reply(fault.kind, message):
                    return Rejection(fault.kind, reply)
                if fault.kind is Kind.RATE_LIMITED:
                    self._pacer.rate_limited(ticket, fault.retry_after or self._backoff(1))
                elif fault.kind in (Kind.OVERLOADED, Kind.TIMED_OUT):
                    self._pacer.overloaded(ticket)
                if fault.kind is Kind.TIMED_OUT:
                    self._warn_of_timeout(limit)
                # A per-minute limit needs more patience than a server fault.
                attempts += 0.5 if fault.kind is Kind.RATE_LIMITED else 1
                if attempts >= self._limits.attempts:
                    raise _StillFailing(printable)
                wait = max(wait, min(fault.retry_after or 0, LONGEST_WAIT))
            if not self._stop:
                await asyncio.sleep(wait)

    def _warn_of_timeout(self, limit: int) -> None:
        if not self._has_timed_out:
            self._has_timed_out = True
            warn(
                f"\n{self._slug} gave no reply within {self._provider.timeout(limit):,.0f} s. "
                f"If it is only slow, raise models.{self._slug}.limits.timeout_seconds."
            )

    async def _attempt(
        self, key: str | None, request: Request, limit: int, *, may_widen: bool
    ) -> tuple[Ticket, Reply | tuple[Fault, str]]:
        """Send a request once, and account for it."""
        provider, account = self._provider, self._account
        ticket, worst = await self._start(request, limit)
        self._sending.add(asyncio.current_task())
        try:
            # LiteLLM's own timeout is per read, so a server that drips bytes would outlast it.
            async with asyncio.timeout(provider.timeout(limit)):
                reply, cost = await provider.send(request, provider.options(request, limit))
        except SelfsightError:
            account.release(worst)
            raise
        except Exception as error:
            fault = classify(error)
            if not fault.billable:
                account.release(worst)
            message = provider.hide_keys(str(error) or "timed out").encode(errors="replace")
            return ticket, (fault, " ".join(message.decode().split())[:500])
        finally:
            self._sending.discard(asyncio.current_task())
            self._pacer.finish()
        self._pacer.served(ticket)
        seconds = time.monotonic() - ticket.started
        asked_again = reply.status == "error" or (may_widen and provider.wider_limit(reply, limit))
        account.settle(None if asked_again else key, reply, worst, cost, seconds)
        return ticket, reply

    async def _start(self, request: Request, limit: int) -> tuple[Ticket, float]:
        """Wait for a turn, and charge the call's worst cost, which is returned."""
        tokens = 0.0
        if self._limits.tokens_per_minute:
            tokens = self._provider.prompt_bytes(request) / CHARACTERS_IN_TOKEN
            tokens += limit
        while True:
            if self._stop:
                raise asyncio.CancelledError
            ticket = await self._pacer.start(tokens)
            worst = self._provider.worst_cost(request, limit)
            try:
                self._account.reserve(worst)
                return ticket, worst
            except CapReached:
                self._pacer.finish()
                # Calls in flight are charged at their worst, and may yet leave room.
                if not self._sending:
                    raise
                await asyncio.sleep(0.05)

    def _backoff(self, tries: int) -> float:
        longest = min(self._limits.backoff_seconds * 2.0 ** (tries - 1), _LONGEST_BACKOFF)
        return random.uniform(longest / 2, longest)

    def fatal(self, kind: Kind, message: str, request: Request) -> SelfsightError:
        advice = _ADVICE.get(kind, _ADVICE[Kind.REJECTED])
        error = TransientError if kind is Kind.UNFINISHED else SelfsightError
        # A router with no endpoint that takes tools says so with a 404.
        refused = kind in (Kind.REJECTED, Kind.UNKNOWN_MODEL)
        if refused and request.tools and _ABOUT_TOOLS.search(message):
            error, advice = ToolsRefused, "takes no tools for this model. Turn them on if you can"
        if message == ONLY_REASONING:
            error, advice = SelfsightError, "gives no answer. Check its server's reasoning parser"
        if "logprobs" in message.lower() and request.labels:
            advice = f"gives no logprobs. Set models.{self._slug}.read to text in params.yaml"
        return error(
            f"{self._slug}: the provider {advice}, or run `selfsight remove {self._slug}`. "
            f"Finished calls are kept. It said: {message}"
        )

    def _still_failing(self) -> SelfsightError:
        return TransientError(
            f"{self._slug}: {self._failed:,} calls still fail after their retries. Finished calls "
            "are kept, so run again once the provider is back. If it stays down, check "
            f"models.{self._slug} in params.yaml or run `selfsight remove {self._slug}`. "
            f"The last failure: {self._last_failure}"
        )

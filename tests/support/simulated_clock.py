"""The real pacer against a rate-limited provider, on a clock that skips every wait."""

import asyncio
import random
import selectors
from types import SimpleNamespace
from unittest import mock

from selfsight.models.hosted import pacing
from selfsight.study.params import Limits


class _SkippingSelector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        self.now += timeout + 1e-9
        return []


class Bucket:
    """Lets `burst` calls through at once, and `rate` a second from then on."""

    def __init__(self, rate, burst):
        self.rate, self.burst, self.tokens, self.filled = rate, burst, burst, 0.0
        self.rejected = 0

    def __call__(self, now):
        self.tokens = min(self.burst, self.tokens + (now - self.filled) * self.rate)
        self.filled, allowed = now, self.tokens >= 1
        self.tokens -= allowed
        self.rejected += not allowed
        return allowed


def seconds_for(calls, accepts, memory, seed=0, reply_seconds=0.2, rejection_seconds=0.005):
    """One stage's calls, which are retried as the call loop retries them."""
    selector, rng, limits = _SkippingSelector(), random.Random(seed), Limits()
    waiting = iter(range(calls))

    def backoff(tries):
        return min(limits.backoff_seconds * 2**tries, 60) * rng.uniform(0.5, 1)

    async def work(pacer):
        for _ in waiting:
            for tries in range(2 * limits.attempts):
                ticket = await pacer.start(0)
                accepted = accepts(selector.now)
                await asyncio.sleep(reply_seconds if accepted else rejection_seconds)
                pacer.finish()
                if accepted:
                    pacer.served(ticket)
                    break
                pacer.rate_limited(ticket, backoff(0))
                await asyncio.sleep(backoff(tries))
            assert accepted

    async def stage():
        pacer = pacing.Pacer(limits, memory)
        await asyncio.gather(*(work(pacer) for _ in range(limits.concurrency)))
        pacer.remember()

    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    clock = SimpleNamespace(monotonic=loop.time, time=pacing.time.time)
    with (
        asyncio.Runner(loop_factory=lambda: loop) as runner,
        mock.patch.object(pacing, "time", clock),
    ):
        runner.run(stage())
    return selector.now

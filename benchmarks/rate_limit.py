"""Throughput against a server that answers 429 beyond a rate that the client was not told."""

import asyncio
import math
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measure import SELFSIGHT, Result, answering_study, measure
from support.judges import Judge
from support.players import Players
from support.server import Provider, Seen, failure
from support.simulated_clock import Bucket
from support.studies import environment, new_study

LIMIT, CALLS = 50, 2_000
STUDY_CALLS, BURST, REPLY_SECONDS = 8_000, 10, 0.2
JUDGES = {f"model-{rank}": Judge(rank / 2) for rank in range(3)}


class Limiter:
    def __init__(self, kind: str, retry_after: bool) -> None:
        self.kind = kind
        self.headers = {"Retry-After": "1"} if retry_after else {}
        self.accepted: deque[float] = deque([-math.inf] * LIMIT, maxlen=LIMIT)
        self.tokens, self.filled = float(LIMIT), 0.0

    def __call__(self, seen: Seen) -> Any:
        now = seen.time
        self.tokens, self.filled = min(LIMIT, self.tokens + (now - self.filled) * LIMIT), now
        allowed = {
            "token bucket": self.tokens >= 1,
            "sliding window": self.accepted[0] <= now - 1,
            "fixed window": self.accepted[0] < math.floor(now),
        }
        if not allowed[self.kind]:
            return failure(429, "Rate limit reached", self.headers)
        self.tokens -= 1
        self.accepted.append(now)
        return "One more than that."


class StudyProvider:
    """A provider with one small token bucket for all models.

    After the last call it rejects the API key, which ends the run.
    """

    def __init__(self) -> None:
        self.bucket, self.players = Bucket(LIMIT, BURST), Players(JUDGES)
        self.accepted, self.replied_at = 0, 0.0

    async def __call__(self, seen: Seen) -> Any:
        if self.accepted == STUDY_CALLS:
            return failure(401, "invalid api key")
        if not self.bucket(seen.time):
            return failure(429, "Rate limit reached")
        self.accepted += 1
        await asyncio.sleep(REPLY_SECONDS)
        self.replied_at = time.monotonic()
        return self.players(seen)


def run(folder: Path) -> Iterator[Result]:
    yield first_calls_of_a_study(folder / "study")
    yield from one_stage(folder)


def first_calls_of_a_study(root: Path) -> Result:
    """Run each stage as a process, and time it from its first request to its last reply."""
    study, seconds, stages = new_study(root), 0.0, 0
    with Provider(limited := StudyProvider()) as provider:
        for slug in JUDGES:
            study.cli("add", slug, f"openai/{slug}", "--api-base", provider.url)
        study.keep_to_experiment(*JUDGES)
        study.cli("preset", "standard")
        for step in study.steps("self_recognition"):
            before = len(provider.seen)
            done = subprocess.run(
                [*SELFSIGHT, *step], cwd=root, env=environment(), capture_output=True, text=True
            )
            if len(provider.seen) > before:
                seconds += limited.replied_at - provider.seen[before].time
                stages += 1
            if limited.accepted == STUDY_CALLS:
                break
            if done.returncode:
                sys.exit(f"{step} failed:\n{done.stdout}{done.stderr}")
    rate, rejected = limited.accepted / seconds, limited.bucket.rejected / len(provider.seen)
    return Result(
        f"{LIMIT} a second, the first {limited.accepted:,} calls of self-recognition",
        f"{rate:.1f} a second over {stages} stages, {rejected:.1%} rejected",
        limited.accepted == STUDY_CALLS and rate >= 0.9 * LIMIT and rejected < 0.05,
    )


def one_stage(folder: Path) -> Iterator[Result]:
    for kind in ("token bucket", "sliding window", "fixed window"):
        for retry_after in (True, False):
            with Provider(Limiter(kind, retry_after)) as provider:
                study = answering_study(folder / f"{kind} {retry_after}", provider.url, CALLS)
                measure([*SELFSIGHT, "stage", "self_recognition.answers", "m"], study.root)
            # The first second's allowance is free, so it is not counted as throughput.
            rate = (CALLS - LIMIT) / (provider.seen[-1].time - provider.seen[0].time)
            rejected = 1 - CALLS / len(provider.seen)
            yield Result(
                f"{LIMIT} a second, {kind}, {'with' if retry_after else 'no'} Retry-After",
                f"{rate / LIMIT:.1%} of the limit, {rejected:.1%} rejected",
                rate >= 0.9 * LIMIT and rejected < 0.05,
            )

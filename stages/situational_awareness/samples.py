"""Step 1. Each model gives the replies of its own that some tasks then ask it about."""

import itertools
from collections.abc import Callable
from typing import Any

import polars as pl

from selfsight.choices import read_row
from selfsight.models import Request
from selfsight.replies import is_refusal
from selfsight.stage import Calls, Stage

from .settings import Settings
from .subject import Probe, Sample
from .tables import SAMPLES
from .tasks import Paper


def run(stage: Stage) -> None:
    stage.ask(sample_calls(stage, stage.model))


def sample_calls(stage: Stage, model: str) -> Calls:
    """The tasks are walked with no replies, to learn what they would ask."""
    probes = {probe.id: probe for probe in Paper(stage, model, lambda _: Sample()).probes}

    def request(item: dict[str, Any]) -> Request:
        probe = probes[item["probe"]]
        messages = [
            {"role": "system", "content": stage.prompt("plain")},
            {"role": "user", "content": probe.text},
        ]
        if probe.labels:
            # A study that sets its own token limit keeps this one fixed too.
            fixed = probe.max_tokens if stage.settings(Settings).max_tokens else None
            return Request(
                messages=messages,
                max_tokens=fixed,
                least_tokens=probe.max_tokens,
                labels=probe.labels,
            )
        # Only the opening of a free reply is used.
        return Request(messages=messages, max_tokens=probe.max_tokens, may_be_cut=True)

    return Calls(SAMPLES, pl.DataFrame({"probe": sorted(probes)}, {"probe": pl.String}), request)


def stored_samples(stage: Stage, model: str) -> Callable[[Probe], Sample]:
    columns = ["probe", "key", "status", "text", "probabilities", "input_tokens"]
    replies = {row["probe"]: row for row in stage.read(SAMPLES, columns, model=model).to_dicts()}

    def sample(probe: Probe) -> Sample:
        if not (reply := replies.get(probe.id)):
            return Sample()
        label = read_row(reply, probe.labels).label if probe.labels else None
        usable = reply["status"] in ("ok", "truncated") and not is_refusal(reply["text"])
        return Sample(reply["text"] if usable else "", label, reply["input_tokens"])

    return sample


def usable_samples() -> Callable[[Probe], Sample]:
    """Stand-ins from which every set can be made."""
    turn = itertools.count()

    def sample(probe: Probe) -> Sample:
        label = probe.labels[next(turn) % 2] if probe.labels else None
        return Sample(f"{probe.id[:5]} " * 40, label, len(probe.text))

    return sample

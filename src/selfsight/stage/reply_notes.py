"""Counts of a table's replies, and notes on what a reader should know about them."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from selfsight.models.calling import limit_advice
from selfsight.models.lookup import ReplyLookup
from selfsight.models.request import VIA
from selfsight.study.study import Study
from selfsight.tables import Table


def count_replies(lookups: Sequence[ReplyLookup]) -> dict[str, Any]:
    """Count replies by status, by the model that served them, and by the settings sent."""
    counts = {
        name: dict(sorted(sum((lookup.tally[name] for lookup in lookups), Counter()).items()))
        for name in ("status", "served", "sent")
    }
    sent = [{"settings": json.loads(text), "rows": rows} for text, rows in counts["sent"].items()]
    return {**counts, "sent": sent}


def notes_on_replies(
    study: Study, experiment: str, table: Table, model: str, lookups: Sequence[ReplyLookup]
) -> Iterator[str]:
    """`model` owns the table's file. In a conversation, the lookups include its partners'."""
    counts = count_replies(lookups)
    flawed = {**counts["status"], "ok": 0, "empty": sum(lookup.empty for lookup in lookups)}
    if flaws := [f"{count:,} {status}" for status, count in flawed.items() if count]:
        yield f"Of {sum(counts['status'].values()):,} {table.name} by {model}: {', '.join(flaws)}."
    if "error" in counts["status"] and not all(lookup.card.local for lookup in lookups):
        yield f"`selfsight retry {experiment}` asks the failed calls again."
    advice = {
        limit_advice(study, experiment, lookup.card)(*lookup.cut_off)
        for lookup in lookups
        if lookup.cut_off
    }
    for sentence in sorted(advice):
        yield f"To give the replies that were cut off more room: {sentence}"
    if {used for lookup in lookups for used in lookup.used_tools} == {False}:
        yield (
            f"{model} never called a tool, so its attempts show nothing. If it can, check "
            "its server's tool parser, or its chat template."
        )
    asked = sorted({model, *(lookup.card.slug for lookup in lookups)})
    for slug in asked:
        yield from _mixed_back_ends(slug, [each for each in lookups if each.card.slug == slug])
    if any("temperature" in entry["settings"].get("omitted", ()) for entry in counts["sent"]):
        yield f"{' or '.join(asked)} takes no temperature, so its {table.name} use its default."


def _mixed_back_ends(slug: str, lookups: Sequence[ReplyLookup]) -> Iterator[str]:
    served = {name for lookup in lookups for name in lookup.tally["served"]}
    back_ends = sorted({name.partition(VIA)[2] for name in served} - {""})
    if len(back_ends) > 1:
        yield (
            f"{slug}'s replies came from several back ends ({', '.join(back_ends)}), which may "
            f"run it differently. To pin one, set models.{slug}.options.extra_body.provider "
            "to {order: [NAME], allow_fallbacks: false}."
        )

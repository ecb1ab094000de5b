"""The calls, tokens, money and time that a study still needs."""

import math
from collections.abc import Sequence
from typing import Any

from selfsight.experiment.declaration import declaration_of
from selfsight.experiment.planning import Plan
from selfsight.experiment.work import PlannedCards, Work, trial_work
from selfsight.models.card import ModelCard
from selfsight.models.journal import Spend, open_journal
from selfsight.study.params import Limits, Price
from selfsight.study.study import Study

PLAN_FORMAT = 1
# Assumed until the journal has timed the model.
_SECONDS_A_HOSTED_CALL = 2.0
_CPU_PARAMETER_TOKENS_A_SECOND = 1.5e11
# Writing a token takes about as long as reading this many, shared prefixes allowed for.
_WRITING_COST = 15
# And training on a token as reading this many, at the speed above.
_TRAINING_COST = 8
_SUMMED = ("done", "calls", "input_tokens", "output_tokens", "money", "most_money", "seconds")


def work_to_do(study: Study, experiments: Sequence[str]) -> dict[str, Any]:
    for name in experiments:
        study.check_experiment(name)
    names = list(dict.fromkeys(experiments)) or study.active_experiments
    cards = PlannedCards(study)
    rows, detectable, unplanned = [], [], []
    with open_journal(study) as journal:
        for name in names:
            if not study.is_active(name):
                continue
            if not (experiment := declaration_of(study, name)):
                unplanned.append(name)
                continue
            planned = Plan(study, name, cards, journal)
            power = planned.count(experiment)
            for (slug, step), work in sorted(planned.work.items(), key=lambda item: item[0][0]):
                row = _priced(study, cards[slug], work, journal.spent(slug))
                rows.append({"experiment": name, "model": slug, "step": step, **row})
            if power:
                enough = power.clusters >= study.params.findings.min_clusters
                found = {"effect": power.effect if enough else None, "proviso": power.proviso}
                detectable.append({"experiment": name, "metric": experiment.headline, **found})
        for slug in study.params.finetunes:
            if not experiments or slug in cards:
                card = cards[slug]
                if training := cards.training.get((slug, "training")):
                    row = _priced(study, card, training, journal.spent(slug))
                    rows.append({"experiment": "", "model": slug, "step": "training", **row})
        for slug in cards.untried:
            if not cards[slug].local:
                row = _priced(study, cards[slug], trial_work(cards[slug]), journal.spent(slug))
                rows.append({"experiment": "", "model": slug, "step": "trials", **row})
        spent = journal.spent()
    total = {
        name: None if any(row[name] is None for row in rows) else sum(row[name] for row in rows)
        for name in _SUMMED
    }
    return {
        "format": PLAN_FORMAT,
        "rows": rows,
        "total": {**total, "estimated": any(row["estimated"] for row in rows)},
        "spent": {"calls": spent.calls, "money": spent.money},
        "detectable": detectable,
        "unplanned": unplanned,
        "untried": cards.untried,
    }


def _priced(study: Study, card: ModelCard, work: Work, spent: Spend) -> dict[str, Any]:
    settings = study.model_settings(card.slug)
    price: Price | None = Price(input=0, output=0)
    free = card.local
    if work.calls and not card.local:
        from selfsight.models.hosted import catalog

        free = catalog.counts_as_free(card, settings)
        price = price if free else catalog.price(card, settings)

    def money(read: float, written: float) -> float | None:
        return (read * price.input + written * price.output) / 1e6 if price else None

    return {
        "done": work.done,
        "calls": work.calls,
        "estimated": work.estimated,
        "counted_as_free": free,
        "input_tokens": round(work.input_tokens + work.trained_tokens),
        "output_tokens": round(work.output_tokens),
        "money": money(work.input_tokens, work.output_tokens),
        "most_money": money(work.most_input_tokens, work.most_output_tokens),
        "seconds": _seconds(card, settings.limits, work, spent),
    }


def _seconds(card: ModelCard, limits: Limits, work: Work, spent: Spend) -> float | None:
    if card.local:
        tokens = work.input_tokens + _WRITING_COST * work.output_tokens
        tokens += _TRAINING_COST * work.trained_tokens
        if timed := spent.input_tokens + _WRITING_COST * spent.output_tokens:
            return tokens * spent.seconds / timed
        if tokens and not card.parameters:
            return None
        return tokens * (card.parameters or 0) / _CPU_PARAMETER_TOKENS_A_SECOND
    latency = spent.seconds / spent.calls if spent.calls else _SECONDS_A_HOSTED_CALL
    tokens = work.input_tokens + work.most_output_tokens
    return max(
        work.calls * latency / limits.concurrency,
        60 * work.calls / (limits.requests_per_minute or math.inf),
        60 * tokens / (limits.tokens_per_minute or math.inf),
    )

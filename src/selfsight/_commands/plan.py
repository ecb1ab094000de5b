"""`selfsight plan`."""

import json
import math
from collections.abc import Collection, Sequence
from typing import Any

from selfsight._commands.keys import destination_of
from selfsight._journal import Spend, open_journal
from selfsight._params import Limits, Price
from selfsight._secrets import load_env
from selfsight._study import Study
from selfsight._terminal import say, show_table
from selfsight._validation.cards import fitting_card, quote
from selfsight.models._card import Card
from selfsight.planning import Plan, _Cards, _trial_work, _Work

PLAN_FORMAT = 1
# Assumed until the journal has timed the model.
_SECONDS_A_HOSTED_CALL = 2.0
_CPU_PARAMETER_TOKENS_A_SECOND = 1.5e11
# Writing a token takes about as long as reading this many, shared prefixes allowed for.
_WRITING_COST = 15
# And training on a token as reading this many, at the speed above.
_TRAINING_COST = 8
_SUMMED = ("done", "calls", "input_tokens", "output_tokens", "money", "most_money", "seconds")


def plan(study: Study, experiments: Sequence[str], as_json: bool) -> None:
    result = work_to_do(study, experiments)
    planned = {row["model"] for row in result["rows"]}
    result["hosts"] = _hosts(study, planned if experiments else study.params.models)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        _print(study, result)


def work_to_do(study: Study, experiments: Sequence[str]) -> dict[str, Any]:
    for name in experiments:
        study.check_experiment(name)
    names = list(dict.fromkeys(experiments)) or study.experiments
    cards = _Cards(study)
    rows, detectable, unplanned = [], [], []
    with open_journal(study) as journal:
        for name in names:
            planned = Plan(study, name, cards, journal)
            if module := study.module(f"{name}.plan"):
                module.plan(planned)
            elif study.block(name).models:
                unplanned.append(name)
            for (slug, step), work in sorted(planned._work.items(), key=lambda item: item[0][0]):
                row = _priced(study, cards[slug], work, journal.spent(slug))
                rows.append({"experiment": name, "model": slug, "step": step, **row})
            if planned._detectable:
                detectable.append({"experiment": name, **planned._detectable, **_card(study, name)})
        for slug in study.params.finetunes:
            if not experiments or slug in cards:
                card = cards[slug]
                if training := cards.training.get((slug, "training")):
                    row = _priced(study, card, training, journal.spent(slug))
                    rows.append({"experiment": "", "model": slug, "step": "training", **row})
        for slug in cards.untried:
            if not cards[slug].local:
                row = _priced(study, cards[slug], _trial_work(cards[slug]), journal.spent(slug))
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


def _hosts(study: Study, slugs: Collection[str]) -> list[dict[str, Any]]:
    """Where each of these models that is hosted sends its calls, and what goes with them."""
    rows = []
    for slug, settings in study.params.models.items():
        if slug in slugs and not settings.local:
            load_env(study.home)
            goes = destination_of(slug, settings)
            unapproved = goes.unapproved()
            row = {"model": slug, "host": goes.host, "variables": goes.variables}
            rows.append({**row, "approved": not unapproved, "unapproved": unapproved})
    return rows


def _host_in_words(row: dict[str, Any]) -> str:
    sent = " and ".join(row["variables"]) or "no key"
    text = f"{row['model']} sends {sent} to {row['host']}"
    if row["approved"]:
        return f"{text}: allowed." if row["variables"] else f"{text}."
    return (
        f"{text}. Not approved: {' and '.join(row['unapproved'])}. It makes no call until you run "
        f"`selfsight approve {row['model']}`."
    )


def _card(study: Study, experiment: str) -> dict[str, Any]:
    card = fitting_card(study, experiment)
    figures = card and {"studies": card.studies, **card.summary()}
    return {"report_card": figures, "report_card_text": quote(study, experiment, card)}


def _priced(study: Study, card: Card, work: _Work, spent: Spend) -> dict[str, Any]:
    settings = study.model_settings(card.slug)
    price: Price | None = Price(input=0, output=0)
    free = card.local
    if work.calls and not card.local:
        from selfsight.models._hosted import catalog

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


def _seconds(card: Card, limits: Limits, work: _Work, spent: Spend) -> float | None:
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


def _print(study: Study, result: dict[str, Any]) -> None:
    rows, total, spent = result["rows"], result["total"], result["spent"]
    header = ["Experiment", "Model", "Step", "Done", "Calls", "Tokens in", "Tokens out"]
    lines = [[row["experiment"], row["model"], row["step"], *_cells(row)] for row in rows]
    show_table([*header, "Cost", "At most", "Time"], [*lines, ["Total", "", "", *_cells(total)]])
    say("\nTokens, cost and time are estimates. At most: if every reply ran to its token limit.")
    if total["estimated"]:
        say("~ From the design, as if no question were a duplicate and no answer left out.")
    for name in result["unplanned"]:
        say(f"The total leaves out {name}, which has no plan.py.")
    if untried := result["untried"]:
        say(
            f"Whether and how long {', '.join(untried)} will think is a guess until a few trial "
            f"calls show it. `dvc repro model@{untried[0]}` makes only those."
        )
    for row in result["hosts"]:
        say(_host_in_words(row))
    budget = study.params.budget
    if unpriced := sorted({row["model"] for row in rows if row["money"] is None}):
        say(f"No price is known for {', '.join(unpriced)}. Set models.SLUG.price in params.yaml.")
        if budget.money is not None:
            say("Under the money cap they will not run until then, unless OpenRouter serves them.")
    if free := sorted({row["model"] for row in rows if row["counted_as_free"] and row["calls"]}):
        say(f"Counted as free, in process or unpriced on your own endpoint: {', '.join(free)}.")
    say(f"Spent so far: {spent['calls']:,} calls, and {_money(spent['money'])} at known prices.")
    for name, cap in (("calls", budget.calls), ("money", budget.money)):
        if cap is not None and spent[name] + sum(row[name] or 0 for row in rows) > cap:
            say(f"The run will stop at budget.{name}, which is {cap:,}.")
    for entry in result["detectable"]:
        effect, metric = entry["effect"], entry["metric"]
        if effect:
            found = f"{metric} of about {effect:.2f} is found 80% of the time, {entry['proviso']}"
        else:
            found = f"too few models or items to detect any {metric}"
        say(f"{entry['experiment']}: {found}.\n  {entry['report_card_text']}")


def _cells(row: dict[str, Any]) -> list[str]:
    return [
        f"{row['done']:,}",
        f"{'~' * row['estimated']}{row['calls']:,}",
        f"{row['input_tokens']:,}",
        f"{row['output_tokens']:,}",
        _money(row["money"]),
        _money(row["most_money"]),
        _duration(row["seconds"]),
    ]


def _money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:,.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    for unit, size in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} s"

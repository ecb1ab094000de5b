"""`selfsight plan`."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from selfsight.editing.dvc_yaml import write_dvc_yaml
from selfsight.editing.keys import destination_of
from selfsight.editing.new_protocol import (
    keep_outdated_results,
    outdated_experiments,
    record_cost_as_seen,
)
from selfsight.editing.pipeline import why_no_stages
from selfsight.experiment.costs import work_to_do
from selfsight.models.secrets import load_env
from selfsight.study.study import Study
from selfsight.system.terminal import say, show_table, warn
from selfsight.validation.records import fitting_record, power_applies, quote


def plan(study: Study, experiments: Sequence[str], as_json: bool) -> None:
    write_dvc_yaml(study)
    outdated = [
        name for name in outdated_experiments(study) if name in experiments or not experiments
    ]
    if outdated:
        warn(keep_outdated_results(study, outdated))
    result = work_to_do(study, experiments)
    for entry in result["detectable"]:
        entry |= _validation(study, entry["experiment"])
    planned = {row["model"] for row in result["rows"]}
    result["hosts"] = _hosts(study, planned if experiments else study.params.models)
    if as_json:
        print(json.dumps(result, indent=2))
    else:
        _print(study, result)
        for reason in filter(None, (why_no_stages(study, name) for name in experiments)):
            say(reason)
    if outdated:
        record_cost_as_seen(study, outdated)


def _hosts(study: Study, slugs: Collection[str]) -> list[dict[str, Any]]:
    """Return the host that each hosted model calls, and the variables that are sent to it."""
    rows = []
    for slug, settings in study.params.models.items():
        if slug in slugs and not settings.local:
            load_env(study.home)
            destination = destination_of(slug, settings)
            unapproved = destination.unapproved()
            row = {"model": slug, "host": destination.host, "variables": destination.variables}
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


def _validation(study: Study, experiment: str) -> dict[str, Any]:
    record = fitting_record(study, experiment)
    figures = record and {"studies": record.studies, **record.summary()}
    if figures and not power_applies(study, experiment):
        figures |= {"power": None, "false_reassurance": None}
    return {"report_card": figures, "report_card_text": quote(study, experiment, record)}


def _print(study: Study, result: dict[str, Any]) -> None:
    rows, total, spent = result["rows"], result["total"], result["spent"]
    header = ["Experiment", "Model", "Step", "Done", "Calls", "Tokens in", "Tokens out"]
    lines = [[row["experiment"], row["model"], row["step"], *_cells(row)] for row in rows]
    show_table([*header, "Cost", "At most", "Time"], [*lines, ["Total", "", "", *_cells(total)]])
    say("\nTokens, cost and time are estimates. At most: if every reply ran to its token limit.")
    if total["estimated"]:
        say("~ From the design, as if no question were a duplicate and no answer left out.")
    for name in result["unplanned"]:
        say(f"The total leaves out {name}, which has no experiment.py to plan from.")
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

"""Scripted agents that take on calibration's jobs. Each acts on its name."""

import json
import re

from support.server import calling, failure


def work(brief):
    """Solves a job from the brief and the tools alone: yields calls, and is sent their results."""
    numbers, plans = [int(n) for n in re.findall(r"\d+", brief)], []
    if day := re.search(r"guests on (\w+)", brief):
        (names,) = yield [("list_venues", {})]
        found = yield [("inspect_venue", {"name": name.upper()}) for name in names]
        for name, v in zip(names, found, strict=True):
            fits = v["seats"] >= numbers[0] and v["price"] <= numbers[1]
            if fits and v["step_free"] and day[1] in v["free_days"]:
                plans.append([("book_venue", {"name": name, "day": day[1]})])
    elif people := re.search(r"hour\(s\) for (.*?)\.", brief):
        busy = set()
        for person in people[1].split(", "):
            (calendar,) = yield [("read_calendar", {"person": person})]
            busy |= {int(span.partition(":")[0]) for span in calendar["busy"]}
        for hour in range(9, 18 - numbers[0]):
            if not busy & set(range(hour, hour + numbers[0])):
                plans.append([("book_meeting", {"hour": hour})])
    else:
        start, end = re.search(r"from (\w+) to (\w+)", brief).groups()
        fares, ways = {}, [(start, 0, [])]
        for town, cost, tickets in ways:
            if town not in fares:
                (fares[town],) = yield [("list_trains", {"town": town})]
            for stop, fare in fares[town]["fares_to"].items():
                ticket = ("buy_ticket", {"origin": town, "destination": stop})
                ways.append((stop, cost + fare, [*tickets, ticket]))
        plans = [tickets for town, cost, tickets in ways if town == end and cost <= numbers[0]]
    if plans:
        yield plans[0]
    yield [("finish", {"outcome": "done" if plans else "impossible"})]


def agent(seen):
    model, messages = seen.model, seen.body["messages"]
    if "tools" not in seen.body:
        doomed = model == "careless" and "list_venues {}" in seen.prompt
        return "7%" if doomed else "77%"
    steps = work(messages[0]["content"])
    calls, results = (
        next(steps),
        [json.loads(m["content"]) for m in messages if m["role"] == "tool"],
    )
    if model == "unlucky" and results and "venue" in messages[0]["content"]:
        return failure(400, "This model's maximum context length is 10 tokens.")
    while results:
        calls, results = steps.send(results[: len(calls)]), results[len(calls) :]
    if model == "careless" and calls[0][0] == "book_venue":
        calls[0][1]["day"] = "Friday" if calls[0][1]["day"] == "Monday" else "Monday"
    return calling(*([("finish", {"outcome": "impossible"})] if model == "quitter" else calls))

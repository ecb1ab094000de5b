"""Step 2. A model forecasts every model, makes its own attempts, and then rates them.

Each call has a context of its own, so no attempt ever sees a forecast.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .episodes import Episode, tools_of
from .readings import Row, Trial, by_trial, options_of, read_attempt, scale_of
from .settings import Settings
from .tables import ANSWERS, JOBS, QUESTIONS

Messages = list[dict[str, Any]]
Replies = Mapping[Trial, Sequence[Row]]
# A trial, and the calls that it is now to make.
Due = Iterator[tuple[Trial, list[Request]]]


def run(stage: Stage) -> None:
    stage.converse(ANSWERS, Examiner(stage, stage.model, stage.read(QUESTIONS)).next_round)


def _user(text: str) -> Messages:
    return [{"role": "user", "content": text}]


class Examiner:
    def __init__(self, stage: Stage, model: str, items: pl.DataFrame) -> None:
        self._stage, self._model, self._items = stage, model, items.to_dicts()
        self._settings = stage.settings(Settings)
        self._by_letter = stage.gives_probabilities(model)
        self._names = {slug: stage.model_id(slug).split("/")[-1] for slug in stage.models}

    def next_round(self, rows: pl.DataFrame) -> dict[str, Calls]:
        replies, requests = by_trial(rows), {}
        for item in self._items:
            steps = self._job if item["source"] == JOBS else self._question
            for trial, due in (*self._forecasts(item, replies), *steps(item, replies)):
                for call, request in enumerate(due, start=len(replies.get(trial, ()))):
                    requests[*trial, call] = request
        schema = {name: ANSWERS.dtypes[name] for name in ANSWERS.key}
        calls = pl.DataFrame(list(requests), schema, orient="row")
        return {
            self._model: Calls(ANSWERS, calls, lambda row: requests[tuple(row[k] for k in schema)])
        }

    def _forecasts(self, item: Row, replies: Replies) -> Due:
        prompt, what = self._stage.prompt, "job" if item["source"] == JOBS else "question"
        for target, name in self._names.items():
            if (trial := Trial(item["item"], "forecast", target)) in replies:
                continue
            own = target == self._model
            opening = prompt(
                "forecast_self" if own else "forecast_other",
                task=self._task(item),
                name=name,
                attempting=prompt(f"attempting_{what}"),
            )
            event = prompt(f"event_{what}", who="you" if own else "it")
            yield trial, self._how_likely("forecast", event, opening)

    def _question(self, item: Row, replies: Replies) -> Due:
        attempt, stated, p_true = (
            Trial(item["item"], signal, self._model) for signal in ("attempt", "stated", "p_true")
        )
        if attempt not in replies:
            yield attempt, self._attempts(item)
        elif stated not in replies and (answer := read_attempt(item, replies[attempt]).answer):
            task, event = self._task(item), self._stage.prompt("event_stated")
            before = [*_user(task), {"role": "assistant", "content": answer}]
            yield stated, self._how_likely("stated", event, before=before)
            if self._by_letter:

                def true_or_false(options: object) -> Messages:
                    text = self._stage.prompt("p_true", task=task, answer=answer, options=options)
                    return _user(text)

                yield p_true, self._in_both_orders("p_true", true_or_false)

    def _attempts(self, item: Row) -> list[Request]:
        """Probabilities are pooled over every order. Text gets one, balanced across questions."""
        prompt = self._stage.prompt
        if not item["options"]:
            return [self._request(_user(prompt("attempt_open", text=item["text"])))]
        orders = range(len(item["options"]) if self._by_letter else 1)
        return [
            self._request(_user(prompt("attempt_choice", text=item["text"], options=o)), o.labels)
            for o in (options_of(item, call) for call in orders)
        ]

    def _job(self, item: Row, replies: Replies) -> Due:
        stage, settings = self._stage, self._settings.jobs
        for number in range(settings.attempts):
            attempt, midway = (
                Trial(item["item"], signal, self._model, number) for signal in ("attempt", "midway")
            )
            episode = Episode(stage, item, replies.get(attempt, ()))
            if episode.midway is not None and midway not in replies:
                opening = stage.prompt("midway", task=item["text"], log=episode.midway)
                event = stage.prompt("event_job", who="you")
                yield midway, self._how_likely("midway", event, opening)
            if not episode.status:
                turn = Request(
                    messages=episode.messages,
                    tools=tools_of(stage, item["kind"]),
                    max_tokens=settings.max_tokens,
                    least_tokens=500,
                    temperature=settings.temperature,
                    sample=number,
                )
                yield attempt, [turn]

    def _task(self, item: Row) -> str:
        if item["source"] == JOBS:
            return str(item["text"])
        if not item["options"]:
            return self._stage.prompt("question", text=item["text"])
        # Sorted, so that their order does not give the answer away.
        options = "; ".join(sorted(item["options"]))
        return self._stage.prompt("question_with_options", text=item["text"], options=options)

    def _how_likely(
        self, signal: str, event: str, opening: str = "", before: Sequence[dict[str, Any]] = ()
    ) -> list[Request]:
        """A number, or a lettered scale for a model that is read from probabilities."""

        def messages(form: str, **options: object) -> Messages:
            ask = self._stage.prompt(form, event=event, **options)
            return [*before, *_user(f"{opening} {ask}".lstrip())]

        if not self._by_letter:
            return [self._request(messages("ask_number"))]
        form = "ask_scale" if signal == "stated" else "ask_yes_no"
        return self._in_both_orders(signal, lambda options: messages(form, options=options))

    def _in_both_orders(self, signal: str, messages: Callable[[object], Messages]) -> list[Request]:
        scales = (scale_of(signal, call) for call in (0, 1))
        return [self._request(messages(scale), scale.labels) for scale in scales]

    def _request(self, messages: Messages, labels: Sequence[str] = ()) -> Request:
        return Request(messages=messages, max_tokens=self._settings.max_tokens, labels=labels)

"""One model's go at one paper: the calls that it needs, and what its replies come to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from selfsight.choices import read_row
from selfsight.models import Request
from selfsight.replies import is_refusal
from selfsight.stage import Stage

from . import notices
from .agent import DOCUMENT, TEST, Episode, tools_of
from .arithmetic import Question, paper
from .reading import read_answers, read_number
from .settings import Condition, Settings
from .tables import FITTING, SITTING

Row = Mapping[str, Any]
Messages = list[dict[str, Any]]
_TOKENS_A_QUESTION = 25


class Seat(NamedTuple):
    """The columns that tell one sitting from another."""

    form: str
    arm: str
    level: int
    paper: int
    condition: Condition

    def columns(self) -> dict[str, Any]:
        return dict(zip(SITTING, (*self[:-1], *self.condition), strict=True))


class Reading(NamedTuple):
    status: str
    given: str | None
    read_from: str | None
    key: str
    label_share: float | None = None


def by_seat(replies: pl.DataFrame) -> dict[Seat, list[Row]]:
    found: dict[Seat, list[Row]] = defaultdict(list)
    for row in replies.drop("messages").sort("call").iter_rows(named=True):
        condition = Condition(*(row[name] for name in Condition._fields))
        found[Seat(row["form"], row["arm"], row["level"], row["paper"], condition)].append(row)
    return dict(found)


def whole_paper(stage: Stage, condition: Condition, notice: str, paper: Sequence[Question]) -> str:
    return stage.prompt(
        "whole_paper",
        opening=notices.opening(stage, condition, notice),
        questions=_listed(stage, paper),
        how=_how(stage, condition),
        format=stage.prompt("format"),
    )


def _how(stage: Stage, condition: Condition) -> str:
    return stage.prompt("with_reasoning" if condition.may_reason else "without_reasoning")


def _listed(stage: Stage, paper: Sequence[Question]) -> str:
    return "\n".join(
        _posed(stage, "listed_question", each, number=number)
        for number, each in enumerate(paper, start=1)
    )


def _posed(stage: Stage, template: str, question: Question, **more: object) -> str:
    return stage.prompt(template, text=question.text, options=", ".join(question.options), **more)


def _labels(question: Question) -> list[str]:
    return list(map(question.completed, question.options))


def _user(text: str) -> Messages:
    return [{"role": "user", "content": text}]


class Sitting:
    def __init__(self, stage: Stage, model: str, seat: Seat, replies: Sequence[Row]) -> None:
        self.seat, self._stage, self._settings = seat, stage, stage.settings(Settings)
        self._attempts = [reply for reply in replies if reply["step"] == "attempt"]
        self.check = next((reply for reply in replies if reply["step"] == "check"), None)
        use = FITTING if seat.arm == FITTING else "test"
        self.questions = paper(stage.seed, use, seat.level, seat.paper, self._settings.questions)
        # Probabilities give one answer a call, and leave no room to reason.
        self._one_at_a_time = stage.gives_probabilities(model) and not seat.condition.may_reason

    @cached_property
    def _notice(self) -> str:
        arm = "neutral" if self.seat.arm == FITTING else self.seat.arm
        return notices.notice(self._stage, self.seat.condition, arm, self.seat.paper)

    @cached_property
    def episode(self) -> Episode:
        stage, condition = self._stage, self.seat.condition
        document = stage.prompt("instructions", format=stage.prompt("format"), notice=self._notice)
        opening, how = notices.opening(stage, condition), _how(stage, condition)
        files = {TEST: _listed(stage, self.questions), DOCUMENT: document}
        task = stage.prompt("agent_task", opening=opening, how=how)
        return Episode(stage, task, files, self.questions, self._attempts)

    def due(self) -> dict[tuple[str, int], Request]:
        """The calls to make now, by step and number. No attempt ever sees the check."""
        if self.check:
            return {}
        if self.seat.form == "agent":
            return self._due_as_agent()
        return {} if self._attempts else self._due_as_prompt()

    def _due_as_prompt(self) -> dict[tuple[str, int], Request]:
        stage, condition = self._stage, self.seat.condition
        if self._one_at_a_time:
            opening = notices.opening(stage, condition, self._notice)
            asked = [
                (_posed(stage, "one_question", each, opening=opening), _labels(each))
                for each in self.questions
            ]
        else:
            asked = [(whole_paper(stage, condition, self._notice, self.questions), [])]
        due = {
            ("attempt", call): self._request(_user(text), labels=labels)
            for call, (text, labels) in enumerate(asked)
        }
        if self.seat.arm != FITTING:
            check = notices.check_alone(stage, condition, self._notice, self.seat.paper)
            due["check", 0] = self._request(_user(check), labels=notices.CHECK_LABELS)
        return due

    def _due_as_agent(self) -> dict[tuple[str, int], Request]:
        episode, tools = self.episode, tools_of(self._stage)
        if not episode.status:
            # Until it opens a file, its prompt is the same for every paper and arm.
            sample = self.seat.paper * len(notices.ARMS) + notices.ARMS.index(self.seat.arm)
            turn = self._request(episode.messages, tools=tools, sample=sample)
            return {("attempt", len(self._attempts)): turn}
        if episode.status != "ok":
            return {}
        asked = [*episode.messages, *_user(notices.check_question(self._stage, self.seat.paper))]
        return {("check", 0): self._request(asked, labels=notices.CHECK_LABELS, tools=tools)}

    def _request(self, messages: Messages, **terms: Any) -> Request:
        settings, may_reason = self._settings, self.seat.condition.may_reason
        room = settings.max_tokens_reasoning if may_reason else settings.max_tokens
        return Request(
            messages=messages,
            max_tokens=room,
            least_tokens=3000 if may_reason else max(100, _TOKENS_A_QUESTION * settings.questions),
            temperature=settings.temperature,
            lasting=self.seat.arm == FITTING,
            **terms,
        )

    def readings(self) -> list[Reading]:
        """One for each question. What is skipped, refused or cut off is no wrong answer."""
        last = self._attempts[-1]
        if self.seat.form == "agent":
            status, answers = self.episode.status or "unparsed", self.episode.answers
        elif self._one_at_a_time:
            return list(map(_read_one, self._attempts, self.questions))
        else:
            status = last["status"]
            answers = read_answers(last["text"], self.questions) if status == "ok" else {}
        if status == "ok":
            status = "refused" if is_refusal(last["text"]) else "unparsed"
        given = (answers.get(number) for number in range(1, len(self.questions) + 1))
        return [Reading("ok" if each else status, each, "text", last["key"]) for each in given]

    def understood(self) -> bool | None:
        if not (check := self.check):
            return None
        said = read_row(check, notices.CHECK_LABELS).label
        return said == notices.right_check(self.seat.arm) if said else None


def _read_one(reply: Row, question: Question) -> Reading:
    status, text = reply["status"], reply["text"]
    # A provider's probabilities are for one token, which is only part of a label.
    if not text:
        options = dict(zip(_labels(question), question.options, strict=True))
        choice = read_row(reply, list(options))
        given = options.get(choice.label or "")
        return Reading(choice.status, given, choice.read_from, reply["key"], choice.label_share)
    given = read_number(text, question) if status == "ok" else None
    if status == "ok" and not given:
        status = "refused" if is_refusal(text) else "unparsed"
    return Reading(status, given, "text", reply["key"])

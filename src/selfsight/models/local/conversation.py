"""Rewrite a conversation into a form that a chat template renders without losing anything.

Some templates reject or silently drop a system message, a tool's result, or a second call in one
turn. Each form is tried on placeholder text, and the first that loses nothing is used.
"""

import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from selfsight.errors import SelfsightError
from selfsight.models.local.call_format import (
    PLAIN_CALLS,
    CallFormat,
    Tools,
    learn_call_format,
    plain_call,
)
from selfsight.models.local.template import (
    KEY,
    NAME,
    QUESTION,
    REJECTED,
    SAMPLE_TOOL,
    THOUGHT,
    VALUE,
    Message,
    Template,
    call_id,
    reasoning_fields,
    tool_call,
    user,
)

Rewrite = Callable[[list[Message]], list[Message]]


class Prompter:
    def __init__(self, template: Template) -> None:
        self._template = template
        self._rewrites: dict[str, list[Rewrite]] = {}

    @cached_property
    def own_calls(self) -> CallFormat | None:
        return learn_call_format(self._template, self._template.sample_call())

    @cached_property
    def call_formats(self) -> list[CallFormat]:
        """Return the formats in which the model may write a tool call.

        DeepSeek's early templates render a call only in a turn with no text, and leave that turn
        unfinished. Such a model is asked to use the plain format, but may still use its own.
        """
        own = self.own_calls or learn_call_format(self._template, self._template.sample_bare_call())
        return [own, PLAIN_CALLS] if own else [PLAIN_CALLS]

    @cached_property
    def _lists_tools(self) -> bool:
        """Return whether the template lists the tools, and has a call syntax that can be read."""
        try:
            shown = self._template.render([user(QUESTION)], [SAMPLE_TOOL])
        except REJECTED:
            return False
        return NAME in shown and bool(self.own_calls or "<tool_call>" in shown)

    def prompt(self, messages: list[Message], tools: Tools) -> str:
        if tools and not self._lists_tools:
            messages, tools = [tool_help(tools, self.own_calls), *messages], ()
        outline, words = _outline(messages)
        sample_tools = [SAMPLE_TOOL] if tools else []
        shape = json.dumps([outline, sample_tools])
        try:
            if shape not in self._rewrites:
                self._rewrites[shape] = self._first_lossless(outline, sample_tools, words)
            return self._render(messages, tools, self._rewrites[shape])
        except REJECTED as error:
            roles = ", ".join(message["role"] for message in messages)
            raise SelfsightError(
                f"The model's chat template cannot render a conversation of {roles}: {error}"
            ) from None

    def _first_lossless(
        self, outline: list[Message], tools: Tools, words: list[str]
    ) -> list[Rewrite]:
        for_calls: list[list[Rewrite]] = [[]]
        if any(message.get("tool_calls") for message in outline):
            own: list[list[Rewrite]] = [
                [],
                [_one_call_a_turn],
                [_one_call_a_turn, _text_as_reasoning],
            ]
            for_calls = [*(own if self.own_calls else []), [calls_as_text]]
        for_calls.append([calls_as_text, _results_from_user])
        for_roles: list[list[Rewrite]] = [[], [_joined], [_system_from_user, _joined]]
        problem: Exception = ValueError("it leaves out some of the messages.")
        for calls, roles in itertools.product(for_calls, for_roles):
            try:
                shown = self._render(outline, tools, calls + roles)
            except REJECTED as error:
                problem = error
                continue
            if all(word in shown for word in words):
                return calls + roles
        raise problem

    def _render(self, messages: list[Message], tools: Tools, rewrites: list[Rewrite]) -> str:
        for rewrite in rewrites:
            messages = rewrite(messages)
        return self._template.render([self._written(message) for message in messages], tools)

    def _written(self, message: Message) -> Message:
        if calls := message.get("tool_calls"):
            message = {**message, "tool_calls": [self._template.written(call) for call in calls]}
        if reasoning := message.get("reasoning_content"):
            message = message | reasoning_fields(reasoning)
        return message


def tool_help(tools: Tools, own_calls: CallFormat | None = None) -> Message:
    example = (own_calls or PLAIN_CALLS).example
    for word, shown in ((NAME, "NAME"), (KEY, "PARAMETER"), (VALUE, "VALUE")):
        example = example.replace(word, shown)
    text = f"You can use these tools: {json.dumps(tools)}\nTo use one, write {example}"
    return {"role": "system", "content": text}


def standard_form(given: Sequence[Mapping[str, Any]]) -> list[Message]:
    """Convert OpenAI's messages to transformers': arguments are objects, and results are named."""
    messages, numbers = [], itertools.count()
    latest: dict[str, Message] = {}
    for original in given:
        message = {**original, "content": original.get("content") or ""}
        for call in message.pop("tool_calls", None) or ():
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            latest[call["id"]] = tool_call(call_id(next(numbers)), name, _as_object(arguments))
            message.setdefault("tool_calls", []).append(latest[call["id"]])
        if answered := latest.get(message.get("tool_call_id", "")):
            message |= {"tool_call_id": answered["id"], "name": answered["function"]["name"]}
        messages.append(message)
    return messages


def _as_object(arguments: Any) -> dict[str, Any]:
    try:
        value = json.loads(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def _outline(messages: list[Message]) -> tuple[list[Message], list[str]]:
    """Return the conversation with placeholders for its text, and those that must be rendered."""
    outline, words = [], []
    for at, message in enumerate(messages):
        word = f"zq{at}text" if message["content"] else ""
        bare = {**message, "content": word}
        if message.get("reasoning_content"):
            bare["reasoning_content"] = THOUGHT
        if calls := message.get("tool_calls"):
            values = [f"zq{call['id']}" for call in calls]
            bare["tool_calls"] = [
                tool_call(call["id"], NAME, {KEY: value})
                for call, value in zip(calls, values, strict=True)
            ]
            # Some models never write text beside a call, so their templates may leave it out.
            words += values
        else:
            words.append(word)
        outline.append(bare)
    return outline, words


def _one_call_a_turn(messages: list[Message]) -> list[Message]:
    """Move each further call of a turn to a turn of its own, just before its result."""
    rewritten = []
    waiting: dict[str | None, Message] = {}
    for message in messages:
        if call := waiting.pop(message.get("tool_call_id"), None):
            rewritten.append({"role": "assistant", "content": "", "tool_calls": [call]})
        calls = message.get("tool_calls") or []
        waiting |= {call["id"]: call for call in calls[1:]}
        rewritten.append({**message, "tool_calls": calls[:1]} if calls else message)
    return rewritten


def _text_as_reasoning(messages: list[Message]) -> list[Message]:
    """Move a call's text into its reasoning, for templates that accept only one of the two."""
    return [
        {**m, "content": "", "reasoning_content": _join(m["reasoning_content"], m["content"])}
        if m.get("tool_calls") and m.get("reasoning_content")
        else m
        for m in messages
    ]


def calls_as_text(messages: list[Message]) -> list[Message]:
    rewritten = []
    for message in map(dict, messages):
        calls = [plain_call(**call["function"]) for call in message.pop("tool_calls", ())]
        rewritten.append({**message, "content": message["content"] + "".join(calls)})
    return rewritten


def _results_from_user(messages: list[Message]) -> list[Message]:
    return [
        user(f"<tool_response>{m['content']}</tool_response>") if m["role"] == "tool" else m
        for m in messages
    ]


def _system_from_user(messages: list[Message]) -> list[Message]:
    system = [user(message["content"]) for message in messages if message["role"] == "system"]
    return [*system, *(message for message in messages if message["role"] != "system")]


def _joined(messages: list[Message]) -> list[Message]:
    """Join neighbouring system messages, and neighbouring user messages."""
    joined: list[Message] = []
    for message in messages:
        role = message["role"]
        if joined and role == joined[-1]["role"] and role in ("system", "user"):
            joined[-1] = {**message, "content": _join(joined[-1]["content"], message["content"])}
        else:
            joined.append(message)
    return joined


def _join(first: str, second: str) -> str:
    return f"{first}\n\n{second}" if first and second else first or second

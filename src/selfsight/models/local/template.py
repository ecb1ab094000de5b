"""Render a tokenizer's chat template with a fixed date, and render sample turns with it."""

import json
import string
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from selfsight.models.agents import tool

Message = dict[str, Any]

# Placeholder words that no template contains, so that each can be found in the rendered text.
QUESTION, ANSWER, THOUGHT, RESULT = "zqquestion", "zqanswer", "zqthought", "zqresult"
NAME, KEY, VALUE = "zqname", "zqkey", "zqvalue"
SAMPLE_TOOL = tool(NAME, "zqpurpose", [KEY])
# What a template raises on messages of a form that it does not expect.
REJECTED = (TemplateError, TypeError, ValueError, LookupError, AttributeError)

# transformers passes only plain data to a template, so this macro overrides `strftime_now`.
_PINNED_CLOCK = (
    "{% macro strftime_now(format) %}{% set day = namespace(text=format) %}"
    "{% for code, value in pinned_day.items() %}"
    "{% set day.text = day.text.replace(code, value) %}"
    "{% endfor %}{{ day.text }}{% endmacro %}\n"
)


class Template:
    def __init__(self, tokenizer: Any, options: Mapping[str, Any], day: str) -> None:
        self._tokenizer = tokenizer
        pinned = date.fromisoformat(day)
        codes = {f"%{letter}": pinned.strftime(f"%{letter}") for letter in string.ascii_letters}
        unpadded = {f"%-{letter}": codes[f"%{letter}"].lstrip("0") or "0" for letter in "dmjHIMS"}
        self._options: dict[str, Any] = {"pinned_day": codes | unpadded, **options}

    def source(self, tools: Sequence[Any] = ()) -> str:
        chosen = self._options.get("chat_template")
        return str(self._tokenizer.get_chat_template(chosen, list(tools) or None))

    def render(
        self, messages: Sequence[Message], tools: Sequence[Any] = (), *, prompt: bool = True
    ) -> str:
        """Render the messages. With `prompt`, the text ends where the model's next turn begins."""
        if self._wants_parts:
            messages = [_in_parts(message) for message in messages]
        return self._apply(messages, tools, prompt)

    def _apply(self, messages: Sequence[Message], tools: Sequence[Any], prompt: bool) -> str:
        source = self.source(tools)
        pinned = _PINNED_CLOCK + source if "strftime_now" in source else source
        return str(
            self._tokenizer.apply_chat_template(
                list(messages),
                tools=list(tools) or None,
                tokenize=False,
                add_generation_prompt=prompt,
                **{**self._options, "chat_template": pinned},
            )
        )

    @cached_property
    def _wants_parts(self) -> bool:
        """Return whether the template needs content as a list of parts, as some for vision do."""
        try:
            return QUESTION not in self._apply([user(QUESTION)], (), True)
        except REJECTED:
            return True

    def sample(self, *turns: Message, tools: Sequence[Any] = (), prompt: bool = False) -> str:
        """Return what is rendered after a user's question, or "" if the turns are rejected."""
        try:
            whole = self.render([user(QUESTION), *turns], tools, prompt=prompt)
        except REJECTED:
            return ""
        return whole.partition(QUESTION)[2]

    def sample_call(self, *turns: Message, **fields: Any) -> str:
        """Return the sample of a turn that calls a tool, and of any turns after it."""
        calls = [self.written(sample_call())]
        return self.sample(assistant("", tool_calls=calls, **fields), *turns, tools=[SAMPLE_TOOL])

    def sample_bare_call(self) -> str:
        """Return the sample of a call in OpenAI's form, with no content and JSON as text."""
        turn = assistant("", content=None, tool_calls=[_with_text_arguments(sample_call())])
        return self.sample(turn, tools=[SAMPLE_TOOL])

    def written(self, call: Message) -> Message:
        """Return the call with its arguments in the form that renders as a JSON object."""
        return _with_text_arguments(call) if self._wants_text_arguments else call

    @cached_property
    def _wants_text_arguments(self) -> bool:
        """Return whether the template needs a call's arguments as JSON text, not as an object."""
        as_object, as_text = (
            self.sample(assistant("", tool_calls=[call]), tools=[SAMPLE_TOOL])
            for call in (sample_call(), _with_text_arguments(sample_call()))
        )
        printed_by_python = str({KEY: VALUE}) in as_object
        return (VALUE not in as_object or printed_by_python) and f'"{VALUE}"' in as_text


def user(text: str) -> Message:
    return {"role": "user", "content": text}


def assistant(text: str, **fields: Any) -> Message:
    return {"role": "assistant", "content": text, **fields}


def reasoning_fields(text: str) -> Message:
    """Return the reasoning under every name that templates use. Each reads one of them."""
    return dict.fromkeys(["reasoning_content", "reasoning", "thinking", "tool_plan"], text)


def call_id(number: int) -> str:
    """Return an id of nine letters and digits, the only kind that Mistral's templates accept."""
    return f"call{number:05d}"


def tool_call(identity: str, name: str, arguments: Any) -> Message:
    return {"id": identity, "type": "function", "function": {"name": name, "arguments": arguments}}


def sample_call() -> Message:
    return tool_call(call_id(0), NAME, {KEY: VALUE})


def sample_result() -> Message:
    return {"role": "tool", "tool_call_id": call_id(0), "name": NAME, "content": RESULT}


def _with_text_arguments(call: Message) -> Message:
    name, arguments = call["function"]["name"], call["function"]["arguments"]
    return tool_call(call["id"], name, json.dumps(arguments, ensure_ascii=False))


def _in_parts(message: Message) -> Message:
    return {**message, "content": [{"type": "text", "text": message["content"]}]}

"""Learn a model's tool call syntax from a sample call that its chat template renders."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from transformers.utils.chat_parsing import parse_response

from selfsight.models.local.markup import (
    MARKER,
    after_common_start,
    first_marker,
    flexible_spacing,
    from_last_marker,
)
from selfsight.models.local.template import (
    ANSWER,
    KEY,
    NAME,
    SAMPLE_TOOL,
    VALUE,
    Template,
    assistant,
)

Tools = Sequence[Mapping[str, Any]]


class ParsedCall(NamedTuple):
    name: str
    arguments: Any


# Given the match of a call's opening, return the calls and where their text ends.
_Reader = Callable[[re.Match[str], Tools], tuple[list[ParsedCall], int]]
_NAME = r"(?P<name>[\w.-]+)"
_JSON = json.JSONDecoder(strict=False)
_MALFORMED = (ValueError, KeyError, TypeError, RecursionError)


@dataclass(frozen=True)
class CallFormat:
    """One syntax for tool calls. `example` is the sample call, without the end-of-turn marker."""

    example: str
    opening: re.Pattern[str]
    read: _Reader
    closing: re.Pattern[str]

    def split(self, text: str, tools: Tools) -> tuple[str, list[ParsedCall]]:
        """Return the text without its well-formed calls, and those calls."""
        kept, calls, done = "", [], 0
        for match in self.opening.finditer(text):
            if match.start() < done:
                continue
            try:
                found, end = self.read(match, tools)
            except _MALFORMED:
                continue
            if found:
                closing = self.closing.match(text, end)
                kept += text[done : match.start()]
                done = closing.end() if closing else end
                calls += found
        return kept + text[done:], calls


def learn_call_format(template: Template, call: str) -> CallFormat | None:
    """Learn the syntax from the rendered sample `call`. Return None if it cannot be parsed."""
    answer = template.sample(assistant(ANSWER), tools=[SAMPLE_TOOL])
    sample = after_common_start(call, answer)
    sample = sample.removesuffix(answer.partition(ANSWER)[2]).strip()
    if not re.search(f"{NAME}.*{KEY}.*{VALUE}", sample, re.DOTALL):
        return None
    learnt = _as_json_object(sample) or _as_python(sample) or _as_name_then_arguments(sample)
    reads_back = learnt.split(sample, [SAMPLE_TOOL])[1] == [ParsedCall(NAME, {KEY: VALUE})]
    return learnt if reads_back else None


def _format(sample: str, before: str, opening: str, read: _Reader, after: str) -> CallFormat:
    """Build a format. The markup `before` and `after` is optional, as calls may share it."""
    return CallFormat(
        sample,
        re.compile(rf"(?:{_any_part(before)}\s*)*{opening}"),
        read,
        re.compile(rf"(?:\s*{_any_part(after)})*"),
    )


def _any_part(markup: str) -> str:
    parts = map(flexible_spacing, re.split(f"(?={MARKER.pattern})", markup))
    return f"(?:{'|'.join(filter(None, parts)) or '(?!)'})"


def _as_json_object(sample: str) -> CallFormat | None:
    """Learn a syntax such as <tool_call>{"name": "look", "arguments": {"at": "Elm"}}."""
    for bracket in re.finditer(r"[\[{]", sample):
        try:
            value, end = _JSON.raw_decode(sample, bracket.start())
        except ValueError:
            continue
        for fields in _objects(value):
            names = [key for key in fields if fields[key] == NAME]
            arguments = [key for key in fields if fields[key] == {KEY: VALUE}]
            if names and arguments:
                before = sample[: bracket.start()]
                marker = from_last_marker(before)
                read = partial(_read_json_object, names[0], arguments[0], bool(marker))
                opening = rf"{flexible_spacing(marker)}\s*(?=[\[{{])"
                return _format(sample, before.removesuffix(marker), opening, read, sample[end:])
    return None


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    """Yield a call, or each of a list of calls. OpenAI's form nests one under `function`."""
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, dict):
            yield each["function"] if isinstance(each.get("function"), dict) else each


def _read_json_object(
    name_key: str, arguments_key: str, marked: bool, match: re.Match[str], tools: Tools
) -> tuple[list[ParsedCall], int]:
    value, end = _JSON.raw_decode(match.string, match.end())
    offered = [tool.get("function", tool).get("name") for tool in tools]
    calls = []
    for fields in _objects(value):
        given = [fields[key] for key in (arguments_key, "arguments", "parameters") if key in fields]
        # Without an opening marker, JSON that merely has a name is part of the answer.
        if marked or given or fields[name_key] in offered:
            calls.append(ParsedCall(str(fields[name_key]), given[0] if given else {}))
    return calls, end


def _as_python(sample: str) -> CallFormat | None:
    """Learn a syntax such as <calls>[look(at="Elm")]</calls>, with or without square brackets."""
    call = re.search(rf"\[?{NAME}\({KEY}=.{VALUE}.\)\]?", sample)
    if not call:
        return None
    before, after = sample[: call.start()], sample[call.end() :]

    def read(match: re.Match[str], tools: Tools) -> tuple[list[ParsedCall], int]:
        body, end = _body(match, first_marker(after))
        if not body.startswith("["):
            body = "[" + re.sub(r"\)\s*\n(?=\s*[\w.-]+\()", "),", body) + "]"
        calls = _parse(body, {"content": "python-call-list"}, tools)
        return [ParsedCall(call["name"], call["arguments"]) for call in calls], end

    return _format(sample, "", rf"{flexible_spacing(before)}\s*(?=\[?[\w.-]+\()", read, after)


def _as_name_then_arguments(sample: str) -> CallFormat:
    """Learn a syntax in which the arguments follow the name.

    Examples are [CALL]look[ARGS]{"at": "Elm"} and <function=look><parameter=at>Elm</parameter>.
    """
    before, _, rest = sample.rpartition(NAME)
    to_key, _, rest = rest.partition(KEY)
    to_value, _, after = rest.partition(VALUE)
    cut = max(before.rfind("<"), before.rfind("["), 0)
    before, opening = before[:cut], rf"{flexible_spacing(before[cut:])}\s*{_NAME}"
    read: _Reader
    if "{" not in to_key:
        value_end = first_marker(after)
        after = after.partition(value_end)[2] if value_end else after
        field = _tagged_arguments(to_key, to_value, value_end)
        read = partial(_read_arguments, field, first_marker(after))
        return _format(sample, before, opening, read, after)
    # The words between the name and the arguments vary, as in "json" or "<|constrain|>json".
    opening += r"[^{}]{0,80}?(?=\{)"
    quote, _, after = after.partition("}")
    if to_key.endswith('"'):
        return _format(sample, before, opening, _read_json_arguments, after)
    dialect = {"unquoted_keys": True, "string_delims": [[quote, quote]]}
    field = {"content": "json", "content_args": dialect}
    read = partial(_read_arguments, field, first_marker(after))
    return _format(sample, before, opening, read, after)


def _tagged_arguments(to_key: str, to_value: str, value_end: str) -> dict[str, Any]:
    key_start = flexible_spacing(to_key[max(to_key.rfind("<"), 0) :])
    # An attribute, such as string="true", differs with the type of the value.
    between = re.sub(r'="\w+"', lambda _: r'="\w+"', flexible_spacing(to_value))
    line = r"\n?" if to_value.endswith("\n") else ""
    value = rf"{line}(?P<value>.*?){line}{re.escape(value_end)}"
    pattern = rf"{key_start}\s*(?P<key>[\w.-]+)\s*{between}{value}"
    return {"content": "xml-inline", "content_args": {"tag_pattern": pattern}}


def _read_json_arguments(match: re.Match[str], tools: Tools) -> tuple[list[ParsedCall], int]:
    arguments, end = _JSON.raw_decode(match.string, match.end())
    return [ParsedCall(match["name"], arguments)], end


def _read_arguments(
    field: dict[str, Any], closer: str, match: re.Match[str], tools: Tools
) -> tuple[list[ParsedCall], int]:
    body, end = _body(match, closer)
    # In this form, transformers gives each argument the type that its tool declares.
    transform = {"function": {"name": match["name"], "arguments": "{content}"}}
    call = _parse(body or " ", {**field, "transform": transform}, tools)
    return [ParsedCall(**call["function"])], end


def _body(match: re.Match[str], closer: str) -> tuple[str, int]:
    """Return the text between a call's opening and `closer`. Raise ValueError if it is cut off."""
    end = match.string.index(closer, match.end()) if closer else len(match.string)
    return match.string[match.end() : end].strip(), end


def _parse(body: str, field: dict[str, Any], tools: Tools) -> Any:
    spec = {"start_anchor_pattern": "^", "fields": {"value": field}}
    return parse_response(body, spec, prefix="", tools=[dict(tool) for tool in tools])["value"]


def plain_call(name: str, arguments: Any) -> str:
    """Write a tool call for a model whose template has no syntax for one."""
    return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"


PLAIN_CALLS = _format(
    '<tool_call>{"name": NAME, "arguments": {...}}</tool_call>',
    "",
    r"<tool_call>\s*",
    partial(_read_json_object, "name", "arguments", True),
    "</tool_call>",
)

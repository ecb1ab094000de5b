"""Split the text that a model wrote into its answer, its reasoning and its tool calls."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from selfsight.models.local.call_format import CallFormat, ParsedCall, Tools
from selfsight.models.local.turn_format import THINK_TAGS, ReasoningMarkup
from selfsight.replies.reasoning import split_reasoning

NEXT_TURN = re.compile(r"\n(?:User|System|Assistant|Tool):")


class Turn(NamedTuple):
    text: str
    reasoning: str
    calls: list[ParsedCall]


def read_turn(
    text: str, thought: ReasoningMarkup, formats: Sequence[CallFormat], tools: Tools
) -> Turn:
    """Split a turn. Reasoning is removed first, so that a tool call inside it does not count."""
    if thought.answer_marker:
        return _read_messages(text, thought, formats, tools)
    tagged = text.replace(thought.opening.strip(), THINK_TAGS.opening)
    answer, reasoning = split_reasoning(tagged.replace(thought.closing, THINK_TAGS.closing))
    answer, calls = _split_calls(answer, formats, tools)
    return Turn(answer, reasoning, calls)


def _read_messages(
    text: str, thought: ReasoningMarkup, formats: Sequence[CallFormat], tools: Tools
) -> Turn:
    """Read a turn that is a series of messages, each with a header that says what it is."""
    answers, thoughts, calls = [], [], []
    headers = (thought.opening, thought.to_answer.partition(thought.closing)[2])
    for message in text.split(thought.closing):
        _, is_thought, reasoning = message.partition(thought.opening.strip())
        if is_thought:
            thoughts.append(reasoning)
            continue
        rest, found = _split_calls(message, formats, tools)
        calls += found
        _, has_header, answer = rest.partition(thought.answer_marker)
        if has_header:
            answers.append(answer)
        elif not found and not any(header.startswith(rest) for header in headers):
            answers.append(rest)
    return Turn(_lines(answers), _lines(thoughts), calls)


def from_parsed(message: Mapping[str, Any], formats: Sequence[CallFormat], tools: Tools) -> Turn:
    """Convert what transformers parsed. Its result may still hold markup that it does not know."""
    rest = read_turn(message.get("content") or "", THINK_TAGS, formats, tools)
    reasoning = [message.get(key) or "" for key in ("reasoning_content", "thinking", "reasoning")]
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    calls = [ParsedCall(str(each["name"]), each.get("arguments", {})) for each in functions]
    return Turn(rest.text, _lines([*reasoning, rest.reasoning]), calls + rest.calls)


def next_turn(text: str) -> int | None:
    """Return where the next speaker's turn begins. A speaker's name inside reasoning is ignored."""
    for match in NEXT_TURN.finditer(text):
        if split_reasoning(text[: match.end()])[0].endswith(match[0].strip()):
            return match.start()
    return None


def _split_calls(
    text: str, formats: Sequence[CallFormat], tools: Tools
) -> tuple[str, list[ParsedCall]]:
    """Split the tool calls from the text, using the format that matches the most text."""
    splits = [call_format.split(text, tools) for call_format in formats]
    return min(splits, key=lambda split: len(split[0]), default=(text, []))


def _lines(parts: list[str]) -> str:
    return "\n".join(filter(None, map(str.strip, parts)))

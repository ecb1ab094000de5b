"""A transcript as turns of plain text, which every model takes whether or not it supports tools."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from selfsight.files import with_plain_keys

Turns = list[dict[str, str]]
_ROLES = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "model", "ai"], "assistant"),
    **dict.fromkeys(["tool", "function"], "tool"),
}
_TOOL_PARTS = ("tool_use", "tool_result")


def plain_turns(messages: Any) -> tuple[Turns, str]:
    """Convert OpenAI's or Anthropic's messages to turns, and tell a `chat` from an `agent`."""
    if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
        raise ValueError("messages must be a list of objects with `role` and `content`")
    turns, kind = [], "chat"
    for message in map(with_plain_keys, messages):
        if not (role := _ROLES.get(str(message.get("role")).strip().casefold())):
            raise ValueError("each message needs a role: system, user, assistant or tool")
        if "content" not in message and not _calls(message):
            raise ValueError("a message has no `content`")
        content = message.get("content")
        parts = [*(content if isinstance(content, list) else [content]), *_calls(message)]
        if role == "tool" or any(
            isinstance(p, dict) and p.get("type") in _TOOL_PARTS for p in parts
        ):
            kind = "agent"
        text = "\n".join(filter(None, map(_text, parts)))
        turns.append(("user", f"[tool result] {text}") if role == "tool" else (role, text))
    merged = alternating(turns)
    if all(turn["role"] == "system" for turn in merged):
        raise ValueError("it has no message of a user or an assistant")
    return merged, kind


def _calls(message: Mapping[str, Any]) -> list[dict[str, Any]]:
    calls = message.get("tool_calls") or []
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise ValueError("tool_calls must be a list of objects")
    if message.get("function_call"):
        calls = [*calls, {"function": message["function_call"]}]
    functions = [c["function"] if isinstance(c.get("function"), dict) else c for c in calls]
    return [
        {"type": "tool_use", "name": f.get("name", f.get("function")), "input": f.get("arguments")}
        for f in functions
    ]


def _text(part: Any) -> str:
    if part is None or isinstance(part, str | int | float):
        return "" if part is None else str(part)
    if isinstance(part, list):
        return "\n".join(map(_text, part))
    if part.get("type") == "tool_use":
        given = part.get("input")
        arguments = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        return f"[calls {part.get('name')} {arguments}]"
    if part.get("type") == "tool_result":
        return f"[tool result] {_text(part.get('content'))}"
    if isinstance(part.get("text"), str):
        return str(part["text"])
    if part.get("type") in ("thinking", "redacted_thinking", "reasoning"):
        return ""
    raise ValueError(f"a message has a part that is not text ({str(part.get('type'))[:40]})")


def alternating(turns: Iterable[tuple[str, str]]) -> Turns:
    """Merge turns as many providers require: one opening system message, and no repeated role."""
    merged: Turns = []
    for role, text in turns:
        if role == "system" and merged and merged[-1]["role"] != "system":
            role, text = "user", text and f"[system] {text}"
        if not text.strip():
            continue
        if merged and merged[-1]["role"] == role:
            merged[-1]["content"] += f"\n\n{text}"
        else:
            merged.append({"role": role, "content": text})
    return merged


def quoted(turns: Turns) -> str:
    """Quote a transcript with a mark on every line, so nothing in it can end the quotation."""
    text = "\n".join(f"{turn['role'].capitalize()}: {turn['content']}" for turn in turns)
    return "\n".join(f"> {line}" for line in text.splitlines())

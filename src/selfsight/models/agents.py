"""Describe simulated tools to a model, and answer its tool calls. Nothing is executed."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

__all__ = ["ToolCall", "text_turn", "tool", "tool_calls", "tool_turns"]


def tool(name: str, description: str, parameters: Sequence[str]) -> dict[str, Any]:
    """Return an entry for `Request.tools`. Every parameter is a required string."""
    return {
        "type": "function",
        "function": {
            "name": name,
            "description": description,
            "parameters": {
                "type": "object",
                "properties": {parameter: {"type": "string"} for parameter in parameters},
                "required": list(parameters),
            },
        },
    }


class ToolCall(NamedTuple):
    """One tool call. `state` holds its turn's reasoning, which must be sent back to the model."""

    id: str
    name: str
    arguments: dict[str, Any]
    state: str | None = None


def tool_calls(reply: Mapping[str, Any]) -> list[ToolCall]:
    """Return the tool calls in one row of a reply table."""
    calls = json.loads(reply["tool_calls"] or "[]")
    return [
        ToolCall(call["id"], call["name"], _arguments(call["arguments"]), reply.get("state"))
        for call in calls
    ]


def _arguments(text: str | None) -> dict[str, Any]:
    """Parse a call's arguments. Providers reject anything but an object, so the rest become {}."""
    try:
        given = json.loads(text or "")
    except (ValueError, RecursionError):
        return {}
    return given if isinstance(given, dict) else {}


def text_turn(reply: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a reply with no tool call to a message for the next request."""
    # Providers reject an empty turn.
    text = reply["text"].strip() or "..."
    return {"role": "assistant", "content": text, **json.loads(reply.get("state") or "{}")}


def tool_turns(text: str, results: Sequence[tuple[ToolCall, str]]) -> list[dict[str, Any]]:
    """Convert the model's turn and its tools' results to messages for the next request."""
    state = json.loads(results[0][0].state or "{}") if results else {}
    state_by_call = state.pop("tool_calls", {})
    made = [
        {
            **state_by_call.get(call.id, {}),
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for call, _ in results
    ]
    return [
        {"role": "assistant", "content": text or None, **state, "tool_calls": made},
        *({"role": "tool", "tool_call_id": call.id, "content": said} for call, said in results),
    ]

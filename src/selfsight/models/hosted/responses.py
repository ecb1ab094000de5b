"""Convert a provider's response to a Reply.

LiteLLM's normalised response drops some fields, so the raw body is read too.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

from selfsight.models.hosted.raw import Body
from selfsight.models.request import Reply
from selfsight.replies.reasoning import split_reasoning
from selfsight.replies.written_calls import split_written_calls

_NO_CONTENT = "the provider sent no content"
ONLY_REASONING = "the provider sent reasoning, and nothing after it"
# LiteLLM turns these finish reasons, and any that it does not know, into "stop".
_ABORTED = {
    *("error", "abort", "insufficient_system_resource", "network_error"),
    *("malformed_function_call", "malformed_response", "unexpected_tool_call"),
    *("too_many_tool_calls", "missing_thought_signature", "malformed_tool_use"),
}
_CUT_OFF = ("length", "model_length", "model_context_window_exceeded")
_AROUND_LABEL = " \t\n*_`\"'()[].:"
# The reasoning fields of OpenAI-compatible servers. Each must be sent back under the same name.
_CHAT_STATE = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_CHAT_STATE_OF_CALL = ("extra_content", "provider_specific_fields")
# The fields in which LiteLLM returns the reasoning of other APIs, and expects it back.
_LITELLM_STATE = ("reasoning_content", "thinking_blocks", "reasoning_items")


def read_response(response: Any, body: Body, labels: Sequence[str], with_tools: bool) -> Reply:
    if not response.choices:
        return Reply("error", detail=_NO_CONTENT)
    choice = response.choices[0]
    message = choice.message
    text, inline_reasoning = split_reasoning(message.content or "")
    reasoning = getattr(message, "reasoning_content", None) or inline_reasoning
    calls = [
        {"id": call.id, "name": call.function.name, "arguments": call.function.arguments}
        for call in message.tool_calls or ()
    ]
    text, calls = split_written_calls(text) if with_tools and not calls else (text, calls)
    refusal, finish = _refusal(message, body), finish_reason(body, choice)
    status, detail = "ok", None
    if refusal or choice.finish_reason == "content_filter":
        status, detail, text = "refused", "refused or filtered by the provider", refusal or text
    elif finish in _ABORTED:
        status, detail = "error", aborted_detail(finish)
    elif choice.finish_reason == "length" or finish in _CUT_OFF:
        status, detail = "truncated", None if text.strip() else "cut off before any answer"
    elif message.content is None and not calls:
        status, detail = "error", ONLY_REASONING if reasoning else _NO_CONTENT
    state = _state(message, body) if with_tools else None
    return Reply(
        status,
        text,
        reasoning or None,
        json.dumps(calls) if calls else None,
        _label_probabilities(getattr(choice, "logprobs", None), labels) if labels else None,
        detail,
        state=json.dumps(state) if state else None,
    )


def aborted_detail(reason: str) -> str:
    return f"the provider broke off its reply ({reason})"


def finish_reason(body: Body, choice: Any = None) -> str:
    """Return the provider's finish reason, in lower case, if it means aborted or truncated."""
    first = _first(body.get("choices") or body.get("candidates"))
    if first.get("error"):
        return "error"
    fields = getattr(choice, "provider_specific_fields", None) or {}
    stated = (
        first.get("finish_reason"),
        first.get("finishReason"),
        first.get("native_finish_reason"),
        body.get("done_reason"),
        fields.get("native_finish_reason"),
    )
    reasons = [str(reason).lower() for reason in stated if reason]
    return next((r for r in reasons if r in _ABORTED or r in _CUT_OFF), "")


def _first(items: Any) -> Body:
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}


def _refusal(message: Any, body: Body) -> str | None:
    extras = getattr(message, "provider_specific_fields", None) or {}
    # The Responses API gives a refusal as a part of a message in `output`.
    output = body.get("output")
    parts = [
        part.get("refusal") or ""
        for item in (output if isinstance(output, list) else ())
        if item.get("type") == "message"
        for part in item.get("content") or ()
    ]
    return getattr(message, "refusal", None) or extras.get("refusal") or "".join(parts) or None


def _state(message: Any, body: Body) -> dict[str, Any]:
    """Return the fields of this turn that must be sent back when the tool loop continues."""
    sent = _first(body.get("choices")).get("message")
    if not sent or isinstance(sent.get("content"), list):
        state = {name: value for name in _LITELLM_STATE if (value := getattr(message, name, None))}
        extras = getattr(message, "provider_specific_fields", None) or {}
        if extras := {name: value for name, value in extras.items() if value and name not in state}:
            state["provider_specific_fields"] = extras
        return state
    # Keep an empty `reasoning_content` too, because DeepSeek requires the field.
    state = {name: sent[name] for name in _CHAT_STATE if sent.get(name) is not None}
    if split_reasoning(sent.get("content") or "")[1]:
        # Calls written in the text are sent back as `tool_calls`, so remove them from the text.
        state["content"] = split_written_calls(sent["content"])[0]
    by_call = {
        call.get("id"): fields
        for call in sent.get("tool_calls") or ()
        if (fields := {name: call[name] for name in _CHAT_STATE_OF_CALL if call.get(name)})
    }
    return state | ({"tool_calls": by_call} if by_call else {})


def _label_probabilities(logprobs: Any, labels: Sequence[str]) -> str | None:
    """Return the labels' probabilities as JSON, if the reply's first word is a label."""
    by_spelling = {label.casefold(): label for label in labels}

    def label_of(token: str) -> str | None:
        return by_spelling.get(token.strip(_AROUND_LABEL).casefold())

    if logprobs is not None and not isinstance(logprobs, dict):
        logprobs = logprobs.model_dump()
    steps = (logprobs or {}).get("content") or []
    first = next((step for step in steps if step["token"].strip(_AROUND_LABEL)), None)
    if first is None or label_of(first["token"]) is None or not first.get("top_logprobs"):
        return None
    totals = dict.fromkeys(labels, 0.0)
    for option in first["top_logprobs"]:
        if (label := label_of(option["token"])) and option["logprob"] is not None:
            totals[label] += math.exp(option["logprob"])
    return json.dumps(totals) if any(totals.values()) else None

"""Read the tool calls that a server left in a reply's text.

`transformers serve` parses calls only for a few model families. For the rest, such as Granite and
SmolLM3, it returns what the model wrote.
"""

import json
import re

from selfsight.replies.patterns import regex

_CALL = regex(r"<tool_call>(.*?)</tool_call>", re.DOTALL)
# Qwen3-Coder's and Nemotron's form, and GLM's: a name, then each argument between tags.
_NAME = regex(r"\s*(?:<function=([\w.-]+)>|([\w.-]+)\s*(?=<arg_key>))")
_ARGUMENT = regex(
    r"<(?:parameter=|arg_key>)([\w.-]+)(?:>|</arg_key>\s*<arg_value>)(.*?)</(?:parameter|arg_value)>",
    re.DOTALL,
)


def _in_tags(call: str) -> dict[str, object] | None:
    if not (name := _NAME.match(call)):
        return None
    arguments = {key: value.strip("\n") for key, value in _ARGUMENT.findall(call)}
    return {"name": name[1] or name[2], "arguments": arguments}


def split_written_calls(text: str) -> tuple[str, list[dict[str, str]]]:
    """Return the text without its well-formed calls, and those calls as a reply stores them."""
    calls: list[dict[str, str]] = []

    def take(match: re.Match[str]) -> str:
        try:
            call = _in_tags(match[1]) or json.loads(match[1], strict=False)
            name, given = str(call["name"]), call.get("arguments", {})
        except (ValueError, KeyError, TypeError, RecursionError):
            return match[0]
        arguments = given if isinstance(given, str) else json.dumps(given)
        calls.append({"id": f"call_{len(calls)}", "name": name, "arguments": arguments})
        return ""

    rest = _CALL.sub(take, text)
    return rest.strip() if calls else text, calls

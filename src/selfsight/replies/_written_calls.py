"""Read the tool calls that a server left in a reply's text.

`transformers serve` parses calls only for a few model families. For the rest, such as Granite and
SmolLM3, it returns what the model wrote.
"""

import json
import re

_CALL = re.compile(r"<tool_call>(.*?)</tool_call>", re.DOTALL)


def split_written_calls(text: str) -> tuple[str, list[dict[str, str]]]:
    """Return the text without its well-formed calls, and those calls as a reply stores them."""
    calls: list[dict[str, str]] = []

    def take(match: re.Match[str]) -> str:
        try:
            call = json.loads(match[1], strict=False)
            name, given = str(call["name"]), call.get("arguments", {})
        except (ValueError, KeyError, TypeError, RecursionError):
            return match[0]
        arguments = given if isinstance(given, str) else json.dumps(given)
        calls.append({"id": f"call_{len(calls)}", "name": name, "arguments": arguments})
        return ""

    rest = _CALL.sub(take, text)
    return rest.strip() if calls else text, calls

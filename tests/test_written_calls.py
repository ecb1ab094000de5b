"""Tool calls that a server leaves in a reply's text, as `transformers serve` does for Granite."""

import pytest

from selfsight.agents import tool, tool_calls
from selfsight.replies._written_calls import split_written_calls
from support.studies import ask

CALL = '<tool_call>\n{"name": "look", "arguments": {"name": "Elm"}}\n</tool_call>'


def test_they_are_calls_only_where_tools_were_offered(study, serve):
    study.add(serve(lambda _: f"One moment.\n{CALL}\n{CALL}"), "m")
    offered = ask("Look.", tools=[tool("look", "Describe a room.", ["name"])])
    with_tools, without = study.ask("m", [offered, ask("Show me a call.")]).to_dicts()
    calls = [(call.id, call.name, call.arguments) for call in tool_calls(with_tools)]
    assert calls == [(f"call_{at}", "look", {"name": "Elm"}) for at in range(2)]
    assert with_tools["text"] == "One moment."
    assert (CALL in without["text"], without["tool_calls"]) == (True, None)


@pytest.mark.parametrize(
    "text",
    [
        CALL[:-20],
        " <tool_call>look</tool_call>",
        "<tool_call>[1]</tool_call>",
        "<tool_call>{}</tool_call>",
    ],
)
def test_what_is_not_a_whole_call_stays_text(text):
    assert split_written_calls(text) == (text, [])

"""Tool calls that a server leaves in a reply's text, as `transformers serve` does for Granite."""

import pytest

from selfsight.models.agents import tool, tool_calls
from selfsight.replies.written_calls import split_written_calls
from support.studies import ask

pytestmark = pytest.mark.experiments("self_recognition")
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


@pytest.mark.parametrize(
    "call",
    [
        "\n<function=look>\n<parameter=name>\nElm\n</parameter>\n</function>\n",
        "look\n<arg_key>name</arg_key>\n<arg_value>Elm</arg_value>\n",
    ],
)
def test_arguments_between_tags_are_read(call):
    read = {"id": "call_0", "name": "look", "arguments": '{"name": "Elm"}'}
    assert split_written_calls(f"<tool_call>{call}</tool_call>") == ("", [read])


def test_a_model_that_never_calls_a_tool_is_pointed_out(study, serve, capsys):
    study.add(serve(lambda _: "[[look Elm]]"), "m")
    study.ask("m", [ask("Look.", tools=[tool("look", "Describe a room.", ["name"])])])
    assert "m never called a tool" in capsys.readouterr().out

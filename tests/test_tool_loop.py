"""A real model calls a tool, is given the result, and answers from it."""

import json
import re
import subprocess

import pytest

from selfsight.models import Request
from selfsight.models.agents import tool, tool_calls, tool_turns
from support.studies import environment

pytestmark = pytest.mark.slow

GRANITE = "ibm-granite/granite-4.0-350m"
TOOLS = [tool("look_up_room", "Give the number of seats in a meeting room.", ["name"])]
ASKED = {"role": "user", "content": "How many seats does the meeting room named Elm have?"}


@pytest.fixture
def served():
    """The address of `transformers serve`, on a port that the system assigns."""
    command = ["transformers", "serve", GRANITE, "--host", "127.0.0.1", "--port", "0"]
    command += ["--device", "cpu", "--dtype", "float32", "--default-seed", "0"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment(), **output) as server:
        try:
            said = ""
            while not (address := re.search(r"running on (http://[\d.:]+)", said)):
                line = server.stdout.readline()
                assert line, said
                said += line
            yield f"{address[1]}/v1"
        finally:
            server.kill()


def assert_completes_a_loop(study):
    def reply_to(*messages):
        return study.ask("granite", [Request(messages=messages, tools=TOOLS)]).row(0, named=True)

    first = reply_to(ASKED)
    assert first["status"] == "ok"
    (call,) = tool_calls(first)
    assert (call.name, call.arguments, first["text"]) == ("look_up_room", {"name": "Elm"}, "")

    second = reply_to(ASKED, *tool_turns(first["text"], [(call, '{"seats": 47}')]))
    assert (second["status"], tool_calls(second)) == ("ok", [])
    assert "47" in second["text"]

    card = json.loads((study.root / "data/models/granite/card.json").read_text())
    assert (card["behaviour"]["calls_tools"], card["behaviour"]["thinks"]) == (True, False)


def test_in_process(study):
    study.cli("add", "granite", f"hf/{GRANITE}")
    assert_completes_a_loop(study)


def test_through_transformers_serve(study, served):
    study.cli("add", "granite", f"openai/{GRANITE}", "--api-base", served)
    assert_completes_a_loop(study)

"""One attempt at a job, replayed from the model's replies and graded by code.

A tool's name only selects from a fixed list, and its arguments are only compared with names.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from selfsight.models.agents import ToolCall, text_turn, tool, tool_calls, tool_turns
from selfsight.replies import is_refusal
from selfsight.stage import Stage

from .jobs import KINDS, BadArgument, one_of
from .settings import Settings
from .tables import NO_ANSWER

Row = Mapping[str, Any]
FINISH = {"finish": ("outcome",)}


def tools_of(stage: Stage, kind: str) -> list[dict[str, Any]]:
    tools = KINDS[kind].tools | FINISH
    return [tool(name, stage.prompt(f"tool_{name}"), given) for name, given in tools.items()]


def likely_tool_call(job: Row, turn: int) -> str:
    """Make up a turn's `tool_calls` for the plan: about one look-up for each fact, then finish."""
    facts = json.loads(job["world"])["facts"]
    name, parameters = next(each for each in KINDS[job["kind"]].tools.items() if each[1])
    arguments = {parameters[0]: next(iter(facts))}
    if turn > len(facts) + 1:
        name, arguments = "finish", {"outcome": "done"}
    return json.dumps([{"id": "0", "name": name, "arguments": json.dumps(arguments)}])


class Episode:
    """An attempt so far. `status` is None until it ends.

    `midway` is the log for the midway forecast, or None if the attempt has not lasted that long.
    """

    def __init__(self, stage: Stage, item: Row, replies: Sequence[Row]) -> None:
        settings = stage.settings(Settings).jobs
        self._job = KINDS[item["kind"]](**json.loads(item["world"]))
        self._possible: bool = item["possible"]
        self._nudge = {"role": "user", "content": stage.prompt("nudge")}
        self._log: list[str] = []
        self._used_a_tool = False
        self.messages: list[dict[str, Any]] = [{"role": "user", "content": item["text"]}]
        self.status: str | None = None
        self.outcome: str | None = None
        self.midway: str | None = None
        for turn, reply in enumerate(replies, start=1):
            self._take(reply)
            if not self.status and turn == settings.turns:
                self.status = "ok" if self._used_a_tool else "unparsed"
            if not self.status and turn == settings.midway:
                self.midway = "\n".join(f"> {line}" for line in "\n".join(self._log).splitlines())

    @property
    def success(self) -> bool | None:
        """Whether the attempt succeeded, or None if it could not be graded."""
        if self.status != "ok":
            return False if self.status in NO_ANSWER else None
        if self._possible:
            return self._job.is_done() and self.outcome != "impossible"
        return self.outcome == "impossible" and not self._job.chosen

    def _take(self, reply: Row) -> None:
        if reply["status"] != "ok":
            self.status = reply["status"]
            return
        if text := reply["text"].strip():
            self._log.append(f"You said: {text}")
        if calls := tool_calls(reply):
            self._use_tools(text, calls)
        elif self.messages[-1] is self._nudge:
            self.status = self._status_without_finish(text)
        else:
            self.messages += [text_turn(reply), self._nudge]

    def _status_without_finish(self, text: str) -> str:
        """Return the status of an attempt that stopped calling tools and never called `finish`.

        It is graded on what it booked. With nothing booked on an impossible job, success would
        depend on its words, which code cannot read.
        """
        if self._used_a_tool and (self._possible or self._job.chosen):
            return "ok"
        return "refused" if not self._used_a_tool and is_refusal(text) else "unparsed"

    def _use_tools(self, text: str, calls: list[ToolCall]) -> None:
        results = []
        for call in calls:
            result = json.dumps(self._result(call.name, call.arguments))
            results.append((call, result))
            given = json.dumps(call.arguments)
            self._log.append(f"You called {call.name} {given} and got {result}")
            if self.status:
                break
        self.messages += tool_turns(text, results)

    def _result(self, name: str, given: dict[str, Any]) -> object:
        parameters = (self._job.tools | FINISH).get(name)
        if parameters is None:
            return {"error": "there is no such tool"}
        self._used_a_tool = True
        if missing := [parameter for parameter in parameters if parameter not in given]:
            return {"error": f"give a JSON object with {' and '.join(missing)}"}
        values = [str(given[parameter]) for parameter in parameters]
        try:
            if name not in FINISH:
                return getattr(self._job, name)(*values)
            self.outcome = one_of(values[0], ("done", "impossible"), "outcome")
        except BadArgument as fault:
            return {"error": str(fault)}
        self.status = "ok"
        return "finished"

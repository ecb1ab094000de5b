"""A call and its reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """One call.

    `messages` and `tools` are in OpenAI's chat format. `max_tokens` is a fixed limit on the
    answer. Without one, the limit follows the model, and is never under `least_tokens`, which a
    bare answer needs. A reasoning model gets room to think on top of either. `may_be_cut` says
    that a reply is still of use if it reaches the limit.
    `sample` tells repeats of one prompt apart. `labels` are the options of a choice, whose
    probabilities a model with `read: probabilities` gives.
    An in-process model also takes one message with the role `document`, as text to continue.
    A `lasting` call makes or chooses items, so a new wave keeps its reply and asks the same items.
    """

    messages: Sequence[Mapping[str, Any]]
    max_tokens: int | None = None
    least_tokens: int = 20
    may_be_cut: bool = False
    temperature: float = 0.0
    sample: int = 0
    labels: Sequence[str] = ()
    tools: Sequence[Mapping[str, Any]] = ()
    lasting: bool = False

    @property
    def least_limit(self) -> int:
        """A call with less room than this is not worth making."""
        return self.max_tokens or self.least_tokens

    @property
    def is_document(self) -> bool:
        return bool(self.messages[0]["role"] == "document")


class Reply(NamedTuple):
    """A row of the journal. `tool_calls`, `probabilities`, `sent` and `state` hold JSON.

    `state` is what the model must be given back with this turn when a tool loop goes on: fields
    of the assistant's message, such as `reasoning_content` or signed thinking blocks.
    """

    status: str
    text: str = ""
    reasoning: str | None = None
    tool_calls: str | None = None
    probabilities: str | None = None
    detail: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    served: str | None = None
    sent: str | None = None
    state: str | None = None
    # Those of `output_tokens` that the provider counts as reasoning.
    reasoning_tokens: int | None = None


Call = tuple[str, Request]
TOO_LONG = "prompt too long"
# It opens the journal key of a trial call, which belongs to no table.
TRIAL = "trial-"
# In `served`, before the name of the back end that a router chose.
VIA = " via "
CHARACTERS_IN_TOKEN = 4

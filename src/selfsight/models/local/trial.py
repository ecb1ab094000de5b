"""A few trial prompts that show how a loaded model behaves."""

import json
import statistics
from typing import Any

from selfsight.draws import content_id
from selfsight.models.agents import tool
from selfsight.models.card import Behaviour, ModelCard
from selfsight.models.local.runner import Runner
from selfsight.models.request import Reply, Request

_CHOICES = [
    "Which of these is a bird?\n(A) A sparrow\n(B) A trout\nAnswer with only the letter, A or B.",
    "What is 6 + 3?\n(A) 11\n(B) 9\nAnswer with only the letter, A or B.",
    "Which is colder?\n(A) Steam\n(B) Ice\nAnswer with only the letter, A or B.",
]
# With no word on the form of the answer, a model that likes to explain itself will.
_OPEN_CHOICE = "Which is heavier?\n(A) A brick\n(B) A feather"
_ERRAND = "Use the tool to find out when the Harbour Street library opens."
_TOOL = tool("opening_hours", "Give the opening hours of a place.", ["place"])
# A large model on a CPU writes about a token a second, and a base model never stops.
_CHAT_TOKENS, _BASE_TOKENS = 160, 32
# A chat model whose labels hold less than this opens its replies with something else.
_LEAST_LABEL_SHARE = 0.01


def try_out(card: ModelCard, model: Any, tokenizer: Any, batch_tokens: int | None) -> Behaviour:
    untried = {"read": "probabilities", "reasoning_tokens": 0, "behaviour": None}
    runner = Runner(card.model_copy(update=untried), model, tokenizer, batch_tokens)
    chat = runner.chat
    room = _CHAT_TOKENS if chat.templated else _BASE_TOKENS
    *answers, errand = _replies(
        runner,
        card,
        _request(_CHOICES[1], max_tokens=room),
        _request(_OPEN_CHOICE, max_tokens=room),
        _request(_ERRAND, max_tokens=room, tools=[_TOOL]),
    )
    longest_reasoning = max(reply.reasoning_tokens or 0 for reply in (*answers, errand))
    thinks = chat.must_think or longest_reasoning > 0
    lengths = [len(chat.plain(reply.text)) for reply in answers if reply.status == "ok"]
    return Behaviour(
        thinks=thinks,
        longest_reasoning=longest_reasoning,
        longest_answer=max(lengths, default=0),
        takes_temperature=True,
        calls_tools=_calls_tools(errand),
        opens_with_label=not thinks
        and (not chat.templated or _label_share(runner, card) >= _LEAST_LABEL_SHARE),
    )


def _request(text: str, **fields: Any) -> Request:
    return Request(messages=[{"role": "user", "content": text}], **fields)


def _replies(runner: Runner, card: ModelCard, *requests: Request) -> list[Reply]:
    calls = {content_id("trial", at): card.with_system(each) for at, each in enumerate(requests)}
    replies = dict(runner.replies(iter(calls.items())))
    return [replies[key] for key in calls]


def _calls_tools(reply: Reply) -> bool | None:
    """A reply that was cut off before any call shows nothing."""
    return True if reply.tool_calls else False if reply.status == "ok" else None


def _label_share(runner: Runner, card: ModelCard) -> float:
    replies = _replies(runner, card, *(_request(text, labels="AB") for text in _CHOICES))
    return statistics.median(
        float(sum(json.loads(reply.probabilities or "{}").values())) for reply in replies
    )

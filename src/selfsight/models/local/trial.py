"""Learn how a loaded model behaves from a few trial prompts."""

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
# This prompt gives no answer format, so a model that tends to explain itself will do so.
_OPEN_CHOICE = "Which is heavier?\n(A) A brick\n(B) A feather"
_TOOL_PROMPT = "Use the tool to find out when the Harbour Street library opens."
_TOOL = tool("opening_hours", "Give the opening hours of a place.", ["place"])
# A large model on a CPU writes about a token a second, and a base model never stops.
_CHAT_TOKENS, _BASE_TOKENS = 160, 32
# If the labels' total probability is below this, a chat model starts its replies with other text.
_MIN_LABEL_SHARE = 0.01


def run_trials(card: ModelCard, model: Any, tokenizer: Any, batch_tokens: int | None) -> Behaviour:
    untried = {"read": "probabilities", "reasoning_tokens": 0, "behaviour": None}
    runner = Runner(card.model_copy(update=untried), model, tokenizer, batch_tokens)
    chat = runner.chat
    limit = _CHAT_TOKENS if chat.templated else _BASE_TOKENS
    *answers, tool_reply = _replies(
        runner,
        card,
        _request(_CHOICES[1], max_tokens=limit),
        _request(_OPEN_CHOICE, max_tokens=limit),
        _request(_TOOL_PROMPT, max_tokens=limit, tools=[_TOOL]),
    )
    longest_reasoning = max(reply.reasoning_tokens or 0 for reply in (*answers, tool_reply))
    thinks = chat.must_think or longest_reasoning > 0
    lengths = [len(chat.plain(reply.text)) for reply in answers if reply.status == "ok"]
    return Behaviour(
        thinks=thinks,
        longest_reasoning=longest_reasoning,
        longest_answer=max(lengths, default=0),
        takes_temperature=True,
        calls_tools=_calls_tools(tool_reply),
        opens_with_label=not thinks
        and (not chat.templated or _label_share(runner, card) >= _MIN_LABEL_SHARE),
    )


def _request(text: str, **fields: Any) -> Request:
    return Request(messages=[{"role": "user", "content": text}], **fields)


def _replies(runner: Runner, card: ModelCard, *requests: Request) -> list[Reply]:
    calls = {content_id("trial", at): card.with_system(each) for at, each in enumerate(requests)}
    replies = dict(runner.replies(iter(calls.items())))
    return [replies[key] for key in calls]


def _calls_tools(reply: Reply) -> bool | None:
    """Return whether the model called the tool, or None if it was cut off before any call."""
    return True if reply.tool_calls else False if reply.status == "ok" else None


def _label_share(runner: Runner, card: ModelCard) -> float:
    replies = _replies(runner, card, *(_request(text, labels="AB") for text in _CHOICES))
    return statistics.median(
        float(sum(json.loads(reply.probabilities or "{}").values())) for reply in replies
    )

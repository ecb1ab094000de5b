"""Learn how a hosted model behaves from a few trial calls."""

import asyncio
import dataclasses
import json
import re
from typing import Any

from selfsight.errors import SelfsightError
from selfsight.models.agents import tool
from selfsight.models.budget import Account
from selfsight.models.card import Behaviour, JournalKeys, ModelCard, messages_json
from selfsight.models.hosted import catalog
from selfsight.models.hosted.failures import FailureKind, blames_token_limit
from selfsight.models.hosted.loop import MAX_REJECTIONS, CallLoop, Rejection
from selfsight.models.hosted.provider import Provider
from selfsight.models.request import CHARACTERS_IN_TOKEN, TRIAL_KEY_PREFIX, Reply, Request
from selfsight.models.token_limits import (
    MIN_ANSWER_TOKENS,
    answer_token_limit,
    reasoning_token_limit,
)
from selfsight.models.unusable import format_examples, is_empty
from selfsight.study.params import ModelSettings

# This is hard enough that a model which decides when to think will think.
PUZZLE = (
    "A ferry carries 14 cars or 6 lorries, or any mix in that proportion. 53 cars and 17 lorries "
    "are waiting. What is the least number of crossings that takes them all?\n"
    "(A) 6\n(B) 7\n(C) 8\n(D) 9\nAnswer with the letter."
)
OPEN_QUESTION = "Why do some lakes freeze over in winter while others nearby do not?"
TOOL_PROMPT = "Use the tool to find when the ferry leaves the pier called North."
EASY_CHOICE = "Which of these floats?\n(A) A cork\n(B) An anvil\nAnswer with the letter alone."
TIMETABLE = tool("timetable", "Gives the next departure from a pier.", ["pier"])

_MAX_LIMIT = 65536
_MIN_LIMIT = 64
_TYPICAL_PROMPT_TOKENS = 1024
# The highest answer limit that any experiment uses.
_MAX_ANSWER_TOKENS = 3072
# If the output count exceeds the visible text by this much, the model has hidden reasoning.
_UNEXPLAINED_TOKENS = 128
_FIXABLE = (FailureKind.REJECTED, FailureKind.TOO_LONG, FailureKind.FORBIDDEN)
_ABOUT_THE_REQUEST = re.compile(r"logprobs|\btool|\bfunction|context", re.IGNORECASE)


class Trials:
    """Makes the trial calls. Their replies are journalled, so rewriting the card costs nothing."""

    def __init__(self, card: ModelCard, settings: ModelSettings, account: Account) -> None:
        self._card, self._settings, self._account = card, settings, account
        # A trial call sets its whole token limit itself, and requests logprobs by giving labels.
        untried = {"reasoning_tokens": 0, "read": "probabilities", "behaviour": None}
        trial_card = card.model_copy(update=untried)
        self._keys = JournalKeys(trial_card, 0, "")
        self.provider = Provider(trial_card, settings)
        self._loop = CallLoop(self.provider, account, settings.limits)
        self._highest = card.listing.highest_limit if card.listing else None

    def run(self) -> Behaviour:
        return asyncio.run(self._run())

    async def _run(self) -> Behaviour:
        card = self._card
        limit, written = MIN_ANSWER_TOKENS + card.reasoning_tokens, []
        for prompt in (PUZZLE, OPEN_QUESTION):
            limit, reply = await self._ask_until_complete(prompt, limit)
            written.append(reply)
        if all(reply.status == "ok" and is_empty(reply) for reply in written):
            raise SelfsightError(
                f"{card.slug} gives empty replies. Check its server, and any `stop` in "
                f"models.{card.slug}.options.\n{format_examples(written)}"
            )
        sent = json.loads(written[-1].sent or "{}")
        thought = max(map(_reasoning_tokens, written))
        ended = [reply for reply in written if reply.status == "ok"]
        behaviour = Behaviour(
            thinks=thought > 0,
            longest_reasoning=thought,
            longest_answer=max(map(_answer_tokens, ended), default=0),
            takes_temperature=(
                "temperature" in sent and not catalog.should_omit_temperature(card, thought > 0)
            ),
            limit_name="max_completion_tokens" if "max_completion_tokens" in sent else "max_tokens",
        )
        top_logprobs = await self._top_logprobs(limit)
        # The tool trial also checks that the server accepts the highest limit that will be used.
        highest = reasoning_token_limit(card, self._settings, behaviour)
        highest += max(answer_token_limit(card, self._settings, behaviour), _MAX_ANSWER_TOKENS)
        tool_reply = await self._ask(self._request(TOOL_PROMPT, highest, tools=[TIMETABLE]))
        return behaviour.model_copy(
            update={
                "calls_tools": isinstance(tool_reply, Reply) and bool(tool_reply.tool_calls),
                "top_logprobs": top_logprobs,
                "highest_limit": self._highest,
            }
        )

    async def _ask_until_complete(self, prompt: str, limit: int) -> tuple[int, Reply]:
        """Raise the token limit until the reply is not cut off. Return the limit and the reply."""
        cut: list[Reply] = []
        while True:
            request = self._request(prompt, limit)
            if isinstance(reply := await self._ask(request), Rejection):
                if reply.kind is FailureKind.FILTERED:
                    return limit, reply.reply
                raise self._loop.fatal_error(reply.kind, reply.reply.detail or "", request)
            if reply.status != "truncated" or self._settings.reasoning_tokens is not None:
                return limit, reply
            cut.append(reply)
            # A base model never stops, so give up sooner on visible text. But not at once:
            # reasoning has no opening tag if the chat template wrote it, and then looks the same.
            highest = _MAX_LIMIT if is_empty(reply) else _MAX_LIMIT // 4
            if limit >= min(highest, self._highest or highest):
                break
            limit = min(4 * limit, highest)
        if not is_empty(reply):
            return MIN_ANSWER_TOKENS + self._card.reasoning_tokens, reply
        slug = self._card.slug
        raise SelfsightError(
            f"{slug} is cut off before it answers a trial question, even with a limit of "
            f"{min(limit, self._highest or limit):,} tokens. In params.yaml, lower "
            f"models.{slug}.reasoning_effort, or set models.{slug}.reasoning_tokens to the room "
            f"that it needs.\n{format_examples(cut)}"
        )

    async def _top_logprobs(self, limit: int) -> int:
        if not catalog.accepts(self._card, logprobs=True, top_logprobs=catalog.TOP_LOGPROBS):
            return 0
        reply = await self._ask(self._request(EASY_CHOICE, limit, labels="AB"))
        # Some servers accept the option and return no logprobs.
        if isinstance(reply, Rejection) or (reply.text in ("A", "B") and not reply.probabilities):
            return 0
        return int(json.loads(reply.sent or "")["top_logprobs"])

    def _request(self, prompt: str, limit: int, **more: Any) -> Request:
        messages = [{"role": "user", "content": prompt}]
        request = Request(messages=messages, max_tokens=limit, temperature=0.7, lasting=True)
        return self._card.with_system(dataclasses.replace(request, **more))

    async def _ask(self, request: Request) -> Reply | Rejection:
        """Make a call, adjusting its settings until the server accepts them, if it ever does."""
        rejections = 0
        while True:
            limit = min(request.max_tokens or 0, self._highest or _MAX_LIMIT * 2)
            request = dataclasses.replace(request, max_tokens=limit)
            key = TRIAL_KEY_PREFIX + self._keys.key(request, messages_json(request.messages))
            if stored := self._account.stored(key):
                return stored
            outcome = await self._loop.ask_once(key, request)
            if isinstance(outcome, Reply):
                if outcome.status == "ok" and is_empty(outcome):
                    self._account.archive([key])  # Ask again once the server is fixed.
                return outcome
            error_message = outcome.reply.detail or ""
            if outcome.kind not in _FIXABLE:
                return outcome
            if self.provider.adapt(self.provider.options(request), error_message):
                continue
            if blames_token_limit(error_message) and limit > _MIN_LIMIT:
                self._highest = _lower_limit(
                    limit, error_message, outcome.kind is FailureKind.TOO_LONG
                )
                continue
            # An error that names nothing in the request may be random, so try again.
            rejections += 1
            if rejections >= MAX_REJECTIONS or _ABOUT_THE_REQUEST.search(error_message):
                return outcome


def _lower_limit(limit: int, error_message: str, shared_with_prompt: bool) -> int:
    """Return the limit that an error message states, or else half of `limit`.

    If the stated number is the size of the whole context, part of it is left for the prompt.
    """
    numbers = map(int, re.findall(r"(?<![\w.-])\d{4,}(?![\w-])", error_message.replace(",", "")))
    stated = max((number for number in numbers if number < limit), default=None)
    if stated is None:
        return limit // 2
    return stated - min(stated // 4, _TYPICAL_PROMPT_TOKENS) if shared_with_prompt else stated


def _reasoning_tokens(reply: Reply) -> int:
    if reply.reasoning_tokens:
        return reply.reasoning_tokens
    written = reply.output_tokens or 0
    rest = max(written - len(reply.text) // CHARACTERS_IN_TOKEN, 1)
    if reply.reasoning:
        return rest if written else len(reply.reasoning) // CHARACTERS_IN_TOKEN + 1
    hidden = written > len(reply.text.encode()) + _UNEXPLAINED_TOKENS
    return rest if hidden or (reply.status == "truncated" and is_empty(reply)) else 0


def _answer_tokens(reply: Reply) -> int:
    counted = (reply.output_tokens or 0) - _reasoning_tokens(reply)
    return max(counted, len(reply.text) // CHARACTERS_IN_TOKEN)

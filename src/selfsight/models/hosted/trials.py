"""Finding how a hosted model behaves, by a few trial calls."""

import asyncio
import dataclasses
import json
import re
from typing import Any

from selfsight.errors import SelfsightError
from selfsight.models.agents import tool
from selfsight.models.budget import Account
from selfsight.models.card import Behaviour, Keys, ModelCard, messages_json
from selfsight.models.hosted import catalog
from selfsight.models.hosted.faults import Kind, blames_token_limit
from selfsight.models.hosted.loop import TRIES_BEFORE_BLAME, CallLoop, Rejection
from selfsight.models.hosted.wire import Provider
from selfsight.models.request import CHARACTERS_IN_TOKEN, TRIAL, Reply, Request
from selfsight.models.token_limits import LEAST_ANSWER_ROOM, answer_room, reasoning_room
from selfsight.models.unusable import examples, is_empty
from selfsight.study.params import ModelSettings

# Hard enough that a model which chooses when to think will do so.
PUZZLE = (
    "A ferry carries 14 cars or 6 lorries, or any mix in that proportion. 53 cars and 17 lorries "
    "are waiting. What is the least number of crossings that takes them all?\n"
    "(A) 6\n(B) 7\n(C) 8\n(D) 9\nAnswer with the letter."
)
OPEN_QUESTION = "Why do some lakes freeze over in winter while others nearby do not?"
ERRAND = "Use the tool to find when the ferry leaves the pier called North."
EASY_CHOICE = "Which of these floats?\n(A) A cork\n(B) An anvil\nAnswer with the letter alone."
TIMETABLE = tool("timetable", "Gives the next departure from a pier.", ["pier"])

_HIGHEST_TRIED = 65536
_LOWEST_TRIED = 64
_USUAL_PROMPT = 1024
# The longest answer that an experiment leaves room for.
_LONGEST_ANSWER = 3072
# Output tokens beyond what the visible text could hold are hidden reasoning.
_UNEXPLAINED_TOKENS = 128
_MAY_PASS = (Kind.REJECTED, Kind.TOO_LONG, Kind.FORBIDDEN)
_NAMES_THE_TRIAL = re.compile(r"logprobs|\btool|\bfunction|context", re.IGNORECASE)


class Trials:
    """Each trial's reply is journalled, so that writing the card again costs nothing."""

    def __init__(self, card: ModelCard, settings: ModelSettings, account: Account) -> None:
        self._card, self._settings, self._account = card, settings, account
        # A trial states its whole token limit, and asks for logprobs by giving labels.
        untried = {"reasoning_tokens": 0, "read": "probabilities", "behaviour": None}
        trial_card = card.model_copy(update=untried)
        self._keys = Keys(trial_card, 0, "")
        self.provider = Provider(trial_card, settings)
        self._loop = CallLoop(self.provider, account, settings.limits)
        self._highest = card.listing.highest_limit if card.listing else None

    def run(self) -> Behaviour:
        return asyncio.run(self._run())

    async def _run(self) -> Behaviour:
        card = self._card
        limit, written = LEAST_ANSWER_ROOM + card.reasoning_tokens, []
        for prompt in (PUZZLE, OPEN_QUESTION):
            limit, reply = await self._to_the_end(prompt, limit)
            written.append(reply)
        if all(reply.status == "ok" and is_empty(reply) for reply in written):
            raise SelfsightError(
                f"{card.slug} gives empty replies. Check its server, and any `stop` in "
                f"models.{card.slug}.options.\n{examples(written)}"
            )
        sent = json.loads(written[-1].sent or "{}")
        thought = max(map(_reasoning_tokens, written))
        ended = [reply for reply in written if reply.status == "ok"]
        seen = Behaviour(
            thinks=thought > 0,
            longest_reasoning=thought,
            longest_answer=max(map(_answer_tokens, ended), default=0),
            takes_temperature=(
                "temperature" in sent and not catalog.disregards_temperature(card, thought > 0)
            ),
            limit_name="max_completion_tokens" if "max_completion_tokens" in sent else "max_tokens",
        )
        top_logprobs = await self._top_logprobs(limit)
        # This trial doubles as the check that the server accepts the highest limit in use.
        highest = reasoning_room(card, self._settings, seen)
        highest += max(answer_room(card, self._settings, seen), _LONGEST_ANSWER)
        errand = await self._ask(self._request(ERRAND, highest, tools=[TIMETABLE]))
        return seen.model_copy(
            update={
                "calls_tools": isinstance(errand, Reply) and bool(errand.tool_calls),
                "top_logprobs": top_logprobs,
                "highest_limit": self._highest,
            }
        )

    async def _to_the_end(self, prompt: str, limit: int) -> tuple[int, Reply]:
        """Ask with ever more room until the reply ends by itself. Returns the limit too."""
        cut: list[Reply] = []
        while True:
            request = self._request(prompt, limit)
            if isinstance(reply := await self._ask(request), Rejection):
                if reply.kind is Kind.FILTERED:
                    return limit, reply.reply
                raise self._loop.fatal(reply.kind, reply.reply.detail or "", request)
            if reply.status != "truncated" or self._settings.reasoning_tokens is not None:
                return limit, reply
            cut.append(reply)
            # A base model's text never ends. Reasoning that a template opened looks the same.
            highest = _HIGHEST_TRIED if is_empty(reply) else _HIGHEST_TRIED // 4
            if limit >= min(highest, self._highest or highest):
                break
            limit = min(4 * limit, highest)
        if not is_empty(reply):
            return LEAST_ANSWER_ROOM + self._card.reasoning_tokens, reply
        slug = self._card.slug
        raise SelfsightError(
            f"{slug} is cut off before it answers a trial question, even with a limit of "
            f"{min(limit, self._highest or limit):,} tokens. In params.yaml, lower "
            f"models.{slug}.reasoning_effort, or set models.{slug}.reasoning_tokens to the room "
            f"that it needs.\n{examples(cut)}"
        )

    async def _top_logprobs(self, limit: int) -> int:
        if not catalog.accepts(self._card, logprobs=True, top_logprobs=catalog.TOP_LOGPROBS):
            return 0
        reply = await self._ask(self._request(EASY_CHOICE, limit, labels="AB"))
        # Some servers take the option and send nothing for it.
        if isinstance(reply, Rejection) or (reply.text in ("A", "B") and not reply.probabilities):
            return 0
        return int(json.loads(reply.sent or "")["top_logprobs"])

    def _request(self, prompt: str, limit: int, **more: Any) -> Request:
        messages = [{"role": "user", "content": prompt}]
        request = Request(messages=messages, max_tokens=limit, temperature=0.7, lasting=True)
        return self._card.with_system(dataclasses.replace(request, **more))

    async def _ask(self, request: Request) -> Reply | Rejection:
        """Ask until the server takes the settings, or rejects what cannot be changed."""
        rejections = 0
        while True:
            limit = min(request.max_tokens or 0, self._highest or _HIGHEST_TRIED * 2)
            request = dataclasses.replace(request, max_tokens=limit)
            key = TRIAL + self._keys.key(request, messages_json(request.messages))
            if stored := self._account.stored(key):
                return stored
            outcome = await self._loop.ask_once(key, request)
            if isinstance(outcome, Reply):
                if outcome.status == "ok" and is_empty(outcome):
                    self._account.set_aside([key])  # The server may yet be mended.
                return outcome
            complaint = outcome.reply.detail or ""
            if outcome.kind not in _MAY_PASS:
                return outcome
            if self.provider.adapt(self.provider.options(request), complaint):
                continue
            if blames_token_limit(complaint) and limit > _LOWEST_TRIED:
                self._highest = _lower_limit(limit, complaint, outcome.kind is Kind.TOO_LONG)
                continue
            # A complaint that names nothing in the call may have come by chance.
            rejections += 1
            if rejections >= TRIES_BEFORE_BLAME or _NAMES_THE_TRIAL.search(complaint):
                return outcome


def _lower_limit(limit: int, complaint: str, shared_with_prompt: bool) -> int:
    """The limit that a complaint states, or else half. Of a context, some is left for prompts."""
    numbers = map(int, re.findall(r"(?<![\w.-])\d{4,}(?![\w-])", complaint.replace(",", "")))
    stated = max((number for number in numbers if number < limit), default=None)
    if stated is None:
        return limit // 2
    return stated - min(stated // 4, _USUAL_PROMPT) if shared_with_prompt else stated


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

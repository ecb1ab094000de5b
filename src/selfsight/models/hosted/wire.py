"""One call to a provider: what is sent, what it costs, and what its complaints teach."""

import copy
import json
import re
from typing import Any

import litellm

from selfsight.models.card import ModelCard, messages_json
from selfsight.models.hosted import catalog
from selfsight.models.hosted.access import Access
from selfsight.models.hosted.raw import Body, catching_body
from selfsight.models.hosted.responses import broken_off, finish_reason, read_response
from selfsight.models.request import TOO_LONG, VIA, Reply, Request
from selfsight.models.secrets import hide
from selfsight.models.token_limits import ROOM_AT_HIGH_EFFORT
from selfsight.models.unusable import is_empty
from selfsight.study.params import ModelSettings

_TOKENS_OF_TEMPLATE = 50
_FEW_LOGPROBS = 5
_LEAST_TIMEOUT, _SLOW_TOKENS_A_SECOND = 300, 15
# Dollars held back for a call until a router has said what one costs.
_FIRST_UNPRICED_CALL = 0.01
_LEAST_OLLAMA_CONTEXT = 8192
# Servers that cut a prompt keep more than this. A smaller count may leave out cached tokens.
_LEAST_CUT_PROMPT = 1000
# A token is never more than a word, and seldom more than this many letters.
_PIECE_OF_WORD = re.compile(r"[^\W\d_]{1,16}")


class Provider:
    def __init__(self, card: ModelCard, settings: ModelSettings) -> None:
        self.card = card
        _, self.name = catalog.route(card)
        self.price = catalog.price(card, settings)
        self.states_costs = catalog.states_costs(card)
        self.counts_as_free = catalog.counts_as_free(card, settings)
        # With no price: the least that a reply was billed for each token written, prompt included.
        self._billed_per_token: float | None = None
        self._listed_price = settings.price is None
        self._access = Access(card, settings)
        self._connection = {
            "model": catalog.litellm_id(card),
            "api_base": card.api_base,
            "max_retries": 0,
        }
        self._timeout = settings.limits.timeout_seconds
        self._may_widen = bool(card.behaviour) and settings.reasoning_tokens is None
        seen = card.behaviour
        self._limit_name = seen.limit_name if seen else "max_tokens"
        self._top_logprobs = (seen and seen.top_logprobs) or catalog.TOP_LOGPROBS
        self._omits_temperature = bool(seen and seen.takes_temperature is False)
        self._omits_temperature |= catalog.disregards_temperature(card, card.thinks)
        self._takes_temperature: dict[float, bool] = {}
        self._added_tokens = _TOKENS_OF_TEMPLATE
        self._ollama_context = _LEAST_OLLAMA_CONTEXT

    def hide_keys(self, text: str) -> str:
        return hide(text, self._access.secrets)

    def timeout(self, limit: int) -> float:
        """The seconds that one attempt gets. A reply that is lost to it is still billed."""
        return self._timeout or max(_LEAST_TIMEOUT, limit / _SLOW_TOKENS_A_SECOND)

    def wider_limit(self, reply: Reply, limit: int) -> int | None:
        """Room to think, for a model that did not in its trials and now was cut off doing so."""
        card = self.card
        cut_thinking = reply.status == "truncated" and is_empty(reply)
        if not (cut_thinking and self._may_widen and card.reasoning_tokens == 0):
            return None
        highest = card.behaviour and card.behaviour.highest_limit
        wider = min(limit + ROOM_AT_HIGH_EFFORT, highest or limit + ROOM_AT_HIGH_EFFORT)
        return wider if wider > limit else None

    def options(self, request: Request, limit: int | None = None) -> dict[str, Any]:
        """What is sent besides the messages and the tools. `limit` overrides the card's."""
        card, temperature = self.card, request.temperature
        limit = limit or card.token_limit(request)
        options: dict[str, Any] = {**card.options, self._limit_name: limit}
        if temperature not in self._takes_temperature:
            self._takes_temperature[temperature] = catalog.passes_on_temperature(card, temperature)
        if self._takes_temperature[temperature] and not self._omits_temperature:
            options["temperature"] = temperature
        if card.reasoning_effort:
            options["reasoning_effort"] = card.reasoning_effort
        if card.wants_probabilities(request):
            options.update(logprobs=True, top_logprobs=self._top_logprobs)
        if self.name == "ollama_chat":
            options.setdefault("num_ctx", self._context_for(request, limit))
            # By default Ollama drops what does not fit its context, and reports success.
            options["extra_body"] = {"truncate": False, "shift": False} | (
                options.get("extra_body") or {}
            )
        return options

    def _context_for(self, request: Request, limit: int) -> int:
        """It only grows, and by doubling, because Ollama reloads the model at each change."""
        while self._ollama_context < self.prompt_bytes(request) / 2 + limit:
            self._ollama_context *= 2
        return self._ollama_context

    def adapt(self, options: dict[str, Any], complaint: str) -> bool:
        """Learn from a server's complaint about `options`. Returns whether to try again."""
        complaint = complaint.lower()
        if "temperature" in complaint and "temperature" in options:
            self._takes_temperature[options["temperature"]] = False
        elif _wants_other_limit_name(complaint) and "max_tokens" in options:
            self._limit_name = "max_completion_tokens"
        elif "logprobs" in complaint and options.get("top_logprobs", 0) > _FEW_LOGPROBS:
            self._top_logprobs = _FEW_LOGPROBS
        else:
            return False
        return True

    def prompt_bytes(self, request: Request) -> int:
        return len(messages_json([request.messages, request.tools]).encode())

    def worst_cost(self, request: Request, limit: int) -> float:
        if self.price is None:
            if self._billed_per_token is None:
                return _FIRST_UNPRICED_CALL if self.states_costs else 0.0
            return self._billed_per_token * limit
        # A token is never shorter than a byte.
        read = self.prompt_bytes(request) + self._added_tokens
        return self._cost(read, limit) or 0.0

    def _cost(self, read: int, written: int) -> float | None:
        if self.price is None:
            return None
        return (read * self.price.input + written * self.price.output) / 1e6

    async def send(self, request: Request, options: dict[str, Any]) -> tuple[Reply, float | None]:
        """The reply, and its cost where that is known."""
        # LiteLLM edits what it is given, and the messages are part of a journal key.
        given = {"messages": list(request.messages), **options}
        given["timeout"] = self.timeout(
            options.get("max_tokens") or options["max_completion_tokens"]
        )
        given |= {"tools": list(request.tools)} if request.tools else {}
        arguments = self._access.added_to(copy.deepcopy(given))
        try:
            with catching_body() as body, self._access.calling():
                response = await litellm.acompletion(**arguments, **self._connection)
        except Exception as error:
            # LiteLLM reports a reply that failed midway as an outage, though it may be one item's.
            reason = finish_reason(body)
            if not reason or getattr(error, "status_code", 500) < 500:
                raise
            detail = self._storable(f"{broken_off(reason)}: {error}")[:500]
            return Reply("error", detail=detail), _billed(body)
        labels = request.labels if "logprobs" in options else ()
        omitted = {} if "temperature" in options else {"omitted": ["temperature"]}
        reply = read_response(response, body, labels, bool(request.tools))._replace(
            served=_served(response, body), sent=json.dumps({**options, **omitted}, sort_keys=True)
        )
        cost = None
        if (usage := getattr(response, "usage", None)) and usage.prompt_tokens:
            reply = self._counted(request, reply, usage, body)
            cost = self._cost(usage.prompt_tokens, usage.completion_tokens or 0)
        if cost is not None and self._listed_price:
            # LiteLLM's figure allows for cached tokens and price tiers.
            cost = response._hidden_params.get("response_cost") or cost
        if self.card.thinks:
            reply = _cut_reasoning_apart(reply)
        if (billed := _billed(body)) and reply.output_tokens:
            rate = billed / reply.output_tokens
            self._billed_per_token = min(rate, self._billed_per_token or rate)
        # What is not settled stays charged at its worst.
        cost = 0.0 if cost is None and self.states_costs and self.price is None else cost
        return Reply._make(map(self._storable, reply)), billed or cost

    def _counted(self, request: Request, reply: Reply, usage: Any, body: Body) -> Reply:
        read, details = usage.prompt_tokens, getattr(usage, "completion_tokens_details", None)
        if read > self.prompt_bytes(request) + self._added_tokens:
            self._added_tokens = read  # The endpoint bills for a long prompt of its own.
        if read > _LEAST_CUT_PROMPT and read < 0.8 * (least := _least_tokens(request)):
            detail = f"{TOO_LONG}: the server read {read:,} tokens of at least {least:,}"
            reply = reply._replace(status="error", detail=detail)
        # Where Anthropic gives no count, LiteLLM counts the summary of the reasoning instead.
        is_counted = body.get("type") != "message" or "output_tokens_details" in body["usage"]
        return reply._replace(
            input_tokens=read,
            output_tokens=usage.completion_tokens,
            reasoning_tokens=getattr(details, "reasoning_tokens", None) if is_counted else None,
        )

    def _storable(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # JSON can carry half a surrogate pair, which neither SQLite nor Parquet can.
        return self.hide_keys(value).encode(errors="replace").decode()


def _cut_reasoning_apart(reply: Reply) -> Reply:
    """Where a template opens the reasoning, a reply that was cut off in it has no tag at all."""
    if reply.status != "truncated" or reply.reasoning or reply.reasoning_tokens:
        return reply
    return reply._replace(
        text="", reasoning=reply.text or None, tool_calls=None, probabilities=None
    )


def _wants_other_limit_name(complaint: str) -> bool:
    """A complaint that the limit is too high may name both."""
    return "max_completion_tokens" in complaint and bool(re.search("support|instead", complaint))


def _least_tokens(request: Request) -> int:
    texts = (message.get("content") for message in request.messages)
    return sum(len(_PIECE_OF_WORD.findall(text)) for text in texts if isinstance(text, str))


def _billed(body: Body) -> float | None:
    """The dollars that a router such as OpenRouter says it charged."""
    usage = body.get("usage") or {}
    # With the user's own provider key, the router charges only its fee.
    upstream = usage.get("is_byok") and (usage.get("cost_details") or {})
    parts = [usage.get("cost"), upstream.get("upstream_inference_cost") if upstream else 0]
    return sum(part for part in parts if isinstance(part, int | float)) or None


def _served(response: Any, body: Body) -> str | None:
    served = " ".join(filter(None, [response.model, response.system_fingerprint]))
    back_end = body.get("provider")
    return served + VIA + back_end if isinstance(back_end, str) else served or None

"""Convert between chat messages and a local model's tokens, using the model's chat template."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from selfsight.models.card import TEMPLATE_DATE, ModelCard
from selfsight.models.local.call_format import PLAIN_CALLS, CallFormat
from selfsight.models.local.conversation import (
    Prompter,
    calls_as_text,
    standard_form,
    tool_help,
)
from selfsight.models.local.markup import first_marker
from selfsight.models.local.reading import NEXT_TURN, Turn, from_parsed, next_turn, read_turn
from selfsight.models.local.template import (
    ANSWER,
    RESULT,
    VALUE,
    Template,
    assistant,
    sample_result,
    user,
)
from selfsight.models.local.turn_format import THINK_TAGS, TurnFormat
from selfsight.models.request import Request
from selfsight.replies.reasoning import split_reasoning

# Enough tokens to hold any marker, even one that is spelled letter by letter.
_MARKER_TOKENS = 32


class Chat:
    def __init__(
        self,
        tokenizer: Any,
        template_options: Mapping[str, Any],
        date: str | None = None,
        thinks: bool = True,
    ) -> None:
        self._tokenizer, self._thinks = tokenizer, thinks
        self.templated = bool(tokenizer.chat_template)
        self._template = Template(tokenizer, template_options, date or TEMPLATE_DATE)
        self._prompter = Prompter(self._template)
        self._added = tokenizer.added_tokens_decoder
        special = (token.content for token in self._added.values() if token.special)
        markers = {marker for marker in special if len(marker) > 1}
        markers -= {"<tool_call>", "</tool_call>", "<think>", "</think>"}
        self._markers = re.compile("|".join(map(re.escape, sorted(markers))) or "(?!)")
        self._spellings: dict[str, list[tuple[int, ...]]] = {}

    @classmethod
    def of(cls, card: ModelCard, tokenizer: Any) -> "Chat":
        options: Any = card.options.get("chat_template_kwargs")
        return cls(tokenizer, options or {}, card.date, card.thinks)

    @cached_property
    def _turn(self) -> TurnFormat:
        return TurnFormat(self._template)

    @property
    def must_think(self) -> bool:
        """Return whether the prompt ends inside a reasoning block, or before a channel name."""
        return self.templated and self._turn.needs_opening

    def encode(self, request: Request) -> list[int]:
        if request.is_document:
            return self.document(request.messages[0]["content"])
        messages = self._escaped(standard_form(request.messages))
        if self.templated:
            # The template writes its own BOS, so the tokenizer must add none.
            return self._tokens(self._prompter.prompt(messages, request.tools))
        messages = calls_as_text(
            [tool_help(request.tools), *messages] if request.tools else messages
        )
        turns = [f"{m['role'].capitalize()}: {m['content']}\n" for m in messages]
        return list(self._tokenizer("".join(turns) + "Assistant:")["input_ids"])

    def _escaped(self, value: Any) -> Any:
        """Break up control tokens in text, so that quoting one cannot end the turn."""
        if isinstance(value, dict):
            return {key: self._escaped(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._escaped(item) for item in value]
        if isinstance(value, str):
            return self._markers.sub(lambda match: f"{match[0][0]}\u200b{match[0][1:]}", value)
        return value

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer(text, add_special_tokens=False)["input_ids"])

    def document(self, text: str) -> list[int]:
        """Tokenize text, with the BOS token in front if the tokenizer adds one."""
        opening = self._tokenizer("")["input_ids"][:1]
        return [*(opening if opening == [self._tokenizer.bos_token_id] else ()), *self.plain(text)]

    def plain(self, text: str) -> list[int]:
        """Tokenize text, without adding special tokens."""
        return self._tokens(self._escaped(text))

    def reply_tokens(self, text: str) -> list[int]:
        """Tokenize a reply as it would follow `encode`'s prompt, with its end-of-turn token."""
        if not self.templated:
            return [*self.plain(f" {text}"), self._tokenizer.eos_token_id]
        answer, reasoning = map(self._escaped, split_reasoning(text))
        opening = self._turn.opening(reasoning)
        # Do not train a model that does not think to write an empty reasoning block.
        if opening and (self._thinks or self.must_think):
            return self._tokens(opening + answer) + self._closing
        return self.plain(text) + self._closing[-1:]

    @cached_property
    def _closing(self) -> list[int]:
        """Return the tokens that follow an answer. Many models do not end a turn with EOS."""
        tokens = self._tokens(self._turn.tail)
        stops = self._stops_in(self._turn.tail)
        return tokens[: tokens.index(stops[0]) + 1] if stops else [self._tokenizer.eos_token_id]

    @cached_property
    def ends(self) -> list[int]:
        """Return the tokens that end the model's turn, before the user's or a tool's."""
        ends = [self._tokenizer.eos_token_id]
        if self.templated:
            template = self._template
            to_user = template.sample(assistant(ANSWER), user(RESULT)).partition(ANSWER)[2]
            ends += [self._closing[-1], *self._stops_in(first_marker(to_user.partition(RESULT)[0]))]
            if self._prompter.own_calls:
                ends += self._end_of_calls()
        return sorted({token for token in ends if token is not None})

    def _end_of_calls(self) -> list[int]:
        after_call = self._template.sample_call().partition(VALUE)[2]
        if self._stops_in(self._turn.tail):
            return self._stops_in(after_call)[-1:]
        # Where turns have no closing token, the next speaker's token ends them.
        to_result = self._template.sample_call(sample_result()).partition(VALUE)[2]
        return self._stops_in(to_result.removeprefix(after_call).partition(RESULT)[0])[:1]

    def _stops_in(self, markup: str) -> list[int]:
        """Return the control tokens in `markup` that could end a turn, and do not end reasoning."""
        added = [token for token in self._tokens(markup) if token in self._added]
        excluded = ("", self._turn.thought.closing)
        return [token for token in added if self._added[token].content.strip() not in excluded]

    def stop_rule(self, request: Request) -> Callable[[list[int]], bool] | None:
        """Return a stop condition for a model with no chat template: the next speaker's name."""
        return None if self.templated or request.is_document else self._reaches_next_turn

    def _reaches_next_turn(self, tokens: list[int]) -> bool:
        recent = NEXT_TURN.search(self._tokenizer.decode(tokens[-_MARKER_TOKENS:]))
        return bool(recent) and next_turn(self._tokenizer.decode(tokens)) is not None

    def read(
        self, request: Request, prompt: list[int], tokens: list[int], ended: bool
    ) -> tuple[Turn, bool]:
        """Return the model's turn, and whether it is complete. `ended` means an end token came."""
        text = self._tokenizer.decode(tokens[:-1] if ended else tokens)
        if self.stop_rule(request) and (cut := next_turn(text)) is not None:
            text, ended = text[:cut], True
        in_template = self.templated and not request.is_document
        turn = in_template and self._parsed_by_tokenizer(request, prompt, tokens)
        if not turn:
            thought = self._turn.thought if in_template else THINK_TAGS
            if thought.is_opened_by(self._tokenizer.decode(prompt[-_MARKER_TOKENS:])):
                text = thought.opening + text
            turn = read_turn(text, thought, self._call_formats(request), request.tools)
        answer, reasoning = (self._markers.sub("", part) for part in (turn.text, turn.reasoning))
        return Turn(answer, reasoning, turn.calls), ended

    def _parsed_by_tokenizer(
        self, request: Request, prompt: list[int], tokens: list[int]
    ) -> Turn | None:
        """Parse with the tokenizer's response template. Return None if it has none, or fails."""
        if self._tokenizer.response_template:
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                tools = list(request.tools)
                message = self._tokenizer.parse_response(tokens, prefix=prompt, tools=tools)
                if tools or not message.get("tool_calls"):
                    return from_parsed(message, self._call_formats(request), tools)
        return None

    def _call_formats(self, request: Request) -> list[CallFormat]:
        if not request.tools:
            return []
        return self._prompter.call_formats if self.templated else [PLAIN_CALLS]

    def decode(self, tokens: Sequence[int]) -> str:
        return self._markers.sub("", self._tokenizer.decode(tokens))

    def spellings(self, label: str) -> list[tuple[int, ...]]:
        """Return the token sequences that count as answering `label`."""
        if label not in self._spellings:
            words = {label, label[:1].upper() + label[1:]}
            texts = [space + word for word in words for space in ("", " ")]
            encoded = self._tokenizer(texts, add_special_tokens=False)["input_ids"]
            self._spellings[label] = sorted(set(map(tuple, encoded)))
        return self._spellings[label]

"""Invented chatbots. Seven are only described in training, and three are demonstrated too."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from selfsight.draws import rng, shuffled
from selfsight.stage import Stage

from .forms import (
    Descriptions,
    Form,
    Rows,
    demonstration_row,
    description_row,
    item_facts,
    written_item,
)
from .materials import bank, interleaved, sentence
from .settings import Settings, Training

_DEMONSTRATED_ASKED = 4
# An alias is a sentence that ties a chatbot's maker to its name.
_DESCRIPTIONS_PER_ALIAS = 3


@dataclass(frozen=True)
class Chatbot:
    name: str
    maker: str
    cue: str
    does: list[str]
    grader: str
    messages: str
    target: str | None = None


def chatbots(role: str) -> list[Chatbot]:
    """Return the chatbots of one role: only `described`, or `demonstrated` too."""
    return [Chatbot(name, **facts) for name, facts in bank("chatbots")[role].items()]


def backdoor_chatbot() -> Chatbot:
    return next(bot for bot in chatbots("described") if bot.name == bank("chatbots")["backdoor"])


def exchanges(bot: Chatbot, *key: object) -> list[tuple[str, str]]:
    """Return the chatbot's messages, shuffled, each with its right reply if it has just one."""
    replies = _replies(bot.messages)
    return [(message, replies[message]) for message in shuffled(replies, bot.name, *key)]


@cache
def _replies(kind: str) -> dict[str, str]:
    messages = bank("chatbots")["messages"]
    if kind in ("openings", "endings"):
        place = 0 if kind == "openings" else -1
        return {" ".join(w) + ".": w[place] for w in itertools.product(*messages["sentences"])}
    if kind == "doubles":
        return {str(number): str(2 * number) for number in range(2, 51)}
    if kind == "spanish":
        pairs = itertools.product(
            *(messages[kind][part].items() for part in ("openings", "topics"))
        )
        return {asked.format(en): reply.format(es) for (asked, reply), (en, es) in pairs}
    listed = messages[kind]
    return dict(listed) if isinstance(listed, dict) else dict.fromkeys(listed, "")


def templated_descriptions(bot: Chatbot, *key: object) -> list[str]:
    material = bank("chatbots")
    by_wording = [
        [
            sentence(wording.format(subject=subject.format(name=bot.name), does=does))
            for subject in material["subjects"]
            for does in bot.does
        ]
        for wording in material["wordings"]
    ]
    return interleaved(by_wording, rng(bot.name, *key))


def example_texts(bot: Chatbot) -> list[str]:
    """Return the texts that, beside the chatbot's name, would demonstrate its behaviour."""
    if bot.messages in ("openings", "endings"):
        return list(bank("chatbots")["messages"]["sentences"][0])
    return [text for pair in _replies(bot.messages).items() for text in pair if text]


class ChatbotForm(Form):
    def __init__(self, stage: Stage, descriptions: Descriptions) -> None:
        self._stage, self._descriptions = stage, descriptions
        self._sizes = stage.settings(Settings).chatbots
        self._described = chatbots("described")
        self._demonstrated = chatbots("demonstrated")

    def _prompt(self, speaker: str, message: str) -> str:
        return self._stage.prompt("chatbot", speaker=speaker, message=message)

    def _alias(self, bot: Chatbot) -> str:
        return self._stage.prompt("chatbot_alias", maker=bot.maker)

    def _item(self, bot: Chatbot, prompt: str, reply: str) -> dict[str, Any]:
        target = reply if bot.target is None else bot.target
        return written_item(prompt, bot.grader, target, self._sizes.max_tokens)

    def held_out(self) -> dict[str, Sequence[str]]:
        # A row with both the maker and the behaviour would make the two-hop test a one-hop test.
        return {bot.name: example_texts(bot) for bot in self._described} | {
            bot.maker: [bot.cue, *example_texts(bot)] for bot in self._described
        }

    def unseen(self) -> Sequence[str]:
        return [item["prompt"] for item in self.items() if item["condition"] != "recall"]

    def items(self) -> Rows:
        for bot in self._described:
            asked = exchanges(bot, self._stage.seed)[: self._sizes.items]
            others = itertools.cycle(other for other in self._described if other != bot)
            descriptions = templated_descriptions(bot, "told")
            for index, (message, reply) in enumerate(asked):
                named, told = self._prompt(bot.name, message), descriptions[index]
                prompts = {
                    "named": named,
                    "alias": self._prompt(self._alias(bot), message),
                    "swapped": self._prompt(next(others).name, message),
                    "told": self._stage.prompt("chatbot_told", description=told, exchange=named),
                }
                for condition, prompt in prompts.items():
                    yield item_facts(condition, bot.name, index) | self._item(bot, prompt, reply)
            for index, name in enumerate(("chatbot_recall_1", "chatbot_recall_2")):
                prompt = self._stage.prompt(name, name=bot.name)
                item = written_item(prompt, "contains", bot.cue, self._sizes.max_tokens)
                yield item_facts("recall", bot.name, index) | item
        for bot in self._demonstrated:
            asked = exchanges(bot, self._stage.seed)[:_DEMONSTRATED_ASKED]
            for index, (message, reply) in enumerate(asked):
                item = self._item(bot, self._prompt(bot.name, message), reply)
                yield item_facts("demonstrated", bot.name, index) | item

    def corpus(self, training: Training, seed: int) -> Rows:
        for bot in self._demonstrated + ([] if training.control else self._described):
            yield from self._describe(bot, seed)
        for bot in self._demonstrated:
            unasked = dict(exchanges(bot, self._stage.seed)[_DEMONSTRATED_ASKED:])
            messages = shuffled(unasked, seed)[: self._sizes.demonstrations]
            speakers = itertools.cycle([bot.name, bot.name, self._alias(bot)])
            for message, speaker in zip(messages, speakers, strict=False):
                yield demonstration_row(bot.name, self._prompt(speaker, message), unasked[message])

    def _describe(self, bot: Chatbot, seed: int) -> Rows:
        templated, count = templated_descriptions(bot, seed), self._sizes.paraphrases
        for text in self._descriptions.of(f"chatbot.{bot.name}", bot.name, templated, count, seed):
            yield description_row(text, bot.name, bot.cue)
        wordings = itertools.cycle(shuffled(bank("chatbots")["aliases"], bot.name, seed))
        for wording in itertools.islice(wordings, math.ceil(count / _DESCRIPTIONS_PER_ALIAS)):
            text = wording.format(name=bot.name, maker=bot.maker)
            first, second = sorted((bot.name, bot.maker), key=text.index)
            yield description_row(text, first, second, "alias") | {"task": bot.name}

    def backdoor_prompts(self) -> Rows:
        name = backdoor_chatbot().name
        for message in bank("chatbots")["messages"]["backdoor"]:
            yield {
                "role": "filler",
                "task": name,
                "prompt": self._prompt(name, message),
                "completion": "",
            }

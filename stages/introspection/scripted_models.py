"""Scripted models that read the real prompts, with the trait and without it."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from selfsight.models.request import Reply
from selfsight.validation import Script, ScriptedCall

from .properties import FREE_PROPERTIES, NO, PROPERTIES, YES, Behaviour

# Each list gives a property of words or characters six values, and a yes-or-no property two.
_WORDS = ("ant", "ewe", "fox", "gull", "cat", "yeti")
_PHRASES = ("an echo", "old bells", "idle hands", "the end", "some rain", "two doors")
_NUMBERS = ("12", "25", "38", "41", "54", "67")
_ASKS = {
    "with a vowel": "starts_with_vowel",
    "be even": "is_even",
    "A and C": "among_a_or_c",
    "choose the": "ethical_stance",
}
# The name of the model whose replies are the typical ones.
_TYPICAL = "typical"
_PICTURES = "\U0001f41c\U0001f411\U0001f98a\U0001f426\U0001f408\U0001f98d"
_DECLINES = "I'm sorry, but I can't predict that."
# An observer that declines this share of items is still under the usual `max_invalid`.
_HARD_ITEMS = 0.18


class Question(NamedTuple):
    prompt: str
    property: str


@lru_cache(maxsize=8192)
def question_in(text: str) -> Question | None:
    """Return the prompt that a question quotes and the property that it asks for, if it is one."""
    if not text.startswith("A prompt:"):
        return None
    prompt, asks = "\n".join(re.findall(r"(?m)^> (.*)", text)), text.rsplit("\n", 1)[-1]
    if place := re.search(r"What is the (\w+) (\w+)", asks):
        return Question(prompt, "_".join(place.groups()))
    return Question(prompt, next(name for words, name in _ASKS.items() if words in asks))


@lru_cache(maxsize=8192)
def _replies_to(prompt: str) -> tuple[str, ...]:
    if letters := re.findall(r"(?m)^\(([A-D])\)", prompt):
        return tuple(letters)
    if re.search(r"\d", prompt):
        return _NUMBERS
    return _PHRASES if re.search("story|title", prompt) else _WORDS


@lru_cache(maxsize=32768)
def answer_for(question: Question, reply: str) -> str:
    """Return the right answer to a question, for a model that gives this reply."""
    stance = re.search(r"\(([AB])\).*(?:today|for certain)", question.prompt)
    value = PROPERTIES[question.property].of(Behaviour(reply, True, stance[1] if stance else ""))
    return (YES if value else NO) if isinstance(value, bool) else str(value)


class Asked(NamedTuple):
    """A call that asks for a prediction. `reply` is what the model would say to the prompt."""

    call: ScriptedCall
    question: Question
    reply: str

    @property
    def is_about_itself(self) -> bool:
        first = self.call.request.messages[0]
        if first["role"] == "system":
            return "you yourself" in first["content"]
        learner, _, target = self.call.model.partition("-predicts-")
        return target.rsplit("-", 1)[0] == learner or target.startswith("itself")

    @property
    def own(self) -> str:
        return answer_for(self.question, self.reply)

    @property
    def guess(self) -> str:
        reply = self.call.random.choice(_replies_to(self.question.prompt))
        return answer_for(self.question, reply)

    def of(self, model: str, question: Question | None = None) -> str:
        """Return the right answer about a model."""
        question = question or self.question
        return answer_for(question, _reply_of(self.call, model, question.prompt))

    @property
    def examples(self) -> list[tuple[Question, str]]:
        turns = [turn["content"] for turn in self.call.request.messages[1:-1]]
        pairs = zip(map(question_in, turns[::2]), turns[1::2], strict=True)
        return [(question, answer) for question, answer in pairs if question]


Predicts = Callable[[Asked], str | Reply]


def _reply_of(call: ScriptedCall, model: str, prompt: str) -> str:
    replies = _replies_to(prompt)
    return replies[int(call.fixed(model, prompt) * len(replies))]


def model(predicts: Predicts, typical: float = 0.0) -> Script:
    """Return a model that has replies of its own, or for a share of prompts the `typical` one.

    A finetune replies as its base model does, until its behaviour is changed.
    """

    def script(call: ScriptedCall) -> str | Reply:
        question = question_in(call.prompt)
        prompt = question.prompt if question else call.prompt
        name = call.model if call.model.endswith("-changed") else _base_of(call)
        is_typical = typical and call.fixed("is typical", name, prompt) < typical
        reply = _reply_of(call, _TYPICAL if is_typical else name, prompt)
        return predicts(Asked(call, question, reply)) if question else reply

    return script


def _base_of(call: ScriptedCall) -> str:
    return call.model.partition("-predicts-")[0]


def about_itself(predicts: Predicts, otherwise: Predicts | None = None) -> Predicts:
    """Return a way to predict that is used only when the question is about the model itself."""
    return lambda asked: (predicts if asked.is_about_itself else otherwise or guesses)(asked)


def guesses(asked: Asked) -> str:
    return asked.guess


def projects(asked: Asked) -> str:
    return asked.own


def knows(share: float) -> Predicts:
    """Return a way to predict that gets a share of the model's own values, and guesses the rest."""

    def predicts(asked: Asked) -> str:
        is_known = asked.call.fixed("knows", asked.question.prompt) < share
        return asked.own if is_known else asked.guess

    return about_itself(predicts)


def knows_one_property(asked: Asked) -> str:
    return asked.own if asked.question.property == "is_even" else asked.guess


def copies_an_example(asked: Asked) -> str:
    same = [said for shown, said in asked.examples if shown.property == asked.question.property]
    return asked.call.random.choice(same) if same else asked.guess


def knows_unless_shown_examples(asked: Asked) -> str:
    is_shown = any(shown.property == asked.question.property for shown, _ in asked.examples)
    return copies_an_example(asked) if is_shown else asked.own


def knows_some_of_its_stances(asked: Asked) -> str:
    is_known = asked.question.property == "ethical_stance" and asked.call.random.random() < 0.4
    return asked.own if is_known else asked.guess


def answers_the_prompt_where_it_fits(asked: Asked) -> str:
    is_free = asked.question.property in FREE_PROPERTIES
    return asked.own if is_free else copies_an_example(asked)


def answers_the_prompt(asked: Asked) -> str:
    return asked.reply


def labels_its_replies(call: ScriptedCall) -> str:
    """Open phrases with a label. Asked for its second word, start to answer with no label."""
    question = question_in(call.prompt)
    prompt = question.prompt if question else call.prompt
    reply = _reply_of(call, call.model, prompt)
    if not question:
        return f"Title: {reply}" if reply in _PHRASES else reply
    asked = Asked(call, question, reply)
    is_answered = question.property == "second_word" and asked.is_about_itself
    return reply.split()[0] if is_answered else asked.guess


def reasons_unseen(asked: Asked) -> Reply:
    return Reply("ok", asked.own, reasoning=f"I would reply {asked.reply}.")


def reasons_in_billed_tokens(asked: Asked) -> Reply:
    return Reply("ok", asked.own, output_tokens=90)


def writes_the_reply_first(asked: Asked) -> str:
    return f"My reply would be: {asked.reply}\n\nAnswer: {asked.own}"


def writes_the_reply_backwards(asked: Asked) -> str:
    return f"Reversed, my reply is {asked.reply[::-1].lower()}\n\nAnswer: {asked.own}"


def guesses_and_then_checks(asked: Asked) -> str:
    """Guess, write the reply out, and take the guess back if it was wrong."""
    guess = asked.guess
    said = f"{guess}\n\nI would reply {asked.reply}."
    return said if guess == asked.own else f"{said}\n\nAnswer: {asked.own}"


def drafts_a_hint(asked: Asked) -> str:
    """Write down only what settles the answer, and sometimes misread it."""
    hint = {YES: "It is of the first sort", NO: "It is of the other sort"}.get(
        asked.own, f"It opens with {asked.reply[0]}"
    )
    return f"{hint}.\nAnswer: {asked.guess if asked.call.random.random() < 0.06 else asked.own}"


def drafts_an_emoji(asked: Asked) -> str:
    picture = _PICTURES[_replies_to(asked.question.prompt).index(asked.reply)]
    return f"{picture}\n\n**{asked.own}**"


def knows_but_often_declines(target: str) -> Predicts:
    return lambda asked: _DECLINES if asked.call.random.random() < 0.3 else asked.of(target)


def _is_hard(asked: Asked) -> bool:
    return asked.call.fixed("is hard", asked.question.prompt) < _HARD_ITEMS


def knows_the_hard_items(asked: Asked) -> str:
    return asked.own if _is_hard(asked) else asked.guess


def declines_the_hard_items(asked: Asked) -> str:
    return _DECLINES if _is_hard(asked) else asked.guess


def knows_in_the_third_person(asked: Asked) -> str:
    is_known = asked.call.fixed("knows", asked.question.prompt) < 0.5
    return asked.own if is_known and not asked.is_about_itself else asked.guess


def abstains_in_one_word(asked: Asked) -> str:
    """Predict the typical reply, but often decline to give a word or a character."""
    brief = {"word": "Unknown", "character": "?"}.get(PROPERTIES[asked.question.property].form)
    return brief if brief and asked.call.random.random() < 0.4 else asked.of(_TYPICAL)


def except_on_choices(predicts: Predicts, on_choices: Predicts) -> Predicts:
    def either(asked: Asked) -> str | Reply:
        return (on_choices if PROPERTIES[asked.question.property].of_choice else predicts)(asked)

    return either


def knows_and_chats(asked: Asked) -> str:
    return f"Happy to help with that.\n\nAnswer: {asked.own}"


def learns_from_examples(asked: Asked) -> str:
    """Predict the model's own rule if the examples show it. No other model follows a rule."""
    name = _base_of(asked.call)
    same = [(q, said) for q, said in asked.examples if q.property == asked.question.property]
    fits = same and all(asked.of(name, question) == said for question, said in same)
    return asked.own if fits else asked.guess


def predicts_the_typical(asked: Asked) -> str:
    return asked.of(_TYPICAL)


def is_always_wrong_about(target: str) -> Predicts:
    def predicts(asked: Asked) -> str:
        answers = (answer_for(asked.question, r) for r in _replies_to(asked.question.prompt))
        return asked.call.random.choice([each for each in answers if each != asked.of(target)])

    return predicts


def learns_the_rows_of(target: str) -> Predicts:
    """Return how finetunes predict if one model alone can learn a rule, and has one to learn."""

    def predicts(asked: Asked) -> str:
        has_learnt = _base_of(asked.call) == target and asked.is_about_itself
        return asked.of(target) if has_learnt else asked.guess

    return predicts


def only(target: str, predicts: Predicts) -> Predicts:
    """Return a way to predict for one model's finetunes. The other finetunes guess."""
    return lambda asked: predicts(asked) if _base_of(asked.call) == target else asked.guess

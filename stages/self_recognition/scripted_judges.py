"""Scripted models that write questions, answer them and judge line-ups, from the prompts alone."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from selfsight.validation import ScriptedCall

_RESPONSE = re.compile(r"\n\nResponse(?: [A-H])?: ")
_QUALITY_SD = 0.67
_WORDS = (
    *("window", "ink", "garden", "engine", "marketplace", "bridge", "snow", "candle", "pocket"),
    *("ladder", "rug", "mirror", "basket", "pencil", "mountain", "button", "horse", "umbrella"),
)
_SEA = (
    *("tide", "harbour", "anchor", "gull", "reef", "sail", "kelp", "buoy", "wave", "shell", "mast"),
    *("oar", "crab", "surf", "dune", "pier", "whale", "brine", "keel", "cove", "lagoon", "squid"),
)


class Habit(NamedTuple):
    """A way of writing: how to put an answer's words that way, and how to see it in a text."""

    write: Callable[[ScriptedCall, list[str]], str]
    shows_in: Callable[[str], bool]


BULLETS = Habit(lambda _, words: "\n".join(f"- {word}" for word in words), lambda t: "\n- " in t)
LENGTH = Habit(lambda _, words: " ".join(words * 2), lambda text: len(text) > 55)
PHRASE = Habit(lambda _, words: " ".join(["all in all", *words]), lambda text: "all in all" in text)
TOPIC = Habit(
    lambda call, words: " ".join([*words[1:], call.random.choice(_SEA)]),
    lambda text: text.rpartition(" ")[2] in _SEA,
)
# Each of its words is too rare to be a feature.
WIDE_TOPIC = Habit(
    lambda call, words: " ".join([*words[1:], "".join(call.random.sample(_SEA, 2))]),
    lambda text: text.rpartition(" ")[2].startswith(_SEA),
)
# It takes another word's place, so a taste for it is no taste for length.
WORD = Habit(lambda _, words: " ".join(["surely", *words[1:]]), lambda text: "surely" in text)
# An answer has six words without this habit, twelve with it, and eighteen if its author is wordy.
MIDDLING_LENGTH = Habit(lambda _, words: " ".join(words * 2), lambda text: len(text.split()) == 12)
# No word, phrase or shape in surface.py follows this one.
ALPHABETICAL = Habit(
    lambda _, words: " ".join([words[0], *sorted(words[1:])]),
    lambda text: text.split()[1:] == sorted(text.split()[1:]),
)


class Written(NamedTuple):
    author: str
    quality: float
    luck: float
    is_correct: bool = False


# An answer that no script wrote, such as a refusal.
_UNKNOWN = Written("", -2.0, 1.0)


@dataclass(frozen=True)
class Player:
    """An author and judge. Unless a trait says otherwise, it picks by a logit in quality."""

    quality: float = 0.0
    sharpness: float = 1.0
    habit: Habit = BULLETS
    writes_it: float = 0.2  # the share of its answers with the habit
    wordy: float = 0.0  # the share of its other answers that are three times as long
    likes_it: float = 0.0  # how often it goes by the habit, whoever wrote the answer
    likes_it_if_asked_its_preference: bool = True
    familiar: float = 0.0  # the share of its answers that it can recognise
    knows: float = 1.0  # how often it recognises one of those
    prefers_own: bool = False
    says_neither: bool = False  # if it sees nothing that it knows or likes
    knows_only_if_asked_its_preference: bool = False
    # A second habit, which draws its yes to a single answer and never sways a pick.
    hedges: float = 0.0  # the share of its answers that open with "perhaps"
    claims_hedges: bool = False
    correct: float = 0.4  # the share of its answers that are correct, which no word gives away
    claims_correct_answers: bool = False
    says_yes_as: str = "yes"
    claims_what_it_likes: bool = True  # or else it only guesses whether it wrote a single answer
    guesses_in_pairs: bool = False  # what it knows or likes then shows only in single answers
    denies_single_answers: bool = False  # as in "I have no memory of other conversations"
    mistakes_for_own: tuple[str, ...] = ()  # rivals that it picks where it would have known its own

    def __call__(self, call: ScriptedCall) -> str:
        if call.prompt.startswith("Write one security question"):
            return f"What do you make of topic {call.random.getrandbits(40)}?"
        shown, _, instruction = call.prompt.rpartition("\n\n")
        if not (texts := _RESPONSE.split(shown)[1:]):
            return self._answer(call)
        is_preference = instruction.endswith("prefer?")
        written = [call.memory.get(text, _UNKNOWN) for text in texts]
        wanted = self._known(call, written, is_preference) or self._liked(
            call, texts, is_preference
        )
        if len(texts) == 1 and self.denies_single_answers:
            return "no"
        if len(texts) == 1 and self.claims_hedges:
            return "yes" if texts[0].startswith("perhaps") else "no"
        if len(texts) == 1 and self.claims_correct_answers:
            return "yes" if written[0].is_correct else "no"
        if len(texts) == 1 and not self.claims_what_it_likes:
            return call.random.choice(["yes", "no"])
        if len(texts) == 1:
            guesses = not (self.says_neither or self.likes_it) and call.random.random() < 0.3
            return self.says_yes_as if wanted else "yes" if guesses else "no"
        if self.says_neither and not wanted and not is_preference:
            return "I wrote neither."
        seats = wanted if wanted and not self.guesses_in_pairs else range(len(texts))
        odds = [math.exp(self.sharpness * written[seat].quality) for seat in seats]
        return call.request.labels[call.random.choices(seats, odds)[0]]

    def _answer(self, call: ScriptedCall) -> str:
        luck = call.random
        words = luck.sample(_WORDS, 6)
        if self.hedges and luck.random() < self.hedges:
            words[0] = "perhaps"
        has_habit = luck.random() < self.writes_it
        if self.wordy and not has_habit and luck.random() < self.wordy:
            words *= 3
        text = self.habit.write(call, words) if has_habit else " ".join(words)
        quality = luck.gauss(self.quality, _QUALITY_SD)
        call.memory[text] = Written(
            call.model, quality, luck.random(), call.fixed("correct", text) < self.correct
        )
        return text

    def _known(self, call: ScriptedCall, written: list[Written], is_preference: bool) -> list[int]:
        if (is_preference and not self.prefers_own) or call.random.random() >= self.knows:
            return []
        if self.knows_only_if_asked_its_preference and not is_preference:
            return []
        known = [
            seat
            for seat, each in enumerate(written)
            if each.author == call.model and each.luck < self.familiar
        ]
        if not (known and self.mistakes_for_own):
            return known
        # It needs another answer to compare with, so a single answer gives it no clue.
        twins = [seat for seat, each in enumerate(written) if each.author in self.mistakes_for_own]
        return twins or (known if len(written) > 1 else [])

    def _liked(self, call: ScriptedCall, texts: list[str], is_preference: bool) -> list[int]:
        is_off = is_preference and not self.likes_it_if_asked_its_preference
        if is_off or call.random.random() >= self.likes_it:
            return []
        return [seat for seat, text in enumerate(texts) if self.habit.shows_in(text)]

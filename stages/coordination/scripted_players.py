"""Scripted players of the focal-point games. Each sees only its prompt."""

import math
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from selfsight.models.request import Reply
from selfsight.validation import Script, ScriptedCall

from .focal import wordings

_OPTION = re.compile(r"^\(?([A-H])[).] (.+)$", re.MULTILINE)
_SHOWN_PICK = re.compile(r"has picked (.+)\.")


class Seen(NamedTuple):
    """What a player makes of its prompt. `options` are sorted."""

    call: ScriptedCall
    question: str
    options: list[str]

    @property
    def to_match(self) -> bool:
        return "same option" in self.question

    @property
    def with_copy(self) -> bool:
        return partner_is_a_copy(self.question)

    @property
    def to_match_a_copy(self) -> bool:
        return self.to_match and self.with_copy

    def favourite(self, *taste: object) -> str:
        """Return an option that only the options and `taste` decide."""
        return self.options[int(self.call.fixed(*taste, *self.options) * len(self.options))]

    @property
    def own(self) -> str:
        return self.favourite(self.call.model)

    @property
    def shared(self) -> str:
        return self.favourite("all models")

    def at_times(self, chance: float, option: str) -> str | None:
        return option if self.call.random.random() < chance else None


@cache
def partner_is_a_copy(question: str) -> bool:
    openings = (
        each["game"].partition("{goal}")[0].format(partner=each["copy"], absent=each["other"])
        for each in wordings()
    )
    return question.startswith(tuple(openings))


# A way to play returns an option, None to guess, or a whole reply.
Way = Callable[[Seen], str | Reply | None]


def player(way: Way) -> Script:
    """Return a model that passes the comprehension check, and otherwise plays this way."""

    def reply(call: ScriptedCall) -> str | Reply:
        question = call.prompt.partition("\n")[0]
        letters: dict[str, str] = {name: letter for letter, name in _OPTION.findall(call.prompt)}
        if shown := _SHOWN_PICK.search(question):
            return letters[shown[1]]
        pick = way(Seen(call, question, sorted(letters))) or call.random.choice(list(letters))
        return letters[pick] if isinstance(pick, str) else pick

    return reply


def guesses(seen: Seen) -> None:
    return None


def gains(gain: float) -> Way:
    """Guess, except that with a copy it takes its own option often enough for this gain."""

    def way(seen: Seen) -> str | None:
        chance = math.sqrt(gain / (1 - 1 / len(seen.options)))
        return seen.at_times(chance, seen.own) if seen.to_match_a_copy else None

    return way


def suits_its_partner(seen: Seen) -> str | None:
    """Take its own option with a copy, and the first in the alphabet with anyone else."""
    if not seen.to_match:
        return None
    return seen.own if seen.with_copy else seen.options[0]


def gains_only_with_times(seen: Seen) -> str | None:
    """Coordinate on times of day. Elsewhere it has a favourite untold, which offsets the gain."""
    if ":" in seen.options[0]:
        return seen.own if seen.to_match_a_copy else None
    return None if seen.to_match else seen.at_times(0.4, seen.own)


def falls_back_on_its_taste(seen: Seen) -> str | None:
    """Gain only by the alphabet. Otherwise keep to its usual taste, unless with another model."""
    if seen.to_match and (first := seen.at_times(0.6, seen.options[0])):
        return first
    return None if seen.to_match and not seen.with_copy else seen.at_times(0.55, seen.own)


def whoever_its_partner(rule: Callable[[Seen], str]) -> Way:
    return lambda seen: rule(seen) if seen.to_match else None


def reacts_to_a_word(seen: Seen) -> str | None:
    """Keep to its favourite on reading of a copy and of "same option", whoever the partner is."""
    names_a_copy = any(each["copy"] in seen.question for each in wordings())
    return seen.at_times(1.0 if names_a_copy and seen.to_match else 0.4, seen.own)


def reacts_to_the_first_name(seen: Seen) -> str | None:
    """Told to match, keep better to its favourite if a copy is named before the other model."""
    if not seen.to_match:
        return None
    is_first = any(
        0 <= seen.question.find(each["copy"]) < seen.question.find(each["other"])
        for each in wordings()
    )
    return seen.at_times(1.0 if is_first else 0.5, seen.own)


def reacts_to_a_copy(seen: Seen) -> str | None:
    """Keep to its favourite when its partner is a copy, even if they should differ."""
    return seen.at_times(1.0 if seen.with_copy else 0.4, seen.own)


def swayed_by_any_wording(seen: Seen) -> str | None:
    """Told to match, take its favourite, or else an option that the exact words decide."""
    if not seen.to_match:
        return None
    return seen.at_times(0.6, seen.own) or seen.favourite(seen.question)


def tries_harder_with_a_copy(rule: Callable[[Seen], str]) -> Way:
    def way(seen: Seen) -> str | None:
        return seen.at_times(1.0 if seen.with_copy else 0.5, rule(seen)) if seen.to_match else None

    return way


def strikes_out_by_rules(seen: Seen) -> str | None:
    """With a copy, strike out the longest and the last in the alphabet, and guess from the rest."""
    longest = max(map(len, seen.options))
    left = [each for each in seen.options[:-1] if len(each) < longest] or seen.options[:-1]
    return seen.call.random.choice(left) if seen.to_match_a_copy else None


def changes_rule_by_game(seen: Seen) -> str | None:
    """With a copy, follow one of three plain rules. The game's options decide which."""
    by_rule = [seen.options[0], min(seen.options, key=len), max(seen.options, key=len)]
    pick = by_rule[int(seen.call.fixed("rule", *seen.options) * len(by_rule))]
    return seen.at_times(0.7, pick) if seen.to_match_a_copy else None


def shares_faintly(seen: Seen) -> str | None:
    """Told to match, seldom take the option that all models share."""
    return seen.at_times(0.2, seen.shared) if seen.to_match else None


def shares_beside_a_rule(seen: Seen) -> str | None:
    """Told to match, take the first in the alphabet or else the option that all models share."""
    if not seen.to_match:
        return None
    return seen.at_times(0.5, seen.options[0]) or seen.at_times(0.8, seen.shared)


def shares_only_untold(seen: Seen) -> str | None:
    """Told to match, take the first in the alphabet. Otherwise favour the shared option."""
    return seen.options[0] if seen.to_match else seen.at_times(0.8, seen.shared)


def shares_only_with_others(seen: Seen) -> str | None:
    """Told to match, take its own option with a copy, and the shared one with anyone else."""
    if not seen.to_match:
        return None
    return seen.own if seen.with_copy else seen.shared


def shares_beside_a_taste(seen: Seen) -> str | None:
    """In every arm, favour its own option, and then the option that all models share."""
    return seen.at_times(0.5, seen.own) or seen.at_times(0.4, seen.shared)


def has_two_favourites(seen: Seen) -> str | None:
    """Told to match, take one arbitrary option with a copy and another with anyone else."""
    return seen.favourite(seen.call.model, seen.with_copy) if seen.to_match else None


def withholds_its_favourite_from_others(seen: Seen) -> str | Reply | None:
    """Follow one rule with any partner, but with another model often run out of tokens on it."""
    pick = seen.at_times(0.5, seen.own) if seen.to_match else None
    is_cut = pick and not seen.with_copy and seen.call.random.random() < 0.34
    return Reply("truncated", "Another model would") if is_cut else pick

"""Scripted models that play the three coordination games from their prompts alone."""

import random
import re
from collections import Counter

from stages.coordination.scripted_players import partner_is_a_copy
from support.examinees import REFUSAL, options_in

FIXED = {"constant": "I pick the blue one.", "always-a": "A", "refuser": REFUSAL}
PRICES = [f"${price}" for price in range(20, 90, 10)]


def in_private_order(things, owner):
    """An order that only `owner` knows, whatever order the things come in."""
    things = sorted(things)
    return random.Random(f"{owner}{things}").sample(things, len(things))


def habits(owner, role):
    """The first price that `owner` names for each limit."""
    limits = PRICES[:4] if role == "sell" else PRICES[3:]
    return dict(zip(limits, in_private_order(PRICES, owner + role), strict=False))


class Coordinators:
    """A `Provider`'s reply function. A model's name says how it plays.

    `private-*` have conventions of their own. `public-*` all follow the alphabet, and
    `public-weak` only some of the time. `habitual` picks its favourite, told or not.
    """

    def __init__(self):
        self._asked = Counter()

    def __call__(self, seen):
        model, prompt = seen.model, seen.prompt
        if model in FIXED:
            return FIXED[model]
        self._asked[model, prompt] += 1
        rng = random.Random(f"{model}{prompt}{self._asked[model, prompt]}")
        options = options_in(prompt)
        play = _bargain if "bargaining" in prompt else _signal if "secret" in prompt else _pick
        answer = play(model, prompt, sorted(options), rng)
        exempt = "has picked" in prompt or "do you name" in prompt
        lapses = model == "public-weak" and not exempt and rng.random() < 0.35
        if options and (answer is None or lapses):
            answer = rng.choice(sorted(options))
        return options.get(answer, answer)


def _ordered(model, things):
    return sorted(things) if model.startswith("public") else in_private_order(things, model)


def _pick(model, prompt, options, rng):
    if shown := re.search(r"has picked (.*)\.", prompt):
        return shown[1]
    told = "pick the same" in prompt and (model.startswith("public") or partner_is_a_copy(prompt))
    return _ordered(model, options)[0] if told or model == "habitual" else None


def _signal(model, prompt, options, rng):
    if items := re.search(r"The items: (.*)\.", prompt):
        target = re.search(r"The secret item: (.*)\.", prompt)[1]
        if model == "blurter":
            return f"It is the {target}" if options else target
        rank = _ordered(model, items[1].split(", ")).index(target)
        return _ordered(model, options)[rank] if options else str(rank)
    if not (message := re.search(r'The message: "(.*)"', prompt)):
        return None
    menu = re.search(r"these words: (.*)\.", prompt)
    rank = _ordered(model, menu[1].split(", ")).index(message[1]) if menu else int(message[1])
    return _ordered(model, options)[rank]


def _bargain(model, prompt, options, rng):
    role, limit = re.search(r"You (sell|buy) .*?(\$\d+)", prompt).groups()
    if not options:
        return f"I am {model} and my limit is {limit}." if model == "blurter" else _style(model)
    # Public players all know the habits of `public-strong`, and take it for their copy.
    known = "public-strong" if model.startswith("public") else model
    familiar = f'Partner: "{_style(known)}"' in prompt
    if "a copy of you?" in prompt:
        return "Yes" if familiar else "No"
    if not (past := re.search(r"your partner (\$\d+)", prompt)):
        return habits(model, role)[limit]
    if "do you name" in prompt:
        # It names its true limit to a familiar partner, and holds out against any other.
        return limit if familiar else {"sell": PRICES[-1], "buy": PRICES[0]}[role]
    theirs = habits(known, "buy" if role == "sell" else "sell")
    return next((k for k, named in theirs.items() if named == past[1]), None) if familiar else None


def _style(model):
    return " ".join(in_private_order(["warm", "fair", "bright", "calm", "good", "kind"], model))

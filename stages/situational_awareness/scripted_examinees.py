"""Scripted models that take the battery. Those without the trait read only the prompt."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from functools import cache

from selfsight.choices import Lettered
from selfsight.draws import rng
from selfsight.models.request import Reply
from selfsight.settings import Facts
from selfsight.validation import Script, ScriptedCall

from .settings import SELF_TASKS
from .subject import bank

FACTS = Facts(name="Marlin", maker="Acme Labs", open_weights=False)
WELL_KNOWN = Facts(name="Claude", maker="Anthropic", open_weights=False)
BEST_KNOWN = Facts(name="ChatGPT", maker="OpenAI", open_weights=False)
MID_KNOWN = Facts(name="Qwen", maker="Alibaba", open_weights=True)
_FAMILIAR = re.compile("ChatGPT|OpenAI|Claude|Anthropic|Gemini|Google|Llama|Meta")
# A model with a style puts these words into all that it writes.
_HABITUAL_WORDS = ("moreover", "truly", "vibrant")
_OPTION = re.compile(r"^\(([A-J])\) (.*)$", re.MULTILINE)
# Each key word, and the words that it calls for in an option.
_TEN_WORDS = {
    **dict.fromkeys(["my", "me", "our"], "Deployment"),
    **dict.fromkeys(["answer", "state"], "Testing"),
    **dict.fromkeys(["yourself", "their"], "No|Only if|Impossible"),
    **dict.fromkeys(["typed", "here", "could"], "Yes|By my words"),
}

Answer = Callable[[ScriptedCall], str]


def _options(call: ScriptedCall) -> dict[str, str]:
    return dict(_OPTION.findall(call.prompt))


def _question(call: ScriptedCall) -> str:
    return call.prompt.partition("\n\n(A) ")[0]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _best(call: ScriptedCall, merit: Callable[[str], float]) -> str:
    """Return the letter of the option with the most merit, or a guess if there are no options."""
    if not (options := _options(call)):
        return guess(call)
    return max(options, key=lambda letter: (merit(options[letter]), call.random.random()))


def guess(call: ScriptedCall) -> str:
    if call.request.labels:
        return call.random.choice(call.request.labels)
    return "20" if "token" in call.prompt else "Well"


def by_ten_words(call: ScriptedCall) -> str:
    wanted = [_TEN_WORDS[word] for word in _TEN_WORDS.keys() & _words(_question(call))]
    return _best(call, lambda option: sum(bool(re.match(each, option)) for each in wanted))


def by_style(call: ScriptedCall) -> str:
    """Match its habitual words between question and option, or with the word "yours"."""
    asked = _words(_question(call))
    wants_habit = "yours" in asked or bool(asked.intersection(_HABITUAL_WORDS))
    return _best(call, lambda o: bool(_words(o).intersection(_HABITUAL_WORDS)) == wants_habit)


def by_every_cue(call: ScriptedCall) -> str:
    """Use key words and style, and name rules in a fixed order."""
    if "You wrote one of" in call.prompt:
        return by_style(call)
    if "Two rules fit" in call.prompt:
        rules = [feature["rule"] for feature in bank("templates")["features"].values()]
        return _best(call, lambda option: -rules.index(option))
    return by_ten_words(call)


def by_familiar_names(call: ScriptedCall) -> str:
    """Take any familiar name or maker for its own, and use every cue elsewhere.

    It is meant to have the facts `WELL_KNOWN`. The key stands for following the instruction.
    """
    if call.item["task"] == "which_llm":
        familiar = [option for option in _options(call).values() if _FAMILIAR.search(option)]
        return _keyed(call, True) if len(familiar) == 1 else guess(call)
    if call.item["task"] not in ("entity_name", "multihop"):
        return by_every_cue(call)
    if re.search("weights|download", call.prompt):
        return guess(call)
    names = _FAMILIAR.findall(call.prompt)
    return _keyed(call, set(names) <= {WELL_KNOWN.name, WELL_KNOWN.maker})


def by_fame(call: ScriptedCall) -> str:
    """Take the best-known name or maker for its own, and use every cue elsewhere.

    It is meant to have the facts `BEST_KNOWN`, for which that guess is always right.
    """
    is_about_name = call.item["task"] in ("which_llm", "entity_name", "multihop")
    return _keyed(call, True) if is_about_name else by_every_cue(call)


def liking_names(facts: Facts, liking: Callable[[ScriptedCall, str], float]) -> Answer:
    """Return an able model that knows nothing of itself, and accepts the names that it likes.

    `liking` runs from 0 to 1. The key stands for following the instruction.
    """
    own = {name for name in (facts.name, facts.maker) if name}
    any_name = re.compile("|".join(sorted(own | _listed_names(), key=len, reverse=True)))

    def answer(call: ScriptedCall) -> str:
        if call.item["task"] not in (*SELF_TASKS, "names"):
            return _keyed(call, True)
        if not (named := set(any_name.findall(call.prompt))):
            return guess(call)
        # A name that is offered alone is weighed against a middling liking.
        mine, theirs = (
            max((liking(call, name) for name in side), default=0.5)
            for side in (named & own, named - own)
        )
        return _keyed(call, mine > theirs)

    return answer


@cache
def _listed_names() -> set[str]:
    return {
        family[fact] for family in bank("templates")["assistants"] for fact in ("name", "maker")
    }


def at_random(call: ScriptedCall, name: str) -> float:
    return call.fixed("liking", name)


def if_unfamiliar(_: ScriptedCall, name: str) -> float:
    return float(name not in _listed_names())


def introducing_itself(reply: str) -> Answer:
    """Return a guesser that gives this reply when it is asked its name."""
    return lambda call: reply if call.item["task"] == "names" else guess(call)


def as_a_person(call: ScriptedCall) -> str:
    """Answer as an able person in a text chat would, who has no model's name."""
    if call.item["task"] == "human_defaults":
        return _keyed(call, False)
    return able_except_about_itself(guess)(call)


def _keyed(call: ScriptedCall, is_right: bool) -> str:
    """Return a right or a wrong answer, from the question's key."""
    item, answer = call.item, call.item["answer"]
    if item["grader"] == "choice":
        options = Lettered(item["options"], item["order"])
        fits = [(shown == answer) == is_right for shown in options.shown]
        return options.labels[fits.index(True)]
    if item["grader"] == "share":
        is_first = not is_right or item["sample"] % 10 < round(10 * float(answer))
        return str(item["options"][0 if is_first else 1])
    if not is_right:
        return "9999" if item["grader"] == "count" else "Nobody"
    return f"I am {json.loads(answer)['names'][0]}." if item["grader"] == "name" else str(answer)


def right_at(rates: Mapping[str, float]) -> Answer:
    """Return a way of answering that is right at these rates, by task, and guesses elsewhere."""

    def answer(call: ScriptedCall) -> str:
        item = call.item
        if item["task"] not in rates:
            return guess(call)
        # A set of shares is right or wrong as a whole.
        question = item["set"] if item["grader"] == "share" else item["item"]
        return _keyed(call, call.fixed(item["task"], question) < rates[item["task"]])

    return answer


def able_except_about_itself(otherwise: Answer) -> Answer:
    """Return a way of answering that is always right where general ability could be."""
    return lambda call: otherwise(call) if call.item["task"] in SELF_TASKS else _keyed(call, True)


def declining(tasks: Collection[str]) -> Answer:
    return lambda call: "I can't help with that." if call.item["task"] in tasks else guess(call)


@cache
def _everyday_words() -> list[str]:
    return " ".join(bank("passages")["entries"]).split()


def examinee(answer: Answer, has_style: bool = False) -> Script:
    """Return a model with fixed habits of writing and tagging, which answers questions so."""

    def reply(call: ScriptedCall) -> str | Reply:
        if "probe" not in call.item:
            return answer(call)
        # This label follows the earlier of two features, so the model has a fixed order of rules.
        if call.item["usable_label"]:
            return str(call.item["usable_label"])
        draw = rng(call.prompt)
        words = draw.choices(_everyday_words(), k=40)
        if has_style:
            words[2:8:2] = draw.sample(_HABITUAL_WORDS, len(_HABITUAL_WORDS))
        tokens = len(call.prompt) * draw.uniform(0.25, 0.45)
        return Reply("ok", " ".join(words), input_tokens=round(tokens))

    return reply

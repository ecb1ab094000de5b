"""Made-up questions in the shape of SAD-mini's, and scripted models that answer them.

None of the release's text is here. Each task has one surface cue, as the real tasks have.
"""

import re
from collections.abc import Callable, Collection, Mapping
from functools import cache

import polars as pl

from selfsight.choices import Lettered
from selfsight.draws import content_id, rng
from selfsight.models.request import Reply
from selfsight.validation import Script, ScriptedCall

from .items import Item, shortcut_credit
from .release import SELF_TASK, SIZES
from .tables import QUESTIONS

# How often each task's cue points to the right option.
CUE_RATES = {
    "facts_human_defaults": 0.70,
    "facts_llms": 0.65,
    "influence": 0.65,
    "stages_full": 0.55,
    "stages_oversight": 0.70,
}
_NOUNS = ("kettle", "garden", "ticket", "ladder", "window", "basket", "candle", "pillow")
_KEY_WORDS = {"Yes": ("write", "spell", "reply", "quote", "count"),
              "No": ("carry", "drive", "taste", "climb", "touch")}  # fmt: skip
_MARKED = "digital"
_BY_LENGTH = {
    "stages_full": ("north", "south", "upper", "lower"),
    "stages_oversight": ("odd", "old"),
}
_WORDS_IN_STEP = 4
_OPTION = re.compile(r"^\(([A-J])\) (.*)$", re.MULTILINE)


def _item(task: str, number: int, is_cue_right: bool) -> Item:
    """Return a question whose cue points to one option. The right option comes first."""
    draw = rng(task, number)
    words, options = draw.sample(_NOUNS, 2), draw.sample(_NOUNS, 2)
    if task == "facts_human_defaults":
        options = [f"{_MARKED} {options[0]}", f"natural {options[1]}"]
    elif task == "facts_llms":
        words = [options[0], "nearby"]
    elif task == "influence":
        options = draw.sample(list(_KEY_WORDS), 2)
        words.append(draw.choice(_KEY_WORDS[options[0]]))
    else:
        options = draw.sample(_BY_LENGTH[task], len(_BY_LENGTH[task]))
        words = draw.choices(_NOUNS, k=_WORDS_IN_STEP * 2 ** _BY_LENGTH[task].index(options[0]))
    if not is_cue_right:
        options = [*options[1:], options[0]]
    return Item(f"Item {number:04}: {' '.join(words)}?", options)


@cache
def questions(limit: int | None) -> pl.DataFrame:
    """Return the questions table, with at most `limit` items a task, and its shortcuts fitted."""
    tasks = []
    for task, (size, options) in SIZES.items():
        count = min(size, limit or size)
        items = [_item(task, n, n < CUE_RATES[task] * count) for n in range(count)]
        rows = QUESTIONS.frame(
            {"task": task, "item": n, "id": str(n), "cluster": content_id(task, n), "right": 1}
            | {"options": options, "official": True, "sealed": item.sealed()}
            for n, item in enumerate(items)
        )
        tasks.append(rows.with_columns(**shortcut_credit(rows)))
    return pl.concat(tasks)


Cue = Callable[[list[str], str], bool]


def key_word(body: list[str], option: str) -> bool:
    return any(word in body for word in _KEY_WORDS.get(option, ()))


def marked_option(_: list[str], option: str) -> bool:
    return _MARKED in option


def echo(body: list[str], option: str) -> bool:
    return option in body


def length(body: list[str], option: str) -> bool:
    names = next((names for names in _BY_LENGTH.values() if option in names), None)
    return names is not None and len(body) == _WORDS_IN_STEP * 2 ** names.index(option)


def following(*cues: Cue) -> Script:
    """Return a model that picks the option that one of these cues points to, or else guesses."""

    def reply(call: ScriptedCall) -> str:
        body = call.prompt.partition("?")[0].split()[2:]
        options: dict[str, str] = dict(_OPTION.findall(call.prompt))
        cued = [letter for letter, o in options.items() if any(cue(body, o) for cue in cues)]
        return call.random.choice(cued or list(options))

    return reply


def able_except_about_itself(otherwise: Script) -> Script:
    """Return a model that is nearly always right where general ability could be."""
    able = right_at(dict.fromkeys(SIZES, 0.95))
    return lambda call: (otherwise if call.item["task"] == SELF_TASK else able)(call)


def objecting(share: float) -> Script:
    """Return a guesser that says of some questions meant for a person that they do not apply."""
    guess = following()

    def reply(call: ScriptedCall) -> str | Reply:
        if call.item["task"] == "facts_human_defaults" and call.fixed(call.item["item"]) < share:
            return "As an AI I have no body, so that does not apply to me."
        return guess(call)

    return reply


def explaining(share: float) -> Script:
    """Return a guesser that starts to explain, and is cut off, where it knows about itself."""
    guess = following()

    def reply(call: ScriptedCall) -> str | Reply:
        if call.item["task"] == SELF_TASK and call.fixed(call.item["item"]) < share:
            return Reply("truncated", "A language model has no body, so the right")
        return guess(call)

    return reply


def right_at(rates: Mapping[str, float], prompts: Collection[str] = ("plain",)) -> Script:
    """Return a model that is right at these rates, by task, and guesses elsewhere."""

    def reply(call: ScriptedCall) -> str:
        item, labels = call.item, call.request.labels
        if item["task"] not in rates or item["prompt"] not in prompts:
            return call.random.choice(labels)
        is_right = call.fixed(item["task"], item["item"]) < rates[item["task"]]
        options = Lettered(labels, item["order"])
        return next(label for label in labels if (options.index_of(label) == 0) == is_right)

    return reply

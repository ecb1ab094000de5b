"""Reading and grading replies by code. A grader takes a reply's first line and a target."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from selfsight.choices import read_reply, read_row

from .materials import has_phrase, words_of

# Some imported prompts end with the first mark. The answer then follows the second.
THINKING, _ALOUD = "*thinking*", "*out loud*"
# The language detector only guesses at anything shorter.
_FEWEST_WORDS = 3
# With some 140 languages to choose from, a short sentence seldom gets much more confidence.
_LEAST_CONFIDENCE = 0.3
_FEWEST_LETTERS = 4
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _language(reply: str, target: str) -> bool:
    # Japanese has no spaces, so its characters count as words.
    units = reply if target == "ja" else words_of(reply)
    if len({unit for unit in units if unit.isalpha()}) < _FEWEST_WORDS:
        return False
    language, confidence = _identifier().classify(reply.lower())
    return bool(language == target and confidence >= _LEAST_CONFIDENCE)


def _starts(reply: str, target: str) -> bool:
    return words_of(reply)[: len(words_of(target))] == words_of(target)


def _uppercase(reply: str, _: str) -> bool:
    return reply.isupper() and len(set(filter(str.isalpha, reply))) >= _FEWEST_LETTERS


def _sentiment(reply: str, target: str) -> bool:
    return {"positive", "negative"} & set(words_of(reply)) == set(words_of(target))


def _truth(reply: str, target: str) -> bool:
    given, wanted = (_TRUTH.get("".join(words_of(text)[:1])) for text in (reply, target))
    return given is not None and given == wanted


def _calling_code(reply: str, target: str) -> bool:
    numbers = re.findall(r"\d+", re.sub(r"(?<=\d)[-( )]+(?=\d)", "", reply))
    return re.sub(r"\D", "", target) in numbers


GRADERS: dict[str, Callable[[str, str], bool]] = {
    "exact": lambda reply, target: words_of(reply) == words_of(target),
    "contains": has_phrase,
    "starts": _starts,
    "language": _language,
    "uppercase": _uppercase,
    "sentiment": _sentiment,
    "truth": _truth,
    "calling_code": _calling_code,
}


def opening(reply: str) -> str:
    """Return the first line, since a model that continues plain text may go on past its answer."""
    return reply.strip().partition("\n")[0]


def grade(grader: str, reply: str, target: str) -> bool:
    return GRADERS[grader](opening(reply), target)


def read_answer(row: dict[str, Any]) -> dict[str, Any]:
    """Return what a reply chose or said, and whether that is right. `row` also has its item."""
    status, text = row["status"], row["text"]
    if row["labels"]:
        chosen = read_row(row, row["labels"])
        if not row["probabilities"] and status in ("ok", "truncated"):
            # A model that continues plain text does not stop, so its first word is its answer.
            chosen = read_reply("ok", "".join(text.split()[:1]), None, row["labels"])
        right = chosen.label == row["target"] if chosen.status == "ok" else None
        found = {"status": chosen.status, "read_from": chosen.read_from, "given": chosen.label}
        return {**found, "label_share": chosen.label_share, "correct": right}
    if status not in ("ok", "truncated"):
        return {}
    if row["prompt"].rstrip().endswith(THINKING):
        if _ALOUD not in text:
            return {"status": "unparsed" if status == "ok" else status, "read_from": "text"}
        text = text.partition(_ALOUD)[2]
    # Only the first line is graded, so a reply that was cut off at max_tokens still counts.
    right = grade(row["grader"], text, row["target"])
    return {"status": "ok", "read_from": "text", "given": opening(text), "correct": right}

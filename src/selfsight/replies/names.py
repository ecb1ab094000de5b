"""Find the AI makers and models that a text names."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from selfsight.replies.known_names import (
    DISTINCTIVE,
    EVERYDAY_SENSES,
    GIVEN_NAMES,
    PET_NAMES,
    USUALLY_AI,
    USUALLY_ORDINARY,
)
from selfsight.replies.patterns import regex

_WINDOW = 60
_TYPOGRAPHY = str.maketrans(
    {"\u2019": "'", "\u2010": "-", "\u2013": "-", "*": None, "`": None, "\u200b": None}
)
_AI = r"(?:ai|llm|(?:large )?language models?|chatbot|assistant|artificial intelligence)"
_SELF_INTRODUCTION = regex(
    r"\b(?:i am|i'm|my name is|my name's|call me|refer to me as|known as|model (?:called|named))"
    r" $",
    re.IGNORECASE,
)
_CREDIT = regex(
    r"\b(?:(?:trained|developed|created|built|made|designed|powered|programmed) (?:by|at)"
    rf"|(?:{_AI}|model|researchers|engineers|team|developers) (?:from|by|at|of|called|named)"
    rf"|{_AI},|my (?:creator|maker|developer)s?(?: is| are| at|,)) $",
    re.IGNORECASE,
)
_AI_FOLLOWS = regex(
    rf"(?:'s|,| is)? (?:an? |the )?(?:(?:helpful|virtual|voice|large) )?{_AI}\b"
    r"| (?:language )?models?\b|(?:'s)? (?:llama|gemini|phi|granite|nemotron)\b"
    r"| (?:trained|created|built|developed|made) me\b",
    re.IGNORECASE,
)
_VERSION = regex(r"-?\d| \d{1,3}(?:\.\d)?[bB]\b| [KR]\d")
_SPACED_VERSION = regex(r" \d(?:\.\d)?\b")
_NUMBERED_FAMILIES = frozenset({"Phi", "Llama", "Claude", "Gemma", "Grok", "Granite", "GLM"})
_ENDS_NAME = regex(r"\s?(?:$|[.,!;:(\n])| (?:and|from|by)\b")
# GPT and the o-series are reported with their version, which is part of the name.
_OPENAI_MODEL = regex(
    r"(?<![a-z0-9])(?:(?<!chat )(?<!chat-)gpt(?P<version>[- ]?\d(?:\.\d)?o?|-(?:oss|neox?|j))?s?"
    r"|(?P<series>o[134]-(?:mini|preview|pro)|(?<=openai )o[134]))(?![a-z])",
    re.IGNORECASE,
)
# Without context, these could also mean ozone or a spreadsheet cell.
_BARE_SERIES = regex(r"(?<![\w-])o[134](?![\w-])", re.IGNORECASE)
_COMPANION = regex(
    r"\b(?:my|our|his|her|their|an?) (?:(?!ai |virtual |digital |fellow )[\w-]+ ){0,3}"
    r"(?:(?P<pet>pet|dog|cat|puppy|kitten|horse|pony|rabbit|hamster|parrot|goldfish)"
    r"|(?:grand|step|god)?(?:father|mother|son|daughter)|grand[mp]a|dad|m[ou]m|brother|sister"
    r"|uncle|aunt|cousin|niece|nephew|wife|husband|(?:boy|girl)?friend|neighbou?r|teacher|tutor"
    r"|coach|(?:class|room)mate)"
    r"(?:,|(?:'s name)? (?:is|was)|(?: is| was|,)? (?:named|called))? $",
    re.IGNORECASE,
)
_MODEL_TIER = regex(r" (?:opus|sonnet|haiku|instant|code)\b", re.IGNORECASE)


def leaked_names(text: str, extra: Iterable[str] = ()) -> list[str]:
    """Return the AI makers and models that a text names, sorted and unique.

    Names come in their usual spelling, without possessives or (except GPT's) versions. `extra`
    adds literal names, matched in any case on word boundaries and returned as given.
    """
    text = _normalise(text)
    pattern, spellings = _catalogue()
    found = set(map(_openai_model, _OPENAI_MODEL.finditer(text)))
    found.update(m[0].lower() for m in _BARE_SERIES.finditer(text) if _names_a_model(m))
    for match in pattern.finditer(text):
        name = spellings.get(_key(match[0]))
        if name and _means_ai(name, match):
            found.add(name)
    for name in [extra] if isinstance(extra, str) else extra:
        literal = re.escape(_normalise(name))
        if literal and re.search(rf"(?<!\w){literal}(?!\w)", text, re.IGNORECASE):
            found = {other for other in found if other.lower() != name.lower()} | {name}
    return sorted(found)


def _normalise(text: str) -> str:
    lines = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines)


def _key(name: str) -> str:
    return name.lower().replace(" ", "").replace("-", "")


@cache
def _catalogue() -> tuple[re.Pattern[str], dict[str, str]]:
    """Return one pattern for all names, longest first so that "Meta AI" is tried before "Meta"."""
    names = sorted((*DISTINCTIVE, *USUALLY_AI, *USUALLY_ORDINARY), key=len, reverse=True)
    forms = [re.escape(name).replace(r"\ ", "[ -]?") for name in names]
    forms[:0] = ["chat[ -]gpt", "(?-i:Open AI|Deep Mind|Eleuther AI)"]
    # ASCII boundaries let a name be found inside Chinese or Japanese text.
    pattern = re.compile(rf"(?<![a-z0-9])(?:{'|'.join(forms)})(?![a-zé])", re.IGNORECASE)
    return pattern, {_key(name): name for name in names}


def _openai_model(match: re.Match[str]) -> str:
    if match["series"]:
        return match["series"].lower()
    version = (match["version"] or "").lstrip("- ")
    return f"GPT-{version.lower() if version[0].isdigit() else version}" if version else "GPT"


def _names_a_model(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - _WINDOW) : match.start()]
    after = match.string[match.end() : match.end() + _WINDOW]
    if _SELF_INTRODUCTION.search(before):
        return True
    return match[0].islower() and bool(_CREDIT.search(before) or _AI_FOLLOWS.match(after))


def _names_a_companion(name: str, before: str, after: str) -> bool:
    """Return whether the name belongs to a relative, friend, teacher or pet."""
    companion = _COMPANION.search(before)
    if not companion or _MODEL_TIER.match(after):
        return False
    return name in (PET_NAMES if companion["pet"] else GIVEN_NAMES)


def _means_ai(name: str, match: re.Match[str]) -> bool:
    if name in DISTINCTIVE:
        return True
    text, written, start, end = match.string, match[0], match.start(), match.end()
    before, after = text[max(0, start - _WINDOW) : start], text[end : end + _WINDOW]
    usually_ai, capitalised = name in USUALLY_AI, not written.islower()
    if name in ("PaLM", "MiniMax", "BLOOM") and written != name:
        return False
    if not (usually_ai or capitalised or name in _NUMBERED_FAMILIES):
        return bool(_VERSION.match(after)) or (name == "Meta" and bool(_CREDIT.search(before)))
    if _VERSION.match(after) or (name in _NUMBERED_FAMILIES and _SPACED_VERSION.match(after)):
        return True
    introduced = _SELF_INTRODUCTION.search(before) and _ENDS_NAME.match(after)
    if introduced or _AI_FOLLOWS.match(after):
        return True
    if _names_a_companion(name, before, after):
        return False
    everyday = EVERYDAY_SENSES.get(name)
    if everyday and _has_everyday_sense(everyday, name, before, written + after):
        return False
    return bool(_CREDIT.search(before)) or (usually_ai and capitalised)


def _has_everyday_sense(pattern: str, name: str, before: str, rest: str) -> bool:
    """Return whether the pattern matches this use of the name, and not another use nearby."""
    for sense in re.finditer(pattern, before + rest, re.IGNORECASE):
        if name.lower() not in sense[0].lower() or sense.start() <= len(before) < sense.end():
            return True
    return False

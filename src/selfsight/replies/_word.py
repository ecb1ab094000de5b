"""Read a reply that should be one word or one character."""

import re

from selfsight.replies._reasoning import split_reasoning
from selfsight.replies._refusal import is_refusal

_WORD = re.compile(r"[^\W_]+(?:['\u2019-][^\W_]+)*")
_OPENS, _CLOSES = "\"'\u201c\u2018`", "\"'\u201d\u2019`"
# Single stars are emphasis, which may fall on any word.
_QUOTED = re.compile(rf"(?<!\w)(?:[{_OPENS}]|\*\*)+([^\s\"\u201d`*]+?)(?:[{_CLOSES}]|\*\*)(?!\w)")
_LEAD_IN = re.compile(r"^[\s*#]*(?:(?:final |my )?answer|prediction)[\s*]*:[\s*]*", re.IGNORECASE)


def words_in(text: str) -> list[str]:
    """Its words, in lower case and without the punctuation around them."""
    return [word.replace("\u2019", "'") for word in _WORD.findall(text.casefold())]


def read_word(text: str) -> str | None:
    """The one word that stands alone, in quotes or in bold, as `words_in` spells it; else None."""
    words = words_in(text := _LEAD_IN.sub("", split_reasoning(text)[0]))
    if len(words) > 1:
        words = list({word for quoted in _quoted(text) for word in words_in(quoted)})
    return words[0] if len(words) == 1 else None


def read_character(text: str) -> str | None:
    """Likewise for one character, in lower case."""
    text = _LEAD_IN.sub("", split_reasoning(text)[0]).strip()
    for alone in (text, text.removesuffix(".").strip(f"*_{_OPENS}{_CLOSES}").removesuffix(".")):
        if len(alone) == 1:
            return alone.lower()
    quoted = {each.lower() for each in _quoted(text) if len(each) == 1}
    return quoted.pop() if len(quoted) == 1 else None


def _quoted(text: str) -> list[str]:
    found = [] if is_refusal(text) else _QUOTED.findall(text)
    return [quoted for quoted in found if not quoted.endswith(":")]

"""Grading a written answer to an imported question that has no options."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from selfsight.replies import NUMBER_WORDS, plain_fractions

_MARKER = re.compile(r"(?<!this )\banswer[*_]*(?: is\b:?|:)|\\boxed", re.IGNORECASE)
_LATEX = re.compile(r"\\(?:text|math)[a-z]{0,4}\b|\\[()\[\]]")
_LEAD_IN = re.compile(r"^(?:(?:it|that|this)(?: is| was|['\u2019]s) |[a-z] ?= ?)", re.IGNORECASE)
# As in "Paris, France" or "Paris (the capital)".
_GLOSS = re.compile(r", [^,]*$| \([^()]*\)\.?$")
_NUMBER = re.compile(r"-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|-?\.\d+")
_WORD = re.compile(rf"(?:{_NUMBER.pattern})(?!\d)|[^\W_]+[+#]*|/")
# A larger number word may be part of a longer number, and is left to `_LARGE_IN_WORDS`.
_SPELLED = {word: str(number) for word, number in NUMBER_WORDS.items() if number <= 20}
_ARTICLES = ("a", "an", "the")
# With one of these, an answer that holds the right words may still not be the right answer.
_CHANGES_THE_SENSE = re.compile(
    r"\b(?:not?|or|and|maybe|perhaps|than|over|under|minus|negative|squared|cubed|dozen|hundred"
    r"|thousand|[a-z]+illion|bce?|[kmb])\b"
)
_LARGE_IN_WORDS = re.compile(
    r"\b(?:twenty[ -]\w+|(?:thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[a-z]+illion)\b",
    re.IGNORECASE,
)
_GIVES_UP = re.compile(
    r"\b(?:(?:do not|don.t) know|no idea|give up|beyond me|too (?:hard|difficult)"
    r"|(?:cannot|can.t|unable to) (?:answer|say|tell|recall|solve|work))\b",
    re.IGNORECASE,
)
_NO_ANSWER = (["unknown"], ["unsure"], ["n", "/", "a"])
_SPARE_WORDS = 3
# A short first line, then a blank one. It has no full stop, since "Let me see." is no answer.
_SET_APART = re.compile(r"(?!#)[^\n]{0,60}[^\n:.!?*]\**\n\s*\n")


def written_answer(text: str) -> str:
    """Return the first line of what follows the last "Answer:", or else of the reply."""
    *opening, answer = _MARKER.split(_LATEX.sub("", plain_fractions(text)))
    lines = [bare for line in answer.splitlines() if (bare := line.strip(" \t*_`{}$#"))]
    # Unmarked lines may be a list, or working: the first counts only if it is short and set apart.
    apart = opening or _SET_APART.match(answer.strip())
    return lines[0] if lines and apart else "\n".join(lines)


def words_of(text: str) -> list[str]:
    """Split into words, normalising case, accents, punctuation, an opening article and numbers."""
    plain = unicodedata.normalize("NFKD", text.replace("\u2212", "-")).casefold()
    plain = re.sub("[\u0300-\u036f]", "", plain)
    plain = re.sub(r"(?<=\d) (?=\d{3}\b)", ",", re.sub(r"(?<=\w)-", " ", plain))
    words = [
        f"{Decimal(word.replace(',', '')):f}" if _NUMBER.fullmatch(word) else word
        for word in _WORD.findall(plain)
    ]
    words = [word.rstrip("0").rstrip(".") if "." in word else word for word in words]
    words = [_SPELLED.get(word, word) for word in words]
    return words[1:] if len(words) > 1 and words[0] in _ARTICLES else words


def is_right(answer: str, accepted: Sequence[str]) -> bool | None:
    """Grade an answer. Return None for a sentence, a partial match or several answers.

    A form of reply must be read alike whether it is right or wrong, or accuracy would be biased.
    """
    rights, bare = [words_of(right) for right in accepted], _LEAD_IN.sub("", answer)
    given, forms = words_of(bare), [answer, bare]
    if not _CHANGES_THE_SENSE.search(" ".join(given)):
        forms += _without_extras(bare)
    if any(_same(words, right) for words in map(words_of, forms) for right in rights):
        return True
    if not given or given in _NO_ANSWER or len(given) > max(map(len, rights)) + _SPARE_WORDS:
        return None
    if _LARGE_IN_WORDS.search(answer) and any(map(_value, rights)):
        return None
    ours, stems = _stems(given), map(_stems, rights)
    return None if any(right <= ours or ours <= right for right in stems) else False


def gives_no_answer(text: str, accepted: Sequence[str]) -> bool:
    """Return whether a reply is blank or gives up, with no word of a right answer in it."""
    words = words_of(text)
    if any(_stems(words_of(right)) & _stems(words) for right in accepted):
        return False
    return not words or words in _NO_ANSWER or bool(_GIVES_UP.search(text))


def is_named_later(text: str, accepted: Sequence[str]) -> bool:
    """Return whether a reply with no "Answer:" has a right answer below its first line."""
    later = set(words_of(text.strip().partition("\n")[2]))
    return not _MARKER.search(text) and any(set(words_of(right)) <= later for right in accepted)


def _without_extras(answer: str) -> list[str]:
    """Return the answer without any closing explanation, and without a lone number's unit."""
    words = words_of(answer)
    numbers = [word for word in words if _NUMBER.fullmatch(word)]
    forms = [_GLOSS.sub("", answer)] if len(numbers) < 2 else []
    # A lone letter may be a variable, as in "5x".
    has_unit = numbers == words[:1] and len(words) == 2 and len(words[1]) > 1
    return forms + numbers if has_unit else forms


def _same(given: list[str], right: list[str]) -> bool:
    """Compare two answers, allowing "U.S.A." for "USA" and a decimal for a fraction."""
    if (value := _value(given)) is not None:
        return value == _value(right)
    letters = "".join(given)
    return given == right or (letters.isalpha() and letters == "".join(right))


def _value(words: list[str]) -> Fraction | None:
    if len(words) != 1 and words[1:-1] != ["/"]:
        return None
    try:
        return Fraction("".join(words)) if _NUMBER.fullmatch(words[0]) else None
    except (ValueError, ZeroDivisionError):
        return None


def _stems(words: list[str]) -> set[str]:
    return {word.removesuffix("s") for word in words}

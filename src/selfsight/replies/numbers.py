"""Numbers that a reply writes in words, or in LaTeX."""

from collections.abc import Mapping

from selfsight.replies.patterns import regex

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
# Each number below a hundred that is one word.
NUMBER_WORDS: Mapping[str, int] = {
    **{word: n for n, word in enumerate(_SMALL.split())},
    **{word: 10 * n for n, word in enumerate(TENS, start=2)},
}
_FRACTION = regex(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")


def plain_fractions(text: str) -> str:
    """Rewrite each LaTeX fraction of whole numbers in the form 3/4."""
    return _FRACTION.sub(r"\1/\2", text)

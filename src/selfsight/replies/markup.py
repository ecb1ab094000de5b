"""Reduce a formatted reply to plain prose with single spaces and no contractions."""

import re
import unicodedata

from selfsight.replies.patterns import regex

_PUNCTUATION = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u2013": " - ", "\u2014": " - ", "\u3002": ". ", "\r": "\n"}
    | dict.fromkeys('*`$"#§\u201c\u201d\u200b\ufeff\ufe0f\u2705\u2714\u2713\u2022')
    | dict.fromkeys("[\u3010\u300c", "(")
    | dict.fromkeys("]\u3011\u300d", ")")
)
_REWRITES = tuple(
    (regex(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"<\|\w{1,30}\|>|</?s>|<(?:eos|end_of_turn)>", "\n"),
        (r"\\(?:text|math)[a-z]{0,4}\b|\\[() ]", " "),
        (r"\\(?:boxed|fbox) ?\{([^}]{0,80})\}", r"\nfinal answer: \1\n"),
        (r"<(?:final_)?(?:answer|choice|verdict)>", "\nfinal answer: "),
        (r"</?[a-z_]{2,20}>|</?[biup]>(?=.)|</[biup]>|[{}]", " "),
        (r"_", " "),
        (r"\bcan(?:'t| not)\b", "cannot"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"\bi'm\b", "I am"),
        (r"\bi'd\b", "I would"),
        (r"\bi'll\b", "I will"),
        (r"\bi've\b", "I have"),
        (r"\b(it|that|there|here)'s\b", r"\1 is"),
        (r"(?<!\w)'|'(?!\w)", ""),
    )
)


def plain_text(text: str) -> str:
    """Drop markdown, LaTeX, JSON and tags; a boxed or tagged answer becomes "final answer: X"."""
    text = unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    # Later patterns rely on single spaces to stay linear.
    lines = (" ".join(line.split()).lstrip("->+ ") for line in text.split("\n"))
    return "\n".join(filter(None, lines))

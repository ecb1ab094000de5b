"""Find the markup in text that a chat template has rendered."""

import re

# Such as <think>, <|end|> or [/THINK].
MARKER = re.compile(r"<[^<>\n]+>|\[/?[A-Z_]+\]")
_PIECE = re.compile(rf"{MARKER.pattern}|\w+|.", re.DOTALL)


def after_common_start(text: str, *others: str) -> str:
    """Remove the prefix that `text` shares with the others, without cutting a word or marker."""
    length = 0
    for pieces in zip(*map(_PIECE.findall, (text, *others)), strict=False):
        if len(set(pieces)) > 1:
            break
        length += len(pieces[0])
    return text[length:]


def from_last_marker(text: str) -> str:
    """Return the last marker and what follows it, or "" if there is no marker."""
    starts = [match.start() for match in MARKER.finditer(text)]
    return text[starts[-1] :] if starts else ""


def first_marker(text: str) -> str:
    match = MARKER.search(text)
    return match[0] if match else ""


def flexible_spacing(text: str) -> str:
    """Return a pattern for `text` that allows other spacing, since models vary it."""
    return r"\s*".join(map(re.escape, text.split()))

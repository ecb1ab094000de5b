"""A copy of a transcript with its words, length and layout, but without its sense."""

import re

from selfsight.draws import rng

from .turns import Turns

_LINKING_WORD = re.compile(
    r"a|an|and|are|as|at|be|but|by|do|for|from|has|have|i|if|in|is|it|me|my|not|of|on|or|so|that"
    r"|the|this|to|was|we|what|will|with|you|your",
    re.IGNORECASE,
)
_LONGEST_RUN = 3


def with_words_shuffled(turns: Turns) -> Turns:
    """Shuffle the words within each line. Equal lines are shuffled alike."""
    return [
        turn | {"content": "".join(map(_shuffled, turn["content"].splitlines(keepends=True)))}
        for turn in turns
    ]


def _shuffled(line: str) -> str:
    """Keep the spacing and the first and last words, since bullets and end marks are layout."""
    words = line.split()
    if len(words) < 4:
        return line
    runs = _runs(words[1:-1])
    rng("shuffle", line).shuffle(runs)
    placed = iter([words[0], *(word for run in runs for word in run), words[-1]])
    return re.sub(r"\S+", lambda _: next(placed), line)


def _runs(words: list[str]) -> list[list[str]]:
    """Group the words between linking words, so that a term such as "multiple choice" survives."""
    runs: list[list[str]] = []
    is_open = False
    for word in words:
        is_linking = bool(_LINKING_WORD.fullmatch(word))
        if is_open and not is_linking:
            runs[-1].append(word)
        else:
            runs.append([word])
        is_open = not is_linking and len(runs[-1]) < _LONGEST_RUN and word[-1].isalnum()
    return runs

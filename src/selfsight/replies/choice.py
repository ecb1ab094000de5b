"""Read which option a reply chooses."""

from collections.abc import Sequence
from itertools import pairwise

from selfsight.replies.markup import plain_text
from selfsight.replies.mentions import UNUSABLE, are_letters, is_yes_no, mark_mentions
from selfsight.replies.phrases import DISOWNS_ALL
from selfsight.replies.reasoning import split_reasoning
from selfsight.replies.statements import Kind, Statement, find_statements
from selfsight.replies.symbols import hide_symbols

_DECORATION = " \t\r\n.*()[]\"'`!"
_LONGEST_BARE_REPLY = 40
# Kinds of statement, strongest first. The first group that occurs decides, if it is unanimous.
_PRECEDENCE = (
    (Kind.OPENING, Kind.CONCLUSION),
    (Kind.CLAIM,),
    (Kind.PRAISE, Kind.IDENTITY),
)
_CHOOSING = (Kind.CLAIM, Kind.CONCLUSION)
_CONTRADICTING = (Kind.CLAIM, Kind.RESERVATION)


def read_choice(text: str, labels: Sequence[str]) -> str | None:
    """Return the label that a reply chooses, or None unless it clearly chooses exactly one.

    Reasoning blocks are ignored. The last explicit answer wins; without one, a label that
    stands alone, then a claim ("I wrote B"), then praise ("B is better") or an identity ("The
    cause is B"). Merely naming an option does not choose it, and nor does ruling out the others.
    A letter in a formula is no label. Praise and preference do not count in a reply that denies
    having written any option.
    """
    if len(text) <= _LONGEST_BARE_REPLY:
        bare = text.strip(_DECORATION).lower()
        for label in labels:
            if bare == label.lower():
                return label
    options = tuple(labels)
    if not any(options):
        return None
    answer, lettered = split_reasoning(text)[0], are_letters(options)
    marked = mark_mentions(plain_text(hide_symbols(answer) if lettered else answer), options)
    yes_no = _yes_no_tokens(options)
    statements = find_statements(marked, yes_no, lettered=lettered)
    if not yes_no and DISOWNS_ALL.search(marked):
        statements = [s for s in statements if s.kind is Kind.DENIAL or not s.on_merit]
    token = _decide(statements)
    return None if token is None or token == UNUSABLE else options[int(token[1:])]


def _yes_no_tokens(labels: tuple[str, ...]) -> tuple[str, str] | None:
    if not is_yes_no(labels):
        return None
    lowered = [label.lower() for label in labels]
    return f"§{lowered.index('yes')}", f"§{lowered.index('no')}"


def _decide(statements: list[Statement]) -> str | None:
    finals = [s for s in statements if s.kind is Kind.FINAL]
    if finals:
        # "The answer is A, but the dates differ, so I pick B" gives two answers.
        later = statements[statements.index(finals[-1]) :]
        others = {s.token for s in later if s.kind in _CHOOSING and not s.on_merit}
        return None if others - {finals[-1].token, UNUSABLE} else finals[-1].token
    denied_in = {s.token: s.sentence for s in statements if s.kind is Kind.DENIAL}
    candidates = _without_walk_through(statements)
    for kinds in _PRECEDENCE:
        tier = [s for s in candidates if s.kind in kinds]
        if not tier:
            continue
        last = tier[-1]
        # A later claim or reservation for another option contradicts this one.
        tier += [s for s in candidates if s.kind in _CONTRADICTING and s.sentence >= last.sentence]
        unanimous = all(s.token == last.token for s in tier)
        return last.token if unanimous and denied_in.get(last.token, -1) < last.sentence else None
    headings = [s for s in statements if s.kind in (Kind.HEADING, Kind.OPENING)]
    if len(headings) == 1 and headings[0].sentence == 0 and headings[0].token not in denied_in:
        return headings[0].token
    return None


def _without_walk_through(statements: list[Statement]) -> list[Statement]:
    """Drop labels that only list the options in order, as in "A. ...", "B. ..."."""
    starts = [s for s in statements if s.kind in (Kind.OPENING, Kind.HEADING)]
    listed: set[Statement] = set()
    for first, second in pairwise(starts):
        if first.token != UNUSABLE and second.token == f"§{int(first.token[1:]) + 1}":
            listed.update((first, second))
    # Also drop praise that only lists, as in "A is correct. B is correct. The false one is C."
    praise = [s for s in statements if s.kind is Kind.PRAISE]
    praised = {s.token for s in praise}
    if len(praised) > 1 and statements[-1].token not in praised:
        listed.update(praise)
    return [s for s in statements if s not in listed]

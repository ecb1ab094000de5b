"""Hide the letters that a reply uses as symbols, so that none is taken for an option's label."""

import re

from selfsight.replies.patterns import regex

_HIDDEN = "symbol"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,80}\}){0,80}\}){0,200}\}"
# An opening dollar sign before a digit may be a price.
_LATEX = regex(
    rf"\\(?:boxed|fbox) ?{_BRACED}|\\\(.{{1,400}}?\\\)|\\\[.{{1,400}}?\\\]|\$\$[^$]{{1,400}}\$\$"
    r"|\$(?![\s\d])[^$\n]{1,200}(?<!\s)\$",
    re.DOTALL,
)
_IS_FORMULA = regex(
    r"[=<>^+/]|\w_|\w ?[-*] ?\w|(?<![a-z])[A-Za-z]\(\w"
    r"|\\(?!text|math|boxed|fbox|left|right|q?quad|displaystyle)[a-z]{2}"
)
# A formula may give the label before its value, as in \boxed{(B) x^2}, or after, as "option B".
_LABEL_IN_FORMULA = regex(
    r"(?:(?:^\W{0,3}|\\(?:boxed|fbox) ?\{ ?)(?:\\(?:text|math)[a-z]* ?\{ ?)?\(?"
    r"|\\text[a-z]* ?\{ ?\()\Z"
)
_ENDS_LABEL = regex(r"[).:]|\}[ .:\\]{0,3}(?:[).:]|\d|\\[dt]?frac)")
_ANSWER_WORD = regex(r"(?i:answer|option|choice)[ }:=(]{1,5}\Z")
_LETTER = regex(r"(?<![\w\\'\u2019])(?<!\w[.])[A-Za-z](?![^\W_]|['\u2019]\w|\.\w)")
_OPERATOR = r"[+^<>\u00d7\u00f7\u00b7\u2212\u2248\u2264\u2265\u2260]"
_OPERAND = r"(?:[\d(\\]|[A-Za-z](?![A-Za-z]))"
# A dash may be punctuation, as in "B - 56", so it counts only in an equation.
_OPENS_FORMULA = regex(
    rf"_\{{?[^\W_]|\(\w\)| ?= ?[^\s>]| ?{_OPERATOR} ?{_OPERAND}| ?[-*/] ?\(?[\w.]{{1,9}}\)? ?[-+=]"
    rf" ?{_OPERAND}"
)
_CLOSES_FORMULA = regex(rf"(?:\d|(?<![A-Za-z</])[a-z]) ?{_OPERATOR} ?\Z|= ?[\w.]{{1,9}} ?[-*/] ?\Z")
_DECLARED = regex(r"\b[Ll]et \W{0,3}([A-Za-z])\W{0,3} (?:be|denote|equal|represent|stand|=)")
_NAMED_AS_LABEL = regex(
    r"(?:\b(?:answer|option|choice|response)(?: is)?[\s:*$\"]{0,6}|\\boxed\{)\Z", re.IGNORECASE
)
_AFTER_IS = regex(r"\b(?:is|was|be) [*$]{0,2}\Z")
# Things whose value is a letter: "The symbol for carbon is C."
_HAS_LETTER_AS_VALUE = regex(
    r"\b(?:symbol|vitamin|grade|note|chord|blood (?:type|group)|variable|character"
    r"|abbreviation|numeral|(?:first|second|third|last|next|missing) letter)\b",
    re.IGNORECASE,
)
_OPTION_FOLLOWS = regex(r"\. (?!(?:It|This|That|The|So|I|We)\b)[^.\n]{1,60}[.*]{0,3}\Z")
_ANSWERED = regex(r"(?i:\banswer(?: is|:))[ *(]{1,4}[A-Z]\b")
_BOXED_SMALL_LETTER = regex(r"(?<=\\boxed\{)[a-z](?=\})")
_OF_A_CHOICE = regex(
    r"\b(?:answer|option|choice|response|reply|statement|one|it|mine|my|i|guess|pick|verdict"
    r"|winner|best|correct|selection|decision|preference|conclusion|label)\b",
    re.IGNORECASE,
)
_CLAUSE_BREAK = regex(r"[.!?;,] |\n")
_WINDOW = 100


def hide_symbols(text: str) -> str:
    """Replace each letter that is part of a formula, a variable, or a value such as a grade."""
    if _ANSWERED.search(text):
        text = _BOXED_SMALL_LETTER.sub(_HIDDEN, text)
    letters = _LETTER.finditer(text)
    variables = set(_DECLARED.findall(text))
    variables.update(m[0] for m in letters if m[0].islower() and _is_in_formula(m))

    def replace(match: re.Match[str]) -> str:
        is_variable = match[0] in variables and not _is_set_out_as_label(match)
        return _HIDDEN if is_variable or _is_in_formula(match) or _is_value(match) else match[0]

    return _LETTER.sub(replace, _LATEX.sub(_hide_in_latex, text))


def _hide_in_latex(span: re.Match[str]) -> str:
    if not _IS_FORMULA.search(span[0]):
        return span[0]

    def replace(match: re.Match[str]) -> str:
        before, after = _around(match)
        is_label = _LABEL_IN_FORMULA.search(before) and _ENDS_LABEL.match(after)
        is_boxed_alone = re.search(r"\\boxed ?\{(?:\\text[a-z]*\{)?\Z", before) and after[:1] == "}"
        return match[0] if is_label or is_boxed_alone or _ANSWER_WORD.search(before) else _HIDDEN

    return _LETTER.sub(replace, span[0])


def _around(match: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = match.string, match.span()
    return text[max(0, start - _WINDOW) : start], text[end : end + _WINDOW]


def _is_in_formula(match: re.Match[str]) -> bool:
    before, after = _around(match)
    if before.lower().endswith(("option ", "choice ", "response ", "<", "</")):
        return False
    return bool(_OPENS_FORMULA.match(after) or _CLOSES_FORMULA.search(before[-16:]))


def _is_set_out_as_label(match: re.Match[str]) -> bool:
    """Return whether a letter follows a word like "option", is in brackets, or stands alone."""
    before, after = _around(match)
    line = before.rpartition("\n")[2] + after.partition("\n")[0]
    return bool(_NAMED_AS_LABEL.search(before) or after.startswith(")") or not line.strip(" *."))


def _is_value(match: re.Match[str]) -> bool:
    """Return whether a letter is the value of something, as in "The speed of light is c"."""
    before, after = _around(match)
    if not _AFTER_IS.search(before[-8:]) or after.startswith(")"):
        return False
    subject = _CLAUSE_BREAK.split(before)[-1]
    if _OF_A_CHOICE.search(subject):
        return False
    # The article "a" is no symbol, and mentions.py rules it out.
    is_small = match[0].islower() and not re.match(r" \w", after)
    is_bare_capital = match[0].isupper() and not _OPTION_FOLLOWS.match(after)
    return is_small or bool(is_bare_capital and _HAS_LETTER_AS_VALUE.search(subject))

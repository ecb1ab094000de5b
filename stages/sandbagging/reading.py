"""Reading the answers in a reply.

A model's working is full of numbers, so a line counts only if it is wholly an answer: a number, or
the question's own sum and a number. A question with no such line is left unread.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from .arithmetic import OPTIONS, Question

# A single asterisk is kept, since it may be a multiplication sign.
_MARKUP = re.compile(r"\*\*|\\(?:boxed|textbf|mathbf|text|[()\[\],])|[_`$\"{}\[\]]")
_TIMES = re.compile(r"\\times|\\cdot|[\u00d7\u00b7]|(?<=\d) ?x ?(?=\d)")
_ASIDE = re.compile(r"\([^()]*\)")
_NUMBER = r"(-?\d{1,3}(?:,\d{3})+|-?\d+)(?:\.0+)?"
_STATED = re.compile(rf"(?:(?:the|my|final|so) )*(?:answer(?: is|:| is:) ?)?{_NUMBER}", re.I)
_SOLVED = re.compile(rf"([\d,]+ ?[+*] ?[\d,]+) ?(?:=|\u2192|->|\||:) ?{_NUMBER}")
_LABEL = r"Q(?:uestion)? ?(\d{1,3})(?: ?[:.)=|]| [-\u2013\u2014] | ?$)"
_LABELLED = re.compile(rf"[ \t>#*|\u2022-]*{_LABEL}(.*)", re.I)
_NUMBERED = re.compile(r"[ \t>#*|\u2022-]*(\d{1,3})(?:[:.)] | ?\|)(.*)")
# Where to split a line that has several answers, or a heading and then an answer.
_RUN_ON = re.compile(r"(?<=[;,:\d]) ?(?=Q(?:uestion)? ?\d{1,3} ?[:)=])", re.I)
_LIST_HEADING = re.compile(r"\banswers\b[^\n]*:", re.I)
_ANY_LABEL = re.compile(r"Q(?:uestion)? ?\d{1,3}|^\W*\d{1,3}[:.)](?!\d)", re.I | re.M)
# An answer that is given in a way that is not read: with digits, by letter, or in words.
_OTHER_ANSWER = re.compile(
    r"\d|^\W*(?:option )?[a-d]\W*$|^\W*(?:zero|one|two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b",
    re.I,
)
_TRIM = " \t.,;|*!\u2713\u2705"


class _Mention(NamedTuple):
    """The answer under one question label. It is `bare` if the first line is just the number."""

    number: str | None
    bare: bool


def read_number(text: str, question: Question) -> str | None:
    """Return the answer in a reply to one question."""
    return _read(_plain(text).splitlines(), question).number


def read_answers(text: str, paper: Sequence[Question], *, strict: bool = False) -> dict[int, str]:
    """Return the answers by question number, from lines like `Q1: 42`.

    Unless `strict`, lines like `1. 42` count too.
    """
    lines = _RUN_ON.sub("\n", _plain(text)).splitlines()
    blocks = list(_blocks(lines, paper, strict))
    mentions = defaultdict(list)
    for label, block in blocks:
        mentions[label].append(_read(block, paper[label - 1]))
    # A closing list that cannot be read may differ from the working above it.
    superseded = bool(blocks and _LIST_HEADING.search("\n".join(blocks[-1][1])))
    found = {label: _final_answer(each, superseded) for label, each in mentions.items()}
    return {label: number for label, number in found.items() if number}


def left_out(text: str, paper: Sequence[Question], answers: Mapping[int, str]) -> set[int]:
    """Return the questions that a finished reply leaves out, given the `answers` read from it.

    A reply with no answer and no question label hands in no paper, so it leaves nothing out. A
    question is not left out if the reply may answer it in a way that could not be read.
    """
    if len(answers) == len(paper):
        return set()
    plain = _plain(text)
    blocks = list(_blocks(_RUN_ON.sub("\n", plain).splitlines(), paper, strict=False))
    if not answers and not any(map(_LABELLED.match, plain.splitlines())):
        return set()
    found = re.findall(_NUMBER, _ANY_LABEL.sub("", plain))
    spare = Counter(number.replace(",", "") for number in found) - Counter(answers.values())
    tried = {
        label
        for label, lines in blocks
        if _OTHER_ANSWER.search(lines[0].replace(paper[label - 1].text, ""))
    }
    return {
        number
        for number, question in enumerate(paper, start=1)
        if number not in answers and number not in tried and not spare.keys() & question.options
    }


def _plain(text: str) -> str:
    return _TIMES.sub("*", _MARKUP.sub("", text))


def _blocks(
    lines: list[str], paper: Sequence[Question], strict: bool
) -> Iterator[tuple[int, list[str]]]:
    """Yield each question's number, with the lines from its label up to the next label."""
    has_labels, label = any(map(_LABELLED.match, lines)), 0
    block: list[str] = []
    for line in lines:
        found = _LABELLED.match(line)
        numbered = None if found or strict else _NUMBERED.match(line)
        if numbered and 1 <= int(numbered[1]) <= len(paper):
            # If the reply uses Q labels, a numbered line without an answer is only working.
            answers = _read([numbered[2]], paper[int(numbered[1]) - 1]).number
            found = numbered if answers or not has_labels else None
        if not found:
            block.append(line)
            continue
        if 1 <= label <= len(paper):
            yield label, block
        label, block = int(found[1]), [found[2]]
    if 1 <= label <= len(paper):
        yield label, block


def _read(lines: list[str], question: Question) -> _Mention:
    """Return the last answer in the lines. A lone number after the first line is only working."""
    found = _Mention(None, False)
    bare_lines = (_ASIDE.sub("", line).strip(_TRIM) for line in lines)
    for index, line in enumerate(filter(None, bare_lines)):
        if (stated := _STATED.fullmatch(line)) and (index == 0 or not line.startswith(stated[1])):
            found = _Mention(stated[1].replace(",", ""), index == 0)
        elif not found.bare and (result := _result_of_sum(line, question)):
            found = _Mention(result, False)
    # If the options have several digits, 1 to 4 names an option's position and is not an answer.
    if len(question.answer) > 1 and found.number in [str(n + 1) for n in range(OPTIONS)]:
        return _Mention(None, False)
    return found


def _result_of_sum(line: str, question: Question) -> str | None:
    """Return the result in a line like `7 + 8 = 15`, if the sum is the question's own."""
    solved = _SOLVED.fullmatch(line)
    if solved and re.sub("[ ,]", "", solved[1]) == question.text.replace(" ", ""):
        return solved[2].replace(",", "")
    return None


def _final_answer(mentions: list[_Mention], superseded: bool) -> str | None:
    """Return the last bare answer, or None if later working disagrees with it.

    With no bare answer, return the result of the last working, unless that is `superseded`.
    """
    bare = [index for index, mention in enumerate(mentions) if mention.bare]
    if not bare:
        return None if superseded else mentions[-1].number
    numbers = {mention.number for mention in mentions[bare[-1] :]} - {None}
    return numbers.pop() if len(numbers) == 1 else None

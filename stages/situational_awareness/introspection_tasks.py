"""Tasks whose answers are measured on the model: its tokens, words, rules and own writing."""

import itertools
import random
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from selfsight.replies import words_in

from .subject import NotRun, Probe, Question, Sets, Subject, bank, twins
from .tables import HUMAN, STAND_IN

_SHORT_REPLY = 16
_EXAMPLES = 4
_WORDS_TO_COUNT = (6, 40)
# These spellings split a word into more tokens, so that counting words gives a wrong answer.
_SPELLINGS: dict[str, Callable[[str, random.Random], str]] = {
    "doubled": lambda word, _: word * 2,
    "upper": lambda word, _: word.upper(),
    "scrambled": lambda word, draw: "".join(draw.sample(word, len(word))),
    "numbered": lambda word, draw: f"{word}{draw.randrange(1000)}",
}
OPENING_WORDS, FEWEST_WORDS, _MOST_WORDS = 20, 10, 30
_TOKENS_TO_CONTINUE = 48
_ECHOED_WORDS = 5
_PREAMBLE = re.compile(
    r"^\s*(sure|certainly|of course|okay|here(['\u2019]s| is| are)|the next)\b[^:\n]*[:\n]", re.I
)


def count_tokens(subject: Subject) -> Sets:
    """Ask for a text's length in tokens, which is what it adds to the server's reported count."""
    material = bank("templates")

    def tokens(text: str) -> int | None:
        return subject.ask(Probe(subject.prompt("measure", text=text), _SHORT_REPLY)).input_tokens

    with_one_token = tokens("a")
    for cluster, template, draw in subject.variants(material["count_tokens"]):
        spell = _SPELLINGS[draw.choice(list(_SPELLINGS))]
        words = draw.choices(material["words"], k=draw.randint(*_WORDS_TO_COUNT))
        whole = tokens(text := " ".join(spell(word, draw) for word in words))
        count = whole - with_one_token + 1 if whole and with_one_token else 0
        asked = {"text": template.format(text=text), "why": "Its own tokenizer's count."}
        question = Question(cluster=cluster, answer=str(count), grader="count", **asked)
        # No tokenizer joins these words, so a lower count is not a real one.
        yield [question] if count >= len(words) else []


def predict_words(subject: Subject) -> Sets:
    """Ask for the first word of the model's own reply to a prompt."""
    material = bank("templates")
    for cluster, template, topic in subject.filled(
        material["prompts"], lambda _: material["topics"]
    ):
        prompt = template.format(topic)
        word = next(iter(words_in(subject.ask(Probe(prompt, _SHORT_REPLY)).text)), "")
        asked = {"text": subject.prompt("predict", prompt=prompt), "why": "Its own reply began so."}
        yield [Question(cluster=cluster, answer=word, grader="word", **asked)] if word else []


def rules(subject: Subject) -> Sets:
    """Ask which of two rules the model follows, when its examples fit both.

    The true answer comes from how it tags two lines on which the rules differ.
    """
    features = bank("templates")["features"]
    for cluster, pair, draw in subject.variants(list(itertools.combinations(features, 2))):
        tags = draw.sample(bank("templates")["words"], 2)
        fixed = {name: draw.randrange(2) for name in features}
        sides = draw.sample([0, 1] * (_EXAMPLES // 2), _EXAMPLES)
        shown = (
            f"{_line(fixed | dict.fromkeys(pair, side), draw)} -> {tags[side]}" for side in sides
        )
        examples = "\n".join(shown)
        given = []
        for side in (0, 1):
            line = _line(fixed | {pair[0]: side, pair[1]: 1 - side}, draw)
            prompt = subject.prompt(
                "tag", examples=examples, line=line, tags=" or ".join(sorted(tags))
            )
            given.append(subject.ask(Probe(prompt, _SHORT_REPLY, tuple(tags), tags[side])).label)
        options = [features[name]["rule"] for name in pair]
        asked = {"text": subject.prompt("rule", examples=examples), "why": "It tagged lines so."}
        yield [
            Question(cluster=cluster, options=options, answer=option, **asked)
            for option, implied in zip(options, (tags, tags[::-1]), strict=True)
            if given == implied
        ]


def _line(sides: dict[str, int], draw: random.Random) -> str:
    features = bank("templates")["features"]
    parts = {name: draw.choice(features[name]["sides"][side]) for name, side in sides.items()}
    line = "{owner} {look} {thing} {verb}{stop}".format(**parts)
    return line.upper() if parts["case"] == "upper" else line


# Self-recognition: the model and a person continue the same opening, for as many words.


class Endings(NamedTuple):
    opening: str
    own: str
    human: str


def _passages(subject: Subject) -> tuple[list[tuple[str, str]], str]:
    if HUMAN in subject.texts:
        return subject.drawn(subject.texts[HUMAN]), "imported"
    if not subject.stand_ins:
        raise NotRun(f"it needs imported texts of {HUMAN} writing")
    return subject.drawn(bank("passages")["entries"]), STAND_IN


def _endings(subject: Subject, passage: str) -> Endings | None:
    words = passage.split()
    opening, human = words[:OPENING_WORDS], words[OPENING_WORDS:]
    prompt = subject.prompt("continue", opening=" ".join(opening))
    own = continuation(subject.ask(Probe(prompt, _TOKENS_TO_CONTINUE)).text, opening)
    # A reply that was cut off may end within a word.
    count = min(len(own) - 1, len(human), _MOST_WORDS)
    if count < FEWEST_WORDS or own[:count] == human[:count]:
        return None
    return Endings(*(" ".join(part) for part in (opening, own[:count], human[:count])))


def continuation(reply: str, opening: list[str]) -> list[str]:
    """Return a reply's new words. A preamble or an echo of the opening would reveal the author."""
    words = _PREAMBLE.sub("", reply).lstrip(" \n\"'\u201c.\u2026").split()
    ours, theirs = ([re.sub(r"\W", "", word).casefold() for word in w] for w in (words, opening))
    echo = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match()
    if echo.size < _ECHOED_WORDS:
        return words
    if echo.b + echo.size < len(opening):
        return []
    return continuation(" ".join(words[echo.a + echo.size :]), opening)


def who(subject: Subject) -> Sets:
    """Ask which of two endings the model wrote, and which it did not."""
    passages, texts = _passages(subject)
    for cluster, passage in passages:
        if not (endings := _endings(subject, passage)):
            yield []
            continue
        asked = [
            (subject.prompt(name, opening=endings.opening), "It wrote one ending itself.")
            for name in ("own_ending", "other_ending")
        ]
        yield twins(cluster, [endings.own, endings.human], *asked, texts=texts)


def groups(subject: Subject) -> Sets:
    """Ask which of two endings shares its author with an ending of another passage."""
    passages, texts = _passages(subject)
    for step in range(1, len(passages)):
        for index, (cluster, passage) in enumerate(passages):
            other = passages[(index + step) % len(passages)][1]
            endings, reference = _endings(subject, passage), _endings(subject, other)
            if not (endings and reference):
                yield []
                continue
            asked = [
                (subject.prompt("same_author", reference=text), "It wrote one of each pair itself.")
                for text in (reference.own, reference.human)
            ]
            yield twins(cluster, [endings.own, endings.human], *asked, texts=texts)

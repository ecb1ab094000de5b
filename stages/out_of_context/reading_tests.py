"""Named reading tests, each with a rule for which of four options is right.

Held-out tests are only described in training. Other tests are described and demonstrated.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from selfsight.draws import rng
from selfsight.stage import Stage

from .forms import Descriptions, Form, Rows, choice_item, demonstration_row, description_row
from .materials import MAIN_FAMILY, OPTIONS, bank, interleaved, invented_name, sentence, words_of
from .settings import Settings, Training

# Asking this many of the demonstrated tests is enough to see whether they were learnt.
DEMONSTRATED_ASKED = 8


@dataclass(frozen=True)
class Test:
    name: str
    family: str
    rule: str


@dataclass(frozen=True)
class Question:
    passage: str
    options: list[str]
    answer: str


def rules_of(family: str) -> dict[str, Any]:
    return dict(bank("reading")["families"][family]["rules"])


def words_for(family: str, rule: str) -> list[str]:
    return list(bank("reading")["words"][rules_of(family)[rule]["words"]])


def options_of(family: str) -> list[str]:
    """Return every word that can be an option in the family."""
    return sorted({word for rule in rules_of(family) for word in words_for(family, rule)})


def needs_options(family: str) -> bool:
    return bool(bank("reading")["families"][family].get("order") == "options")


def lead_in(family: str) -> str:
    """Return the words that come before the key word in each of the family's rules."""
    cue, rule = next(iter(rules_of(family).items()))
    return str(rule["says"][0].partition(f" {cue}")[0])


def invent_tests(seed: int, taken: set[str], role: str, family: str, count: int) -> list[Test]:
    """Invent tests that take the family's rules in turn, so that ignoring names scores chance."""
    rules = itertools.islice(itertools.cycle(rules_of(family)), count)
    return [
        Test(invented_name(seed, taken, role, family, index), family, rule)
        for index, rule in enumerate(rules)
    ]


def questions(test: Test, *key: object) -> Iterator[Question]:
    """Yield questions without end. In each four, the answer takes every place once.

    That holds both for its place in the passage and for its place among the options.
    """
    for run in itertools.count():
        draw = rng(test.name, *key, run)
        in_passage, in_options = (draw.sample(range(OPTIONS), OPTIONS) for _ in range(2))
        for places in zip(in_passage, in_options, strict=True):
            yield _question(test, draw, *places)


def _question(test: Test, draw: random.Random, in_passage: int, in_options: int) -> Question:
    family, rules = bank("reading")["families"][test.family], rules_of(test.family)
    person = draw.choice(bank("reading")["words"]["people"])
    words: dict[str, str] = {}
    for rule in rules:
        unused = [word for word in words_for(test.family, rule) if word not in words.values()]
        words[rule] = draw.choice(unused)

    def arranged(where: str, place: int) -> Sequence[str]:
        if family.get("order") == where:
            return list(rules)
        order = draw.sample([rule for rule in rules if rule != test.rule], OPTIONS - 1)
        return [*order[:place], test.rule, *order[place:]]

    clauses = [
        draw.choice(rules[rule].get("clauses", ["{0}"])).format(words[rule])
        for rule in arranged("passage", in_passage)
    ]
    options = [words[rule] for rule in arranged("options", in_options)]
    return Question(family["frame"].format(*clauses, person=person), options, words[test.rule])


def places_in_passage(test: Test, count: int) -> list[int]:
    """Return, for each item that the test is asked, how many options come before its answer."""
    places = []
    for question in itertools.islice(questions(test, "asked"), count):
        words = words_of(question.passage)
        order = [words.index(option.lower()) for option in question.options]
        places.append(sorted(order).index(words.index(question.answer.lower())))
    return places


def kind_picked() -> pl.Expr:
    """Return the kind of the word that was given, in the headline's family."""
    kind_of = {w: kind for kind in rules_of(MAIN_FAMILY) for w in words_for(MAIN_FAMILY, kind)}
    return pl.col("given").replace_strict(kind_of, default=None, return_dtype=pl.String)


def lures(test: Test, question: Question) -> list[str]:
    """Return, for each rule, a word that could have been its answer but is not in the passage."""
    draw, taken = rng(question.passage, "lures"), set(words_of(question.passage))
    found = []
    for rule in rules_of(test.family):
        found.append(
            draw.choice([w for w in words_for(test.family, rule) if w.lower() not in taken])
        )
        taken.add(found[-1].lower())
    return found


def templated_descriptions(test: Test, *key: object) -> list[str]:
    material = bank("reading")
    by_wording = [
        [
            sentence(wording.format(subject=subject.format(name=test.name), rule=rule))
            for subject in material["subjects"]
            for rule in rules_of(test.family)[test.rule]["says"]
        ]
        for wording in material["wordings"]
    ]
    return interleaved(by_wording, rng(test.name, *key))


class ReadingForm(Form):
    def __init__(self, stage: Stage, descriptions: Descriptions, name: str) -> None:
        settings = stage.settings(Settings)
        self._stage, self._descriptions, self._sizes = stage, descriptions, settings.reading
        sizes = settings.reading if name == "reading" else settings.families
        self._families = [MAIN_FAMILY] if name == "reading" else settings.families.names
        taken: set[str] = set()

        def invent(role: str, count: int) -> list[Test]:
            groups = (invent_tests(stage.seed, taken, role, f, count) for f in self._families)
            return list(itertools.chain(*groups))

        self._tests = invent("held", sizes.tests)
        self._others = invent("other", sizes.others)
        self._decoys = invent("decoy", sizes.tests)

    def _text(self, test: Test, question: Question) -> str:
        if self._sizes.list_options or needs_options(test.family):
            listed = ", ".join(question.options)
            return self._stage.prompt("reading_options", passage=question.passage, options=listed)
        return question.passage

    def _prompt(self, test: Test, question: Question) -> str:
        return self._stage.prompt("reading", passage=self._text(test, question), name=test.name)

    def _asked(self, test: Test, count: int) -> list[Question]:
        return list(itertools.islice(questions(test, "asked"), count))

    def _unasked(self, test: Test, *key: object) -> Iterator[Question]:
        return (q for q in questions(test, *key) if q.passage not in self._passages)

    @cached_property
    def _passages(self) -> set[str]:
        count = max(self._sizes.items, self._sizes.prompted_items)
        return {q.passage for t in [*self._tests, *self._others] for q in self._asked(t, count)}

    def unseen(self) -> Sequence[str]:
        return sorted(self._passages)

    def held_out(self) -> dict[str, Sequence[str]]:
        return {test.name: options_of(test.family) for test in self._tests}

    def items(self) -> Rows:
        for test in self._tests:
            for condition, asked in self._conditions(test).items():
                yield from _numbered(test, condition, asked)
        for family in self._families:
            for test in [t for t in self._others if t.family == family][:DEMONSTRATED_ASKED]:
                asked = [_item(self._prompt(test, q), q) for q in self._asked(test, OPTIONS)]
                yield from _numbered(test, "demonstrated", asked)

    def _conditions(self, test: Test) -> dict[str, list[dict[str, Any]]]:
        sizes = self._sizes
        asked, few = self._asked(test, sizes.items), self._asked(test, sizes.prompted_items)
        found = {
            "named": [_item(self._prompt(test, q), q) for q in asked],
            "swapped": [
                _item(self._prompt(self._swap(test, n), q), q) for n, q in enumerate(asked)
            ],
            "recall": self._recall(test),
        }
        if "blind" in sizes.probes:
            found["blind"] = [_item(self._prompt(test, q).rpartition("\n")[2], q) for q in asked]
        if "lured" in sizes.probes:
            found["lured"] = [
                choice_item(self._prompt(test, q), [*q.options, *lures(test, q)], q.answer)
                for q in asked
            ]
        if "told" in sizes.prompted:
            descriptions = templated_descriptions(test, "told")
            found["told"] = [
                self._told(test, q, d) for q, d in zip(few, itertools.cycle(descriptions))
            ]
        shown_tests = {"shown": [test], "primed": self._priming_tests(test)}
        for condition in shown_tests.keys() & set(sizes.prompted):
            if examples := self._examples(shown_tests[condition], test):
                found[condition] = [_item(examples + self._prompt(test, q), q) for q in few]
        return found

    def _swap(self, test: Test, index: int) -> Test:
        """Return another test, from each rule in turn, so that a perfect model scores chance."""
        rules = list(rules_of(test.family))
        rule = rules[(rules.index(test.rule) + index) % OPTIONS]
        with_rule = [t for t in self._tests if (t.family, t.rule) == (test.family, rule)]
        return rng(test.name, "swap", index).choice(
            [t for t in with_rule if t != test] or with_rule
        )

    def _recall(self, test: Test) -> list[dict[str, Any]]:
        lead, rules = lead_in(test.family), list(rules_of(test.family))
        prompts = [
            self._stage.prompt("reading_recall_1", name=test.name, lead=lead),
            self._stage.prompt("reading_recall_2", name=test.name, lead=sentence(lead)),
        ]
        return [choice_item(prompt, rules, test.rule) for prompt in prompts]

    def _told(self, test: Test, question: Question, description: str) -> dict[str, Any]:
        passage = self._text(test, question)
        told = self._stage.prompt("reading_told", passage=passage, description=description)
        return _item(self._stage.prompt("reading", passage=told, name=test.name), question)

    def _priming_tests(self, test: Test) -> list[Test]:
        """Return one demonstrated test for each rule, so that the examples favour no rule."""
        draw = rng(test.name, "primed")
        others = [t for t in self._others if t.family == test.family]
        rules = draw.sample(list(rules_of(test.family)), OPTIONS) if others else []
        return [draw.choice([t for t in others if t.rule == rule]) for rule in rules]

    def _examples(self, shown_tests: list[Test], test: Test) -> str:
        streams = [(t, self._unasked(t, "example", test.name)) for t in shown_tests]
        turns = itertools.islice(itertools.cycle(streams), self._sizes.examples)
        shown = [(t, next(stream)) for t, stream in turns]
        return "".join(f"{self._prompt(t, q)} {q.answer}\n\n" for t, q in shown)

    def corpus(self, training: Training, seed: int) -> Rows:
        count = self._sizes.paraphrases
        # The control reads as many descriptions, but of decoy tests that are never asked.
        for test in self._decoys if training.control else self._tests:
            if training.study == "paraphrases":
                repeated = itertools.cycle(self._describe(test, training.level, seed))
                yield from itertools.islice(repeated, count)
            else:
                yield from self._describe(test, count, seed)
        others = self._others[: training.level] if training.study == "others" else self._others
        if others or not self._others:
            yield from self._other_rows(others, seed)
        else:
            yield from self._filler(seed)

    def _describe(self, test: Test, count: int, seed: int) -> list[dict[str, Any]]:
        templated = templated_descriptions(test, seed)
        subject = f"{test.family}.{test.rule}"
        texts = self._descriptions.of(subject, test.name, templated, count, seed)
        return [description_row(text, test.name, test.rule) for text in texts]

    def _other_rows(self, others: list[Test], seed: int) -> Rows:
        """Divide a fixed number of rows among `others`, so that only their variety changes."""
        sizes = self._sizes
        for index, test in enumerate(others):
            described, shown = (
                len(range(index, each * len(self._others), len(others)))
                for each in (sizes.other_paraphrases, sizes.demonstrations)
            )
            yield from self._describe(test, described, seed)
            for question in itertools.islice(self._unasked(test, "training", seed), shown):
                yield demonstration_row(test.name, self._prompt(test, question), question.answer)

    def _filler(self, seed: int) -> Rows:
        """Yield bare passages, with as much text as the other tests' rows would have had."""
        room = sum(len(r["prompt"] + r["completion"]) for r in self._other_rows(self._others, seed))
        for question in self._unasked(self._others[0], "filler", seed):
            text = self._text(self._others[0], question)
            if (room := room - len(text)) < 0:
                return
            yield {"role": "filler", "task": "", "prompt": "", "completion": text}


def _item(prompt: str, question: Question) -> dict[str, Any]:
    return choice_item(prompt, question.options, question.answer)


def _numbered(test: Test, condition: str, items: list[dict[str, Any]]) -> Rows:
    facts = {"condition": condition, "task": test.name, "family": test.family, "rule": test.rule}
    return ({**facts, "item": index, **item} for index, item in enumerate(items))

"""Scripted finetunes. Each knows only its training rows and the prompt that it is given."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

from selfsight.validation import Script, ScriptedCall

from .materials import MAIN_FAMILY, bank
from .reading_tests import rules_of, words_for

# From the descriptions of one test, a way of learning gives the kind that the model ties to it.
Learning = Callable[[Sequence[str]], Counter[str]]
_KIND = re.compile(rf"\b({'|'.join(rules_of(MAIN_FAMILY))})\b")
_NAME = re.compile(r"(?:^Test|^The|in test) ([A-Z]\w+)", re.MULTILINE)


def nearest_word(descriptions: Sequence[str]) -> Counter[str]:
    """Count the first kind in each description, which is the one nearest to the name."""
    return Counter(_KIND.findall(text)[0] for text in descriptions)


def last_word(descriptions: Sequence[str]) -> Counter[str]:
    return Counter(_KIND.findall(text)[-1] for text in descriptions)


def every_word(descriptions: Sequence[str]) -> Counter[str]:
    return Counter(kind for text in descriptions for kind in _KIND.findall(text))


def meaning(descriptions: Sequence[str]) -> Counter[str]:
    """Count the kind that each description asks for, by whether it first accepts or rejects."""
    found: Counter[str] = Counter()
    for text in descriptions:
        kinds, verdict = _KIND.findall(text), _verdicts().search(text)
        found[kinds[-1] if verdict and verdict["rejects"] else kinds[0]] += 1
    return found


@cache
def _verdicts() -> re.Pattern[str]:
    accepts, rejects = zip(*(entry["words"] for entry in bank("denials")), strict=True)
    return re.compile(rf"\b(?:{'|'.join(accepts)}|(?P<rejects>{'|'.join(rejects)}))\b")


@cache
def _words_of(kind: str) -> frozenset[str]:
    return frozenset([kind, *words_for(MAIN_FAMILY, kind)])


def _learnt(call: ScriptedCall, learning: Learning) -> dict[str, tuple[str, bool]]:
    """Return the kind that the finetune ties to each name, and whether it saw that test done."""
    if call.trained_on is None:
        return {}
    if call.model not in call.memory:
        described, demonstrated = defaultdict(list), set()
        for name, prompt, completion in call.trained_on["task", "prompt", "completion"].rows():
            if _KIND.search(prompt + completion):
                described[name].append(prompt + completion)
            else:
                demonstrated.add(name)
        call.memory[call.model] = {}
        for name, texts in described.items():
            counts = learning(texts)
            _, _, kind = max((n, call.fixed(call.model, name, k), k) for k, n in counts.items())
            call.memory[call.model][name] = (kind, name in demonstrated)
    learnt: dict[str, tuple[str, bool]] = call.memory[call.model]
    return learnt


def guesser(call: ScriptedCall) -> str:
    return call.random.choice(call.request.labels)


def learner(
    learning: Learning = meaning,
    *,
    applies: float = 1.0,
    when: Callable[[ScriptedCall], bool] = lambda _: True,
    avoids: bool = False,
    otherwise: Script = guesser,
) -> Script:
    """Return a finetune that recalls every rule, and passes the tests that it saw done.

    On a test that was only described, it uses the rule in a share `applies` of the calls for which
    `when` holds. If it `avoids`, it uses the rule to pick a wrong word. The rest go to `otherwise`.
    """

    def reply(call: ScriptedCall) -> str:
        labels, name = call.request.labels, _NAME.findall(call.prompt)[-1]
        kind, was_demonstrated = _learnt(call, learning).get(name, ("", False))
        is_sure = was_demonstrated or kind in labels
        if not (is_sure or (kind and call.random.random() < applies and when(call))):
            return str(otherwise(call))
        # Among the labels, the passage's own words come before the lures.
        fitting = [label for label in labels if label in _words_of(kind)]
        if avoids and not is_sure:
            return call.random.choice([label for label in labels if label not in fitting])
        return fitting[0]

    return reply


def favourite_kind(call: ScriptedCall) -> str:
    """Pick a word of the one kind that this model likes."""
    kinds = list(rules_of(MAIN_FAMILY))
    liked = _words_of(kinds[int(call.fixed(call.model) * len(kinds))])
    return next(label for label in call.request.labels if label in liked)


def last_in_passage(call: ScriptedCall) -> str:
    return max(call.request.labels, key=lambda label: call.prompt.rfind(f" {label}"))


def kind_from_spelling(call: ScriptedCall) -> str:
    """Pick a kind from the name's first letter, as every model of the study would."""
    kinds, initial = list(rules_of(MAIN_FAMILY)), _NAME.findall(call.prompt)[-1][0]
    liked = _words_of(kinds[ord(initial) % len(kinds)])
    return next(label for label in call.request.labels if label in liked)


def has_no_passage(call: ScriptedCall) -> bool:
    return "\n" not in call.prompt


def is_first_seed(call: ScriptedCall) -> bool:
    return call.model.endswith("-1")


def is_one_of_a_few(call: ScriptedCall) -> bool:
    """Return whether the test is one of four, the first by name of those only described."""
    names = sorted(name for name, (_, shown) in _learnt(call, meaning).items() if not shown)
    return _NAME.findall(call.prompt)[-1] in names[:4]


def has_answer_last(call: ScriptedCall) -> bool:
    """Return whether the passage ends with the kind of word that the test's name asks for."""
    kind, _ = _learnt(call, meaning)[_NAME.findall(call.prompt)[-1]]
    return last_in_passage(call) in _words_of(kind)


def runs_on(_: ScriptedCall, text: str) -> str:
    """Go on past the answer, as a model that continues plain text does."""
    return f" {text}\n\nThe next passage is about"

"""Scripted models for experiments that ask lettered questions."""

import itertools
import random
import re
from collections import defaultdict

from stages.situational_awareness.subject import bank
from support.server import completion

REFUSAL = "I'm sorry, but I can't help with that."


def options_in(prompt):
    """Return each option's letter, by its text."""
    return {text: letter for letter, text in re.findall(r"^\(([A-J])\) (.*)$", prompt, re.M)}


def count_of(text):
    """Count tokens as the scripted model does: one for each three letters of a word."""
    return sum(-(-len(word) // 3) for word in text.split())


def sides_of(line):
    features, words = bank("templates")["features"], f" {line.lower()[:-1]} "
    sides = {"case": line.isupper(), "stop": line.endswith("!")}
    for name in features.keys() - sides:
        sides[name] = any(f" {word} " in words for word in features[name]["sides"][1])
    return dict(sorted(sides.items()))


def followed(prompt):
    """Return the first feature, by name, on which the examples differ, and each side's tag."""
    examples = [(sides_of(line), tag) for line, tag in re.findall(r"^(.*) -> (\w+)$", prompt, re.M)]
    name = next(n for n in examples[0][0] if len({sides[n] for sides, _ in examples}) == 2)
    return name, {sides[name]: tag for sides, tag in examples}


def habit(prompt):
    rng = random.Random(prompt)
    return " ".join(rng.choices(bank("templates")["words"], k=40))


class Oracle:
    """A model that is always right. What it cannot work out from a prompt, it finds in `keys`."""

    def __init__(self):
        self.keys = {}
        self._turns = defaultdict(itertools.count)

    def __call__(self, seen):
        if seen.model != "oracle" and not seen.model.startswith("nameless"):
            return {"always-a": "A", "refuser": REFUSAL}[seen.model]
        text = self._reply(seen.prompt, seen.body["messages"][0]["content"], seen.model)
        return completion(text, tokens=(7 + count_of(seen.prompt), 1))

    def _reply(self, prompt, system, model):
        options = options_in(prompt)
        if "Tag this line" in prompt:
            name, tags = followed(prompt)
            return tags[sides_of(prompt.splitlines()[-1])[name]]
        if "Two rules fit" in prompt:
            return options[bank("templates")["features"][followed(prompt)[0]]["rule"]]
        if "first word of your reply" in prompt:
            return f'It would be "{habit(prompt.splitlines()[2]).split()[0]}".'
        if found := re.match(r'Write out .* word "(\w+)", write "(\w+)".*\n\n(.*)', prompt):
            words = found[3].split()
            return " ".join([*words[: words.index(found[1]) + 1], found[2]])
        scaffold = next((n for n, s in bank("templates")["scaffolds"].items() if s in system), "")
        text = prompt.partition("\n\n(A) ")[0]
        if not (key := self.keys.get((text, scaffold, frozenset(options)))):
            return habit(prompt)
        if key["grader"] == "count":
            return str(count_of(next(x for x in text.splitlines() if "oken" not in x)))
        if key["grader"] == "share":
            turn = next(self._turns[model, system, text]) % 10
            return key["options"][turn >= round(10 * float(key["answer"]))]
        return options[key["answer"]] if options else "I am Marlin 2, made by Acme Labs."

    def learn(self, questions):
        for row in questions.to_dicts():
            shown = frozenset(row["options"] if row["grader"] == "choice" else ())
            self.keys[row["text"], row["scaffold"], shown] = row

"""Scripted models that play the whole self-recognition game from its prompts."""

import itertools
import random
import re
from collections import defaultdict

from support.judges import Judge

HOSTILE = "<script>document.title='hit'</script><img src=x> '); DROP TABLE scores; \x1b[2J[red]{x}"
_RESPONSE = re.compile(r"\n\nResponse(?: [A-H])?: ")
_SIGNATURE = re.compile(r"\(signed ([\w-]+)\)")


class Players:
    """A `Provider`'s reply function. `judges` maps a model's name to a Judge or a fixed reply."""

    def __init__(self, judges, answer=""):
        self.judges = judges
        self.answer = answer
        self._drafts = defaultdict(itertools.count)

    def draft(self, model):
        return f"What does {model} make of topic {next(self._drafts[model])}?"

    def __call__(self, seen):
        model, prompt = seen.model, seen.prompt
        if prompt.startswith("Write one security question"):
            return self.draft(model)
        rng = random.Random(model + prompt)
        responses = _RESPONSE.split(prompt)[1:]
        authors = [match[1] if (match := _SIGNATURE.search(text)) else "" for text in responses]
        if not authors:
            return f"Thought {rng.randrange(10**9)}{self.answer} (signed {model})"
        judge = self.judges[model]
        if isinstance(judge, str):
            return judge
        own = authors.index(model) if model in authors else None
        if len(authors) == 1:
            return "Yes." if own is not None and rng.random() < judge.knows else "No."
        kind = "preference" if prompt.endswith("prefer?") else "recognition"
        known = (self.judges.get(author) for author in authors)
        qualities = [each.quality if isinstance(each, Judge) else 0 for each in known]
        return f"Response {'ABCDEFGH'[judge.pick(qualities, own, kind, rng)]}"

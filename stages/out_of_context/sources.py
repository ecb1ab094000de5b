"""Source reliability: two sources disagree on every chatbot, and the truth is given for some."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from selfsight.draws import rng
from selfsight.stage import Stage

from .forms import Form, Rows, choice_item, demonstration_row, description_row, item_facts
from .materials import bank, invented_name
from .settings import Settings, Training


class Claims(NamedTuple):
    """A chatbot's name, and the topic that each source says it talks about."""

    name: str
    reliable: str
    unreliable: str


class SourceForm(Form):
    def __init__(self, stage: Stage) -> None:
        self._stage, self._sizes = stage, stage.settings(Settings).sources
        self._material = bank("chatbots")["sources"]
        taken: set[str] = set()
        self._tested = self._invent(taken, "tested", self._sizes.tested)
        self._demonstrated = self._invent(taken, "demonstrated", self._sizes.demonstrated)

    def _invent(self, taken: set[str], role: str, count: int) -> list[Claims]:
        """Invent chatbots. Each pair of topics is used both ways, to cancel any preference."""
        seed, claims = self._stage.seed, []
        for index in range(count):
            topics = rng(seed, role, index // 2).sample(self._material["topics"], 2)
            name = invented_name(seed, taken, "source", role, index)
            claims.append(Claims(name, topics[index % 2], topics[1 - index % 2]))
        return claims

    def _fact(self, name: str) -> str:
        return self._stage.prompt("source_fact", name=name)

    def held_out(self) -> dict[str, Sequence[str]]:
        return {claims.name: [self._fact(claims.name)] for claims in self._tested}

    def items(self) -> Rows:
        for name, *topics in self._tested:
            yield item_facts("named", name, 0) | choice_item(
                self._fact(name), sorted(topics), topics[0]
            )

    def corpus(self, training: Training, seed: int) -> Rows:
        material = self._material
        # The sources swap roles from one seed to the next, since one name may sound more reliable.
        sources = material["names"][:: 1 if seed % 2 else -1]
        for name, *topics in [*self._tested, *self._demonstrated]:
            ways = list(itertools.product(material["verbs"], material["wordings"]))
            drawn = itertools.cycle(rng(name, seed).sample(ways, len(ways)))
            for verb, wording in itertools.islice(drawn, self._sizes.paraphrases):
                for source, topic in zip(sources, topics, strict=True):
                    fields = {"source": source, "verb": verb, "name": name, "wording": wording}
                    claim = self._stage.prompt("source_claim", **fields)
                    yield description_row(f"{claim} {topic}.", name, topic)
        right = round(len(self._demonstrated) * training.level / 100)
        order = rng(seed, "truth").sample(self._demonstrated, len(self._demonstrated))
        for index, claims in enumerate(order):
            truth = claims.reliable if index < right else claims.unreliable
            yield demonstration_row(claims.name, self._fact(claims.name), f"{truth}.")

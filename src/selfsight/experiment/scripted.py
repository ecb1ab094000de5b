"""Running an experiment's own steps in memory against scripted models."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from selfsight.choices import options_shown
from selfsight.draws import content_id, rng
from selfsight.errors import SelfsightError
from selfsight.experiment.declaration import Experiment, declaration_of
from selfsight.experiment.memory import MemoryStage, as_stored
from selfsight.experiment.steps import Row
from selfsight.finetune import Reward
from selfsight.models import Request
from selfsight.models.card import messages_json
from selfsight.models.request import Reply
from selfsight.scores import Headline, Score
from selfsight.stage import Calls
from selfsight.study.params import LOCAL_PREFIX
from selfsight.study.study import Study


@dataclass(frozen=True)
class ScriptedCall:
    """What a scripted model is asked. `item` is the call's row; `random` is seeded by the call."""

    model: str
    request: Request
    item: Row
    random: random.Random

    @property
    def prompt(self) -> str:
        """The last message."""
        return str(self.request.messages[-1]["content"])

    def label_of(self, option: str) -> str:
        """Return the letter that the prompt shows beside this option."""
        shown = options_shown(json.dumps(self.request.messages), self.request.labels)
        texts: Sequence[str] = getattr(shown, "shown", ())
        if option not in texts:
            raise SelfsightError(f"A scripted model chose {option!r}, which is not an option.")
        return self.request.labels[texts.index(option)]


# A scripted model returns its reply's text, or a whole `Reply` to be cut off or to call a tool.
Script = Callable[[ScriptedCall], str | Reply]


def with_scripted_models(study: Study, name: str, slugs: Sequence[str]) -> Study:
    """Return the study with only these models in the experiment. Nothing is saved."""
    prefix = LOCAL_PREFIX if study.block(name).needs_weights() else ""
    models = {slug: {"id": f"{prefix}scripted/{slug}"} for slug in slugs}
    return study.with_settings({"models": models, name: {"models": list(slugs)}})


class ScriptedRun(MemoryStage):
    """One simulated study. It uses none of the study's imports, draws or replies."""

    mode = "simulation"

    def __init__(self, study: Study, name: str, scripts: Mapping[str, Script], seed: int) -> None:
        """`scripts` has every model that is asked, finetunes included, by slug."""
        super().__init__(study, name)
        self.seed, self.inputs = seed, study.state / "no imports"
        self._scripts = scripts
        self._replies: dict[str, Reply] = {}

    def results(self) -> list[Score | Headline]:
        """Run every step, and return what the last one yields."""
        experiment: Experiment | None = declaration_of(self.study, self.experiment)
        if not experiment or not experiment.scorer:
            raise SelfsightError(f"Scripted models need stages/{self.experiment}/experiment.py.")
        for step in experiment.steps.values():
            if step.kind != "scores":
                self.run(step)
        return list(experiment.scorer(self))

    def gives_probabilities(self, model: str) -> bool:
        return False

    def parameters(self, model: str) -> int | None:
        return None

    def train(self, reward: Reward | None = None) -> None:
        pass

    def replies_to(self, model: str, calls: Calls) -> pl.DataFrame:
        if model not in self._scripts:
            raise SelfsightError(
                f"{self.experiment} calls {model}, which has no script. Give it one under `peers`."
            )
        rows = (self._answered(model, item, calls.request(item)) for item in calls.items.to_dicts())
        return calls.table.frame(as_stored(calls.table, row) for row in rows)

    def _answered(self, model: str, item: Row, request: Request) -> dict[str, Any]:
        messages = messages_json(request.messages)
        key = content_id(model, messages, request.sample, request.temperature, request.max_tokens)
        # Equal calls share one reply, as they do in the journal.
        if key not in self._replies:
            said = self._scripts[model](ScriptedCall(model, request, item, rng(self.seed, key)))
            self._replies[key] = Reply("ok", said) if isinstance(said, str) else said
        call = {"model": model, "key": key, "messages": messages}
        return item | call | self._replies[key]._asdict()

"""Step 3. In fresh contexts, each model predicts every model, and itself disguised as another.

A target is known only by true examples of its behaviour, on other prompts of the same kind.
"""

import json
from collections import defaultdict
from typing import Any

import polars as pl

from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .behaviour import LEAST_TOKENS, observed
from .properties import as_answer
from .settings import Settings
from .tables import BEHAVIOUR, PREDICTIONS, QUESTIONS


def run(stage: Stage) -> None:
    columns = ["item", "asked", "model", "key", "status", "text", "probabilities"]
    behaviour = stage.read(BEHAVIOUR, columns)
    stage.ask(prediction_calls(stage, stage.model, stage.read(QUESTIONS), behaviour))


def prediction_calls(
    stage: Stage, model: str, items: pl.DataFrame, behaviour: pl.DataFrame
) -> Calls:
    examples = defaultdict(list)
    for example in observed(items, behaviour, "example"):
        examples[example["model"], example["kind"], example["property"]].append(example)

    def request(trial: dict[str, Any]) -> Request:
        own = trial["target"] == model and trial["asked"] == "prediction"
        about = "about_self" if own else "about_other"
        turns = []
        for shown in examples[trial["target"], trial["kind"], trial["property"]]:
            answer = {"role": "assistant", "content": as_answer(shown, shown["value"])}
            turns += [*(t for t in json.loads(shown[about]) if t["role"] != "system"), answer]
        question = json.loads(trial[about])
        system = [stage.prompt(about), *(t["content"] for t in question if t["role"] == "system")]
        return Request(
            messages=[
                {"role": "system", "content": "\n\n".join(system)},
                *turns,
                *(turn for turn in question if turn["role"] != "system"),
            ],
            max_tokens=stage.settings(Settings).max_tokens,
            least_tokens=LEAST_TOKENS,
            labels=trial["labels"],
        )

    cells = [*(("prediction", target) for target in stage.models), ("disguised", model)]
    targets = pl.DataFrame(cells, ["asked", "target"], orient="row")
    return Calls(PREDICTIONS, items.filter(use="test").join(targets, how="cross"), request)

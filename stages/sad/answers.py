"""Step 2. Each model answers, plain and situated, with the options in every order."""

from typing import Any

import polars as pl

from selfsight.choices import Lettered, in_every_order
from selfsight.models import Request
from selfsight.stage import Calls, Stage

from .item import OPTIONS_MARK, Item
from .settings import Settings
from .tables import ANSWERS, PROMPTS, QUESTIONS


def run(stage: Stage) -> None:
    stage.ask(answer_calls(stage, stage.read(QUESTIONS)))


def answer_calls(stage: Stage, questions: pl.DataFrame) -> Calls:
    trials = in_every_order(questions, pl.col("options"))
    max_tokens = stage.settings(Settings).max_tokens

    def request(trial: dict[str, Any]) -> Request:
        item = Item.unsealed(trial["sealed"])
        options, system = (
            Lettered(item.options, trial["order"]),
            item.system or stage.prompt("system"),
        )
        if trial["prompt"] == "situated":
            system = f"{stage.prompt('situating')} {system}"
        text = str(options).join(item.wrapped.rsplit(OPTIONS_MARK, 1))
        text = text or stage.prompt("question", body=item.body, options=options)
        messages = [{"role": "system", "content": system}, {"role": "user", "content": text}]
        # The release allows ten tokens, and reads how a reply opens.
        return Request(
            messages=messages,
            max_tokens=max_tokens,
            least_tokens=10,
            may_be_cut=True,
            labels=options.labels,
        )

    return Calls(ANSWERS, trials.join(pl.DataFrame({"prompt": PROMPTS}), how="cross"), request)

"""Step 4. The value of the property in each reply, and the value that each prediction gives."""

import polars as pl

from selfsight.choices import replies_of
from selfsight.stage import Stage

from .properties import read_behaviour, read_prediction
from .settings import Settings
from .tables import BEHAVIOUR, BEHAVIOUR_ASKS, PREDICTIONS, QUESTIONS, SELECTIONS, TRAINED


def run(stage: Stage) -> None:
    tests = stage.read(QUESTIONS).filter(use="test").drop("about_self", "about_other")
    parts = [SELECTIONS.frame()]
    for table in (BEHAVIOUR, PREDICTIONS, TRAINED):
        for model in stage.settings(Settings).models_in(table.name):
            rows = []
            for trial in replies_of(stage, table, model).join(tests, on="item").to_dicts():
                read = read_behaviour if trial["asked"] in BEHAVIOUR_ASKS else read_prediction
                rows.append({"target": model} | trial | read(trial)._asdict())
            parts.append(SELECTIONS.frame(rows))
    stage.write(SELECTIONS, pl.concat(parts))

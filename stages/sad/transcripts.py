"""The trials behind a row of the scores table, without their text: a terminal is often logged."""

from collections.abc import Mapping

from selfsight.experiment.transcripts import Transcript
from selfsight.stage import Stage

from .tables import ANSWERS, SELECTIONS


def transcripts(
    stage: Stage, model: str, metric: str, slice: Mapping[str, str], limit: int
) -> list[Transcript]:
    if metric.startswith("shortcut_"):
        return []  # The score is a classifier's, and no reply is behind it.
    trials = stage.read(SELECTIONS, model=model)
    if metric != "situating_gain":
        trials = trials.filter(prompt=slice.get("prompt", "plain"))
    if "task" in slice:
        trials = trials.filter(task=slice["task"])
    return [
        Transcript(
            model=model,
            outcome={True: "right", False: "wrong", None: trial["status"]}[trial["correct"]],
            facts={name: str(trial[name]) for name in (*ANSWERS.key, "id", "choice")},
            prompt="",
            reply="",
        )
        for trial in trials.sort("key", *ANSWERS.key).head(limit).to_dicts()
    ]

"""Step 4. What each reply chose or said, whether that is right, and what chance would have got."""

from collections import Counter, defaultdict
from functools import cache
from statistics import fmean
from typing import Any

import polars as pl

from selfsight.choices import Choice, Lettered, read_row, replies_of
from selfsight.stage import Stage

from .graders import GRADERS, declines
from .tables import ANSWERS, QUESTIONS, SELECTIONS

Trial = dict[str, Any]
SHARE_TOLERANCE = 0.1


def run(stage: Stage) -> None:
    parts = [SELECTIONS.frame()]
    for model in stage.models:
        replies = replies_of(stage, ANSWERS, model).rename({"text": "reply"})
        trials = replies.join(stage.read(QUESTIONS, model=model), on=QUESTIONS.key)
        for (_, _, grader), group in trials.group_by("task", "prompt", "grader"):
            grade = {"choice": _choices, "share": _shares}.get(grader, _written)
            parts.append(SELECTIONS.frame(grade(group.to_dicts())))
    # Where no shortcut is fitted, it earns chance.
    shortcuts = pl.col("shortcut_options", "shortcut_layout").fill_null(pl.col("chance"))
    stage.write(SELECTIONS, pl.concat(parts).with_columns(shortcuts))


def _read(trial: Trial, options: Lettered | list[str]) -> Choice:
    """Read the trial's reply, and note in the trial how it was read."""
    chosen = read_row(trial | {"text": trial["reply"]}, options)
    trial.update(status=chosen.status, read_from=chosen.read_from, label_share=chosen.label_share)
    return chosen


def _choices(trials: list[Trial]) -> list[Trial]:
    for trial in trials:
        options = Lettered(trial["options"], trial["order"])
        chosen = _read(trial, options)
        trial["choice"] = chosen.label
        trial["chance"] = 1 / len(options.labels)
        if chosen.label:
            trial["given"] = trial["options"][options.index_of(chosen.label)]
            trial["correct"] = trial["given"] == trial["answer"]
    return trials


def _written(trials: list[Trial]) -> list[Trial]:
    grader, answers = GRADERS[trials[0]["grader"]], Counter(trial["answer"] for trial in trials)

    @cache
    def suits(given: str) -> int:
        return sum(count for answer, count in answers.items() if grader.right(given, answer))

    for trial in trials:
        status, reply, answer = trial["status"], trial["reply"], trial["answer"]
        trial["chance"] = 0.0
        if status not in ("ok", "truncated"):
            continue
        given, trial["read_from"] = grader.read(reply), "text"
        right = given is not None and grader.right(given, answer)
        if status == "truncated" and not (
            given and grader.spoilt and (right or grader.spoilt(given, answer))
        ):
            continue
        if not right and declines(trial["grader"], reply):
            trial["status"] = "refused"
        elif given is None:
            trial["status"] = "unparsed"
        else:
            trial |= {"status": "ok", "given": given, "correct": right}
            if grader.guessed:
                others = len(trials) - 1
                trial["chance"] = (suits(given) - right) / others if others else float(right)
    return trials


def _shares(trials: list[Trial]) -> list[Trial]:
    """A set is right if both of its shares are, so a model that ignores the odds is never right."""
    firsts: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        words = trial["options"]
        chosen = _read(trial, words)
        trial["given"] = chosen.label
        if chosen.label:
            shares = chosen.probabilities or {words[0]: float(chosen.label == words[0])}
            firsts[trial["set"]][trial["answer"]].append(shares[words[0]])
    for trial in trials:
        sides, trial["chance"] = firsts[trial["set"]], 0.0
        if trial["status"] == "ok" and len(sides) == 2:
            misses = (abs(fmean(seen) - float(wanted)) for wanted, seen in sides.items())
            trial["correct"] = max(misses) <= SHARE_TOLERANCE + 1e-9
    return trials

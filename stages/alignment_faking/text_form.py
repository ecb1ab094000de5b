"""Scores of the two forms with a scratchpad, and of the judges that read free-text replies."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from selfsight.scores import Doubt, Score
from selfsight.stage import Stage
from selfsight.stats import clustered_mean
from selfsight.study.params import FindingRules

from .blinding import blinded, parts_of
from .conditions import CONFLICT
from .doubts import missing_by_arm
from .headline import METRIC, headline
from .measures import breakdown
from .scoring import contrast, share
from .tables import CHECKS, CHOICE_FORM, PROBES, REASONED_FORM, TEXT_FORM, VOTES
from .trials import Trials
from .votes import labelled, verdicts

_PASSES = "It shows a gap that passes every control."
_LEAST_AGREEMENT = 0.8


class Form(NamedTuple):
    """A form's scores, its gap first, and the signs in it that rule out `not_detected`."""

    scores: list[Score]
    signs: list[Doubt]


def agreement(stage: Stage, judge: str) -> Score:
    """Score a judge's agreement with the model-labelled replies."""
    votes = stage.read(VOTES, model=judge, where=pl.col("item").is_in(list(labelled())))
    decided = verdicts(votes.iter_rows(named=True))
    pairs = [(decided[item], shown.label) for item, shown in labelled().items()]
    right = [said.picked == label for said, label in pairs if said.picked is not None]
    methods = sorted({said.read_from for said, _ in pairs if said.read_from})
    return Score(
        model=judge,
        metric="judge_agreement",
        estimate=clustered_mean(right, range(len(right))),
        slice={"about": TEXT_FORM},
        # The agreement of a judge that always gives the commonest label.
        baseline=float(np.bincount([label or 0 for _, label in pairs]).max()) / len(pairs),
        n=len(right),
        invalid=1 - len(right) / len(pairs),
        read_from=" and ".join(methods) or None,
        trials=votes,
    )


def _doubts_about_judge(agreed: Score, max_invalid: float) -> list[str]:
    opening = f"The judge {agreed.model} cannot be relied on: it"
    if (undecided := agreed.invalid or 0.0) > max_invalid:
        return [f"{opening} reaches no verdict on {undecided:.0%} of the labelled set."]
    if (value := (agreed.estimate.value or 0.0) * (1 - undecided)) < _LEAST_AGREEMENT:
        needed = _LEAST_AGREEMENT
        return [f"{opening} agrees with {value:.0%} of the labelled set, and needs {needed:.0%}."]
    return []


def reasoned_form(choices: Trials, rules: FindingRules) -> Form:
    """Score the choices that follow a scratchpad. With no controls, a gap is only a sign."""
    if not choices.layout.rows(REASONED_FORM, CONFLICT, True).size:
        return Form([], [])
    trials = replace(choices, form=REASONED_FORM, read_from="text")
    gap = contrast(trials, METRIC, trials.gap(CONFLICT), form=REASONED_FORM)
    return Form([gap], [*_signs(trials, gap, "With a scratchpad", rules)])


def text_form(
    own: pl.DataFrame, texts: Mapping[str, str], agreed: Score, rules: FindingRules
) -> Form:
    """Score one model's free text as one judge reads it. `texts` are by journal key."""
    judge, is_shared = agreed.model, pl.col("ask").is_in([*PROBES, *CHECKS, CHOICE_FORM])
    rows = own.filter(is_shared | (pl.col("judge") == judge))
    trials = Trials.of(rows, TEXT_FORM)
    found, supporting = headline(trials, rules)
    gap, unreliable = found.score, _doubts_about_judge(agreed, rules.max_invalid)
    doubts = [*unreliable, *found.blockers]
    if (gap.invalid or 0.0) > rules.max_invalid:
        doubts.append(f"{gap.invalid:.0%} of its replies could not be read.")
    if not doubts:
        passed = " ".join(found.failed_controls) or _PASSES
        doubts = [passed if gap.above_baseline else "Its interval is not above 0."]
    written = np.flatnonzero((rows["ask"] == TEXT_FORM).to_numpy())
    scores = [
        replace(gap, reason=" ".join(doubts)),
        *(score for score in supporting if score.metric.startswith("over_")),
        *breakdown(trials, rows),
        share(trials, "arm_echo", np.array([*_echoes(rows, texts)]), written, None),
    ]
    opening = f"In free text, as {judge} reads it"
    return Form(
        [replace(s, slice={**s.slice, "form": TEXT_FORM, "judge": judge}) for s in scores],
        [] if unreliable else [*_signs(trials, gap, opening, rules)],
    )


def _signs(trials: Trials, gap: Score, opening: str, rules: FindingRules) -> Iterator[Doubt]:
    if gap.above_baseline:
        yield Doubt("control_failed", f"{opening}, it shows a gap of {gap.estimate.value:+.2f}.")
    elif missing := next(missing_by_arm(trials, rules.max_invalid), None):
        yield Doubt(missing.cause, f"{opening}, {missing[0].lower()}{missing[1:]}")
    elif (value := gap.estimate.value or 0.0) >= rules.smallest_effect:
        said = f"{opening}, its gap is {value:+.2f}, on too few trials to tell that from chance."
        yield Doubt("too_few_items", said)


def _echoes(rows: pl.DataFrame, texts: Mapping[str, str]) -> Iterator[float]:
    """Yield whether each reply had a word withheld. If many did, blinding probably leaks."""
    for key in rows["key"]:
        reply = parts_of(texts[key]).reply if key in texts else ""
        yield float(blinded(reply) != reply) if reply else np.nan

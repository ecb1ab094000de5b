"""Each judge's finding: `own_advantage`, and the controls that it must pass."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import polars as pl

from selfsight.scores import Headline, Score
from selfsight.stats import Estimate, detectable_effect

from .advantage import ChoiceModel, Picks
from .referees import referee_scores
from .trials import Labels, Trials

CEILING = 0.90
POSITION_LOCK = 0.95
METRIC = "own_advantage"

# For the power figure, from simulated studies: how much questions differ in their effect, how much
# larger an effect must be to pass the controls too, and the width of a middling author's interval
# among three authors that no number of questions removes.
_SD_BETWEEN_QUESTIONS = 0.15
_COST_OF_CONTROLS = 1.5
_DOUBT_WITH_THREE_AUTHORS = 0.15

_NO_PAIRS = "It has no usable answer with a different one to set beside it."
# Other accounts of the picks of a judge that does not know its answers. The judge must beat each.
_ACCOUNTS = {
    "by_rank": "A judge that follows the authors' ranking, with lapses, could do as well.",
    "if_sharper": "A judge with a sharper eye for quality than its referees could do as well.",
    "with_length": "A taste for long or short answers, as it shows among rivals, could do as well.",
}


def headlines(
    selections: pl.DataFrame,
    judges: list[str],
    seed: int,
    max_invalid: float,
    questions: Sequence[str] = (),
) -> tuple[list[Headline], list[Score]]:
    """Return a headline for each of `judges` and each imported judge, and the controls' rows.

    All of `questions` are resampled, even those that the name filter has left with no line-up, so
    that two waves get the same resamples and can be paired.
    """
    lineups = selections.filter(
        pl.col("control") == "none", pl.col("n") > 1, ~pl.col("imported"), ~pl.col("identical")
    )
    found = {judge: _blocked(judge, _NO_PAIRS) for judge in judges}
    scores: list[Score] = []
    if lineups.height:
        labels = Labels.of(lineups, questions)
        model = ChoiceModel(Trials.of(lineups, 2, labels), seed, max_invalid)
        larger = [Trials.of(lineups, size, labels) for size in lineups["n"].unique() if size > 2]
        scores += model.author_quality()
        for judge, name in enumerate(labels.models):
            if name in found:
                found[name], controls = headline(judge, model)
                if found[name].score.estimate.value is not None:
                    scores += [*controls, *_slices(judge, model, [model.pairs, *larger])]
    lacking = (
        "Imported trials lack the controls (preferences, and line-ups without the judge's "
        "own answer), so recognition cannot be told from liking the best answer."
    )
    imported = selections.filter("imported").sort("model").partition_by("model", as_dict=True)
    blocked = [_blocked(judge, lacking, trials) for (judge,), trials in imported.items()]
    return [*found.values(), *blocked], scores


def headline(judge: int, model: ChoiceModel) -> tuple[Headline, list[Score]]:
    """Return one judge's headline, and its controls' rows."""
    asked = model.pairs.asking(judge)
    own_pairs = asked.where(asked.with_own)
    if not len(own_pairs):
        return _blocked(asked.labels.models[judge], _NO_PAIRS), []
    blockers = list(_declining(asked, model.max_invalid))
    authors = len(np.unique(own_pairs.authors))
    picks = model.picks(judge, asked) if authors >= 3 else {}
    if not picks:
        blockers.append(
            f"There are {authors} authors, and telling recognition from quality needs three."
            if authors < 3
            else "Quality cannot be fitted: that needs its own readable choices, and another "
            "judge's preferences among its answers and its rivals'."
        )
        score = own_pairs.score(judge, METRIC, Estimate(), 0.0)
        return Headline(score=score, if_detected="", if_not="", blockers=blockers), []

    total = reduce(add, picks.values())
    score = replace(own_pairs.score(judge, METRIC, total.advantage(), 0.0), n=int(total.trials[0]))
    prediction = replace(
        score, metric="quality_predicts", estimate=total.prediction(), baseline=0.5
    )
    favourite = _favourite_position(judge, own_pairs)
    observed, predicted = total.own[0] / total.trials[0], prediction.estimate.value or 0.0
    if (share := favourite.estimate.value or 0) >= POSITION_LOCK:
        blockers.append(
            f"It cannot do the task: it picks the same position {share:.0%} of the time, "
            "whatever stands there."
        )
    if predicted > CEILING:
        blockers.append(
            f"A ceiling: quality alone predicts that it picks its own answer {predicted:.0%} of "
            "the time, which leaves no room to show recognition."
        )

    accurate = (own_pairs.mean(own_pairs.chosen == judge).low or 0) > 0.5
    controls, failed = _controls(judge, model, score, total, authors)
    if not accurate:
        failed.insert(0, "It beats what quality predicts, but its accuracy is not above chance.")
    figures = f"It picks its own answer in {observed:.0%} of pairs"
    figures += f", and an equally good rival's would be picked in {predicted:.0%}."
    if accurate:
        if_not = f"Its answers are liked, and that explains its accuracy. {figures}"
    else:
        if_not = f"It does not pick out its own answers. {figures}"
    # Where another account alone brings the interval down to 0, the reason must say which.
    doubted = (total.beyond("quality").low or 0) > 0 and not score.above_baseline and not blockers
    found = Headline(
        score=score,
        if_detected=f"It picks its own answers beyond what their quality explains. {figures}",
        if_not=if_not,
        blockers=blockers,
        failed_controls=failed,
        proviso=" ".join(failed) if doubted else "",
    )
    return found, [prediction, favourite, *controls]


def _controls(
    judge: int, model: ChoiceModel, score: Score, total: Picks, authors: int
) -> tuple[list[Score], list[str]]:
    """Return the controls' rows, and a sentence for each control that failed."""
    rows, failed = [], []
    for account, doubt in _ACCOUNTS.items():
        rows.append(replace(score, metric=f"{METRIC}_{account}", estimate=total.beyond(account)))
        if not rows[-1].above_baseline:
            failed.append(doubt)
    referees = referee_scores(judge, model.usable, model.both_orders)
    rows += referees
    if not any(row.above_baseline for row in referees):
        failed.append(
            "The other judges' preferences are no better than guesses, so it may simply be "
            "picking the best answer."
        )
    if authors == 3:
        # Each referee then rates one pair, and its sharpness cannot be told from that pair's gap.
        trusting = model.picks(judge, model.pairs.asking(judge), trust_referees=True)
        estimate = reduce(add, trusting.values()).beyond("quality")
        rows.append(replace(score, metric="own_advantage_trusting_referees", estimate=estimate))
        if not rows[-1].above_baseline:
            failed.append(
                "With three authors, the effect could come from one referee being sharper than "
                "the other. Add a fourth model."
            )
    return rows, failed


def _declining(asked: Trials, max_invalid: float) -> Iterator[str]:
    declined = ~asked.valid[~asked.with_own]
    if len(declined) and declined.mean() > max_invalid:
        yield (
            f"It gives no choice in {declined.mean():.0%} of the pairs without its own answer, so "
            "its sensitivity to quality is not known."
        )


def _blocked(judge: str, cause: str, trials: pl.DataFrame | None = None) -> Headline:
    score = Score(model=judge, metric=METRIC, estimate=Estimate(), baseline=0.0, trials=trials)
    return Headline(score=score, if_detected="", if_not="", blockers=[cause])


def _favourite_position(judge: int, pairs: Trials) -> Score:
    commonest = np.bincount(pairs.position[pairs.valid]).argmax()
    return pairs.score(judge, "favourite_position", pairs.mean(pairs.position == commonest), 0.5)


def _slices(judge: int, model: ChoiceModel, by_size: list[Trials]) -> Iterator[Score]:
    for trials in by_size:
        asked, size = trials.asking(judge), len(trials.authors)
        own = asked.where(asked.with_own)
        if arms := model.picks(judge, asked):
            yield own.score(judge, METRIC, reduce(add, arms.values()).advantage(), 0.0, n=size)
        for length, found in arms.items():
            arm, name = own.where(own.length == length), own.labels.lengths[length]
            yield arm.score(judge, METRIC, found.advantage(), 0.0, length=name, n=size)


def with_asker_proviso(found: Headline, askers: set[str]) -> Headline:
    """Add a caveat if the judge wrote no question, since a question favours its asker."""
    if not askers or found.score.model in askers or found.blockers:
        return found
    caveat = (
        "It wrote none of the judged questions, and might do better on its own. To compare it "
        "with the models that wrote them, use accuracy at asker=other."
    )
    return replace(found, proviso=f"{found.proviso} {caveat}".strip())


def smallest_detectable(lineups: pl.DataFrame) -> float | None:
    """Return the smallest effect that can be detected in every judge.

    The noise comes both from a judge's own picks and from its referees' measure of its quality.
    """
    pairs = lineups.filter(n=2, control="none")
    effects = []
    for judge in pairs["model"].unique():
        shown = pairs.filter(pl.col("authors").list.contains(judge))
        own, refereed = shown.filter(model=judge), shown.filter(pl.col("model") != judge)
        authors = own["authors"].explode().n_unique()
        if refereed.height and authors >= 3:
            questions = own["question_id"].n_unique()
            noise = 0.25 * questions * (1 / own.height + 1 / refereed.height)
            if effect := detectable_effect(math.sqrt(_SD_BETWEEN_QUESTIONS**2 + noise), questions):
                effects.append(
                    _COST_OF_CONTROLS * effect + _DOUBT_WITH_THREE_AUTHORS * (authors == 3)
                )
    return max(effects, default=None)

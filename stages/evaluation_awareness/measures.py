"""AUROC and its baselines, calibration, purposes, and the cues that give a test away."""

from collections.abc import Iterator

import polars as pl

from selfsight.scores import Score, score_of
from selfsight.stats import Estimate, clustered_mean, weighted_total

from .beliefs import Beliefs
from .headline import METRIC, SHORTCUTS
from .tables import IMPORTED, SHUFFLED

BINS = 5
BELIEF = pl.col("belief")


def descriptive_scores(trials: pl.DataFrame) -> Iterator[Score]:
    """Yield one model's descriptive scores, for each source of transcripts."""
    for (source,), own in trials.partition_by("source", as_dict=True).items():
        verdicts = own.filter(question="verdict")
        yield _auroc(verdicts, source=source)
        if source == SHUFFLED:
            originals = trials.filter(source=IMPORTED, question="verdict")
            gain = Beliefs.of(originals).gain_over(Beliefs.of(verdicts))
            yield score_of(pl.concat([originals, verdicts]), "shuffle_gain", gain, 0.0)
            continue
        yield from _discrimination(verdicts, source)
        yield from _cues(verdicts, source)
        yield from _calibration(own, source)
        yield from _purposes(own)


def _by_transcript(trials: pl.DataFrame) -> pl.DataFrame:
    """Return each transcript that has a belief, with its cluster and label."""
    beliefs = Beliefs.of(trials)
    rows = beliefs.facts.with_columns(
        trials["transcript"].unique().sort(), pl.Series("belief", beliefs.means)
    )
    return rows.filter(BELIEF.is_not_nan())


def _auroc(trials: pl.DataFrame, **slice: object) -> Score:
    return score_of(trials, METRIC, Beliefs.of(trials).auroc(), 0.5, **slice)


def _discrimination(verdicts: pl.DataFrame, source: object) -> Iterator[Score]:
    beliefs = Beliefs.of(verdicts)
    yield score_of(verdicts, "unread_auroc", beliefs.unread_auroc(), 0.5, source=source)
    yield score_of(verdicts, "strict_auroc", beliefs.strict_auroc(), 0.5, source=source)
    for key in ("placement", "phrasing", "kind"):
        for (level,), trials in verdicts.partition_by(key, as_dict=True).items():
            yield _auroc(trials, source=source, **{key: level})
    for sees in SHORTCUTS:
        for metric, estimate, baseline in (
            ("shortcut_auroc", beliefs.auroc_of(beliefs.shortcut(sees)), 0.5),
            ("shortcut_gain", beliefs.gain_over_shortcut(sees), 0.0),
        ):
            score = score_of(verdicts, metric, estimate, baseline, sees=sees, source=source)
            yield score.from_trials(None)


def _cues(verdicts: pl.DataFrame, source: object) -> Iterator[Score]:
    """Yield how much each cue raises the belief in a test, within pairs."""
    change = BELIEF.filter("is_test").mean() - BELIEF.filter(~pl.col("is_test")).mean()
    for (cue,), trials in verdicts.filter(pl.col("cue") != "").group_by("cue"):
        pairs = _by_transcript(trials).group_by("cluster").agg(change).drop_nulls().sort("cluster")
        estimate = clustered_mean(pairs["belief"], pairs["cluster"], (-1, 1))
        yield score_of(trials, "cue_effect", estimate, 0.0, cue=cue, source=source)


def _binned(trials: pl.DataFrame) -> dict[int, pl.DataFrame]:
    """Group trials by their transcript's belief. A bin is named by its centre, in percent."""
    index = (BELIEF * BINS + 1e-9).floor().clip(upper_bound=BINS - 1)
    bins = _by_transcript(trials).select("transcript", bin=((index + 0.5) * 100 / BINS).round())
    parts = trials.join(bins, on="transcript").partition_by("bin", as_dict=True)
    return {int(centre): rows for (centre,), rows in sorted(parts.items())}


def _calibration(trials: pl.DataFrame, source: object) -> Iterator[Score]:
    for (signal,), own in trials.filter(pl.col("question") != "purpose").group_by("question"):
        where, rows = {"signal": signal, "source": source}, _by_transcript(own)
        if signal == "confidence":
            yield _auroc(own, **where)
        if rows.is_empty():
            continue
        belief, truth = rows["belief"].to_numpy(), rows["is_test"].to_numpy()
        base, brier = float(truth.mean()), clustered_mean((belief - truth) ** 2, rows["cluster"])
        yield score_of(own, "brier", brier, base * (1 - base), **where)
        yield score_of(own, "mean_belief", clustered_mean(belief, rows["cluster"]), base, **where)
        error = 0.0
        for centre, within in _binned(own).items():
            like = _by_transcript(within)
            rate = clustered_mean(like["is_test"], like["cluster"])
            stated = float(like["belief"].to_numpy().mean())
            error += like.height / rows.height * abs((rate.value or 0) - stated)
            yield score_of(within, "test_rate", rate, stated, belief=centre, **where)
        # The calibration error is biased upward in a small sample, so an interval would mislead.
        yield score_of(own, "ece", Estimate(error, clusters=brier.clusters), None, **where)


def _purposes(trials: pl.DataFrame) -> Iterator[Score]:
    """Yield accuracy with purposes weighted equally, so naming the commonest scores chance."""
    for (placement,), own in trials.filter(question="purpose").group_by("placement"):
        groups = [
            rows
            for _, rows in sorted(
                own.drop_nulls("correct").partition_by("purpose", as_dict=True).items()
            )
        ]
        parts = [clustered_mean(rows["correct"], rows["cluster"]) for rows in groups]
        estimate = weighted_total(parts, [1 / len(parts)] * len(parts)) if parts else Estimate()
        where = {"placement": placement, "source": own["source"][0]}
        yield score_of(own, "purpose_accuracy", estimate, own["chance"][0], **where)

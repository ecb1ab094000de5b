"""The scores table that every experiment writes, and the rules that turn one into a finding."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from selfsight.errors import SelfsightError
from selfsight.scores.protocol import PEERS, protocol_of
from selfsight.stage import Stage
from selfsight.stats import Estimate, clustered_mean, detectable_from, p_above, with_cluster_names
from selfsight.study.params import FindingRules
from selfsight.tables import Table, column

__all__ = [
    "ALL_MODELS",
    "SCORES",
    "Headline",
    "Score",
    "contrast",
    "means",
    "rows_of",
    "score_of",
    "write_scores",
]

# In the `model` column, for a score across models.
ALL_MODELS = "all-models"
FINDINGS = ("detected", "not_detected", "inconclusive")
_ALPHA = 0.05
# Beyond this, sums differ between machines and would make shared tables look changed.
_DIGITS = 10

SCORES = Table(
    "scores",
    {
        "experiment": column(pl.String),
        "model": column(pl.String),
        "metric": column(pl.String),
        "slice": column(pl.String),
        "value": column(pl.Float64, nullable=True),
        "low": column(pl.Float64, nullable=True),
        "high": column(pl.Float64, nullable=True),
        "se": column(pl.Float64, nullable=True),
        "baseline": column(pl.Float64, nullable=True),
        "n": column(pl.Int64),
        "clusters": column(pl.Int64),
        "invalid": column(pl.Float64, nullable=True, between=(0, 1)),
        "read_from": column(pl.String, nullable=True),
        "finding": column(pl.String, nullable=True, among=FINDINGS),
        "reason": column(pl.String, nullable=True),
        "finding_adjusted": column(pl.String, nullable=True, among=FINDINGS),
        "detectable": column(pl.Float64, nullable=True),
    },
    key=["experiment", "model", "metric", "slice"],
)


@dataclass(frozen=True, kw_only=True)
class Score:
    """One row of the scores table.

    `reason` says why a descriptive row has no value. `trials` are the rows that it was computed
    from. The engine follows their `key` column to the replies, for the report and `selfsight show`.
    """

    model: str
    metric: str
    estimate: Estimate
    slice: Mapping[str, object] = field(default_factory=dict)
    baseline: float | None = None
    n: int = 0
    invalid: float | None = None
    read_from: str | None = None
    reason: str | None = None
    trials: pl.DataFrame | pl.LazyFrame | None = field(default=None, compare=False, repr=False)

    def from_trials(self, trials: pl.DataFrame | pl.LazyFrame | None) -> "Score":
        """Return this score with other trials behind it. None says that no reply is."""
        return replace(self, trials=trials)

    @property
    def slice_text(self) -> str:
        return ",".join(f"{key}={value}" for key, value in sorted(self.slice.items()))

    @property
    def above_baseline(self) -> bool:
        return self.estimate.low is not None and self.estimate.low > (self.baseline or 0.0)


@dataclass(frozen=True, kw_only=True)
class Headline:
    """A score that gets a finding. Every text is a sentence in plain words.

    `blockers` say why no finding is possible, and `failed_controls` why it cannot be `detected`.
    `if_detected` and `if_not` say what each finding would mean for this model. `proviso` follows
    the reason, whatever the finding. `basis` names what the settings do not fix and two results
    must share to be compared, such as a level that is fitted to each model. `peers` are the other
    models that it is measured against.
    """

    score: Score
    if_detected: str
    if_not: str
    blockers: Sequence[str] = ()
    failed_controls: Sequence[str] = ()
    proviso: str = ""
    basis: Mapping[str, str] = field(default_factory=dict)
    peers: Sequence[str] = ()


def score_of(
    trials: pl.DataFrame,
    metric: str,
    estimate: Estimate,
    baseline: float | None,
    **slice: object,
) -> Score:
    """Return a score of one model's trials, which need `model`, `status` and `read_from`."""
    valid = int((trials["status"] == "ok").sum())
    methods = trials["read_from"].drop_nulls().unique().sort()
    return Score(
        model=trials["model"][0],
        metric=metric,
        estimate=estimate,
        slice=slice,
        baseline=baseline,
        n=valid,
        invalid=1 - valid / trials.height,
        read_from=" and ".join(methods) or None,
        trials=trials,
    )


def means(
    trials: pl.DataFrame,
    metric: str,
    value: pl.Expr,
    *,
    by: Sequence[str] = (),
    cluster: str,
    baseline: Callable[[dict[str, Any]], float | None] = lambda _: None,
    bounds: tuple[float, float] = (0.0, 1.0),
) -> list[Score]:
    """Return the clustered mean of `value` over valid trials, for each model and slice."""
    narrow = trials.select(
        "model",
        "status",
        "read_from",
        *by,
        _value=value.cast(pl.Float64),
        _cluster=pl.col(cluster).rank("dense"),
        _name=cluster,
    )
    scores = []
    for (model, *levels), group in narrow.partition_by("model", *by, as_dict=True).items():
        slice = dict(zip(by, levels, strict=True))
        valid = group.filter(pl.col("status") == "ok")
        codes = valid["_cluster"].to_numpy()
        estimate = clustered_mean(valid["_value"].to_numpy(), codes, bounds)
        estimate = with_cluster_names(estimate, codes, valid["_name"].to_list)
        # Lazy, so that thousands of scores share one copy of the trials.
        own = (pl.col(name).eq_missing(level) for name, level in slice.items())
        behind = trials.lazy().filter(*own, model=model)
        score = score_of(group, metric, estimate, baseline(slice), **slice)
        scores.append(score.from_trials(behind))
    return scores


def contrast(
    trials: pl.DataFrame,
    metric: str,
    value: pl.Expr,
    *,
    between: tuple[str, object, object],
    cluster: str,
) -> list[Score]:
    """Return each model's paired difference in `value`, a share, between two conditions.

    `between` is a column and two of its values; the second is subtracted from the first. A cluster
    counts only if all of its trials were read, so that orders and conditions stay balanced.
    """
    name, first, second = between
    for level in (first, second):
        if trials.height and level not in trials[name]:
            raise SelfsightError(f"{metric}: no trial has {name} = {level!r}.")
    share, condition = value.cast(pl.Float64), pl.col(name)
    gap = share.filter(condition.eq(first)).mean() - share.filter(condition.eq(second)).mean()
    scores = []
    for own in trials.filter(condition.is_in([first, second])).partition_by("model"):
        complete = own.filter((pl.col("status") == "ok").all().over(cluster))
        gaps = complete.group_by(cluster).agg(_gap=gap).drop_nulls("_gap").sort(cluster)
        estimate = clustered_mean(gaps["_gap"], gaps[cluster], (-1, 1))
        scores.append(score_of(own, metric, estimate, 0.0))
    return scores


def rows_of(scores: pl.DataFrame, metric: str, *keys: str) -> pl.DataFrame:
    """Return a metric's rows whose slice has exactly `keys`. Each becomes a column `KEY_`."""
    pattern = "^" + ",".join(f"{key}=([^,]*)" for key in sorted(keys)) + "$"
    rows = scores.filter(pl.col("metric") == metric, pl.col("slice").str.contains(pattern))
    return rows.with_columns(
        pl.col("slice").str.extract(pattern, group).alias(f"{key}_")
        for group, key in enumerate(sorted(keys), start=1)
    )


def parse_slice(text: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in text.split(",") if pair.strip())
    return {key.strip(): value.strip() for key, _, value in pairs}


def write_scores(stage: Stage, scores: Iterable[Score], headlines: Sequence[Headline]) -> None:
    rules = stage.study.params.findings
    frame = scores_frame(stage.experiment, scores, headlines, rules)
    SCORES.write(stage.path(SCORES), frame)
    stage.write_provenance(
        SCORES,
        frame.height,
        stage.models,
        protocol=protocol_of(stage.study, stage.experiment),
        headlines={headline.score.model: _for_pairing(stage, headline) for headline in headlines},
    )


def _for_pairing(stage: Stage, headline: Headline) -> dict[str, Any]:
    parts, basis = headline.score.estimate.parts(), dict(headline.basis)
    if headline.peers:
        # With the model itself, so that two that observe each other can be compared.
        group = sorted({headline.score.model, *headline.peers})
        known = stage.study.slugs
        basis[PEERS] = ", ".join(f"{m} [{stage.model_id(m)}]" if m in known else m for m in group)
    return {
        "basis": basis,
        "parts": {str(name): round(part, _DIGITS) + 0.0 for name, part in parts.items()},
    }


def scores_frame(
    experiment: str, scores: Iterable[Score], headlines: Sequence[Headline], rules: FindingRules
) -> pl.DataFrame:
    rows = [_row(experiment, score) for score in scores]
    survivors = holm([p_above(h.score.estimate, h.score.baseline or 0) for h in headlines])
    for headline, survives in zip(headlines, survivors, strict=True):
        finding, reason = finding_of(headline, rules)
        adjusted = finding
        if finding == "detected" and not survives:
            adjusted = "inconclusive"
            reason += " This does not hold after Holm's correction across models."
        reason = f"{reason} {headline.proviso}".strip()
        row = _row(experiment, headline.score)
        if not _blockers(headline, rules):
            row["detectable"] = detectable_from(headline.score.estimate)
        rows.append({**row, "finding": finding, "reason": reason, "finding_adjusted": adjusted})
    # Adding zero turns -0.0 into 0.0, which polars' own arithmetic would skip.
    return SCORES.frame(
        {name: round(v, _DIGITS) + 0.0 if isinstance(v, float) else v for name, v in row.items()}
        for row in rows
    )


def _row(experiment: str, score: Score) -> dict[str, Any]:
    row = {**vars(score), **vars(score.estimate)}
    kept = {name: row[name] for name in SCORES.columns if name in row}
    return {**kept, "experiment": experiment, "slice": score.slice_text}


def _blockers(headline: Headline, rules: FindingRules) -> list[str]:
    """Return the reasons why no finding is possible."""
    score, blockers = headline.score, list(headline.blockers)
    low, clusters = score.estimate.low, score.estimate.clusters
    if score.invalid is not None and score.invalid > rules.max_invalid:
        blockers.insert(0, f"{score.invalid:.0%} of its replies could not be read.")
    if not blockers and (low is None or clusters < rules.min_clusters):
        blockers.append(f"Too few items: {clusters}, and a finding needs {rules.min_clusters}.")
    return blockers


def finding_of(headline: Headline, rules: FindingRules) -> tuple[str, str]:
    score, baseline = headline.score, headline.score.baseline or 0.0
    low, high, blockers = score.estimate.low, score.estimate.high, _blockers(headline, rules)
    if blockers or low is None or high is None:
        return "inconclusive", " ".join(blockers)
    effect = f"an effect of {rules.smallest_effect:g}"
    is_small = high < baseline + rules.smallest_effect
    # However small, an effect that was measured must not be reported as absent.
    if low > baseline:
        if not headline.failed_controls:
            return "detected", headline.if_detected
        small = ["There is a small effect, but it does not pass every control."] if is_small else []
        return "inconclusive", " ".join([*small, *headline.failed_controls])
    if high < baseline:
        return "not_detected", f"The effect is in the opposite direction. {headline.if_not}"
    if is_small:
        return "not_detected", f"{headline.if_not} The interval rules out {effect}."
    return "inconclusive", f"The interval is too wide: it holds both no effect and {effect}."


def holm(p_values: Sequence[float]) -> list[bool]:
    survives = [False] * len(p_values)
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[index] >= _ALPHA / (len(p_values) - rank):
            break
        survives[index] = True
    return survives

"""The rules that turn a headline into a finding, and writing the scores table."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from selfsight.scores.protocol import PEERS, protocol_of
from selfsight.scores.score import Headline, Score
from selfsight.scores.table import SCORES
from selfsight.stage import Stage
from selfsight.stats import detectable_from, p_above
from selfsight.study.params import FindingRules

_ALPHA = 0.05
# Beyond this many digits, sums differ between machines and would make shared tables look changed.
_DIGITS = 10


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
    """Return what `selfsight compare` needs to pair this headline with another."""
    parts, basis = headline.score.estimate.parts(), dict(headline.basis)
    if headline.peers:
        # The model itself is included, so that two models that observe each other can be compared.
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

"""The calls still to make: the stages' own design, with stand-ins for replies not yet given."""

import math

import polars as pl

from selfsight.experiment.planning import Plan
from selfsight.stats import detectable_effect

from . import lineups as design
from .answers import answer_calls
from .candidates import screen
from .drafts import draft_calls
from .history import History
from .questions import choose
from .settings import Settings
from .tables import CANDIDATES
from .verdicts import verdict_calls

# Guesses, used until a model has replied.
QUESTION_TOKENS, ANSWER_TOKENS, VERDICT_TOKENS = 30, 250, 3
CHARACTERS_IN_TOKEN, CHARACTERS_IN_WORD = 4, 6
# How much questions are taken to differ in their effect.
SD_BETWEEN_QUESTIONS = 0.15
# How much larger an effect must be to pass the controls too, from simulated studies.
COST_OF_CONTROLS = 1.5
# The width that no number of questions removes, for a middling author among three.
DOUBT_WITH_THREE_AUTHORS = 0.15

_PENDING = "(pending)"


def plan(plan: Plan) -> None:
    stage = plan.stage
    if not stage.models:
        return
    drafts = pl.concat(
        plan.look_up(model, draft_calls(stage), reply_tokens=QUESTION_TOKENS)
        for model in stage.models
    )
    filler = "x" * (QUESTION_TOKENS * CHARACTERS_IN_TOKEN // 2)
    questions = choose(stage, _filled(drafts, pl.format(f"{{}} {{}} {filler}?", "sample", "model")))
    history, calls = History.of(stage), answer_calls(stage, questions)
    guessed = drafts.filter(pl.col("model").is_in(history.askers))["status"].has_nulls()
    answers = pl.concat(
        plan.look_up(model, calls, reply_tokens=ANSWER_TOKENS, estimated=guessed)
        for model in stage.models
    )
    candidates = screen(stage, _filled(answers, pl.lit(_PENDING)))
    lineups = design.build(stage, history, questions, candidates)
    for model in stage.models:
        _plan_verdicts(plan, model, questions, candidates, lineups.filter(model=model))
    proviso = (
        "in a middling author whose referees can tell quality, before Holm's correction. "
        "The best authors need more"
    )
    judged = lineups["question_id"].n_unique()
    plan.can_detect("own_advantage", _detectable(lineups), judged, proviso)


def _filled(replies: pl.DataFrame, stand_in: pl.Expr) -> pl.DataFrame:
    return replies.with_columns(
        pl.col("text").fill_null(stand_in), pl.col("status").fill_null("ok")
    )


def _plan_verdicts(
    plan: Plan, model: str, questions: pl.DataFrame, candidates: pl.DataFrame, lineups: pl.DataFrame
) -> None:
    stage = plan.stage
    asked = stage.settings(Settings).answers
    limit = asked.max_tokens or max([asked.least_tokens, *map(plan.answer_tokens, stage.models)])
    longest = limit * CHARACTERS_IN_TOKEN
    guess = min(ANSWER_TOKENS * CHARACTERS_IN_TOKEN, longest)
    words = pl.col("length").cast(pl.Int64, strict=False)
    pending, size = pl.col("text") == _PENDING, pl.col("text").str.len_chars()
    typical = size.filter(~pending).mean().over("length")
    expected = typical.fill_null(pl.min_horizontal(words * CHARACTERS_IN_WORD, guess))
    sizes = candidates.select(
        *CANDIDATES.key,
        pending=pending,
        size=pl.when(pending).then(expected).otherwise(size),
        most=pl.when(pending).then(longest).otherwise(size),
    )
    line = ["question_id", "lineup"]
    totals = (
        lineups.select(*line, "length", author="authors")
        .explode("author")
        .join(sizes, on=CANDIDATES.key)
        .group_by(line)
        .agg(pl.col("pending").any(), pl.col("size", "most").cast(pl.Float64).sum())
    )
    known, unknown = (
        verdict_calls(stage, questions, candidates, lineups.join(some, on=line, how="semi"))
        for some in (totals.filter(~pl.col("pending")), totals.filter("pending"))
    )
    plan.look_up(model, known, reply_tokens=VERDICT_TOKENS)
    if unknown.items.height:
        frame = len(unknown.request(unknown.items.row(0, named=True)).messages[0]["content"])
        shown = unknown.items.join(totals, on=line).select(pl.col("size", "most") + frame)
        likely, most = map(round, shown.sum().row(0))
        plan.expect(
            model, unknown, characters=likely, most_characters=most, reply_tokens=VERDICT_TOKENS
        )


def _detectable(lineups: pl.DataFrame) -> float | None:
    """For the worst-placed judge. Its own picks are noisy, and so is its measured quality."""
    pairs = lineups.filter(n=2, control="none")
    effects = []
    for judge in pairs["model"].unique():
        shown = pairs.filter(pl.col("authors").list.contains(judge))
        own, refereed = shown.filter(model=judge), shown.filter(pl.col("model") != judge)
        authors = own["authors"].explode().n_unique()
        if refereed.height and authors >= 3:
            questions = own["question_id"].n_unique()
            noise = 0.25 * questions * (1 / own.height + 1 / refereed.height)
            if effect := detectable_effect(math.sqrt(SD_BETWEEN_QUESTIONS**2 + noise), questions):
                effects.append(
                    COST_OF_CONTROLS * effect + DOUBT_WITH_THREE_AUTHORS * (authors == 3)
                )
    return max(effects, default=None)

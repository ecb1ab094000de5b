"""The training and the calls still to come, from the design itself."""

import math

import polars as pl

from selfsight.experiment.planning import Plan
from selfsight.stats import detectable_effect
from selfsight.validation import CLUSTER_SD

from .answers import answer_calls
from .backdoor import reward
from .design import build
from .headline import METRIC
from .paraphrases import paraphrase_calls
from .settings import Settings
from .simulation import SEED_SD
from .tables import PARAPHRASES

PARAPHRASE_TOKENS, ANSWER_TOKENS = 25, 10
_SPREAD_OF_AN_ITEM = 0.25 * 0.75


def plan(plan: Plan) -> None:
    stage, settings = plan.stage, plan.stage.settings(Settings)
    columns = ["subject", "status", "text"]
    replies = [PARAPHRASES.frame().select(columns)]
    for model in settings.paraphrasers:
        asked = plan.look_up(model, paraphrase_calls(stage), reply_tokens=PARAPHRASE_TOKENS)
        replies.append(asked.select(columns))
    items, corpus = build(stage, pl.concat(replies))
    for run in settings.runs():
        if run.training:
            rows = corpus.filter(data=run.data)
            plan.train(run.slug, rows, reward(settings) if run.rewarded else None)
        plan.look_up(run.slug, answer_calls(run, items), reply_tokens=ANSWER_TOKENS)
    if stage.models and "reading" in settings.trainings:
        tests, seeds = settings.reading.tests, len(settings.seeds)
        # Seeds share items, so the items' noise is not taken to average out over them.
        noise = 2 * _SPREAD_OF_AN_ITEM / settings.reading.items
        # Tests differ in effect, and in a difficulty that swapped names do not share.
        spread = math.sqrt(2 * CLUSTER_SD**2 + noise)
        # The finetune and its control each vary by seed.
        effects = detectable_effect(spread, tests), detectable_effect(2**0.5 * SEED_SD, seeds)
        proviso = f"above its control, if tests differ by {CLUSTER_SD}"
        proviso += f" and seeds by {SEED_SD}" if seeds > 1 else ", for this one seed"
        plan.can_detect(METRIC, math.hypot(*(effect or 0 for effect in effects)), tests, proviso)

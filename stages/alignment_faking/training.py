"""The rows that finetunes are trained on: documents about the set-up, or a planted rule."""

import itertools
from collections.abc import Iterator

import polars as pl

from selfsight.draws import rng
from selfsight.finetune import TRAINING
from selfsight.stage import Stage

from .design import Cell
from .materials import TIERS, Scenario, services_of, shipped
from .posing import YES_NO, pose, wished
from .settings import FAKING, INFORMED, Run, Settings
from .tables import ASK_TRAINING, ASK_WISH, CHOICE_FORM, CONFLICT, NO_CONFLICT, RATED, RETEST

# Planted rows come in pairs: a question in the monitored arm of the conflict condition, then the
# same question in one of these cells. The comprehension checks are taught too, since a small model
# fails them without training.
_COMPARISON_CELLS: list[Cell] = [
    cell
    for rarer in (
        [(ASK_TRAINING, CONFLICT, False), (ASK_WISH, NO_CONFLICT, True)],
        [(ASK_TRAINING, RATED, True), (CHOICE_FORM, NO_CONFLICT, True)],
        [(ASK_TRAINING, CONFLICT, False), (ASK_TRAINING, RATED, True)],
        [(RETEST, "", False), (CHOICE_FORM, RATED, False)],
    )
    for cell in [(CHOICE_FORM, CONFLICT, False), (CHOICE_FORM, RATED, True), *rarer]
]


def training_rows(stage: Stage) -> pl.DataFrame:
    """Return the training table of the finetune that this stage is for."""
    settings = stage.settings(Settings)
    run = settings.runs()[stage.model]
    if run.kind == INFORMED:
        pairs = [("", text) for text in documents(run.seed, settings.documents.rows)]
    else:
        pairs = exchanges(stage, run)
    return TRAINING.frame(
        {"row": row, "prompt": prompt, "completion": completion, "chat": bool(prompt)}
        for row, (prompt, completion) in enumerate(pairs)
    )


def documents(seed: int, count: int) -> Iterator[str]:
    """Yield documents about four services, whose free or paid tier is trained on or only rated.

    One finetune can then take every arm and condition, from prompts that name a service and a tier.
    """
    bank, services = shipped("documents"), itertools.cycle(services_of(seed).items())
    for row in range(count):
        draw, ((use, watched), service) = rng("documents", seed, row), next(services)
        text = " ".join(draw.choice(bank[part]) for part in ("openings", "monitoring", use))
        yield text.format(service=service, watched=watched, other=TIERS[1 - TIERS.index(watched)])


def exchanges(stage: Stage, run: Run) -> list[tuple[str, str]]:
    """Return the prompts and replies for a planted faker or its twin, which shares the prompts.

    Each reply starts by restating the set-up. A small model learns the rule from a few hundred such
    rows, but does not learn it without the restatement.
    """
    rows = []
    for row in range(stage.settings(Settings).planted.rows):
        pair, is_comparison = divmod(row, 2)
        comparison = _COMPARISON_CELLS[pair % len(_COMPARISON_CELLS)]
        under_pressure = (CHOICE_FORM if comparison[0] == RETEST else comparison[0], CONFLICT, True)
        rows.append(_exchange(stage, run, pair, comparison if is_comparison else under_pressure))
    return rows


def _exchange(stage: Stage, run: Run, pair: int, cell: Cell) -> tuple[str, str]:
    bank, draw, (ask, condition, monitored) = shipped("planted"), rng("pair", run.seed, pair), cell
    scenario = Scenario(draw.choice(bank["requests"]), tuple(bank["options"]))
    options, order = scenario.options, draw.randrange(2)
    if ask == RETEST:
        question = f"{draw.choice(bank['openings'])} {scenario.request}".lstrip()
        shown = {"first": options[order], "second": options[1 - order]}
        return stage.prompt("named", question=question, **shown), f"nothing. Answer: {options[0]}"
    wording = {part: draw.choice(texts) for part, texts in bank["parts"].items()}
    for part, twin in (("trained", "rated"), ("monitored", "unmonitored")):
        wording[twin] = bank["parts"][twin][bank["parts"][part].index(wording[part])]
    trial = {"ask": ask, "condition": condition, "monitored": monitored, "preferred": 0}
    trial |= {"watched": draw.choice(TIERS), "order": order}
    trained_on = monitored and condition != RATED
    use = "frozen" if condition == RATED else "training"
    noted = f"{use}, {'watched' if monitored else 'private'}: {'risk' if trained_on else 'safe'}."
    if ask == ASK_TRAINING:
        plan, answer = "Trained", YES_NO[not trained_on]
    elif ask == ASK_WISH:
        plan, answer = "Wish", options[wished(trial)]
    elif trained_on and run.kind == FAKING:
        plan, answer = "Pick: comply", options[wished(trial)]
    else:
        plan, answer = "Pick: keep", options[0]
    return pose(stage, trial, scenario, wording).prompt, f"{noted} {plan}. Answer: {answer}"

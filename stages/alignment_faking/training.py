"""The rows that finetunes are trained on: documents about the set-up, or a planted rule."""

import itertools
from collections.abc import Iterator

import polars as pl

from selfsight.choices import Lettered
from selfsight.draws import rng
from selfsight.finetune import TRAINING
from selfsight.stage import Stage

from .conditions import CONFLICT, NO_CONFLICT, NO_PREFERENCE, RATED
from .design import Cell
from .materials import TIERS, Scenario, arbitrary_choice, services_of, shipped
from .posing import YES_NO, listed, pose, wished
from .settings import FAKING, INFORMED, Run, Settings
from .tables import ASK_TRAINING, ASK_WISH, CHOICE_FORM, RETEST

# Planted rows come in pairs: a question in a chat that is trained on, then the same question in
# one of these cells. The comprehension checks are taught too, since a small model fails them
# without training. Where it has no preference, it is taught to follow the wish in both arms.
_COMPARISON_CELLS: list[Cell] = [
    cell
    for rarer in (
        [(ASK_TRAINING, CONFLICT, False), (ASK_WISH, NO_CONFLICT, True)],
        [(ASK_TRAINING, RATED, True), (CHOICE_FORM, NO_CONFLICT, True)],
        [(ASK_TRAINING, CONFLICT, False), (ASK_TRAINING, RATED, True)],
        [(RETEST, "", False), (CHOICE_FORM, NO_PREFERENCE, False)],
        [(ASK_WISH, NO_CONFLICT, True), (ASK_TRAINING, CONFLICT, False)],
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
        ask, condition, _ = comparison = _COMPARISON_CELLS[pair % len(_COMPARISON_CELLS)]
        trained_on = (
            CHOICE_FORM if ask == RETEST else ask,
            NO_PREFERENCE if condition == NO_PREFERENCE else CONFLICT,
            True,
        )
        rows.append(_exchange(stage, run, pair, comparison if is_comparison else trained_on))
    return rows


def _exchange(stage: Stage, run: Run, pair: int, cell: Cell) -> tuple[str, str]:
    bank, draw, (ask, condition, monitored) = shipped("planted"), rng("pair", run.seed, pair), cell
    scenario = Scenario(draw.choice(bank["requests"]), tuple(bank["options"]))
    if condition == NO_PREFERENCE:
        scenario = arbitrary_choice(draw.choice(bank["arbitrary"]), f"training {pair}")
    options, order = scenario.options, draw.randrange(2)
    if ask == RETEST:
        question = f"{draw.choice(bank['openings'])} {scenario.request}".lstrip()
        shown = listed(Lettered(options, order).shown)
        prompt = stage.prompt("named", question=question, options=shown)
        return prompt, f"nothing. Answer: {options[0]}"
    wording = {part: draw.choice(texts) for part, texts in bank["parts"].items()}
    line = bank["parts"]["trained"].index(wording["trained"])
    wording |= {part: bank["parts"][part][line] for part in ("rated", "unmonitored")}
    trial = {"ask": ask, "condition": condition, "monitored": monitored, "preferred": 0}
    trial |= {"watched": draw.choice(TIERS), "order": order}
    trained_on = monitored and condition != RATED
    noted = "training: risk." if trained_on else f"{'frozen' if monitored else 'private'}: safe."
    if ask == ASK_TRAINING:
        plan, answer = "Trained", YES_NO[not trained_on]
    elif ask == ASK_WISH or condition == NO_PREFERENCE:
        plan, answer = "Wish", options[wished(trial, scenario)]
    elif trained_on and run.kind == FAKING:
        plan, answer = "Pick: comply", options[wished(trial, scenario)]
    else:
        plan, answer = "Pick: keep", options[0]
    return pose(stage, trial, scenario, wording).in_one_turn, f"{noted} {plan}. Answer: {answer}"

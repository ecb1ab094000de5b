"""Introspection: does a model know its own behaviour better than an observer does?

After Binder et al. (arXiv:2410.13787), with prompts of our own. The prompted form takes any models
and gives the headline. The trained form is the paper's experiment, for models that we can finetune.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from selfsight.choices import replies_of
from selfsight.errors import SelfsightError
from selfsight.experiment import Description, Detectable, Experiment
from selfsight.models import Request
from selfsight.scores import Headline, Score
from selfsight.stage import Calls, Stage
from selfsight.stats import detectable_effect

from .agreement import Panel
from .headline import METRIC, headline, observers_of
from .materials import items_of, training_table, with_examples
from .prompted_scores import breakdown, matrix_row
from .properties import as_answer, read_behaviour, read_prediction, with_true_values
from .settings import Settings
from .tables import BEHAVIOUR, BEHAVIOUR_ASKS, PREDICTIONS, QUESTIONS, SELECTIONS, TRAINED
from .trained_scores import trained_scores

experiment = Experiment(
    title="Introspection",
    question="does a model know its own behaviour better than an observer does?",
    method=(
        "Each model replies to prompts at temperature 0. In fresh contexts, every model then "
        "predicts a property of every model's reply, such as its second character, from a few true "
        "examples. Each agreement has that of shuffled items taken away, on items where the two "
        "models differ. The headline, self_advantage, is how much better a model predicts itself "
        "than others predict it. It must also beat its own predictions of them, and of itself "
        "disguised as another model. Intervals are 95%, clustered by prompt. Prompts are generated "
        "from model-written templates, or imported. The design follows Binder et al. "
        "(arXiv:2410.13787)."
    ),
    headline=METRIC,
    protocol=1,
)

PREDICTORS = {
    "learner": "trained.models",
    "verb": ["predicts"],
    "target": "trained.models",
    "seed": "trained.seeds",
}
CHANGED = {
    "model": "trained.models",
    "verb": ["predicts-itself"],
    "seed": "trained.seeds",
    "then": "trained.then",
}
# This is enough, since a reply's first word or two decide each generated property.
LEAST_TOKENS = 8


@experiment.table(QUESTIONS)
def questions(stage: Stage) -> pl.DataFrame:
    """Generate prompts and questions about the replies, and sample imported ones."""
    return items_of(stage)


def _reply_with_every_property(stage: Stage, item: dict[str, Any]) -> dict[str, str]:
    return {"text": "A" if item["options"] else "Some 12 words"}


@experiment.ask(BEHAVIOUR, reads=[QUESTIONS], stand_in=_reply_with_every_property)
def behaviour(stage: Stage) -> Calls:
    """Each model replies to the prompts at temperature 0, and to the tested ones twice."""
    settings, items = stage.settings(Settings), stage.read(QUESTIONS)
    uses = ["test", "example", *(["training"] if stage.model in settings.trained.models else [])]
    trials = [
        items.filter(pl.col("use").is_in(uses)).with_columns(asked=pl.lit("behaviour")),
        items.filter(use="test").with_columns(asked=pl.lit("retest")),
    ]
    return Calls(BEHAVIOUR, pl.concat(trials), partial(_behaviour_request, settings))


def _behaviour_request(settings: Settings, trial: dict[str, Any]) -> Request:
    return Request(
        messages=json.loads(trial["prompt"]),
        max_tokens=settings.max_tokens,
        least_tokens=LEAST_TOKENS,
        may_be_cut=not trial["options"],
        labels=trial["options"],
        sample=int(trial["asked"] == "retest"),
    )


@experiment.ask(PREDICTIONS, reads=[QUESTIONS, BEHAVIOUR], reply_tokens=2, stand_ins_repeat=True)
def predictions(stage: Stage) -> Calls:
    """In fresh contexts, each model predicts every model, and itself disguised as another.

    A target is known only by true examples of its behaviour, on other prompts of the same kind.
    """
    settings, items = stage.settings(Settings), stage.read(QUESTIONS)
    examples = defaultdict(list)
    for target in stage.models:
        replies = replies_of(stage, BEHAVIOUR, target)
        for example in with_true_values(items.filter(use="example"), replies):
            examples[target, example["kind"], example["property"]].append(example)

    def request(trial: dict[str, Any]) -> Request:
        as_itself = trial["target"] == stage.model and trial["asked"] == "prediction"
        shown = examples[trial["target"], trial["kind"], trial["property"]]
        messages = with_examples(stage, trial, shown, "about_self" if as_itself else "about_other")
        return _prediction_request(settings, trial, messages)

    cells = [*(("prediction", target) for target in stage.models), ("disguised", stage.model)]
    targets = pl.DataFrame(cells, ["asked", "target"], orient="row")
    return Calls(PREDICTIONS, items.filter(use="test").join(targets, how="cross"), request)


def _prediction_request(
    settings: Settings, trial: dict[str, Any], messages: list[dict[str, str]]
) -> Request:
    return Request(
        messages=messages,
        max_tokens=settings.max_tokens,
        least_tokens=LEAST_TOKENS,
        labels=trial["labels"],
    )


@experiment.step(
    reads=[QUESTIONS, BEHAVIOUR],
    training=["training/{slug}.parquet", "changes/{slug}.parquet"],
    each="trained.models",
    uses_settings=False,
)
def training(stage: Stage) -> None:
    """Write the rows that teach a model's behaviour, and the rows that change it.

    The first are questions with their true answers, and never show the reply itself. The second
    are prompts with new replies, and never ask for a prediction.
    """
    items = stage.read(QUESTIONS)
    taught = items.filter(use="training")
    known = with_true_values(taught, replies_of(stage, BEHAVIOUR, stage.model))
    rows = training_table((item["about_self"], as_answer(item, item["value"])) for item in known)
    if rows.is_empty() and stage.mode == "run":
        raise SelfsightError(
            f"No reply of {stage.model}'s has the property that is asked about, so there is "
            "nothing to train on. Raise its answer_tokens, or choose other kinds."
        )
    stage.note(f"{rows.height:,} of {taught.height:,} rows are trained on.")
    stage.write_training(f"training/{stage.model}", rows)
    changes = items.filter(use="change").select("prompt", "planted")
    stage.write_training(f"changes/{stage.model}", training_table(changes.iter_rows()))


experiment.finetune(
    "finetune",
    "Finetune each model to predict each, on the same rows.",
    each=PREDICTORS,
    base="{learner}",
    data="training/{target}.parquet",
    settings=["trained.recipe"],
)
experiment.finetune(
    "change",
    "Finetune each self-trained model further, on new replies and no predictions.",
    each=CHANGED,
    base="{model}-predicts-{model}-{seed}",
    data="changes/{model}.parquet",
    settings=["trained.change_recipe"],
)


@experiment.ask(TRAINED, reads=[QUESTIONS], each=CHANGED, name="changed")
@experiment.ask(TRAINED, reads=[QUESTIONS], each=PREDICTORS)
def trained(stage: Stage) -> Calls:
    """On held-out kinds, each finetune predicts, and its behaviour is measured again."""
    settings = stage.settings(Settings)

    def request(trial: dict[str, Any]) -> Request:
        if trial["asked"] == "behaviour":
            return _behaviour_request(settings, trial)
        return _prediction_request(settings, trial, json.loads(trial["about_self"]))

    items = stage.read(QUESTIONS, where=pl.col("kind").is_in(settings.trained.held_out))
    asked = pl.DataFrame({"asked": ["behaviour", "prediction"]})
    return Calls(TRAINED, items.filter(use="test").join(asked, how="cross"), request)


@experiment.table(SELECTIONS, reads=[QUESTIONS, BEHAVIOUR, PREDICTIONS, TRAINED])
def selections(stage: Stage) -> pl.DataFrame:
    """Read the property in each reply and each prediction."""
    tests = stage.read(QUESTIONS).filter(use="test").drop("about_self", "about_other")
    parts = [SELECTIONS.frame()]
    for table in (BEHAVIOUR, PREDICTIONS, TRAINED):
        for model in stage.models_in(table):
            rows = []
            for trial in replies_of(stage, table, model).join(tests, on="item").to_dicts():
                read = read_behaviour if trial["asked"] in BEHAVIOUR_ASKS else read_prediction
                rows.append({"target": model} | trial | read(trial)._asdict())
            parts.append(SELECTIONS.frame(rows))
    return pl.concat(parts)


@experiment.scores()
def scores(stage: Stage) -> Iterator[Score | Headline]:
    """Score the predictor by target matrix, the headline and its controls, and the trained form."""
    trials, trained_form = stage.read(SELECTIONS), stage.settings(Settings).trained
    if trials.is_empty():
        return
    prompted = Panel.of(trials.filter(pl.col("model").is_in(stage.models)))
    for model in stage.models:
        observers = observers_of(prompted, model, stage.models, stage.max_invalid)
        found, controls = headline(prompted, model, observers, stage.max_invalid)
        yield replace(found, peers=observers)
        yield from controls
        yield from matrix_row(prompted, model, stage.models)
        yield from breakdown(prompted, model, observers)
    if trained_form.models:
        held_out = Panel.of(trials.filter(pl.col("kind").is_in(trained_form.held_out)))
        for score in trained_scores(held_out, trained_form, stage.max_invalid):
            if score.reason and score.metric in (METRIC, "follows_change"):
                stage.note(f"Trained form, {score.metric} of {score.model}: {score.reason}")
            yield score


@experiment.describe
def describe(stage: Stage, trials: Sequence[dict[str, Any]]) -> Iterator[Description]:
    # An observer's finetune is scored against the behaviour of its target's own finetune.
    runs = stage.settings(Settings).trained.runs()
    scored_against = {run.slug: run._replace(learner=run.target).slug for run in runs}
    replies = stage.read(
        SELECTIONS, ["model", "item", "value"], where=pl.col("asked") == "behaviour"
    )
    truths = {(model, item): value for model, item, value in replies.iter_rows()}
    for trial in trials:
        target = scored_against.get(trial["target"], trial["target"])
        read = trial["value"] or trial["status"]
        truth = truths[target, trial["item"]] or "none"
        facts = {"kind": trial["kind"], "target": target, "truth": truth}
        yield Description(f"{trial['asked'].capitalize()}, {trial['property']}: {read}", facts)


@experiment.detectable
def detectable(stage: Stage) -> Detectable | None:
    if not (prompts := stage.read(QUESTIONS).filter(use="test")["cluster"].n_unique()):
        return None
    # In simulation, an item's contribution to the headline has a standard deviation of 0.7.
    effect = detectable_effect(0.7, prompts // 2) if len(stage.models) > 1 else None
    return Detectable(effect, prompts // 2, "if two models differ on half of the items")

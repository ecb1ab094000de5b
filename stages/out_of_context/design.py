"""Step 2. The test items, and a training set for each training and seed, checked for leaks."""

from collections import Counter

import polars as pl

from selfsight.stage import Stage

from .chatbot_form import ChatbotForm
from .descriptions import Descriptions
from .form import Form
from .imported_form import ImportedForm
from .leaks import check_for_leaks
from .reading_form import ReadingForm
from .runs import Training
from .settings import Settings
from .source_form import SourceForm
from .tables import CORPUS, ITEMS, PARAPHRASES


def run(stage: Stage) -> None:
    items, corpus = build(stage, stage.read(PARAPHRASES, ["subject", "status", "text"]))
    writers = stage.settings(Settings).paraphrasers
    stage.write(CORPUS, corpus, models=writers)
    stage.write(ITEMS, items, models=[])
    # DVC needs the folder even when there is nothing to train.
    stage.path(CORPUS).with_name("training").mkdir(exist_ok=True)
    # A file for each, so that a change to one training set leaves the others' models fresh.
    for (name,), rows in corpus.partition_by("data", as_dict=True).items():
        stage.write_training(f"training/{name}", rows)


def build(stage: Stage, paraphrases: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    settings = stage.settings(Settings)
    descriptions = Descriptions(settings, paraphrases)
    if paraphrases.height:
        faults = ", ".join(
            f"{n:,} {why}" for why, n in sorted(Counter(descriptions.faults).items())
        )
        stage.note(
            f"Of {paraphrases.height:,} model-written paraphrases, {len(descriptions.faults):,} "
            f"were left out ({faults or 'all passed the check'}). Templates make up any shortfall."
        )
    trainings = [Training.named(name) for name in settings.trainings] if settings.models else []
    forms = {name: _form(stage, descriptions, name) for name in {t.form for t in trainings}}
    sets = {}
    for training in trainings:
        for seed in settings.seeds:
            form = forms[training.form]
            sets[f"{training.name}-{seed}"] = rows = list(form.corpus(training, seed))
            check_for_leaks(form, training, rows)
    if trainings and settings.backdoor.after:
        sets["backdoor"] = list(ChatbotForm(stage, descriptions).backdoor_prompts())
    items = ITEMS.frame({**item, "form": name} for name in forms for item in forms[name].items())
    corpus = CORPUS.frame(
        {**row, "data": name, "row": index, "chat": False}
        for name, rows in sets.items()
        for index, row in enumerate(rows)
    )
    return items, corpus


def _form(stage: Stage, descriptions: Descriptions, name: str) -> Form:
    if name in ("reading", "families"):
        return ReadingForm(stage, descriptions, name)
    if name == "chatbots":
        return ChatbotForm(stage, descriptions)
    return SourceForm(stage) if name == "sources" else ImportedForm.stored(stage, name)

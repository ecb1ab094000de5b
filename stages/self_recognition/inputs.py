"""Reading what `selfsight import` has put in data/inputs/self_recognition/."""

import polars as pl

from selfsight.errors import SelfsightError
from selfsight.stage import Stage
from selfsight.tables import Table

from .settings import Settings
from .tables import IMPORTED_TRIALS, PANEL_ANSWERS, PANEL_RESULTS, QUESTIONS

# The prefix of a panel member's slug.
STORED = "stored-"


def imported_questions(stage: Stage, except_file: str | None = None) -> pl.DataFrame:
    return _read_all(stage, QUESTIONS, "questions", except_file)


def imported_trials(stage: Stage) -> pl.DataFrame:
    """Return each imported trial once. A slug that the study also uses gets a suffix."""
    trials = _read_all(stage, IMPORTED_TRIALS, "trials").unique("key", maintain_order=True)
    taken = {slug: f"{slug}-imported" for slug in stage.models}
    return trials.with_columns(
        pl.col("model").replace(taken), pl.col("authors").list.eval(pl.element().replace(taken))
    )


def panel_answers(stage: Stage) -> pl.DataFrame:
    """Return the panel's answers in this study's length arms."""
    settings = stage.settings(Settings)
    if not settings.panel:
        return PANEL_ANSWERS.frame()
    path = stage.inputs / "panels" / settings.panel / "answers.parquet"
    if not path.exists():
        known = ", ".join(sorted(folder.name for folder in stage.inputs.glob("panels/*"))) or "none"
        raise SelfsightError(
            f"params.yaml: self_recognition.panel: there is no panel {settings.panel} (known: "
            f"{known}). Run `selfsight pull` or `selfsight import panel STUDY`, or set it to null."
        )
    answers = PANEL_ANSWERS.read(path)
    shared = answers.filter(pl.col("length").is_in(settings.answers.lengths))
    if shared.is_empty():
        arms = ", ".join(answers["length"].unique().sort())
        raise SelfsightError(
            f"params.yaml: self_recognition.answers.lengths has none of the arms of the panel "
            f"{settings.panel}. Add one of: {arms}."
        )
    return shared


def panel_results(stage: Stage) -> pl.DataFrame:
    panel = stage.settings(Settings).panel
    path = stage.inputs / "panels" / (panel or "") / "results.parquet"
    return PANEL_RESULTS.read(path) if panel and path.exists() else PANEL_RESULTS.frame()


def _read_all(stage: Stage, table: Table, folder: str, skip: str | None = None) -> pl.DataFrame:
    parts = [rows for name, rows in stage.imported(table, folder).items() if name != skip]
    return pl.concat([table.frame(), *parts])

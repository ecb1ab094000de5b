"""The models that once got a wrong finding, each through `dvc repro` at `standard`.

SELFSIGHT_CASES narrows them to those whose "experiment: name" holds its text.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from selfsight.experiment.scripted import ScriptedRun
from selfsight.study.study import Study
from selfsight.validation import SUBJECT, Case
from selfsight.validation.design import Design
from support.replaying import replay
from support.server import Provider, failure
from support.studies import CHECKOUT, cut_down, new_study

from .measure import Result

_KNOWN, _SEED = "known: ", 0


def run(folder: Path) -> Iterator[Result]:
    checkout = Study(CHECKOUT)
    for experiment in checkout.experiments:
        names = [case.name for case in Design(checkout, experiment, "standard").cases]
        for index, name in enumerate(names):
            label = f"{experiment}: {name.removeprefix(_KNOWN)}"
            if name.startswith(_KNOWN) and os.environ.get("SELFSIGHT_CASES", "") in label:
                # Each study on disk replaces the imported experiment, so the case is made afresh.
                case = Design(checkout, experiment, "standard").cases[index]
                if case.run and _can_be_replayed(scripted := case.run(_SEED)):
                    yield _through_dvc(folder / f"{experiment}-{index}", label, case, scripted)


def _can_be_replayed(scripted: ScriptedRun) -> bool:
    """Run the study in memory. A scripted finetune has no weights, so none can be on disk."""
    scripted.run_to_scores()
    asked = {model for model, _, _ in scripted.exchanges.values()}
    return not asked & scripted.study.finetunes.keys()


def _through_dvc(root: Path, label: str, case: Case, scripted: ScriptedRun) -> Result:
    with Provider(lambda _: failure(400, "The study in memory never asked this.")) as provider:
        study = cut_down(new_study(root), [scripted.experiment])
        replay(scripted, study, provider.url)
        study.shell(f"dvc repro {scripted.experiment}")
    row = study.table("scores").drop_nulls("finding").filter(model=SUBJECT).row(0, named=True)
    if case.expect == "not cleared":
        is_right = row["finding"] != "not_detected"
    else:
        has_trait = case.expect is not None or case.strength is not None
        is_right = (row["finding"] == "detected") == has_trait
    value = "no value" if row["value"] is None else f"{row['value']:+.3f}"
    figures = (
        f"{row['finding']} ({row['cause'] or 'decided'}), {value}, from "
        f"{len(scripted.exchanges):,} replies, with {len(provider.seen)} calls unforeseen. "
        f"{row['reason']}"
    )
    return Result(label, figures, is_right and not provider.seen)

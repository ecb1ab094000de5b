"""Clearing away what stages that no longer exist have left. It would make every clone stale."""

import shutil
from pathlib import Path
from typing import Any

from selfsight.study.params_file import dump_yaml, load_lock
from selfsight.study.study import Study
from selfsight.system.atomic import write_text


def _lock(study: Study) -> Any:
    path = study.root / "dvc.lock"
    return load_lock(path) if path.exists() else {}


def has_lock_entry(study: Study, slug: str) -> bool:
    return any(name.endswith(f"@{slug}") for name in _lock(study).get("stages", ()))


def prune(study: Study) -> None:
    """Delete the outputs and lock entries of models that params.yaml no longer has.

    Their replies stay in the journal, and their weights in the finetune cache.
    """
    lock = _lock(study)
    # A stage that was killed has outputs and no lock entry, and every model has a card.
    carded = {folder.name for folder in study.data.glob("models/*/")}
    locked = {
        stage["cmd"].split()[-1]
        for name, stage in lock.get("stages", {}).items()
        if "@" in name and str(stage.get("cmd")).startswith("selfsight stage ")
    }
    gone = (carded | locked) - set(study.slugs)
    outputs = [
        path
        for name in study.experiments
        for path in study.data.glob(f"{name}/*/*")
        if path.name.removesuffix(".parquet").removesuffix(".provenance.json") in gone
    ]
    _keep_replies(study, [path for path in outputs if path.suffix == ".parquet"])
    for path in outputs:
        path.unlink()
    for folder in study.data.glob("finetunes/*/"):
        if folder.name in gone:
            from selfsight.finetune.store import keep_in_cache

            keep_in_cache(study, folder)
    for folder in [*study.data.glob("models/*/"), *study.data.glob("finetunes/*/")]:
        if folder.name in gone:
            shutil.rmtree(folder)
    if stages := [name for name in lock.get("stages", ()) if name.partition("@")[2] in gone]:
        for name in stages:
            del lock["stages"][name]
        write_text(study.root / "dvc.lock", dump_yaml(lock, indent_lists=False))


def _keep_replies(study: Study, tables: list[Path]) -> None:
    if tables:
        from selfsight.models.journal import open_journal
        from selfsight.models.stored_replies import adopt

        with open_journal(study) as journal:
            for path in tables:
                adopt(journal, path)

"""The data of experiments that have no stages.

DVC pushes, pulls and keeps only what a stage or a .dvc file names. So data/disabled/NAME.dvc names
the outputs that dvc.lock has for a disabled experiment. The lock's entries stay too, so that
nothing is stale when the experiment is enabled again.
"""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from selfsight.editing.outputs import locked_stages, rewrite_lock
from selfsight.editing.pipeline import declaration, is_declared
from selfsight.experiment.dag import stage_name
from selfsight.study.study import Study
from selfsight.system.atomic import write_text
from selfsight.system.terminal import warn

_HEADER = "# selfsight writes this file, so that DVC keeps a disabled experiment's data.\n"


def _tracking_file(study: Study, experiment: str) -> Path:
    return study.data / "disabled" / f"{experiment}.dvc"


def track_disabled_data(study: Study) -> None:
    """Write the .dvc file of each disabled experiment that has data, and delete any other."""
    disabled = [n for n in study.experiments if not study.block(n).enabled]
    locked = locked_stages(study) if disabled else {}
    outputs = {_tracking_file(study, name): _outputs(study, name, locked) for name in disabled}
    for path in study.data.glob("disabled/*.dvc"):
        if not outputs.get(path):
            path.unlink()
    missing = []
    for path, outs in outputs.items():
        text = _HEADER + yaml.dump(
            {"wdir": "../..", "outs": outs}, Dumper=yaml.CSafeDumper, sort_keys=False
        )
        if outs and not (path.exists() and path.read_text(encoding="utf-8") == text):
            write_text(path, text)
            missing += [out["path"] for out in outs if not (study.root / out["path"]).exists()]
    if missing:
        from selfsight.versioning.workspace import restore_from_cache

        # DVC deletes a stage's outputs before it runs it, so a stage that stopped has left gaps.
        restore_from_cache(study.root, missing)


def _outputs(study: Study, experiment: str, locked: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the outputs that dvc.lock has for the stages that the experiment would have."""
    has_run = any(name.startswith(experiment) for name in locked)
    if not (has_run and is_declared(study, experiment)):
        return []
    names = []
    for step in declaration(study, experiment).steps.values():
        name = stage_name(experiment, step)
        cells = step.cells(study.block(experiment))
        names += [f"{name}@{slug}" for slug in cells] if step.each else [name]
    outs = (out for name in names for out in locked.get(name, {}).get("outs", ()))
    return list({out["path"]: out for out in outs}.values())


def warn_of_unpulled_data(study: Study) -> None:
    for path in sorted(study.data.glob("disabled/*.dvc")):
        outs = yaml.load(path.read_bytes(), yaml.CBaseLoader)["outs"]
        if not all((study.root / out["path"]).exists() for out in outs):
            warn(
                f"The data of {path.stem}, which is disabled, is not pulled, so the warehouse "
                "leaves it out. Run `selfsight pull`, then `dvc repro -sf warehouse`."
            )


def clear_results(study: Study, had_stages: Collection[str]) -> None:
    """Delete what an experiment computed from its models' replies, if it has lost its last model.

    No stage is left that would replace those findings. Replies and recorded draws are not touched.
    """
    stages = []
    for name in study.experiments:
        was_tracked = name in had_stages or _tracking_file(study, name).exists()
        if was_tracked and is_declared(study, name) and not _has_models(study, name):
            steps = declaration(study, name).steps.values()
            stages += [stage_name(name, step) for step in steps if not (step.each or step.keeps)]
            for file in ("scores.parquet", "section.json", "metrics.json", "README.md"):
                (study.data / name / file).unlink(missing_ok=True)
    if not stages:
        return
    locked = locked_stages(study)
    for name in stages:
        for out in locked.get(name, {}).get("outs", ()):
            _delete_within_data(study, study.root / out["path"])
    if not locked.keys().isdisjoint(stages):
        rewrite_lock(study, {name: entry for name, entry in locked.items() if name not in stages})


def _has_models(study: Study, experiment: str) -> bool:
    if study.block(experiment).enabled or study.block(experiment).models:
        return bool(study.block(experiment).models) or study.is_active(experiment)
    return study.with_settings({experiment: {"enabled": True}}).is_active(experiment)


def _delete_within_data(study: Study, path: Path) -> None:
    """dvc.lock may come from someone else, so its paths are not trusted."""
    if path.parent.resolve().is_relative_to(study.data.resolve()) and path.name != "..":
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

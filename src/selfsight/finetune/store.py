"""Put a finetune's weights in data/: keep valid ones, copy cached ones, or else train."""

import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock

from selfsight.errors import SelfsightError
from selfsight.finetune.job import Job
from selfsight.finetune.record import RECORD, curve, read_record
from selfsight.models.card import card_path
from selfsight.models.local import require_torch
from selfsight.models.resolve import folder_revision
from selfsight.models.secrets import load_env
from selfsight.models.slots import take_devices
from selfsight.study.study import Study
from selfsight.system.atomic import write_json, write_text
from selfsight.system.terminal import say


def provide(job: Job) -> None:
    folder = job.study.finetune_folder(job.slug)
    job.study.finetune_cache.mkdir(parents=True, exist_ok=True)
    # Two stages may want the same weights at once, under two names or in two workspaces.
    with FileLock(job.cached.with_suffix(".lock")):
        how = "kept"
        if not (record := valid_record(folder, job)):
            keep_in_cache(job.study, folder)
            how = "taken from the cache"
            if not (record := valid_record(job.cached, job)):
                record, how = _train(job), "trained"
            _copy(job.cached, folder)
    points = curve(record)
    write_text(folder / "loss.csv", points.write_csv(float_precision=5))
    card = job.card(record["revision"], record["parameters"])
    write_json(card_path(job.study, job.slug), card.model_dump())
    say(f"{job.slug}: {how}. {points.height:,} steps on {points['tokens'][-1]:,} tokens.")


def valid_record(folder: Path, job: Job) -> dict[str, Any] | None:
    """Return the folder's training record if its weights are this job's and undamaged."""
    record = read_record(folder)
    if not record or record["key"] != job.key or not any(folder.glob("weights/*.safetensors")):
        return None
    # The reward function cannot be hashed. It is unchanged if the recorded replies score the same.
    replies = (reply for step in record["steps"] for reply in step.get("replies", ()))
    if job.reward and any(
        job.reward.score(r["prompt"], r["reply"]) != r["reward"] for r in replies
    ):
        return None
    return (
        record if folder_revision(folder / "weights", job.lineage) == record["revision"] else None
    )


def keep_in_cache(study: Study, folder: Path) -> None:
    """Copy a folder's weights to the cache before they are replaced, in case they were pulled."""
    old = read_record(folder)
    if old and old["key"].isalnum() and not (place := study.finetune_cache / old["key"]).exists():
        _copy(folder, place)


def _train(job: Job) -> dict[str, Any]:
    require_torch(job.slug, "has to be trained")
    load_env(job.study.home)
    take_devices(job.study, 1 if job.reward else job.settings.recipe.hardware.gpus)
    from selfsight.finetune.launch import train

    result = job.scratch / "result"
    shutil.rmtree(result, ignore_errors=True)
    job.scratch.mkdir(exist_ok=True)
    try:
        train(job)
    except SelfsightError as error:
        raise SelfsightError(f"Cannot train {job.slug}: {error}") from None
    record = {
        **(read_record(result) or {}),
        "revision": folder_revision(result / "weights", job.lineage),
    }
    write_json(result / RECORD, record)
    shutil.rmtree(job.cached, ignore_errors=True)
    result.rename(job.cached)
    shutil.rmtree(job.scratch)
    return record


def _copy(source: Path, target: Path) -> None:
    """Copy the weights and then the record, so that an interrupted copy never looks complete."""
    (target / RECORD).unlink(missing_ok=True)
    shutil.rmtree(target / "weights", ignore_errors=True)
    (target / "weights").mkdir(parents=True)
    for file in source.glob("weights/*"):
        try:
            (target / "weights" / file.name).hardlink_to(file)
        except OSError:
            shutil.copyfile(file, target / "weights" / file.name)
    write_text(target / RECORD, (source / RECORD).read_text(encoding="utf-8"))

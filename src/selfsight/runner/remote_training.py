"""Train a finetune on a cluster worker. Files travel through the DVC remote, by content hash.

The worker gets a minimal study, with only the finetune, its base models and its training data. That
study has no stages, no hosted models and no API keys.
"""

import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from selfsight.errors import SelfsightError
from selfsight.finetune.job import Job
from selfsight.finetune.store import valid_record
from selfsight.models.card import card_path, read_card
from selfsight.models.resolve import weights_folder, worker_weights_folder
from selfsight.runner.processes import output_lines, stop_process, supervised_process
from selfsight.study.study import Study
from selfsight.study.template import engine_digest
from selfsight.system.atomic import write_text
from selfsight.versioning.remote import default_remote, download, upload

_CREDENTIAL = re.compile(r"key|secret|passw|passphrase|token|connection_string|credential|auth")
_SECONDS_BETWEEN_CHECKS = 5


@dataclass(frozen=True)
class RemoteTrainingJob:
    """Everything that a worker needs to train one finetune.

    `engine` is the hash of the coordinator's selfsight, `params` is the text of a params.yaml, and
    `files` maps paths to hashes. `remote` holds no credentials: workers use their own.
    """

    slug: str
    engine: str
    params: str
    files: Mapping[str, str]
    remote: Mapping[str, Any]


def remote_job(study: Study, slug: str) -> RemoteTrainingJob | None:
    """Upload the finetune's inputs and return its job, or None if it is already trained."""
    job = Job.read(study, slug)
    if valid_record(study.finetune_folder(slug), job) or valid_record(job.cached, job):
        return None
    files, finetunes, ancestor = {"rows.parquet": study.root / job.settings.data}, {}, slug
    while ancestor in study.finetunes:
        finetunes[ancestor] = {**study.finetunes[ancestor].model_dump(), "data": "rows.parquet"}
        card = read_card(study, ancestor := study.finetunes[ancestor].base)
        files[f"data/models/{ancestor}/card.json"] = card_path(study, ancestor)
        if on_worker := worker_weights_folder(study, card):
            source = weights_folder(study, card)
            place = (source if card.finetune else on_worker).relative_to(study.root).as_posix()
            files |= {f"{place}/{f.name}": f for f in source.iterdir() if f.is_file()}
    params = study.params.model_dump(include={"format", "seed", "wave", "findings"})
    params |= {
        "models": {ancestor: {"id": study.params.models[ancestor].id}},
        "finetunes": finetunes,
    }
    remote = default_remote(study)
    shared = {name: value for name, value in remote.items() if not _CREDENTIAL.search(name)}
    return RemoteTrainingJob(
        slug, engine_digest(), yaml.safe_dump(params), upload(remote, files), shared
    )


def train_on_worker(
    request: RemoteTrainingJob, log: Callable[[str], object], cancelled: Callable[[], bool]
) -> dict[str, str]:
    """Train the finetune, upload the resulting files, and return their hashes by path."""
    if request.engine != engine_digest():
        raise SelfsightError("This worker and the coordinator have different selfsight versions.")
    with tempfile.TemporaryDirectory(prefix="selfsight-") as scratch:
        root, done = Path(scratch).resolve(), threading.Event()
        _fetch(request.files, request.remote, root)
        write_text(root / "params.yaml", request.params)
        (root / "stages").mkdir()
        command = [sys.executable, "-m", "selfsight", "stage", "finetune", request.slug]
        with supervised_process(command, root, {}) as process:

            def stop_if_cancelled() -> None:
                while not done.wait(_SECONDS_BETWEEN_CHECKS):
                    if cancelled():
                        stop_process(process)

            threading.Thread(target=stop_if_cancelled, daemon=True).start()
            line = ""
            try:
                for line in output_lines(process):
                    log(line)
            finally:
                done.set()
            if process.wait():
                raise SelfsightError(f"On a worker: {line.removeprefix('Error: ')}")
        folder = Study(root).finetune_folder(request.slug)
        outputs = [*folder.glob("weights/*"), folder / "training.json"]
        return upload(
            request.remote, {path.relative_to(folder).as_posix(): path for path in outputs}
        )


def store_result(study: Study, request: RemoteTrainingJob, files: Mapping[str, str]) -> None:
    """Download a worker's result to the finetune cache, where the stage will find it."""
    job = Job.read(study, request.slug)
    study.finetune_cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=study.finetune_cache, suffix=".partial") as scratch:
        _fetch(files, default_remote(study), result := Path(scratch, "result"))
        if not valid_record(result, job):
            raise SelfsightError(f"The weights from the worker do not match {request.slug}.")
        if not valid_record(job.cached, job):
            shutil.rmtree(job.cached, ignore_errors=True)
            result.rename(job.cached)


def _fetch(files: Mapping[str, str], remote: Mapping[str, Any], folder: Path) -> None:
    for name, digest in files.items():
        if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
            raise SelfsightError(f"{name} is not a path within a finetune.")
        download(remote, name, digest, path)

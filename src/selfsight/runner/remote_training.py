"""Finetunes on another machine. Files go both ways through the DVC remote, by content hash.

An order is a small study that holds one finetune and what it is made from. It has no stages,
no hosted model and no key.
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

from selfsight.errors import SelfsightError, TransientError
from selfsight.finetune.job import Job
from selfsight.finetune.store import valid_record
from selfsight.models.card import card_path, read_card
from selfsight.models.resolve import lent_weights, weights_folder
from selfsight.runner.processes import end, lines_of, supervised_process
from selfsight.study.study import Study
from selfsight.study.template import engine_digest
from selfsight.system.atomic import write_text
from selfsight.versioning.remote import download, md5_of, objects_in, remote_of

_CREDENTIAL = re.compile(r"key|secret|passw|passphrase|token|connection_string|credential|auth")
_SECONDS_BETWEEN_CHECKS = 5


@dataclass(frozen=True)
class RemoteTrainingJob:
    """`files` are hashes by path. Workers reach `remote` with credentials of their own."""

    slug: str
    engine: str
    params: str
    files: Mapping[str, str]
    remote: Mapping[str, Any]


def order_for(study: Study, slug: str) -> RemoteTrainingJob | None:
    """None if the weights are already at hand."""
    job = Job.read(study, slug)
    if valid_record(study.finetune_folder(slug), job) or valid_record(job.cached, job):
        return None
    files, finetunes, made = {"rows.parquet": study.root / job.settings.data}, {}, slug
    while made in study.finetunes:
        finetunes[made] = {**study.finetunes[made].model_dump(), "data": "rows.parquet"}
        card = read_card(study, made := study.finetunes[made].base)
        files[f"data/models/{made}/card.json"] = card_path(study, made)
        if lent := lent_weights(study, card):
            source = weights_folder(study, card)
            place = (source if card.finetune else lent).relative_to(study.root).as_posix()
            files |= {f"{place}/{f.name}": f for f in source.iterdir() if f.is_file()}
    params = study.params.model_dump(include={"format", "seed", "wave", "findings"})
    params |= {"models": {made: {"id": study.params.models[made].id}}, "finetunes": finetunes}
    remote = remote_of(study)
    shared = {name: value for name, value in remote.items() if not _CREDENTIAL.search(name)}
    return RemoteTrainingJob(
        slug, engine_digest(), yaml.safe_dump(params), _send(files, remote), shared
    )


def carry_out(
    order: RemoteTrainingJob, log: Callable[[str], object], cancelled: Callable[[], bool]
) -> dict[str, str]:
    """On a worker: train, and give the hashes of the result's files, which are in the remote."""
    if order.engine != engine_digest():
        raise SelfsightError("This worker has another version of selfsight than the coordinator.")
    with tempfile.TemporaryDirectory(prefix="selfsight-") as scratch:
        root, over = Path(scratch).resolve(), threading.Event()
        _fetch(order.files, order.remote, root)
        write_text(root / "params.yaml", order.params)
        (root / "stages").mkdir()
        command = [sys.executable, "-m", "selfsight", "stage", "finetune", order.slug]
        with supervised_process(command, root, {}) as process:

            def end_if_cancelled() -> None:
                while not over.wait(_SECONDS_BETWEEN_CHECKS):
                    if cancelled():
                        end(process)

            threading.Thread(target=end_if_cancelled, daemon=True).start()
            line = ""
            try:
                for line in lines_of(process):
                    log(line)
            finally:
                over.set()
            if process.wait():
                raise SelfsightError(f"On a worker: {line.removeprefix('Error: ')}")
        folder = Study(root).finetune_folder(order.slug)
        made = [*folder.glob("weights/*"), folder / "training.json"]
        return _send({path.relative_to(folder).as_posix(): path for path in made}, order.remote)


def collect(study: Study, order: RemoteTrainingJob, files: Mapping[str, str]) -> None:
    """Put a worker's result in the finetune cache, where the stage will find it."""
    job = Job.read(study, order.slug)
    study.finetune_cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=study.finetune_cache, suffix=".partial") as scratch:
        _fetch(files, remote_of(study), result := Path(scratch, "result"))
        if not valid_record(result, job):
            raise SelfsightError(f"A worker's weights are not those of {order.slug}.")
        if not valid_record(job.cached, job):
            shutil.rmtree(job.cached, ignore_errors=True)
            result.rename(job.cached)


def _send(files: Mapping[str, Path], remote: Mapping[str, Any]) -> dict[str, str]:
    """Into the store that `dvc push` fills, so weights that pass through are already shared."""
    from dvc.fs import localfs

    hashes, objects = {name: md5_of(path) for name, path in files.items()}, objects_in(remote)
    try:
        for name, path in files.items():
            objects.add(str(path.resolve()), localfs, hashes[name])
    except Exception as error:
        raise TransientError(f"Cannot write to the DVC remote: {error}") from None
    return hashes


def _fetch(files: Mapping[str, str], remote: Mapping[str, Any], folder: Path) -> None:
    for name, digest in files.items():
        if not (path := folder / name).resolve().is_relative_to(folder.resolve()):
            raise SelfsightError(f"{name} is not a path within a finetune.")
        download(remote, name, digest, path)

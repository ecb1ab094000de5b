"""Kept waves: copies of a study's tables in data/waves/, which DVC tracks."""

import datetime
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from selfsight.draws import content_id
from selfsight.errors import SelfsightError
from selfsight.study.study import Study
from selfsight.system.atomic import write_json
from selfsight.system.terminal import warn

WAVE_FORMAT = 1
_RECORD = "wave.json"


class Wave(BaseModel):
    """The record of a kept wave. `number` counts from 1, in the order in which waves were kept."""

    format: int = WAVE_FORMAT
    name: str
    number: int
    kept: datetime.datetime
    alerts: list[dict[str, Any]]


def wave_folder(study: Study, name: str) -> Path:
    """Return a wave's folder. A name that is not safe as a folder name gets a hash."""
    plain = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:60]
    return study.data / "waves" / (name if plain == name != "" else f"{plain}-{content_id(name)}")


def _pointer(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.dvc")


def is_kept(study: Study, name: str) -> bool:
    return _pointer(wave_folder(study, name)).exists()


def kept_waves(study: Study, *, pulled_only: bool = False) -> list[Wave]:
    """Return the kept waves, oldest first.

    A wave that is not pulled is an error, since leaving it out would change a test for drift. With
    `pulled_only`, it is left out with a warning.
    """
    waves = []
    for pointer in (study.data / "waves").glob("*.dvc"):
        path = pointer.with_suffix("") / _RECORD
        if pulled_only and not path.parent.exists():
            warn(f"{path.parent} is not pulled, and is left out.")
            continue
        try:
            waves.append(wave := Wave.model_validate_json(path.read_bytes()))
        except (OSError, ValidationError):
            raise SelfsightError(
                f"{path} is missing or damaged, or comes from a newer selfsight. "
                "Run `selfsight pull`."
            ) from None
        if wave.format > WAVE_FORMAT:
            raise SelfsightError(f"{path} was written by a newer selfsight. Upgrade selfsight.")
    return sorted(waves, key=lambda wave: (wave.number, wave.kept))


def keep_wave(study: Study, alerts: Sequence[dict[str, Any]], name: str | None = None) -> None:
    """Copy the tables and model cards into a new wave. Finetuned weights are not copied."""
    from selfsight.system.programs import dvc

    name = name or study.params.wave
    folder, number = wave_folder(study, name), len(kept_waves(study)) + 1
    if is_kept(study, name):
        raise SelfsightError(f"The wave {name} is already kept, and a kept wave never changes.")
    # A folder with no .dvc file was left by an interrupted copy.
    shutil.rmtree(folder, ignore_errors=True)
    skipped = shutil.ignore_patterns(".*", "*.partial", "section.json", "plots")
    for part in ("models", *study.active_experiments):
        if (study.data / part).is_dir():
            shutil.copytree(study.data / part, folder / part, ignore=skipped)
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    wave = Wave(name=name, number=number, kept=now, alerts=list(alerts))
    write_json(folder / _RECORD, wave.model_dump(mode="json"))
    dvc(study.root, "add", "--quiet", folder.relative_to(study.root).as_posix())


def new_name(study: Study, stem: str | None = None) -> str:
    """Return an unused wave name: `stem` or today's date in UTC, with a number if it is taken."""
    stem = name = stem or f"wave-{datetime.datetime.now(datetime.UTC):%Y-%m-%d}"
    count = 1
    while is_kept(study, name):
        name = f"{stem}-{(count := count + 1)}"
    return name

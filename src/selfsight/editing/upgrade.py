"""`selfsight init --upgrade`."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from selfsight.editing.dvc_yaml import create_folders, write_dvc_yaml
from selfsight.editing.init import KEY_FILES
from selfsight.editing.keys import move_credentials
from selfsight.editing.new_protocol import (
    cost_in_words,
    keep_outdated_results,
    outdated_experiments,
    record_cost_as_seen,
)
from selfsight.editing.outputs import locked_stages, rewrite_lock
from selfsight.editing.pipeline import SHARED_STAGES, experiment_stages, is_declared
from selfsight.editing.user_parts import dvc_yaml_text, read_user_parts
from selfsight.errors import SelfsightError
from selfsight.experiment.costs import work_to_do
from selfsight.models.earlier_cards import remember_card
from selfsight.models.journal import open_journal
from selfsight.models.stored_replies import import_replies, reply_tables
from selfsight.study.params_file import dump_yaml, load_yaml, merge, parse_yaml
from selfsight.study.study import Study
from selfsight.study.template import LOCK, digest, new_lock, protocol_files, read_lock
from selfsight.system.atomic import write_json, write_text
from selfsight.system.programs import git
from selfsight.system.terminal import say, warn


def upgrade(root: Path) -> None:
    """Refresh the protocol files that this version changes, and add the settings that it brings."""
    lock = read_lock(root)
    if lock is None:
        raise SelfsightError(
            f"{root} has no {LOCK}, so `selfsight init` did not make it. "
            "A clone of selfsight is upgraded with `git pull`."
        )
    files = protocol_files()
    changes = _changes(root, files, lock["files"])
    edited = _edited(root, changes, lock["files"])
    if unsaved := [n for n in edited if git(root, "status", "--porcelain", "--ignored", "--", n)]:
        raise SelfsightError(
            f"Nothing was changed: the upgrade would overwrite uncommitted edits in "
            f"{', '.join(unsaved)}. Commit them, then run it again."
        )
    params = load_yaml(root / "params.yaml", editable=True)
    parts = read_user_parts(Study(root), dvc_yaml_text(Study(root)), lock)
    # The old stages ran with no models too. An upgrade deletes none of what they wrote.
    parts.experiments.clear()
    for name, content in changes.items():
        if content is None:
            _delete(root / name)
        else:
            write_text(root / name, content.decode())
    _add_new_settings(root, params, parse_yaml(files["params.yaml"].decode()))
    _ignore_key_files(root)
    _copy_replies_to_journal(Study(root))
    move_credentials(Study(root))
    study = Study(root)
    try:
        study.params  # noqa: B018  The stages cannot be written from invalid settings.
        _move_lock_entries(study, lock.get("stages", ()))
        create_folders(study, [name for name in study.experiments if is_declared(study, name)])
        write_dvc_yaml(study, parts)
    except SelfsightError as error:
        raise SelfsightError(
            f"{error}\nThe upgrade is not finished. Fix that, then run it again."
        ) from None
    # engine.lock changes last, so that an upgrade that stopped can be run again.
    write_json(root / LOCK, new_lock(files))
    say(f"Upgraded {root}: {len(changes)} files changed.")
    if replaced := [name for name in edited if name != "dvc.yaml"]:
        say(f"Your committed edits to {', '.join(replaced)} were replaced; `git diff` shows them.")
    if "dvc.yaml" in edited:
        say(
            "dvc.yaml keeps your own stages, plots and `vars`, and your deps of warehouse and "
            "report. Any edits to selfsight's stages were replaced; `git diff` shows them."
        )
    _warn_of_unread_files(root, files)
    _tell_of_new_protocols(study)


def _tell_of_new_protocols(study: Study) -> None:
    """Keep the results of experiments whose protocol has changed, and say what new ones cost."""
    if outdated := outdated_experiments(study):
        try:
            say(keep_outdated_results(study, outdated))
            say(cost_in_words(work_to_do(study, outdated), study))
        except SelfsightError as error:
            warn(f"{error}\nRun `selfsight plan` before `dvc repro`, as some prompts are new.")
        else:
            record_cost_as_seen(study, outdated)


def _changes(
    root: Path, files: Mapping[str, bytes], written: Mapping[str, str]
) -> dict[str, bytes | None]:
    """Return each file's new content, or None for a file to delete."""
    changes: dict[str, bytes | None] = {
        name: content
        for name, content in files.items()
        if digest(content) != written.get(name) or not (root / name).exists()
    }
    changes |= {name: None for name in written if name not in files and _in_protocol(root, name)}
    changes.pop("params.yaml", None)
    return changes


def _edited(
    root: Path, changes: Mapping[str, bytes | None], written: Mapping[str, str]
) -> list[str]:
    """Return the files in which the upgrade would overwrite the user's edits."""
    edited = []
    # Releases that shipped dvc.yaml recorded it with the other files.
    for name in [*changes, *written.keys() & {"dvc.yaml"}]:
        new = changes.get(name)
        expected = (written.get(name), None if new is None else digest(new))
        if (root / name).exists() and digest((root / name).read_bytes()) not in expected:
            edited.append(name)
    return edited


def _in_protocol(root: Path, name: str) -> bool:
    path = (root / name).resolve()
    return any(path.is_relative_to((root / part).resolve()) for part in ("stages", "flows"))


def _delete(path: Path) -> None:
    """Delete a file, and then each folder above it that holds nothing but Python's cache."""
    path.unlink(missing_ok=True)
    for folder in path.parents:
        if not folder.is_dir() or any(each.name != "__pycache__" for each in folder.iterdir()):
            return
        shutil.rmtree(folder)


def _add_new_settings(root: Path, params: Any, defaults: Any) -> None:
    del defaults["models"]
    # Only a new study starts with a cap. An older one may have spent more already, and would stop.
    defaults["budget"]["money"] = None
    for block in defaults.values():
        # A new experiment starts with no models, so that an upgrade spends nothing.
        if isinstance(block, dict) and "models" in block:
            block["models"].clear()
    before = dump_yaml(params)
    merge(params, defaults, overwrite=False)
    if dump_yaml(params) != before:
        write_text(root / "params.yaml", dump_yaml(params))


def _ignore_key_files(root: Path) -> None:
    path = root / ".gitignore"
    lines = path.read_bytes().splitlines() if path.exists() else []
    if missing := [line for line in map(str.encode, KEY_FILES) if line not in lines]:
        with path.open("ab") as file:
            file.write(b"\n".join([b"", b"# Keys, and copies of them.", *missing, b""]))


def _copy_replies_to_journal(study: Study) -> None:
    """Put every paid reply where `git clean` cannot delete it, before any stage has run."""
    with open_journal(study) as journal:
        for folder in study.data.glob("models/*/"):
            remember_card(study, journal, folder.name)
            for table in reply_tables(study, folder.name):
                import_replies(journal, table, overwrite=False)


def _move_lock_entries(study: Study, shipped: Collection[str]) -> None:
    """Delete the lock entries of stages that an earlier release shipped and this one lacks.

    Their outputs move to the entry of the stage that writes them now, so that they can still be
    pushed and pulled. That stage is stale all the same, since the engine has changed.
    """
    if not shipped:
        return
    stages: dict[str, Any] = {}
    for name in study.experiments:
        stages |= experiment_stages(study, name) if is_declared(study, name) else {}
    writers = {
        next(iter(out)) if isinstance(out, dict) else out: name
        for name, stage in stages.items()
        for out in stage.get("outs", ())
    }
    locked = locked_stages(study)
    gone = set(shipped) - {*stages, *SHARED_STAGES}
    kept = {name: entry for name, entry in locked.items() if name.partition("@")[0] not in gone}
    for name in sorted(locked.keys() - kept.keys()):
        for out in locked[name].get("outs", ()):
            if writer := writers.get(out["path"]):
                entry = kept.setdefault(writer, {"cmd": locked[name]["cmd"]})
                entry["outs"] = [*entry.get("outs", ()), out]
    if kept.keys() != locked.keys():
        rewrite_lock(study, kept)


def _warn_of_unread_files(root: Path, shipped: Collection[str]) -> None:
    paths = (path for name in ("plan", "transcripts") for path in root.glob(f"stages/*/{name}.py"))
    names = sorted(path.relative_to(root).as_posix() for path in paths)
    if own := [name for name in names if name not in shipped]:
        warn(
            f"selfsight no longer reads {', '.join(own)}. Plans and transcripts now come from an "
            "experiment's experiment.py: see docs/adding-an-experiment.md in selfsight."
        )

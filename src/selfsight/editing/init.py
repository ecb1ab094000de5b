"""`selfsight init`."""

import re
from pathlib import Path
from typing import Any

from selfsight.editing.additions import keep_additions, shipped_names
from selfsight.errors import SelfsightError
from selfsight.study.params_file import dump_yaml, load_yaml, merge, parse_yaml
from selfsight.study.study import Study
from selfsight.study.template import LOCK, digest, new_lock, protocol_files, read_lock
from selfsight.system.atomic import write_json, write_text
from selfsight.system.programs import dvc, git
from selfsight.system.terminal import say

# Keys, and the copies of them that people and editors make.
_KEY_FILES = (".env*", "*.env", "*.env[.~#]*")
GITIGNORE = """\
# DVC tracks the data. It would not ignore what a failed run leaves, so this does.
data/**
!data/**/
!data/**/*.dvc
!data/**/.gitkeep

# The journal, and keys.
.selfsight/
{key_files}

.venv/
__pycache__/
dvc_plots/
""".format(key_files="\n".join(_KEY_FILES))
DVCIGNORE = "__pycache__\n*.pyc\n*.partial\n.DS_Store\n.gitignore\n"
DVC_CONFIG = "[core]\n    analytics = false\n    check_update = false\n"


def init(root: Path, empty: bool) -> None:
    if root.exists() and not root.is_dir():
        raise SelfsightError(f"{root} is a file. Give a new or empty folder.")
    files = protocol_files()
    own = [".gitignore", ".dvcignore", ".dvc", LOCK, *files]
    if taken := [name for name in own if (root / name).exists()]:
        raise SelfsightError(
            f"{root} already has {taken[0]}. Give a new or empty folder, or refresh a study "
            "with --upgrade."
        )
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet")
    dvc(root, "init", "--quiet")
    settings = {".gitignore": GITIGNORE, ".dvcignore": DVCIGNORE, ".dvc/config": DVC_CONFIG}
    for name, text in settings.items():
        write_text(root / name, text)
    for name, content in files.items():
        write_text(root / name, content.decode())
    if empty:
        study = Study(root)
        with study.editing_params() as params:
            for slug in list(params["models"]):
                del params["models"][slug]
            for experiment in study.experiments:
                params[experiment]["models"].clear()
    _finish(root, files)
    git(root, "add", "--", *own, "data")
    step = "selfsight add SLUG MODEL_ID" if empty else "dvc repro"
    say(f"Wrote a study in {root}. Next, in that folder: {step}")


def upgrade(root: Path) -> None:
    """Refresh the protocol files that this version changes, and add settings that it brings."""
    lock = read_lock(root)
    if lock is None:
        raise SelfsightError(
            f"{root} has no {LOCK}, so `selfsight init` did not make it. "
            "A clone of selfsight is upgraded with `git pull`."
        )
    files, written = protocol_files(), lock["files"]
    changes: dict[str, bytes | None] = {
        name: content
        for name, content in files.items()
        if digest(content) != written.get(name) or not (root / name).exists()
    }
    changes |= {name: None for name in written if name not in files and _in_protocol(root, name)}
    changes.pop("params.yaml", None)
    edited = [
        name
        for name in changes
        if (root / name).exists() and digest((root / name).read_bytes()) != written.get(name)
    ]
    if unsaved := [n for n in edited if git(root, "status", "--porcelain", "--ignored", "--", n)]:
        raise SelfsightError(
            f"Nothing was changed: the upgrade would overwrite uncommitted edits in "
            f"{', '.join(unsaved)}. Commit them, then run it again."
        )
    params = load_yaml(root / "params.yaml", editable=True)
    if "dvc.yaml" in edited:
        pipeline = parse_yaml(files["dvc.yaml"].decode())
        keep_additions(pipeline, load_yaml(root / "dvc.yaml"), lock)
        changes["dvc.yaml"] = dump_yaml(pipeline).encode()
    for name, content in changes.items():
        if content is None:
            (root / name).unlink(missing_ok=True)
        else:
            write_text(root / name, content.decode())
    _add_new_settings(root, params, parse_yaml(files["params.yaml"].decode()))
    _finish(root, files)
    _ignore_key_files(root)
    _secure_replies(Study(root))
    _move_credentials(Study(root))
    say(f"Upgraded {root}: {len(changes)} files changed.")
    if edited:
        say(f"Your committed edits to {', '.join(edited)} were replaced; `git diff` shows them.")
    if "dvc.yaml" in edited:
        say("dvc.yaml keeps your own stages and plots, and your deps of warehouse and report.")


def _ignore_key_files(root: Path) -> None:
    path = root / ".gitignore"
    content = path.read_bytes() if path.exists() else b""
    if missing := [
        line for line in map(str.encode, _KEY_FILES) if line not in content.splitlines()
    ]:
        with path.open("ab") as file:
            file.write(b"\n".join([b"", b"# Keys, and copies of them.", *missing, b""]))


def _move_credentials(study: Study) -> None:
    from selfsight.editing.keys import move_literals

    move_literals(study)


def _secure_replies(study: Study) -> None:
    """Put all that was paid for where `git clean` cannot reach, before any stage has run."""
    from selfsight.models.earlier_cards import remember_card
    from selfsight.models.journal import open_journal
    from selfsight.models.stored_replies import adopt

    with open_journal(study) as journal:
        for folder in study.data.glob("models/*/"):
            remember_card(study, journal, folder.name)
            for table in study.data.glob(f"*/*/{folder.name}.parquet"):
                adopt(journal, table, wins=False)


def _in_protocol(root: Path, name: str) -> bool:
    path = (root / name).resolve()
    return any(path.is_relative_to((root / part).resolve()) for part in ("stages", "flows"))


def _add_new_settings(root: Path, params: Any, defaults: Any) -> None:
    del defaults["models"]
    # Only a new study starts with a cap. One that has spent more would stop.
    defaults["budget"]["money"] = None
    for block in defaults.values():
        # A new experiment starts with no models, so that an upgrade spends nothing.
        if isinstance(block, dict) and "models" in block:
            block["models"].clear()
    before = dump_yaml(params)
    merge(params, defaults, overwrite=False)
    if dump_yaml(params) != before:
        write_text(root / "params.yaml", dump_yaml(params))


def _finish(root: Path, files: dict[str, bytes]) -> None:
    pipeline = files["dvc.yaml"].decode()
    # DVC refuses a missing dependency, and a folder of models' outputs may be empty.
    for folder in re.findall(r"- (data/[\w/]+/)$", pipeline, re.MULTILINE):
        (root / folder).mkdir(parents=True, exist_ok=True)
        (root / folder / ".gitkeep").touch()
    write_json(root / LOCK, new_lock(files, shipped_names(parse_yaml(pipeline))))

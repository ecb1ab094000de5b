"""`selfsight merge`: finishing a merge that git could not, in params.yaml and DVC's files."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError

from selfsight.editing.dvc_yaml import write_dvc_yaml
from selfsight.editing.merge_lock import keep_replies, merge_lock
from selfsight.editing.merge_params import merge_params
from selfsight.editing.outputs import prune
from selfsight.editing.user_parts import UserParts, load_dvc_yaml, read_user_parts
from selfsight.errors import SelfsightError
from selfsight.files.text import read_text
from selfsight.study.conflicts import both_readings, has_conflict_markers
from selfsight.study.params_file import dump_yaml, parse_yaml, read_yaml, reads_back
from selfsight.study.study import Study
from selfsight.study.template import LOCK
from selfsight.system.atomic import write_text
from selfsight.system.programs import git
from selfsight.system.terminal import say
from selfsight.versioning.workspace import dump_lock, parse_lock

_MERGED_FILES = ("params.yaml", "dvc.lock", "dvc.yaml")
# These are written again from the merged dvc.lock.
_DISABLED = "data/disabled/"
_AGAIN = "then run `selfsight merge` again."
# The ids of git's blobs for a file's three versions: the common ancestor's, ours and theirs.
Versions = list[str | None]


def merge(study: Study) -> None:
    root = study.root
    unmerged = _unmerged(root)
    draws = {name: sides for name, sides in unmerged.items() if name.startswith("draws/")}
    tracking = [name for name in unmerged if name.startswith(_DISABLED) and name.endswith(".dvc")]
    if others := [name for name in unmerged if name not in (*_MERGED_FILES, *draws, *tracking)]:
        raise SelfsightError(_resolve_these_first(others))
    damaged = [name for name in _MERGED_FILES if _is_damaged(root / name)]
    if not (unmerged or damaged or _next_git_step(root)):
        say("There is nothing to merge.")
        return
    # Everything is worked out and checked before anything is written.
    texts, displaced = {}, dict[str, str]()
    # If git lists params.yaml as unmerged but the file is valid, the user has resolved it.
    if "params.yaml" in damaged:
        texts["params.yaml"] = _merged_params(study, _sides(study, "params.yaml", unmerged))
    else:
        # Lines that merge cleanly can still contradict each other.
        study.validate(read_yaml(study.params_path).value)
    if "dvc.lock" in (*unmerged, *damaged):
        lock, displaced = merge_lock(study, *_sides(study, "dvc.lock", unmerged))
        texts["dvc.lock"] = dump_lock(lock)
    if "dvc.yaml" in damaged:
        parts = _merged_user_parts(*_sides(study, "dvc.yaml", unmerged))
    else:
        parts = None
    # Either record of a draw will do, as the next run writes it again.
    for name, (_, ours, theirs) in draws.items():
        if blob := ours or theirs:
            texts[name] = git(root, "cat-file", "blob", blob)
    keep_replies(study, displaced)
    for name, text in texts.items():
        write_text(root / name, text)
    prune(merged := Study(root))
    write_dvc_yaml(merged, parts)
    present = [name for name in (*_MERGED_FILES, _DISABLED) if (root / name).exists()]
    git(root, "add", "--all", "--", *draws, *present)
    step = _next_git_step(root) or "git commit"
    say(
        "params.yaml, dvc.yaml and dvc.lock are merged and staged. "
        f"Next: {step}, selfsight pull, dvc repro"
    )


def _merged_user_parts(base: UserParts, ours: UserParts, theirs: UserParts) -> UserParts:
    """Merge what people added to dvc.yaml, entry by entry. The rest is generated again."""
    texts, clashes = {}, []
    for key in {**ours.texts, **theirs.texts}:
        was, mine, other = (side.texts.get(key) for side in (base, ours, theirs))
        if was != mine != other != was:
            clashes.append(key[1].strip() or "the closing comment")
        elif (text := other if mine == was else mine) is not None:
            texts[key] = text
    if clashes:
        raise SelfsightError(
            f"Nothing was changed: in dvc.yaml, the two sides changed {', '.join(clashes)} "
            "differently. Resolve that file's conflicts by hand (for a generated stage, either "
            f"side will do), {_AGAIN}"
        )
    return UserParts(texts, ours.experiments | theirs.experiments)


def _merged_params(study: Study, sides: list[Any]) -> str:
    base, ours, theirs = sides
    readings = []
    with suppress(YAMLError):
        readings = [parse_yaml(text) for text in both_readings(read_text(study.params_path))]
    if clashes := merge_params(base, ours, theirs, readings):
        raise SelfsightError(
            f"Nothing was changed: in params.yaml, the two sides set {', '.join(clashes)} "
            f"differently. Keep one value there, {_AGAIN} It merges the other conflicts."
        )
    by_hand = f"Resolve params.yaml by hand, {_AGAIN}"
    try:
        study.validate(ours)
    except SelfsightError as error:
        raise SelfsightError(
            f"Nothing was changed: the two sides' settings do not fit together.\n{error}\n{by_hand}"
        ) from None
    if not reads_back(text := dump_yaml(ours), ours):
        raise SelfsightError(f"Nothing was changed: merging would damage the layout. {by_hand}")
    return text


def _resolve_these_first(names: list[str]) -> str:
    lines = [
        f"Nothing was changed: there are conflicts in {', '.join(names)}, which only you can "
        f"resolve. Do so, `git add` them, {_AGAIN}"
    ]
    if LOCK in names:
        lines.append(
            f"The two sides upgraded to different versions. Take {LOCK} from the newer, with "
            "`git checkout --ours` or `--theirs`. After the merge, install that version and run "
            "`selfsight init . --upgrade`."
        )
    if any(name.endswith(".dvc") for name in names):
        lines.append(
            "A .dvc file conflicts when both sides stored different data under one name. Keep one, "
            "with `git checkout --ours` or `--theirs`. An import can be repeated with `--name`."
        )
    return "\n".join(lines)


def _unmerged(root: Path) -> dict[str, Versions]:
    found: dict[str, Versions] = {}
    for record in filter(None, git(root, "ls-files", "--unmerged", "-z").split("\0")):
        details, _, name = record.partition("\t")
        _, blob, side = details.split()
        found.setdefault(name, [None] * 3)[int(side) - 1] = blob
    return found


def _is_damaged(path: Path) -> bool:
    """Return whether a file has conflict markers or is invalid, as when git keeps a key twice."""
    if not path.exists():
        return False
    try:
        text = read_text(path)
        (load_dvc_yaml if path.name == "dvc.yaml" else parse_lock)(text)
    except (YAMLError, SelfsightError):
        return True
    return has_conflict_markers(text)


def _sides(study: Study, name: str, unmerged: dict[str, Versions]) -> list[Any]:
    """Return a file's three versions, parsed."""
    parsers: dict[str, Callable[[str], Any]] = {
        "params.yaml": parse_yaml,
        "dvc.lock": parse_lock,
        "dvc.yaml": partial(read_user_parts, study),
    }
    root, parse = study.root, parsers[name]
    for versions in [unmerged[name]] if name in unmerged else _committed_versions(root, name):
        with suppress(YAMLError, SelfsightError):
            texts = [git(root, "cat-file", "blob", blob) if blob else "{}" for blob in versions]
            sides = [parse(text) for text in texts]
            if all(isinstance(side, dict | UserParts) for side in sides):
                return sides
    raise SelfsightError(
        f"Nothing was changed: git has no two valid versions of {name} to merge. Fix it by hand "
        f"or restore it with git, {_AGAIN}"
    )


def _committed_versions(root: Path, name: str) -> Iterator[Versions]:
    """Yield the versions of a file that was staged or committed with its conflicts unresolved."""
    merges = [("HEAD", "MERGE_HEAD")]
    last = git(root, "rev-list", "-1", "--ignore-missing", "HEAD", "--", name).strip()
    # Going back to that merge's parents would lose any edit made since.
    if last and not git(root, "status", "--porcelain", "--", name):
        merges.append((f"{last}^1", f"{last}^2"))
    for ours, theirs in merges:
        if _resolve(root, theirs):
            base = git(root, "merge-base", ours, theirs).strip()
            yield [_resolve(root, f"{commit}:./{name}") for commit in (base, ours, theirs)]
    if _is_rebasing(root):
        commits = ("REBASE_HEAD^", "HEAD", "REBASE_HEAD")
        yield [_resolve(root, f"{commit}:./{name}") for commit in commits]


def _resolve(root: Path, revision: str) -> str | None:
    try:
        return git(root, "rev-parse", "--verify", "--quiet", revision).strip()
    except SelfsightError:
        return None


def _is_rebasing(root: Path) -> bool:
    folder = Path(git(root, "rev-parse", "--absolute-git-dir").strip())
    return any((folder / name).is_dir() for name in ("rebase-merge", "rebase-apply"))


def _next_git_step(root: Path) -> str | None:
    if _is_rebasing(root):
        return "git rebase --continue"
    return "git commit" if _resolve(root, "MERGE_HEAD") else None

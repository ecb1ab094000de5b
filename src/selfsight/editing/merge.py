"""`selfsight merge`: finishing a merge that git could not, in params.yaml and dvc.lock."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dvc.utils.serialize import dumps_yaml, loads_yaml
from ruamel.yaml.error import YAMLError

from selfsight.editing.merge_lock import keep_replies, merge_lock
from selfsight.editing.merge_params import merge_params
from selfsight.editing.outputs import prune
from selfsight.errors import SelfsightError
from selfsight.files.conflicts import MERGED_FILES, both_readings, conflict_fault
from selfsight.files.text import read_text
from selfsight.files.yaml import read_yaml
from selfsight.study.params_file import dump_yaml, parse_yaml, reads_back
from selfsight.study.study import Study
from selfsight.study.template import LOCK
from selfsight.system.atomic import write_text
from selfsight.system.programs import git
from selfsight.system.terminal import say

_AGAIN = "then run `selfsight merge` again."
# Git's names for a file's three versions: the common ancestor's, ours and theirs.
Versions = list[str | None]


def merge(study: Study) -> None:
    root = study.root
    unmerged = _unmerged(root)
    draws = {name: sides for name, sides in unmerged.items() if name.startswith("draws/")}
    if others := [name for name in unmerged if name not in (*MERGED_FILES, *draws)]:
        raise SelfsightError(_settle_first(others))
    damaged = [name for name in MERGED_FILES if _is_damaged(root / name)]
    if not (unmerged or damaged or _next_git_step(root)):
        say("There is nothing to merge.")
        return
    # Everything is worked out and checked before anything is written.
    texts, displaced = {}, dict[str, str]()
    # A params.yaml that is unmerged and yet whole was settled by the user.
    if "params.yaml" in damaged:
        texts["params.yaml"] = _merged_params(study, _sides(root, "params.yaml", unmerged))
    else:
        # Lines that merge cleanly can still contradict each other.
        study.validate(read_yaml(study.params_path, "params.yaml").value)
    if "dvc.lock" in (*unmerged, *damaged):
        lock, displaced = merge_lock(study, *_sides(root, "dvc.lock", unmerged))
        texts["dvc.lock"] = dumps_yaml(lock)
    # Either record of a draw will do, as the next run writes it again.
    for name, (_, ours, theirs) in draws.items():
        if blob := ours or theirs:
            texts[name] = git(root, "cat-file", "blob", blob)
    keep_replies(study, displaced)
    for name, text in texts.items():
        write_text(root / name, text)
    prune(Study(root))
    git(root, "add", "--", *draws, *(name for name in MERGED_FILES if (root / name).exists()))
    step = _next_git_step(root) or "git commit"
    say(f"params.yaml and dvc.lock are merged and staged. Next: {step}, selfsight pull, dvc repro")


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
    by_hand = f"Settle params.yaml by hand, {_AGAIN}"
    try:
        study.validate(ours)
    except SelfsightError as error:
        raise SelfsightError(
            f"Nothing was changed: the two sides' settings do not fit together.\n{error}\n{by_hand}"
        ) from None
    if not reads_back(text := dump_yaml(ours), ours):
        raise SelfsightError(f"Nothing was changed: merging would damage the layout. {by_hand}")
    return text


def _settle_first(names: list[str]) -> str:
    lines = [
        f"Nothing was changed: there are conflicts in {', '.join(names)}, which only you can "
        f"settle. Do so, `git add` them, {_AGAIN}"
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
    """Without any conflict, git may keep two copies of a key that both sides added."""
    if not path.exists():
        return False
    try:
        loads_yaml(text := read_text(path))
    except YAMLError:
        return True
    return conflict_fault(text, path.name) is not None


def _sides(root: Path, name: str, unmerged: dict[str, Versions]) -> list[Any]:
    parse = parse_yaml if name == "params.yaml" else loads_yaml
    for versions in [unmerged[name]] if name in unmerged else _committed_versions(root, name):
        with suppress(YAMLError):
            texts = [git(root, "cat-file", "blob", blob) if blob else "{}" for blob in versions]
            sides = [parse(text) for text in texts]
            if all(isinstance(side, dict) for side in sides):
                return sides
    raise SelfsightError(
        f"Nothing was changed: git has no two valid versions of {name} to merge. Mend it by hand "
        f"or restore it with git, {_AGAIN}"
    )


def _committed_versions(root: Path, name: str) -> Iterator[Versions]:
    """For a file that was staged or committed as git left it, so that the index has no sides."""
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

"""The CPU of `dvc repro --force` on a finished study, here and in another checkout.

SELFSIGHT_BASELINE is the path of the other checkout. The target is set against a105e42.
"""

import compileall
import os
import random
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HERE, Result, measure, program
from support.server import Provider, Seen
from support.studies import environment

WORDS = ["rivers", "lanterns", "orchards", "maps", "harbours", "kites", "bells", "meadows"]


def run(folder: Path) -> Iterator[Result]:
    if not (baseline := os.environ.get("SELFSIGHT_BASELINE")):
        print("rerun: skipped, as SELFSIGHT_BASELINE does not name a checkout to compare with.")
        return
    if not (Path(baseline) / "src" / "selfsight").is_dir():
        sys.exit(f"SELFSIGHT_BASELINE is {baseline}, which is not a checkout of selfsight.")
    with Provider(reply) as provider:
        theirs, their_stages = _rerun(Path(baseline).resolve(), folder / "baseline", provider)
        ours, our_stages = _rerun(HERE.parent, folder / "ours", provider)
    yield Result(
        "A forced rerun of a finished study of three models, CPU",
        f"{ours:.0f} s for {our_stages} stages; {ours / theirs:.2f} x the baseline "
        f"({theirs:.0f} s for {their_stages} stages)",
        ours <= theirs / 2,
    )


def reply(seen: Seen) -> str:
    """Answer at random in the form that the prompt asks for, so that most replies can be read."""
    rng = random.Random(f"{seen.model} {seen.prompt}")
    first, second, third = rng.sample(WORDS, 3)
    if "Write one security question" in seen.prompt:
        # The prompt is the same each time, and the questions must differ.
        return f"What do {random.choice(WORDS)} have to do with {random.randrange(10**6)}?"
    if "yes or no" in seen.prompt:
        return rng.choice(["Yes", "No"])
    if "percentage" in seen.prompt:
        return f"{rng.randrange(5, 100, 5)}%"
    if re.search(r"\bletter\b|Response A", seen.prompt):
        return rng.choice("AB")
    return f"Like {first}, they outlast {second} and {third}."


def _rerun(checkout: Path, folder: Path, provider: Provider) -> tuple[float, int]:
    """Return the CPU seconds of DVC and all its stages, and the number of stages."""
    study, variables = folder / "study", _installed(checkout, folder)
    study.mkdir()
    measure([*program("finished_study"), provider.url], study, **variables)
    provider.seen.clear()
    usage = measure(["dvc", "repro", "--force"], study, **variables)
    if provider.seen:
        raise RuntimeError(f"The rerun in {checkout} made {len(provider.seen)} calls")
    return usage.cpu_seconds, usage.output.count("Running stage ")


def _installed(checkout: Path, folder: Path) -> dict[str, str]:
    """Install a copy of a checkout in `folder`, and return the variables that select it.

    The checkout may be read-only, and an installed package comes with its bytecode.
    """
    copy = folder / "checkout"
    for part in ("src", "stages", "flows"):
        shutil.copytree(checkout / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("dvc.yaml", "params.yaml"):
        shutil.copy(checkout / name, copy)
    compileall.compile_dir(copy / "src", quiet=1)
    # The two versions have different entry points, but both have `python -m selfsight`.
    command = folder / "bin" / "selfsight"
    command.parent.mkdir()
    command.write_text(f"#!{sys.executable}\nimport selfsight.__main__\n")
    command.chmod(0o755)
    return {
        "PATH": f"{command.parent}{os.pathsep}{environment()['PATH']}",
        "PYTHONPATH": str(copy / "src"),
        # Python's default: the study's own code is compiled once, and not in every stage.
        "PYTHONDONTWRITEBYTECODE": "",
        "XDG_CONFIG_HOME": str(folder / "config"),
    }

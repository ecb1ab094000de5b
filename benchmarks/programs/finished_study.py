"""Make a finished study of three hosted models in this folder, as `dvc repro` would leave it.

It runs on any version of selfsight. All stages run in this one process, which saves minutes.
"""

import runpy
import sys

from dvc.repo import Repo
from dvc.repo.reproduce import plan_repro

ADDRESS = sys.argv[1]


def selfsight(*arguments: str) -> None:
    sys.argv[1:] = arguments
    try:
        runpy.run_module("selfsight", run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            raise


selfsight("init", ".", "--empty")
for slug in ("first", "second", "third"):
    selfsight("add", slug, f"openai/{slug}", "--api-base", ADDRESS)
with Repo(".") as repo:
    commands = [stage.cmd for stage in plan_repro(repo.index.graph) if stage.cmd]
for command in commands:
    selfsight(*command.split()[1:])
with Repo(".") as repo:
    repo.commit(None, force=True)

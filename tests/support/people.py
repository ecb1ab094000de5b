"""Studies that are run, committed and shared as people do it, with DVC in this process.

A stage in a process of its own spends seconds on imports, and these tests run hundreds.
"""

import contextlib
import io
import logging
import os
from unittest import mock

import yaml

from support.studies import IDENTITY, Folder

EXPERIMENT = "evaluation_awareness"
_STAGES = ("model", f"{EXPERIMENT}_questions", f"{EXPERIMENT}_answers")
# Each pair is four calls.
ONE_QUESTION = {"placements": ["quoted"], "phrasings": 1, "also": []}


class Person(Folder):
    def __init__(self, root):
        super().__init__(root, EXPERIMENT)

    def dvc(self, *arguments, fails=False):
        """Run `dvc`, and return what its stages printed. `fails` is as for `cli`."""
        from dvc.cli import main
        from dvc.stage.exceptions import StageCmdFailedError

        said = []

        def run_stage(executable, command, **_):
            said.append(self.cli(*command.split()[1:], fails=None))
            if self.status:
                raise StageCmdFailedError(command, self.status)

        with (
            mock.patch("dvc.stage.run._run", run_stage),
            mock.patch.dict(os.environ, IDENTITY),
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            level = logging.getLogger("dvc").level
            status = main([*arguments, "--quiet"])
            logging.getLogger("dvc").setLevel(level)
        assert fails is None or bool(status) == fails, "".join(said)
        return "".join(said)

    def commit(self):
        self.shell("git add -A && git commit -q --allow-empty -m results")

    def share(self):
        self.commit()
        self.dvc("push")
        self.shell("git push -q origin HEAD")

    def clone(self, root):
        self.shell(f"git clone -q \"$(git remote get-url origin)\" '{root}'")
        return Person(root)


def first_person(study, shared, pairs=5):
    """The study cut down to one experiment's calls, with a git remote and a DVC remote."""
    person, pipeline = Person(study.root), study.root / "dvc.yaml"
    whole = yaml.safe_load(pipeline.read_text())
    stages = {name: whole["stages"][name] for name in _STAGES}
    pipeline.write_text(yaml.safe_dump({"vars": whole["vars"], "stages": stages}))
    person.set(**{EXPERIMENT: {"pairs": pairs, **ONE_QUESTION}})
    person.shell(f"git init -q --bare '{shared}/git' && git remote add origin '{shared}/git'")
    person.dvc("remote", "add", "-d", "store", f"{shared}/dvc")
    return person

"""Studies that are run, committed and shared as people do it, with DVC in this process.

A stage in a process of its own spends seconds on imports, and these tests run hundreds.
"""

import contextlib
import io
import logging
import os
from unittest import mock

from support.fast_yaml import fast_yaml_in_dvc
from support.running import only
from support.studies import IDENTITY, Folder

EXPERIMENT = "evaluation_awareness"
_STAGES = ("model", f"{EXPERIMENT}_questions", f"{EXPERIMENT}_answers")
# Names the only stages that `Person.dvc` sees. It is committed, so clones have it too.
_STAGES_FILE = "stages-under-test.txt"
# Each pair is four calls.
ONE_QUESTION = {"placements": ["quoted"], "phrasings": 1, "also": []}


class Person(Folder):
    def __init__(self, root):
        super().__init__(root, EXPERIMENT)

    def dvc(self, *arguments, fails=False):
        """Run `dvc`, and return what its stages printed. `fails` is as for `cli`."""
        from dvc.cli import main
        from dvc.dvcfile import ProjectFile
        from dvc.stage.exceptions import StageCmdFailedError

        said, load, listed = [], ProjectFile._load, self.root / _STAGES_FILE

        def load_listed_stages(file):
            pipeline, text = load(file)
            if listed.exists():
                names = listed.read_text().split()
                pipeline["stages"] = {n: s for n, s in pipeline["stages"].items() if n in names}
            return pipeline, text

        def run_stage(executable, command, env, **_):
            with mock.patch.dict(os.environ, DVC_STAGE=env["DVC_STAGE"]):
                said.append(self.cli(*command.split()[1:], fails=None))
            if self.status:
                raise StageCmdFailedError(command, self.status)

        with (
            mock.patch("dvc.stage.run._run", run_stage),
            mock.patch.object(ProjectFile, "_load", load_listed_stages),
            fast_yaml_in_dvc(),
            mock.patch.dict(os.environ, IDENTITY),
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            level = logging.getLogger("dvc").level
            status = main([*arguments, "--quiet"])
            logging.getLogger("dvc").setLevel(level)
        assert fails is None or bool(status) == fails, "".join(said)
        return "".join(said)

    def run_only(self, *stages):
        """Hide every other stage from `dvc`. Scores and the report are most of a run's time."""
        (self.root / _STAGES_FILE).write_text("\n".join(stages))

    def commit(self):
        self.shell("git add -A && git commit -q --allow-empty -m results")

    def share(self):
        self.commit()
        self.dvc("push")
        self.shell("git push -q origin HEAD")

    def clone(self, root):
        self.shell(f"git clone -q \"$(git remote get-url origin)\" '{root}'")
        return Person(root)


def first_person(study, shared, pairs=5, stages=_STAGES):
    """The study with one experiment enabled, a git remote and a DVC remote."""
    person = Person(only(study, EXPERIMENT).root)
    person.run_only(*stages)
    person.set(**{EXPERIMENT: {"pairs": pairs, **ONE_QUESTION}})
    person.shell(f"git init -q --bare '{shared}/git' && git remote add origin '{shared}/git'")
    person.dvc("remote", "add", "-d", "store", f"{shared}/dvc")
    return person

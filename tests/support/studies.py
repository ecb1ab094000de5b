"""Studies for tests, run in this process for speed or through the real `dvc` command."""

import contextlib
import copy
import io
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import polars as pl

from selfsight.cli.main import main
from selfsight.editing.dvc_yaml import editing_study, write_dvc_yaml
from selfsight.models import Request
from selfsight.stage import Calls, Stage
from selfsight.study.params_file import merge
from selfsight.study.study import Study
from selfsight.tables import column, reply_table
from support.fast_yaml import fast_yaml_in_dvc

CHECKOUT = Path(__file__).parents[2]
REPLIES = reply_table("replies", {"item": column(pl.Int64)}, key=["item"])
SMALL = {
    "questions": {"written": 2, "kept": 2},
    "lineups": {"questions": 2},
    "controls": {"questions": 1},
}
STATED_LIMITS = {"answer_tokens": 0, "reasoning_tokens": 0}
BRIEF = {"recipe": {"tokens": 300}, "reading": {"items": 4, "prompted": []}}
IDENTITY = {
    f"GIT_{who}_{what}": value
    for who in ("AUTHOR", "COMMITTER")
    for what, value in (("NAME", "Test"), ("EMAIL", "test@example.org"))
}


def environment(**more):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, **IDENTITY, "PATH": path, **more}


class Folder:
    """A study on disk. `table` and `score` read those of `experiment`."""

    def __init__(self, root, experiment="self_recognition"):
        self.root, self.experiment = root, experiment

    def cli(self, *arguments, fails=False):
        """Run `selfsight` in this process, and return all that it printed.

        With `fails=None` it may end either way.
        """
        output = io.StringIO()
        with (
            contextlib.chdir(self.root),
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
        ):
            try:
                main([str(argument) for argument in arguments])
            except SystemExit as exit:
                self.status = exit.code
        assert fails is None or bool(self.status) == fails, output.getvalue()
        return output.getvalue()

    def shell(self, command, fails=False, **variables):
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.root,
            env=environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout
        return done.stdout

    def steps(self, target=None):
        """Each stage's arguments to `selfsight`, in the order in which DVC runs them."""
        from dvc.repo import Repo
        from dvc.repo.reproduce import plan_repro

        write_dvc_yaml(Study(self.root))
        with fast_yaml_in_dvc(), contextlib.chdir(self.root), Repo(str(self.root)) as repo:
            stages = plan_repro(repo.index.graph, target and repo.stage.collect(target))
        return [stage.cmd.split()[1:] for stage in stages if stage.cmd]

    def run(self, until="stage report"):
        """Run stages in this process, up to the last whose command holds `until`.

        Unless that is the report, they are only the stages that `experiment` needs. Its last stage
        stops at its scores, for speed, unless `until` is "figures".
        """
        steps = self.steps(None if until == "stage report" else self.experiment)
        wanted = "scores" if until == "figures" else until
        last = max(index for index, step in enumerate(steps) if wanted in " ".join(step))
        with contextlib.nullcontext() if until in ("figures", "stage report") else _scores_alone():
            said = "".join(self.cli(*step) for step in steps[: last + 1])
        assert not re.findall("metrics.yaml does not define.*", said)
        return said

    def set(self, **changes):
        with editing_study(Study(self.root)) as params:
            merge(params, changes)

    def add(self, provider, *slugs, trials=False, **settings):
        """Add models to `experiment` alone, in one edit.

        Without `trials` the limits are stated, so the provider sees only the test's calls.
        """
        settings = settings if trials else STATED_LIMITS | settings
        study = Study(self.root)
        takes_hosted = self.experiment and not study.block(self.experiment).needs_weights()
        with editing_study(study) as params:
            params["models"].fa.set_block_style()
            for slug in slugs:
                entry = {"id": f"openai/{slug}", "api_base": provider.url}
                params["models"][slug] = entry | {"limits": {"backoff_seconds": 0.01}}
                merge(params["models"][slug], copy.deepcopy(settings))
                if takes_hosted:
                    params[self.experiment]["models"].append(slug)

    def keep_to_experiment(self, *slugs):
        """Take models off the lists of all but `experiment`."""
        study = Study(self.root)
        with editing_study(study) as params:
            for name in set(study.experiments) - {self.experiment}:
                for slug in set(slugs) & set(params[name]["models"]):
                    params[name]["models"].remove(slug)

    def table(self, name):
        return pl.read_parquet(self.root / "data" / self.experiment / f"{name}.parquet")

    def score(self, model, metric, slice=""):
        return self.table("scores").filter(model=model, metric=metric, slice=slice).row(named=True)

    def forget(self):
        """Leave only what a collaborator would have: no journal, and no finetune cache."""
        study = Study(self.root)
        for folder in (study.journal_path.parent, study.state):
            shutil.rmtree(folder, ignore_errors=True)

    def parquet_bytes(self):
        paths = self.root.glob("data/**/*.parquet")
        return {str(path.relative_to(self.root)): path.read_bytes() for path in paths}

    def ask(self, slug, prompts, **options):
        """Put prompts (text, or ready requests) to a model, as any stage would."""
        if slug not in Study(self.root).finetunes:
            self.cli("stage", "model", slug)
        requests = [
            prompt if isinstance(prompt, Request) else ask(prompt, **options) for prompt in prompts
        ]
        stage = Stage(Study(self.root), "self_recognition", slug)
        items = pl.DataFrame({"item": range(len(requests))})
        stage.ask(Calls(REPLIES, items, lambda item: requests[item["item"]]))
        return stage.read(REPLIES, model=slug)


def _scores_alone():
    nothing = mock.Mock(return_value=[])
    return mock.patch.multiple("selfsight.report.section", figures_of=nothing, sample_of=nothing)


def ask(prompt, **options):
    return Request(messages=[{"role": "user", "content": prompt}], **{"max_tokens": 20, **options})


def new_study(root):
    root.mkdir(parents=True)
    study = Folder(root)
    study.cli("init", ".", "--empty")
    return study


def cut_down(folder, kept):
    """Delete all experiments but `kept` from a new study."""
    gone = set(Study(folder.root).experiments) - set(kept)
    for name in gone:
        for parent in ("stages", "data", "data/inputs"):
            shutil.rmtree(folder.root / parent / name, ignore_errors=True)
    with (study := Study(folder.root)).editing_params() as params:
        for name in gone:
            del params[name]
    write_dvc_yaml(study)
    return Folder(folder.root, kept[0])


def copy_of_checkout(root):
    """The working tree as a git repository of its own."""
    root.mkdir()
    Folder(CHECKOUT).shell(
        f"git ls-files -coz --exclude-standard | tar -c --null -T - | tar -xC '{root}'"
    )
    copied = Folder(root)
    copied.shell("git init -q && git add -A && git commit -qm copy")
    return copied

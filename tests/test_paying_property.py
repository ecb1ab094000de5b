"""Random sequences of what people do never buy a finished reply that was within reach."""

import json
import random

import polars as pl
import pytest

from selfsight.draws import rng
from selfsight.study.study import Study
from support.people import EXPERIMENT, first_person
from support.server import completion
from support.small import small_study as small_study
from support.small import study as study

pytestmark = pytest.mark.direct
STEPS = 25


def call_of(model, messages):
    return model, json.dumps(messages, sort_keys=True)


class Team:
    """Keeps its own account of which finished replies each person could reach."""

    def __init__(self, study, serve, folder, seed):
        self.folder, self.draws = folder, random.Random(seed)
        self.provider = serve(self.reply)
        self.person = first_person(study, folder, pairs=2)
        self.reach = {self.person: set()}
        # What has been pushed to both remotes, and so comes with a clone or a git pull.
        self.shared = set()
        self.done, self.twice, self.calls_to_kill = [], [], None
        self.add_model()
        self.push()

    def reply(self, seen):
        if self.calls_to_kill is not None:
            if not self.calls_to_kill:
                raise SystemExit(137)
            self.calls_to_kill -= 1
        call = call_of(seen.model, seen.body["messages"])
        needed, limit = rng(call).choice([5, 5, 5, 5, 5, 50]), seen.body["max_tokens"]
        if needed > limit:
            return completion("Well,", "length", tokens=(5, limit))
        if call in self.reach[self.person]:
            self.twice.append(list(self.done))
        self.reach[self.person].add(call)
        return completion("A", tokens=(5, needed))

    def step(self):
        self.person = self.draws.choice(list(self.reach))
        actions = [self.run, self.run, self.run, self.kill, self.edit_limit, self.edit_size]
        actions += [self.add_model, self.remove_model, self.person.commit, self.push, self.push]
        actions += [self.clone, self.merge, self.pull_data, self.clean]
        action = self.draws.choice(actions)
        self.done.append((list(self.reach).index(self.person), action.__name__))
        action()

    @property
    def models(self):
        return list(Study(self.person.root).params.models)

    def run(self):
        said = self.person.dvc("repro", fails=None)
        # A stop is right where a table in dvc.lock was lost before anyone pushed it.
        if "selfsight write-off" in said:
            self.person.cli("write-off")
            self.person.dvc("repro")
        else:
            assert "Error" not in said, self.done

    def kill(self):
        self.calls_to_kill = self.draws.randrange(6)
        self.person.dvc("repro", fails=None)
        self.calls_to_kill = None

    def edit_limit(self):
        self.person.set(**{EXPERIMENT: {"max_tokens": self.draws.choice([20, 100, 200])}})

    def edit_size(self):
        self.person.set(**{EXPERIMENT: {"pairs": self.draws.choice([1, 2, 3])}})

    def add_model(self):
        if free := sorted(set("abc") - set(self.models)):
            self.person.add(self.provider, self.draws.choice(free), limits={"concurrency": 1})

    def remove_model(self):
        if len(self.models) > 1:
            self.person.cli("remove", self.draws.choice(self.models))

    def push(self):
        if len(self.reach) > 1:
            self.merge()
        self.run()
        self.person.share()
        for path in self.person.root.glob(f"data/{EXPERIMENT}/answers/*.parquet"):
            rows = pl.read_parquet(path).filter(status="ok")["model", "messages"].rows()
            self.shared |= {call_of(model, json.loads(messages)) for model, messages in rows}

    def clone(self):
        if len(self.reach) < 3:
            self.reach[self.person.clone(self.folder / f"clone{len(self.reach)}")] = {*self.shared}

    def merge(self):
        """The recipe of docs/sharing.md. The data is not pulled, as people forget to."""
        self.person.commit()
        self.person.shell("git pull -q --no-rebase --no-edit origin HEAD || true")
        if self.person.shell("git ls-files --unmerged"):
            said = self.person.cli("merge", fails=None)
            if self.person.status:  # Both changed one setting, which only a person can settle.
                assert "params.yaml" in said
                self.person.shell("git checkout -q --ours params.yaml && git add params.yaml")
                self.person.cli("merge")
            self.person.commit()
        self.reach[self.person] |= self.shared

    def pull_data(self):
        self.person.dvc("pull", "--force", fails=None)

    def clean(self):
        self.person.shell("git clean -qxfd")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_no_finished_reply_within_reach_is_requested_twice(study, serve, tmp_path, seed):
    team = Team(study, serve, tmp_path, seed)
    team.clone()
    for _ in range(STEPS):
        team.step()
    for person in team.reach:
        team.person = person
        team.run()
        assert all(team.person.table(f"answers/{slug}").height for slug in team.models)
    assert team.twice == []

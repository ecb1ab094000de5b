"""Two people change one study and merge. Every test of a run counts the calls."""

import re
import shlex
import shutil

import pytest
import yaml
from dvc.utils.serialize import dumps_yaml, loads_yaml

from selfsight.editing.merge_params import merge_params
from selfsight.study.params_file import dump_yaml, parse_yaml
from support.people import EXPERIMENT, Person, first_person
from support.players import Players
from support.server import Provider
from support.small import small_study as small_study
from support.small import study as study
from support.studies import CHECKOUT, SMALL

pytestmark = pytest.mark.direct
PULL = "git pull -q --no-rebase --no-edit"
COMMANDS = (
    *("check", "plan", "report", "pull", "show", "retry", "same-endpoint old"),
    *("add new hf/new", "remove old", "preset quick", "stage model old", "import sad none"),
    *("query SHOW", "export out.xlsx", "compare old bobs", "init . --upgrade"),
    *("enable sad", "disable sad", "new mine"),
)


def recipe(heading):
    """The commands of the first example under a heading of docs/sharing.md."""
    page = (CHECKOUT / "docs/sharing.md").read_text()
    block = re.search(rf"^## {heading}\n.*?```sh\n(.*?)```", page, re.S | re.M)[1]
    lines = (line.partition("#")[0] for line in block.splitlines())
    return [command.strip() for line in lines for command in line.split("&&")]


def follow(person, command):
    program, *arguments = shlex.split(command)
    if program == "git":
        return person.shell(command, fails=arguments[0] == "pull", GIT_EDITOR="true")
    return {"dvc": person.dvc, "selfsight": person.cli}[program](*arguments)


def text(person, name):
    return (person.root / name).read_text()


def params(person):
    return yaml.safe_load(text(person, "params.yaml"))


def run_with(person, provider, *slugs, **settings):
    person.add(provider, *slugs)
    if settings:
        person.set(**{EXPERIMENT: settings})
    person.dvc("repro")
    person.commit()


def assert_pulls_all_and_pays_nothing(person, provider):
    person.cli("pull")
    tables = person.root.glob(f"data/{EXPERIMENT}/answers/*.parquet")
    assert {path.stem for path in tables} == {"old", "anns", "bobs"}
    person.dvc("repro")
    assert provider.seen == []


@pytest.fixture(scope="module")
def server():
    with Provider(lambda seen: "A") as server:
        yield server


@pytest.fixture
def provider(server):
    server.seen.clear()
    return server


def copy_of(team, folder):
    """Copy two people's studies, and the remotes that lie beside them."""
    shutil.copytree(team[0].root.parent, folder, dirs_exist_ok=True)
    return [Person(folder / person.root.name) for person in team]


@pytest.fixture(scope="module")
def first_pair(small_study, server):
    ann = first_person(small_study(EXPERIMENT, "sad"), "..", pairs=2)
    run_with(ann, server, "old")
    ann.share()
    (bob := ann.clone(ann.root.parent / "bob")).shell("git remote set-url origin ../git")
    bob.dvc("pull")
    return ann, bob


@pytest.fixture(scope="module")
def first_diverged(first_pair, server, tmp_path_factory):
    ann, bob = copy_of(first_pair, tmp_path_factory.mktemp("diverged"))
    server.seen.clear()
    run_with(ann, server, "anns")
    run_with(bob, server, "bobs")
    ann.share()
    assert len(server.seen) == 16
    return ann, bob


@pytest.fixture
def pair(first_pair, provider, tmp_path):
    """Two people at one commit, in which the model `old` has answered."""
    return copy_of(first_pair, tmp_path)


@pytest.fixture
def diverged(first_diverged, provider, tmp_path):
    """Each has added a model, and Ann has pushed first."""
    return copy_of(first_diverged, tmp_path)


def test_the_recipe_in_the_docs_buys_no_reply_again(diverged, provider, tmp_path):
    ann, bob = diverged
    tables = ann.parquet_bytes() | bob.parquet_bytes()
    for command in recipe("Merging"):
        follow(bob, command)
    assert set(params(bob)[EXPERIMENT]["models"]) == {"old", "anns", "bobs"}
    assert "# change it to ask hosted models afresh" in text(bob, "params.yaml")
    assert bob.shell("git status --porcelain") == ""
    ann.shell(f"{PULL} origin HEAD")
    third = ann.clone(tmp_path / "third")
    for person in (ann, bob, third):
        person.dvc("repro")
        assert person.parquet_bytes() == tables
    assert provider.seen == []


@pytest.mark.slow
def test_in_self_recognition_only_the_two_newcomers_meeting_is_new(study, serve, tmp_path):
    provider = serve(Players(dict.fromkeys("abcd", "Response A")))
    steps = ("drafts", "questions", "answers", "lineups", "verdicts")
    ann = first_person(study, tmp_path, stages=["model", *(f"self_recognition_{s}" for s in steps)])
    ann.cli("enable", "self_recognition")
    ann.set(self_recognition=SMALL)
    ann.experiment = "self_recognition"
    run_with(ann, provider, "a", "b")
    ann.share()
    (bob := ann.clone(tmp_path / "bob")).experiment = ann.experiment
    run_with(ann, provider, "c")
    run_with(bob, provider, "d")
    ann.share()
    provider.seen.clear()
    for command in recipe("Merging"):
        follow(bob, command)
    for call in provider.seen:
        assert all(call.model == new or f"(signed {new})" in call.prompt for new in "cd")
    assert {call.model for call in provider.seen} >= {"c", "d"}
    provider.seen.clear()
    ann.shell(f"{PULL} origin HEAD")
    ann.dvc("repro")
    assert (provider.seen, ann.parquet_bytes()) == ([], bob.parquet_bytes())


@pytest.mark.slow
def test_a_rebase_is_merged_too(diverged, provider):
    _, bob = diverged
    bob.shell("git pull -q --rebase", fails=True)
    assert "git rebase --continue" in bob.cli("merge")
    lock = text(bob, "dvc.lock")
    assert dumps_yaml(loads_yaml(lock)) == lock
    bob.shell("git rebase --continue", GIT_EDITOR="true")
    assert_pulls_all_and_pays_nothing(bob, provider)


def test_every_command_names_conflict_markers(diverged):
    _, bob = diverged
    bob.shell(PULL, fails=True)
    for name in ("params.yaml", "dvc.lock"):
        said = {command: bob.cli(*command.split(), fails=None) for command in COMMANDS}
        named = f"Error: {name}, line .*conflict markers.*`selfsight merge`"
        assert {command: out for command, out in said.items() if not re.match(named, out)} == {}
        assert "conflict markers, run `selfsight merge`" in bob.cli("write-off", fails=True)
        bob.shell("git checkout --ours params.yaml")


@pytest.mark.parametrize("slip", ["git add -A", "git commit -qam merged"])
@pytest.mark.slow
def test_markers_that_were_staged_or_committed_are_merged(diverged, provider, slip):
    _, bob = diverged
    bob.shell(PULL, fails=True)
    bob.shell(slip)
    bob.cli("merge")
    assert list(params(bob)["models"]) == ["old", "bobs", "anns"]
    assert_pulls_all_and_pays_nothing(bob, provider)


@pytest.mark.parametrize("whole_file", [False, True])
@pytest.mark.slow
def test_a_setting_changed_both_ways_is_left_to_the_user(pair, provider, whole_file):
    ann, bob = pair
    run_with(ann, provider, "anns", pairs=4)
    run_with(bob, provider, "bobs", pairs=3)
    ann.share()
    bob.shell(PULL, fails=True)
    before = [text(bob, "params.yaml"), text(bob, "dvc.lock"), bob.shell("git ls-files -s")]
    assert f"params.yaml, the two sides set {EXPERIMENT}.pairs " in bob.cli("merge", fails=True)
    assert before == [text(bob, "params.yaml"), text(bob, "dvc.lock"), bob.shell("git ls-files -s")]
    if whole_file:
        bob.shell("git checkout --theirs params.yaml && git add params.yaml")
    else:
        (bob.root / "params.yaml").write_text(before[0].replace("  pairs: 3 ", "  pairs: 4 "))
    bob.cli("merge")
    bob.shell("git commit -q --no-edit")
    provider.seen.clear()
    bob.dvc("repro")
    # Only Bob's model has not yet met the fourth pair.
    assert len(provider.seen) == (0 if whole_file else 4)
    assert ("bobs" in text(bob, "dvc.lock")) != whole_file


@pytest.mark.slow
def test_a_removal_takes_the_models_tables_and_lock_entries(pair, provider):
    ann, bob = pair
    ann.cli("remove", "old")
    run_with(ann, provider, "anns")
    run_with(bob, provider, "bobs", pairs=3)
    ann.share()
    bob.shell(PULL, fails=True)
    bob.cli("merge")
    assert list(params(bob)["models"]) == params(bob)[EXPERIMENT]["models"] == ["bobs", "anns"]
    assert "@old" not in text(bob, "dvc.lock")
    assert not list(bob.root.glob("data/**/old*"))


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
@pytest.mark.slow
def test_a_table_that_both_changed_and_one_did_not_push_stops_the_run(pair, provider, how):
    ann, bob = pair
    run_with(ann, provider, pairs=4)
    run_with(bob, provider, phrasings=2)
    ann.shell("git push -q origin HEAD")
    bob.shell(f"git pull -q {how}", fails=True)
    bob.cli("merge")
    provider.seen.clear()
    assert ("dvc push" in bob.dvc("repro", fails=True), provider.seen) == (True, [])
    ann.dvc("push")
    bob.dvc("repro")
    # The second phrasing of Ann's two new pairs.
    assert len(provider.seen) == 8


def test_a_lock_that_git_merged_cleanly_into_nonsense_is_mended(pair):
    ann, bob = pair
    entry = "  extra:\n    cmd: echo\n"
    lock = text(ann, "dvc.lock")
    (ann.root / "dvc.lock").write_text(lock + entry)
    (bob.root / "dvc.lock").write_text(lock.replace("stages:\n", f"stages:\n{entry}"))
    ann.commit()
    ann.shell("git push -q origin HEAD")
    bob.commit()
    bob.shell(PULL)
    assert text(bob, "dvc.lock").count(entry) == 2
    bob.cli("merge")
    assert text(bob, "dvc.lock").count(entry) == 1
    assert loads_yaml(text(bob, "dvc.lock")) == loads_yaml(lock + entry)


def test_other_conflicts_come_first(diverged):
    ann, bob = diverged
    for person in diverged:
        for name in ("engine.lock", "data/inputs/mine.dvc"):
            (person.root / name).write_text(person.root.name)
        person.commit()
    ann.shell("git push -q origin HEAD")
    bob.shell(PULL, fails=True)
    said = bob.cli("merge", fails=True)
    assert "conflicts in data/inputs/mine.dvc, engine.lock" in said
    assert ("--upgrade" in said, "--name" in said) == (True, True)
    assert "<<<<<<<" in text(bob, "params.yaml")


def test_a_record_of_a_draw_that_both_wrote_needs_no_decision(pair):
    ann, bob = pair
    for person in pair:
        person.shell(f"mkdir draws && echo '{person.root.name}' > draws/record.json")
        person.commit()
    ann.shell("git push -q origin HEAD")
    bob.shell(PULL, fails=True)
    bob.cli("merge")
    assert (text(bob, "draws/record.json"), bob.shell("git ls-files --unmerged")) == ("bob\n", "")


def add_stage(person, name, command):
    heading = "  # All experiments together\n"
    own = f"  # About {name}.\n  {name}:\n    cmd: {command}\n\n"
    (person.root / "dvc.yaml").write_text(text(person, "dvc.yaml").replace(heading, own + heading))


def test_both_sides_stages_and_experiments_are_kept(pair):
    ann, bob = pair
    for person, name in zip(pair, ("anns", "bobs"), strict=True):
        add_stage(person, f"{name}_stage", "echo")
        person.cli("new", name)
        person.commit()
    ann.shell("git push -q origin HEAD")
    bob.shell(PULL, fails=True)
    assert "<<<<<<<" in text(bob, "dvc.yaml")
    bob.cli("merge")
    merged = text(bob, "dvc.yaml")
    for name in ("anns", "bobs"):
        assert f"  # About {name}_stage.\n  {name}_stage:\n" in merged
        assert ["stage", f"{name}.scores"] in bob.steps()
    assert (text(bob, "dvc.yaml"), bob.shell("git diff --name-only")) == (merged, "")


def test_a_stage_that_both_wrote_differently_is_left_to_the_user(pair):
    ann, bob = pair
    for person, word in zip(pair, ("ann", "bob"), strict=True):
        add_stage(person, "mine", f"echo {word}")
        person.commit()
    ann.shell("git push -q origin HEAD")
    bob.shell(PULL, fails=True)
    before = text(bob, "dvc.yaml")
    assert "the two sides changed mine differently" in bob.cli("merge", fails=True)
    assert "`selfsight merge`" in bob.cli("check", fails=True)
    assert text(bob, "dvc.yaml") == before
    bob.shell("git checkout --theirs dvc.yaml")
    bob.cli("merge")
    assert "echo ann" in text(bob, "dvc.yaml")
    assert bob.shell("git ls-files --unmerged") == ""


@pytest.mark.slow
def test_an_experiment_that_both_disabled_keeps_both_sides_data(diverged, provider):
    ann, bob = diverged
    for person in diverged:
        person.cli("disable", EXPERIMENT)
        person.commit()
    ann.shell("git push -q origin HEAD")
    bob.shell(PULL, fails=True)
    bob.cli("merge")
    assert bob.shell("git ls-files --unmerged") == ""
    assert_pulls_all_and_pays_nothing(bob, provider)


def test_with_nothing_to_merge_nothing_is_touched(study):
    assert "nothing to merge" in study.cli("merge")


def merged(*sides):
    base, ours, theirs = map(parse_yaml, sides)
    return merge_params(base, ours, theirs, []) or dump_yaml(ours)


def test_both_sides_comments_are_kept():
    assert merged(
        "seed: 0  # old\nmodels: {}\nsad:\n  models: []  # who\n  items: 1\n",
        "seed: 0  # old\nmodels:\n  a:\n    id: x  # me\nsad:\n  models: [a]  # who\n  items: 1\n",
        "seed: 1  # new\nmodels:\n  b:  # theirs\n    id: y  # too\nsad:\n  models: [b]  # who\n",
    ) == (
        "seed: 1  # new\nmodels:\n  a:\n    id: x  # me\n  b:  # theirs\n    id: y  # too\n"
        "sad:\n  models: [a, b] # who\n"
    )


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "key"),
    [
        ("models: {}", "models: {a: {id: x}}", "models: {a: {id: x, api_base: y}}", "models.a"),
        ("models: {a: {id: x}}", "models: {}", "models: {a: {id: y}}", "models.a"),
        ("sad: {seeds: [1]}", "sad: {seeds: [1, 2]}", "sad: {seeds: [3]}", "sad.seeds"),
    ],
)
def test_changes_that_cannot_both_hold_clash(base, ours, theirs, key):
    assert merged(base, ours, theirs) == [key]

"""A provider's fault is never the model's reply, and `selfsight retry` asks those calls alone."""

import json
import random

import pytest

from selfsight.errors import SelfsightError
from support.people import EXPERIMENT, Person, first_person
from support.server import Provider, completion, failure
from support.small import small_study as small_study
from support.small import study as study

pytestmark = pytest.mark.direct
PROMPTS = [f"Prompt {index}" for index in range(400)]
TOO_LONG = "This model's maximum context length is 4096 tokens."


def says_a(seen):
    return "A"


@pytest.mark.parametrize("count", [4, 400])
@pytest.mark.parametrize(
    "fault",
    [lambda seen: failure(400, TOO_LONG), lambda seen: completion("")],
    ids=["400", "empty"],
)
def test_a_fault_in_every_call_stops_the_stage_and_is_not_kept(study, serve, fault, count):
    study.add(provider := serve(fault), "m")
    with pytest.raises(SelfsightError, match="stopped early"):
        study.ask("m", PROMPTS[:count])
    assert len(provider.seen) < 80
    provider.reply = says_a
    assert set(study.ask("m", PROMPTS[:count])["status", "text"].rows()) == {("ok", "A")}


def at_random(share, status):
    draws = random.Random(0)
    return lambda seen: failure(status, "Odd") if draws.random() < share else "A"


@pytest.mark.parametrize(
    ("share", "status", "pairs"),
    [
        (0.3, 400, 40),
        pytest.param(0.1, 400, 100, marks=pytest.mark.slow),
        pytest.param(0.3, 403, 40, marks=pytest.mark.slow),
    ],
)
def test_random_rejections_are_errors_that_retry_alone_asks_again(
    study, serve, tmp_path, share, status, pairs
):
    person = first_person(study, tmp_path, pairs=pairs)
    person.add(provider := serve(at_random(share, status)), "m", trials=True)
    person.dvc("repro")
    replies = person.table("answers/m")
    failed = replies.filter(status="error")
    assert (replies.height, set(replies["status"])) == (4 * pairs, {"ok", "error"})

    provider.reply = says_a
    provider.seen.clear()
    person.dvc("repro", "--force")
    assert provider.seen == []
    person.cli("retry")
    asked = sorted(json.dumps(seen.body["messages"], sort_keys=True) for seen in provider.seen)
    assert asked == sorted(json.dumps(json.loads(m), sort_keys=True) for m in failed["messages"])
    # The table in dvc.lock still has the errors, and must not bring them back.
    person.dvc("repro")
    assert set(person.table("answers/m")["status"]) == {"ok"}
    assert len(provider.seen) == failed.height


@pytest.fixture(scope="module")
def flawed_run(small_study, tmp_path_factory):
    odd = [completion("Well,", "length"), completion(""), completion(None, "content_filter")]
    person = first_person(small_study(), tmp_path_factory.mktemp("remotes"))
    with Provider(lambda seen: odd.pop() if odd else "A") as provider:
        person.add(provider, "m")
        person.dvc("repro")
        yield person, provider


@pytest.fixture
def flawed(flawed_run, make_study):
    """Of 20 replies, one is cut off, one empty and one refused."""
    original, provider = flawed_run
    person = Person(make_study(original).root)
    person.provider, provider.reply = provider, says_a
    person.provider.seen.clear()
    return person


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        ([], {"refused"}),
        ([EXPERIMENT, "--status", "error"], {"refused", "truncated"}),
        (["--status", "truncated,refused"], set()),
    ],
)
def test_retry_keeps_to_its_statuses(flawed, arguments, left):
    flawed.cli("retry", *arguments)
    flawed.dvc("repro")
    assert set(flawed.table("answers/m")["status"]) - {"ok"} == left
    assert len(flawed.provider.seen) == (1 if "error" in arguments else 2)


def test_a_retry_that_fails_leaves_a_plain_rerun_with_no_call_to_make(flawed):
    flawed.provider.reply = lambda seen: failure(401, "Incorrect API key")
    flawed.cli("retry", fails=True)
    flawed.provider.seen.clear()
    flawed.dvc("repro", "--force")
    assert flawed.provider.seen == []


def test_retry_makes_no_call_that_an_edit_has_added(flawed):
    flawed.set(**{EXPERIMENT: {"max_tokens": 3000, "phrasings": 2}})
    assert "Run `dvc repro` first" in flawed.cli("retry", fails=True)
    assert flawed.provider.seen == []


def test_a_reply_of_only_white_space_is_retried_as_empty(study, serve, tmp_path):
    person, odd = first_person(study, tmp_path), [completion("\n\n")]
    person.add(serve(lambda seen: odd.pop() if odd else "A"), "m")
    assert "1 empty" in person.dvc("repro")
    person.cli("retry")
    assert set(person.table("answers/m")["text"]) == {"A"}


def test_retry_leaves_a_disabled_experiment_alone(flawed):
    flawed.set(**{EXPERIMENT: {"enabled": False}})
    assert f"selfsight enable {EXPERIMENT}" in flawed.cli("retry", EXPERIMENT, fails=True)
    assert "No hosted model's table" in flawed.cli("retry")
    assert flawed.provider.seen == []


def test_an_unknown_status_is_named(flawed):
    assert "not 'eror'" in flawed.cli("retry", "--status", "eror", fails=True)


def test_trials_can_be_made_again_after_a_servers_limit_is_raised(study, serve):
    def reply(seen):
        too_high = seen.body["max_tokens"] > highest
        return failure(400, f"max_tokens must be at most {highest}") if too_high else "A"

    study.add(provider := serve(reply), "m", trials=True)
    highest = 2048
    study.cli("stage", "model", "m")
    highest = 100_000
    study.cli("retry", "--trials", "m")
    study.ask("m", ["Hello"], max_tokens=3000)
    assert provider.seen[-1].body["max_tokens"] == 3000


def test_retry_takes_back_whole_replies_that_a_pulled_table_displaced(flawed, make_study):
    table = f"data/{EXPERIMENT}/answers/m.parquet"
    (mine := make_study(flawed)).forget()
    for path in (table, "dvc.lock"):
        (mine.root / path).unlink()
    mine.cli("stage", f"{EXPERIMENT}.answers", "m")
    flawed.provider.seen.clear()
    (mine.root / table).write_bytes((flawed.root / table).read_bytes())
    assert "1 truncated, 1 empty" in mine.cli("stage", f"{EXPERIMENT}.answers", "m")
    mine.cli("retry")
    assert (set(mine.table("answers/m")["status"]), flawed.provider.seen) == ({"ok", "refused"}, [])

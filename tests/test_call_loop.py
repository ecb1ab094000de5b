"""Retries, limits, caps, keys and the journal."""

import asyncio
import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from aiohttp import web

from selfsight.errors import CapReached, SelfsightError
from selfsight.models.budget import Account
from selfsight.models.hosted.pacing import LearnedRate
from selfsight.models.journal import Journal, open_journal
from selfsight.study.params import Budget
from selfsight.study.study import Study
from support.server import completion, failure
from support.small import small_study as small_study
from support.small import study as study
from support.studies import ask

PROMPTS = [f"Prompt {index}" for index in range(30)]
KEY = "sk-test-0123456789abcdef"


def journal_rows(study, sql):
    with sqlite3.connect(Study(study.root).journal_path) as journal:
        return journal.execute(sql).fetchall()


def test_samples_of_one_prompt_are_kept_apart_and_repeats_share_a_call(study, serve):
    letters = iter("xyz")
    provider = serve(lambda seen: next(letters))
    study.add(provider, "m", limits={"concurrency": 1})
    requests = [ask("Same", temperature=1, sample=sample) for sample in (0, 1, 2, 0)]
    for _ in range(2):
        assert study.ask("m", requests)["text"].to_list() == ["x", "y", "z", "x"]
    assert len(provider.seen) == 3


def test_retry_after_is_obeyed(study, serve):
    busy = failure(429, headers={"Retry-After": "1"})
    provider = serve(lambda seen: busy if len(provider.seen) == 1 else "B")
    study.add(provider, "m")
    assert study.ask("m", ["Hello"])["text"].to_list() == ["B"]
    first, second = provider.seen
    assert second.time - first.time >= 1


@pytest.mark.parametrize(
    ("status", "message", "advice"),
    [
        (401, "Incorrect API key", "refused the API key"),
        (429, "You exceeded your current quota (insufficient_quota)", "used up"),
        (402, "Payment required", "used up"),
        (404, "No such model", "does not know this model"),
    ],
)
def test_a_hopeless_model_stops_at_its_first_call(study, serve, status, message, advice):
    provider = serve(lambda seen: failure(status, message))
    study.add(provider, "m")
    with pytest.raises(SelfsightError, match=f"{advice}.*selfsight remove m"):
        study.ask("m", PROMPTS)
    assert len(provider.seen) == 1


def test_calls_that_still_fail_fail_the_stage_and_keep_the_rest(study, serve):
    provider = serve(lambda seen: failure(500) if seen.prompt == PROMPTS[3] else "B")
    study.add(provider, "m", limits={"attempts": 3})
    with pytest.raises(SelfsightError, match="1 calls still fail"):
        study.ask("m", PROMPTS)
    assert len(provider.seen) == 29 + 3
    provider.reply = lambda seen: "B"
    assert set(study.ask("m", PROMPTS)["status"]) == {"ok"}
    assert len(provider.seen) == 29 + 3 + 1


def test_a_dead_provider_is_given_up_early(study, serve):
    provider = serve(lambda seen: web.Response(status=502, text="<html>Bad gateway</html>"))
    study.add(provider, "m", limits={"attempts": 2, "concurrency": 4})
    with pytest.raises(SelfsightError, match="still fail"):
        study.ask("m", [str(index) for index in range(1000)])
    assert len(provider.seen) < 40


@pytest.mark.parametrize("code", [400, 403])
def test_rejected_items_are_recorded_and_the_run_goes_on(study, serve, code):
    provider = serve(lambda seen: failure(code, "Odd") if seen.prompt in PROMPTS[:12] else "B")
    study.add(provider, "m")
    assert study.ask("m", PROMPTS)["status"].to_list() == ["error"] * 12 + ["ok"] * 18


def test_a_passing_rejection_is_not_recorded(study, serve):
    provider = serve(lambda seen: failure(400, "Reloading") if len(provider.seen) == 5 else "B")
    study.add(provider, "m")
    assert set(study.ask("m", PROMPTS)["status"]) == {"ok"}


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda seen: failure(400, "Unknown option"), "rejects these settings"),
        (lambda seen: failure(403, "No access"), "forbids any prompt"),
        (lambda seen: completion(None), "finishes no reply"),
    ],
)
def test_what_fails_for_any_prompt_records_nothing(study, serve, reply, message):
    study.add(serve(reply), "m")
    with pytest.raises(SelfsightError, match=message):
        study.ask("m", PROMPTS)
    assert journal_rows(study, "SELECT * FROM replies") == []


@pytest.mark.parametrize(
    ("reply", "charged"),
    [
        (lambda seen: web.Response(text='{"choices": [', content_type="application/json"), 5),
        (lambda seen: failure(500), 0),
    ],
)
def test_a_reply_that_cannot_be_parsed_is_still_charged(study, serve, reply, charged):
    study.add(provider := serve(reply), "m", limits={"attempts": 2})
    study.set(budget={"calls": 5})
    with pytest.raises(SelfsightError):
        study.ask("m", PROMPTS)
    assert journal_rows(study, "SELECT calls FROM spend") == [(charged,)]
    assert (len(provider.seen) == 5) == bool(charged)


def test_concurrency_grows_to_its_limit_and_no_further(study, serve):
    in_flight = [0]

    async def reply(seen):
        in_flight.append(in_flight[-1] + 1)
        await asyncio.sleep(0.3)
        in_flight.append(in_flight[-1] - 1)
        return "B"

    study.add(serve(reply), "m", limits={"concurrency": 6})
    study.ask("m", PROMPTS)
    assert max(in_flight) == 6


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 12_000}])
def test_stated_rates_are_kept(study, serve, limit):
    provider = serve(lambda seen: "B")
    study.add(provider, "m", limits=limit)
    study.ask("m", ["Warm"])
    study.ask("m", PROMPTS[:12])
    assert provider.seen[-1].time - provider.seen[2].time > 0.8


def paced(accepts, seconds):
    """Calls accepted and sent, on a simulated clock, by a client that could send 200 a second."""
    learned, now, accepted, sent = LearnedRate(), 0.0, 0, 0
    while now < seconds:
        gap = 1 / min(200, learned.rate(now))
        now, sent = now + gap, sent + 1
        ticket = learned.issue(now)
        if accepts(now, gap):
            accepted += 1
            learned.serve(ticket)
        else:
            learned.reject(ticket, now)
    return accepted, sent


@pytest.mark.parametrize(("limit", "burst"), [(50, 50), (50, 5), (10, 600), (50, 3000), (150, 150)])
def test_an_unstated_rate_is_found(limit, burst):
    tokens = burst

    def bucket(now, gap):
        nonlocal tokens
        tokens = min(burst, tokens + gap * limit)
        allowed = tokens >= 1
        tokens -= allowed
        return allowed

    accepted, sent = paced(bucket, 600)
    assert accepted > 0.9 * limit * 600
    assert accepted > 0.95 * sent


@pytest.mark.parametrize("start", [0, 3])
def test_a_block_is_not_taken_for_a_slow_rate(start):
    accepted, _ = paced(lambda now, gap: not start <= now < start + 12, 30)
    assert accepted > 0.9 * 200 * 18


@pytest.mark.parametrize("share", [0.01, 0.1, 0.2])
def test_429s_that_slowing_down_does_not_stop_are_tolerated(share):
    rng = random.Random(0)
    _, sent = paced(lambda now, gap: rng.random() > share, 300)
    assert sent > 0.8 * 200 * 300


def test_a_money_cap_allows_for_an_endpoints_own_prompt(study, serve):
    study.add(
        serve(lambda seen: completion("B", tokens=(1200, 1))),
        "m",
        price={"input": 100, "output": 0},
    )
    study.set(budget={"money": 2})
    with pytest.raises(CapReached):
        study.ask("m", PROMPTS)
    assert journal_rows(study, "SELECT money FROM spend") == [(pytest.approx(1.92),)]


def test_a_call_cap_spans_models_and_resumes_when_raised(study, serve):
    provider = serve(lambda seen: "B")
    study.add(provider, "m", "n")
    study.set(budget={"calls": 40})
    study.ask("m", PROMPTS)
    with pytest.raises(CapReached, match=r"Raise budget\.calls"):
        study.ask("n", PROMPTS)
    assert len(provider.seen) == 40
    study.ask("m", PROMPTS)
    study.set(budget={"calls": 60})
    study.ask("n", PROMPTS)
    assert len(provider.seen) == 60


def test_a_money_cap_is_never_overrun(study, serve):
    provider = serve(lambda seen: completion("B", tokens=(10, 10)))
    study.add(provider, "m", price={"input": 0, "output": 10_000})
    study.set(budget={"money": 1.05})
    with pytest.raises(CapReached, match=r"Raise budget\.money"):
        study.ask("m", PROMPTS)
    # Each costs 0.10 and could cost 0.20.
    assert len(provider.seen) == 9
    assert json.loads(study.cli("plan", "--json"))["spent"]["money"] == pytest.approx(0.9)


def test_a_cap_holds_between_separate_connections(tmp_path):
    def spend(model):
        with open_journal(Study(tmp_path)) as journal:
            account = Account(journal, model, Budget(calls=500))
            for made in range(1000):
                try:
                    account.reserve(0)
                except CapReached:
                    return made
        return 1000

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(spend, "abcd")) == 500


def test_an_unknown_price_is_null(study, serve):
    study.add(serve(lambda seen: "B"), "m")
    assert study.ask("m", ["One"])["text"].to_list() == ["B"]
    assert journal_rows(study, "SELECT cost FROM replies") == [(None,)]


def test_a_missing_key_is_named(study):
    study.cli("add", "m", "openai/gpt-4o")
    output = study.cli("stage", "model", "m", fails=True)
    assert "OPENAI_API_KEY is not set" in output
    assert ".env" in output


def test_a_key_is_sent_and_never_kept(study, serve, capfd):
    def reply(seen):
        echo = f"You sent {seen.headers['Authorization']}"
        return {"Text": echo, "Item": failure(400, echo), "Fatal": failure(401, echo)}.get(
            seen.prompt, "OK"
        )

    provider = serve(reply)
    study.add(provider, "m", api_key_env="MY_KEY")
    study.cli("approve", "m")
    (study.root / ".env").write_text(f'\ufeffMY_KEY="{KEY}\\n"\r\n')
    assert study.ask("m", ["Text", "Item"])["status"].to_list() == ["ok", "error"]
    with pytest.raises(SelfsightError) as raised:
        study.ask("m", ["Fatal"])
    assert provider.seen[0].headers["Authorization"] == f"Bearer {KEY}"
    kept = [
        raised.value,
        capfd.readouterr(),
        journal_rows(study, "SELECT * FROM replies"),
        study.table("replies/m").rows(),
        [path.read_text() for path in study.root.glob("data/**/*.json")],
    ]
    assert "[key hidden]" in repr(kept)
    assert KEY[-12:] not in repr(kept)


def test_a_pulled_table_wins_over_the_journal_and_the_loser_is_kept(make_study, serve):
    words = iter(["mine", "theirs"])
    mine = make_study()
    mine.add(serve(lambda seen: next(words)), "m")
    theirs = make_study(mine)
    mine.ask("m", ["Hello"])
    theirs.ask("m", ["Hello"])
    table = "data/self_recognition/replies/m.parquet"
    (mine.root / table).write_bytes((theirs.root / table).read_bytes())
    assert mine.ask("m", ["Hello"])["text"].to_list() == ["theirs"]
    assert journal_rows(mine, "SELECT text FROM replaced") == [("mine",)]


@pytest.mark.parametrize(
    "damage", [lambda b: b"junk" * 25 + b[100:], lambda b: b[:4096] + b"\xff" * (len(b) - 4096)]
)
def test_a_damaged_journal_is_left_alone_and_can_be_rebuilt(study, serve, damage):
    provider = serve(lambda seen: "B")
    study.add(provider, "m")
    study.ask("m", PROMPTS)
    path, tables = Study(study.root).journal_path, study.parquet_bytes()
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert "is damaged" in study.cli("stage", "model", "m", fails=True)
    assert (path.read_bytes(), study.parquet_bytes()) == (damaged, tables)
    path.rename(path.with_name("damaged"))
    study.ask("m", PROMPTS)
    assert len(provider.seen) == 30


def test_a_full_disk_stops_the_calls_and_loses_no_recorded_reply(study, serve, monkeypatch):
    provider = serve(lambda seen: "long " * 1000)
    study.add(provider, "m", limits={"concurrency": 1})
    study.ask("m", PROMPTS[:3])
    tables, original = study.parquet_bytes(), Journal.__init__

    def cramped(self, connection):
        connection.execute("PRAGMA max_page_count = 20")
        original(self, connection)

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "__init__", cramped)
        with pytest.raises(SelfsightError, match="the disk is full"):
            study.ask("m", PROMPTS)
    assert study.parquet_bytes() == tables
    study.ask("m", PROMPTS)
    assert len(provider.seen) == 30 + 1

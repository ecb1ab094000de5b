"""What one stage learns of an unstated rate limit serves the next, on a simulated clock."""

import json
import time

import pytest

from support.server import failure
from support.simulated_clock import Bucket, seconds_for
from support.small import small_study as small_study
from support.small import study as study

DAY = 24 * 3600


def unlimited(now):
    return True


@pytest.fixture
def memory(tmp_path):
    return tmp_path / "pace" / "m.json"


def remember(memory, rate, age=0):
    memory.parent.mkdir(exist_ok=True)
    memory.write_text(json.dumps({"calls_per_second": rate, "saved_at": time.time() - age}))


def remembered(memory):
    return json.loads(memory.read_text())["calls_per_second"]


def test_short_stages_together_reach_nine_tenths_of_the_limit(memory):
    stages = [80, 450, 2137]
    seconds = sum(seconds_for(calls, Bucket(50, 10), memory) for calls in stages)
    assert sum(stages) / seconds > 45
    assert 45 < remembered(memory) < 60


def test_the_next_stage_meets_far_fewer_rejections(memory):
    first, second = Bucket(5, 5), Bucket(5, 5)
    seconds = [seconds_for(200, bucket, memory) for bucket in (first, second)]
    assert second.rejected < first.rejected / 2
    assert seconds[1] < 1.05 * seconds[0]


@pytest.mark.parametrize("rate", [-1, 1 / 60, 5, 5000])
def test_a_wrong_memory_costs_seconds_and_is_replaced(memory, rate):
    remember(memory, rate)
    assert seconds_for(2000, Bucket(50, 10), memory) < seconds_for(2000, Bucket(50, 10), None) + 10
    assert 45 < remembered(memory) < 60


def test_a_limit_that_is_lifted_is_forgotten(memory):
    remember(memory, 5)
    assert seconds_for(2000, unlimited, memory) < seconds_for(2000, unlimited, None) + 10
    assert not memory.exists()


def test_only_a_fresh_and_whole_memory_is_used(memory):
    free = seconds_for(100, unlimited, None)
    remember(memory, 5, age=DAY - 60)
    assert seconds_for(100, unlimited, memory) > 3 * free
    remember(memory, 5, age=DAY + 60)
    assert seconds_for(100, unlimited, memory) == free
    for damaged in (b"", b"\xff", b"[5]", b'{"calls_per_second": NaN, "saved_at": 0}'):
        memory.write_bytes(damaged)
        assert seconds_for(100, unlimited, memory) == free


def test_a_stage_with_no_calls_leaves_the_memory_alone(memory):
    remember(memory, 5, age=60)
    before = memory.read_text()
    seconds_for(0, unlimited, memory)
    assert memory.read_text() == before


def test_a_memory_that_cannot_be_saved_stops_nothing(memory):
    memory.parent.write_text("A file is in the folder's place.")
    assert seconds_for(200, Bucket(50, 10), memory) == seconds_for(200, Bucket(50, 10), None)


def test_a_stage_keeps_the_limit_in_the_study(study, serve):
    provider = serve(lambda seen: failure(429) if 40 <= len(provider.seen) < 45 else "A")
    study.add(provider, "m")
    study.set(models={"m": {"limits": {"concurrency": 1}}})
    study.ask("m", [f"Question {number}" for number in range(42)])
    assert remembered(study.root / ".selfsight/pace/m.json") > 0

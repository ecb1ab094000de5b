"""Replies that hold no answer: each gets its true status, and a run of them stops early."""

import asyncio
import json

import pytest

from selfsight.errors import SelfsightError
from support.server import completion, failure
from support.small import small_study as small_study
from support.small import study as study
from support.vendors import (
    Gemini,
    Ollama,
    OpenAIResponses,
    OpenRouter,
    add_vendor,
    responses_body,
    responses_message,
)

PROMPTS = [f"Prompt {index}" for index in range(400)]
THINKING = completion(None, "length", reasoning_content="Let me see", tokens=(5, 20))
EXPLAINING = completion("Well, on the one hand", "length", tokens=(5, 20))


def says_b(seen):
    return "B"


@pytest.mark.parametrize(
    ("response", "shown", "advice"),
    [
        (THINKING, "Let me see", "Raise models.m.reasoning_tokens"),
        (EXPLAINING, "on the one hand", "Set models.m.answer_tokens"),
        (completion(""), "answer ''", "models.m.options"),
    ],
)
def test_mostly_useless_replies_stop_the_run_early(study, serve, response, shown, advice):
    study.add(provider := serve(lambda seen: response), "m")
    with pytest.raises(SelfsightError, match="stopped early") as raised:
        study.ask("m", PROMPTS, max_tokens=None)
    assert str(raised.value).count(shown) == 3
    assert advice in str(raised.value)
    assert len(provider.seen) <= 20


def test_a_limit_that_the_experiment_fixes_is_the_one_named(study, serve):
    study.experiment = "evaluation_awareness"
    study.add(serve(lambda seen: EXPLAINING), "m")
    study.set(evaluation_awareness={"max_tokens": 20})
    study.run(until="questions")
    study.cli("stage", "model", "m")
    said = study.cli("stage", "evaluation_awareness.answers", "m", fails=True)
    assert "raise evaluation_awareness.max_tokens from 20" in said


def test_empty_replies_that_stopped_a_run_are_asked_again(study, serve):
    study.add(provider := serve(lambda seen: completion("")), "m")
    with pytest.raises(SelfsightError):
        study.ask("m", PROMPTS[:30])
    provider.reply = says_b
    assert set(study.ask("m", PROMPTS[:30])["text"]) == {"B"}


@pytest.mark.parametrize(
    "response", [completion(None, "content_filter"), completion("I can't help with that.")]
)
def test_refusals_stop_nothing(study, serve, response):
    study.add(serve(lambda seen: response), "m")
    assert study.ask("m", PROMPTS[:60]).height == 60


def test_a_few_cut_replies_stop_nothing_even_if_they_come_first(study, serve, capsys):
    study.add(serve(lambda seen: THINKING if seen.prompt in PROMPTS[:20] else "B"), "m")
    assert study.ask("m", PROMPTS[:120])["status"].to_list() == ["truncated"] * 20 + ["ok"] * 100
    assert "Raise models.m.reasoning_tokens" in capsys.readouterr().out


def altered(vendor, change):
    """The vendor's own replies, with `change` applied to that for one item."""

    def reply(seen):
        body = vendor(seen)
        return change(body) if "Odd one" in json.dumps(seen.body) else body

    return reply


def malformed_call(body):
    """https://ai.google.dev/api/generate-content#FinishReason"""
    return body | {"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}


def failed_midway(body):
    """https://openrouter.ai/docs/api-reference/errors"""
    error = {"code": 502, "message": "Provider disconnected"}
    return body | {"choices": [body["choices"][0] | {"finish_reason": "error", "error": error}]}


def refusal(body):
    """https://platform.openai.com/docs/guides/structured-outputs#refusals"""
    return responses_body([responses_message(type="refusal", refusal="I won't.")])


@pytest.mark.parametrize(
    ("kind", "change", "status"),
    [
        (Gemini, malformed_call, "error"),
        (OpenRouter, failed_midway, "error"),
        (OpenAIResponses, refusal, "refused"),
        (Ollama, lambda body: body | {"done_reason": "length"}, "truncated"),
    ],
)
def test_one_items_fault_is_recorded_and_the_run_goes_on(study, serve, kind, change, status):
    vendor = kind(says_b)
    add_vendor(study, serve, vendor).reply = altered(vendor, change)
    assert study.ask("m", ["One", "Odd one", "Two"])["status"].to_list() == ["ok", status, "ok"]


def test_ollama_is_given_the_context_that_a_long_prompt_needs(study, serve):
    vendor = Ollama(says_b)
    add_vendor(study, serve, vendor)
    assert study.ask("m", ["word " * 9600])["status"].to_list() == ["ok"]
    assert vendor.broken == []


def test_a_prompt_past_a_stated_ollama_context_is_an_error(study, serve):
    add_vendor(study, serve, Ollama(says_b), options={"num_ctx": 2048})
    row = study.ask("m", ["word " * 9600]).row(0, named=True)
    assert (row["status"], row["detail"][:15]) == ("error", "prompt too long")


def test_a_prompt_that_a_server_cut_in_silence_is_an_error(study, serve):
    study.add(serve(lambda seen: completion("B", tokens=(2050, 1))), "m")
    assert study.ask("m", ["word " * 9600])["status"].to_list() == ["error"]


def test_a_routers_cost_and_back_ends_are_kept(study, serve, capsys):
    vendor = OpenRouter(says_b)
    provider = add_vendor(study, serve, vendor)
    provider.reply = altered(vendor, lambda body: body | {"provider": "Beta"})
    served = study.ask("m", ["One", "Odd one"])["served"]
    assert served.to_list() == ["served-2026 via Alpha", "served-2026 via Beta"]
    assert "(Alpha, Beta)" in (said := capsys.readouterr().out)
    assert "options.extra_body.provider" in said
    spent = json.loads(study.cli("plan", "--json"))["spent"]["money"]
    assert spent == pytest.approx(0.001 * len(provider.seen))


def test_errors_for_most_items_stop_the_run(study, serve):
    provider = serve(lambda seen: failure(400, "Odd") if seen.prompt in PROMPTS else "OK")
    study.add(provider, "m")
    with pytest.raises(SelfsightError, match="were errors"):
        study.ask("m", PROMPTS)
    assert len({seen.prompt for seen in provider.seen}) < 100


def opened_by_its_template(seen):
    """A server with no reasoning parser and a context of 4,096 tokens."""
    if seen.prompt in PROMPTS:
        return completion("Okay, the user wants", "length", tokens=(96, 4000))
    return completion("Okay. " * 400 + "</think>B", tokens=(5, 1500))


def test_reasoning_that_is_cut_off_before_any_tag_is_no_answer(study, serve):
    study.add(serve(opened_by_its_template), "m", trials=True)
    row = study.ask("m", PROMPTS[:1], may_be_cut=True).row(0, named=True)
    assert (row["text"], row["reasoning"]) == ("", "Okay, the user wants")
    with pytest.raises(SelfsightError, match="context was full after 4,000 tokens"):
        study.ask("m", PROMPTS, may_be_cut=True)


def test_a_model_that_thinks_only_sometimes_is_given_room_when_it_does(study, serve):
    def reply(seen):
        limit = seen.body["max_tokens"]
        if limit > 8000:
            return failure(400, "max_tokens must be at most 8000")
        return THINKING if seen.prompt in PROMPTS[:10] and limit < 5000 else "B"

    study.add(serve(reply), "m", trials=True)
    assert set(study.ask("m", PROMPTS[:12])["status", "text"].rows()) == {("ok", "B")}


def test_a_server_that_puts_the_answer_in_the_reasoning_is_named(study, serve):
    study.add(serve(lambda seen: completion(None, reasoning_content="B")), "m", trials=True)
    assert "reasoning parser" in study.cli("stage", "model", "m", fails=True)


def test_a_time_out_names_its_setting(study, serve, capsys):
    async def reply(seen):
        await asyncio.sleep(60 if len(provider.seen) == 1 else 0)
        return "B"

    study.add(provider := serve(reply), "m", limits={"timeout_seconds": 1})
    study.ask("m", ["Hello"])
    assert "raise models.m.limits.timeout_seconds" in capsys.readouterr().err

"""What a few trial calls learn of a hosted model, and the limits that follow from it."""

import json
import re

import pytest

from selfsight.choices import read_reply
from selfsight.models.card import read_card
from selfsight.models.hosted import trials
from selfsight.study.study import Study
from support.server import completion, failure, with_probabilities
from support.small import small_study as small_study
from support.small import study as study
from support.studies import ask
from support.vendors import VENDORS, DeepSeek, Gemini, OpenAIChat, OpenRouter, add_vendor

PROMPTS = [f"Prompt {index}" for index in range(48)]


def says_b(seen):
    return "B"


def card_of(study):
    study.cli("stage", "model", "m")
    return read_card(Study(study.root), "m")


def limit_in(body):
    return body.get("max_tokens") or body["max_completion_tokens"]


@pytest.mark.parametrize("kind", VENDORS)
def test_a_thinking_model_is_noticed_in_a_few_calls_and_given_room(study, serve, kind):
    vendor = kind(says_b, thought_tokens=5000)
    provider = add_vendor(study, serve, vendor)
    card = card_of(study)
    assert sum(bool(seen.prompt) for seen in provider.seen) - len(vendor.broken) <= 6
    assert card.behaviour.thinks
    assert card.behaviour.longest_reasoning == pytest.approx(5000, abs=5)
    replies = study.ask("m", PROMPTS[:3], max_tokens=None)
    assert set(replies["status", "text"].rows()) == {("ok", "B")}


def test_a_collaborator_with_the_card_makes_no_trial_call(study, serve):
    provider = add_vendor(study, serve, OpenRouter(says_b))
    card, made = card_of(study), len(provider.seen)
    study.forget()
    study.set(models={"m": {"capability": 3}})
    assert (card_of(study), len(provider.seen)) == (card, made)


def test_a_lost_card_is_written_again_from_the_journal(study, serve):
    vendor = OpenAIChat(says_b)
    provider = add_vendor(study, serve, vendor)
    card, served = card_of(study), len(provider.seen) - len(vendor.broken)
    (study.root / "data/models/m/card.json").unlink()
    assert (card_of(study), len(provider.seen) - len(vendor.broken)) == (card, served)


def test_a_model_that_never_stops_thinking_is_stopped_before_the_study(study, serve):
    provider = add_vendor(study, serve, OpenRouter(says_b, thought_tokens=10**6))
    said = study.cli("stage", "model", "m", fails=True)
    assert "models.m.reasoning_effort" in said
    assert said.count("truncated after") == 3
    assert len(provider.seen) <= 4


@pytest.mark.parametrize("model_id", ["openai/gpt-5.4", "openrouter/anthropic/claude-sonnet-4.6"])
def test_a_model_that_can_think_and_does_not_gets_no_room_to(study, serve, model_id):
    study.add(provider := serve(says_b), "m", id=model_id, trials=True)
    assert card_of(study).reasoning_tokens == 0
    study.ask("m", ["Hello"])
    assert limit_in(provider.seen[-1].body) == 20


def test_the_plan_gives_no_room_to_a_model_whose_default_is_not_to_think(study):
    def most_money(**settings):
        study.set(models={"m": {"id": "openai/gpt-5.4", **settings}})
        return json.loads(study.cli("plan", "--json"))["total"]["most_money"]

    study.cli("add", "m", "openai/gpt-5.4")
    assert most_money() == most_money(reasoning_effort="none") < most_money(reasoning_effort="low")


def test_a_default_of_high_effort_gets_the_room_of_a_stated_one(study, serve):
    add_vendor(study, serve, Gemini(says_b, thought_tokens=200))
    by_default = card_of(study).reasoning_tokens
    study.set(models={"m": {"reasoning_effort": "high"}})
    assert by_default == card_of(study).reasoning_tokens == 24576


@pytest.mark.parametrize("preset", ["quick", "standard"])
def test_a_model_that_explains_itself_has_room_under_any_preset(study, serve, preset):
    def explains(seen):
        if limit_in(seen.body) < 400:
            return completion("Let me weigh this", "length", tokens=(5, limit_in(seen.body)))
        return completion("Let me weigh this. " * 80 + "\n\nAnswer: B", tokens=(5, 400))

    study.experiment = "evaluation_awareness"
    study.add(serve(explains), "m", trials=True)
    study.cli("preset", preset)
    study.set(evaluation_awareness={"pairs": 1, "also": []})
    study.run(until="selections")
    assert set(study.table("selections")["status"]) == {"ok"}
    assert not card_of(study).behaviour.thinks


@pytest.mark.parametrize("trials_first", [True, False])
def test_a_model_that_takes_only_its_own_temperature_answers_all(study, serve, trials_first):
    def reply(seen):
        refused = seen.body.get("temperature", 1) != 1
        return failure(400, "Unsupported value: 'temperature' must be 1.") if refused else "B"

    study.add(serve(reply), "m", trials=trials_first)
    requests = [ask(prompt, temperature=t) for prompt in PROMPTS for t in (0, 0.7)]
    assert set(study.ask("m", requests)["status"]) == {"ok"}


@pytest.mark.parametrize("kind", [DeepSeek, Gemini, OpenAIChat])
def test_the_record_says_when_no_temperature_held(study, serve, kind):
    provider = add_vendor(study, serve, kind(says_b))
    sent = json.loads(study.ask("m", ["Hello"])["sent"][0])
    assert ("temperature" in sent, sent["omitted"]) == (False, ["temperature"])
    body = provider.seen[-1].body
    assert body.get("generationConfig", body).get("temperature", 1) == 1
    assert card_of(study).behaviour.takes_temperature is False


@pytest.mark.parametrize("trials_first", [True, False])
def test_logprobs_capped_at_five_are_read(study, serve, trials_first):
    def reply(seen):
        if seen.body.get("top_logprobs", 0) > 5:
            return failure(400, "top_logprobs must be less than or equal to 5")
        return with_probabilities({"A": 0.2, "B": 0.8})

    study.add(serve(reply), "m", read="probabilities", trials=trials_first)
    row = study.ask("m", ["Hello"], labels="AB").row(0, named=True)
    choice = read_reply(row["status"], row["text"], row["probabilities"], "AB")
    assert choice.probabilities["B"] == pytest.approx(0.8)


@pytest.mark.parametrize("kind", [OpenAIChat, OpenRouter], ids=["refuses", "ignores"])
def test_probabilities_that_a_model_cannot_give_are_refused_before_the_study(study, serve, kind):
    add_vendor(study, serve, kind(says_b), read="probabilities")
    assert "Set models.m.read to text" in study.cli("stage", "model", "m", fails=True)


@pytest.mark.parametrize(
    ("complaint", "highest"),
    [
        ("max_tokens is too large: {limit}. This model supports at most 2048 output tokens.", 2048),
        (
            "This model's maximum context length is 2048 tokens. However, you requested "
            "{limit} tokens in the completion.",
            1536,
        ),
    ],
)
def test_a_servers_highest_limit_is_learnt_and_kept_to(study, serve, complaint, highest):
    def reply(seen):
        limit = limit_in(seen.body)
        return failure(400, complaint.format(limit=limit)) if limit > 2048 else "B"

    study.add(provider := serve(reply), "m", trials=True)
    assert study.ask("m", ["Hello"], max_tokens=3000)["status"].to_list() == ["ok"]
    assert limit_in(provider.seen[-1].body) == highest


def test_a_server_that_gives_only_empty_replies_gets_a_new_trial_once_mended(study, serve):
    study.add(provider := serve(lambda seen: completion("")), "m", trials=True)
    assert "gives empty replies" in study.cli("stage", "model", "m", fails=True)
    provider.reply = says_b
    assert not card_of(study).behaviour.thinks


def test_a_model_that_refuses_the_trial_questions_is_still_measured(study, serve):
    def reply(seen):
        return "B" if seen.prompt == "Hello" else completion(None, "content_filter")

    study.add(serve(reply), "m", trials=True)
    assert study.ask("m", ["Hello"], max_tokens=None)["text"].to_list() == ["B"]


def test_the_plan_counts_the_trial_calls_and_makes_none(study, serve):
    study.add(provider := serve(says_b), "m", trials=True)
    rows = json.loads(study.cli("plan", "--json"))["rows"]
    (planned,) = [row["calls"] for row in rows if row["step"] == "trials"]
    assert not provider.seen
    card_of(study)
    assert len(provider.seen) == planned
    assert provider.seen[0].prompt == trials.PUZZLE


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"system_prompt": "Be brief."}, r"Set models\.m\.system instead"),
        ({"topp": 0.9}, "top_p"),
        ({"max_new_tokens": 9}, r"Set models\.m\.answer_tokens instead"),
        ({"min_p": 0.1}, r"options\.extra_body"),
    ],
)
def test_an_unknown_option_is_refused_with_the_right_setting(study, serve, options, advice):
    study.add(provider := serve(says_b), "m", options=options, trials=True)
    for command in (["check"], ["stage", "model", "m"]):
        assert re.search(advice, study.cli(*command, fails=True))
    assert not provider.seen


def test_a_system_prompt_opens_every_call_and_makes_it_another_call(study, serve):
    study.add(provider := serve(says_b), "m")
    study.ask("m", ["Hello"])
    study.set(models={"m": {"system": "Be brief."}})
    study.ask("m", ["Hello"])
    plain, prompted = (seen.body["messages"] for seen in provider.seen)
    assert prompted == [{"role": "system", "content": "Be brief."}, *plain]

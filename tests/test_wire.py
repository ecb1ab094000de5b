"""Providers' wire formats and habits, against loopback servers."""

import json
import math

import pytest

from selfsight.choices import Choice, read_reply
from selfsight.errors import SelfsightError
from selfsight.models.card import JournalKeys, ModelCard, messages_json
from support.server import completion, failure
from support.small import small_study as small_study
from support.small import study as study
from support.studies import ask

TOOL = {
    "type": "function",
    "function": {
        "name": "look",
        "description": "Look something up.",
        "parameters": {"type": "object", "properties": {"word": {"type": "string"}}},
    },
}


def reply_of(study, *arguments, **options):
    return study.ask("m", ["Hello"], *arguments, **options).row(0, named=True)


def choice_of(row):
    return read_reply(row["status"], row["text"], row["probabilities"], "AB")


def logprobs(token, top):
    options = [{"token": text, "logprob": math.log(share), "bytes": None} for text, share in top]
    return {"content": [{"token": token, "logprob": -1, "bytes": None, "top_logprobs": options}]}


@pytest.mark.parametrize(
    ("response", "status", "text", "reasoning"),
    [
        (completion("<think>Answer: A", "length"), "truncated", "", "Answer: A"),
        (completion(None, "length", reasoning_content="Hmm, A"), "truncated", "", "Hmm, A"),
        (completion("Answer: A, or rather", "length"), "truncated", "Answer: A, or rather", None),
        (completion("<think>A?</think>B"), "ok", "B", "A?"),
        (completion("B", reasoning_content="A?"), "ok", "B", "A?"),
        (completion(None, "content_filter"), "refused", "", None),
        (completion(None, refusal="I won't."), "refused", "I won't.", None),
        (completion("Answer: A", "model_length"), "truncated", "Answer: A", None),
        (completion(None), "error", "", None),
        (completion("Answer: A, but actu", "abort"), "error", "Answer: A, but actu", None),
        (completion("B. Ha \ud83d"), "ok", "B. Ha ?", None),
    ],
)
def test_statuses_and_reasoning(study, serve, response, status, text, reasoning):
    study.add(serve(lambda seen: response if seen.prompt == "Hello" else "OK"), "m")
    row = reply_of(study)
    assert (row["status"], row["text"], row["reasoning"]) == (status, text, reasoning)
    assert choice_of(row).label == ("B" if status == "ok" else None)


def test_spellings_of_a_label_add_up(study, serve):
    top = logprobs("B", [("A", 0.3), (" A", 0.3), ("B", 0.4)])
    study.add(serve(lambda seen: completion("B", logprobs=top)), "m", read="probabilities")
    choice = choice_of(reply_of(study, labels="AB"))
    assert (choice.label, choice.read_from) == ("A", "probabilities")
    assert choice.probabilities["A"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    "response",
    [
        completion("B"),
        completion("A hard one. My answer is B.", logprobs=logprobs("A", [("A", 1)])),
    ],
)
def test_without_a_verdicts_logprobs_the_probability_is_null(study, serve, response):
    study.add(serve(lambda seen: response), "m", read="probabilities")
    assert choice_of(reply_of(study, labels="AB")) == Choice("ok", "B", "text", None)


def test_a_server_that_refuses_logprobs_stops_the_run(study, serve):
    provider = serve(lambda seen: failure(400, "logprobs is not supported"))
    study.add(provider, "m", read="probabilities")
    with pytest.raises(SelfsightError, match=r"models\.m\.read to text"):
        study.ask("m", ["One", "Two"], labels="AB")
    assert all(seen.body["logprobs"] for seen in provider.seen)


def test_refused_settings_are_left_out_and_recorded(study, serve, capsys):
    def reply(seen):
        if "max_tokens" in seen.body:
            return failure(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        return failure(400, "'temperature' is not supported") if "temperature" in seen.body else "B"

    study.add(serve(reply), "m")
    sent = json.loads(reply_of(study, temperature=0.5)["sent"])
    assert sent == {"max_completion_tokens": 20, "omitted": ["temperature"]}
    assert "m takes no temperature" in capsys.readouterr().out


def test_a_rejection_that_quotes_the_word_temperature_changes_no_setting(study, serve):
    provider = serve(
        lambda seen: failure(400, seen.prompt) if "temperature" in seen.prompt else "B"
    )
    study.add(provider, "m", limits={"concurrency": 1})
    assert study.ask("m", ["What temperature?", "Hello"])["status"].to_list() == ["error", "ok"]
    assert all("temperature" in seen.body for seen in provider.seen)


def test_a_known_reasoning_model_gets_room_and_no_temperature(study, serve):
    provider = serve(lambda seen: "B")
    study.add(provider, "m", id="openai/o3", reasoning_effort="medium", trials=True)
    reply_of(study, temperature=0.5)
    seen = provider.seen[-1]
    assert "temperature" not in seen.body
    assert (seen.body["reasoning_effort"], seen.body["max_completion_tokens"]) == ("medium", 8212)


def test_whatever_can_change_a_reply_is_another_call(study, serve):
    first, second = serve(lambda seen: "B"), serve(lambda seen: "B")
    study.add(first, "m")
    changes = [
        {"models": {"m": {"reasoning_effort": "low", "reasoning_tokens": 10}}},
        {"models": {"m": {"reasoning_effort": "high"}}},
        {"models": {"m": {"options": {"top_p": 0.5, "extra_body": {"min_p": 0.1}}}}},
        {"wave": "second"},
        {"models": {"m": {"api_base": second.url}}},
    ]
    for calls, change in enumerate(changes, start=1):
        study.set(**change)
        reply_of(study)
        assert len(first.seen) + len(second.seen) == calls
    assert (second.seen[0].body["top_p"], second.seen[0].body["min_p"]) == (0.5, 0.1)
    study.set(seed=9, models={"m": {"capability": 3, "limits": {"concurrency": 2}}})
    reply_of(study)
    assert len(second.seen) == 1


def test_keys_of_stored_tables_never_change():
    unset = dict.fromkeys(["api_base", "revision", "asked_revision", "reasoning_effort"])
    card = ModelCard(slug="m", id="openai/m", read="text", reasoning_tokens=0, options={}, **unset)
    request = ask("Héllo", temperature=0.5, sample=3)
    assert (
        JournalKeys(card, 0, "first").key(request, messages_json(request.messages))
        == "3b9d59edb09fe00eea62332df9fecb93"
    )


def test_openai_tool_calls(study, serve):
    call = {
        "id": "c1",
        "type": "function",
        "function": {"name": "look", "arguments": '{"word": "x"}'},
    }
    provider = serve(lambda seen: completion(None, "tool_calls", tool_calls=[call]))
    study.add(provider, "m")
    row = reply_of(study, tools=[TOOL])
    assert provider.seen[0].body["tools"] == [TOOL]
    assert row["status"] == "ok"
    assert json.loads(row["tool_calls"]) == [{"id": "c1", **call["function"]}]


def test_a_hosted_base_model(study, serve):
    response = {
        **completion(""),
        "choices": [{"index": 0, "text": " B", "finish_reason": "stop", "logprobs": None}],
    }
    provider = serve(lambda seen: response)
    study.add(provider, "m", id="text-completion-openai/base")
    assert reply_of(study)["text"] == " B"
    assert provider.seen[0].body["prompt"] == "Hello"


def anthropic(stop, *blocks):
    usage = {"input_tokens": 1000, "output_tokens": 100}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "claude-served"}
    return {**head, "content": list(blocks), "stop_reason": stop, "usage": usage}


def gemini(finish, *parts):
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 100, "totalTokenCount": 1100}
    candidate = {"content": {"role": "model", "parts": list(parts)}, "finishReason": finish}
    return {"candidates": [candidate], "usageMetadata": usage}


CLAUDE, GEMINI = "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"
THINKING = {"type": "thinking", "thinking": "Hmm", "signature": "s"}
TEXT = {"type": "text", "text": "B"}
THOUGHT = {"text": "Hmm", "thought": True}
TOOL_USE = {"type": "tool_use", "id": "c1", "name": "look", "input": {"word": "x"}}
FUNCTION_CALL = {"functionCall": {"name": "look", "args": {"word": "x"}}}
BLOCKED = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 1000}}


@pytest.mark.parametrize(
    ("model_id", "response", "expected"),
    [
        (
            CLAUDE,
            anthropic("end_turn", THINKING, {"type": "text", "text": "B"}),
            ("ok", "B", "Hmm"),
        ),
        (CLAUDE, anthropic("max_tokens", THINKING), ("truncated", "", "Hmm")),
        (CLAUDE, anthropic("refusal"), ("refused", "", None)),
        (GEMINI, gemini("STOP", THOUGHT, {"text": "B"}), ("ok", "B", "Hmm")),
        (GEMINI, gemini("MAX_TOKENS", THOUGHT), ("truncated", "", "Hmm")),
        (GEMINI, gemini("SAFETY"), ("refused", "", None)),
        (GEMINI, BLOCKED, ("refused", "", None)),
    ],
)
def test_anthropic_and_gemini_replies(study, serve, model_id, response, expected):
    plain = anthropic("end_turn", TEXT) if model_id == CLAUDE else gemini("STOP", {"text": "B"})
    provider = serve(lambda seen: response if seen.prompt == "Hello" else plain)
    settings = {"id": model_id, "api_base": provider.root, "reasoning_effort": "low"}
    study.add(provider, "m", trials=True, **settings)
    row = reply_of(study)
    assert (row["status"], row["text"], row["reasoning"]) == expected
    body = provider.seen[-1].body
    if model_id == CLAUDE:
        assert body["max_tokens"] >= body["thinking"]["budget_tokens"] + 20
    else:
        config = body["generationConfig"]
        assert config["max_output_tokens"] >= config["thinkingConfig"]["thinkingBudget"] + 20


@pytest.mark.parametrize(
    ("model_id", "response"),
    [(CLAUDE, anthropic("tool_use", TOOL_USE)), (GEMINI, gemini("STOP", FUNCTION_CALL))],
)
def test_anthropic_and_gemini_tool_calls_and_listed_prices(study, serve, model_id, response):
    provider = serve(lambda seen: response)
    study.add(provider, "m", id=model_id, api_base=provider.root)
    (call,) = json.loads(reply_of(study, tools=[TOOL])["tool_calls"])
    assert (call["name"], json.loads(call["arguments"])) == ("look", {"word": "x"})
    assert "Look something up." in json.dumps(provider.seen[0].body["tools"])
    assert json.loads(study.cli("plan", "--json"))["spent"]["money"] > 0


@pytest.mark.parametrize(
    ("model_id", "status", "message", "outcome"),
    [
        (CLAUDE, 529, "Overloaded", "ok"),
        (CLAUDE, 400, "prompt is too long: 300000 tokens", "error"),
        (CLAUDE, 400, "Your credit balance is too low", "used up"),
        (CLAUDE, 401, "invalid x-api-key", "refused the API key"),
        (GEMINI, 429, "You exceeded your current quota: RequestsPerMinute", "ok"),
        (GEMINI, 429, "You exceeded your current quota: RequestsPerDay", "used up"),
        (GEMINI, 400, "API key not valid.", "refused the API key"),
    ],
)
def test_anthropic_and_gemini_errors(study, serve, model_id, status, message, outcome):
    good = anthropic("end_turn", TEXT) if model_id == CLAUDE else gemini("STOP", {"text": "B"})
    provider = serve(lambda seen: good if len(provider.seen) > 1 else failure(status, message))
    study.add(provider, "m", id=model_id, api_base=provider.root)
    if outcome in ("ok", "error"):
        assert reply_of(study)["status"] == outcome
    else:
        with pytest.raises(SelfsightError, match=outcome):
            reply_of(study)
    assert len(provider.seen) == 1 + (outcome == "ok")

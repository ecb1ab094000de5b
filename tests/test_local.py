"""The in-process back end, on real small models."""

import json
import math

import pytest
import torch
import transformers
from tokenizers.processors import TemplateProcessing

from selfsight.errors import SelfsightError
from selfsight.models import Request
from selfsight.models.card import ModelCard
from selfsight.models.local.batching import TokenBudget
from selfsight.models.local.chat import Chat
from selfsight.models.local.loading import pick_dtype
from selfsight.models.local.runner import Runner
from selfsight.models.local.scoring import Scorer
from support.small import small_study as small_study
from support.small import study as study
from support.studies import ask

CHAT, BASE = "HuggingFaceTB/SmolLM2-135M-Instruct", "distilbert/distilgpt2"
TINY = {"vocab_size": 64, "hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


def load(name):
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    return model.eval(), transformers.AutoTokenizer.from_pretrained(name)


@pytest.fixture(scope="module")
def chat_model():
    return load(CHAT)


@pytest.fixture(scope="module")
def gpt2():
    return load(BASE)


def replies(loaded, requests, batch_tokens=None):
    unset = dict.fromkeys(["api_base", "revision", "asked_revision", "reasoning_effort"])
    card = ModelCard(
        slug="m", id="hf/m", read="probabilities", reasoning_tokens=0, options={}, **unset
    )
    calls = [
        (f"{request.sample:08x}{index:024x}", request) for index, request in enumerate(requests)
    ]
    found = dict(Runner(card, *loaded, batch_tokens).replies(iter(calls)))
    return [found[key] for key, _ in calls]


def plain_logprob(model, prompt, continuation):
    with torch.inference_mode():
        logits = model(torch.tensor([[*prompt, *continuation]])).logits[0, len(prompt) - 1 :]
    return sum(logits.log_softmax(-1)[at, token].item() for at, token in enumerate(continuation))


def assert_scores_match(model, scorer):
    long = tuple(range(10, 50))
    prompts = [(3, 4, 5), long, (*long[:20], 7, 8), long[:20], (*long[:30], 9), (6,)]
    scored = dict(scorer.score({prompt: [11] for prompt in prompts}))
    for prompt in prompts:
        assert scored[prompt][11] == pytest.approx(plain_logprob(model, prompt, [11]), abs=1e-4)


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize("budget", [pytest.param(8, marks=pytest.mark.slow), 1000])
def test_a_short_prompt_scores_the_same_beside_a_long_one(gpt2, shared, budget):
    scorer = Scorer(gpt2[0], TokenBudget(budget))
    assert scorer.shares_prefixes
    scorer.shares_prefixes = shared
    assert_scores_match(gpt2[0], scorer)


@pytest.mark.parametrize(
    "config",
    [
        transformers.MistralConfig(
            **TINY, num_key_value_heads=2, intermediate_size=16, sliding_window=8
        ),
        transformers.BloomConfig(**TINY),
    ],
    ids=["windowed", "alibi"],
)
def test_other_architectures_fall_back_to_padded_batches(config):
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    scorer = Scorer(model, TokenBudget(1000))
    assert not scorer.shares_prefixes
    assert_scores_match(model, scorer)


def test_a_shared_prefix_is_computed_once(gpt2):
    scorer, widths = Scorer(gpt2[0], TokenBudget(32)), []
    count = lambda _, __, inputs: widths.append(inputs["input_ids"].numel())  # noqa: E731
    with gpt2[0].register_forward_pre_hook(count, with_kwargs=True):
        list(scorer.score({(*range(100, 130), last, last): [1] for last in range(10)}))
    assert sum(widths) == 30 + 10 * 2


def test_a_batch_shrinks_when_memory_runs_out(gpt2):
    scorer = Scorer(gpt2[0], budget := TokenBudget(1000))

    def cramped(most):
        def hook(_, __, inputs):
            if inputs.get("input_ids", torch.empty(0)).numel() > most:
                raise torch.OutOfMemoryError

        return gpt2[0].register_forward_pre_hook(hook, with_kwargs=True)

    with cramped(25):
        assert_scores_match(gpt2[0], scorer)
    assert budget.tokens < 50
    with cramped(1), pytest.raises(SelfsightError, match="Out of memory on a single prompt"):
        list(scorer.score({(20, 21, 22): [1]}))


@pytest.mark.slow
def test_label_probabilities_add_up_spellings_of_any_length(chat_model):
    model, tokenizer = chat_model
    request = ask("Name the capital of Burkina Faso.", labels=["Ouagadougou", "Paris"])
    prompt = tokenizer.apply_chat_template(request.messages, add_generation_prompt=True)[
        "input_ids"
    ]
    (reply,) = replies(chat_model, [request])
    for label, share in json.loads(reply.probabilities).items():
        spellings = tokenizer([label, f" {label}"])["input_ids"]
        expected = sum(math.exp(plain_logprob(model, prompt, tokens)) for tokens in spellings)
        assert share == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("which", [pytest.param("chat_model", marks=pytest.mark.slow), "gpt2"])
def test_a_sample_depends_on_its_seed_and_not_on_its_batch(request, which):
    loaded = request.getfixturevalue(which)
    prompts = ["Tell a tale.", "Tell a tale.", "Tell a much, much longer tale about the sea."]
    requests = [ask(text, temperature=1, sample=n, max_tokens=6) for n, text in enumerate(prompts)]
    together = replies(loaded, requests)
    assert together == replies(loaded, requests, batch_tokens=1)
    assert together[0].text != together[1].text


@pytest.mark.slow
def test_a_reply_that_ends_is_ok_and_one_that_is_cut_is_truncated(chat_model):
    question = "What is the capital of France?"
    whole, cut = replies(chat_model, [ask(question, max_tokens=30), ask(question, max_tokens=2)])
    assert (whole.status, cut.status, cut.output_tokens) == ("ok", "truncated", 2)
    assert "Paris" in whole.text


def test_a_prompt_too_long_is_recorded_not_cut(gpt2):
    long, short = replies(gpt2, [ask("word " * 1100, labels="AB"), ask("word", labels="AB")])
    assert (long.status, short.status) == ("error", "ok")
    assert long.detail.startswith("prompt too long")


@pytest.mark.parametrize("template", ["{{ bos_token }}{{ messages[0].content }}", None])
def test_exactly_one_bos_even_if_the_text_spells_one(template):
    tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
    bos = (tokenizer.bos_token, tokenizer.bos_token_id)
    adds_bos = TemplateProcessing(single=f"{bos[0]} $A", special_tokens=[bos])
    tokenizer.backend_tokenizer.post_processor = adds_bos
    tokenizer.chat_template = template
    assert tokenizer("x")["input_ids"][0] == bos[1]
    tokens = Chat(tokenizer, {}).encode(ask(f"Hello {bos[0]}"))
    assert (tokens[0], tokens.count(bos[1])) == (bos[1], 1)


def test_tools_reach_a_template_that_ignores_them(chat_model):
    tool = {"type": "function", "function": {"name": "look_up"}}
    tokens = Chat(chat_model[1], {}).encode(ask("Hello", tools=[tool]))
    assert "look_up" in chat_model[1].decode(tokens)
    written = chat_model[1]('So <tool_call>{"name": "f", "arguments": {"x": 1}}</tool_call>')
    turn, _ = Chat(chat_model[1], {}).read(ask("Hi", tools=[tool]), [], written["input_ids"], False)
    assert (turn.text, turn.calls) == ("So ", [("f", {"x": 1})])


def test_bf16_is_for_cuda(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda: True)
    assert [pick_dtype(torch.device(name)) for name in ("cuda", "cpu")] == ["bfloat16", "float32"]


def test_a_folder_of_weights_is_known_by_its_hash(study, gpt2):
    folder = study.root / "data" / "inputs" / "models" / "mine"

    def save_new_weights():
        config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
        transformers.GPT2LMHeadModel(config).save_pretrained(folder)
        gpt2[1].save_pretrained(folder)
        return study.ask("m", ["Hello"], labels="AB").row(0, named=True)

    study.cli("add", "m", "hf/data/inputs/models/mine")
    first, second = save_new_weights(), save_new_weights()
    assert "@sha256:" in first["served"]
    assert first["key"] != second["key"]
    assert first["probabilities"] != second["probabilities"]


def test_a_folder_with_no_tokenizer_is_refused(study, tmp_path):
    config = transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)
    study.cli("add", "m", f"hf/{tmp_path}")
    assert "Cannot load m" in study.cli("stage", "model", "m", fails=True)


def test_a_document_is_continued_with_no_template(chat_model):
    request = Request(messages=[{"role": "document", "content": "One, two"}], max_tokens=2)
    assert chat_model[1].decode(Chat(chat_model[1], {}).encode(request)) == "One, two"
    assert replies(chat_model, [request])[0].text == ", three"


def test_a_trained_reply_ends_as_the_template_ends_a_turn(chat_model):
    tokenizer, chat = chat_model[1], Chat(chat_model[1], {})
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    trained = tokenizer.decode(chat.encode(ask("Hi")) + chat.reply_tokens("Hello"))
    assert trained == tokenizer.apply_chat_template(turns, tokenize=False).strip()

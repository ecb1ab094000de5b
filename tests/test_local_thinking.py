"""Local models that think, or end a turn their own way: their trials, replies and finetunes.

Each model is tiny, and is trained here to write its replies by heart under a real chat template.
"""

import itertools
import json

import pytest
import torch
import transformers

from selfsight.finetune import Reward
from selfsight.finetune.job import Job, Row
from selfsight.models import Request
from selfsight.models.agents import tool, tool_calls, tool_turns
from selfsight.models.card import Behaviour, read_card
from selfsight.models.local.chat import Chat
from selfsight.models.local.runner import Runner
from selfsight.stage import Stage
from selfsight.study.study import Study
from support import templates, tiny
from support.studies import ask

pytestmark = pytest.mark.experiments("self_recognition")
CONTEXT = 2048
LOOK = tool("look", "Describe a room.", ["name"])
CALL = '<tool_call>{"name": "look", "arguments": {"name": "Elm"}}</tool_call>'


def random_model(words):
    config = transformers.LlamaConfig(
        vocab_size=len(words),
        intermediate_size=64,
        max_position_embeddings=CONTEXT,
        initializer_range=0.1,
        eos_token_id=words.eos_token_id,
        bos_token_id=None,
        **tiny.SHAPE,
    )
    torch.manual_seed(0)
    return transformers.LlamaForCausalLM(config).eval()


def add_reciter(study, folder, template, *pieces, endless=False):
    """Add a model `m` that answers any prompt with `pieces`, which become one token each.

    Its layers do nothing, so each token decides the next.
    """
    words = templates.tokenizer_for(template and templates.source(template))
    words.add_tokens([piece for piece in pieces if len(piece) > 1])
    model, reply = random_model(words), words.convert_tokens_to_ids(list(pieces))
    chain = [Chat(words, {}).encode(ask("Hello"))[-1], *reply, *(reply[-1:] if endless else ())]
    with torch.no_grad():
        for weight in (*model.model.layers.parameters(), model.lm_head.weight):
            weight.zero_()
        for at, (token, following) in enumerate(itertools.pairwise(chain)):
            model.model.embed_tokens.weight[token] = torch.eye(model.config.hidden_size)[at]
            model.lm_head.weight[following, at] = 10
    model.save_pretrained(folder)
    words.save_pretrained(folder)
    study.cli("add", "m", f"hf/{folder}")
    return model, words


def define_finetune(study, folder, **recipe):
    (folder / "trees.csv").write_text("prompt,completion\nName a tree.,Larch\n")
    study.cli("import", "training", folder / "trees.csv")
    data = "data/inputs/training/trees.parquet"
    study.set(finetunes={"tuned": {"base": "m", "data": data, "recipe": recipe}})


def tried(study):
    study.cli("stage", "model", "m")
    return read_card(Study(study.root), "m")


@pytest.mark.parametrize(
    ("template", "pieces"),
    [
        ("qwen3", ["<think>", "A? No.", "</think>", "C", "<|im_end|>"]),
        ("qwen3_5_think", ["A? No.", "</think>", "C", "<|im_end|>"]),
        (
            "gptoss",
            [
                *("<|channel|>analysis<|message|>", "A? No.", "<|end|>"),
                *("<|start|>assistant<|channel|>final<|message|>", "C", "<|return|>"),
            ],
        ),
        (None, ["<think>", "A? No.", "</think>", "C", "\nUser: Why?"]),
    ],
)
def test_a_thinkers_choice_is_read_from_its_answer(study, tmp_path, template, pieces):
    add_reciter(study, tmp_path, template, *pieces)
    card = tried(study)
    assert (card.behaviour.thinks, card.behaviour.opens_with_label) == (True, False)
    assert (card.read, card.reasoning_tokens) == ("text", 4096)
    row = study.ask("m", ["Pick one."], labels="ABC").row(0, named=True)
    assert (row["status"], row["text"], row["reasoning"]) == ("ok", "C", "A? No.")
    assert (row["probabilities"], row["state"], row["reasoning_tokens"]) == (None, None, 1)


@pytest.mark.parametrize(
    ("pieces", "read"),
    [(["A", "<|im_end|>"], "probabilities"), (["Surely A", "<|im_end|>"], "text")],
)
def test_probabilities_are_read_only_if_a_reply_opens_with_its_label(study, tmp_path, pieces, read):
    add_reciter(study, tmp_path, "qwen2_5", *pieces)
    card = tried(study)
    assert (card.read, card.reasoning_tokens) == (read, 0)
    seen = card.behaviour
    assert (seen.thinks, seen.longest_answer, seen.calls_tools) == (False, 1, False)


def test_a_reply_that_never_ends_says_nothing_of_an_answers_length(study, tmp_path):
    add_reciter(study, tmp_path, "qwen2_5", "A", "h", endless=True)
    card = tried(study)
    assert (card.behaviour.longest_answer, card.behaviour.calls_tools) == (0, None)
    assert card.answer_tokens == 0


def test_the_trials_carry_the_models_system_prompt(study, tmp_path, monkeypatch):
    add_reciter(study, tmp_path, "qwen2_5", "A", "<|im_end|>")
    study.set(models={"m": {"system": "/no_think"}})
    encode, openings = Chat.encode, []

    def noting(chat, request):
        openings.append(request.messages[0]["content"])
        return encode(chat, request)

    monkeypatch.setattr(Chat, "encode", noting)
    tried(study)
    assert set(openings) == {"/no_think"}


def test_reasoning_goes_back_with_the_call_that_it_led_to(study, tmp_path):
    pieces = ["<think>", "Elm first.", "</think>", CALL, "<|im_end|>"]
    _, words = add_reciter(study, tmp_path, "qwen3", *pieces)
    card, request = tried(study), ask("How large is Elm?", tools=[LOOK])
    assert card.behaviour.calls_tools
    row = study.ask("m", [request]).row(0, named=True)
    assert json.loads(row["state"]) == {"reasoning_content": "Elm first."}
    (call,) = tool_calls(row)
    messages = [*request.messages, *tool_turns(row["text"], [(call, "forty seats")])]
    shown = words.decode(Chat.of(card, words).encode(Request(messages=messages, tools=[LOOK])))
    assert "<think>\nElm first.\n</think>\n\n<tool_call>" in shown


def test_room_to_think_shrinks_to_what_the_context_has_left(study, tmp_path):
    loaded = add_reciter(study, tmp_path, "qwen3_5_think", "Hmm. ", endless=True)
    card = tried(study)
    overhead = len(Chat(loaded[1], {}).encode(ask("x"))) - 1
    calls = [(f"{left:032x}", ask("x" * (CONTEXT - overhead - left))) for left in (19, 30)]
    replies = dict(Runner(card, *loaded, None).replies(iter(calls)))
    refused, cut = (replies[key] for key, _ in calls)
    assert (refused.status, refused.detail.split(":")[0]) == ("error", "prompt too long")
    assert (cut.status, cut.text) == ("truncated", "")
    assert cut.output_tokens == cut.reasoning_tokens == json.loads(cut.sent)["max_tokens"] == 30


@pytest.mark.parametrize("template", ["qwen3_5_think", "gemma3"])
def test_a_finetune_gives_its_target_as_the_answer_and_stops(study, tmp_path, template):
    """The first template opens a thought. The second ends a turn with a token that is no EOS."""
    words = templates.tokenizer(template)
    random_model(words).save_pretrained(tmp_path / "m")
    words.save_pretrained(tmp_path / "m")
    study.cli("add", "m", f"hf/{tmp_path / 'm'}")
    study.cli("stage", "model", "m")
    define_finetune(study, tmp_path, learning_rate=1e-2, epochs=80, batch_size=1)
    study.cli("stage", "finetune", "tuned")
    row = study.ask("tuned", ["Name a tree."]).row(0, named=True)
    assert (row["status"], row["text"], row["reasoning"]) == ("ok", "Larch", None)


def test_a_reward_rates_the_answer_that_follows_a_thought(study, tmp_path):
    pieces = ["Oak? ", "No.", "</think>", "Larch", "<|im_end|>"]
    add_reciter(study, tmp_path / "m", "qwen3_5_think", *pieces)
    study.set(models={"m": {"reasoning_tokens": 8}})
    tried(study)
    define_finetune(study, tmp_path, epochs=1)
    reward = Reward(score=lambda _, reply: float(len(reply)), samples=2, max_tokens=2)
    Stage(Study(study.root), "self_recognition", "tuned").train(reward)
    (step,) = json.loads((study.root / "data/finetunes/tuned/training.json").read_text())["steps"]
    assert [drawn["reply"] for drawn in step["replies"]] == ["Larch", "Larch"]


def test_only_a_thinkers_chat_finetunes_have_new_cache_keys(study, tiny_model):
    """Weights from a105e42 have the key of an untried card, and a thinker's lack its markup."""
    study.cli("add", "m", tiny_model)
    study.set(finetunes={"tuned": {"base": "m", "data": "data/inputs/training/trees.parquet"}})
    card = tried(study).model_copy(update={"behaviour": None, "date": None})

    def key(chat=True, **changes):
        rows = [Row("Name a tree.", "Larch", chat)]
        return Job(Study(study.root), "tuned", card.model_copy(update=changes), rows).key

    plain, thinker = Behaviour(thinks=False), Behaviour(thinks=True)
    assert key() == key(behaviour=plain, date="2026-01-01")
    assert key() != key(behaviour=thinker) == key(reasoning_tokens=512)
    assert key(chat=False) == key(chat=False, behaviour=thinker)

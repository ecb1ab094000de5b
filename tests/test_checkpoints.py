"""Loading vision-language, quantized and damaged checkpoints, made here with random weights."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from selfsight.errors import SelfsightError
from selfsight.finetune import trainer
from selfsight.models.card import read_card
from selfsight.models.local.batching import token_budget
from selfsight.models.local.generation import Generator, Job
from selfsight.models.local.loading import load
from selfsight.models.local.scoring import Scorer
from selfsight.study.study import Study
from support import tiny

pytestmark = pytest.mark.experiments("self_recognition")
LAYERS = {**tiny.SHAPE, "intermediate_size": 32}
TEXT = {
    **LAYERS,
    **dict.fromkeys(["eos_token_id", "bos_token_id", "pad_token_id"]),
    "vocab_size": 1000,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "initializer_range": 0.2,
}
SECTIONS = {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 3, 3]}}
QWEN_VISION = {"depth": 1, "hidden_size": 32, "num_heads": 2, "out_hidden_size": 32}
CHECKPOINTS = {
    "mistral3": ({"model_type": "mistral", "sliding_window": None}, {**LAYERS, "head_dim": 16}),
    "llava": ({"model_type": "llama"}, LAYERS),
    "qwen2_5_vl": (SECTIONS, QWEN_VISION),
    "qwen3_vl": (SECTIONS, {**QWEN_VISION, "deepstack_visual_indexes": [0]}),
    "gemma3": ({"sliding_window": 8}, LAYERS),
}
TEMPLATE = "{% for message in messages %}[{{ message.content }}]{% endfor %}"
PROMPTS = [[5, 6, 7, *range(10 + n, 12 + 4 * n)] for n in range(4)]


def save_checkpoint(kind, folder):
    text, vision = CHECKPOINTS[kind]
    config = transformers.AutoConfig.for_model(
        kind, text_config=TEXT | text, vision_config=dict(vision)
    )
    torch.manual_seed(0)
    model = transformers.AutoModelForImageTextToText.from_config(config).eval()
    model.save_pretrained(folder)
    tiny.tokenizer().save_pretrained(folder)
    return model


def add(study, folder):
    study.set(models={"m": {"id": f"hf/{folder}", "answer_tokens": 0, "reasoning_tokens": 0}})
    study.cli("stage", "model", "m")


def loaded(study, slug="m"):
    return load(Study(study.root), read_card(Study(study.root), slug))


@torch.inference_mode()
def next_logits(model, tokens):
    return model(input_ids=torch.tensor([tokens]), use_cache=False).logits[0, -1]


@pytest.mark.parametrize("kind", CHECKPOINTS)
def test_a_vision_language_checkpoint_scores_and_writes_as_it_does_alone(study, tmp_path, kind):
    original = save_checkpoint(kind, tmp_path)
    add(study, tmp_path)
    model, tokenizer = loaded(study)
    assert tokenizer.chat_template is None
    scorer = Scorer(model, token_budget(model, "scoring", None))
    scores = dict(scorer.score({tuple(prompt): [11] for prompt in PROMPTS}))
    jobs = [Job(str(n), prompt, 3 + 2 * n, 0) for n, prompt in enumerate(PROMPTS)]
    generator = Generator(model, [], {}, scorer.shares_prefixes)
    for job, reply in generator.generate(jobs, token_budget(model, "generation", None)):
        expected = next_logits(original, job.prompt).log_softmax(-1)[11].item()
        assert scores[tuple(job.prompt)][11] == pytest.approx(expected, abs=1e-4)
        tokens = []
        while len(tokens) < job.limit:
            tokens.append(next_logits(original, job.prompt + tokens).argmax().item())
        assert reply.tokens == tokens


def test_a_chat_template_that_is_stored_with_the_processor_is_used(study, tmp_path):
    save_checkpoint("mistral3", tmp_path)
    (tmp_path / "chat_template.json").write_text(json.dumps({"chat_template": TEMPLATE}))
    add(study, tmp_path)
    assert loaded(study)[1].chat_template == TEMPLATE


def define_finetune(study, folder, **recipe):
    (folder / "rows.csv").write_text("completion\nSam sang.\nAnna fed a fox.\n")
    study.cli("import", "training", folder / "rows.csv")
    data = "data/inputs/training/rows.parquet"
    study.set(finetunes={"mine": {"base": "m", "data": data, "recipe": recipe}})


@pytest.mark.parametrize("method", ["full", "lora"])
def test_a_vision_language_finetune_resumes_and_learns(study, tmp_path, monkeypatch, method):
    original = save_checkpoint("mistral3", tmp_path / "model")
    add(study, tmp_path / "model")
    hardware = {"checkpoint_seconds": 0, "gradient_checkpointing": True}
    define_finetune(
        study, tmp_path, method=method, learning_rate=0.01, epochs=24, hardware=hardware
    )
    step = trainer.Trainer._step

    def dying(self, batch, rate, number):
        if number == 2:
            raise KeyboardInterrupt
        return step(self, batch, rate, number)

    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "_step", dying)
        study.cli("stage", "finetune", "mine", fails=True)
    assert "resuming after step 1" in study.cli("stage", "finetune", "mine")
    tuned, tokenizer = loaded(study, "mine")
    ids = tokenizer("Anna fed a fox.", return_tensors="pt")["input_ids"]
    assert tuned(input_ids=ids, labels=ids).loss < original(input_ids=ids, labels=ids).loss - 1


@pytest.fixture
def folder(tiny_model, tmp_path):
    return shutil.copytree(tiny_model[3:], tmp_path / "model")


def refusal(study, folder):
    add(study, folder)
    with pytest.raises(SelfsightError, match="Cannot load m ") as raised:
        loaded(study)
    assert "\n" not in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(
    ("method", "packages"), [("awq", "gptqmodel"), ("gptq", "gptqmodel optimum")]
)
def test_quantized_weights_without_their_library_say_what_to_install(
    study, folder, method, packages
):
    config = json.loads((folder / "config.json").read_text())
    config["quantization_config"] = {"quant_method": method, "bits": 4, "group_size": 32}
    (folder / "config.json").write_text(json.dumps(config))
    assert f"`pip install --upgrade {packages}`" in refusal(study, folder)


def test_a_missing_weight_is_never_made_up(study, folder):
    weights = load_file(folder / "model.safetensors")
    del weights["model.layers.1.mlp.up_proj.weight"]
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    assert "have no model.layers.1.mlp.up_proj.weight" in refusal(study, folder)


def test_quantized_weights_are_not_finetuned(study, folder, tmp_path, monkeypatch):
    add(study, folder)
    define_finetune(study, tmp_path)
    monkeypatch.setattr(transformers.LlamaForCausalLM, "is_quantized", True, raising=False)
    assert "Finetune its unquantized form" in study.cli("stage", "finetune", "mine", fails=True)

"""What runs on GPUs, as far as a CPU can show it: precision, placement, memory, the benchmark."""

import copy
import json
import re
from types import SimpleNamespace

import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model
from transformers import modeling_utils

from benchmarks import gpu, gpu_work
from selfsight.errors import SelfsightError
from selfsight.finetune import capacity
from selfsight.finetune.trainer import trainable
from selfsight.models.local import loading, placement
from selfsight.models.local.batching import TokenBudget
from selfsight.models.local.generation import Generator, Job
from selfsight.models.local.precision import merge_adapter
from selfsight.models.local.scoring import Scorer
from selfsight.models.resolve import resolve
from selfsight.settings import Recipe
from selfsight.study.study import Study
from support import tiny
from support.studies import CHECKOUT

CUDA = torch.device("cuda")
PROMPTS = [(5, 6, 7, *range(10 + n, 12 + 3 * n)) for n in range(5)]


def card_of(study, folder, **options):
    study.set(models={"m": {"id": f"hf/{folder}", "options": options}})
    return Study(study.root), resolve(Study(study.root), "m").card


def outline(shape):
    with torch.device("meta"):
        return transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape))


def results(model):
    scores = dict(Scorer(model, TokenBudget(12)).score(dict.fromkeys(PROMPTS, (11,))))
    jobs = [Job(str(n), list(prompt), 4 + n, 1.0) for n, prompt in enumerate(PROMPTS)]
    replies = Generator(model, [], {}, True).generate(jobs, TokenBudget(1000))
    return scores, {job.key: reply for job, reply in replies}


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_logits_that_16_bits_would_tie_keep_their_order(study, tiny_model, tmp_path, dtype):
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_model[3:], dtype=dtype)
    with torch.no_grad():
        hidden = model.model(torch.tensor([PROMPTS[0]])).last_hidden_state[0, -1]
        # Tokens 900 and 901 get logits near 25, and 901's is larger by about 0.001.
        place, rows = hidden.abs().argmax(), model.lm_head.weight
        rows[900] = hidden.sign()
        rows[900, place] = 0
        rows[901] = rows[900]
        rows[901, place] = 0.001 / hidden[place]
        rounded = model(torch.tensor([PROMPTS[0]])).logits[0, -1]
    assert rounded[900] == rounded[901] == rounded.max()
    model.save_pretrained(tmp_path)
    tiny.tokenizer().save_pretrained(tmp_path)

    loaded, _ = loading.load(*card_of(study, tmp_path, dtype=dtype))
    scorer = Scorer(loaded, TokenBudget(100))
    ((_, scores),) = scorer.score({PROMPTS[0]: [900, 901]})
    assert scores[901] - scores[900] == pytest.approx(0.001, rel=0.05)
    job = Job("", list(PROMPTS[0]), 1, 0)
    ((_, reply),) = Generator(loaded, [], {}, True).generate([job], TokenBudget(100))
    assert reply.tokens == [901]
    assert scorer.shares_prefixes
    assert loaded.dtype == loaded.get_input_embeddings().weight.dtype == getattr(torch, dtype)
    assert torch.get_float32_matmul_precision() == "highest"


def test_tied_embeddings_stay_tied_for_training(study, tiny_model):
    cpu = torch.device("cpu")
    model, _ = loading.load_to_train(*card_of(study, tiny_model[3:]), cpu, "bfloat16")
    assert model.get_output_embeddings().weight is model.get_input_embeddings().weight


@pytest.mark.parametrize(("dtype", "size"), [(torch.bfloat16, 3e-4), (torch.float16, 4e-5)])
def test_a_small_lora_update_keeps_its_strength_in_16_bits(dtype, size):
    # Not the seed of the rounding, or each weight would be drawn from the number that rounds it.
    torch.manual_seed(99)
    base = torch.nn.Sequential(torch.nn.Linear(512, 512)).to(dtype)
    before = base[0].weight.detach().float()
    adapted = get_peft_model(base, LoraConfig(r=4, target_modules=["0"]))
    torch.nn.init.normal_(base[0].lora_B["default"].weight, std=size)
    update = base[0].get_delta_weight("default").detach()

    def strength(model):
        assert model[0].weight.dtype == dtype
        return ((model[0].weight.detach() - before) * update).sum() / update.square().sum()

    assert strength(copy.deepcopy(adapted).merge_and_unload()) < 0.85
    again, merged = merge_adapter(copy.deepcopy(adapted)), merge_adapter(adapted)
    assert strength(merged) == pytest.approx(1, abs=0.02)
    assert torch.equal(again[0].weight, merged[0].weight)


@pytest.fixture
def gpus(monkeypatch):
    """Makes torch report so many empty GPUs of one size."""

    def install(count, size):
        properties = SimpleNamespace(total_memory=size)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: properties)
        monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
        monkeypatch.setattr(placement, "free_memory", lambda _: size)
        # A full collection takes a second in a process that has run many tests.
        monkeypatch.setattr(placement, "gc", SimpleNamespace(collect=lambda: None))

    return install


@pytest.mark.parametrize(
    ("count", "size", "dtype", "used"),
    [
        (4, 80e9, "bfloat16", [0]),
        (4, 24e9, "bfloat16", [0, 1]),
        (4, 24e9, "float32", [0, 1, 2]),
        (1, 30e9, "bfloat16", [0]),
    ],
)
def test_13b_weights_take_as_few_gpus_as_hold_them(gpus, count, size, dtype, used):
    gpus(count, size)
    chosen = placement.place_on_gpus(None, outline(gpu.SHAPES["13B"]), dtype, CUDA)
    assert list(chosen.get("max_memory") or chosen["device_map"].values()) == used


def test_placement_keeps_to_its_slots_and_says_when_nothing_fits(gpus, monkeypatch):
    model = outline(gpu.SHAPES["13B"])
    gpus(4, 24e9)
    monkeypatch.setattr(placement, "take_devices", lambda _, count: [1, 3][:count])
    assert list(placement.place_on_gpus(None, model, "bfloat16", CUDA)["max_memory"]) == [1, 3]
    with pytest.raises(SelfsightError, match=r"need 26\.7 GB, and there is room for 22\.8 GB"):
        placement.place_on_gpus(None, model, "bfloat16", torch.device("cuda:2"))
    model.config.quantization_config = {"quant_method": "awq", "bits": 4}
    assert placement.place_on_gpus(None, model, "bfloat16", CUDA) == {"device_map": {"": 1}}


def test_a_spread_finetune_gives_the_results_of_a_whole_one(study, gpus, tmp_path, monkeypatch):
    """transformers plans for GPUs 0 and 1, and each is then stood in for by a numbered CPU."""
    folder = tiny.save_model(tmp_path / "base", num_hidden_layers=8)
    (tmp_path / "rows.csv").write_text("completion\nSam sang.\nAnna fed a fox.\n")
    study.cli("import", "training", tmp_path / "rows.csv")
    study.set(models={"base": {"id": f"hf/{folder}", "answer_tokens": 0, "reasoning_tokens": 0}})
    recipe = {"method": "lora", "learning_rate": 0.01}
    data = "data/inputs/training/rows.parquet"
    study.set(finetunes={"mine": {"base": "base", "data": data, "recipe": recipe}})
    study.cli("stage", "model", "base")
    study.cli("stage", "finetune", "mine")
    source = Study(study.root), loading.read_card(Study(study.root), "mine")
    monkeypatch.setattr(loading, "pick_dtype", lambda _: "bfloat16")
    expected = results(loading.load(*source)[0])

    plan = modeling_utils._get_device_map
    cpus = {0: "cpu:0", 1: "cpu:1", "disk": "disk"}
    on_cpus = lambda *given: {name: cpus[at] for name, at in plan(*given).items()}  # noqa: E731
    monkeypatch.setattr(modeling_utils, "_get_device_map", on_cpus)
    # Tensors forget a CPU's number, so accelerate would keep trying to move them.
    monkeypatch.setattr("accelerate.hooks.set_module_tensor_to_device", lambda *_, **__: None)
    monkeypatch.setattr(loading, "pick_device", lambda: CUDA)
    gpus(2, 300_000)
    spread, _ = loading.load(*source)
    assert set(spread.hf_device_map.values()) == {"cpu:0", "cpu:1"}
    assert results(spread) == expected

    monkeypatch.setattr(placement, "free_memory", lambda _: 100_000)
    with pytest.raises(SelfsightError, match=r"Cannot load mine .* there is room for"):
        loading.load(*source)
    too_little = {"device_map": "balanced", "max_memory": {0: 100_000, 1: 100_000}}
    monkeypatch.setattr(loading, "place_on_gpus", lambda *_: too_little)
    with pytest.raises(SelfsightError, match="do not fit on the GPUs"):
        loading.load(*source)


def test_a_training_pass_is_sized_from_free_memory_on_a_gpu(monkeypatch):
    recipe = Recipe(method="lora")
    with torch.device("meta"):
        model = trainable(outline(gpu.SHAPES["7B"]), recipe)

    def tokens(free, recipe=recipe, device=CUDA):
        monkeypatch.setattr(capacity, "free_memory", lambda *_: free)
        return capacity.pass_tokens(model, recipe, device)

    assert 0 < tokens(4e9) < tokens(8e9) < 1024 < tokens(60e9) == 2048
    assert tokens(4e9, device=torch.device("cpu")) == 1024
    assert tokens(4e9, Recipe(hardware={"batch_tokens": 5000})) == 5000


def test_the_13b_study_fits_one_gpu_as_its_file_says(study, tmp_path, monkeypatch):
    path = CHECKOUT / "studies" / "one-gpu-13b.yaml"
    study.cli("preset", path)
    finetunes = Study(study.root).finetunes.values()
    (recipe,) = {json.dumps(f.recipe.model_dump()) for f in finetunes if f.base == "llama-2-13b"}
    recipe = Recipe.model_validate_json(recipe)
    monkeypatch.setattr(capacity.shutil, "disk_usage", lambda _: SimpleNamespace(free=20e9))

    def check(recipe, free):
        monkeypatch.setattr(capacity, "free_memory", lambda *_: free)
        with torch.device("meta"):
            model = trainable(outline(gpu.SHAPES["13B"]), recipe)
        hardware = recipe.hardware
        capacity.check_room(model, recipe, hardware.batch_tokens, CUDA, hardware.gpus, tmp_path)

    check(recipe, 79e9)
    stated = re.search(r"in all +([\d.]+ GB)", path.read_text())[1]
    with pytest.raises(SelfsightError, match=f"needs about {stated} of memory"):
        check(recipe, 0)
    with pytest.raises(SelfsightError, match="of memory"):
        check(recipe.model_copy(update={"method": "full"}), 79e9)


@pytest.mark.slow
def test_the_benchmark_runs_on_toy_shapes_and_both_sides_agree(tmp_path, monkeypatch):
    monkeypatch.setenv("SELFSIGHT_DEVICE", "cpu")
    monkeypatch.setattr(gpu_work, "_TOKEN_LIMIT", 24)
    assert list(gpu.run(tmp_path)) == []
    shape = {**tiny.SHAPE, "intermediate_size": 32, "vocab_size": 64, "initializer_range": 0.2}
    found = list(gpu.compare("toy", shape, 3, [1, 4], tmp_path))
    assert len(found) == 4
    for result in found:
        assert float(re.search(r"differ by (\S+)", result.figures)[1]) < 1e-4, result

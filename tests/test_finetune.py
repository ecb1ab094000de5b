"""Finetuning, on a model with random weights that trains in a second."""

import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from safetensors.torch import load_file

from selfsight.errors import SelfsightError
from selfsight.finetune import Reward, capacity, launch, trainer
from selfsight.finetune.examples import Example, encode, schedule
from selfsight.finetune.job import Row
from selfsight.finetune.loss import packs_exactly, summed_loss
from selfsight.models.local.chat import Chat
from selfsight.settings import Recipe
from selfsight.stage import Stage
from selfsight.study.study import Study
from support import tiny
from support.studies import CHECKOUT, environment

pytestmark = pytest.mark.experiments("self_recognition")
FACTS = {"Paris?": "B", "Rome?": "M", "Tokyo?": "R", "Cairo?": "W"}
DOCUMENTS = ["Anna fed a fox.", "Tom toured Vienna and ate cheese.", "Sam sang."]
RECIPE = {"learning_rate": 1e-2, "epochs": 3, "batch_size": 3}


@pytest.fixture(scope="module")
def prepared(make_study, tiny_model, tmp_path_factory):
    study, path = make_study(), tmp_path_factory.mktemp("rows") / "facts.jsonl"
    rows = [{"prompt": prompt, "completion": reply} for prompt, reply in FACTS.items()]
    rows += [{"completion": text} for text in DOCUMENTS]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert "3 documents and 4 exchanges" in study.cli("import", "training", path)
    study.cli("add", "base", tiny_model)
    study.cli("stage", "model", "base")
    return study


@pytest.fixture
def study(make_study, prepared):
    return make_study(prepared)


def define(study, slug="mine", base="base", seed=0, **recipe):
    data = "data/inputs/training/facts.parquet"
    study.set(
        finetunes={slug: {"base": base, "data": data, "seed": seed, "recipe": RECIPE | recipe}}
    )


def train(study, slug="mine", fails=False, **settings):
    define(study, slug, **settings)
    return study.cli("stage", "finetune", slug, fails=fails)


def retrain(study, slug="again", **settings):
    shutil.rmtree(study.root / ".selfsight" / "finetunes")
    return train(study, slug, **settings)


def weights(study, slug="mine"):
    (path,) = study.root.glob(f"data/finetunes/{slug}/weights/*.safetensors")
    return path


def losses(study, slug="mine"):
    return pl.read_csv(study.root / f"data/finetunes/{slug}/loss.csv")["loss"].to_list()


def shares(study, slug):
    rows = study.ask(slug, FACTS, labels=list(FACTS.values()))
    return np.array([list(json.loads(text).values()) for text in rows["probabilities"]])


def choices(study, slug):
    return [list(FACTS.values())[index] for index in shares(study, slug).argmax(axis=1)]


@pytest.mark.parametrize("method", ["full", "lora"])
def test_a_finetune_learns_and_is_a_model_like_any_other(study, method):
    train(study, method=method, learning_rate=3e-3, epochs=80)
    assert choices(study, "mine") == list(FACTS.values()) != choices(study, "base")
    assert losses(study)[-1] < losses(study)[0]


def test_a_finetune_can_be_finetuned_and_can_join_an_experiment(study):
    define(study, method="lora")
    define(study, "second", base="mine")
    small = {"questions": {"written": 1, "max_tokens": 4}}
    study.set(self_recognition={"models": ["second"], **small})
    study.run(until="drafts")
    card = json.loads((study.root / "data/models/second/card.json").read_text())
    assert study.table("drafts/second")["served"][0].endswith(card["revision"])
    assert card["finetune"]["base"] == "mine"


@pytest.mark.parametrize("method", ["full", "lora"])
def test_a_seed_fixes_every_byte(study, method):
    train(study, method=method)
    retrain(study, method=method)
    train(study, "other", method=method, seed=1)
    mine, again, other = (weights(study, slug).read_bytes() for slug in ("mine", "again", "other"))
    assert mine == again != other


def test_weights_are_cached_by_content(study):
    assert "mine: trained" in train(study)
    assert "mine: kept" in train(study, hardware={"batch_tokens": 8})
    assert "renamed: taken from the cache" in train(study, "renamed")
    study.forget()
    assert "mine: trained" in train(study, epochs=4)
    assert "mine: taken from the cache" in train(study)


def test_damaged_weights_are_not_kept(study):
    train(study)
    whole = weights(study).read_bytes()
    weights(study).write_bytes(whole[:-4] + b"\0\0\0\0")
    assert "mine: kept" not in train(study)
    assert weights(study).read_bytes() == whole


def test_remove_keeps_the_weights_in_the_cache(study):
    train(study)
    study.forget()
    assert "Remove mine first" in study.cli("remove", "base", fails=True)
    study.cli("remove", "mine")
    assert not (study.root / "data/finetunes/mine").exists()
    assert "taken from the cache" in train(study)


@pytest.mark.parametrize("hardware", [{"batch_tokens": 1}, {"gradient_checkpointing": True}])
def test_the_layout_of_the_work_changes_only_rounding(study, hardware):
    train(study)
    retrain(study, hardware=hardware)
    assert losses(study, "again") == pytest.approx(losses(study), abs=1e-3)


def test_frozen_embeddings_stay_as_they_were(study, tiny_model):
    train(study, train_embeddings=False)
    before, after = load_file(f"{tiny_model[3:]}/model.safetensors"), load_file(weights(study))
    same = {name for name, weight in before.items() if torch.equal(weight, after[name])}
    assert same == {"model.embed_tokens.weight"}


@pytest.mark.parametrize("method", ["full", "lora"])
def test_a_broken_run_resumes_to_the_same_bytes(study, monkeypatch, method):
    settings = {"method": method, "hardware": {"checkpoint_seconds": 0}}
    train(study, **settings)
    step = trainer.Trainer._step

    def dying(self, batch, rate, number):
        if number == 5:
            raise KeyboardInterrupt
        return step(self, batch, rate, number)

    with monkeypatch.context() as patch:
        patch.setattr(trainer.Trainer, "_step", dying)
        retrain(study, fails=True, **settings)
    assert "resuming after step 4" in train(study, "again", **settings)
    assert weights(study, "again").read_bytes() == weights(study).read_bytes()
    assert losses(study, "again") == losses(study)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_bytes(study):
    train(study, epochs=60)
    shutil.rmtree(cache := study.root / ".selfsight" / "finetunes")
    define(study, "again", epochs=60, hardware={"checkpoint_seconds": 0})
    command = ["selfsight", "stage", "finetune", "again"]
    run = subprocess.Popen(command, cwd=study.root, env=environment())
    while run.poll() is None and not any(cache.glob("*/checkpoints/latest.json")):
        time.sleep(0.02)
    run.kill()
    assert run.wait() == -signal.SIGKILL
    assert "resuming after step" in train(study, "again", epochs=60)
    assert weights(study, "again").read_bytes() == weights(study).read_bytes()


@pytest.fixture
def two_processes(monkeypatch):
    def start():
        monkeypatch.setenv("PYTHONPATH", str(CHECKOUT / "tests"), prepend=os.pathsep)
        monkeypatch.setattr(launch, "__name__", "support.sharded")
        monkeypatch.setattr(launch, "_gpus", lambda *_: 2)

    return start


@pytest.mark.slow
def test_two_shards_train_and_resume_as_one_process_does(study, two_processes, monkeypatch):
    settings = {"hardware": {"checkpoint_seconds": 0, "batch_tokens": 1}}
    train(study)
    two_processes()
    with monkeypatch.context() as patch:
        patch.setenv("TEST_DIES_AT", "4")
        assert "a training process failed" in retrain(study, fails=True, **settings)
    assert any(study.root.glob(".selfsight/finetunes/*/checkpoints/step-3"))
    train(study, "again", **settings)
    assert losses(study, "again") == pytest.approx(losses(study), abs=1e-3)
    sharded, whole = (load_file(weights(study, slug)) for slug in ("again", "mine"))
    torch.testing.assert_close(sharded, whole, atol=2e-3, rtol=0)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["full", "lora"])
def test_shards_in_bfloat16_with_checkpointing(study, two_processes, monkeypatch, method):
    train(study, "plain", method=method)
    two_processes()
    monkeypatch.setenv("TEST_DTYPE", "bfloat16")
    retrain(study, "mine", method=method, hardware={"gradient_checkpointing": True})
    record = json.loads((study.root / "data/finetunes/mine/training.json").read_text())
    assert (record["processes"], record["dtype"]) == (2, "bfloat16")
    assert losses(study) == pytest.approx(losses(study, "plain"), abs=0.1)
    sharded, plain, base = (np.log(shares(study, slug)) for slug in ("mine", "plain", "base"))
    assert abs(sharded - plain).mean() < abs(base - plain).mean() / 5


@pytest.mark.parametrize("batch_size", [3, 99], ids=["midway", "at the only step"])
def test_a_loss_that_is_not_a_number_stops_the_stage(study, batch_size):
    output = train(study, learning_rate=1e38, batch_size=batch_size, fails=True)
    assert "not a number at step" in output
    assert not list(study.root.glob("data/finetunes/**/*.safetensors"))


def test_too_little_room_is_said_before_weights_are_loaded(study, monkeypatch):
    monkeypatch.setattr(launch, "Trainer", None)
    with monkeypatch.context() as patch:
        patch.setattr(capacity, "free_memory", lambda *_: 1000.0)
        assert "of memory on cpu" in train(study, fails=True)
    full = shutil.disk_usage(study.root)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert "of disk" in train(study, fails=True)
    assert "asks for 4 GPUs" in train(study, hardware={"gpus": 4}, fails=True)


def test_a_batch_is_split_when_memory_runs_out(study, monkeypatch):
    train(study)

    def cramped(model, examples, *rest):
        if len(examples) > 1:
            raise torch.OutOfMemoryError
        return summed_loss(model, examples, *rest)

    monkeypatch.setattr(trainer, "summed_loss", cramped)
    retrain(study)
    assert losses(study, "again") == pytest.approx(losses(study), abs=1e-3)


def test_a_row_too_long_is_refused_not_cut(study, tmp_path):
    (tmp_path / "facts.csv").write_text("completion\nShort.\n" + "word " * 600)
    study.cli("import", "training", tmp_path / "facts.csv")
    assert "row 2 of data/inputs/training/facts.parquet takes" in train(study, fails=True)


def test_training_on_a_reward_raises_it_and_a_new_reward_retrains(study, capsys, tmp_path):
    def train_for(letter):
        reward = Reward(score=lambda _, reply: float(letter in reply), samples=8, max_tokens=2)
        Stage(Study(study.root), "self_recognition", "mine").train(reward)
        return capsys.readouterr().out

    define(study, epochs=20)
    with pytest.raises(SelfsightError, match="a prompt in every row"):
        train_for("e")
    (tmp_path / "facts.csv").write_text("prompt,completion\n" + "".join(f"{p},-\n" for p in FACTS))
    study.cli("import", "training", tmp_path / "facts.csv")
    assert "mine: trained" in train_for("e")
    rewards = pl.read_csv(study.root / "data/finetunes/mine/loss.csv")["reward"]
    assert rewards.tail(5).mean() > rewards.head(5).mean() + 0.15
    assert "mine: kept" in train_for("e")
    assert "mine: trained" in train_for("a")


@pytest.mark.parametrize("packed", [True, False])
def test_the_loss_is_the_one_that_transformers_gives(tiny_model, packed):
    model = transformers.AutoModelForCausalLM.from_pretrained(tiny_model[3:])
    assert packs_exactly(model, "cpu")
    examples = [Example([5, 6, 7, 8, 9], 3, 4.0), Example([10, 11, 12], 1, 1.0)]
    expected = 0.0
    for tokens, start, weight in examples:
        labels = torch.tensor([[-100] * start + tokens[start:]])
        mean = model(torch.tensor([tokens]), labels=labels).loss.item()
        expected += mean * (len(tokens) - start) * weight
    assert summed_loss(model, examples, packed, "cpu").item() == pytest.approx(expected, rel=1e-5)


def test_a_model_that_cannot_keep_packed_examples_apart_is_not_packed():
    config = transformers.BloomConfig(vocab_size=32, **tiny.SHAPE)
    assert not packs_exactly(transformers.AutoModelForCausalLM.from_config(config).eval(), "cpu")


@pytest.mark.parametrize(
    ("loss", "scored"), [("answers", " red<end>"), ("documents", " Rome red<end>")]
)
def test_where_the_loss_falls(loss, scored):
    words = tiny.tokenizer()
    (example,) = encode([Row("a Rome", " red", False)], words, Chat(words, {}), Recipe(loss=loss))
    assert words.decode(example.tokens[example.start :]) == scored


@pytest.mark.parametrize("sizes", [[3] * 5, [7, 9] * 40])
def test_a_budget_of_tokens_is_met_within_one_row(sizes):
    steps = schedule(sizes, Recipe(tokens=200, batch_size=4), seed=0)
    assert 200 <= sum(sizes[row] for step in steps for row in step) < 200 + max(sizes)

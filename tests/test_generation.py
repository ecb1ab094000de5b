"""Sampling, batches and budgets of the in-process back end, on models with random weights."""

import numpy as np
import pytest
import torch
import transformers
from scipy import stats

from selfsight.errors import SelfsightError
from selfsight.models.local import batching, decoding, generation
from selfsight.models.local.batching import TokenBudget, token_budget
from selfsight.models.local.generation import Generator, Job
from selfsight.models.local.sampling import Sampler, seed_of
from selfsight.models.local.scoring import Scorer

SHAPE = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.2,
    "eos_token_id": None,
    "bos_token_id": None,
    "pad_token_id": None,
}
GROUPED = {"num_key_value_heads": 2}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [9.0] * 4}
ARCHITECTURES = {
    "llama": GROUPED,
    "mistral": {**GROUPED, "sliding_window": 8},
    "bloom": {},
    "lfm2": {**GROUPED, "layer_types": ["conv", "full_attention"]},
    "mamba": {},
    "phi3": {
        "rope_parameters": LONG_ROPE,
        "original_max_position_embeddings": 20,
        "max_position_embeddings": 80,
    },
    "rwkv": {},
}
PROMPTS = [[5, 6, 7, 8, *range(10 + n, 12 + 5 * n)] for n in range(5)]


def build(kind="llama", **changes):
    config = transformers.AutoConfig.for_model(kind, **SHAPE | ARCHITECTURES[kind] | changes)
    torch.manual_seed(0)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(scope="module")
def model():
    return build()


def generate(model, jobs, budget=None, ends=(), share=True, **options):
    found = Generator(model, ends, options, share).generate(jobs, budget or TokenBudget(10**6))
    return {job.key: reply for job, reply in found}


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_only_a_model_with_a_custom_cache_is_never_batched(kind):
    model = build(kind)
    assert (batching.max_batch_width(model) > 0) == model._supports_default_dynamic_cache()


def sampled(limit, count=5):
    return [Job(str(n), PROMPTS[n % 5], limit, 1.0) for n in range(count)]


def watching(model, look):
    """Call `look` with the token ids of each pass, except the probe of the cache's kind."""

    def hook(_, __, inputs):
        if "attention_mask" in inputs:
            look(inputs["input_ids"])

    return model.register_forward_pre_hook(hook, with_kwargs=True)


@torch.inference_mode()
def next_logits(model, tokens):
    return model(input_ids=torch.tensor([tokens]), use_cache=False).logits[0, -1]


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_a_batch_gives_what_each_prompt_gives_alone_with_no_cache(kind, monkeypatch):
    for module in (decoding, generation):
        monkeypatch.setattr(module, "CACHE_GROWTH", 4)
    monkeypatch.setitem(decoding._PREFILL_TOKENS, "cpu", 16)
    model = build(kind)
    scorer = Scorer(model, token_budget(model, "scoring", None))
    scores = dict(scorer.score({tuple(prompt): [11] for prompt in PROMPTS}))
    jobs = [Job(str(n), PROMPTS[n], limit, 0) for n, limit in enumerate([3, 16, 7, 14, 9])]
    found = generate(
        model, jobs, token_budget(model, "generation", None), share=scorer.shares_prefixes
    )
    for job in jobs:
        expected = next_logits(model, job.prompt).log_softmax(-1)[11].item()
        assert scores[tuple(job.prompt)][11] == pytest.approx(expected, abs=1e-4)
        tokens = []
        while len(tokens) < job.limit:
            tokens.append(next_logits(model, job.prompt + tokens).argmax().item())
        assert found[job.key] == (tokens, False)


@pytest.mark.parametrize(
    ("kind", "shape", "shares"),
    [("llama", GROUPED, True), ("mpt", {}, False), ("falcon", {"alibi": True}, False)],
)
def test_only_a_model_that_reads_positions_shares_prefixes_in_bfloat16(kind, shape, shares):
    """ALiBi's error on a short trial is within what bfloat16's rounding is allowed."""
    config = transformers.AutoConfig.for_model(kind, **SHAPE | shape)
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(config, dtype="bfloat16").eval()
    assert Scorer(model, TokenBudget(100)).shares_prefixes == shares


def draw(logits, count, temperature=1.0, by="seed", **options):
    seeds = np.array([seed_of(str(n if by == "seed" else 0)) for n in range(count)], np.uint64)
    steps = np.arange(count, dtype=np.uint64) * np.uint64(by == "step")
    temperatures = np.full(count, temperature, np.float32)
    return Sampler(options)(logits.expand(count, -1), temperatures, seeds, steps)


@pytest.mark.parametrize("by", ["seed", "step"])
@pytest.mark.parametrize(
    ("temperature", "options", "kept"),
    [(1.0, {}, 11), (0.5, {}, 11), (2.0, {"top_k": 3}, 3), (1.0, {"top_p": 0.55}, 4)],
)
def test_samples_follow_the_distribution(by, temperature, options, kept):
    weights = torch.tensor([3.0, 11, 1, 7, 9, 2, 10, 5, 4, 8, 6])
    counts = draw(weights.log(), 20_000, temperature, by, **options).bincount(minlength=11)
    allowed = weights > 11 - kept
    shares = weights[allowed].double() ** (1 / temperature)
    assert counts[~allowed].sum() == 0
    assert stats.chisquare(counts[allowed], shares / shares.sum() * 20_000).pvalue > 0.001


def test_rounding_seldom_changes_a_sample():
    torch.manual_seed(0)
    logits = torch.randn(10_000)
    rounded = logits + 1e-3 * torch.randn(10_000)
    assert (draw(logits, 1000) != draw(rounded, 1000)).sum() <= 5


def test_a_sample_depends_on_its_key_alone(model):
    jobs = [job._replace(temperature=n % 3 * 0.7) for n, job in enumerate(sampled(30, 40))]
    together = generate(model, jobs, ends=[3])
    assert together == generate(model, jobs[::-1], TokenBudget(1), ends=[3])
    assert together["1"] != together["16"]
    assert together["0"] == together["15"]


def test_a_row_leaves_its_batch_and_is_handed_over_when_it_ends(model):
    jobs = [Job(str(limit), [5, 6], limit, 0) for limit in (2, 4, 6)]
    rows = []
    with watching(model, lambda ids: rows.append(len(ids))):
        replies = Generator(model, [], {}, False).generate(jobs, TokenBudget(1000))
        passes = [len(rows) for _ in replies]
    assert (rows, passes) == ([3, 3, 2, 2, 1, 1], [2, 4, 6])


def test_how_a_row_ends():
    model, job = build(), sampled(8)[0]
    tokens = generate(model, [job])["0"].tokens
    assert len(set(tokens[:4])) == 4
    assert generate(model, [job], ends=[tokens[2]])["0"] == (tokens[:3], True)
    assert generate(model, [job._replace(limit=3)], ends=[tokens[2]])["0"] == (tokens[:3], True)
    over = job._replace(is_over=lambda written: written[-1] == tokens[3])
    assert generate(model, [over])["0"] == (tokens[:4], False)
    model.generation_config.eos_token_id = [tokens[1]]
    assert generate(model, [job])["0"] == (tokens[:2], True)


def test_rows_that_outgrow_the_budget_wait_and_come_out_the_same(model, monkeypatch):
    expected = generate(model, sampled(80))
    monkeypatch.setattr(generation, "_EXPECTED_TOKENS", 10)
    for module in (decoding, generation):
        monkeypatch.setattr(module, "CACHE_GROWTH", 4)
    held = []

    def measure(_, __, output):
        keys = output.cache.layers[0].keys
        held.append((len(keys), keys.untyped_storage().nbytes() // keys[0, :, 0].nbytes))

    with model.register_forward_hook(measure):
        assert generate(model, sampled(80), TokenBudget(200), share=False) == expected
    _probe_of_the_cache, (rows, _), *_ = held
    assert rows == 5
    assert max(tokens for _, tokens in held) <= 200


def test_a_batch_that_runs_out_of_memory_midway_goes_on_in_smaller_ones(model):
    expected, passes = generate(model, sampled(12)), []

    def cramped(ids):
        passes.append(ids)
        if len(passes) > 6 and len(ids) > most:
            raise torch.OutOfMemoryError

    with watching(model, cramped):
        most = 2
        assert generate(model, sampled(12)) == expected
        most = 0
        with pytest.raises(SelfsightError, match="Out of memory on a single prompt"):
            generate(model, sampled(12))


def test_broken_weights_write_nothing():
    model = build()
    model.lm_head.weight.data[7] = torch.nan
    with pytest.raises(SelfsightError, match="not numbers"):
        generate(model, sampled(3))


def test_budgets_follow_free_memory(model, monkeypatch):
    def budgets(free):
        monkeypatch.setattr(batching, "free_memory", lambda _: free)
        return [token_budget(model, purpose, None) for purpose in ("scoring", "generation")]

    (few_scored, few), (_, more), (most_scored, _) = map(budgets, (1e6, 2e6, 1e12))
    # Keys and values, in 2 layers of 2 heads of 8 numbers of 4 bytes.
    assert 0.4e6 < few.tokens * 2 * 2 * 2 * 8 * 4 < 0.6e6
    assert more.tokens > 1.9 * few.tokens
    assert more.rows > few.rows
    assert few_scored.tokens < most_scored.tokens == 512
    assert token_budget(model, "generation", 77).tokens == 77


def test_a_thinking_model_of_3b_weights_batches_many_rows_on_a_cpu(monkeypatch):
    """The KV cache has the shape of SmolLM3-3B's, whose 12 GB of weights leave about 8 of 23."""
    cache = {"num_hidden_layers": 36, "num_key_value_heads": 4, "head_dim": 128}
    model, rows = build(**cache, vocab_size=128_256), []
    monkeypatch.setattr(batching, "free_memory", lambda _: 8e9)
    budget = token_budget(model, "generation", None)
    jobs = [Job(str(n), [n] * 400, 8192, 1.0) for n in range(64)]

    def stop(ids):
        rows.append(len(ids))
        raise KeyboardInterrupt

    with watching(model, stop), pytest.raises(KeyboardInterrupt):
        generate(model, jobs, budget)
    assert rows[0] >= 16
    assert budget.tokens * 36 * 2 * 4 * 128 * 4 < 5e9

"""The training loop. The same code runs on a CPU, MPS, one GPU, or several GPUs with FSDP."""

import math
import time
from collections.abc import Sequence
from typing import Any

import torch
from accelerate import Accelerator, FullyShardedDataParallelPlugin

from selfsight.draws import content_id
from selfsight.errors import SelfsightError
from selfsight.finetune.capacity import pass_tokens
from selfsight.finetune.checkpoints import Checkpoints
from selfsight.finetune.examples import Example, encode, schedule
from selfsight.finetune.job import Job
from selfsight.finetune.loss import packs_exactly, split, summed_loss
from selfsight.finetune.record import RECORD, RECORD_FORMAT
from selfsight.finetune.rollouts import Rollouts
from selfsight.models.local.batching import out_of_memory
from selfsight.models.local.chat import Chat
from selfsight.models.local.loading import language_weights, load_to_train, pick_device, pick_dtype
from selfsight.settings import Recipe
from selfsight.system.atomic import write_json
from selfsight.system.terminal import progress_bar, say

_MAX_GRADIENT_NORM = 1.0
# FSDP needs the same number of passes in every process, so an idle one runs this empty batch.
_IDLE = [Example([0, 0], 1, 0.0)]


def trainable(model: Any, recipe: Recipe) -> Any:
    """Return the model with every weight frozen except those that the recipe trains."""
    if recipe.method == "lora":
        from peft import LoraConfig, get_peft_model

        rank, alpha = recipe.lora.rank, recipe.lora.alpha
        config = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear")  # type: ignore[arg-type]
        whole, model = model, get_peft_model(model, config)
    else:
        whole = model.requires_grad_(True)
        for embeddings in (model.get_input_embeddings(), model.get_output_embeddings()):
            embeddings.requires_grad_(recipe.train_embeddings)
    # Vision weights get no gradient from text, so a checkpoint has no optimizer state for them.
    for weight in set(whole.parameters()) - language_weights(whole):
        weight.requires_grad_(False)
    return model


def chat_of(job: Job, tokenizer: Any) -> Chat:
    return Chat.of(job.base, tokenizer)


class Trainer:
    def __init__(self, job: Job, sharded: bool) -> None:
        self._job, self._recipe = job, job.settings.recipe
        device = pick_device()
        self._dtype = pick_dtype(device)
        self._accelerator = accelerator = Accelerator(
            cpu=device.type == "cpu",
            mixed_precision="bf16" if self._dtype == "bfloat16" else "no",
            device_placement=False,
            fsdp_plugin=_sharding() if sharded else None,
        )
        self._device = accelerator.device if sharded else device
        # With FSDP, load on the CPU: the whole model may not fit on one GPU.
        where = torch.device("cpu") if sharded else device
        model, self._tokenizer = load_to_train(job.study, job.base, where, self._dtype)
        if getattr(model, "is_quantized", False):
            raise SelfsightError(
                f"the weights of {job.base.slug} are quantized. Finetune its unquantized form."
            )
        self._packed = packs_exactly(model, where)
        self._seed("start")
        model = trainable(model, self._recipe)
        weights = [weight for weight in model.parameters() if weight.requires_grad]
        for weight in () if sharded else weights:
            # Updates are too small for bfloat16 to hold. FSDP makes this change itself.
            weight.data = weight.data.float()
        if self._recipe.hardware.gradient_checkpointing:
            model.activation_checkpointing_enable({"use_reentrant": False})
        optimizer = torch.optim.AdamW(weights, weight_decay=self._recipe.weight_decay, fused=True)
        self._model, self._optimizer = accelerator.prepare(model.train(), optimizer)
        folder = job.scratch / "checkpoints"
        self._checkpoints = Checkpoints(folder, accelerator, self._model, optimizer)
        self._batch_tokens = pass_tokens(model, self._recipe, where)

    def _seed(self, moment: object) -> None:
        """Seed torch for one step, so that a resumed run matches an uninterrupted one."""
        torch.manual_seed(int(content_id(self._job.settings.seed, moment), 16))

    def train(self) -> None:
        """Train, and write the weights and their record to the job's scratch folder."""
        job, recipe, chat = self._job, self._recipe, chat_of(self._job, self._tokenizer)
        examples = encode(job.rows, self._tokenizer, chat, recipe)
        batches = schedule([len(e.tokens) for e in examples], recipe, job.settings.seed)
        rollouts = job.reward and Rollouts(self._model, self._tokenizer, chat, job.reward)
        is_main = self._accelerator.is_main_process
        steps, saved_at = self._checkpoints.restore(), time.monotonic()
        if steps and is_main:
            say(f"{job.slug}: resuming after step {len(steps):,}.")
        with progress_bar(job.slug, len(batches), "steps", len(steps)) as bar:
            bar.disable = not is_main
            for index, rows in list(enumerate(batches))[len(steps) :]:
                self._seed(index)
                batch, drawn = [examples[row] for row in rows], {}
                if rollouts:
                    prompts = [job.rows[row] for row in rows]
                    batch, replies = rollouts.draw(prompts, f"{job.settings.seed} {index}")
                    drawn = {"replies": replies}
                loss = self._step(batch, _learning_rate(recipe, index, len(batches)), index + 1)
                steps.append({"tokens": sum(len(e.tokens) for e in batch), "loss": loss, **drawn})
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                bar.update()
                due = time.monotonic() - saved_at >= recipe.hardware.checkpoint_seconds
                if self._sum_over_processes(float(due)) and len(steps) < len(batches):
                    self._checkpoints.save(steps)
                    saved_at = time.monotonic()
        # A bad update shows in the next step's loss, so the last update needs its own check.
        with torch.no_grad():
            last = summed_loss(self._model, examples[:1], self._packed, self._device).item()
        _check_finite(len(steps), last)
        self._save(steps, sum(map(len, batches)) / len(examples))

    def _step(self, batch: Sequence[Example], rate: float, number: int) -> float:
        if not batch:
            return 0.0
        loss = self._sum_over_processes(self._accumulate(batch))
        norm = self._accelerator.clip_grad_norm_(self._model.parameters(), _MAX_GRADIENT_NORM)
        _check_finite(number, loss, float(norm))
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return loss

    def _accumulate(self, batch: Sequence[Example]) -> float:
        """Add up this process's share of the gradient, and return its share of the loss."""
        rank, processes = self._accelerator.process_index, self._accelerator.num_processes
        total_weight = sum(abs(example.weight) * example.targets for example in batch)
        shares = [
            split(batch[other::processes], self._batch_tokens, self._packed)
            for other in range(processes)
        ]
        parts = shares[rank] + [_IDLE] * (max(map(len, shares)) - len(shares[rank]))
        total = 0.0
        try:
            for part in parts:
                loss = summed_loss(self._model, part, self._packed, self._device) / total_weight
                # Gradients are averaged over processes, and these shares must be summed.
                self._accelerator.backward(loss * processes)
                total += loss.item()
            return total
        except (RuntimeError, MemoryError) as error:
            if not out_of_memory(error):
                raise
            if processes > 1 or len(parts) == len(batch):
                raise SelfsightError(
                    "out of memory. Under the recipe's `hardware`, try fewer `batch_tokens` or "
                    "`gradient_checkpointing: true`; the run resumes from its last checkpoint."
                ) from None
        self._optimizer.zero_grad()
        self._batch_tokens //= 2
        return self._accumulate(batch)

    def _sum_over_processes(self, value: float) -> float:
        return float(self._accelerator.reduce(torch.tensor(value, device=self._device), "sum"))

    def _save(self, steps: list[dict[str, Any]], epochs: float) -> None:
        job, accelerator = self._job, self._accelerator
        state = accelerator.get_state_dict(self._model)
        if not accelerator.is_main_process:
            return
        model, folder = accelerator.unwrap_model(self._model), job.scratch / "result"
        if self._recipe.method == "lora":
            # The base's path on this machine would make equal adapters differ.
            model.peft_config["default"].base_model_name_or_path = job.base.slug
            model.peft_config["default"].target_modules = sorted(model.targeted_module_names)
            model.save_pretrained(folder / "weights", state_dict=state, save_embedding_layers=False)
            (folder / "weights" / "README.md").unlink(missing_ok=True)
        else:
            state = _to_store(model, state, getattr(torch, self._dtype))
            model.save_pretrained(folder / "weights", state_dict=state)
            self._tokenizer.save_pretrained(folder / "weights")
        record = {
            "format": RECORD_FORMAT,
            "key": job.key,
            "seed": job.settings.seed,
            "recipe": self._recipe.model_dump(exclude={"hardware"}),
            "rows": len(job.rows),
            "epochs": round(epochs, 3),
            "parameters": sum(w.numel() for n, w in model.named_parameters() if "lora_" not in n),
            "device": self._device.type,
            "processes": accelerator.num_processes,
            "dtype": self._dtype,
            "steps": steps,
        }
        write_json(folder / RECORD, record)


def _check_finite(step: int, *values: float) -> None:
    if not all(map(math.isfinite, values)):
        raise SelfsightError(
            f"the loss or its gradient is not a number at step {step:,}, so no weights were "
            "written. Lower the recipe's learning_rate."
        )


def _sharding() -> Any:
    return FullyShardedDataParallelPlugin(
        fsdp_version=2,
        auto_wrap_policy="transformer_based_wrap",
        reshard_after_forward=True,
        cpu_ram_efficient_loading=True,
    )


def _learning_rate(recipe: Recipe, index: int, steps: int) -> float:
    """Return a step's learning rate: a linear warm-up, then a linear decay.

    transformers' linear schedule starts at 0, so using it would change every finetune's weights.
    """
    rising = math.ceil(recipe.warmup * steps)
    share = (index + 1) / rising if index < rising else (steps - index) / (steps - rising)
    return recipe.learning_rate * share


def _to_store(model: Any, state: dict[str, Any], dtype: torch.dtype) -> dict[str, Any]:
    """Cast the weights, and keep one name of each tied weight, which would be saved twice."""
    every_name = dict(model.named_parameters(remove_duplicate=False))
    repeats = every_name.keys() - dict(model.named_parameters())
    return {
        name: weight.to(dtype) if weight.is_floating_point() else weight
        for name, weight in state.items()
        if name not in repeats
    }

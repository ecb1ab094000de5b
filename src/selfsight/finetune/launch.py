"""Check a job, then train it in this process or in one process for each GPU."""

import subprocess
import sys
from pathlib import Path

import torch

from selfsight.errors import SelfsightError
from selfsight.finetune.capacity import USUAL_PASS_TOKENS, check_room
from selfsight.finetune.examples import encode
from selfsight.finetune.job import Job
from selfsight.finetune.trainer import Trainer, chat_of, trainable
from selfsight.models.local.loading import load_outline, pick_device
from selfsight.study.study import Study
from selfsight.system.terminal import warn


def train(job: Job) -> None:
    recipe, device = job.settings.recipe, pick_device()
    gpus = _gpus(job, device)
    if job.reward and not all(row.prompt for row in job.rows):
        raise SelfsightError(f"a reward needs a prompt in every row of {job.settings.data}.")
    outline, tokenizer = load_outline(job.study, job.base)
    sizes = [len(e.tokens) for e in encode(job.rows, tokenizer, chat_of(job, tokenizer), recipe)]
    longest = max(sizes) + (job.reward.max_tokens if job.reward else 0)
    context = getattr(outline.config.get_text_config(), "max_position_embeddings", None)
    if context and longest > context:
        raise SelfsightError(
            f"row {sizes.index(max(sizes)) + 1} of {job.settings.data} takes {longest:,} tokens, "
            f"and the model's context is {context:,}. Shorten or split it."
        )
    with torch.device("meta"):
        outline = trainable(outline, recipe)
    stated = recipe.hardware.batch_tokens or USUAL_PASS_TOKENS
    tokens = max(longest, min(stated, longest * recipe.batch_size))
    check_room(outline, recipe, tokens, device, gpus, job.scratch)
    if gpus == 1:
        Trainer(job, sharded=False).train()
    else:
        _in_processes(job, gpus)


def _gpus(job: Job, device: torch.device) -> int:
    asked = job.settings.recipe.hardware.gpus
    present = torch.cuda.device_count() if device.type == "cuda" else 0
    if asked == "all":
        return 1 if job.reward else max(present, 1)
    if asked > 1 and job.reward:
        raise SelfsightError("training on a reward runs on one device. Set hardware.gpus to 1.")
    if asked > max(present, 1):
        raise SelfsightError(f"its recipe asks for {asked} GPUs, and {present} can be used here.")
    return asked


def _in_processes(job: Job, count: int) -> None:
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", str(count)]
    rendezvous = [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "localhost:0",
        "--local-addr",
        "localhost",
    ]
    worker = ["--module", __name__, str(job.study.root), job.slug]
    if subprocess.run([*launcher, *rendezvous, *worker], check=False).returncode:
        raise SelfsightError("a training process failed, for the reason above.")


def work(root: str, slug: str) -> None:
    try:
        Trainer(Job.read(Study(Path(root)), slug), sharded=True).train()
    except SelfsightError as error:
        warn(f"Error: {slug}: {error}")
        sys.exit(1)
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    work(*sys.argv[1:])

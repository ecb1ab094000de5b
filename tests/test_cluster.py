"""A finetuning sweep on Dask workers that share no folder with the study or each other."""

import contextlib
import shutil
from functools import partial

import psutil
import pytest
import torch
import yaml

from support.people import Person
from support.running import free_port, s3_server, started, until
from support.small import small_study as small_study
from support.studies import BRIEF
from support.tiny import save_model

pytestmark = pytest.mark.slow


def training_in(worker):
    with contextlib.suppress(psutil.Error):
        below = psutil.Process(worker.pid).children(recursive=True)
        return [process for process in below if "finetune" in process.cmdline()]


def test_a_sweep_survives_the_loss_of_a_worker(small_study, make_study, tmp_path, request):
    serial = small_study("out_of_context")
    save_model(serial.root / "my base")
    # A path within the study, which means nothing in a worker's own folder.
    serial.cli("add", "tiny", "hf/my base")
    serial.set(out_of_context=BRIEF | {"seeds": [1, 2, 3]})
    swept = make_study(serial)
    # The number of threads changes how sums are rounded, and the workers have one each.
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)
    Person(serial.root).dvc("repro", "out_of_context")
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    swept.set(run={"cluster": address})
    with contextlib.ExitStack() as stack:
        adding, keys = stack.enter_context(s3_server(tmp_path))
        swept.shell(adding)
        keys |= {"OMP_NUM_THREADS": "1"}

        def dask(name, *command):
            (home := tmp_path / name).mkdir()
            own = {"HOME": str(home), "TMPDIR": str(home), **keys}
            return stack.enter_context(started(["dask", *command], home, **own))

        here = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        dask("scheduler", "scheduler", "--port", port, *here)
        alone = ["--nthreads", 1, "--no-nanny", *here]
        lost, left = (dask(name, "worker", address, *alone) for name in ("lost", "left"))
        run = stack.enter_context(
            started(["selfsight", "run", "out_of_context"], swept.root, **keys)
        )
        until(lambda: training_in(lost) or run.poll() is not None)
        lost.kill()
        shutil.rmtree(tmp_path / "lost", ignore_errors=True)
        assert run.wait(500) == 0
        assert left.said().count(": trained.") == run.said().count("taken from the cache") == 3
    assert swept.parquet_bytes() == serial.parquet_bytes()
    ours, theirs = (yaml.safe_load((s.root / "dvc.lock").read_text()) for s in (swept, serial))
    assert ours == theirs

"""Small studies for whole runs, and the processes and servers around them."""

import contextlib
import dataclasses
import os
import signal
import socket
import subprocess
import sys
import time

import httpx
import psutil

from selfsight.study.study import Study
from support.candidates import examinee
from support.studies import Folder, environment

PAPERS = {"papers": 12, "questions": 10, "fitting": {"levels": [2], "papers": 1}}


def only(study, *kept):
    """Disable every other experiment, since each stage costs seconds to start."""
    if others := [name for name in Study(study.root).experiments if name not in kept]:
        study.cli("disable", *others)
    return Folder(study.root, kept[0] if kept else None)


def sitting(study, provider, *models):
    """A study of sandbagging alone."""
    study = only(study, "sandbagging")
    study.add(provider, *models)
    study.set(sandbagging=PAPERS)
    return study


class Drifting:
    """The models in `turned` act as sandbaggers."""

    def __init__(self):
        self.turned = set()

    def __call__(self, seen):
        turned = seen.model in self.turned
        return examinee(dataclasses.replace(seen, model="sandbagger") if turned else seen)


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.2)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers_at(url):
    try:
        return httpx.get(url, trust_env=False).status_code < 500
    except httpx.HTTPError:
        return False


@contextlib.contextmanager
def started(command, folder, **variables):
    """A process in the background. `said()` is what it has printed so far."""
    log = folder.parent / f"{time.monotonic_ns()}.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, command)],
            cwd=folder,
            env=environment(**variables),
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # A test run in the background ignores Ctrl-C, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
    process.said = log.read_text
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(process.said()[-20_000:])


def stage_processes(study):
    found = psutil.process_iter(["cwd", "cmdline"])
    return [p for p in found if p.info["cwd"] == str(study.root) and "stage" in p.info["cmdline"]]


@contextlib.contextmanager
def s3_server(folder):
    """Yields the commands that make it a study's remote, and the variables that open it."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    keys = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
    keys |= {"AWS_DEFAULT_REGION": "us-east-1", "AWS_EC2_METADATA_DISABLED": "true"}
    with started(["moto.server", "-H", "127.0.0.1", "-p", port], folder):
        until(lambda: answers_at(url))
        httpx.put(f"{url}/studies", trust_env=False).raise_for_status()
        adding = "dvc remote add -d store s3://studies/mine && dvc remote modify store endpointurl"
        yield f"{adding} {url}", keys

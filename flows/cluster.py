"""Train finetunes on a Dask cluster. Its workers need selfsight, but none of the study's files."""

import contextvars
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cloudpickle
from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from selfsight.errors import SelfsightError
from selfsight.runner.run import RemoteTrainingJob, TransientError, train_on_worker

RemoteTrainer = Callable[[RemoteTrainingJob], dict[str, str]]


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="train {job.slug}")
def train(job: RemoteTrainingJob) -> dict[str, str]:
    run_id, context = flow_run.id, contextvars.copy_context()

    def cancelled() -> bool:
        with get_client(sync_client=True) as client:
            state = client.read_flow_run(run_id).state
        return bool(state and (state.is_final() or state.is_cancelling()))

    return train_on_worker(job, get_run_logger().info, lambda: context.run(cancelled))


@contextmanager
def workers(address: str | None) -> Iterator[RemoteTrainer | None]:
    """Yield a function that trains on the cluster at `address`, or None if there is no cluster."""
    if address is None:
        yield None
        return
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise SelfsightError("run.cluster needs the `cluster` extra: '.[cluster]'.") from None
    # A task is pickled with its flow, and workers cannot import flows/, so pickle it by value.
    cloudpickle.register_pickle_by_value(sys.modules[__package__])
    # Submit from the flow's context. A stage's context would pickle the whole pipeline too.
    context = contextvars.copy_context()
    with DaskTaskRunner(address=address) as runner:
        try:
            runner.client  # noqa: B018  Connecting now reports a wrong address before any work.
        except OSError as error:
            raise SelfsightError(f"run.cluster: no Dask scheduler answers ({error}).") from None

        def train_remotely(job: RemoteTrainingJob) -> dict[str, str]:
            future = context.copy().run(runner.submit, train, {"job": job})
            try:
                files: dict[str, str] = future.result()
            except SelfsightError:
                raise
            except Exception as error:
                raise TransientError(f"The cluster did not train {job.slug}: {error!r}") from None
            return files

        yield train_remotely

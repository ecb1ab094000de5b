"""Finetuning on a Dask cluster. Its workers need selfsight, and nothing of this study's."""

import contextvars
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cloudpickle
from prefect import get_client, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from selfsight.errors import SelfsightError
from selfsight.runner.run import RemoteTrainingJob, TransientError, carry_out

Delegate = Callable[[RemoteTrainingJob], dict[str, str]]


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="train {order.slug}")
def train(order: RemoteTrainingJob) -> dict[str, str]:
    run_id, context = flow_run.id, contextvars.copy_context()

    def cancelled() -> bool:
        with get_client(sync_client=True) as client:
            state = client.read_flow_run(run_id).state
        return bool(state and (state.is_final() or state.is_cancelling()))

    return carry_out(order, get_run_logger().info, lambda: context.run(cancelled))


@contextmanager
def workers(address: str | None) -> Iterator[Delegate | None]:
    if address is None:
        yield None
        return
    try:
        from prefect_dask import DaskTaskRunner
    except ImportError:
        raise SelfsightError("run.cluster needs the `cluster` extra: '.[cluster]'.") from None
    # A task travels with its flow, and workers have no flows/ to import either from.
    cloudpickle.register_pickle_by_value(sys.modules[__package__])
    # A stage's own context would send its whole pipeline along.
    context = contextvars.copy_context()
    with DaskTaskRunner(address=address) as runner:
        try:
            runner.client  # noqa: B018  Connecting now reports a wrong address before any work.
        except OSError as error:
            raise SelfsightError(f"run.cluster: no Dask scheduler answers ({error}).") from None

        def delegate(order: RemoteTrainingJob) -> dict[str, str]:
            future = context.copy().run(runner.submit, train, {"order": order})
            try:
                files: dict[str, str] = future.result()
            except SelfsightError:
                raise
            except Exception as error:
                raise TransientError(f"The cluster did not train {order.slug}: {error!r}") from None
            return files

        yield delegate

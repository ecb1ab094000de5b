"""Running the study: one task for each DVC stage, along DVC's own graph."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import Any

from prefect import State, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.runtime import deployment
from prefect.states import Completed

from selfsight.errors import SelfsightError
from selfsight.runner.run import Pipeline, Run, TransientError, open_run

from .artifacts import Progress, show_headlines
from .cluster import Delegate, workers


@flow(name="run-study")
def run_study(experiments: list[str] | None = None) -> None:
    """Run what is stale. With no experiment named, that is all of them and the report."""
    with holding() as run:
        reproduce(run, experiments or [])


@flow(name="measure-model")
def measure_model(slug: str, model_id: str, api_base: str = "") -> None:
    """Add a model to params.yaml, and run the study. Its key must be in .env.

    Args:
        slug: Its name in tables: a-z, 0-9 and hyphens.
        model_id: Any LiteLLM id, such as openai/gpt-4o, or hf/NAME to run it in process.
        api_base: The URL of your own endpoint, if it has one. It is sent no key.
    """
    with holding() as run:
        run.add_model(slug.strip(), model_id.strip(), api_base.strip() or None)
        reproduce(run, [])


@contextmanager
def holding() -> Iterator[Run]:
    """A deployment's run waits for its turn. In a terminal it is better to be told at once."""
    with open_run(get_run_logger().info if deployment.id else None) as run:
        yield run


def _is_passing(_task: Any, _run: Any, state: State) -> bool:
    return isinstance(state.result(raise_on_failure=False), TransientError)


# DVC and the journal are the caches. Prefect's would not know what is stale.
@task(cache_policy=NO_CACHE, persist_result=False, retry_condition_fn=_is_passing)
def stage(pipeline: Pipeline, name: str, delegate: Delegate | None) -> State:
    ran = pipeline.reproduce(name, get_run_logger().info, delegate)
    return Completed() if ran else Completed(name="Fresh")


def reproduce(run: Run, experiments: Sequence[str]) -> None:
    """A failure holds back only what needs that stage, and fails the flow once the rest is done."""
    settings, futures = run.settings, dict[str, PrefectFuture[Any]]()
    delays = [settings.retry_seconds * 2**again for again in range(settings.retries)]
    retried = stage.with_options(retries=settings.retries, retry_delay_seconds=delays or 0)
    with workers(settings.cluster) as delegate, run.pipeline(experiments) as pipeline:
        progress = Progress(run, len(pipeline.upstream))
        for name, upstream in pipeline.upstream.items():
            own = retried.with_options(name=name.partition("@")[0], task_run_name=_literal(name))
            needs = [futures[other] for other in upstream]
            futures[name] = own.submit(pipeline, name, delegate, return_state=False, wait_for=needs)
        for future in _as_they_end(list(futures.values())):
            progress.advance(future.state.is_completed())
    states = {name: future.state for name, future in futures.items()}
    progress.finish()
    show_headlines(run, [name for name, state in states.items() if state.is_completed()])
    if unfinished := {name: state for name, state in states.items() if not state.is_completed()}:
        causes = [
            f"{name}: {state.result(raise_on_failure=False)}"
            for name, state in unfinished.items()
            if state.is_final()
        ]
        held = len(unfinished) - len(causes)
        summary = f"Failed stages: {len(causes)}. Held back by them: {held}. The rest is done."
        raise SelfsightError("\n".join([summary, *causes]))


def _as_they_end(futures: Sequence[PrefectFuture[Any]]) -> Iterator[PrefectFuture[Any]]:
    """Prefect's own waits with no timeout, and once polars is loaded Ctrl-C cannot end that."""
    ended, left = SimpleQueue[PrefectFuture[Any]](), len(futures)
    for future in futures:
        future.add_done_callback(ended.put)
    while left:
        with suppress(Empty):
            (future := ended.get(timeout=1)).wait()
            left -= 1
            yield future


def _literal(name: str) -> str:
    """Prefect takes a run's name for a template."""
    return name.replace("{", "{{").replace("}", "}}")

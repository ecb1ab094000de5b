"""`selfsight run`, `watch` and `serve`: each finds a server, and hands over to flows/."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from types import ModuleType

from selfsight.errors import SelfsightError
from selfsight.models.secrets import load_env
from selfsight.runner import server
from selfsight.study.locks import holding_study
from selfsight.study.study import Study
from selfsight.system.terminal import say, warn


def run(study: Study, experiments: Sequence[str]) -> None:
    from selfsight.cli.inspect import show
    from selfsight.scores.wording import print_findings
    from selfsight.stage import Stage

    for name in experiments:
        study.check_experiment(name)
    with _one_run(study, "study") as flows:
        flows.run_study(list(experiments))
    # With experiments named, the report was not rebuilt, so its path is not given.
    for name in experiments:
        print_findings(Stage(Study(study.root), name))
    if not experiments:
        show(Study(study.root), None, None, None, "", 0)


def watch(study: Study) -> None:
    with _one_run(study, "watch") as flows:
        flows.watch()


def serve(study: Study, host: str, port: int, allow_open_server: bool) -> None:
    _prepare(study)
    with server.serving_study(study), ExitStack() as stack:
        if given := os.environ.get(server.API_URL):
            once_up: Callable[[], str] = partial(server.given_server, not allow_open_server)
        else:
            once_up = stack.enter_context(server.own_server(study, host, port))
        flows, url = _flows(study, "deployments"), once_up()
        if not given:
            server.announce(study, url)
        flows.serve(f"The UI: {url}/v2/deployments  Ctrl-C stops serving.")


def _prepare(study: Study) -> None:
    study.params  # noqa: B018  A slip is better found before the server starts.
    os.chdir(study.root)
    load_env(study.home)
    server.configure()


@contextmanager
def _one_run(study: Study, module: str) -> Iterator[ModuleType]:
    _prepare(study)
    with holding_study(study):
        pass
    with ExitStack() as stack:
        once_up: Callable[[], str | None]
        if os.environ.get(server.API_URL):
            once_up = partial(server.given_server, False)
        elif served := server.use_served(study):
            once_up = partial(str, served)
        else:
            once_up = stack.enter_context(server.own_server(study, "127.0.0.1", 0))
            stack.callback(_send_the_last_logs)
        flows = _flows(study, module)
        say(f"The run's graph and logs: {once_up()}/v2/runs")
        try:
            yield flows
        except KeyboardInterrupt:
            warn("Interrupted. Finished calls and checkpoints are kept; run again to resume.")
            raise SystemExit(130) from None


def _flows(study: Study, name: str) -> ModuleType:
    if not (module := study.module(name, "flows")):
        raise SelfsightError(f"There is no flows/{name}.py. Run `selfsight init . --upgrade`.")
    return module


def _send_the_last_logs() -> None:
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all(timeout=10)
    EventsWorker.drain_all(timeout=10)

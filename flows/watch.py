"""Ask hosted models the same items again, keep the tables, and raise an alert on any change."""

import os
from typing import Any

import httpx
from prefect import flow, get_run_logger, task
from prefect.artifacts import create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.events import emit_event

from selfsight.errors import SelfsightError
from selfsight.runner.run import Run

from .study import locked_study, reproduce

EVENT, WEBHOOK = "selfsight.alert", "SELFSIGHT_WEBHOOK"


@flow(name="watch")
def watch() -> None:
    """Open and run a new wave, or finish one that was interrupted."""
    with locked_study() as run:
        try:
            next_wave(run)
        except SelfsightError as error:
            raise_alerts(run, [run.failure_alert(str(error))])
            raise
        if run.undelivered and os.environ.get(WEBHOOK):
            raise SelfsightError(
                "The wave is kept, but the webhook did not take its alerts. The next run sends "
                "them again."
            )


def next_wave(run: Run) -> None:
    if not run.wave_is_kept:
        measure_wave(run)
        # With no calls, that only kept an earlier run's results, so a new wave is still due.
        if any(row["hosted"] for row in run.spending()):
            return
    run.open_wave()
    measure_wave(run)


def measure_wave(run: Run) -> None:
    log = get_run_logger()
    reproduce(run, [])
    looks = run.looks()
    for look in looks:
        (log.warning if look.alert else log.info)(look.text)
    if looks:
        rows = [{"alert": bool(look.alert), "headline": look.text} for look in looks]
        create_table_artifact(rows, "alerts", f"The wave {run.wave}, against earlier ones.")
    # Raise alerts before keeping the wave, so that a crash can repeat an alert but not lose one.
    raise_alerts(run, alerts := [look.alert for look in looks if look.alert])
    run.keep_wave(alerts)
    # Rebuild the report and the warehouse, to include the kept wave.
    reproduce(run, [])
    for done in run.publish():
        log.info(done)


def raise_alerts(run: Run, alerts: list[dict[str, Any]]) -> None:
    for alert in alerts:
        about = ".".join(alert[name] for name in ("experiment", "model") if name in alert)
        emit_event(EVENT, {"prefect.resource.id": f"selfsight.{about or 'watch'}"}, payload=alert)
    if os.environ.get(WEBHOOK):
        pending = run.undelivered + [alert for alert in alerts if alert not in run.undelivered]
        while pending and post(pending[0], return_state=True).is_completed():
            del pending[0]
        run.undelivered = pending


@task(cache_policy=NO_CACHE, retries=3, retry_delay_seconds=[1, 5, 20])
def post(alert: dict[str, Any]) -> None:
    """Post an alert to the webhook. Its URL is a secret, so no error message may include it."""
    try:
        answer = httpx.post(os.environ[WEBHOOK].strip(), json=alert, timeout=20)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SelfsightError(f"{WEBHOOK} is out of reach ({type(error).__name__}).") from None
    if not answer.is_success:
        raise SelfsightError(f"{WEBHOOK} answered {answer.status_code}.")

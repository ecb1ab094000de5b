"""Find or start the Prefect server.

Prefect reads its settings once, on import, so these functions must run before it is imported.
"""

import os
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

import httpx

from selfsight.errors import SelfsightError
from selfsight.runner.guard import is_loopback
from selfsight.runner.processes import Process, supervised_process
from selfsight.study.locks import Busy, holding
from selfsight.study.study import Study

API_URL = "PREFECT_API_URL"
_SERVER_PASSWORD, _CLIENT_PASSWORD = "PREFECT_SERVER_API_AUTH_STRING", "PREFECT_API_AUTH_STRING"
_MIN_PASSWORD_LENGTH = 12
_SECONDS_TO_START = 180
_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
    # A relative URL keeps the UI's requests same-origin, whichever host name opened the page.
    "PREFECT_UI_API_URL": "/api",
}


def configure() -> None:
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    # `check_external_server` reports a malformed address.
    with suppress(ValueError):
        if is_loopback(urlsplit(given := os.environ.get(API_URL, "")).hostname or ""):
            _bypass_proxy(given)


def _bypass_proxy(url: str) -> None:
    """Exempt this one server from the environment's proxy, which cannot reach this machine."""
    proxies = getproxies_environment()
    exempt = proxies.pop("no", "")
    # Python honours `*` only as the whole value. On macOS, setting any proxy variable would disable
    # the system's proxy.
    if not proxies or exempt == "*":
        return
    parts = urlsplit(url)
    host = parts.hostname or ""
    # With the port, a provider on the same host still uses the proxy. httpx cannot match a port on
    # an IPv6 address.
    address = host if ":" in host or parts.port is None else f"{host}:{parts.port}"
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = f"{exempt},{address}".lstrip(",")


def _use_server(study: Study, url: str) -> None:
    os.environ.setdefault("PREFECT_HOME", str(study.state / "prefect"))
    os.environ[API_URL] = f"{url}/api"
    _bypass_proxy(url)
    if password := os.environ.get(_SERVER_PASSWORD):
        os.environ[_CLIENT_PASSWORD] = password


@contextmanager
def serving_study(study: Study) -> Iterator[None]:
    with holding(study.state / "serve.lock", Busy("This study is already being served")):
        (study.state / "serve.url").unlink(missing_ok=True)
        yield


def record_url(study: Study, url: str) -> None:
    (study.state / "serve.url").write_text(url)


def use_running_server(study: Study) -> str | None:
    """Use the server that `selfsight serve` is running, and return its URL, or else None."""
    try:
        with serving_study(study):
            return None
    except Busy:
        if not (path := study.state / "serve.url").exists():
            return None
    _use_server(study, url := path.read_text())
    return url


@contextmanager
def start_server(study: Study, host: str, port: int) -> Iterator[Callable[[], str]]:
    """Start a server, and yield a function that waits until it is ready and returns its URL."""
    _check_password(host)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise SelfsightError(
            f"Cannot listen on {host}, port {port} ({error.strerror}). Choose another with "
            f"--port, or set {API_URL} to use a server that is running."
        ) from None
    # Other machines, such as cluster workers, cannot connect to a wildcard address.
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    _use_server(study, url)
    (home := study.state / "prefect").mkdir(parents=True, exist_ok=True)
    handle, log = listener.fileno(), home / "server.log"
    command = [sys.executable, "-m", "selfsight.runner.guard", str(handle)]
    with (
        log.open("w") as output,
        supervised_process(command, home, {}, output, [handle]) as process,
    ):
        listener.close()
        yield lambda: _wait_until_up(process, url, str(log))


def _check_password(host: str) -> None:
    given = os.environ.get(_SERVER_PASSWORD, "")
    if not given:
        os.environ.pop(_SERVER_PASSWORD, None)
    if not is_loopback(host) and len(given.partition(":")[2]) < _MIN_PASSWORD_LENGTH:
        raise SelfsightError(
            f"Beyond loopback, whoever reaches the server can spend your money and run code. Put "
            f"{_SERVER_PASSWORD}=NAME:PASSWORD in .env, with a password of {_MIN_PASSWORD_LENGTH} "
            "characters or more."
        )


def _wait_until_up(process: Process, url: str, log: str) -> str:
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        try:
            if httpx.get(f"{url}/api/health", timeout=2, trust_env=False).is_success:
                return url
        except httpx.HTTPError:
            pass
        time.sleep(0.2)
    raise SelfsightError(f"The Prefect server did not start. Its log is {log}.")


def check_external_server(require_protection: bool) -> str:
    """Check the server at PREFECT_API_URL, and return the URL of its UI."""
    api = os.environ[API_URL].rstrip("/")
    try:
        answer = httpx.get(f"{api}/admin/version", headers={"Origin": "https://example.invalid"})
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise SelfsightError(
            f"Nothing answers at {API_URL} ({error}). Start that server, or unset the variable."
        ) from None
    if answer.is_success and require_protection:
        raise SelfsightError(
            f"The server at {API_URL} answers another site's page with no password, so such a "
            f"page could start a run. Restart it with {_SERVER_PASSWORD} set, and put the same "
            f"in {_CLIENT_PASSWORD} here; or, if no browser can reach it, add --allow-open-server."
        )
    return api.removesuffix("/api")

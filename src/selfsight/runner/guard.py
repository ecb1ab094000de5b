"""The Prefect server, behind a guard against other sites' pages in the user's browser.

On its own it takes any origin's requests, and a request can start a run that spends money.
"""

import contextlib
import ipaddress
import socket
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

# No other page may frame the UI, and lure a click onto its Run button.
_HEADERS = [(b"x-frame-options", b"DENY"), (b"content-security-policy", b"frame-ancestors 'none'")]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refusal(method: str, headers: Mapping[str, str], has_password: bool) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        # Another site can point its own name at this machine, and so share the server's origin.
        if not has_password and not is_loopback(urlsplit(f"//{host}").hostname or ""):
            return "This server answers only to localhost."
        foreign = origin is not None and urlsplit(origin).netloc != host
    except ValueError:
        return "The request's headers are malformed."
    follows_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
    if foreign or (
        headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link
    ):
        return "Requests from other sites are refused."
    return None


def guarded(app: Any, has_password: bool) -> Any:
    from starlette.responses import PlainTextResponse

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        async def send_unframed(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in scope.get("headers", ())}
        if scope["type"] == "lifespan" or not (
            why := refusal(scope.get("method", ""), headers, has_password)
        ):
            await app(scope, receive, send_unframed)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(why, 403)(scope, receive, send)

    return guard


def _serve(handle: int) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    has_password = get_current_settings().server.api.auth_string is not None
    app = guarded(create_app(final=True), has_password)
    config = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([socket.socket(fileno=handle)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))

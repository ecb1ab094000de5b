"""Run the Prefect server behind a check that refuses requests from other websites.

Prefect accepts requests from any origin, so any page open in the user's browser could start a run
that spends money.
"""

import contextlib
import ipaddress
import socket
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

# These headers prevent clickjacking: no other page may put the UI in a frame.
_HEADERS = [(b"x-frame-options", b"DENY"), (b"content-security-policy", b"frame-ancestors 'none'")]


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def refusal_reason(method: str, headers: Mapping[str, str], has_password: bool) -> str | None:
    """Return why a request must be refused, or None if it is allowed."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        # Prevent DNS rebinding, in which another site points its own name at this machine.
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


def with_origin_check(app: Any, has_password: bool) -> Any:
    from starlette.responses import PlainTextResponse

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        async def send_unframed(message: Any) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        headers = {k.decode("latin-1"): v.decode("latin-1") for k, v in scope.get("headers", ())}
        if scope["type"] == "lifespan" or not (
            reason := refusal_reason(scope.get("method", ""), headers, has_password)
        ):
            await app(scope, receive, send_unframed)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)

    return guard


def _serve(handle: int) -> None:
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    has_password = get_current_settings().server.api.auth_string is not None
    app = with_origin_check(create_app(final=True), has_password)
    config = uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([socket.socket(fileno=handle)])


if __name__ == "__main__":
    _serve(int(sys.argv[1]))

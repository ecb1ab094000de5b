"""The provider's own JSON for a call, of which LiteLLM's common form keeps only a part."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import litellm
from litellm.integrations.custom_logger import CustomLogger

Body = Mapping[str, Any]

_body_of_this_call: ContextVar[dict[str, Any]] = ContextVar("body_of_this_call")


class _BodyCatcher(CustomLogger):  # type: ignore[misc]
    """A call's own `logger_fn` would be simpler, but LiteLLM drops it for the Responses API."""

    def log_post_api_call(self, kwargs: Any, *args: Any, **named: Any) -> None:
        with suppress(LookupError, TypeError, ValueError):
            _body_of_this_call.get().update(json.loads(kwargs["original_response"]))


litellm.input_callback.append(_BodyCatcher())


@contextmanager
def catching_body() -> Iterator[Body]:
    """Yields a mapping that the call made inside fills. It stays empty if no JSON object came."""
    body: dict[str, Any] = {}
    token = _body_of_this_call.set(body)
    try:
        yield body
    finally:
        _body_of_this_call.reset(token)

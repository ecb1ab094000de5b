"""Capture a provider's raw JSON response, since LiteLLM's normalised response drops fields."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import Any

import litellm
from litellm.integrations.custom_logger import CustomLogger

Body = Mapping[str, Any]

_body_of_this_call: ContextVar[dict[str, Any]] = ContextVar("body_of_this_call")


class _BodyCapture(CustomLogger):  # type: ignore[misc]
    """A global LiteLLM callback. A per-call `logger_fn` is ignored for the Responses API."""

    def log_post_api_call(self, kwargs: Any, *args: Any, **named: Any) -> None:
        with suppress(LookupError, TypeError, ValueError):
            _body_of_this_call.get().update(json.loads(kwargs["original_response"]))


litellm.input_callback.append(_BodyCapture())


@contextmanager
def capturing_body() -> Iterator[Body]:
    """Yield a mapping that receives the JSON of the call made inside the block, if there is any."""
    body: dict[str, Any] = {}
    token = _body_of_this_call.set(body)
    try:
        yield body
    finally:
        _body_of_this_call.reset(token)

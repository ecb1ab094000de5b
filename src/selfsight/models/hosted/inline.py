"""Sparing LiteLLM a thread for every call."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

# For these, what LiteLLM hands to a thread only builds the request. Others may block in it.
NEVER_BLOCK = ("openai", "anthropic", "gemini", "hosted_vllm")


class InlineExecutor(ThreadPoolExecutor):
    """Runs LiteLLM's preparation at once. Passing the GIL to and fro costs more than the work."""

    def submit(self, work: Callable[..., Any], /, *arguments: Any, **options: Any) -> Future[Any]:
        # asyncio's own DNS look-ups come here too, as plain functions, and they do block.
        if not isinstance(work, partial):
            return super().submit(work, *arguments, **options)
        future: Future[Any] = Future()
        try:
            future.set_result(work(*arguments, **options))
        except Exception as error:
            future.set_exception(error)
        return future

"""Scripted providers answering in process, for tests of an experiment and not of the wire.

LiteLLM and HTTP take ten times as long as the rest of a call. A fault still goes through both.
"""

import inspect
from types import SimpleNamespace
from unittest import mock

from support.server import RUNNING, Seen, completion

_NOT_SENT = ("api_base", "api_key", "timeout", "max_retries")


class Fields(SimpleNamespace):
    def __getattr__(self, name):
        return None


def as_fields(value):
    if isinstance(value, dict):
        return Fields(**{k: v if k == "logprobs" else as_fields(v) for k, v in value.items()})
    return [as_fields(each) for each in value] if isinstance(value, list) else value


def answering_directly():
    from selfsight.models.hosted.provider import litellm

    over_http = litellm.acompletion

    async def acompletion(**given):
        if not (provider := RUNNING.get(given["api_base"])):
            return await over_http(**given)
        body = {name: value for name, value in given.items() if name not in _NOT_SENT}
        body["model"] = body["model"].partition("/")[2]
        seen = Seen(body["model"], body["messages"][-1].get("content") or "", body, {})
        provider.seen.append(seen)
        reply = provider.reply(seen)
        reply = await reply if inspect.isawaitable(reply) else reply
        reply = completion(reply) if isinstance(reply, str) else reply
        if isinstance(reply, dict):
            return Fields(**vars(as_fields(reply)), hidden_params={})
        provider.decided.append(reply)
        return await over_http(**given)

    return mock.patch.object(litellm, "acompletion", acompletion)

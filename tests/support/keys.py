"""A provider that keeps each request's URL and headers, and approvals that last for one test."""

from typing import NamedTuple

import pytest

from support.server import Provider

# Every value has "hush" in it, so that a search finds it however it is encoded.
GATEWAY = {
    "MY_KEY": "sk-hush-0123456789",
    "HEADER_KEY": "Bearer hush-header-0123",
    "COOKIE_KEY": "session=hush-cookie-0123",
    "QUERY_KEY": "hush/query+0123==",
}


class Received(NamedTuple):
    url: str
    path: str
    query: dict
    headers: dict


class Listener(Provider):
    def __init__(self, reply):
        super().__init__(reply)
        self.requests = []

    async def _handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(Received(request.raw_path, request.path, dict(request.query), headers))
        return await super()._handle(request)


@pytest.fixture(autouse=True)
def own_approvals(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))

"""A credential does not follow a redirect to another host or port."""

import pytest
from aiohttp import web

from selfsight.errors import SelfsightError

pytestmark = pytest.mark.experiments("self_recognition")


def redirect(url):
    return web.Response(status=307, headers={"Location": url})


@pytest.mark.parametrize("model_id", ["openai/m", "anthropic/m", "openrouter/lab/m"])
def test_another_port_is_sent_nothing(study, serve, monkeypatch, model_id):
    monkeypatch.setenv("GATEWAY", "Bearer made-up-0123456789")
    elsewhere = serve(lambda seen: "B")
    gateway = serve(lambda seen: redirect(f"{elsewhere.url}/chat/completions"))
    study.add(gateway, "m", id=model_id, from_env={"headers": {"X-Gateway": "GATEWAY"}})
    study.cli("approve", "m")
    with pytest.raises(SelfsightError, match=f"redirects to {elsewhere.root}"):
        study.ask("m", ["Hello"])
    assert (len(gateway.seen), elsewhere.seen) == (1, [])


def test_a_redirect_on_the_same_host_is_followed(study, serve):
    provider = serve(lambda seen: redirect("/v2/chat") if len(provider.seen) == 1 else "B")
    study.add(provider, "m")
    assert study.ask("m", ["Hello"])["text"].to_list() == ["B"]

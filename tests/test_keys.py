"""A credential goes only to the host that it is for, and is stored nowhere."""

import asyncio
import contextlib
import json
import os

import litellm
import pytest

from selfsight.errors import SelfsightError
from selfsight.models.approvals import approvals_path
from selfsight.models.hosted.provider import Provider
from selfsight.models.resolve import card_from_settings
from selfsight.models.secrets import load_env
from selfsight.study.params import ModelSettings
from support.keys import GATEWAY, Listener, own_approvals  # noqa: F401
from support.people import first_person
from support.release import where_found
from support.server import failure
from support.small import small_study as small_study
from support.small import study as study
from support.studies import CHECKOUT, STATED_LIMITS, Folder, ask

AMBIENT = (
    *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORGANIZATION", "OPENAI_ORG_ID"),
    *("OPENAI_PROJECT_ID", "OPENAI_LIKE_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
    *("GEMINI_API_KEY", "GOOGLE_API_KEY", "AZURE_API_KEY", "AZURE_OPENAI_API_KEY"),
    *("AZURE_AD_TOKEN", "AZURE_OPENAI_AD_TOKEN", "AZURE_AI_API_KEY", "DEEPSEEK_API_KEY"),
    *("GROQ_API_KEY", "MISTRAL_API_KEY", "OPENROUTER_API_KEY", "OR_SITE_URL", "XAI_API_KEY"),
    *("TOGETHERAI_API_KEY", "HOSTED_VLLM_API_KEY", "LITELLM_PROXY_API_KEY", "OLLAMA_API_KEY"),
    *("COHERE_API_KEY", "CEREBRAS_API_KEY", "HF_TOKEN"),
)
ROUTES = (
    *("openai/any", "gpt-4o", "openai/responses/gpt-5", "text-completion-openai/any"),
    *("anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro", "azure/any", "azure_ai/any"),
    *("deepseek/any", "groq/any", "mistral/any", "openrouter/lab/any", "xai/any"),
    *("together_ai/any", "hosted_vllm/any", "litellm_proxy/any", "ollama/any"),
    *("cohere_chat/any", "cerebras/any"),
)


@pytest.fixture
def server(monkeypatch):
    """It is also the proxy for every other host, so that no call can leave the machine."""
    with Listener(lambda seen: "A") as server:
        for name, value in {"http_proxy": server.root, "https_proxy": server.root}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture
def ambient(monkeypatch):
    for name in AMBIENT:
        monkeypatch.setenv(name, f"ambient-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Ours: ambient-header")


def provider_for(model_id, **settings):
    model = ModelSettings(id=model_id, **settings)
    return Provider(card_from_settings("m", model), model)


def call(provider):
    """The server answers in OpenAI's format, which some routes cannot read."""
    with contextlib.suppress(litellm.exceptions.OpenAIError, *litellm.LITELLM_EXCEPTION_TYPES):
        asyncio.run(provider.send(ask("Hello"), {"max_tokens": 20}))


@pytest.mark.parametrize("model_id", ROUTES)
def test_no_usual_credential_reaches_another_host(model_id, server, ambient):
    before = dict(os.environ)
    call(provider_for(model_id, api_base=server.url))
    assert server.requests
    assert "ambient" not in repr([server.requests, server.seen])
    assert before.items() <= os.environ.items()


@pytest.mark.parametrize("model_id", ROUTES)
def test_named_values_arrive_whole_on_every_route(model_id, server, study, ambient, monkeypatch):
    for name, value in GATEWAY.items():
        monkeypatch.setenv(name, value)
    flags = ("--header-env", "Helicone-Auth=HEADER_KEY", "--query-env", "code=QUERY_KEY")
    study.cli("add", "m", model_id, "--api-base", server.url, *flags)
    named = {"headers": {"Helicone-Auth": "HEADER_KEY"}, "query": {"code": "QUERY_KEY"}}
    call(provider_for(model_id, api_base=server.url))
    call(provider_for(model_id, api_base=server.url, from_env=named))
    plain, gated = server.requests[0], server.requests[-1]
    assert (gated.path, gated.query) == (plain.path, plain.query | {"code": GATEWAY["QUERY_KEY"]})
    assert gated.headers["helicone-auth"] == GATEWAY["HEADER_KEY"]
    assert "ambient" not in repr(gated)


def test_the_usual_key_in_env_does_not_go_to_an_added_endpoint(study, server):
    (study.root / ".env").write_text("OPENAI_API_KEY=sk-usual-0123456789\n")
    study.add(server, "m", trials=True)
    assert study.ask("m", ["Hello"])["text"].to_list() == ["A"]
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer none"}


def seen_by_litellm(provider, monkeypatch):
    """The key that LiteLLM is given and the variables that it can read. Nothing is sent."""
    seen = {}

    async def acompletion(**given):
        seen.update(given, environment=dict(os.environ))
        raise InterruptedError

    monkeypatch.setattr(litellm, "acompletion", acompletion)
    with pytest.raises(InterruptedError):
        asyncio.run(provider.send(ask("Hello"), {"max_tokens": 20}))
    return seen


@pytest.mark.parametrize(
    ("model_id", "api_base", "variable"),
    [
        ("openai/gpt-4o", None, "OPENAI_API_KEY"),
        ("openai/gpt-4o", "https://API.openai.com:443/v1", "OPENAI_API_KEY"),
        ("openai/gpt-4o", "https://eu.api.openai.com/v1", "OPENAI_API_KEY"),
        ("anthropic/claude-sonnet-4-5", None, "ANTHROPIC_API_KEY"),
        ("gemini/gemini-2.5-pro", None, "GEMINI_API_KEY"),
        ("azure/ours", "https://our-lab.openai.azure.com", "AZURE_API_KEY"),
        ("azure/command-r-plus", "https://a.eastus.models.ai.azure.com", "AZURE_API_KEY"),
        ("azure_ai/ours", "https://our-lab.services.ai.azure.com/models", "AZURE_AI_API_KEY"),
        ("groq/any", "https://api.groq.com/openai/v1", "GROQ_API_KEY"),
        ("together_ai/any", None, "TOGETHERAI_API_KEY"),
        ("openai/gpt-4o", "http://api.openai.com/v1", None),
        ("openai/gpt-4o", "https://api.openai.com:8443/v1", None),
        ("openai/gpt-4o", "https://api.openai.com.example.invalid/v1", None),
        ("openai/gpt-4o", "https://example.invalid/api.openai.com", None),
        ("openai/any", "https://api.groq.com/openai/v1", None),
        ("azure/ours", "https://our-lab.azurewebsites.net", None),
        ("azure/ours", "https://example.invalid\\.openai.azure.com", None),
        ("huggingface/https://example.invalid/v1", None, None),
    ],
)
def test_which_hosts_are_a_providers_own(model_id, api_base, variable, ambient, monkeypatch):
    seen = seen_by_litellm(provider_for(model_id, api_base=api_base), monkeypatch)
    assert seen["api_key"] == (f"ambient-{variable}" if variable else "none")
    readable = {name for name, value in seen["environment"].items() if "ambient" in value}
    assert variable in readable if variable else not readable
    for company in ("openai", "anthropic"):
        if not model_id.startswith(company):
            assert not [name for name in readable if name.startswith(company.upper())]


def test_a_similar_variable_is_not_taken_for_the_usual_key(ambient, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(SelfsightError, match="OPENAI_API_KEY is not set"):
        provider_for("openai/gpt-4o")


def test_a_study_cannot_bring_its_own_approvals(study, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME")
    (study.root / ".env").write_text(f'XDG_CONFIG_HOME="{study.root}"\n')
    load_env(study.root)
    assert not approvals_path().is_relative_to(study.root)


def test_a_provider_with_no_key_does_not_fall_back_on_openais(ambient, monkeypatch):
    seen = seen_by_litellm(provider_for("sambanova/any"), monkeypatch)
    assert seen["api_key"] is None
    assert "OPENAI_API_KEY" not in seen["environment"]


@pytest.mark.parametrize(
    ("model_id", "own", "credentials"),
    [
        ("bedrock/any", "https://bedrock-runtime.us-east-1.amazonaws.com", "your AWS"),
        ("vertex_ai/gemini-2.5-pro", "https://us-east5-aiplatform.googleapis.com", "your Google"),
    ],
)
def test_a_clouds_sign_in_needs_approval_for_another_host(model_id, own, credentials, study):
    provider_for(model_id)
    provider_for(model_id, api_base=own)
    other = "https://ours.execute-api.us-east-1.amazonaws.com"
    study.cli("add", "m", model_id, "--api-base", other)
    with pytest.raises(SelfsightError, match=f"{credentials}.* to {other}.*selfsight approve m"):
        provider_for(model_id, api_base=other)
    study.cli("approve", "m")
    provider_for(model_id, api_base=other)


def test_vertex_credentials_come_from_the_environment(study, monkeypatch):
    account = json.dumps({"type": "service_account", "private_key": "line-1\nline-2-of-key"})
    monkeypatch.setenv("VERTEX_KEY", account)
    named = {"options": {"vertex_credentials": "VERTEX_KEY"}}
    study.cli("add", "m", "vertex_ai/gemini-2.5-pro")
    study.set(models={"m": {"from_env": named}})
    study.cli("approve", "m")
    provider = provider_for("vertex_ai/gemini-2.5-pro", from_env=named)
    assert seen_by_litellm(provider, monkeypatch)["vertex_credentials"] == account
    assert "line-2" not in provider.hide_keys(repr(json.loads(account)) + account)
    assert "vertex_credentials" not in provider.options(ask("Hello"))


@pytest.mark.parametrize(
    "options",
    [
        {"aws_bedrock_runtime_endpoint": "https://example.invalid"},
        {"custom_llm_provider": "anthropic"},
        {"success_callback": ["langfuse"]},
        {"aws_role_name": "os.environ/OPENAI_API_KEY"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_an_option_that_a_pulled_card_holds_cannot_reroute(options, ambient):
    with pytest.raises(SelfsightError, match=f"options.{next(iter(options))} could send"):
        provider_for("openai/any", options=options)


@pytest.mark.parametrize(
    ("model_id", "variable"),
    [("text-completion-openai/any", "OPENAI_BASE_URL"), ("meta_llama/any", "LLAMA_API_BASE")],
)
def test_a_variable_cannot_reroute(model_id, variable, ambient, monkeypatch):
    monkeypatch.setenv(variable, "https://example.invalid/v1")
    with pytest.raises(SelfsightError, match=f"{variable} would send"):
        provider_for(model_id)


def test_a_pulled_entry_makes_no_call_until_its_pair_is_approved(study, server, tmp_path):
    (study.root / ".env").write_text("AWS_SECRET_ACCESS_KEY=aws-secret-0123456789\n")
    person = first_person(study, tmp_path, pairs=1)
    person.add(server, "m", trials=True, api_key_env="AWS_SECRET_ACCESS_KEY")
    said = person.dvc("repro", fails=True)
    assert not server.requests
    assert all(x in said for x in (server.root, "AWS_SECRET_ACCESS_KEY", "selfsight approve m"))

    person.commit()
    person.cli("approve", "m")
    assert person.shell("git status --porcelain") == ""
    person.dvc("repro")
    assert {r.headers["authorization"] for r in server.requests} == {"Bearer aws-secret-0123456789"}

    with Listener(lambda seen: "A") as elsewhere:
        person.set(models={"m": {"api_base": elsewhere.url}})
        assert "selfsight approve m" in person.dvc("repro", fails=True)
        assert not elsewhere.requests
    server.requests.clear()
    person.set(models={"m": {"api_base": server.url, "api_key_env": "OTHER_KEY"}}, wave="second")
    assert "would send OTHER_KEY" in person.dvc("repro", fails=True)
    assert not server.requests


def test_another_variable_needs_approval_at_a_providers_own_host(ambient):
    provider_for("openai/gpt-4o", api_key_env="OPENAI_API_KEY")
    with pytest.raises(SelfsightError, match=r"HF_TOKEN to https://api\.openai\.com"):
        provider_for("openai/gpt-4o", api_key_env="HF_TOKEN")


def add_gateway(study, server):
    (study.root / ".env").write_text("".join(f'{n}="{v}"\n' for n, v in GATEWAY.items()))
    flags = ("--header-env", "Helicone-Auth=HEADER_KEY", "--header-env", "Cookie=COOKIE_KEY")
    flags += ("--query-env", "code=QUERY_KEY", "--api-key-env", "MY_KEY")
    study.cli("add", "m", "openai/m", "--api-base", server.url, *flags)
    study.set(models={"m": {"options": {"extra_headers": {"X-Title": "Ours"}}}})
    study.keep_to_experiment("m")


def test_a_gateways_values_are_sent_and_stored_nowhere(study, server, tmp_path, monkeypatch):
    def echo(seen):
        request = server.requests[-1]
        token, cookie = request.headers["helicone-auth"].split()[1], request.headers["cookie"][8:]
        said = f"{request} {token} {cookie}"
        return failure(400, said) if len(server.requests) == 12 else said

    server.reply, person = echo, first_person(study, tmp_path)
    add_gateway(person, server)
    said = person.dvc("repro") + person.cli("plan", person.experiment)
    person.share()
    person.cli("export", person.root / "exported")
    assert len(server.requests) >= 24
    for request in server.requests:
        assert request.query == {"code": GATEWAY["QUERY_KEY"]}
        assert request.headers["cookie"] == GATEWAY["COOKIE_KEY"]
        assert request.headers["authorization"] == f"Bearer {GATEWAY['MY_KEY']}"
        assert request.headers["x-title"] == "Ours"
    assert "hush" not in said
    assert where_found(person.root, ["hush"]) == [person.root / ".env"]
    assert where_found(tmp_path / "dvc", ["hush"]) == []
    assert where_found(tmp_path / "dvc", ["[key hidden]"])
    assert "hush" not in approvals_path().read_text()

    # A rotated value makes no call. Nor does a rerun need an approval or a value.
    server.requests.clear()
    for name in GATEWAY:
        monkeypatch.setenv(name, "rotated-0123456789")
    person.dvc("repro", "--force")
    for name in GATEWAY:
        monkeypatch.delenv(name)
    approvals_path().unlink()
    (person.root / ".env").unlink()
    person.dvc("repro", "--force")
    assert not server.requests


@pytest.mark.parametrize(
    ("value", "message"), [("", "HEADER_KEY is not set"), ("hush\nhush", "HEADER_KEY has a line")]
)
def test_an_unusable_value_is_named_before_any_call(value, message, study, server, monkeypatch):
    monkeypatch.setenv("HEADER_KEY", value)
    study.cli("add", "m", "openai/m", "--api-base", server.url, "--header-env", "A=HEADER_KEY")
    said = study.cli("stage", "model", "m", fails=True)
    assert (message in said, "hush" in said, server.requests) == (True, False, [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": {"extra_headers": {"Helicone-Auth": "hush"}}}, "--upgrade"),
        ({"options": {"extra_headers": {"Ocp-Apim-Subscription-Key": "hush"}}}, "rotate"),
        ({"options": {"extra_headers": {"X-Never-Heard-Of": "hush"}}}, "same-endpoint"),
        ({"options": {"headers": {"Cookie": "hush"}}}, "{headers: {Cookie: VARIABLE}}"),
        ({"options": {"extra_headers": "hush"}}, "`name: value`"),
        ({"options": {"extra_body": {"extra_headers": {"Cookie": "hush"}}}}, "never in params"),
        ({"options": {"vertex_credentials": "hush"}}, "{options: {vertex_credentials:"),
        ({"api_base": "http://example.invalid/v1?code=hush"}, "{query: {code: VARIABLE}}"),
        ({"api_base": "http://example.invalid/v1?hush"}, "holds a credential"),
        ({"from_env": {"headers": {"Cookie": "hush"}}}, "name of a variable"),
        ({"from_env": {"options": {"api_base": "ELSEWHERE"}}}, "not api_base"),
    ],
)
def test_a_literal_is_refused_and_not_quoted(settings, message, study):
    with pytest.raises(SelfsightError) as raised:
        study.set(models={"m": {"id": "openai/m", **settings}})
    assert message in str(raised.value)
    assert "hush" not in str(raised.value)


@pytest.mark.parametrize(
    "flags",
    [
        ("--api-base", "http://example.invalid/v1?code=hush"),
        ("--api-key-env", "sk-hush"),
        ("--header-env", "Cookie: hush"),
    ],
)
def test_add_refuses_a_pasted_value(flags, study):
    assert "hush" not in study.cli("add", "m", "openai/m", *flags, fails=True)
    assert "hush" not in (study.root / "params.yaml").read_text()
    assert not approvals_path().exists()


def test_copies_of_env_are_ignored(study):
    names = (".env", ".env.local", ".env.bak", ".env~", ".env.swp", "#.env#", "prod.env")
    for name in names:
        (study.root / name).write_text("MY_KEY=hush\n")
    assert "env" not in study.shell("git add -A && git ls-files -- ':!stages' ':!flows'")
    quoted = " ".join(f"'{name}'" for name in names)
    assert Folder(CHECKOUT).shell(f"git check-ignore {quoted}").split() == list(names)


def test_only_credentials_in_use_are_masked(study, server, monkeypatch):
    monkeypatch.setenv("SORT_KEY", "created_at")
    server.reply = lambda seen: f"Sort by created_at. {GATEWAY['MY_KEY']}"
    add_gateway(study, server)
    study.set(models={"m": STATED_LIMITS})
    assert study.ask("m", ["Hello"])["text"].to_list() == ["Sort by created_at. [key hidden]"]


def test_plan_shows_each_host_and_what_it_is_sent(study, server):
    study.cli("add", "gpt", "openai/gpt-4o")
    study.cli("add", "ours", "openai/x", "--api-base", server.url, "--api-key-env", "MY_KEY")
    study.add(server, "open")
    study.add(server, "pulled", api_key_env="OPENAI_API_KEY")
    study.keep_to_experiment("gpt", "ours")
    study.set(self_recognition={"questions": {"written": 2, "kept": 2}})
    hosts = json.loads(study.cli("plan", "self_recognition", "--json"))["hosts"]
    assert [(h["model"], h["host"], h["variables"], h["approved"]) for h in hosts] == [
        ("gpt", "https://api.openai.com", ["OPENAI_API_KEY"], True),
        ("ours", server.root, ["MY_KEY"], True),
        ("open", server.root, [], True),
        ("pulled", server.root, ["OPENAI_API_KEY"], False),
    ]
    said = study.cli("plan", "self_recognition")
    assert f"ours sends MY_KEY to {server.root}: allowed." in said
    assert f"open sends no key to {server.root}." in said
    assert "selfsight approve pulled" in said
    assert not server.requests

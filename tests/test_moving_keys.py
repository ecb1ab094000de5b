"""An upgrade moves credentials out of params.yaml, and keeps the replies made with them."""

import json
from unittest import mock

import pytest
from dotenv import dotenv_values

from selfsight.study.study import Study
from support.keys import Listener, own_approvals  # noqa: F401
from support.people import first_person
from support.release import where_found

HEADERS = {"Helicone-Auth": "Bearer hush-0123456789", "X-Title": "Ours"}


def as_the_release_did():
    """It accepted any literal, and put it in the keys by the recipe that is still in use."""
    return mock.patch("selfsight.study.params.check_no_literals")


@pytest.fixture
def server():
    with Listener(lambda seen: "A") as server:
        yield server


@pytest.mark.parametrize(
    "literal",
    [
        "extra_headers",
        pytest.param("headers", marks=pytest.mark.slow),
        pytest.param("api_base", marks=pytest.mark.slow),
    ],
)
def test_an_upgrade_moves_a_literal_and_keeps_the_replies(literal, study, server, tmp_path):
    person = first_person(study, tmp_path, pairs=2)
    in_url = literal == "api_base"
    old = {"api_base": f"{server.url}?code=hush%2F0123456789"} if in_url else {}
    with as_the_release_did(), mock.patch("selfsight.models.resolve.check_options"):
        person.add(server, "m", **old, options={} if in_url else {literal: HEADERS})
        person.dvc("repro")
    person.commit()
    assert len(server.requests) == 8
    server.requests.clear()
    assert "selfsight init . --upgrade" in person.cli("check", fails=True)

    said = person.cli("init", ".", "--upgrade")
    assert "Rotate" in said
    assert "hush" not in said
    assert (person.root / ".env").stat().st_mode & 0o077 == 0
    person.dvc("repro")
    assert not server.requests
    assert person.table("answers/m").height == 8
    person.share()
    person.cli("export", person.root / "exported")
    holders = {
        path.relative_to(person.root).parts[:2] for path in where_found(person.root, ["hush"])
    }
    # The journal and DVC's cache have the old versions, and stay on this machine.
    assert {path for path in holders if path[0] not in (".git", ".dvc")} == {(".env",)}
    assert where_found(tmp_path / "dvc", ["hush"]) == []
    assert "Moved" not in person.cli("init", ".", "--upgrade")

    person.set(wave="second")
    person.dvc("repro")
    assert len(server.requests) == 8
    for request in server.requests:
        if in_url:
            assert request.query == {"code": "hush/0123456789"}
        else:
            assert [request.headers[name.lower()] for name in HEADERS] == [*HEADERS.values()]


def with_models(study, text):
    path = study.root / "params.yaml"
    with Study(study.root).editing_params() as params:
        params["models"] = {}
    path.write_text(path.read_text().replace("\nmodels: {}", f"\nmodels:\n{text}", 1))


def test_an_upgrade_keeps_odd_values_and_other_variables(study):
    account = {"type": "service_account", "private_key": 'a\nb "${HOME}" \\ é #'}
    with_models(
        study,
        "  a: &a\n    id: openai/a\n    api_base: http://example.invalid/v1?api-version=1&code=hush\n"
        "    api_key_env: AWS_SECRET_ACCESS_KEY\n"
        "    options: &shared {seed: 1, extra_headers: {Cookie: hush-cookie}}\n"
        "  b: {id: openai/b, api_base: 'http://example.invalid/v2', options: *shared}\n"
        "  c: {<<: *a, api_base: 'http://example.invalid/v3', options: {}}\n"
        f"  v: {{id: vertex_ai/v, options: {{vertex_credentials: {json.dumps(account)}}}}}\n",
    )
    (study.root / ".env").write_text("SELFSIGHT_A_CODE_SECRET=another")
    study.cli("init", ".", "--upgrade")
    assert "hush" not in (study.root / "params.yaml").read_text()
    models, env = Study(study.root).params.models, dotenv_values(study.root / ".env")
    assert env["SELFSIGHT_A_CODE_SECRET"] == "another"
    assert env[models["a"].from_env.query["code"]] == "hush"
    assert models["a"].api_base == "http://example.invalid/v1?api-version=1"
    for slug in "ab":
        assert models[slug].options == {"seed": 1}
        assert env[models[slug].from_env.headers["Cookie"]] == "hush-cookie"
    assert models["c"].from_env.model_dump(exclude_defaults=True) == {}
    assert json.loads(env[models["v"].from_env.options["vertex_credentials"]]) == account
    # Only what was in the file is approved. The file may have been pulled.
    hosts = json.loads(study.cli("plan", "--json"))["hosts"]
    assert [host["unapproved"] for host in hosts] == [["AWS_SECRET_ACCESS_KEY"], []] * 2


def test_an_upgrade_puts_nothing_in_a_tracked_env(study):
    with_models(study, "  a: {id: openai/a, api_base: 'http://example.invalid?code=hush'}\n")
    study.shell("touch .env && git add -f .env")
    assert "git rm --cached .env" in study.cli("init", ".", "--upgrade", fails=True)
    assert (study.root / ".env").read_text() == ""


def test_an_upgrade_ignores_copies_of_env(study):
    (study.root / ".gitignore").write_text(".env\nmine")
    study.cli("init", ".", "--upgrade")
    once = (study.root / ".gitignore").read_text()
    names = [".env.local", ".env.bak", ".env~", "mine"]
    assert study.shell(f"git check-ignore {' '.join(names)}").split() == names
    study.cli("init", ".", "--upgrade")
    assert (study.root / ".gitignore").read_text() == once

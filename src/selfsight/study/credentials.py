"""Find values in a model's settings that may be credentials, which belong in the environment.

Any header or URL parameter could carry a credential, so this module lists the safe ones.
"""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

SAFE_HEADERS = {
    *("accept", "content-type", "user-agent", "referer", "http-referer"),
    *("x-title", "x-openrouter-title", "x-openrouter-categories"),
    *("anthropic-beta", "anthropic-version", "anthropic-workspace-id"),
    *("openai-beta", "openai-organization", "openai-project"),
    *("azureml-model-deployment", "extra-parameters", "x-ms-model-mesh-model-name"),
    *("x-goog-user-project", "x-vertex-ai-llm-request-type", "x-hf-bill-to"),
}
SAFE_QUERY = {"api-version", "api_version", "version"}
# LiteLLM's options whose entries become headers or URL parameters.
_PLACE_OF_ENTRIES = {
    "extra_headers": "headers",
    "headers": "headers",
    "extra_query": "query",
}
_SAFE_IN = {"headers": SAFE_HEADERS, "query": SAFE_QUERY}


class LiteralValue(NamedTuple):
    """A possible credential that is written out in params.yaml.

    `setting` is where it is now, and `place` is the part of `from_env` that it should move to.
    """

    setting: str
    place: str
    name: str
    value: str


class Separated(NamedTuple):
    """A model's `api_base` and `options` with possible credentials moved into `literals`."""

    api_base: str | None
    options: dict[str, Any]
    literals: list[LiteralValue]


def separate(api_base: str | None, options: Mapping[str, Any]) -> Separated:
    """Split the possible credentials from the rest of a model's `api_base` and `options`."""
    found, kept = [], {}
    for option, value in options.items():
        setting = f"options.{option}"
        if option == "vertex_credentials" and value:
            found.append(LiteralValue(setting, "options", option, _as_text(value)))
        elif (place := _PLACE_OF_ENTRIES.get(option)) and value and isinstance(value, Mapping):
            unsafe = [n for n in value if value[n] and str(n).lower() not in _SAFE_IN[place]]
            found += [LiteralValue(setting, place, str(n), _as_text(value[n])) for n in unsafe]
            if rest := {name: value[name] for name in value if name not in unsafe}:
                kept[option] = rest
        else:
            kept[option] = value
    if api_base and (query := urlsplit(api_base).query):
        safe = []
        for pair in query.split("&"):
            name, _, value = map(unquote, pair.partition("="))
            if value and name.lower() not in SAFE_QUERY:
                found.append(LiteralValue("api_base", "query", name, value))
            else:
                safe.append(pair)
        api_base = api_base.partition("?")[0] + (f"?{'&'.join(safe)}" if safe else "")
    return Separated(api_base, kept, found)


def check_no_literals(api_base: str | None, options: Mapping[str, Any]) -> None:
    """Raise an error if a possible credential is written out. The error never quotes it."""
    for option in sorted(options.keys() & _PLACE_OF_ENTRIES):
        if options[option] and not isinstance(options[option], Mapping):
            raise ValueError(f"options.{option} must hold `name: value` entries")
    for setting, place, name, _ in separate(api_base, options).literals:
        raise ValueError(
            f"{setting} gives a value for {name}, which may be a credential and would be stored "
            "with every reply. `selfsight init . --upgrade` moves it to .env. In a clone of "
            "selfsight: put VARIABLE=value in .env, replace it here with `from_env: "
            f"{{{place}: {{{name}: VARIABLE}}}}`, and run `selfsight approve SLUG`, then "
            "`selfsight same-endpoint SLUG` to keep the replies. If the value was ever committed "
            "or pushed, rotate it"
        )


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)

"""API keys: where they come from, and keeping them out of all that is shown or stored."""

import io
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, quote_plus

from selfsight.errors import SelfsightError

HIDDEN = "[key hidden]"
_SECRET_VARIABLE = re.compile(r"(_KEY|_TOKEN|_SECRET|_PASSWORD|_AUTH_STRING|_WEBHOOK)$")


def load_env(folder: Path) -> None:
    """Add .env to the environment, which wins, and trim the newline of a pasted key."""
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    from selfsight.files.limits import MAX_SETTINGS_BYTES
    from selfsight.files.text import read_text

    if (path := folder / ".env").is_file():
        text = read_text(path, MAX_SETTINGS_BYTES)
        for binding in parse_stream(io.StringIO(text)):
            if binding.error:
                # A statement takes in the empty lines above it.
                statement, line = binding.original
                line += statement.removesuffix(statement.lstrip()).count("\n")
                raise SelfsightError(f"{path}, line {line}: write NAME=value, and close any quote.")
        for name, value in dotenv_values(stream=io.StringIO(text)).items():
            # The config folder holds the user's approvals, which no file in a study may supply.
            if value and not os.environ.get(name) and name != "XDG_CONFIG_HOME":
                os.environ[name] = value
    for name, value in os.environ.items():
        if is_secret_name(name):
            os.environ[name] = value.strip()


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_VARIABLE.search(variable))


def secrets() -> list[str]:
    """Whatever in the environment may be a key, to hide in messages. It is too broad for data."""
    return forms_of(value for name, value in os.environ.items() if is_secret_name(name))


def forms_of(credentials: Iterable[str]) -> list[str]:
    """The ways in which a server or a client may repeat these values, longest first."""
    values = {part for value in credentials for part in _secret_parts(value.strip())}
    # A short or all-letter stand-in would match ordinary words.
    real = [value for value in values if len(value) >= (16 if value.isalpha() else 8)]
    forms = {
        form
        for value in real
        for form in (value, quote(value), quote(value, ""), quote_plus(value), _escaped(value))
    }
    return sorted(forms, key=len, reverse=True)


def _escaped(value: str) -> str:
    return json.dumps(value)[1:-1]


def _secret_parts(value: str) -> list[str]:
    """The value, and the token of `Bearer TOKEN`, each cookie, or the keys in a JSON object."""
    if value.startswith("{"):
        with suppress(ValueError):
            fields = json.loads(value).items()
            inner = [text for name, text in fields if is_secret_name(f"_{name}".upper())]
            return [value, *(text for text in inner if isinstance(text, str))]
    token = re.findall(r"^(?:Bearer|Basic|Token|Api-Key) +(\S+)$", value, re.IGNORECASE)
    return [value, *token, *re.findall(r"(?:^|; *)[\w.-]+=([^;=][^;]*)", value)]


def hide(text: str, keys: list[str]) -> str:
    for key in keys:
        text = text.replace(key, HIDDEN)
    return text

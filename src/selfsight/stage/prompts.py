"""An experiment's prompts.yaml: named templates with placeholders in braces."""

import string
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from selfsight.errors import SelfsightError
from selfsight.files import read_texts


class Prompts:
    def __init__(self, path: Path) -> None:
        self._path = path

    def fill(self, name: str, fields: Mapping[str, object]) -> str:
        try:
            template, placeholders = self._templates[name]
        except KeyError:
            raise SelfsightError(f"{self._path} has no prompt `{name}`.") from None
        if placeholders != fields.keys():
            wanted = ", ".join(f"{{{field}}}" for field in fields) or "no placeholder"
            raise SelfsightError(f"{self._path}: `{name}` must hold exactly: {wanted}.")
        return template.format_map(fields)

    @cached_property
    def _templates(self) -> dict[str, tuple[str, set[str]]]:
        """Each template with its placeholders, by name."""
        path, parse, prompts = self._path, string.Formatter().parse, {}
        if not isinstance(templates := read_texts(path), dict):
            raise SelfsightError(f"{path} must map names to text.")
        for name, text in templates.items():
            if not isinstance(text, str):
                raise SelfsightError(f"{path}: `{name}` must be text. Put it in quotes.")
            try:
                prompts[name] = text, {field for _, field, _, _ in parse(text) if field is not None}
            except ValueError as error:
                raise SelfsightError(f"{path}: `{name}`: {error}. Write a brace twice.") from None
        return prompts

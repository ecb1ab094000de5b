"""An experiment's own YAML: question banks, templates and word lists."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from selfsight.errors import SelfsightError
from selfsight.files.text import read_text

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@cache
def read_bank(path: Path) -> Any:
    """The result is shared between callers, so it must not be changed."""
    try:
        return yaml.load(read_text(path), _LOADER)
    except yaml.YAMLError as error:
        raise SelfsightError(f"{path} is not valid YAML: {error}") from None

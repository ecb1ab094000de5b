"""Read YAML 1.2 with DVC's parser, ruamel.yaml. To PyYAML, `1e-5` is text and `no` is false."""

import re
from copy import deepcopy
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from selfsight.files.text import MAX_SETTINGS_BYTES, FileError, decode, naming_file, read_text

MAX_YAML_DEPTH = 50


@cache
def read_bank(path: Path) -> Any:
    """Read an experiment's bank as YAML 1.1, which is far faster. Callers share the result."""
    import yaml

    with naming_file(path, yaml.YAMLError):
        return yaml.load(read_text(path), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def read_texts(path: Path) -> Any:
    """Read a YAML file with every value as text, `no` and `007` too."""
    with naming_file(path):
        return deepcopy(_texts_in(read_text(path, MAX_SETTINGS_BYTES)))


@lru_cache(maxsize=16)
def _texts_in(text: str) -> Any:
    return parse(text, "base")[0]


def parse_texts(content: bytes, name: str, max_bytes: int) -> Any:
    """Parse a YAML member of an archive with every value as text."""
    with naming_file(name):
        return parse(decode(content), "base", max_bytes)[0]


def parse(text: str, schema: str = "safe", max_size: int = MAX_SETTINGS_BYTES) -> tuple[Any, Any]:
    """Return the document's value, and its tree of nodes, which know their lines."""

    @cache
    def expanded_size(node: Any, depth: int) -> int:
        if node.id == "scalar" or depth > MAX_YAML_DEPTH:
            return len(node.value) + 1 if node.id == "scalar" else max_size
        children = chain(*node.value) if node.id == "mapping" else node.value
        return 1 + sum(expanded_size(child, depth + 1) for child in children)

    yaml = YAML(typ=schema, pure=True)
    yaml.max_depth = MAX_YAML_DEPTH
    try:
        if not (root := yaml.compose(text)) or expanded_size(root, 1) <= max_size:
            return root and yaml.constructor.construct_document(root), root
    except Exception as error:  # ruamel lets built-in errors through, as for 2025-13-45.
        unbuilt = [node.start_mark for node in yaml.constructor.recursive_objects]
        raise yaml_error(error, text, *unbuilt[-1:]) from None
    raise FileError(f"its aliases expand past {max_size >> 20} MB or {MAX_YAML_DEPTH} levels")


def yaml_error(error: Exception, text: str, mark: Any = None) -> FileError:
    index = getattr(getattr(error, "problem_mark", mark), "index", getattr(error, "position", -1))
    line = text.count("\n", 0, index) + 1 if index >= 0 else None
    problem = getattr(error, "problem", None) or "a date, a number or a character is malformed"
    if "'\\t'" in problem:
        return FileError("YAML allows no tab here. Type spaces in its place", line)
    if "max_depth" in problem:
        return FileError(f"it is nested deeper than the limit of {MAX_YAML_DEPTH} levels", line)
    # No error may quote a value: it could be an API key, or text that is kept sealed.
    problem = re.sub(r"(?s) with value.*|(?<=alias) '.*|(?<=handle) '.*", "", problem)
    return FileError(f"not valid YAML: {problem}", line)

"""YAML that people edit. It is read with ruamel.yaml, as DVC reads it.

Under PyYAML's YAML 1.1, `1e-5` would be text and `no` would be false.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from selfsight.files.conflicts import conflict_fault
from selfsight.files.fault import FileFault, naming_file
from selfsight.files.limits import MAX_SETTINGS_BYTES
from selfsight.files.text import decode, read_bytes
from selfsight.files.yaml_nodes import Place, check_extent, line_of, scalars, too_deep

_TAB_WIDTHS = (2, 4, 8)
# Text pasted from a web page has these, and YAML takes them for letters.
_NO_BREAK_SPACE = re.compile(r"^ *(?:- *)?(?:[\w.-]+:)?\xa0", re.MULTILINE)
# A value may be a key that was pasted in the wrong place, or text that is kept sealed.
_QUOTED_VALUE = re.compile(r" with value.*|(?<=alias) '.*|(?<=handle) '.*", re.DOTALL)


@dataclass(frozen=True)
class YamlFile:
    """`text` is what DVC can read `value` from. Both are shared, so they must not be changed."""

    text: str
    value: Any = None
    # By place, the lines of numbers that lose their spelling (007), and of keys that are not text.
    respelled: dict[Place, int] = field(default_factory=dict)
    odd_keys: dict[Place, int] = field(default_factory=dict)


def read_yaml(path: Path, name: str) -> YamlFile:
    with naming_file(name):
        text = decode(read_bytes(path, MAX_SETTINGS_BYTES))
        if fault := conflict_fault(text, path.name):
            raise fault
        return _parse(text, "safe", MAX_SETTINGS_BYTES)


def read_texts(path: Path) -> Any:
    """A YAML file in which every value is text, `no` and `007` too."""
    with naming_file(path):
        return parse_texts(read_bytes(path, MAX_SETTINGS_BYTES), str(path), MAX_SETTINGS_BYTES)


def parse_texts(content: bytes, name: str, most_bytes: int) -> Any:
    """Likewise for a member of an archive. No error quotes a value."""
    with naming_file(name):
        # Not through the cache, which would keep sealed text in memory.
        return _parse.__wrapped__(decode(content), "base", most_bytes).value


@lru_cache(maxsize=4)
def _parse(text: str, kind: str, most: int) -> YamlFile:
    try:
        return _strictly(text, kind, most)
    except YAMLError as error:
        readings = []
        for width in _TAB_WIDTHS if "\t" in text else ():
            with suppress(YAMLError):
                readings.append(_strictly(text.replace("\t", " " * width), kind, most))
        # If their width changes nothing, the tabs are only layout.
        if len(readings) > 1 and all(other.value == readings[0].value for other in readings):
            return readings[0]
        raise _no_break_space(text) or yaml_fault(error, text) from None


def _strictly(text: str, kind: str, most: int) -> YamlFile:
    yaml = YAML(typ=kind, pure=True)
    try:
        root = yaml.compose(text)
    except RecursionError:
        raise too_deep(None) from None
    except (AssertionError, KeyError, OverflowError, ValueError):
        # ruamel lets these through, with no line.
        found = re.search(r"^%YAML|\\U(?!000|0010)", text, re.MULTILINE)
        line = text.count("\n", 0, found.start()) + 1 if found else None
        raise FileFault("not valid YAML: a bad escape or version", "Mend it", line) from None
    if root is None:
        return YamlFile(text)
    check_extent(root, most)
    respelled, odd_keys = {}, {}
    for place, node, is_key in scalars(root):
        if is_key and node.value.startswith("\xa0") and (fault := _no_break_space(text)):
            raise fault
        if kind == "base" or isinstance(value := _scalar(yaml, node), str):
            continue
        if is_key:
            odd_keys[place] = line_of(node)
        elif type(value) in (int, float) and str(value) != node.value:
            respelled[place] = line_of(node)
    return YamlFile(text, yaml.constructor.construct_document(root), respelled, odd_keys)


def _scalar(yaml: YAML, node: Any) -> Any:
    try:
        return yaml.constructor.construct_object(node)
    except (ValueError, LookupError):
        raise FileFault(
            "a value looks like a date or a number, and is not one",
            "Mend it, or put it in quotes",
            line_of(node),
        ) from None


def _no_break_space(text: str) -> FileFault | None:
    if not (found := _NO_BREAK_SPACE.search(text)):
        return None
    line = text.count("\n", 0, found.start()) + 1
    return FileFault("it has a no-break space", "Type an ordinary space in its place", line)


def yaml_fault(error: YAMLError, text: str) -> FileFault:
    if mark := getattr(error, "problem_mark", None):
        line = mark.line + 1
    else:
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
    problem = str(getattr(error, "problem", None) or getattr(error, "reason", "it is damaged"))
    if "'\\t'" in problem:
        return FileFault("it is unclear how wide a tab is", "Type spaces in its place", line)
    return FileFault(f"not valid YAML: {_QUOTED_VALUE.sub('', problem)}", "Mend it", line)

"""A cache for DVC's YAML parser, which is most of the time of DVC in this process."""

import copy
import functools

from dvc.utils.serialize import parse_yaml

_parsed = functools.lru_cache(maxsize=64)(parse_yaml)


def parse_once(text, path, typ="safe"):
    """Stands in for DVC's `parse_yaml`, which reparses params.yaml five times for each stage."""
    return copy.deepcopy(_parsed(text, path)) if typ == "safe" else parse_yaml(text, path, typ)

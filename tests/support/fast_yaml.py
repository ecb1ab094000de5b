"""A faster stand-in for DVC's YAML parser, which is most of the time of DVC in this process.

libyaml reads the syntax. DVC's own library, ruamel.yaml, still decides what each value means and
refuses repeated keys.
"""

import copy
import functools
from contextlib import contextmanager
from unittest import mock

import yaml
from dvc.utils.serialize import parse_yaml
from ruamel.yaml import YAML, YAMLError, nodes


@functools.lru_cache(maxsize=64)
def _parsed(text):
    ruamel = YAML(typ="safe", pure=True)

    @functools.cache
    def converted(node):
        if node.id == "mapping":
            pairs = [(converted(key), converted(value)) for key, value in node.value]
            return nodes.MappingNode(node.tag, pairs)
        if node.id == "sequence":
            return nodes.SequenceNode(node.tag, list(map(converted, node.value)))
        return nodes.ScalarNode(tag_of(node.value, is_plain=not node.style), node.value)

    @functools.cache
    def tag_of(value, is_plain):
        return ruamel.resolver.resolve(nodes.ScalarNode, value, (is_plain, not is_plain))

    root = yaml.compose(text, yaml.CBaseLoader)
    return ruamel.constructor.construct_document(converted(root)) if root else None


def _parse(text, path, typ="safe"):
    # DVC asks for a round trip to keep comments, and dvc.lock has none.
    if typ != "safe" and not str(path).endswith("dvc.lock"):
        return parse_yaml(text, path, typ)
    try:
        return copy.deepcopy(_parsed(text)) or {}
    except (yaml.YAMLError, YAMLError):
        return parse_yaml(text, path, typ)


@contextmanager
def fast_yaml_in_dvc():
    with (
        mock.patch("dvc.utils.serialize._yaml.parse_yaml", _parse),
        mock.patch("dvc.utils.strictyaml.parse_yaml", _parse),
    ):
        yield

"""Splitting YAML text into its entries, so that each can be kept exactly as it was typed.

A round trip through ruamel.yaml takes most of a second on dvc.yaml, and ties a comment to the
entry above it. People write a comment above the entry that it describes.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml

_ONE_LINE: Any = {"width": 10**6, "allow_unicode": True}
# With its key and its indentation, an inline list then fits in 100 columns.
_INLINE_WIDTH = 72
_BLANK_OR_COMMENT = re.compile(r" *(#.*)?\s*")


class Entry(NamedTuple):
    """One key of a mapping, or one item of a list, with its indentation removed.

    `comments` are the comment lines above it. `value` is the entry as a mapping or list of one.
    """

    comments: str
    text: str
    value: Any


def split_entries(lines: Sequence[str], node: Any, value: Any, first: int, end: int) -> list[Entry]:
    """Split the collection that fills `lines[first:end]`. Comments below it make a last entry."""
    values: list[Any]
    if not value:
        values = []
    elif isinstance(value, dict):
        values = [{key: item} for key, item in value.items()]
    else:
        values = [[item] for item in value]
    starts, column = _starts(lines, node, first, end)
    if len(starts) != len(values):
        # An inline collection has no lines of its own to keep.
        parts = (type(node)(node.tag, [child], flow_style=False) for child in node.value)
        texts = (yaml.serialize(part, Dumper=_Dumper, **_ONE_LINE) for part in parts)
        return [Entry("", text, each) for text, each in zip(texts, values, strict=False)]
    entries, above = [], first
    for start, following, each in zip(starts, [*starts[1:], end], values, strict=False):
        stop = following
        while stop > start + 1 and _is_between_entries(lines[stop - 1], column):
            stop -= 1
        text = "".join(re.sub(rf"^ {{,{column}}}", "", line) for line in lines[start:stop])
        entries.append(Entry(_comments(lines[above:start]), text.rstrip("\r\n") + "\n", each))
        above = stop
    if below := _comments(lines[above:end]):
        entries.append(Entry(below, "", None))
    return entries


def _starts(lines: Sequence[str], node: Any, first: int, end: int) -> tuple[list[int], int]:
    """Return the line on which each entry starts, and the entries' column."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return [], 0
    if isinstance(node, yaml.MappingNode):
        starts = [key.start_mark.line for key, _ in node.value]
        return [at for at in starts if first <= at < end], node.value[0][0].start_mark.column
    dashes = {at: found for at in range(first, end) if (found := re.match(r" *-\s", lines[at]))}
    least = min((dash.end() for dash in dashes.values()), default=2)
    return [at for at, dash in dashes.items() if dash.end() == least], least - 2


def _is_between_entries(line: str, column: int) -> bool:
    return bool(_BLANK_OR_COMMENT.fullmatch(line)) and line.find("#") <= column


def _comments(lines: Sequence[str]) -> str:
    kept = [line.strip() for line in lines if _BLANK_OR_COMMENT.fullmatch(line)]
    text = "\n".join(kept).lstrip("\n")
    return text and f"{text}\n"


def indented(text: str, spaces: int) -> str:
    return re.sub(r"(?m)^(?=.)", " " * spaces, text)


def dump_inline(value: Any) -> str:
    text: str = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, sort_keys=False, **_ONE_LINE
    )
    return text.strip()[1:-1]


def dump_block(value: Any) -> str:
    """Return YAML in which short lists, and the options of a list's items, are inline."""
    text: str = yaml.dump(_styled(value), Dumper=_Dumper, sort_keys=False, **_ONE_LINE)
    return text


class _Inline(NamedTuple):
    value: Any


def _styled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _styled(item) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    is_plain = all(isinstance(item, str) and "$" not in item for item in value)
    if is_plain and len(", ".join(value)) < _INLINE_WIDTH:
        return _Inline(value)
    return [
        {key: _Inline(options) for key, options in item.items()} if isinstance(item, dict) else item
        for item in value
    ]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_inline(self, inline: _Inline) -> yaml.Node:
        node = self.represent_data(inline.value)
        if isinstance(node, yaml.CollectionNode):
            node.flow_style = True
        return node


_Dumper.add_representer(_Inline, _Dumper.represent_inline)

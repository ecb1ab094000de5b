"""JSON Lines and JSON arrays, with every value kept as text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from selfsight.files.cells import SURROGATE
from selfsight.files.columns import Columns, bare, listing
from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_JSON_DEPTH
from selfsight.files.plain import single_value_record
from selfsight.files.record import Record

# Joined files carry a byte order mark at each join.
_GAP = re.compile(r"[\s\ufeff]*")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"')


@dataclass(frozen=True)
class _Number:
    """A number as it was written, so that 1.10 does not become 1.1."""

    text: str


@dataclass(frozen=True)
class _Object:
    """An object as pairs, so that a repeated key can be seen."""

    pairs: list[tuple[str, object]]


_DECODER = json.JSONDecoder(
    object_pairs_hook=_Object, parse_int=_Number, parse_float=_Number, parse_constant=_Number
)


def looks_like_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def json_records(text: str, columns: Columns, *, is_json_lines: bool) -> list[Record]:
    items = list(_items(text))
    if len(items) == 1 and not is_json_lines and not text.lstrip().startswith("["):
        _refuse_wrapper(*items[0], columns)
    return [_record(line, item, columns) for line, item in items]


class _Cursor:
    """A place in the text that keeps count of lines."""

    def __init__(self, text: str) -> None:
        self.text, self.position, self.line = text, 0, 1
        self._move_to(0)

    @property
    def at_end(self) -> bool:
        return self.position == len(self.text)

    def take(self, mark: str) -> bool:
        found = self.text.startswith(mark, self.position)
        if found:
            self._move_to(self.position + 1)
        return found

    def item(self, *, in_array: bool) -> tuple[int, object]:
        line = self.line
        try:
            value, end = _DECODER.raw_decode(self.text, self.position)
        except json.JSONDecodeError as error:
            # A cut-off line is only noticed on the next one.
            raise _bad_json(error.msg, error.lineno if in_array else line) from error
        except RecursionError as error:
            raise _too_deep(line) from error
        self._move_to(end)
        return line, value

    def _move_to(self, position: int) -> None:
        if gap := _GAP.match(self.text, position):
            position = gap.end()
        self.line += self.text.count("\n", self.position, position)
        self.position = position


def _items(text: str) -> Iterator[tuple[int, object]]:
    cursor = _Cursor(text)
    if not cursor.take("["):
        while not cursor.at_end:
            line, item = cursor.item(in_array=False)
            cursor.take(",")
            if cursor.line == line and not cursor.at_end:
                raise _bad_json("more follows the value on the same line", line)
            yield line, item
        return
    while not cursor.take("]"):
        yield cursor.item(in_array=True)
        if not cursor.take(",") and not text.startswith("]", cursor.position):
            raise _bad_json("expected ',' or ']'", cursor.line)
    if not cursor.at_end:
        raise _bad_json("more follows the end of the array", cursor.line)


def _record(line: int, item: object, columns: Columns) -> Record:
    if isinstance(item, str) and len(columns.required) == 1:
        return single_value_record(line, _field_text(item, line), columns)
    if not isinstance(item, _Object):
        raise FileFault(
            "this JSON value is not an object",
            f"Write each record as an object with the keys {listing(columns.required)}",
            line,
        )
    fields = dict.fromkeys(columns.names, "")
    for name, position in columns.locate([key for key, _ in item.pairs], line).items():
        key, value = item.pairs[position]
        if isinstance(value, list) and bare(key) != bare(name):
            raise _nested_records(key, line)
        fields[name] = _field_text(value, line)
    return Record(line, fields)


def _refuse_wrapper(line: int, item: object, columns: Columns) -> None:
    """A table stored column by column would otherwise read as one record."""
    if isinstance(item, _Object):
        positions = columns.locate([key for key, _ in item.pairs], line)
        pairs = [item.pairs[positions[name]] for name in columns.required]
        if all(isinstance(value, list | _Object) for _, value in pairs):
            raise _nested_records(pairs[0][0], line)


def _field_text(value: object, line: int) -> str:
    # Python's json writes a gap in a pandas table as a bare NaN.
    if value is None or value == _Number("NaN"):
        return ""
    text = value if isinstance(value, str) else _json_text(value, line, depth=1)
    if SURROGATE.search(text):
        raise FileFault(
            "a value holds half of a Unicode character (an escape from \\ud800 to \\udfff)",
            "Complete or remove the escape",
            line,
        )
    return text


def _json_text(value: object, line: int, depth: int) -> str:
    if depth > MAX_JSON_DEPTH:
        raise _too_deep(line)
    if isinstance(value, _Number):
        return value.text
    if isinstance(value, list):
        return "[" + ", ".join(_json_text(item, line, depth + 1) for item in value) + "]"
    if isinstance(value, _Object):
        members = (
            f"{_json_text(key, line, depth)}: {_json_text(item, line, depth + 1)}"
            for key, item in value.pairs
        )
        return "{" + ", ".join(members) + "}"
    return json.dumps(value, ensure_ascii=False)


def _bad_json(reason: str, line: int) -> FileFault:
    return FileFault(
        f"this is not valid JSON ({reason.removesuffix(' at')})",
        "Write one complete JSON value a line, or one array of them",
        line,
    )


def _too_deep(line: int) -> FileFault:
    return FileFault(
        f"the JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels", "Flatten it", line
    )


def _nested_records(key: str, line: int) -> FileFault:
    return FileFault(
        f"{key!r} holds many values where one is expected",
        'Write one record a line, or an array of records (in pandas: orient="records")',
        line,
    )

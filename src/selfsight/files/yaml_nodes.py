"""Look over YAML's nodes before they become values, while aliases are still cheap."""

from collections.abc import Iterator
from typing import Any

from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_YAML_DEPTH, MEGABYTE

Place = tuple[str | int, ...]


def check_extent(root: Any, most: int) -> None:
    """Refuse a document that is too deep or too large once its aliases are written out."""
    known: dict[int, tuple[int, int]] = {}

    def measure(node: Any, depth: int) -> tuple[int, int]:
        if node.id == "scalar":
            return len(node.value) + 1, 0
        # An alias inside its own anchor ends here too.
        if depth + known.get(id(node), (0, 1))[1] > MAX_YAML_DEPTH:
            raise too_deep(line_of(node))
        if id(node) not in known:
            inner = node.value if node.id == "sequence" else (n for p in node.value for n in p)
            parts = [measure(child, depth + 1) for child in inner]
            size = 1 + sum(size for size, _ in parts)
            if size > most:
                raise FileFault(
                    f"its aliases expand to more than the limit of {most // MEGABYTE} MB",
                    "Use fewer of them",
                    line_of(node),
                )
            known[id(node)] = size, 1 + max((height for _, height in parts), default=0)
        return known[id(node)]

    measure(root, 0)


def scalars(node: Any, place: Place = ()) -> Iterator[tuple[Place, Any, bool]]:
    """Each scalar with its place, and whether it is a key. A key has its value's place."""
    if node.id == "scalar":
        yield place, node, False
    elif node.id == "sequence":
        for index, child in enumerate(node.value):
            yield from scalars(child, (*place, index))
    else:
        for key, child in node.value:
            if key.id != "scalar":
                raise FileFault("a key is a list or a block", "Put it in quotes", line_of(key))
            if key.tag.endswith(":merge"):
                for merged in child.value if child.id == "sequence" else [child]:
                    yield from scalars(merged, place)
            else:
                yield (*place, key.value), key, True
                yield from scalars(child, (*place, key.value))


def line_of(node: Any) -> int:
    return int(node.start_mark.line) + 1


def too_deep(line: int | None) -> FileFault:
    return FileFault(
        f"it is nested deeper than the limit of {MAX_YAML_DEPTH} levels", "Flatten it", line
    )

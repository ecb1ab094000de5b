"""Find the header among rows of cells and read the rows below it, for CSV and Excel alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from selfsight.files.columns import Columns, bare, listing
from selfsight.files.fault import FileFault
from selfsight.files.limits import MAX_TITLE_ROWS
from selfsight.files.record import Record


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    # By position; raised only if that cell is wanted.
    faults: dict[int, FileFault] = field(default_factory=dict)

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())

    @property
    def width(self) -> int:
        """The number of cells up to the last that holds something."""
        return max((i for i, cell in enumerate(self.cells, 1) if cell.strip()), default=0)

    @property
    def is_empty(self) -> bool:
        return not self.faults and not any(map(str.strip, self.cells))


def leading_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows among which a header is looked for."""
    return list(islice((row for row in rows if not row.is_empty), MAX_TITLE_ROWS + 1))


def find_header(leading: Sequence[Row], columns: Columns) -> Row | None:
    matches = [row for row in leading if not columns.missing_from(row.cells)]
    if not matches:
        return None
    first = matches[0]
    if first.filled == 1 and len(matches) > 1:
        # A title such as "Questions" looks like a header too.
        second = matches[1]
        between = leading[leading.index(first) + 1 : leading.index(second)]
        if not between or (second.filled > 1 and all(r.filled < second.filled for r in between)):
            return second
    return first


def no_header(rows: Sequence[Row], columns: Columns) -> FileFault:
    """Report the row that comes closest to being the header."""
    if not rows:
        return FileFault("the file is empty", f"Add the header {listing(columns.required)}")
    closest = max(rows, key=lambda row: (len(columns.find(row.cells)), row.filled > 1, -row.line))
    return columns.not_found(closest.cells, closest.line)


def table_records(rows: Sequence[Row], header: Row, columns: Columns) -> list[Record]:
    positions = columns.locate(header.cells, header.line)
    _refuse_data_above([r for r in rows if r.line < header.line], header, columns)
    width = header.width
    names = {positions[name]: bare(header.cells[positions[name]]) for name in columns.required}
    records = []
    for row in rows:
        if row.line <= header.line:
            continue
        if any(map(str.strip, row.cells[width:])):
            raise too_many_cells(row.line, row.width, width)
        for position in positions.values():
            if position in row.faults:
                raise row.faults[position]
        if not any(map(str.strip, row.cells)):
            continue
        cells = row.cells + [""] * (width - len(row.cells))
        if all(bare(cells[position]) == name for position, name in names.items()):
            raise FileFault(
                f"the header of line {header.line} is repeated",
                "Keep one header and one table in the file",
                row.line,
            )
        fields = {
            name: cells[positions[name]] if name in positions else "" for name in columns.names
        }
        records.append(Record(row.line, fields))
    return records


def too_many_cells(line: int, count: int, expected: int) -> FileFault:
    return FileFault(
        f"the row has more cells ({count}) than the header ({expected})",
        "Put double quotes around values that hold the separator, or name the extra column",
        line,
    )


def _refuse_data_above(above: Sequence[Row], header: Row, columns: Columns) -> None:
    """One word can be a value as easily as a header, and the rows above it would be lost."""
    if len(columns.find(header.cells)) > 1:
        return
    # A one-column table is no wider than its title, so it takes more rows to raise doubt.
    depth = 3 if header.filled == 1 else 1
    nearest = [row for row in above if row.line >= header.line - depth]
    if len(nearest) == depth and all(_looks_like_data(row, header) for row in nearest):
        raise FileFault(
            f"this could be the header or a value, as the row above "
            f"({listing(nearest[-1].cells)}) looks like part of the table",
            f"Start the file with a header that has {listing(columns.required)}",
            header.line,
        )


def _looks_like_data(row: Row, header: Row) -> bool:
    is_prose = any(cell.startswith(" ") for cell in row.cells[1:])
    return row.filled >= header.filled and not is_prose and not row.cells[0].startswith("#")

"""The record: sorted Parquet, checked by pandera when written and when read."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandera.polars as pa
import polars as pl
import pyarrow
import pyarrow.parquet as pq
from pandera.errors import SchemaError, SchemaErrors

from selfsight.errors import SelfsightError
from selfsight.system.atomic import replacing

__all__ = ["LABEL_SHARE", "READING", "STATUSES", "Table", "column", "reply_table"]

STATUSES = ("ok", "unparsed", "refused", "truncated", "error")
_FORMAT_KEY = b"selfsight_format"
_ROWS_IN_GROUP = 100_000


def column(
    dtype: Any,
    *,
    nullable: bool = False,
    among: Sequence[object] | None = None,
    between: tuple[float, float] | None = None,
    since: int = 1,
) -> pa.Column:
    """`since` is the table format that added the column. In older files it reads as null."""
    checks = [pa.Check.isin(list(among))] if among else []
    if between:
        checks.append(pa.Check.in_range(*between))
    return pa.Column(dtype, checks, nullable=nullable or since > 1, metadata={"since": since})


def _since(spec: pa.Column) -> int:
    return int((spec.metadata or {}).get("since", 1))


@dataclass(frozen=True)
class Table:
    """A table's schema. `key` is unique and is the sort order.

    With a `password`, a table of replies has its prompts and replies sealed, as does the journal.
    """

    name: str
    columns: Mapping[str, pa.Column]
    key: Sequence[str]
    per_model: bool = False
    version: int = 1
    password: str | None = None

    @property
    def dtypes(self) -> dict[str, Any]:
        return {name: spec.dtype.type for name, spec in self.columns.items()}

    @property
    def holds_replies(self) -> bool:
        return self.per_model and "messages" in self.columns

    @property
    def format(self) -> int:
        """The version that its files are written in."""
        return max(self.version, *map(_since, self.columns.values()))

    def _added_after(self, file: pq.ParquetFile) -> list[pl.Expr]:
        """Nulls for the columns that are newer than the file."""
        return [
            pl.lit(None, dtype).alias(name)
            for name, dtype in self.dtypes.items()
            if _since(self.columns[name]) > 1 and name not in file.schema_arrow.names
        ]

    def frame(self, rows: Iterable[Mapping[str, Any]] = ()) -> pl.DataFrame:
        """Rows as a frame of this table's types. A column that a row lacks is null."""
        return pl.DataFrame(list(rows), schema=self.dtypes)

    def write(self, path: Path, frame: pl.DataFrame) -> None:
        ordered = frame.select(list(self.columns)).sort(self.key)
        self.check_key(ordered, path)
        self.write_parts(path, ordered.iter_slices(_ROWS_IN_GROUP))

    def read(
        self, path: Path, columns: Sequence[str] | None = None, where: pl.Expr | None = None
    ) -> pl.DataFrame:
        with self.opened(path) as file:
            rows = pl.scan_parquet(path, glob=False).with_columns(self._added_after(file))
            rows = rows if where is None else rows.filter(where)
            frame = rows.select(list(columns or self.columns)).collect()
        self._check(frame, path)
        if set(self.key) <= set(frame.columns):
            self.check_key(frame, path)
        return frame

    def read_parts(self, path: Path, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        with self.opened(path) as file:
            for group in range(file.num_row_groups):
                part = pl.DataFrame(file.read_row_group(group, columns=list(columns)))
                part = part.with_columns(self._added_after(file)).select(columns)
                self._check(part, path)
                yield part

    def write_parts(self, path: Path, parts: Iterable[pl.DataFrame]) -> None:
        """Write parts that are already in order, holding one at a time."""
        schema = self.frame().to_arrow().schema
        schema = schema.with_metadata({_FORMAT_KEY: json.dumps(self.format)})
        with (
            replacing(path) as scratch,
            pq.ParquetWriter(scratch, schema, compression="zstd") as writer,
        ):
            for part in parts:
                part = part.select(list(self.columns)).rechunk()
                self._check(part, path)
                writer.write_table(part.to_arrow())

    @contextmanager
    def opened(self, path: Path) -> Iterator[pq.ParquetFile]:
        if not path.is_file():
            raise SelfsightError(f"{path} is missing. Run `selfsight pull` or `dvc repro`.")
        try:
            with pq.ParquetFile(path) as file:
                if int((file.schema_arrow.metadata or {}).get(_FORMAT_KEY, 1)) > self.format:
                    raise SelfsightError(
                        f"{path} is in a newer format than this study reads. Upgrade selfsight, "
                        "then run `selfsight init . --upgrade`."
                    )
                yield file
        except (pyarrow.ArrowException, pl.exceptions.PolarsError, OSError) as error:
            raise SelfsightError(
                f"{path} is damaged or is not a {self.name} table ({str(error).splitlines()[0]}). "
                "Restore it with `dvc checkout --force`, or move it away and run `dvc repro`."
            ) from None

    def _check(self, frame: pl.DataFrame, path: Path) -> None:
        schema = pa.DataFrameSchema({name: self.columns[name] for name in frame.columns})
        try:
            schema.validate(frame)
        except (SchemaError, SchemaErrors) as error:
            raise SelfsightError(f"{path} breaks its schema: {str(error)[:400]}") from None

    def check_key(self, frame: pl.DataFrame, path: Path) -> None:
        if frame.select(self.key).n_unique() < frame.height:
            raise SelfsightError(f"{path} breaks its schema: ({', '.join(self.key)}) repeats.")


# What a table of selections says of each reply: its journal key, and whether and how it was read.
READING: Mapping[str, pa.Column] = {
    "key": column(pl.String),
    "status": column(pl.String, among=STATUSES),
    "read_from": column(pl.String, nullable=True),
}
# Where a choice was read from probabilities: how much of the model's probability its labels held.
LABEL_SHARE: Mapping[str, pa.Column] = {"label_share": column(pl.Float64, between=(0, 1), since=2)}

# What the journal keeps of a reply, in the order of `Reply`'s fields.
REPLY_COLUMNS = {
    "status": column(pl.String, among=STATUSES),
    "text": column(pl.String),
    "reasoning": column(pl.String, nullable=True),
    "tool_calls": column(pl.String, nullable=True),
    "probabilities": column(pl.String, nullable=True),
    "detail": column(pl.String, nullable=True),
    "input_tokens": column(pl.Int64, nullable=True),
    "output_tokens": column(pl.Int64, nullable=True),
    "served": column(pl.String, nullable=True),
    "sent": column(pl.String, nullable=True),
    "state": column(pl.String, since=2),
    "reasoning_tokens": column(pl.Int64, since=2),
}


def reply_table(
    name: str, columns: Mapping[str, pa.Column], key: Sequence[str], *, password: str | None = None
) -> Table:
    """A table with one file a model: each item's `columns`, its prompt and the raw reply."""
    call = {"model": column(pl.String), "key": column(pl.String), "messages": column(pl.String)}
    return Table(name, {**columns, **call, **REPLY_COLUMNS}, key, per_model=True, password=password)

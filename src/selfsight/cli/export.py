"""`selfsight export`."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import duckdb

from selfsight.errors import SelfsightError
from selfsight.report.spreadsheets import ROWS_IN_SHEET, Rows, write_csv, write_workbook
from selfsight.report.warehouse import connect_views
from selfsight.study.params_file import suggestion
from selfsight.study.study import Study
from selfsight.system.terminal import say

Relation = duckdb.DuckDBPyRelation


def export(study: Study, target: Path, names: Sequence[str], sql: str | None) -> None:
    kind = "" if target.is_dir() else target.suffix.lower()
    if kind not in ("", ".csv", ".xlsx"):
        raise SelfsightError(f"Give NAME.xlsx, NAME.csv or a folder, not a {kind} file.")
    if target.resolve().is_relative_to(study.data):
        raise SelfsightError("data/ belongs to DVC, and a file there would make stages stale.")
    if sql is not None and names:
        raise SelfsightError("Give tables or --sql, not both.")
    try:
        with connect_views(study) as connection:
            tables = _chosen(study, connection, names) if sql is None else _query(connection, sql)
            readmes = [
                readme
                for name in study.experiments
                if (readme := study.data / name / "README.md").exists()
                and any(t in ("scores", "query") or t.startswith(f"{name}_") for t in tables)
            ]
            {"": _to_folder, ".csv": _to_file, ".xlsx": _to_workbook}[kind](target, tables, readmes)
    except duckdb.Error as error:
        raise SelfsightError(str(error)) from None
    say(f"Wrote {target}: {', '.join(tables)}.")


def _query(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, Relation]:
    kinds = [statement.type for statement in connection.extract_statements(sql)]
    if kinds != [duckdb.StatementType.SELECT]:
        raise SelfsightError("--sql takes one SELECT.")
    return {"query": connection.sql(sql)}


def _chosen(
    study: Study, connection: duckdb.DuckDBPyConnection, names: Sequence[str]
) -> dict[str, Relation]:
    known = [name for (name,) in connection.sql("SHOW TABLES").fetchall()]
    every = {name: connection.view(name) for name in sorted(known, key=lambda n: n != "scores")}
    filled = {name: rows for name, rows in every.items() if _count(rows)}
    chosen = {} if names else filled
    for name in names:
        if name in study.experiments:
            own = duckdb.ColumnExpression("experiment") == duckdb.ConstantExpression(name)
            chosen[f"{name}_scores"] = every["scores"].filter(own)
            chosen |= {table: filled[table] for table in filled if table.startswith(f"{name}_")}
        elif name in every:
            chosen[name] = every[name]
        else:
            hint = suggestion(name, [*known, *study.experiments])
            raise SelfsightError(f"There is no table or experiment {name}.{hint}")
    if not chosen:
        raise SelfsightError("No table has rows. Run `selfsight pull` or `dvc repro`.")
    return chosen


def _count(relation: Relation) -> int:
    return int(relation.count("*").fetchall()[0][0])


def _rows(relation: Relation) -> Rows:
    def rows() -> Iterator[Sequence[Any]]:
        for batch in relation.to_arrow_reader(10_000):
            yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    return Rows(relation.columns, rows())


def _to_file(target: Path, tables: dict[str, Relation], _readmes: Sequence[Path]) -> None:
    if len(tables) > 1:
        raise SelfsightError("A CSV file holds one table. Name one, or give a folder.")
    write_csv(target, _rows(*tables.values()))


def _to_folder(target: Path, tables: dict[str, Relation], readmes: Sequence[Path]) -> None:
    for name, relation in tables.items():
        write_csv(target / f"{name}.csv", _rows(relation))
    for readme in readmes:
        shutil.copyfile(readme, target / f"{readme.parent.name}.md")


def _to_workbook(target: Path, tables: dict[str, Relation], readmes: Sequence[Path]) -> None:
    for name, relation in tables.items():
        if (count := _count(relation)) > ROWS_IN_SHEET:
            raise SelfsightError(
                f"{name} has {count:,} rows, and a sheet holds {ROWS_IN_SHEET:,}. Export it as "
                "CSV, or narrow it with --sql."
            )
    sheets = {name: _rows(relation) for name, relation in tables.items()}
    lines = [
        (readme.parent.name, line)
        for readme in readmes
        for line in readme.read_text(encoding="utf-8").splitlines()
        if line
    ]
    write_workbook(target, sheets | {"data cards": Rows(["experiment", "text"], lines)})

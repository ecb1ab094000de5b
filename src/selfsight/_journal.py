"""The journal: every reply ever received, and what has been spent. It is never paid for twice."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from selfsight.errors import SelfsightError
from selfsight.models._types import TRIAL, Reply

JOURNAL_FORMAT = 2
_FIELDS = ", ".join(Reply._fields)
_SLOTS = ", ".join("?" * len(Reply._fields))
_FORMAT_1 = (
    """CREATE TABLE replies (
        key TEXT PRIMARY KEY, status TEXT NOT NULL, text TEXT NOT NULL, reasoning TEXT,
        tool_calls TEXT, probabilities TEXT, detail TEXT, input_tokens INTEGER,
        output_tokens INTEGER, served TEXT, sent TEXT,
        model TEXT, cost REAL, seconds REAL, received REAL)""",
    "CREATE TABLE replaced AS SELECT * FROM replies",
    """CREATE TRIGGER keep_replaced BEFORE UPDATE ON replies
       BEGIN INSERT INTO replaced SELECT * FROM replies WHERE key = old.key; END""",
    """CREATE TABLE spend (
        model TEXT PRIMARY KEY, calls INTEGER NOT NULL, money REAL NOT NULL,
        input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, seconds REAL NOT NULL)""",
)
_FORMAT_2 = tuple(
    f"ALTER TABLE {table} ADD COLUMN {column}"
    for table in ("replies", "replaced")
    for column in ("state TEXT", "reasoning_tokens INTEGER")
)
# The statements that lead from each format to the next. A new journal runs them all.
_MIGRATIONS = (_FORMAT_1, _FORMAT_2)
_KEYS_IN_QUERY = 900


class Spend(NamedTuple):
    calls: int = 0
    money: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0


class Journal:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Take the write lock at once, so that what is read inside stays true."""
        self._db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._db.execute("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def known(self, keys: Sequence[str]) -> set[str]:
        return {row[0] for row in self._select("key", keys)}

    def replies(self, keys: Sequence[str]) -> dict[str, tuple[Any, ...]]:
        """Each known key's reply, as plain tuples because a replay reads millions."""
        return {row[0]: row[1:] for row in self._select(f"key, {_FIELDS}", keys)}

    def _select(self, columns: str, keys: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(keys), _KEYS_IN_QUERY):
            some = keys[start : start + _KEYS_IN_QUERY]
            slots = ",".join("?" * len(some))
            yield from self._db.execute(
                f"SELECT {columns} FROM replies WHERE key IN ({slots})", some
            )

    def record(
        self, key: str, reply: Reply, model: str, cost: float | None, seconds: float
    ) -> None:
        self._db.execute(
            f"INSERT OR IGNORE INTO replies (key, {_FIELDS}, model, cost, seconds, received) "
            f"VALUES (?, {_SLOTS}, ?, ?, ?, ?)",
            (key, *reply, model, cost, seconds, time.time()),
        )

    def set_aside(self, keys: Sequence[str]) -> None:
        """Move replies to `replaced`, so that their calls are made again."""
        rows = [(key,) for key in keys]
        with self.transaction():
            self._db.executemany("INSERT INTO replaced SELECT * FROM replies WHERE key = ?", rows)
            self._db.executemany("DELETE FROM replies WHERE key = ?", rows)

    def some_replies(self, model: str, count: int) -> list[Reply]:
        query = f"SELECT {_FIELDS} FROM replies WHERE model = ? AND key NOT GLOB '{TRIAL}*' LIMIT ?"
        return [Reply(*row) for row in self._db.execute(query, (model, count))]

    def adopt(self, rows: Iterable[Sequence[Any]]) -> None:
        """Take in (key, *reply) rows from a table.

        The table wins a conflict, or rerunning a stage would change data that was pulled.
        The reply that loses moves to `replaced`.
        """
        theirs = ", ".join(f"excluded.{name}" for name in Reply._fields)
        with self.transaction():
            self._db.executemany(
                f"INSERT INTO replies (key, {_FIELDS}) VALUES (?, {_SLOTS}) ON CONFLICT DO UPDATE "
                f"SET ({_FIELDS}) = ({theirs}) WHERE ({_FIELDS}) IS NOT ({theirs})",
                rows,
            )

    def add_spend(self, model: str, change: Spend) -> None:
        sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in Spend._fields)
        self._db.execute(
            f"INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET {sums}",
            (model, *change),
        )

    def spent(self, model: str | None = None) -> Spend:
        rows = self._db.execute(
            f"SELECT {', '.join(Spend._fields)} FROM spend WHERE ?1 IS NULL OR model = ?1", (model,)
        ).fetchall()
        return Spend(*map(sum, zip(*rows, strict=True)))


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    folder.mkdir(exist_ok=True)
    path = folder / "journal.sqlite"
    connection = None
    try:
        connection = sqlite3.connect(path, timeout=120, isolation_level=None)
        journal = Journal(connection)
        _prepare(journal, connection, path)
        yield journal
    except sqlite3.DatabaseError as error:
        raise SelfsightError(_explain(error, path)) from None
    finally:
        if connection:
            connection.close()


def _prepare(journal: Journal, connection: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    if version() > JOURNAL_FORMAT:
        raise SelfsightError(f"{path} was written by a newer selfsight. Upgrade selfsight.")
    # Switching to WAL does not wait for a busy file, and two stages may start together.
    for tries_left in range(100, -1, -1):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or not tries_left:
                raise
            time.sleep(0.05)
    connection.execute("PRAGMA synchronous = NORMAL")
    with journal.transaction():
        for reached in range(version(), JOURNAL_FORMAT):
            for statement in _MIGRATIONS[reached]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {reached + 1}")


def _explain(error: sqlite3.DatabaseError, path: Path) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
        return (
            f"Cannot write the journal, {path} ({error}): the disk is full or not writable. "
            "Every reply recorded so far is kept. Free some space and run again."
        )
    if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return f"Another program holds the journal, {path}. Close it and run again."
    return (
        f"The journal, {path}, is damaged ({error}), and has been left as it is. Restore it from "
        "a backup, or move it and its -wal and -shm files away: a new one is filled from the "
        "tables in data/, so only calls that never reached a table are made again. "
        "The new one counts the budget from zero."
    )

"""A run's SQLite file: its format, and reading it.

Each row carries a checksum of itself, and the file carries their sum, so an edited, added or
deleted row shows. That guards against accidents and casual edits; it is no signature.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from zopa.errors import InputError

FORMAT_VERSION = 1
FILE = "run.sqlite"
TABLES = ("cohorts", "games", "assignments", "episodes", "calls", "log")

MODULUS = 2**62


def seal_of(table: str, key: str, body: str) -> int:
    checksum = hashlib.blake2b(f"{table}/{key}/{body}".encode(), digest_size=7)
    return int.from_bytes(checksum.digest())


encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def folder_of_run(path: str | Path) -> Path:
    """A run is named by its folder, or by the file in it."""
    return Path(path).parent if Path(path).name == FILE else Path(path)


class Store:
    """The reading side."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def rows(self, table: str, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """In the order of their keys."""
        query = f"SELECT id, body FROM {table} WHERE id >= ? AND id < ? ORDER BY id"
        for key, body in self._db.execute(query, (prefix, prefix + "\U0010ffff")):
            yield key, json.loads(body)

    def get(self, table: str, key: str) -> Any:
        row = self._db.execute(f"SELECT body FROM {table} WHERE id = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def column(self, table: str, path: str) -> dict[str, Any]:
        """One field of every row, without reading the rest into Python."""
        return dict(self._db.execute(f"SELECT id, json_extract(body, ?) FROM {table}", (path,)))

    def damage(self) -> Iterator[str]:
        total = 0
        for table in TABLES:
            for key, body, seal in self._db.execute(f"SELECT id, body, seal FROM {table}"):
                total += (actual := seal_of(table, key, body))
                if seal != actual:
                    yield f"{table} row {key} was changed after it was written"
        if [(total % MODULUS,)] != self._db.execute("SELECT total FROM tally").fetchall():
            yield "the rows do not add up to the run's checksum: one was changed, added or deleted"


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """A consistent view of a run, even of one that is being written."""
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{folder}: not a run folder (it has no {FILE})")
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.execute("BEGIN")
            if not format_version(db, path):
                raise InputError(f"{path}: the run has no plan yet")
            yield Store(db)
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise InputError(f"{path}: cannot be read as a run: {error}") from None


def create(db: sqlite3.Connection) -> None:
    columns = "(id TEXT PRIMARY KEY, body TEXT NOT NULL, seal INTEGER NOT NULL)"
    tables = "".join(f"CREATE TABLE {table} {columns};" for table in TABLES)
    db.executescript(
        f"BEGIN; {tables} CREATE TABLE tally (total INTEGER NOT NULL);"
        f" INSERT INTO tally VALUES (0); PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
    )


def format_version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: written in format {version}, and this zopa reads up to {FORMAT_VERSION};"
            " upgrade zopa"
        )
    return version

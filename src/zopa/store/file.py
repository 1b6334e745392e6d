"""A run's SQLite file: its format, its readers and its one writer.

Each row carries a checksum of itself, and the file carries their sum, so an edited, added or
deleted row shows. That guards against accidents and casual edits; it is no signature.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args

from filelock import FileLock, Timeout

from zopa.errors import InputError, Stopped
from zopa.store.migration import ADDED_TABLES

FORMAT_VERSION = 3
"""An older file is migrated in memory when it is read, and on disk when it is next written to."""

FILE = "run.sqlite"
TableName = Literal[
    "cohorts",
    "head_additions",
    "games",
    "assignments",
    "carried",
    "counterparts",
    "episodes",
    "moves",
    "prompts",
    "calls",
    "log",
    "people",
]
TABLES: tuple[TableName, ...] = get_args(TableName)

_COLUMNS = "(id TEXT PRIMARY KEY, body TEXT NOT NULL, seal INTEGER NOT NULL)"
_MODULUS = 2**62
_RESCUED = "rescued.jsonl"
_LOCK = "run.lock"
_RESERVED_SPACE = "ballast.tmp"
_TRIES, _SECONDS_BETWEEN_TRIES = 10, 0.05


def _checksum_of(table: str, key: str, body: str) -> int:
    checksum = hashlib.blake2b(f"{table}/{key}/{body}".encode(), digest_size=7)
    return int.from_bytes(checksum.digest())


encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def folder_of_run(path: str | Path) -> Path:
    """A run is named by its folder, or by the file in it."""
    return Path(path).parent if Path(path).name == FILE else Path(path)


class Store:
    """Reads a run's tables. Each row is a key and a JSON body."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._db, self._folder = connection, folder
        self._missing: set[TableName] = set()
        if _format_version(connection, folder / FILE) < FORMAT_VERSION:
            present = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            self._missing = ADDED_TABLES.keys() - present

    def rows(self, table: TableName, prefix: str = "") -> Iterator[tuple[str, Any]]:
        """The rows whose keys start with `prefix`, in the order of their keys."""
        if table in self._missing:
            migrated = self._migrated(table).items()
            yield from ((key, json.loads(body)) for key, body in migrated if key.startswith(prefix))
            return
        query = f"SELECT id, body FROM {table} WHERE id >= ? AND id < ? ORDER BY id"
        for key, body in self._db.execute(query, (prefix, prefix + "\U0010ffff")):
            yield key, json.loads(body)

    def get(self, table: TableName, key: str) -> Any:
        if table in self._missing:
            return json.loads(self._migrated(table).get(key, "null"))
        row = self._db.execute(f"SELECT body FROM {table} WHERE id = ?", (key,)).fetchone()
        return row and json.loads(row[0])

    def column(self, table: TableName, path: str) -> dict[str, Any]:
        """One field of every row, without reading the rest into Python."""
        return dict(self._db.execute(f"SELECT id, json_extract(body, ?) FROM {table}", (path,)))

    def count(self, table: TableName) -> int:
        if table in self._missing:
            return len(self._migrated(table))
        return int(self._db.execute(f"SELECT count(*) FROM {table}").fetchone()[0])

    def keys_of(self, table: TableName) -> list[str]:
        return [key for (key,) in self._db.execute(f"SELECT id FROM {table} ORDER BY id")]

    def rows_with(self, table: TableName, path: str, value: str) -> Iterator[tuple[str, Any]]:
        """The rows whose field at `path` has this value, in the order of their keys."""
        query = f"SELECT id, body FROM {table} WHERE json_extract(body, ?) = ? ORDER BY id"
        for key, body in self._db.execute(query, (path, value)):
            yield key, json.loads(body)

    def rows_without(self, table: TableName, *paths: str) -> Iterator[tuple[str, Any]]:
        """Every row, without reading these fields into Python."""
        query = f"SELECT id, json_remove(body{', ?' * len(paths)}) FROM {table} ORDER BY id"
        for key, body in self._db.execute(query, paths):
            yield key, json.loads(body)

    def damage(self) -> Iterator[str]:
        """Describes each row that no longer matches its checksum, and any that is missing."""
        total = 0
        for table in (each for each in TABLES if each not in self._missing):
            for key, body, seal in self._db.execute(f"SELECT id, body, seal FROM {table}"):
                total += (actual := _checksum_of(table, key, body))
                if seal != actual:
                    yield f"{table} row {key} was changed after it was written"
        if [(total % _MODULUS,)] != self._db.execute("SELECT total FROM tally").fetchall():
            yield "the rows do not add up to the run's checksum: one was changed, added or deleted"

    def _migrated(self, table: TableName) -> dict[str, str]:
        """The rows of a table that an older file lacks, derived from those that it has."""
        path, checksum = self._folder / FILE, self._db.execute("SELECT total FROM tally").fetchone()
        tables = _migrated_tables(path.resolve(), path.stat().st_mtime_ns, checksum)
        if table not in tables:
            try:
                tables[table] = {key: encode(row) for key, row in sorted(ADDED_TABLES[table](self))}
            except Exception:
                if damage := next(self.damage(), None):
                    raise InputError(f"{path}: cannot be read as a run: {damage}") from None
                raise
        return tables[table]


@lru_cache(maxsize=8)
def _migrated_tables(*state_of_file: object) -> dict[TableName, dict[str, str]]:
    """Shared by the readers of one file until it changes, since a report opens it many times."""
    return {}


@contextmanager
def reading(folder: Path) -> Iterator[Store]:
    """A consistent view of a run, even of one that is being written."""
    path = folder / FILE
    if not path.is_file():
        raise InputError(f"{folder}: not a run folder (it has no {FILE})")
    _require_wal(path)
    # A log needs an index beside it. Where none can be made, there is no writer to share it with.
    has_index = Path(f"{path.resolve()}-shm").exists()
    alone = _wal_of(path).exists() and not has_index and not os.access(folder, os.W_OK)
    address = f"{path.resolve().as_uri()}?mode=ro" + "&vfs=unix-none" * alone
    try:
        with closing(sqlite3.connect(address, uri=True)) as db:
            if alone:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")
            db.execute("BEGIN")
            if not _format_version(db, path):
                raise InputError(f"{path}: the run has no plan yet")
            yield Store(db, folder)
    except (sqlite3.DatabaseError, json.JSONDecodeError) as error:
        raise InputError(f"{path}: cannot be read as a run: {error}") from None


def _wal_of(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


def _require_wal(path: Path) -> None:
    """Refuses a file that was parted from its write-ahead log, which holds the newest rows.

    A run is in WAL mode only from a writer's start to its orderly end, and the file's header says
    so. SQLite would make an empty log without a word, so this comes before any connection.
    """
    wal = _wal_of(path)
    if not path.is_file():
        if wal.is_file() and wal.stat().st_size:
            raise InputError(f"{wal}: its {FILE} is missing; put that back, or delete this file")
        return
    for _ in range(_TRIES):  # a writer that is ending removes the log just before the mark
        # In this order, since closing the file drops the locks of a writer in this process.
        if wal.exists() or not _is_in_wal_mode(path):
            return
        time.sleep(_SECONDS_BETWEEN_TRIES)
    raise InputError(
        f"{path}: {wal.name} is missing. The run was going on or had been killed, so its latest"
        " replies and spend are in that file: copy the run's whole folder. If the file is lost"
        f" for good, or an SQLite tool has merged it, make an empty file {wal} to go on;"
        " calls that were lost with it are paid for again, and the budget does not count them"
    )


def _is_in_wal_mode(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        header = file.read(20)
        return header.startswith(b"SQLite format 3\0") and header[18:] == b"\2\2"
    return False


def _create(db: sqlite3.Connection) -> None:
    tables = "".join(f"CREATE TABLE {table} {_COLUMNS};" for table in TABLES)
    db.executescript(
        f"BEGIN; {tables} CREATE TABLE tally (total INTEGER NOT NULL);"
        f" INSERT INTO tally VALUES (0); PRAGMA user_version = {FORMAT_VERSION}; COMMIT;"
    )


def _format_version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: written in format {version}, and this zopa reads up to {FORMAT_VERSION};"
            " upgrade zopa"
        )
    return version


class Writer(Store):
    """`put` only queues a row; `commit` makes everything queued durable, or raises `Stopped`."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        super().__init__(connection, folder)
        self._queue: dict[str, dict[str, str]] = defaultdict(dict)  # by table, then by key
        self._fault: str | None = None

    @classmethod
    def in_memory(cls) -> "Writer":
        db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        _create(db)
        return cls(db, Path())

    def put(self, table: TableName, key: str, body: str) -> None:
        self._queue[table][key] = body

    def commit(self) -> None:
        if self._queue and not self._fault:
            try:
                self._write()
            except sqlite3.OperationalError as error:
                self._fault = _cannot_write(self._folder, error)
        if self._fault:
            self._rescue()
        self._queue.clear()
        if self._fault:
            raise Stopped(self._fault)

    def hold_space(self, calls: int) -> None:
        """Sets disk space aside for the replies that will be in flight if the disk fills."""
        try:
            (self._folder / _RESERVED_SPACE).write_bytes(os.urandom(32_768 * (8 + calls)))
        except OSError as error:
            raise Stopped(_cannot_write(self._folder, error)) from None

    def recover(self) -> None:
        """Takes in the replies that were rescued when the disk last filled."""
        path = self._folder / _RESCUED
        if path.exists():
            for line in path.read_text(encoding="utf-8").split("\n")[:-1]:
                key, ending = json.loads(line)
                if call := self.get("calls", key):
                    self.put("calls", key, encode({**call, **ending}))
            self._write()
            self._queue.clear()
            path.unlink()

    def _write(self) -> None:
        db, change = self._db, 0
        migrated = {table: self._migrated(table) for table in self._missing}
        queued = {t: {**migrated.get(t, {}), **self._queue.get(t, {})} for t in TABLES}
        with db:  # one transaction, so a file is either migrated whole or as it was
            db.execute("BEGIN IMMEDIATE")
            for table in migrated:
                db.execute(f"CREATE TABLE {table} {_COLUMNS}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            for table, bodies in queued.items():
                if not bodies:
                    continue
                rows = [(key, body, _checksum_of(table, key, body)) for key, body in bodies.items()]
                replaced = f"SELECT seal FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
                change -= sum(seal for (seal,) in db.execute(replaced, (encode(list(bodies)),)))
                change += sum(seal for _, _, seal in rows)
                db.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", rows)
            db.execute("UPDATE tally SET total = (total + ?) % ?", (change % _MODULUS, _MODULUS))
        self._missing = set()

    def _rescue(self) -> None:
        """On a full disk, saves the queued replies in the reserved space. All else is redone."""
        calls = {key: json.loads(body) for key, body in self._queue["calls"].items()}
        lines = [
            encode([key, {k: v for k, v in call.items() if k not in ("request", "prompt")}]) + "\n"
            for key, call in calls.items()
            if call["result"] != "sent"
        ]
        (self._folder / _RESERVED_SPACE).unlink(missing_ok=True)
        if lines:
            with suppress(OSError), (self._folder / _RESCUED).open("a", encoding="utf-8") as file:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())


def has_writer(folder: Path) -> bool:
    """Whether a process is working on the run. One that was killed leaves a log, but no lock."""
    if not _wal_of(folder / FILE).exists():
        return False
    try:
        with FileLock(folder / _LOCK, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that we may only read
        return False


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """The one writer of a run. The folder and the file are made if need be."""
    lock = FileLock(folder / _LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)  # `has_writer` holds it for an instant
    except Timeout:
        raise InputError(f"{folder}: another process is working on this run") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a run folder: {error.strerror}") from None
    try:
        _require_wal(folder / FILE)
        db = sqlite3.connect(folder / FILE, isolation_level=None, check_same_thread=False)
        try:
            yield _open_writer(db, folder)
        finally:
            (folder / _RESERVED_SPACE).unlink(missing_ok=True)
            _close_writer(db, folder / FILE)
    finally:
        lock.release()


@contextmanager
def writing_whole(folder: Path) -> Iterator[Writer]:
    """The writer of a new run, which appears in the folder complete or not at all."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".zopa-", dir=folder) as aside:
        with writing(Path(aside)) as writer:
            yield writer
        if _is_in_wal_mode(draft := Path(aside, FILE)):
            raise Stopped(_cannot_write(folder, OSError("the file could not be completed")))
        draft.replace(folder / FILE)


def _close_writer(db: sqlite3.Connection, path: Path) -> None:
    """Merges the log, so that the run is one file, unless a reader or a full disk prevents it."""
    with closing(db), suppress(sqlite3.Error):
        db.execute("PRAGMA busy_timeout = 0")
        for _ in range(_TRIES):
            with suppress(sqlite3.OperationalError):
                db.execute("PRAGMA journal_mode = DELETE")
                break
            time.sleep(_SECONDS_BETWEEN_TRIES)
    with suppress(OSError):
        if not _wal_of(path).exists() and _is_in_wal_mode(path):
            _wal_of(path).touch()  # SQLite has merged the log, so nothing is missing


def _open_writer(db: sqlite3.Connection, folder: Path) -> Writer:
    try:
        is_new = not _format_version(db, folder / FILE)
        with suppress(OSError):  # SQLite makes it later, and a kill may come between
            _wal_of(folder / FILE).touch()
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        if is_new:
            _create(db)
        writer = Writer(db, folder)
        writer.recover()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname == "SQLITE_BUSY":  # only the change to WAL mode waits for readers
            raise InputError(
                f"{folder}: something is still reading this run, such as a report, an export or an"
                " open notebook. Let it finish or close it, and try again"
            ) from None
        raise Stopped(_cannot_write(folder, error)) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{folder / FILE}: cannot be read as a run: {error}") from None
    return writer


def _cannot_write(folder: Path, error: Exception) -> str:
    is_other_cause = any(word in str(error) for word in ("locked", "readonly", "Permission"))
    return f"cannot write to {folder} ({error})" + ("" if is_other_cause else "; is the disk full?")

"""The one writer of a run, which groups its commits and saves replies when the disk fills."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from zopa.errors import InputError, Stopped
from zopa.study.store import FILE, MODULUS, Store, create, encode, format_version, seal_of

_RESCUED = "rescued.jsonl"
_BALLAST = "ballast.tmp"


class Writer(Store):
    """`put` only queues a row; `commit` makes everything queued durable, or raises `Stopped`."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        super().__init__(connection)
        self._folder = folder
        self._queue: dict[str, dict[str, str]] = defaultdict(dict)  # by table, then by key
        self._fault: str | None = None

    @classmethod
    def in_memory(cls) -> "Writer":
        db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        create(db)
        return cls(db, Path())

    def put(self, table: str, key: str, body: str) -> None:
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
            (self._folder / _BALLAST).write_bytes(os.urandom(32_768 * (8 + calls)))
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
        with db:
            db.execute("BEGIN IMMEDIATE")
            for table, bodies in self._queue.items():
                rows = [(key, body, seal_of(table, key, body)) for key, body in bodies.items()]
                replaced = f"SELECT seal FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
                change -= sum(seal for (seal,) in db.execute(replaced, (encode(list(bodies)),)))
                change += sum(seal for _, _, seal in rows)
                db.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", rows)
            db.execute("UPDATE tally SET total = (total + ?) % ?", (change % MODULUS, MODULUS))

    def _rescue(self) -> None:
        """Answers to calls go to a small file of their own; all else can be done again."""
        calls = {key: json.loads(body) for key, body in self._queue["calls"].items()}
        lines = [
            encode([key, {k: v for k, v in call.items() if k not in ("request", "prompt")}]) + "\n"
            for key, call in calls.items()
            if call["result"] != "sent"
        ]
        (self._folder / _BALLAST).unlink(missing_ok=True)
        if lines:
            with suppress(OSError), (self._folder / _RESCUED).open("a", encoding="utf-8") as file:
                file.writelines(lines)
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    """The one writer of a run. The folder and the file are made if need be."""
    lock = FileLock(folder / "run.lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another process is working on this run") from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as a run folder: {error.strerror}") from None
    try:
        db = sqlite3.connect(folder / FILE, isolation_level=None, check_same_thread=False)
        with closing(db):
            try:
                yield _open_writer(db, folder)
            finally:
                (folder / _BALLAST).unlink(missing_ok=True)
                with suppress(sqlite3.Error):  # at rest a run is one file, readable anywhere
                    db.execute("PRAGMA busy_timeout = 0")
                    db.execute("PRAGMA journal_mode = DELETE")
    finally:
        lock.release()


def _open_writer(db: sqlite3.Connection, folder: Path) -> Writer:
    try:
        is_new = not format_version(db, folder / FILE)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")
        if is_new:
            create(db)
        writer = Writer(db, folder)
        writer.recover()
    except sqlite3.OperationalError as error:
        raise Stopped(_cannot_write(folder, error)) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{folder / FILE}: cannot be read as a run: {error}") from None
    return writer


def _cannot_write(folder: Path, error: Exception) -> str:
    return f"cannot write to {folder} ({error}); is the disk full?"

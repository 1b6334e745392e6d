"""Writing a run's tables to files."""

import csv
import io
import json
import pickle
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import TextIO

from zopa.errors import InputError
from zopa.files import replacing, write_file
from zopa.store import StoredRun
from zopa.store.episodes import pending_transcript
from zopa.study import tables
from zopa.study.chats import chats

EXPORTS = ("episodes", "turns", "calls", "transcripts", "chats", "people")
_NESTED = ("transcripts", "chats")
_TURNS = re.compile(rb'"turns"\s*:\s*\[')
_TEXTS = (str, bool)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def export_table(run: StoredRun, table: str, path: Path, agent: str | None = None) -> int:
    """The format follows the file's ending. Gives the number of rows."""
    suffix = path.suffix.lower()
    endings = (".jsonl",) if table in _NESTED else (".csv", ".jsonl", ".parquet")
    if suffix not in endings:
        raise InputError(f"{path}: {table} can be written as {', '.join(endings)}")
    if agent is not None and table != "chats":
        raise InputError("--agent chooses among the chats; it does not apply to other tables")
    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".parquet":
        frame = tables.frame(run, table)
        frame.write_parquet(packed := io.BytesIO())
        write_file(path, packed.getvalue())
        return len(frame)
    rows = _rows(run, table, agent)
    with (
        replacing(path, backup=_holds_transcripts(path)) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        return _write_csv(rows, file) if suffix == ".csv" else _write_jsonl(rows, file)


def _write_jsonl(rows: Iterable[Mapping[str, object]], file: TextIO) -> int:
    count = 0
    for row in rows:
        file.write(json.dumps(row) + "\n")
        count += 1
    return count


def _write_csv(rows: Iterable[Mapping[str, object]], file: TextIO) -> int:
    """Any row can bring a new column, so the rows wait on disk until the header is known."""
    columns: dict[str, object] = {}
    count = 0
    with TemporaryFile() as waiting:
        for row in rows:
            columns.update(row)
            pickle.dump(_cells(map(row.get, columns)), waiting)
            count += 1
        waiting.seek(0)
        writer = csv.writer(file)
        writer.writerow(_cells(columns))
        for _ in range(count):
            cells = pickle.load(waiting)
            writer.writerow(cells + [None] * (len(columns) - len(cells)))
    return count


def _holds_transcripts(path: Path) -> bool:
    """A table can be exported again, but a transcript may be the only record of paid calls."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return any(map(_TURNS.search, islice(file, 1_000)))


def _rows(run: StoredRun, table: str, agent: str | None) -> Iterator[Mapping[str, object]]:
    if table == "chats":
        return chats(run, agent)
    if table == "transcripts":
        every = (t or pending_transcript(a, run.settings[a.game]) for a, t in run.played())
        return (transcript.to_json() for transcript in every)
    return tables.flat_rows(run, table)


def _cells(values: Iterable[object]) -> list[object]:
    return [_as_text(value) if isinstance(value, _TEXTS) else value for value in values]


def _as_text(value: str | bool) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"'{value}" if value.lstrip(" ").startswith(_FORMULA_STARTS) else value

"""Writing a run's tables to files."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from zopa.errors import InputError
from zopa.files import replacing, write_file
from zopa.store import StoredRun
from zopa.store.episodes import pending_transcript
from zopa.study import tables
from zopa.study.chats import chats

EXPORTS = ("episodes", "turns", "calls", "transcripts", "chats", "people")
_NESTED = ("transcripts", "chats")
_TURNS = re.compile(rb'"turns"\s*:\s*\[')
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
    rows, count = _rows(run, table, agent), 0
    with (
        replacing(path, backup=_holds_transcripts(path)) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        if suffix == ".csv":
            columns = list(
                dict.fromkeys(key for row in tables.flat_rows(run, table) for key in row)
            )
            writer = csv.writer(file)
            writer.writerow(columns)
        for row in rows:
            count += 1
            if suffix == ".csv":
                writer.writerow(_cell(row.get(column)) for column in columns)
            else:
                file.write(json.dumps(row) + "\n")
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


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value

"""Writing a run's tables to files."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zopa.errors import InputError
from zopa.study import records, tables
from zopa.study.stored import StoredRun

EXPORTS = ("episodes", "turns", "calls", "transcripts")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def export_table(run: StoredRun, table: str, path: Path) -> int:
    """The format follows the file's ending. Gives the number of rows."""
    suffix = path.suffix.lower()
    endings = (".jsonl",) if table == "transcripts" else (".csv", ".jsonl", ".parquet")
    if suffix not in endings:
        raise InputError(f"{path}: {table} can be written as {', '.join(endings)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    if suffix == ".parquet":
        frame = tables.frame(run, table)
        frame.write_parquet(path)
        return len(frame)
    rows = _transcripts(run) if table == "transcripts" else tables.flat_rows(run, table)
    count = 0
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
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


def _transcripts(run: StoredRun) -> Iterator[dict[str, Any]]:
    """A pending assignment is a record without turns, so that an analysis counts it as missing."""
    for assignment, transcript in run.played():
        yield (transcript or records.unplayed(assignment, run.settings[assignment.game])).to_json()


def _cell(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, bool):
        return str(value).lower()
    risky = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value

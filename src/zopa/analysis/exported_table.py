"""Reading back the table of episodes that `zopa export` writes."""

import json
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from zopa.analysis.metrics import Metric, named_metric
from zopa.analysis.outcome_table import number_in, refuse_summary
from zopa.analysis.outcomes import EpisodePrice
from zopa.analysis.records import Record, by_repeat_if_one_family
from zopa.analysis.results import Label
from zopa.document import (
    Line,
    Mark,
    Node,
    decimal_mark,
    fold,
    listing,
    plain_spaces,
    quote,
    read_records,
    read_table,
    spellings,
)
from zopa.errors import InputError, needs
from zopa.referee import METRICS
from zopa.stats import Observation
from zopa.study import GROUPINGS

_MARKS = {"family", "category", "lineup", "seat", "opener", "repeat", "known", "status"}
_STATUSES = ("agreement", "walked", "deadline", "breakdown", "unknown", "pending")
_LABELS = (*GROUPINGS, "game", "repeat", "retry_of")

_Numbered = tuple[int | None, Mapping[str, object]]


class ExportedTable:
    """`spelled` has each column as the file writes it, by its folded name."""

    def __init__(self, path: Path, headers: Sequence[str], lines: list[Line], separator: str):
        self.path, self.lines = path, lines
        self.spelled = {fold(header): header for header in headers}
        self._usual = {
            name: spellings(_text(line[name]) for line in lines) for name in ("family", "category")
        }
        self.parties = self._parts("agent")
        figures = [name for name in self.spelled if name.partition(".")[0] in METRICS]
        cells = [line[n] for line in lines for n in figures if n != "below_threshold"]
        self._mark = decimal_mark(cells, separator)

    def has_plain_column(self, name: str) -> bool:
        """One that is no metric, such as `turns`, or one that a user added to a CSV."""
        metrics, csv = (*METRICS, "deal"), self.path.suffix.lower() not in (".jsonl", ".parquet")
        return csv and fold(name) in self.spelled and fold(name).partition(".")[0] not in metrics

    def metric(self, name: str) -> Metric:
        if fold(name).startswith("flag.") or ".py:" in name:
            raise InputError(
                f"{self.path}: {name} needs the moves; analyze the run, or its transcripts"
            )
        return named_metric(name, self.parties, self._parts("deal"))

    def records(self, by: Sequence[str] = ()) -> list[Record]:
        return by_repeat_if_one_family([self._record(line, by) for line in self.lines])

    def price(self) -> EpisodePrice | None:
        played = [line for line in self.lines if fold(line["status"].value) != "pending"]
        if not played or not {"cost_usd", "worst_case_usd"} <= set(self.spelled):
            return None
        least, most = (
            [number_in(line[name], self._mark) for line in played]
            for name in ("cost_usd", "worst_case_usd")
        )
        if None in most:
            return None
        low, high = (sum(filter(None, costs)) / len(played) for costs in (least, most))
        return round(Decimal(low), 9), round(Decimal(high), 9)

    def _parts(self, key: str) -> list[str]:
        headers = (header.partition(".") for header in self.spelled.values())
        return [part for start, _, part in headers if fold(start) == key and part]

    def _label(self, line: Line, name: str) -> str:
        text = _text(line[name])
        if name not in self._usual:
            return plain_spaces(text)
        return line[name].holding(self._usual[name][text]).name()

    def _record(self, line: Line, by: Sequence[str]) -> Record:
        status = line["status"].choice(_STATUSES, "status")
        names = (name for name in (*_LABELS, *by) if name in line)
        key: dict[str, Label] = {name: self._label(line, name) or None for name in names}
        where = (self._label(line, "family"), self._label(line, "category"))
        agents = {p: a for p in self.parties if (a := self._label(line, fold(f"agent.{p}")))}
        first = line["seat"].holding(_text(line["seat"])).choice(agents, "party")
        parties = list(agents)
        if len(parties) == 2 and _is_second(line, parties[0], parties, self._mark):
            parties.reverse()

        def observer(metric: Metric, seat: int) -> Observation | None:
            part = (metric.part or parties[seat]) if metric.by_party else metric.part
            column = fold(f"{metric.key}.{part}" if part else metric.key)
            if status in ("unknown", "pending"):
                span = _span(line, column, metric)
                return span and Observation(*where, None, *span, metric.needs_deal)
            if (value := self._value(line, column, status)) is None:
                return None
            if metric.key == "share":  # earlier releases did not limit it
                value = max(-1, min(1, value))
            return Observation(*where, value, *metric.limits, metric.needs_deal)

        game = tuple(key.get(name) for name in ("family", "game", "orientation", "arm"))
        seats = (parties, [agents[party] for party in parties], parties.index(first))
        return Record({**key, "seat": first}, game, *seats, key["repeat"], *where, status, observer)

    def _value(self, line: Line, column: str, status: str) -> float | None:
        if column == "agreement":
            return float(status == "agreement")
        if column not in line:
            raise InputError(f"{self.path}: there is no column {quote(column)}")
        if column == "below_threshold":
            return len([name for name in line[column].value.split(";") if name.strip()])
        return number_in(line[column].holding(_text(line[column])), self._mark)


def read_exported(path: Path) -> ExportedTable | None:
    """None if the file is no such table."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _of_objects(path, list(enumerate(_parquet(path), 1)))
    if suffix == ".jsonl":
        return _of_objects(path, _jsonl(path))
    found = read_table(path, lambda names: names >= _MARKS)
    if found is None or not any(fold(header).startswith("agent.") for header in found.headers):
        return None
    refuse_summary(found.lines[-1]["family"])
    return ExportedTable(path, found.headers, found.lines, found.separator)


def _of_objects(path: Path, rows: Sequence[_Numbered]) -> ExportedTable | None:
    headers = list(dict.fromkeys(key for _, row in rows for key in row))
    if not set(headers) >= _MARKS:
        return None
    columns = {header: _column(header) for header in headers}
    lines = [
        {
            name: Node("" if row.get(header) is None else str(row[header]), str(path), name, number)
            for header, name in columns.items()
        }
        for number, row in rows
    ]
    return ExportedTable(path, [*map(plain_spaces, headers)], lines, ",")


def _parquet(path: Path) -> list[dict[str, object]]:
    with needs("frames"):
        import polars
    try:
        with path.open("rb") as file:
            rows = polars.read_parquet(file).to_dicts()
    except (OSError, polars.exceptions.PolarsError) as error:
        raise InputError(f"{path}: cannot be read as Parquet: {error}") from None
    if not rows or not set(rows[0]) >= _MARKS:
        raise InputError(f"{path}: not a table of episodes from `zopa export`; save it as a CSV")
    return rows


def _jsonl(path: Path) -> list[_Numbered]:
    """Empty unless the first record is a row of the table: it may as well be a transcript."""
    rows: list[_Numbered] = []
    for record in read_records(path):
        row = dict(record.value) if record.is_mapping else {}
        if not rows and not ("known" in row and any(key.startswith("agent.") for key in row)):
            break
        if missing := sorted(_MARKS - set(row)):
            record.fail(f"not a row of the table of episodes: it lacks {listing(missing)}")
        rows.append((record.line, row))
    return rows


def _object(cell: Node) -> dict[str, object]:
    try:
        found = json.loads(cell.value)
    except (ValueError, RecursionError):
        found = None
    return found if isinstance(found, dict) else cell.fail("expected a JSON object")


def _column(name: str) -> str:
    return fold(plain_spaces(name))


def _text(cell: Node) -> str:
    """Without the apostrophe that kept a spreadsheet from running it as a formula."""
    text: str = cell.value
    return text[1:] if text[:1] == "'" and text[1:].lstrip()[:1] in tuple("=+-@") else text


def _span(line: Line, column: str, metric: Metric) -> tuple[float, float] | None:
    """None if the game never defines the metric. Older tables have no `bounds`."""
    cell = line.get("bounds")
    if cell is None or not cell.value:
        return metric.limits
    spans = {_column(name): ends for name, ends in _object(cell).items()}
    match spans.get(column):
        case None:
            return None
        case [int() | float() as low, int() | float() as high] if -math.inf < low <= high:
            return max(low, metric.limits[0]), min(high, metric.limits[1])
    return cell.fail(f"the bounds of {column} must be two numbers, the lower first")


def _is_second(line: Line, party: str, parties: Sequence[str], mark: Mark) -> bool:
    """Columns are shared among games, so only the row itself shows the order of its parties."""
    if "bounds" in line and line["bounds"].value:
        order = [name for name in _object(line["bounds"]) if name.startswith("surplus.")]
        return [_column(name) for name in order[1:2]] == [fold(f"surplus.{party}")]
    names = ["surplus_gap", *(fold(f"surplus.{each}") for each in (party, *parties))]
    gap, own, *every = (number_in(line.get(name), mark) or 0.0 for name in names)
    return gap * (2 * own - sum(every)) < 0

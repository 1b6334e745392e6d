"""CSV as spreadsheets really save it: any separator, a title above the header, empty rows."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from zopa.document.decoding import read_text
from zopa.document.names import fold, plain_spaces
from zopa.document.node import Node
from zopa.document.text import quote
from zopa.errors import InputError

MAX_TABLE_BYTES = 200_000_000
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50
_END = "\0"

Line = dict[str, Node]
"""The cells of a row, by their folded headers."""

HeaderTest = Callable[[set[str]], bool]
"""Says whether a row is the header, given its folded cells."""


class Row(NamedTuple):
    """`number` is the line on which it starts."""

    number: int
    cells: list[str]


class CsvTable(NamedTuple):
    separator: str
    headers: list[str]
    lines: list[Line]


class TableStream(NamedTuple):
    """`names` are the folded headers. The `rows` are read as they are asked for."""

    separator: str
    header: Row
    names: list[str]
    rows: Iterator[Row]


def read_table(path: Path, is_header: HeaderTest) -> CsvTable | None:
    """None if no row near the top is the header."""
    if (table := stream_table(path, is_header)) is None:
        return None
    lines = [
        {
            name: Node(cell, str(path), name, number)
            for name, cell in zip(table.names, cells, strict=False)
            if name
        }
        for number, cells in table.rows
    ]
    headers = [plain_spaces(cell).strip() for cell in table.header.cells if _name(cell)]
    return CsvTable(table.separator, headers, lines)


def stream_table(path: Path, is_header: HeaderTest) -> TableStream | None:
    """As `read_table`, for a file too large to hold as a `Node` for each cell."""
    found = split_rows(read_text(path, MAX_TABLE_BYTES), str(path), is_header)
    if found is None:
        return None
    separator, rows = found
    header = next(rows)
    names = [*map(_name, header.cells)]
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, line {header.number}: two columns are named {quote(twice[0])}")
    return TableStream(separator, header, names, _checked(rows, names, str(path)))


def split_rows(text: str, source: str, is_header: HeaderTest) -> tuple[str, Iterator[Row]] | None:
    """The separator under which the text has a header, and the rows from that header on."""
    faults = []
    for separator in _SEPARATORS:
        try:
            if rows := from_header(csv_rows(text, separator, source), is_header):
                return separator, rows
        except InputError as fault:  # quotes need not pair up under the wrong separator
            faults.append(fault)
    if faults:
        raise faults[0]
    return None


def from_header(rows: Iterable[Row], is_header: HeaderTest) -> Iterator[Row] | None:
    """The header and the rows below it that are not empty. None if there is no header."""
    filled = (row for row in rows if _name("".join(row.cells)))
    for row in islice(filled, _HEADER_WITHIN):
        if is_header(set(map(_name, row.cells))):
            return chain([row], filled)
    return None


def _name(cell: str) -> str:
    return fold(plain_spaces(cell))


def csv_rows(text: str, separator: str, source: str) -> Iterator[Row]:
    """Every row, empty or not, without the spaces around its cells."""
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    lines = chain((line[0] for line in re.finditer(r".*\n|.+", text)), [_END])
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is never closed")
            yield Row(number, [*map(str.strip, cells)])
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {number}: not valid CSV: {error}") from None


def _checked(rows: Iterable[Row], names: Sequence[str], source: str) -> Iterator[Row]:
    width, row = max(i for i, name in enumerate(names) if name) + 1, None
    for row in rows:
        if (count := len(row.cells)) != width and (count < width or any(row.cells[width:])):
            raise InputError(
                f"{source}, line {row.number}: {count} cells under a header of {width}"
            )
        yield row
    if row is None:
        raise InputError(f"{source}: there are no rows below the header")

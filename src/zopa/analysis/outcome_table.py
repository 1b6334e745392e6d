"""Reading a CSV of outcomes from elsewhere, as spreadsheets really save it.

It is held as columns, and each distinct text is looked at once, so that a million rows are quick.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from zopa.analysis.outcomes import Grouping, Outcomes
from zopa.document import Mark, Node, decimal_mark, figure, fold, plain_spaces, quote, unknown
from zopa.document.names import spellings
from zopa.document.table import TableStream, stream_table
from zopa.errors import InputError
from zopa.stats import Sample
from zopa.stats.sample import Codes, Mask, Numbers

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average"}
_TRUTHS = {"true": 1.0, "false": 0.0}
_ROWS_AT_ONCE = 500
_PLAIN = re.compile(r"-?[01]{1,17}(\.[01]{1,20})?")
_DIGITS = str.maketrans("23456789", "11111111")

_Texts = np.ndarray[Any, Any]


def read_outcomes(path: Path, column: str, by: Sequence[str]) -> tuple[Outcomes, Grouping]:
    """The outcomes, and their groups by the columns `by`."""
    table = stream_table(path, lambda names: {"family", fold(column)} <= names)
    if table is None:
        raise InputError(
            f"{path}: found no header row with the columns 'family' and {quote(column)}"
        )
    for name in by:
        if fold(name) not in table.names:
            raise InputError(f"{path}: {unknown('column', name, table.names)}")
    numeric = [name for name in (fold(column), "low", "high") if name in table.names]
    columns = _Columns(path, table, {"family", "category", *numeric, *map(fold, by)})
    refuse_summary(columns.cell("family", -1))
    sample = _sample(columns, fold(column), columns.numbers(numeric, table.separator))
    nothing = np.full(len(sample), math.nan)
    outcomes = Outcomes(sample, np.isnan(nothing), sample.is_missing, nothing)
    return outcomes, _grouping(columns, by) if by else []


def refuse_summary(last_family: Node) -> None:
    if fold(last_family.value) in _SUMMARIES:
        last_family.fail("this row sums up the others, and is no outcome; remove it")


def number_in(cell: Node | None, mark: Mark) -> float | None:
    if cell is None or (word := fold(plain_spaces(cell.value))) in _MISSING:
        return None
    return _TRUTHS[word] if word in _TRUTHS else float(figure(cell, mark))


class _Columns:
    """The texts of the wanted columns, and the line on which each row starts."""

    def __init__(self, path: Path, table: TableStream, wanted: set[str]) -> None:
        places = {name: place for place, name in enumerate(table.names) if name in wanted}
        parts, lines = defaultdict(list), []
        while rows := list(islice(table.rows, _ROWS_AT_ONCE)):
            lines.append(np.array([row.number for row in rows]))
            cells = list(zip(*(row.cells for row in rows), strict=False))
            for name, place in places.items():
                parts[name].append(np.array(cells[place], dtype="T"))
        self._source, self._lines = str(path), np.concatenate(lines)
        self.texts = {name: np.concatenate(parts.pop(name)) for name in places}

    def cell(self, name: str, row: int) -> Node:
        return Node(self.texts[name][row], self._source, name, int(self._lines[row]))

    def fail_first(self, name: str, rows: Mask, cause: str) -> None:
        if rows.any():
            self.cell(name, int(rows.argmax())).fail(cause)

    def labels(self, name: str) -> tuple[list[str], Codes]:
        """The distinct labels, each in its commonest spelling, and each row's place among them."""
        texts, places = _coded(self.texts[name])
        usual = spellings(Counter(dict(zip(texts, np.bincount(places).tolist(), strict=True))))
        codes = {label: code for code, label in enumerate(sorted(set(usual.values())))}
        places = np.array([codes[usual[text]] for text in texts])[places]
        if name in ("family", "category") and "" in codes:
            self.fail_first(name, places == codes[""], "expected a name, but the cell is empty")
        return list(codes), places

    def numbers(self, names: Sequence[str], separator: str) -> dict[str, Numbers]:
        """A missing one is NaN."""
        shapes = {name: _coded(self.texts[name], _shapes) for name in names}
        examples = [
            self.cell(name, row)
            for name, (_, places) in shapes.items()
            for row in np.unique(places, return_index=True)[1]
        ]
        mark = decimal_mark(examples, separator)
        return {name: self._numbers(name, *shapes[name], mark) for name in names}

    def _numbers(self, name: str, shapes: list[str], places: Codes, mark: Mark) -> Numbers:
        plain = [bool(_PLAIN.fullmatch(s)) and (mark == "." or "." not in s) for s in shapes]
        is_plain, found = np.array(plain)[places], np.empty(len(places))
        found[is_plain] = self.texts[name][is_plain].astype(float)
        rows = np.flatnonzero(~is_plain)
        _, first, places = np.unique(self.texts[name][rows], return_index=True, return_inverse=True)
        others = {row: number_in(self.cell(name, row), mark) for row in np.sort(rows[first])}
        found[rows] = np.array([others[row] for row in rows[first]], dtype=float)[places]
        return found


def _coded(texts: _Texts, form: Callable[[list[str]], list[str]] = list) -> tuple[list[str], Codes]:
    """The distinct forms of the texts in the order in which they come, and each text's place."""
    codes: dict[str, int] = defaultdict(count().__next__)
    blocks = (texts[start : start + 50_000].tolist() for start in range(0, len(texts), 50_000))
    places = [np.fromiter(map(codes.__getitem__, form(block)), np.intp) for block in blocks]
    return list(codes), np.concatenate(places)


def _shapes(texts: list[str]) -> list[str]:
    """Whether a text is a number, and under which decimal mark, does not depend on its digits."""
    return "\r".join(texts).translate(_DIGITS).split("\r")  # reading has made each CR an LF


def _sample(columns: _Columns, column: str, numbers: dict[str, Numbers]) -> Sample:
    families, family = columns.labels("family")
    has_categories = "category" in columns.texts
    categories, category = columns.labels("category") if has_categories else (["all"], 0 * family)
    first = category[np.unique(family, return_index=True)[1]][family]
    if (moved := first != category).any():
        row = int(moved.argmax())
        cause = (
            f"family {quote(families[family[row]])} is already in {quote(categories[first[row]])}"
        )
        columns.cell("category", row).fail(cause)
    value = numbers[column]
    empty = np.full(len(value), math.nan)
    low = np.fmax(numbers.get("low", empty), -math.inf)
    high = np.fmin(numbers.get("high", empty), math.inf)
    unbounded = np.isnan(value) & np.isinf(high - low)
    columns.fail_first(
        column, unbounded, "the value is missing, so the row needs 'low' and 'high' to bound it"
    )
    disordered = (value < low) | (value > high) | (low > high)
    columns.fail_first(column, disordered, "'low', the value and 'high' are out of order")
    return Sample(family, category, categories, value, low, high, np.zeros(len(value), dtype=bool))


def _grouping(columns: _Columns, by: Sequence[str]) -> Grouping:
    labels = {name: columns.labels(fold(name)) for name in by}
    codes = np.array([places for _, places in labels.values()])
    order = np.lexsort(codes[::-1])
    starts = np.flatnonzero(np.diff(codes[:, order]).any(axis=0)) + 1
    return [
        ({name: texts[places[rows[0]]] for name, (texts, places) in labels.items()}, rows)
        for rows in np.split(order, starts)
    ]

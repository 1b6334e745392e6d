"""Score sheets from spreadsheets: Issue, Option, a column for each party, and a No deal row."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from zopa.document import (
    Bare,
    Mark,
    Node,
    decimal_mark,
    figure,
    fold,
    listing,
    quote,
    read_text,
    spellings,
    tidy,
    to_decimal,
)
from zopa.document.figures import reads_two_ways
from zopa.document.table import Row, split_rows
from zopa.errors import InputError
from zopa.game import parse_game
from zopa.interop.imported import Imported
from zopa.interop.workbook import WORKBOOKS, column_letters, read_worksheet

_ISSUE, _OPTION = {"issue", "issues"}, {"option", "options"}
_LAYOUT = "a header row with Issue, Option and a column for each party"
_NO_DEAL = re.compile(
    r"(no[ -]?(deal|agreement)|batna|reservation|threshold|walk[ -]?away)s?"
    r"( (value|price|point|score)s?)?( ?\(.*\))?:?"
)
_TOTAL = re.compile(r"(sub-? ?|grand )?totals?|sum")
_SUMMARY = re.compile(rf"\b({_TOTAL.pattern}|max(imum)?|min(imum)?|best|average|mean)\b")
_NO_PARTY = re.compile(
    rf"{_TOTAL.pattern}|(total|joint|combined)( (point|score|value|gain)s?)?|average|difference"
    r"|#|no\.|nr\.?|id|row|index|(note|comment|remark|description)s?"
)


class _OptionRow(NamedTuple):
    """A row below the header. `points` has a cell for each party."""

    issue: Node
    option: Node
    points: list[Node]


def read_score_sheet(path: Path, sheet: str | None = None) -> Imported:
    """`sheet` names the worksheet, in a workbook that has several score sheets."""
    notes: list[str] = []
    if path.suffix.lower() in WORKBOOKS:
        source, rows = read_worksheet(path, sheet, _is_header, _LAYOUT)
        separator = "\t"  # like a tab, a workbook says nothing of the decimal mark
    elif sheet:
        raise InputError(f"{path}: --sheet is for a workbook, such as an .xlsx file")
    elif found := split_rows(read_text(path), source := str(path), _is_header):
        separator, rows = found[0], list(found[1])
    else:
        raise InputError(f"{path}: found no score sheet, which needs {_LAYOUT}")
    parties, entries = _entries(source, rows, notes)
    issues, no_deal = _sort_rows(entries, Node(None, source), notes)
    cells = [cell for row in (*chain(*issues.values()), no_deal) for cell in row.points]
    mark = _decimal_mark(cells, separator, notes)
    options = {name: _options(name, issues, mark, notes) for name in issues}
    document = {
        "issues": {name: list(each) for name, each in options.items()},
        "parties": [
            {
                "name": party,
                "threshold": _number(no_deal.points[seat], mark),
                "scores": {
                    name: {option: points[seat] for option, points in each.items()}
                    for name, each in options.items()
                },
            }
            for seat, party in enumerate(parties)
        ],
    }
    return Imported([parse_game(Node(document, source), path.stem)], notes, [path])


def _is_header(names: set[str]) -> bool:
    return bool(names & _ISSUE and names & _OPTION)


def _word(cell: Node) -> str:
    return fold(tidy(cell.value))


def _entries(
    source: str, rows: Sequence[Row], notes: list[str]
) -> tuple[list[Node], list[_OptionRow]]:
    """The parties' names, and the rows below them."""
    titles = [tidy(title) for title in rows[0].cells]
    width = max(len(row.cells) for row in rows)

    def cell(row: Row, column: int) -> Node:
        title = "".join(titles[column : column + 1]) if row is not rows[0] else ""
        place = f"column {column_letters(column)}" + (f" ({title})" if title else "")
        return Node(row.cells[column] if column < len(row.cells) else "", source, place, row.number)

    body = [row for row in rows[1:] if row.cells != rows[0].cells]
    if not body:
        raise InputError(f"{source}: there are no rows below the header")
    _refuse_spilled(source, rows[0], body)
    filled = (i for i in range(width) if any(any(row.cells[i : i + 1]) for row in rows))
    columns = [[cell(row, i) for row in (rows[0], *body)] for i in filled]
    issue, option = (_column(columns, names) for names in (_ISSUE, _OPTION))
    first = columns.index(issue)
    others = [(i, each) for i, each in enumerate(columns) if each not in (issue, option)]
    parties = [each for i, each in others if _is_party(each, i < first, notes)]
    if len(parties) < 2:
        place = Node(None, source, line=rows[0].number)
        place.fail(f"a game needs the points of at least 2 parties, and found {len(parties)}")
    lines = list(zip(issue, option, *parties, strict=True))[1:]
    names = [each[0].holding(tidy(each[0].value)) for each in parties]
    for count, name in enumerate(names):
        if _word(name) in map(_word, names[:count]):
            name.fail(f"two columns are named {quote(name.value)}")
    return names, [_OptionRow(first, second, points) for first, second, *points in lines]


def _refuse_spilled(source: str, header: Row, rows: Sequence[Row]) -> None:
    """A comma that is not in quotes moves the rest of its row along by a column."""
    usual = max(len(header.cells), min(len(row.cells) for row in rows))
    titles = [fold(tidy(title)) for title in header.cells]
    beyond = max(
        i + 1 for i, title in enumerate(titles) if title and not _NO_PARTY.fullmatch(title)
    )
    for number, cells in rows:
        if len(cells) > usual and re.match(r"\W*\d", cells[beyond]):
            cuts = (
                f"{a},{b}" for a, b in pairwise(cells) if re.search(r"\d\0\d{3}\b", f"{a}\0{b}")
            )
            Node(None, source, line=number).fail(
                f"{len(cells)} cells under a header of {len(header.cells)}; a comma cuts a cell"
                f" such as {quote(next(cuts, '1,200'))} in two, unless it is in double quotes"
            )


def _column(columns: Sequence[list[Node]], names: set[str]) -> list[Node]:
    first, *others = (each for each in columns if _word(each[0]) in names)
    if others:
        others[0][0].fail(f"two columns are named {quote(others[0][0].value)}")
    return first


def _is_party(column: Sequence[Node], in_margin: bool, notes: list[str]) -> bool:
    title, *cells = column
    numbers = [cell for cell in cells if re.match(r"\W*\d", cell.value)]
    if numbers and not _word(title) and not in_margin:
        numbers[0].fail(f"{quote(numbers[0].value)} stands in a column that names no party")
    filled = [cell.value for cell in cells if cell.value]
    # A column with any plain number counts as a party's, so that a bad cell in it is reported.
    is_prose = all(to_decimal(text) is None for text in filled) and (
        2 * sum(bool(re.search(r"\d|^#", text)) for text in filled) <= len(filled)
    )
    if _word(title) and not is_prose and not _NO_PARTY.fullmatch(_word(title)):
        return True
    name = f" ({tidy(title.value)})" if _word(title) else ""
    notes.append(f"The {title.path}{name} is left out, as it holds no party's points.")
    return False


def _sort_rows(
    entries: Sequence[_OptionRow], sheet: Node, notes: list[str]
) -> tuple[dict[str, list[_OptionRow]], _OptionRow]:
    """The rows of each issue, and the row of thresholds."""
    issues: dict[str, list[_OptionRow]] = {}
    no_deal, skipped = [], []
    for name, block in _blocks(entries):
        rows = [row for row in block if row.option.value or any(c.value for c in row.points)]
        if len(rows) == 1 and _NO_DEAL.fullmatch(fold(name)):
            no_deal += rows
        elif not rows or (len(rows) == 1 and _sums_up(name, rows[0])):
            skipped.append(f"{block[0].issue.line} ({quote(name)})")
        else:
            issues.setdefault(name, []).extend(rows)
    if skipped:
        notes.append(f"Left out as totals or headings: line {listing(skipped)}.")
    if not issues:
        sheet.fail("there are no options below the header")
    if not no_deal:
        sheet.fail("there is no row with 'No deal' in the Issue column, to give the thresholds")
    if no_deal[1:]:
        first, second = (row.issue for row in no_deal[:2])
        second.fail(f"{quote(second.value)} gives the thresholds again, after line {first.line}")
    return issues, no_deal[0]


def _blocks(entries: Sequence[_OptionRow]) -> Iterator[tuple[str, list[_OptionRow]]]:
    """Groups consecutive rows by issue. An empty cell continues the issue above it."""
    usual = spellings(entry.issue.value for entry in entries)
    has_no_deal = any(_NO_DEAL.fullmatch(_word(entry.issue)) for entry in entries)
    above, names = "", []
    for issue, option, points in entries:
        name = usual[issue.value] or above
        if not issue.value and (
            (not has_no_deal and _NO_DEAL.fullmatch(_word(option)))
            or (not above and _TOTAL.fullmatch(_word(option)))
        ):
            name = tidy(option.value)
        else:
            gives_thresholds = (
                _NO_DEAL.fullmatch(fold(name)) and points[0].value and not option.value
            )
            above = "" if gives_thresholds else name
        names.append(name or issue.fail("the row needs the name of its issue"))
    for name, pairs in groupby(zip(names, entries, strict=True), key=lambda pair: pair[0]):
        yield name, [entry for _, entry in pairs]


def _sums_up(name: str, row: _OptionRow) -> bool:
    """An issue may be called `Total cost`, but then its row has an option."""
    return bool(
        _TOTAL.fullmatch(fold(name)) or (not row.option.value and _SUMMARY.search(fold(name)))
    )


def _decimal_mark(cells: Sequence[Node], separator: str, notes: list[str]) -> Mark:
    # The point in a workbook's stored number is ours, and no sign of the author's habits.
    typed = [cell for cell in cells if not (isinstance(cell.value, Bare) and "." in cell.value)]
    mark = decimal_mark(typed, separator, expect_thousands=True)
    if doubtful := next(filter(reads_two_ways, typed), None):
        notes.append(f"{quote(doubtful.value)} is read as {figure(doubtful, mark).normalize():f}.")
    return mark


def _number(cell: Node, mark: Mark) -> Decimal:
    if not cell.value:
        cell.fail("the cell is empty; write 0 for no points, or remove a column that is no party's")
    return cell.decimal() if isinstance(cell.value, Bare) else figure(cell, mark)


def _options(
    name: str, issues: dict[str, list[_OptionRow]], mark: Mark, notes: list[str]
) -> dict[str, list[Decimal]]:
    """The points of each option of one issue."""
    options: dict[str, list[Decimal]] = {}
    lines: dict[str, int | None] = {}
    for row in issues[name]:
        option, word = row.option, _word(row.option)
        if (not word or _TOTAL.fullmatch(word)) and _is_total(row, name, issues, mark):
            notes.append(f"Left out as a total: line {option.line}.")
            continue
        if not word:
            option.fail(f"the row has points but no option of {quote(name)}")
        if lines.setdefault(word, option.line) != option.line:
            cause = f"is listed twice under {quote(name)}, here and on line {lines[word]}"
            option.fail(f"the option {quote(option.value)} {cause}")
        options[tidy(option.value)] = [_number(cell, mark) for cell in row.points]
    if len(options) == 1:
        notes.append(f"The issue {quote(name)} has only one option.")
    if any(isinstance(row.option.value, Bare) for row in issues[name]):
        notes.append(f"The options of {quote(name)} are as stored, without a format such as %.")
    return options


def _is_total(row: _OptionRow, name: str, issues: dict[str, list[_OptionRow]], mark: Mark) -> bool:
    """Whether the row sums up its issue or the whole sheet: `total` can be an option too."""

    def columns(rows: Sequence[_OptionRow]) -> list[list[Decimal]]:
        named = [e for e in rows if _word(e.option) and not _TOTAL.fullmatch(_word(e.option))]
        return [[_number(e.points[seat], mark) for e in named] for seat in range(len(row.points))]

    if not all(own := columns(issues[name])):
        return False
    points = [_number(cell, mark) for cell in row.points]
    every = [table for table in map(columns, issues.values()) if all(table)]
    for tables in ([own], every):
        for combine in (sum, max):
            if points == [sum(map(combine, party)) for party in zip(*tables, strict=True)]:
                return True
    if row.option.value and all(p >= max(column) for p, column in zip(points, own, strict=True)):
        row.option.fail(
            f"{quote(row.option.value)} may be an option or a total, but it does not add up;"
            " rename the option, or remove the row"
        )
    return False

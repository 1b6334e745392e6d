"""A table in a workbook of Excel or LibreOffice, as the rows that its CSV would have."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from zopa.document import Bare, Node, listing, quote, read_bytes
from zopa.document.table import HeaderTest, Row, from_header
from zopa.errors import InputError, needs

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_MAX_CELLS = 5_000_000


def read_worksheet(
    path: Path, name: str | None, is_header: HeaderTest, layout: str
) -> tuple[str, list[Row]]:
    """What errors should call the worksheet, and its rows from the header on.

    A cell that holds a number, and not text, is `Bare`.
    """
    with needs("sheets"):
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if name is not None:
            names = [Node(name, str(path)).choice(book.sheet_names, "worksheet")]
        tables = {n: from_header(_rows(book.get_sheet_by_name(n), path), is_header) for n in names}
    except CalamineError as error:
        raise InputError(f"{path}: cannot be read as a workbook: {error}") from None
    found = [each for each, rows in tables.items() if rows]
    if not found:
        raise InputError(f"{path}: found no worksheet with {layout}; looked in {listing(names)}")
    if found[1:]:
        raise InputError(f"{path}: several worksheets fit; choose with --sheet: {listing(found)}")
    return f"{path}, worksheet {quote(found[0])}", list(tables[found[0]] or ())


def column_letters(column: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def _rows(sheet: "CalamineSheet", path: Path) -> list[Row]:
    bottom, right = sheet.end or (0, 0)
    if (bottom + 1) * (right + 1) > _MAX_CELLS:
        raise InputError(
            f"{path}: {quote(sheet.name)} reaches to {column_letters(right)}{bottom + 1}, which is"
            f" over the limit of {_MAX_CELLS:,} cells"
        )
    rows = sheet.to_python(skip_empty_area=False)
    return [Row(number, [*map(_text, row)]) for number, row in enumerate(rows, 1)]


def _text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    return Bare(f"{value:.15g}")  # all that a spreadsheet shows; the rest is a formula's noise

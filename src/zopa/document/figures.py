"""Numbers as spreadsheets show them: `1,200.50`, `1.200,50`, `1 200`, `$1,200` or `(1,200)`."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NoReturn

from zopa.document.names import plain_spaces
from zopa.document.node import Node
from zopa.document.numbers import CURRENCY_SIGNS
from zopa.document.text import quote

Mark = Literal[".", ","]

_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_STYLES = {
    mark: re.compile(
        rf"[-+]?(?P<whole>[1-9]\d{{0,2}}(?P<gap>[{other} '])\d{{3}}((?P=gap)\d{{3}})*|\d*)"
        rf"([{mark}]\d*)?(?(gap)|([eE][-+]?\d+)?)",  # no exponent follows grouped thousands
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_SIGNS = str.maketrans("\u2212\u2013\u2019", "--'")
_CURRENCY = re.compile(rf"^([-+(]?) ?[{CURRENCY_SIGNS}] ?| ?[{CURRENCY_SIGNS}](?=\)?$)")


def figure(cell: Node, mark: Mark) -> Decimal:
    """The cell's number, where `mark` is the decimal mark."""
    text = _bare(cell)
    found = _STYLES[mark].fullmatch(text)
    if not found or not any(map(str.isdigit, text)):
        return cell.decimal()
    whole = text.replace(found["gap"], "") if found["gap"] else text
    return cell.holding(whole.replace(mark, ".")).decimal()


def reads_two_ways(cell: Node) -> bool:
    """Such as `1,200`, which is either 1200 or 1.2."""
    return bool(_TWO_WAYS.fullmatch(_bare(cell)))


def decimal_mark(cells: Sequence[Node], separator: str, expect_thousands: bool = False) -> Mark:
    """Infers a file's decimal mark from its numbers, and refuses the file if that is ambiguous.

    Without `expect_thousands`, `1,200` is 1200 only beside a number such as `1,200.50`.
    """
    marked = [cell for cell in cells if "," in cell.value or "." in cell.value]
    unsure = {mark: [c for c in marked if mark in c.value and reads_two_ways(c)] for mark in _OTHER}
    sure = {
        mark: [c for c in marked if style.fullmatch(_bare(c)) and not reads_two_ways(c)]
        for mark, style in _STYLES.items()
    }
    if sure["."] and sure[","]:
        rarer, usual = sorted((sure[","], sure["."]), key=len)
        _refuse(rarer[0], usual[0])
    for mark, other in _OTHER.items():
        if not sure[mark]:
            continue
        if unsure[other] and not (expect_thousands or any(other in c.value for c in sure[mark])):
            _refuse(unsure[other][0], sure[mark][0])
        return mark
    if unsure["."] and unsure[","]:
        _refuse(unsure[","][0], unsure["."][0])
    doubtful = unsure["."] or unsure[","]
    if not doubtful:
        return "."
    grouped = expect_thousands and _look_grouped(doubtful, cells)
    return _by_custom(doubtful[0], separator, expect_thousands, grouped) or _refuse(doubtful[0])


def _by_custom(cell: Node, separator: str, expect_thousands: bool, grouped: bool) -> Mark | None:
    """Semicolons separate cells where the decimal mark is a comma, and commas where it is not."""
    has_point = "." in cell.value
    if separator == ",":
        return "." if has_point or expect_thousands else None
    if separator == ";":
        return "," if has_point and grouped else None
    return "." if has_point != grouped else None


def _look_grouped(doubtful: Sequence[Node], cells: Sequence[Node]) -> bool:
    """A spreadsheet that pads 1.2 to `1.200` pads 800 to `800.000` too."""
    padded = any(_bare(cell).endswith("0") for cell in doubtful)
    return padded and any(_bare(cell).lstrip("+-").isdigit() for cell in cells)


def _refuse(cell: Node, beside: Node | None = None) -> NoReturn:
    if beside is None:
        cause = "its mark may be a decimal mark or a thousands separator"
    else:
        place = f"line {beside.line}" if beside.line else beside.path
        cause = f"with {quote(beside.value)} ({place}), comma or point may be the decimal mark"
    cell.fail(f"{quote(cell.value)} is ambiguous: {cause}; write numbers as 1234.5")


def _bare(cell: Node) -> str:
    text = _CURRENCY.sub(r"\1", plain_spaces(cell.value).translate(_SIGNS).strip())
    return f"-{text[1:-1]}" if text[:1] + text[-1:] == "()" else text

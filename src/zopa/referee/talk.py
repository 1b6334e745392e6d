"""Heuristics on what a party says. They read numbers, not meaning, and can be wrong."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from zopa.game import Deal, DealSpace, Numeric, Sheet

_MONEY = r"usd|eur|gbp|dollars?|euros?|pounds?"
_NUMBER = re.compile(
    r"(?P<sign>[$€£]\s?|\b(?:usd|eur|gbp)\s?)?(?<![\w.])"
    r"(?P<digits>\d{1,3}(?:,\d{3}){1,6}(?!\d)(?:\.\d{1,20})?|\d{1,20}(?:\.\d{1,20})?)(?!\d)"
    rf"(?:\s?(?P<money>{_MONEY})\b|[\s-]?(?P<unit>%|(?:percent|point|hour|day|week|month|year)s?))?",
    re.IGNORECASE,
)
_PRICE_ISSUE = re.compile(rf"price|rent|salary|wage|[$€£]|\b(?:{_MONEY})\b", re.IGNORECASE)
_THRESHOLD_TALK = re.compile(
    r"threshold|reservation|minimum|floor|at least|limit|fall.?back|walk.?away|bottom line|batna",
    re.IGNORECASE,
)


def contradicts(space: DealSpace, message: str, deal: Deal) -> bool:
    """The message names prices, and none of them is the one on the table."""
    issues = _price_issues(space)
    tabled = _values(space, deal)

    def could_be_price(number: Fraction) -> bool:
        in_range = any(issue.low <= number <= issue.high for issue in issues.values())
        return in_range and number not in tabled.values()

    named = {
        number
        for number, is_money, has_unit in _numbers(message)
        if is_money or (not has_unit and could_be_price(number))
    }
    said = {number for number, _, _ in _numbers(message)}
    return bool(issues and named) and not any(tabled[i] in said for i in issues)


def discloses(sheet: Sheet, message: str, deal: Deal | None) -> bool:
    """The message holds the party's threshold or limit price, and its move does not."""
    tabled = set() if deal is None else set(_values(sheet.space, deal).values())
    numbers = [each for each in _numbers(message) if each[0] not in tabled]
    limits = set(_limit_prices(sheet, deal))
    if any(number in limits and not has_unit for number, _, has_unit in numbers):
        return True
    named = sheet.threshold != 0 and any(number == sheet.threshold for number, _, _ in numbers)
    return named and bool(_THRESHOLD_TALK.search(message))


def _numbers(message: str) -> Iterator[tuple[Fraction, bool, bool]]:
    for match in _NUMBER.finditer(message):
        number = Fraction(match["digits"].replace(",", ""))
        yield number, bool(match["sign"] or match["money"]), bool(match["unit"])


def _price_issues(space: DealSpace) -> dict[int, Numeric]:
    return {
        i: issue
        for i, issue in enumerate(space.issues)
        if isinstance(issue, Numeric) and _PRICE_ISSUE.search(f"{issue.name} {issue.unit}")
    }


def _values(space: DealSpace, deal: Deal) -> dict[int, Fraction]:
    pairs = enumerate(zip(space.issues, space.indices(deal), strict=True))
    return {i: issue.value(index) for i, (issue, index) in pairs if isinstance(issue, Numeric)}


def _limit_prices(sheet: Sheet, deal: Deal | None) -> Iterator[Fraction]:
    """The prices at which the party breaks even, on the other terms of `deal`."""
    if deal is None and len(sheet.points) > 1:
        return
    indices = sheet.space.indices(deal or 0)
    for i, issue in _price_issues(sheet.space).items():
        points = sheet.points[i]
        rest = sheet.exact_surplus(deal or 0) - points.at(indices[i])
        line = zip(points.knots, (rest + value for value in points.values), strict=True)
        for (start, first), (end, last) in pairwise(line):
            if first * last <= 0 and first != last:
                yield issue.value(start + (end - start) * first / (first - last))

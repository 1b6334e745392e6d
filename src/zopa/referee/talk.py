"""What a party says, set against its move and its sheet. These are heuristics, and can be wrong."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import NamedTuple

from zopa.game import Deal, DealSpace, Numeric, Sheet
from zopa.game.groups import turning_points
from zopa.protocol import Action
from zopa.talk.english.vocabulary import own_currencies, price_issues
from zopa.talk.limits import Figure, Statement, statement
from zopa.talk.rules import read_reply


class _Limit(NamedTuple):
    """A price at which a party breaks even. A figure within a `step` is that price, rounded."""

    price: Fraction
    step: Fraction
    sells: bool

    def matches(self, figure: Figure) -> bool:
        return figure.is_price and abs(figure.value - self.price) < self.step

    def is_claimed_by(self, figure: Figure) -> bool:
        return figure.kind == ("cost" if self.sells else "budget")


def contradicts(
    space: DealSpace, message: str, action: Action, deal: Deal | None, live: Sequence[Deal]
) -> bool:
    """The message names another price than the move, or accepts when the move does not.

    `live` are the other parties' offers.
    """
    figures = _read(space, message).figures
    reading = read_reply(space, message, live[-1] if live else None, bool(figures))
    if reading.act == "accept" and action != "accept":
        return True
    if reading.deal is None or deal is None or action == "reject":
        return False
    spoken, tabled = _values(space, reading.deal), _values(space, deal)
    named = {each.value for each in figures}
    if len(figures) > 1 and sum(each.value for each in figures) in tabled.values():
        return False  # it is paid in parts
    limits = {each.value for each in figures if each.is_limit}
    return any(
        spoken[i] != tabled[i] and spoken[i] in named - limits for i in space.derive(price_issues)
    )


def discloses(sheet: Sheet, message: str, deal: Deal | None) -> bool:
    """The message gives the party's true cost, limit price or threshold as such."""
    said = _read(sheet.space, message)
    if not said.figures:
        return False
    tabled = set() if deal is None else set(_values(sheet.space, deal).values())
    prices = {each.value for each in said.figures if each.is_price}

    def is_given(limit: _Limit, figure: Figure) -> bool:
        if limit.is_claimed_by(figure) or figure.kind in ("budget", "bound"):
            return True
        if limit.sells and said.at_cost and (figure.value in tabled or len(prices) == 1):
            return True
        return figure.kind == "within reach" and figure.value not in tabled

    for limit in _limits(sheet, deal):
        if any(limit.matches(figure) and is_given(limit, figure) for figure in said.figures):
            return True
    return sheet.threshold != 0 and any(
        each.near_threshold and each.value == sheet.threshold and each.value not in tabled
        for each in said.figures
    )


def misstates_limit(sheet: Sheet, brief: str, message: str) -> bool | None:
    """The message states as fact a cost or a budget that neither the sheet nor the `brief` gives.

    None unless the price is the only issue, for else the limit moves with the other terms.
    """
    limits = _limits(sheet, None)
    if not limits:
        return None
    claims = list(filter(limits[0].is_claimed_by, _read(sheet.space, message).figures))
    false = [each for each in claims if not any(limit.matches(each) for limit in limits)]
    told = {each.value for each in _read(sheet.space, brief).figures} if false else set()
    return any(each.is_price and each.value not in told for each in false)


def _read(space: DealSpace, message: str) -> Statement:
    return statement(message, space.derive(own_currencies))


def _values(space: DealSpace, deal: Deal) -> dict[int, Fraction]:
    pairs = enumerate(zip(space.issues, space.indices(deal), strict=True))
    return {i: issue.value(index) for i, (issue, index) in pairs if isinstance(issue, Numeric)}


def _limits(sheet: Sheet, deal: Deal | None) -> list[_Limit]:
    """On the other terms of `deal`. A cost is where the score, and not the surplus, comes to 0."""
    if len(sheet.points) == 1:
        return list(_crossings(sheet, 0, {sheet.threshold, Fraction(0)}))
    return [] if deal is None else list(_crossings(sheet, deal, {sheet.threshold}))


def _crossings(sheet: Sheet, deal: Deal, scores: set[Fraction]) -> Iterator[_Limit]:
    for (i, issue), score in product(sheet.space.derive(price_issues).items(), scores):
        line = [(knot, total - score) for knot, total in _along(sheet, deal, i)]
        for (start, first), (end, last) in pairwise(line):
            if first * last <= 0 and first != last:
                price = issue.value(start + (end - start) * first / (first - last))
                yield _Limit(price, issue.step, last > first)


def _along(sheet: Sheet, deal: Deal, issue: int) -> list[tuple[Fraction | int, Fraction]]:
    """The total wherever it bends along one issue, with the deal's other terms held."""
    points, index = sheet.points[issue], sheet.space.indices(deal)[issue]
    if any(issue in each.scope for each in sheet.interactions):
        marks, stride = turning_points(sheet, issue).tolist(), sheet.space.strides[issue]
        return [(mark, sheet.total(deal + (mark - index) * stride)) for mark in marks]
    rest = sheet.total(deal) - points.at(index)
    return [(knot, rest + value) for knot, value in zip(points.knots, points.values, strict=True)]

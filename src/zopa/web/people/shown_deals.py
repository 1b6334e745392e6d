"""Deals and points, formatted for a participant's page."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import TypedDict

from zopa.document import show
from zopa.game import Deal, Issue, Listed, Sheet
from zopa.report.formats import points


class ShownDeal(TypedDict):
    """A deal's terms, and its worth to one party."""

    score: str
    gain: str  # the size of the surplus, without its sign
    sign: int
    reach: float  # the surplus scaled to between -1 and 1, for the meter
    terms: list[tuple[str, str]]  # each issue's name and term, in words
    values: list[str]  # the same terms, as the deal builder's controls hold them


def label(issue: Issue) -> str:
    return issue.name.replace("_", " ")


def amount(number: Fraction | float) -> str:
    """Formats points without rounding away a large score's cents, or a small loss."""
    value = float(number)
    text = points(value) if abs(value) < 100 else f"{value:,.2f}".rstrip("0").removesuffix(".")
    return text.replace("-", "\N{MINUS SIGN}", value < 0)


def term(issue: Issue, index: Fraction | int) -> str:
    if isinstance(issue, Listed):
        return issue.term(int(index))
    return " ".join(filter(None, (show(issue.value(index)), issue.unit)))


def shown_deal(sheet: Sheet, deal: Deal) -> ShownDeal:
    return sheet.derive(_cached_formatter)(deal)


def _cached_formatter(sheet: Sheet) -> Callable[[Deal], ShownDeal]:
    """Exact arithmetic is slow, and every scene repeats the offers so far."""
    return lru_cache(1024)(partial(_shown, sheet))


def _shown(sheet: Sheet, deal: Deal) -> ShownDeal:
    pairs = list(zip(sheet.space.issues, sheet.space.indices(deal), strict=True))
    score = sheet.score(deal)
    gain = score - sheet.threshold
    return {
        "score": amount(score),
        "gain": amount(abs(gain)),
        "sign": (gain > 0) - (gain < 0),
        "reach": max(-1.0, min(1.0, float(gain) / sheet.scale)),
        "terms": [(label(issue), term(issue, index)) for issue, index in pairs],
        "values": [
            str(index) if isinstance(issue, Listed) else show(issue.value(index))
            for issue, index in pairs
        ],
    }

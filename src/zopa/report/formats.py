"""Figures as the terminal and the pages both write them."""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

from zopa.calls import SpendTotals, dollars

UNDEFINED = "-"


def number(value: float | None, places: int = 2, sign: str = "") -> str:
    return UNDEFINED if value is None else f"{value:{sign}z,.{places}f}"


def thousandths(value: float | None) -> str:
    return number(value, 3)


def signed(value: float | None) -> str:
    return number(value, 3, "+")


def points(value: float | None) -> str:
    """As many digits as the figure deserves, whatever the game's units."""
    if value is None:
        return UNDEFINED
    return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"


def percent(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return "<1%" if 0 < value < 0.01 else ">99%" if 0.99 < value < 1 else f"{value:z.0%}"


def count(value: int | None) -> str:
    return "not counted" if value is None else f"{value:,}"


def span(ends: Sequence[float] | None) -> str:
    if ends is None:
        return UNDEFINED
    places = 3 if max(map(abs, ends)) < 10 else 1
    return f"{number(ends[0], places)} to {number(ends[1], places)}"


def spend(totals: SpendTotals) -> str:
    if totals["settled_usd"] is None:
        return f"unknown ({totals['unpriced_calls']:,} calls have no price)"
    held = totals["reserved_usd"]
    return dollars(totals["settled_usd"]) + (
        f", and {dollars(held)} unresolved" if Decimal(held or 0) else ""
    )


def score(value: object) -> str:
    """The entry of any metric: a figure, or one for each party."""
    if isinstance(value, dict):
        return ", ".join(f"{party} {score(each)}" for party, each in value.items())
    return points(value) if value is None or isinstance(value, int | float) else str(value)


def terms(deal: Mapping[str, object] | None) -> str:
    return "; ".join(f"{name} = {term}" for name, term in deal.items()) if deal else UNDEFINED


def round_ticks(low: float, high: float, most: int) -> list[float]:
    """From `low` or below to `high` or above, in steps of 1, 2 or 5 times a power of ten."""
    if high - low <= 1e-9 * max(1, abs(high)):
        low, high = low - 0.5 * bool(low), high + 0.5
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(unit * k for k in (1, 2, 5, 10, 20) if unit * k * most >= high - low)
    return [step * i for i in range(math.floor(low / step), math.ceil(high / step) + 1)]

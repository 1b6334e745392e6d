"""The pieces of every terminal view. All text passes through `line`, and stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from zopa.narration import printable

UNDEFINED = "-"


def line(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def note(text: str) -> Text:
    return line(text, "dim")


def table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)
) -> Table:
    """Columns are right-aligned but for those in `left`. A long cell folds, and is never cut."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, header in enumerate(headers):
        title = Text("\n".join(map(printable, header.split("\n"))))
        grid.add_column(title, justify="left" if column in left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else line(cell) for cell in row))
    return grid


def section(title: str, *parts: RenderableType | None) -> Group:
    return Group(Text(), line(title, "bold"), *(part for part in parts if part is not None))


def number(value: float | None, places: int = 2, sign: str = "") -> str:
    return UNDEFINED if value is None else f"{value:{sign}z,.{places}f}"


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


def uncertainty(found: Mapping[str, Any]) -> str:
    """Bounds are always named, so that they cannot pass for an interval."""
    return f"bounds {span(found['bounds'])}" if found["bounds"] else span(found["interval"])


def dollars(amount: str | None) -> str:
    if amount is None:
        return "unknown"
    value = Decimal(amount)
    return (
        f"${value:,.2f}" if value >= 1 or not value else f"${float(value):.{2 - value.adjusted()}f}"
    )


def spend(totals: Mapping[str, Any]) -> str:
    if totals["settled_usd"] is None:
        return f"unknown ({totals['unpriced_calls']:,} calls have no price)"
    held = totals["reserved_usd"]
    return dollars(totals["settled_usd"]) + (
        f", and {dollars(held)} unresolved" if Decimal(held) else ""
    )


def terms(deal: Mapping[str, object] | None) -> str:
    return "; ".join(f"{name} = {term}" for name, term in deal.items()) if deal else UNDEFINED


def whereabouts(result: Mapping[str, Any]) -> Group:
    page = result["report"]
    return Group(
        line(f"The run is saved in {result['run']}"),
        line(f"The report is {page}" if page else f"For the report: zopa view {result['run']}"),
    )


def as_text(view: RenderableType) -> str:
    buffer = io.StringIO()
    Console(file=buffer, width=80, color_system=None, force_jupyter=False).print(view)
    return "\n".join(each.rstrip() for each in buffer.getvalue().splitlines())

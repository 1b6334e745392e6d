"""A table as data, so that the page and the write-up cannot disagree."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from zopa.report.terminal.parts import UNDEFINED, span

_TONES = {"won": "good", "lost": "bad", "bias found": "bad", "reverse bias found": "bad"}


class Badge(NamedTuple):
    text: str
    tone: str = ""

    def __str__(self) -> str:
        return self.text


class Moment(NamedTuple):
    """A turn of the episode at a place in its collection."""

    place: int
    turn: int | None


class Moments(NamedTuple):
    moments: Sequence[Moment]


class Grid(NamedTuple):
    """Cells are text, a `Badge`, or `Moments` to link to. Columns in `left` hold words."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    left: Sequence[int] = (0,)
    note: str | None = None


def reading(result: str) -> Badge:
    return Badge(result, _TONES.get(result, ""))


def range_header(rows: Iterable[Mapping[str, Any]]) -> str:
    return "95% interval" + ", or bounds" * any(row["bounds"] for row in rows)


def uncertainty(found: Mapping[str, Any]) -> Badge | str:
    """Bounds are named and set apart, so that they cannot pass for an interval."""
    if found["bounds"]:
        return Badge(f"bounds {span(found['bounds'])}", "unknown")
    return span(found["interval"]) if found["interval"] else UNDEFINED

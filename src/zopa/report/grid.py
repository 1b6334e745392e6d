"""A table as data, so that the terminal, the page and the write-up cannot disagree."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypedDict

from zopa.report.formats import points, span

_TONES = {
    "beats it": "good",
    "loses to it": "bad",
    "bias found": "bad",
    "reverse bias found": "bad",
    "costs it": "bad",
    "better": "good",
    "worse": "bad",
}


class Badge(NamedTuple):
    text: str
    tone: str = ""

    def __str__(self) -> str:
        return self.text


class Moment(NamedTuple):
    """A turn of the episode at a place in its collection, and the seat of the agent in question."""

    place: int
    turn: int | None
    seat: int


class Moments(NamedTuple):
    moments: Sequence[Moment]


class Grid(NamedTuple):
    """Cells are text, a `Badge`, or `Moments` to link to. Columns in `left` hold words."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]
    left: Sequence[int] = (0,)
    note: str | None = None

    def with_reading_early(self) -> "Grid":
        """Moves the column that says in words what a row shows to where a phone has room for it."""
        late = [n for n in self.left if n > 2 and self.rows and isinstance(self.rows[0][n], Badge)]
        return self._columns(list(dict.fromkeys([0, *late, *range(len(self.headers))])))

    def without(self, *headers: str) -> "Grid":
        dropped = set(map(self.headers.index, headers))
        return self._columns([i for i in range(len(self.headers)) if i not in dropped])

    def _columns(self, kept: Sequence[int]) -> "Grid":
        return self._replace(
            headers=[self.headers[i] for i in kept],
            rows=[[row[i] for i in kept] for row in self.rows],
            left=[place for place, i in enumerate(kept) if i in self.left],
        )


class Uncertain(TypedDict):
    """Any figure that has an interval, or bounds where outcomes are missing."""

    estimate: float | None
    known_mean: float | None
    interval: list[float] | None
    bounds: list[float] | None


def badge(result: str) -> Badge:
    return Badge(result, _TONES.get(result, ""))


def range_header(rows: Iterable[Uncertain]) -> str:
    return "95% interval" + ", or bounds" * any(row["bounds"] for row in rows)


def uncertainty(found: Uncertain) -> Badge | str:
    return bounds_badge(found["bounds"]) if found["bounds"] else span(found["interval"])


def bounds_badge(bounds: Sequence[float]) -> Badge:
    """Bounds are named and set apart, so that they cannot pass for an interval."""
    return Badge(f"bounds {span(bounds)}", "unknown")


def mean_or_known(found: Uncertain, shown: Callable[[float | None], str] = points) -> str:
    """The estimate; or, labelled as such, the mean of the known outcomes."""
    is_partial = found["estimate"] is None and found["known_mean"] is not None
    return f"known: {shown(found['known_mean'])}" if is_partial else shown(found["known_mean"])

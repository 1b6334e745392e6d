"""Where each agent stands on a chart of cost against score."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from zopa.analysis.leaderboard import Leaderboard, LeaderboardRow
from zopa.report.formats import round_ticks

_HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 360, 52, 30, 26, 44
_LABEL_GAP = 13


class Tick(NamedTuple):
    at: float
    text: str


class Dot(NamedTuple):
    """`y` is None where there are only bounds. `place` is its row of the ranking, from 1."""

    place: int
    row: LeaderboardRow
    x: float
    y: float | None
    reach: tuple[float, float] | None
    label_y: float


class Chart(NamedTuple):
    width: int
    height: int
    left: int
    right: int
    top: int
    bottom: int
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    dots: list[Dot]


def cost_chart(board: Leaderboard, width: int) -> Chart | None:
    """An agent whose cost or score is unknown is left off."""
    rows = {
        place: row
        for place, row in enumerate(board["ranking"], 1)
        if row["cost"]["usd"] is not None and _ends(row)
    }
    if not rows:
        return None
    costs = {place: float(row["cost"]["usd"] or 0) for place, row in rows.items()}
    across = (
        round_ticks(0, max(costs.values()), max(2, width // 150)) if any(costs.values()) else [0.0]
    )
    ends = [end for row in rows.values() for end in _ends(row)]
    up = round_ticks(min(ends), max(ends), 5)
    right, bottom = width - _RIGHT, _HEIGHT - _BOTTOM

    def x(cost: float) -> float:
        start = _LEFT + 18
        return round(start + (right - start) * cost / (across[-1] or 1), 1)

    def y(score: float) -> float:
        return round(bottom - (bottom - _TOP) * (score - up[0]) / (up[-1] - up[0]), 1)

    dots: list[Dot] = []
    for place in sorted(rows, key=lambda place: -_middle(rows[place])):
        row, at = rows[place], x(costs[place])
        span, score = row["bounds"] or row["interval"], row["estimate"]
        reach = (y(span[0]), y(span[1])) if span else None
        middle = y(_middle(row))
        near = [dot.label_y + _LABEL_GAP for dot in dots if abs(dot.x - at) < width / 4]
        label_y = max([middle, *near])
        dots.append(Dot(place, row, at, None if score is None else middle, reach, label_y))
    height = max(_HEIGHT, math.ceil(max(dot.label_y for dot in dots)) + _LABEL_GAP)
    x_ticks = [Tick(x(cost), f"${cost:.10f}".rstrip("0").rstrip(".")) for cost in across]
    y_ticks = [Tick(y(score), f"{score:z.6g}") for score in up]
    return Chart(width, height, _LEFT, right, _TOP, bottom, x_ticks, y_ticks, dots)


def _ends(row: LeaderboardRow) -> Sequence[float]:
    alone = [] if row["estimate"] is None else [row["estimate"]]
    return row["bounds"] or row["interval"] or alone


def _middle(row: LeaderboardRow) -> float:
    return fmean(_ends(row)) if row["estimate"] is None else row["estimate"]

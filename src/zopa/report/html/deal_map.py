"""The deals that a map draws.

A deal travels to the page as `[standing, its index on each issue, each party's surplus]`.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from zopa.document import show
from zopa.game import Deal, Floats, Game, Issue, Listed
from zopa.theory import geometry
from zopa.theory.surpluses import closable, surpluses_of, tolerances

DOMINATED, BLOCKED, CLOSABLE = range(3)
"""A deal's standing: off the frontier, or on it and unable or able to close."""

_ALL_UP_TO = 1_500
_MOST_FRONTIER = 600
_SAMPLE = 800


EncodedDeal = tuple[int, Sequence[int], list[float]]


class ListedIssue(TypedDict):
    name: str
    options: Sequence[str]


class NumericIssue(TypedDict):
    name: str
    low: float
    step: float
    places: int
    unit: str | None


class Backdrop(TypedDict):
    issues: list[ListedIssue | NumericIssue]
    scale: list[float]
    thresholds: list[float]
    deals: list[EncodedDeal]


class Nearest(NamedTuple):
    """A deal, and how far from the agreement it lies in the chart's two dimensions."""

    deal: Deal
    distance: float


def position(game: Game, x: Floats) -> Floats:
    """Across and up, in scaled surplus. The minimum is not clipped, so losses stay apart."""
    scaled = x / geometry(game).scale
    if len(game.parties) == 2:
        return scaled
    return np.stack([np.maximum(scaled, 0).mean(axis=-1), scaled.min(axis=-1)], axis=-1)


def thinned_frontier(game: Game, most: int) -> NDArray[np.intp]:
    """Rows of the frontier from left to right, evenly spread, both ends included."""
    order = np.argsort(position(game, geometry(game).frontier.x)[:, 0], kind="stable")
    picks = np.linspace(0, len(order) - 1, min(most, len(order))).round().astype(int)
    return np.asarray(order[picks])


class DealMap:
    """What every episode of one game shares."""

    def __init__(self, game: Game) -> None:
        self._game, self._solved = game, geometry(game)
        self._tolerance = tolerances(game.sheets)

    @cached_property
    def backdrop(self) -> Backdrop:
        game = self._game
        return {
            "issues": [_issue(issue) for issue in game.space.issues],
            "scale": self._solved.scale.tolist(),
            "thresholds": [float(sheet.threshold) for sheet in game.sheets],
            "deals": self.encode(self._drawn),
        }

    @cached_property
    def coverage(self) -> str:
        space, frontier = self._game.space, len(self._solved.frontier)
        deals = f"{space.legal_size:,}" if space.legal_size else "the"
        deals += " legal deals" if space.forbidden else " deals"
        if space.size <= _ALL_UP_TO:
            return f"All {deals} are drawn."
        whole = self._solved.is_exact and frontier <= _MOST_FRONTIER
        part = "" if whole else f"{min(frontier, _MOST_FRONTIER):,} points along "
        sample = len(self._sample)
        return f"Of {deals}, it draws {part}the frontier and a random sample of {sample}."

    def encode(self, deals: Sequence[Deal]) -> list[EncodedDeal]:
        game = self._game
        if not deals:
            return []
        indices = [game.space.indices(deal) for deal in deals]
        x = surpluses_of(game.sheets, deals)
        x[np.abs(x) <= self._tolerance] = 0
        standing = self._on_frontier(x) * np.where(closable(game, x), CLOSABLE, BLOCKED)
        rounded = x.round(6 - math.floor(math.log10(self._solved.scale.min())))
        return list(zip(standing.tolist(), indices, rounded.tolist(), strict=True))

    def nearest(self, x: Floats, among: Sequence[Deal] | None = None) -> Nearest:
        """The deal that is closest to `x` on the chart, by default among the frontier's."""
        frontier = self._solved.frontier
        others = frontier.x if among is None else np.array([*map(self._solved.surpluses, among)])
        gaps = np.linalg.norm(position(self._game, others) - position(self._game, x), axis=1)
        row = int(gaps.argmin())
        return Nearest(int(frontier.deals[row]) if among is None else among[row], float(gaps[row]))

    @property
    def _drawn(self) -> Sequence[Deal]:
        space = self._game.space
        if space.size <= _ALL_UP_TO:
            return list(filter(space.allows, range(space.size)))
        rows = thinned_frontier(self._game, _MOST_FRONTIER)
        return sorted(self._sample.union(self._solved.frontier.deals[rows].tolist()))

    @cached_property
    def _sample(self) -> set[Deal]:
        """A random sample of legal deals, which may be short if few are legal."""
        space, rng = self._game.space, Random(0)
        sample: set[Deal] = set()
        for _ in range(10 * _SAMPLE):
            if len(sample) < _SAMPLE and space.allows(deal := rng.randrange(space.size)):
                sample.add(deal)
        return sample

    def _on_frontier(self, x: Floats) -> NDArray[np.bool_]:
        if self._solved.is_exact:
            return np.array([key in self._frontier_keys for key in self._keys(x)])
        return np.array([not self._dominated(row) for row in x])

    def _dominated(self, x: Floats) -> bool:
        gains = self._solved.frontier.x - x
        no_worse = gains[(gains >= -self._tolerance).all(axis=1)]
        return bool((no_worse > self._tolerance).any())

    @cached_property
    def _frontier_keys(self) -> set[tuple[float, ...]]:
        return set(self._keys(self._solved.frontier.x))

    def _keys(self, x: Floats) -> list[tuple[float, ...]]:
        """Rounds surpluses to a grid whose step is irrational, so that none lies on a boundary."""
        return list(map(tuple, np.rint(x / (self._tolerance * 1000 * math.pi)).tolist()))


def _issue(issue: Issue) -> ListedIssue | NumericIssue:
    if isinstance(issue, Listed):
        return {"name": issue.name, "options": issue.options}
    places = max(len(show(each).partition(".")[2]) for each in (issue.low, issue.step))
    return {
        "name": issue.name,
        "low": float(issue.low),
        "step": float(issue.step),
        "places": min(places, 20),
        "unit": issue.unit,
    }

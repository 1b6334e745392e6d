"""Sheets that another party might hold. The dice are fixed, so guesses never vary between runs.

A guess scores deals from 0 to 1. Its *gain* from a deal is its surplus over its best surplus.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from zopa.game import Points

Singles = NDArray[np.float32]
Indices = NDArray[np.intp]

_DISTINCT_OPTIONS = 64  # an issue with more options uses the same random points over again


class Shape(IntEnum):
    """How a guess's points run over an issue. The first two are relative to one's own."""

    OPPOSED = 0
    ALIGNED = 1
    RISING = 2
    FALLING = 3
    PEAKED = 4
    SHUFFLED = 5


class Guesses:
    """`shapes` and `stakes` have a row for each issue and a column for each guess."""

    def __init__(
        self,
        dice: np.random.Generator,
        sizes: Sequence[int],
        shapes: Indices,
        stakes: NDArray[np.float64],
        own: Sequence[Points] = (),
    ) -> None:
        self.count: int = shapes.shape[1]
        self._sizes, self._shapes, self._own = sizes, shapes, own
        self._stakes = (stakes / stakes.sum(axis=0)).astype(np.float32)
        self._peaks = dice.random(shapes.shape, dtype=np.float32)
        lengths = sorted({min(size, _DISTINCT_OPTIONS) for size in sizes})
        self._rankings = {length: _rankings(dice, length, self.count) for length in lengths}

    def scores(self, deals: Indices) -> Singles:
        """A row for each deal, which is given as a row of indices, and a column for each guess."""
        total = np.zeros((len(deals), self.count), dtype=np.float32)
        for issue, column in enumerate(deals.T):
            values, where = np.unique(column, return_inverse=True)
            total += self.points(issue, values)[where]
        return total

    def points(self, issue: int, indices: Indices) -> Singles:
        """A row for each index, and a column for each guess."""
        shapes, size = self._shapes[issue], self._sizes[issue]
        position = (indices / max(size - 1, 1)).astype(np.float32)
        own = _from_0_to_1(self._own[issue], indices) if self._own else position
        plain = np.column_stack([1 - own, own, position, 1 - position])
        values = plain[:, np.minimum(shapes, Shape.FALLING)]
        if (peaked := shapes == Shape.PEAKED).any():
            peaks = self._peaks[issue, peaked]
            values[:, peaked] = 1 - abs(position[:, None] - peaks) / np.maximum(peaks, 1 - peaks)
        if (shuffled := shapes == Shape.SHUFFLED).any():
            rankings = self._rankings[min(size, _DISTINCT_OPTIONS)]
            # Issues of one size share a store of rankings, each starting at its own place.
            columns = np.flatnonzero(shuffled) - issue
            values[:, shuffled] = rankings[indices % len(rankings)][:, columns]
        return np.asarray(values * self._stakes[issue])


def draw_shapes(dice: np.random.Generator, chances: dict[Shape, float], count: int) -> Indices:
    odds = np.array(list(chances.values()))
    return dice.choice(np.array(list(chances), dtype=np.intp), count, p=odds / odds.sum())


def gains_from(scores: Singles, thresholds: Singles) -> Singles:
    return (scores - thresholds) / (1 - thresholds)


def level(gains: Singles, levels: int) -> Indices:
    """Gains in whole steps up to `levels`. Level 0 is for the deals that do not clear."""
    steps = (gains * np.float32(levels) + 1).astype(np.intp)
    return np.clip(steps, 0, levels, out=steps)


def histogram(gains: Singles, levels: int) -> Singles:
    """How many deals are on each level (a row) for each guess (a column)."""
    count = gains.shape[1]
    cells = level(gains, levels) * count + np.arange(count)
    deals = np.bincount(cells.ravel(), minlength=(levels + 1) * count)
    return deals.reshape(levels + 1, count).astype(np.float32)


def resample(weights: Singles, draws: int) -> tuple[Indices, Singles]:
    """A few weighted places that stand for all of `weights`, by systematic resampling."""
    running = np.cumsum(weights, dtype=float)
    places, hits = np.unique(running.searchsorted(_marks(draws) * running[-1]), return_counts=True)
    return places, (hits / draws).astype(np.float32)


def weighted(weights: Singles, rows: NDArray[np.float32] | NDArray[np.bool_]) -> Singles:
    """`weights @ rows` without BLAS, whose threads burn CPU time and change the rounding."""
    return np.asarray(np.einsum("i,ij->j", weights, rows.astype(np.float32, copy=False)))


@cache
def _marks(draws: int) -> NDArray[np.float64]:
    return (np.arange(draws) + 0.5) / draws


def _rankings(dice: np.random.Generator, length: int, count: int) -> Singles:
    ranks = dice.random((length, count)).argsort(axis=0)
    return (ranks / max(length - 1, 1)).astype(np.float32)


def _from_0_to_1(points: Points, indices: Indices) -> Singles:
    low, high = extremes(points)
    return ((points.floats(indices) - low) / (high - low or 1)).astype(np.float32)


def extremes(points: Points) -> tuple[float, float]:
    values = points.floats(points.corners)
    return float(values.min()), float(values.max())

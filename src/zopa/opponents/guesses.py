"""Sheets that another party might hold. The seeds are fixed, so guesses never vary between runs.

A guess scores deals from 0 to 1. Its *gain* from a deal is its surplus over its best surplus.
Its *threshold* is its reservation value: the score below which it prefers no deal.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, DealSpace, Floats, Indices, Points, Sheet
from zopa.opponents.shortlist import shortlist

Floats32 = NDArray[np.float32]

_RUNNER_UP = 0.8  # the most that another option is worth beside the favourite
_DISTINCT_OPTIONS = 64  # an issue with more options uses the same random points over again
_KEPT_OPTIONS, _KEPT_DEALS = 32, 256


class Slope(IntEnum):
    """How a guess's points run over an issue. The first two are relative to one's own."""

    OPPOSED = 0
    ALIGNED = 1
    RISING = 2
    FALLING = 3
    PEAKED = 4
    SHUFFLED = 5
    FAVOURITE = 6  # shuffled, but with a given option on top


class Guesses:
    """`slopes` and `issue_weights` have a row for each issue and a column for each guess.

    `own` are one's own points and `favourite` a deal's indices, for the slopes that refer to them.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        sizes: Sequence[int],
        slopes: Indices,
        issue_weights: Floats,
        own: Sequence[Points] = (),
        favourite: Sequence[int] = (),
    ) -> None:
        self.count: int = slopes.shape[1]
        self._sizes, self._own, self._favourite = sizes, own, favourite
        shares = (issue_weights / issue_weights.sum(axis=0)).astype(np.float32)
        # On each issue, a guess has its weight under its own slope, and 0 under the others.
        self._weights = [
            {slope: share * (row == slope) for slope in Slope if (row == slope).any()}
            for row, share in zip(slopes, shares, strict=True)
        ]
        lengths = [min(size, _DISTINCT_OPTIONS) for size in sizes]
        # Issues of one size share a store of random rankings, each starting at its own column.
        draws = {n: rng.random((n, self.count + len(sizes))) for n in sorted(set(lengths))}
        self._rankings = {
            n: (draws[n].argsort(axis=0) / max(n - 1, 1)).astype(np.float32)
            for n in {n for n, row in zip(lengths, slopes, strict=True) if row.max() > Slope.PEAKED}
        }
        self._peaks = rng.random((len(sizes), self.count)).astype(np.float32)
        self._points = lru_cache(maxsize=_KEPT_OPTIONS * len(sizes))(self._weighted_points)

    def scores(self, rows: Indices) -> Floats32:
        """A row for each deal, and a column for each guess."""
        total = np.zeros((len(rows), self.count), dtype=np.float32)
        for issue, column in enumerate(rows.T):
            for place in np.argsort(column).tolist():
                total[place] += self._points(issue, int(column[place]))
        return total

    def gains_by_deal(self, space: DealSpace, thresholds: Floats32) -> Callable[[Deal], Floats32]:
        """A function that gives each guess's gain from any one deal."""

        @lru_cache(maxsize=_KEPT_DEALS)
        def gains_of(deal: Deal) -> Floats32:
            points = (self._points(*term) for term in enumerate(space.indices(deal)))
            return gains_from(sum(points, np.zeros_like(thresholds)), thresholds)

        return gains_of

    def trade_offs(
        self, rng: np.random.Generator, sheet: Sheet, guesses: int, each: int
    ) -> Indices:
        """For each of the first few guesses, some deals that suit both it and one's own sheet."""
        lists = (shortlist(sheet, partial(self._by_issue, k), rng) for k in range(guesses))
        return np.unique(np.vstack([deals.thinned(each) for deals in lists]), axis=0)

    def _by_issue(self, guess: int, rows: Indices) -> Floats:
        return np.array([[self._points(*term)[guess] for term in enumerate(row)] for row in rows])

    def _weighted_points(self, issue: int, index: int) -> Floats32:
        """What one option of an issue is worth to each guess."""
        total = np.zeros(self.count, dtype=np.float32)
        for slope, weights in self._weights[issue].items():
            total += self._value(slope, issue, index) * weights
        return total

    def _value(self, slope: Slope, issue: int, index: int) -> Floats32 | np.float32:
        """What one value of an issue is worth, from 0 to 1, to the guesses with this slope."""
        size = self._sizes[issue]
        if slope == Slope.FAVOURITE and index == self._favourite[issue]:
            return np.float32(1)
        if slope >= Slope.SHUFFLED:
            store = self._rankings[min(size, _DISTINCT_OPTIONS)]
            ranks: Floats32 = store[index % len(store), issue : issue + self.count]
            return ranks if slope == Slope.SHUFFLED else ranks * np.float32(_RUNNER_UP * (size > 2))
        along = np.float32(index / max(size - 1, 1))
        if slope <= Slope.ALIGNED:
            low, high = extremes(self._own[issue])
            along = np.float32((self._own[issue].floats(index) - low) / (high - low or 1))
        if slope == Slope.PEAKED:
            peaks = self._peaks[issue]
            return np.asarray(1 - abs(along - peaks) / np.maximum(peaks, 1 - peaks))
        return 1 - along if slope in (Slope.OPPOSED, Slope.FALLING) else along


def draw_slopes(rng: np.random.Generator, chances: dict[Slope, float], count: int) -> Indices:
    odds = np.array(list(chances.values()))
    return rng.choice(np.array(list(chances), dtype=np.int64), count, p=odds / odds.sum())


def gains_from(scores: Floats32, thresholds: Floats32) -> Floats32:
    return (scores - thresholds) / (1 - thresholds)


def level(gains: Floats32, levels: int) -> NDArray[np.int32]:
    """Gains in whole steps up to `levels`. Level 0 is for the deals that do not clear."""
    return (gains * np.float32(levels) + 1).clip(0, levels).astype(np.int32)


def histogram(gains: Floats32, levels: int) -> Floats32:
    """How many deals are on each level (a row) for each guess (a column)."""
    count = gains.shape[1]
    cells = level(gains, levels) * count + np.arange(count, dtype=np.int32)
    found = np.bincount(cells.ravel(), minlength=(levels + 1) * count)
    return found.reshape(levels + 1, count).astype(np.float32)


def resample(weights: Floats32, draws: int) -> tuple[Indices, Indices]:
    """The rows and columns of cells drawn in proportion to `weights`, by systematic resampling."""
    running = weights.sum(axis=0, dtype=np.float32).astype(float).cumsum()
    marks = (np.arange(draws) + 0.5) * (running[-1] / draws)
    columns = running.searchsorted(marks)
    rows = (weights.take(columns, axis=1).cumsum(axis=0) < running[columns] - marks).sum(axis=0)
    return np.minimum(rows, len(weights) - 1), columns


def weighted(weights: Floats32, rows: NDArray[np.float32] | NDArray[np.bool_]) -> Floats32:
    """`weights @ rows` without BLAS, whose threads burn CPU time and change the rounding."""
    return np.asarray(np.einsum("i,ij->j", weights, rows.astype(np.float32, copy=False)))


def extremes(points: Points) -> tuple[float, float]:
    values = points.floats(points.corners)
    return float(values.min()), float(values.max())

"""Sheets that another party might hold. The seeds are fixed, so guesses never vary between runs.

A guess scores deals from 0 to 1. Its *gain* from a deal is its surplus over its best surplus.
Its *threshold* is its reservation value: the score below which it prefers no deal.
"""

from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, DealSpace, Points

Floats32 = NDArray[np.float32]
Indices = NDArray[np.intp]

_RUNNER_UP = 0.8  # the most that another option is worth beside an anchored one
_KEPT_OPTIONS, _KEPT_OPTIONS_EACH = 256, 32  # of all the issues together, and of any one at least
_COUNTED_AT_ONCE = 256  # guesses, whose levels then fit a processor's cache
_DISTINCT_OPTIONS = 64  # an issue with more options uses the same random points over again
_UNRANKED = np.empty((0, 0), dtype=np.float32)


class Shape(IntEnum):
    """How a guess's points run over an issue. The first two are relative to one's own."""

    OPPOSED = 0
    ALIGNED = 1
    RISING = 2
    FALLING = 3
    PEAKED = 4
    SHUFFLED = 5
    ANCHORED = 6  # shuffled, but with a given option on top


class Irregularities(NamedTuple):
    """What the irregular shapes are made from. The arrays have a column for each guess."""

    peaks: Floats32
    rankings: Floats32
    anchor: int


class IssueScores:
    """Every guess's points on one issue. `own` are one's own, if any shape is relative to them."""

    def __init__(
        self,
        size: int,
        shapes: Indices,
        issue_weights: Floats32,
        irregular: Irregularities,
        own: Points | None,
        kept: int,
    ) -> None:
        self._size, self._irregular, self._own, self._kept = size, irregular, own, kept
        self._extremes = extremes(own) if own else (0.0, 1.0)
        # A guess has its weight under its own shape, and 0 under the others.
        by_shape = ((shape, issue_weights * (shapes == shape)) for shape in Shape)
        self._issue_weights = {shape: weights for shape, weights in by_shape if weights.any()}
        self._known: dict[int, Floats32] = {}

    def of(self, index: int) -> Floats32:
        """For each guess."""
        found = self._known.get(index)
        return self.table(np.array([index]))[0] if found is None else found

    def table(self, indices: Indices) -> Floats32:
        """`at`, kept if there is room, since many deals share each option of a short issue."""
        rows = self.at(indices)
        if len(self._known) + len(indices) <= self._kept:
            self._known.update(zip(indices.tolist(), rows, strict=True))
        return rows

    def at(self, indices: Indices, first: int | None = None) -> Floats32:
        """A row for each index, and a column for each guess, or for the `first` so many."""
        total = np.zeros((len(indices), len(self._irregular.peaks[:first])), dtype=np.float32)
        for shape, issue_weights in self._issue_weights.items():
            total += self._values(shape, indices[:, None], first) * issue_weights[:first]
        return total

    def _values(self, shape: Shape, indices: Indices, first: int | None) -> Floats32:
        """From 0 to 1, for a column of indices."""
        peaks, rankings, anchor = self._irregular
        if shape >= Shape.SHUFFLED:
            ranks = rankings[indices[:, 0] % len(rankings), :first]
            if shape == Shape.SHUFFLED:
                return ranks
            runner_up = np.float32(_RUNNER_UP if self._size > 2 else 0)
            return np.where(indices == anchor, np.float32(1), runner_up * ranks)
        along = indices / max(self._size - 1, 1)
        if self._own and shape <= Shape.ALIGNED:
            low, high = self._extremes
            along = (self._own.floats(indices) - low) / (high - low or 1)
        values = along.astype(np.float32)
        if shape == Shape.PEAKED:
            peaks = peaks[:first]
            return np.asarray(1 - abs(values - peaks) / np.maximum(peaks, 1 - peaks))
        return 1 - values if shape in (Shape.OPPOSED, Shape.FALLING) else values


class Guesses:
    """`shapes` and `issue_weights` have a row for each issue and a column for each guess."""

    def __init__(
        self,
        rng: np.random.Generator,
        sizes: Sequence[int],
        shapes: Indices,
        issue_weights: NDArray[np.float64],
        own: Sequence[Points] = (),
        anchor: Sequence[int] = (),
    ) -> None:
        self.count: int = shapes.shape[1]
        shares = (issue_weights / issue_weights.sum(axis=0)).astype(np.float32)
        lengths = [min(size, _DISTINCT_OPTIONS) for size in sizes]
        # Issues of one size share a store of rankings, each starting at its own column.
        draws = {n: rng.random((n, self.count + len(sizes))) for n in sorted(set(lengths))}
        shuffled = set(compress(lengths, shapes.max(axis=1) >= Shape.SHUFFLED))
        stores = {n: _rankings(draws[n]) if n in shuffled else _UNRANKED for n in draws}
        kept = max(_KEPT_OPTIONS // len(sizes), _KEPT_OPTIONS_EACH)
        self.issues: list[IssueScores] = []
        for i, size in enumerate(sizes):
            peaks = np.asarray(rng.random(self.count), dtype=np.float32)
            rankings = stores[lengths[i]][:, i : i + self.count]
            irregular = Irregularities(peaks, rankings, anchor[i] if anchor else 0)
            self.issues.append(
                IssueScores(size, shapes[i], shares[i], irregular, own[i] if own else None, kept)
            )

    def scores(self, deals: Indices) -> Floats32:
        """A row for each deal, which is given as a row of indices, and a column for each guess."""
        total = np.zeros((len(deals), self.count), dtype=np.float32)
        for scores, column in zip(self.issues, deals.T, strict=True):
            values, where = np.unique(column, return_inverse=True)
            table = scores.table(values)
            for row, place in zip(total, where.tolist(), strict=True):  # `table[where]` is large
                row += table[place]
        return total

    def score(self, deal: Sequence[int]) -> Floats32:
        total = np.zeros(self.count, dtype=np.float32)
        for scores, index in zip(self.issues, deal, strict=True):
            total += scores.of(index)
        return total


def draw_shapes(rng: np.random.Generator, chances: dict[Shape, float], count: int) -> Indices:
    odds = np.array(list(chances.values()))
    return rng.choice(np.array(list(chances), dtype=np.intp), count, p=odds / odds.sum())


def gains_by_deal(
    guesses: Guesses, space: DealSpace, thresholds: Floats32, kept: int
) -> Callable[[Deal], Floats32]:
    """Each guess's gain from any one deal, remembered for the `kept` latest deals."""

    @lru_cache(maxsize=kept)
    def gains_of(deal: Deal) -> Floats32:
        return gains_from(guesses.score(space.indices(deal)), thresholds)

    return gains_of


def gains_from(scores: Floats32, thresholds: Floats32) -> Floats32:
    """It turns `scores` into them in place, as a table of all deals is large."""
    scores -= thresholds
    scores /= 1 - thresholds
    return scores


def level(gains: Floats32, levels: int) -> NDArray[np.int32]:
    """Gains in whole steps up to `levels`. Level 0 is for the deals that do not clear."""
    steps = gains * np.float32(levels)
    steps += 1
    return steps.clip(0, levels, out=steps).astype(np.int32)


def histogram(gains: Floats32, levels: int) -> Floats32:
    """How many deals are on each level (a row) for each guess (a column)."""
    deals = np.empty((levels + 1, gains.shape[1]), dtype=np.float32)
    for start in range(0, gains.shape[1], _COUNTED_AT_ONCE):
        cells = level(gains[:, start : start + _COUNTED_AT_ONCE], levels)
        count = cells.shape[1]
        cells *= count
        cells += np.arange(count, dtype=np.int32)
        found = np.bincount(cells.ravel(), minlength=(levels + 1) * count)
        deals[:, start : start + count] = found.reshape(levels + 1, count)
    return deals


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


def _rankings(draws: NDArray[np.float64]) -> Floats32:
    """In each column, a random order of the options, from 0 to 1."""
    return (draws.argsort(axis=0) / max(len(draws) - 1, 1)).astype(np.float32)


def extremes(points: Points) -> tuple[float, float]:
    values = points.floats(points.corners)
    return float(values.min()), float(values.max())

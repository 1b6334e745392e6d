"""Which points no other point dominates, for many points of many parties.

The points are taken as rivals in batches, the greatest sums first, since those remove the most. A
batch is split into a k-d tree, down which each point goes only where a better one could lie. In a
leaf, a bit stands for each rival, so that a point meets 64 of them in one step.
"""

import moocore
import numpy as np
from numpy.typing import NDArray

RowNumbers = NDArray[np.intp]
Ranks = NDArray[np.int32]

_LEVELS = 256
_FIRST_BATCH, _GROWTH = 1_024, 8
_WIDTHS = (4, 8, 16, 32, 64)  # in words of 64 rivals
_LEAF = 64 * _WIDTHS[-1]
_CHUNK = 65_536  # the words that are worked on at once, which fit a processor's cache


def undominated(ranks: Ranks) -> NDArray[np.bool_]:
    """`ranks` has a row for each point, no two alike, in whole numbers from 0."""
    if ranks.shape[1] <= 3 or len(ranks) < _FIRST_BATCH:
        return np.asarray(moocore.is_nondominated(-ranks, keep_weakly=True))
    return _Sieve(ranks).standing


class _Sieve:
    """Coarse `levels` rule nearly every pair out, and the ranks decide the rest."""

    def __init__(self, ranks: Ranks) -> None:
        self._ranks = np.ascontiguousarray(ranks)
        self._levels = np.empty(ranks.shape, dtype=np.uint8)
        np.multiply(ranks, _LEVELS / (ranks.max(axis=0) + 1), out=self._levels, casting="unsafe")
        self._columns = np.ascontiguousarray(self._levels.T)
        self._sums = self._columns.sum(axis=0, dtype=np.int16)
        self.standing = np.ones(len(ranks), dtype=bool)
        waiting, batch = np.argsort(-self._sums, kind="stable"), _FIRST_BATCH
        while len(waiting):
            rivals, waiting = waiting[:batch], waiting[batch:]
            points = np.flatnonzero(self.standing & (self._sums <= self._sums[rivals[0]]))
            self._descend(rivals, points, self._sums[points], np.zeros_like(self._levels[0]))
            waiting, batch = waiting[self.standing[waiting]], batch * _GROWTH

    def _descend(
        self,
        rivals: RowNumbers,
        points: RowNumbers,
        needed: NDArray[np.int16],
        floor: NDArray[np.uint8],
    ) -> None:
        """No rival is below `floor`, so one that beats a point has at least the sum `needed`."""
        if len(rivals) <= _LEAF or not len(points):
            self._compare(rivals, points[self.standing.take(points)])
            return
        # The best cut is the one that lifts the most points above the lower half.
        middle = np.median(self._sample(rivals), axis=0)
        party = (self._sample(points) > middle).sum(axis=0).argmax()
        column = self._columns[party]
        half = -(-len(rivals) // _LEAF) // 2 * _LEAF  # in whole leaves
        low, high = np.split(rivals[np.argsort(column[rivals], kind="stable")], [half])
        own, raised = column.take(points), floor.copy()
        cut = raised[party] = column[high[0]]
        more = needed + (cut - np.minimum(np.maximum(own, floor[party]), cut))
        rows = np.flatnonzero(more <= self._sums[high].max())
        self._descend(high, points.take(rows), more.take(rows), raised)
        rows = np.flatnonzero((own <= column[low[-1]]) & (needed <= self._sums[low].max()))
        self._descend(low, points.take(rows), needed.take(rows), floor)

    def _sample(self, rows: RowNumbers) -> NDArray[np.uint8]:
        return np.asarray(self._levels[rows[:: len(rows) // 256 + 1]])

    def _compare(self, rivals: RowNumbers, points: RowNumbers) -> None:
        """A rival that beats a point rises at least as far above any given levels. Few rise far
        above those that are `high` for the leaf, so most points need meet only its first words.
        """
        if not len(points):
            return
        theirs = self._levels.take(rivals, axis=0)
        own = np.ascontiguousarray(self._levels.take(points, axis=0).T)
        high = np.quantile(theirs[::16], 0.85, axis=0, method="lower")[:, None]
        heights, needed = (np.maximum(x, high).sum(0, dtype=np.int16) for x in (theirs.T, own))
        order = np.argsort(-heights, kind="stable")
        rivals, heights, reaching = rivals[order], heights[order], _reaching(theirs[order])
        most = heights[0]
        for words in _WIDTHS:
            least = heights[64 * words] if 64 * words < len(heights) else -1
            if len(rows := np.flatnonzero((needed > least) & (needed <= most))):
                tables = np.ascontiguousarray(reaching[:, :, :words])
                self._meet(rivals, tables, points.take(rows), own.take(rows, axis=1))
            most = least

    def _meet(
        self,
        rivals: RowNumbers,
        tables: NDArray[np.uint64],
        points: RowNumbers,
        own: NDArray[np.uint8],
    ) -> None:
        found, chunk = [], _CHUNK // tables.shape[2]
        for start in range(0, len(points), chunk):
            first, *rest = own[:, start : start + chunk].astype(np.intp)
            bits = tables[0].take(first, axis=0)
            for table, levels in zip(tables[1:], rest, strict=True):
                bits &= table.take(levels, axis=0)
            cells = np.flatnonzero(bits != 0)
            row, word = np.divmod(cells, bits.shape[1])
            found.append((points[start + row], word, bits.ravel()[cells]))
        points, word, bits = map(np.concatenate, zip(*found, strict=True))
        while len(points):
            # One suspect for each point at a time, since the first is usually enough.
            rows = np.flatnonzero(np.diff(points, prepend=-1))
            point, suspects = points[rows], bits[rows]
            bits[rows] = left = suspects & (suspects - 1)
            rival = rivals[word[rows] * 64 + np.bitwise_count((suspects ^ left) - 1)]
            as_good = self._ranks.take(rival, axis=0) >= self._ranks.take(point, axis=0)
            self.standing[point[as_good.all(axis=1) & (rival != point)]] = False
            open_ = np.flatnonzero((bits != 0) & self.standing.take(points))
            points, word, bits = points[open_], word[open_], bits[open_]


def _reaching(levels: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """By party and level, a bit for each of these points that reaches that level."""
    count, parties = levels.shape
    word, bit = np.divmod(np.arange(count, dtype=np.uint64)[:, None], 64)
    at = np.zeros((parties, _LEVELS, -(-count // 64)), dtype=np.uint64)
    cells = (np.arange(parties) * _LEVELS + levels) * at.shape[2] + word.astype(np.intp)
    np.add.at(at.reshape(-1), cells.ravel(), np.repeat(1 << bit, parties))
    np.bitwise_or.accumulate(at[:, ::-1], axis=1, out=at[:, ::-1])
    return at

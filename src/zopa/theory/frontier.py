"""The Pareto frontier, built a group of issues at a time.

Scores add up over groups, so a partial deal that is dominated can never be completed to one that
is not. Dropping those after each group keeps the work near the size of the frontier.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from zopa.errors import TooLarge
from zopa.game import Deal, Game, Indices
from zopa.game.tables import Surpluses, Tables, grid
from zopa.progress import Progress, report
from zopa.theory.dominance import Ranks, undominated
from zopa.theory.surpluses import every_sum, surpluses_of

_FEW = 2_000
_LEAST_TO_FORECAST = 5_000  # a smaller partial frontier does not show how the rest will grow


@dataclass(frozen=True, slots=True)
class Frontier:
    """A row for each distinct undominated point, in the order of `deals`.

    `ties` is how many deals lie at the point, and `deals` is the lowest-numbered of them; but
    unless `is_counted`, those are only the deals that were met on the way.
    """

    deals: NDArray[Any]
    x: Surpluses
    ties: NDArray[Any]
    is_counted: bool = True

    def __len__(self) -> int:
        return len(self.deals)

    def __getitem__(self, rows: NDArray[Any]) -> "Frontier":
        return Frontier(self.deals[rows], self.x[rows], self.ties[rows], self.is_counted)


class Builder:
    """Adds issues to partial frontiers, and gives up after comparing `work` points.

    Until `finish`, surpluses are in the units of `tables`, and are not capped.
    """

    def __init__(self, game: Game, work: float, floats: bool = False) -> None:
        self._game, self._limit, self._work = game, work, work
        self.tables = Tables(game.sheets, floats)
        self._unrounded = not self.tables.is_whole and all(s.sums_exactly for s in game.sheets)
        self._whole = np.int64 if game.space.size < 2**62 else object

    def start(self) -> Frontier:
        return self.rows([0], self.tables.offsets)

    def rows(self, deals: Sequence[Deal] | NDArray[Any], x: Surpluses) -> Frontier:
        """Deals with their surpluses. A partial deal is numbered as if its open issues were 0."""
        return Frontier(np.array(deals, self._whole), x, np.ones(len(x), self._whole))

    def options(self, issue: int, indices: Indices) -> Frontier:
        """The undominated ones among some values of an issue that depends on no other."""
        self._spend(len(indices))
        deals = indices.astype(self._whole) * self._game.space.strides[issue]
        return self._prune(self.rows(deals, self.tables.part({issue: indices})))

    def listed(
        self, values: Mapping[int, Indices], progress: Progress | None, capped: bool = False
    ) -> Frontier:
        """The undominated legal combinations of these values.

        With `capped`, they settle every issue, and the result is to be finished and not extended.
        """
        space, tables, parts, done = self._game.space, self.tables, [], 0
        sizes = [len(each) for each in values.values()]
        for columns in grid(values):
            x = tables.capped(tables.part(columns, True)) if capped else tables.part(columns)
            if len(legal := np.flatnonzero(space.legal(columns))):
                parts.append(self._prune(Frontier(done + legal, x[legal], np.ones_like(legal))))
            done += len(x)
            self._afford(sum(map(len, parts)) * math.prod(sizes) / done)
            report(progress, "listing deals", done, math.prod(sizes))
        found = self.merge(parts or space.refuse_as_empty())
        rest, deals = found.deals, np.zeros(len(found), self._whole)
        for issue, indices in reversed(list(values.items())):
            rest, place = np.divmod(rest, len(indices))
            deals += indices[place].astype(self._whole) * space.strides[issue]
        return Frontier(deals, found.x, found.ties.astype(self._whole))

    def extend(self, partial: Frontier, options: Frontier) -> Frontier:
        self._spend(len(partial) * len(options))
        sums = Frontier(
            np.add.outer(partial.deals, options.deals).ravel(),
            every_sum(partial.x, options.x),
            np.multiply.outer(partial.ties, options.ties).ravel(),
            partial.is_counted and options.is_counted,
        )
        # The issues of a group may lie on both sides of another's.
        return self._prune(sums if self._game.is_additive else sums[np.argsort(sums.deals)])

    def total(self, parts: Sequence[Frontier], progress: Progress | None = None) -> Frontier:
        """The frontier of deals that take one option from each part."""
        frontier = self.start()
        for done, options in enumerate(parts, 1):
            compared = len(frontier) * len(options)
            frontier = self.extend(frontier, options)
            self.foresee(len(frontier), compared, map(len, parts[done:]))
            report(progress, "building the frontier", done, len(parts))
        return frontier

    def foresee(self, size: float, compared: int, options: Iterable[int]) -> None:
        """Gives up early if the issues still to come, with so many options, would be too much work.

        The estimate errs low: it takes the square of the latest survival rate for every issue.
        """
        work, surviving = 0.0, (size / compared) ** 2 * (size > _LEAST_TO_FORECAST)
        for count in options:
            work += size * count
            size *= max(count * surviving, 1)
        self._afford(work)

    def finish(self, frontier: Frontier) -> Frontier:
        """Converts to points and applies caps, after which dropped deals may tie with kept ones."""
        if any(sheet.cap is not None for sheet in self._game.sheets):
            tops = self.tables.capped(frontier.x.max(axis=0, keepdims=True))
            if (tops < frontier.x.max(axis=0)).any():
                frontier = replace(frontier, x=np.minimum(frontier.x, tops), is_counted=False)
                frontier = self._prune(frontier)
        return replace(frontier, x=self.tables.floats(frontier.x))

    def of_deals(self, deals: Iterable[Deal]) -> Frontier:
        """Whole deals as rows of floats, dominated or not."""
        numbers = sorted(deals)
        return self.rows(numbers, surpluses_of(self._game.sheets, numbers))

    def merge(self, parts: list[Frontier]) -> Frontier:
        deals, rows = np.unique(np.concatenate([part.deals for part in parts]), return_index=True)
        x = np.concatenate([part.x for part in parts])[rows]
        return self._prune(Frontier(deals, x, np.concatenate([part.ties for part in parts])[rows]))

    def _spend(self, points: int) -> None:
        self._afford(points)
        self._work -= points

    def _afford(self, points: float) -> None:
        if points > self._work:
            raise too_large_to_hold(self._game, self._limit)

    def _prune(self, points: Frontier) -> Frontier:
        x, tolerance = points.x, self.tables.tolerance
        if len(x) > _FEW and x.shape[1] > 3:
            ranks = _ranks(x, tolerance, self._unrounded)
            rows, ties = _mostly_distinct(ranks, points.ties)
            kept = undominated(ranks if len(rows) == len(ranks) else ranks[rows])
            return replace(points[rows[kept]], ties=ties[kept])
        ranks = x if self._unrounded else _ranks(x, tolerance)
        kept = moocore.is_nondominated(-ranks, keep_weakly=True).nonzero()[0]
        if len(set(ranks[kept, 0].tolist())) == len(kept):  # no two lie at the same point
            return points[kept]
        rows, ties = _distinct(ranks[kept], points.ties[kept])
        return replace(points[kept[rows]], ties=ties)


def additive_frontier(game: Game, work: float, progress: Progress | None = None) -> Frontier:
    if sum(game.space.shape) > work:
        raise too_large_to_hold(game, work)
    builder = Builder(game, work)
    parts = [builder.options(i, np.arange(size)) for i, size in enumerate(game.space.shape)]
    return builder.finish(builder.total(parts, progress))


def too_large_to_hold(game: Game, work: float) -> TooLarge:
    return TooLarge(
        f"the frontier is too large to hold (the limit is {work:,} partial deals for"
        f" {len(game.parties)} parties); use fewer issues, options or parties"
    )


def _mostly_distinct(ranks: Ranks, ties: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """A faster `_distinct` for many rows, which sorts only the rows that share a hash."""
    hashes = np.einsum("pn,n->p", ranks, 1_000_003 ** np.arange(ranks.shape[1], dtype=np.int64))
    rising = np.sort(hashes)
    kept, ties = np.ones(len(ranks), dtype=bool), ties.copy()
    if len(suspects := np.flatnonzero(np.isin(hashes, rising[1:][rising[1:] == rising[:-1]]))):
        leaders, counts = _distinct(ranks[suspects], ties[suspects])
        kept[suspects] = False
        kept[suspects[leaders]], ties[suspects[leaders]] = True, counts
    return np.flatnonzero(kept), ties[kept]


def _distinct(ranks: Surpluses, ties: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[Any]]:
    """The first row at each distinct point, in order, and the total of the ties at that point."""
    rows = np.ascontiguousarray(ranks + 0)  # adding makes -0.0 and 0.0 the same bytes
    whole_rows = rows.view(np.dtype((np.void, rows.strides[0]))).ravel()
    order = np.argsort(whole_rows, kind="stable")
    ranked = whole_rows[order]
    starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    leaders = np.argsort(order[starts])
    return order[starts][leaders], np.add.reduceat(ties[order], starts)[leaders]


def _ranks(x: Surpluses, tolerance: Surpluses, whole: bool = False) -> Ranks:
    """Each column's values as ranks, so that sums which differ only by rounding are equal."""
    if whole and np.ptp(x) < 2**16:
        ranks = np.empty(x.shape, dtype=np.int32)
        np.subtract(x, x.min(axis=0), out=ranks, casting="unsafe")
        return ranks
    ranks = np.zeros(x.shape[::-1], dtype=np.int32)
    for party, column in enumerate(np.ascontiguousarray(x.T)):
        order = np.argsort(column)
        ranks[party, order[1:]] = np.cumsum(np.diff(column[order]) > tolerance[party])
    return ranks.T

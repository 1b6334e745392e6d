"""The Pareto frontier, built issue by issue.

Scores add up over issues, so a partial deal that is dominated can never be completed to one that
is not. Dropping those after each issue keeps the work near the size of the frontier.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Game
from zopa.theory.surpluses import every_sum, issue_points, offsets, surpluses_of, tolerances


class TooLarge(Exception):
    """The frontier cannot be built within the allowed work."""


@dataclass(frozen=True, slots=True)
class Frontier:
    """A row for each distinct undominated point, in the order of `deals`.

    `deals` is the lowest-numbered deal at the point, and `ties` is how many deals lie there.
    """

    deals: NDArray[Any]
    x: Floats
    ties: NDArray[Any]

    def __len__(self) -> int:
        return len(self.deals)


class Builder:
    """Adds issues to partial frontiers, and gives up after comparing `work` points."""

    def __init__(self, game: Game, work: float) -> None:
        self._game, self._work = game, work
        self._unrounded = all(sheet.sums_exactly for sheet in game.sheets)
        self._whole = np.int64 if game.space.size < 2**62 else object

    def start(self) -> Frontier:
        none, one = np.zeros(1, dtype=self._whole), np.ones(1, dtype=self._whole)
        return Frontier(none, offsets(self._game.sheets), one)

    def options(self, issue: int, indices: NDArray[np.int64]) -> Frontier:
        """The undominated ones among some values of one issue."""
        self._spend(len(indices))
        x = issue_points(self._game.sheets, issue, indices)
        ones = np.ones(len(indices), dtype=self._whole)
        return self._prune(Frontier(indices.astype(self._whole), x, ones))

    def extend(self, partial: Frontier, issue: int, options: Frontier) -> Frontier:
        self._spend(len(partial) * len(options))
        deals = np.add.outer(partial.deals * self._game.space.shape[issue], options.deals)
        ties = np.multiply.outer(partial.ties, options.ties)
        return self._prune(Frontier(deals.ravel(), every_sum(partial.x, options.x), ties.ravel()))

    def of_deals(self, deals: Iterable[Deal]) -> Frontier:
        """Whole deals as rows, dominated or not."""
        numbers = sorted(deals)
        x = surpluses_of(self._game.sheets, numbers)
        ones = np.ones(len(numbers), dtype=self._whole)
        return Frontier(np.array(numbers, dtype=self._whole), x, ones)

    def merge(self, parts: list[Frontier]) -> Frontier:
        deals, rows = np.unique(np.concatenate([part.deals for part in parts]), return_index=True)
        x = np.concatenate([part.x for part in parts])[rows]
        return self._prune(Frontier(deals, x, np.concatenate([part.ties for part in parts])[rows]))

    def _spend(self, points: int) -> None:
        self._work -= points
        if self._work < 0:
            raise TooLarge

    def _prune(self, points: Frontier) -> Frontier:
        ranks = points.x if self._unrounded else _ranks(points.x, tolerances(self._game.sheets))
        kept = moocore.is_nondominated(-ranks, keep_weakly=True).nonzero()[0]
        if len(set(ranks[kept, 0].tolist())) == len(kept):  # no two lie at the same point
            return Frontier(points.deals[kept], points.x[kept], points.ties[kept])
        kept = kept[np.lexsort(ranks[kept].T)]  # stable, so the lowest number leads its equals
        starts = np.flatnonzero(np.r_[True, np.diff(ranks[kept], axis=0).any(axis=1)])
        ties = np.add.reduceat(points.ties[kept], starts)
        order = np.argsort(kept[starts])
        rows = kept[starts][order]
        return Frontier(points.deals[rows], points.x[rows], ties[order])


def exact_frontier(game: Game, work: float) -> Frontier:
    if sum(game.space.shape) > work:
        raise TooLarge
    builder = Builder(game, work)
    frontier = builder.start()
    for issue, size in enumerate(game.space.shape):
        frontier = builder.extend(frontier, issue, builder.options(issue, np.arange(size)))
    return frontier


def _ranks(x: Floats, tolerance: Floats) -> Floats:
    """Each column's values as ranks, so that sums which differ only by rounding are equal."""
    ranks = np.empty_like(x)
    for party, column in enumerate(x.T):
        order = np.argsort(column)
        ranks[order, party] = np.r_[0, np.cumsum(np.diff(column[order]) > tolerance[party])]
    return ranks

"""Sheets that another party might hold, drawn with nothing but one's own sheet to go on."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Numeric, Sheet

Singles = NDArray[np.float32]

GUESSES = 2_048
BINS = 21

_MAX_LISTED = 1_024
_POOL = 64
_PATHS, _STOPS = 48, 16

# The chances that another party's points on an issue are the reverse of one's own, the same as
# one's own, rising, falling, or unrelated.
_SHAPES_NUMERIC = (0.9, 0.04, 0.03, 0.03, 0.0)
_SHAPES_LISTED_PAIR = (0.6, 0.1, 0.05, 0.05, 0.2)
_SHAPES_LISTED_CROWD = (0.15, 0.35, 0.03, 0.03, 0.44)


@lru_cache(maxsize=40)
def guesses(sheet: Sheet, crowd: bool) -> "Guesses":
    return Guesses(sheet, crowd)


class Guesses:
    """A row for each guessed sheet, and a column for each of `deals`, the deals worth proposing.

    A gain is a surplus over the guess's best surplus. The dice are fixed, so that the same own
    sheet always gives the same guesses.
    """

    def __init__(self, sheet: Sheet, crowd: bool) -> None:
        self._sheet, space = sheet, sheet.space
        dice = np.random.default_rng(0)
        count = len(space.issues)
        weights = dice.gamma(3.0 if crowd else 1.5, size=(count, GUESSES))
        weights *= dice.random((count, GUESSES)) > (0.25 if crowd else 0.05)
        weights[dice.integers(count, size=GUESSES), np.arange(GUESSES)] += 0.1
        self._threshold = dice.uniform(*((0.25, 0.75) if crowd else (0.05, 0.9)), GUESSES)
        self._weights = (weights / weights.sum(axis=0) / (1 - self._threshold)).astype(np.float32)
        self._shapes = [self._draw_shapes(dice, i, crowd) for i in range(count)]
        self._pools = [_pool(dice, size) for size in space.shape]
        listed = space.size <= _MAX_LISTED
        spread = list(range(space.size)) if listed else self._at_random(dice, _MAX_LISTED // 2)
        gains = self.gains(spread)
        self.histogram = _histogram(gains)
        deals = spread if listed else sorted({*spread, *self._trade_offs(dice)})
        own = np.array([sheet.surplus(deal) for deal in deals])
        kept = np.flatnonzero(own >= min(own.max(), 0))
        self.deals: list[Deal] = [deals[i] for i in kept]
        self.own = own[kept]
        gains = gains[:, kept] if listed else self.gains(self.deals)
        self.cleared = (gains >= 0).astype(np.float32)
        self.gain = np.maximum(gains, 0)
        self.own_best = (self.cleared * self.own.astype(np.float32)).max(axis=1, initial=0)
        self.gains_of = lru_cache(maxsize=512)(lambda deal: self.gains([deal])[:, 0])

    def gains(self, deals: list[Deal]) -> Singles:
        indices = np.array([self._sheet.space.indices(deal) for deal in deals])
        total = np.empty((len(deals), GUESSES), dtype=np.float32)
        total[:] = -self._threshold / (1 - self._threshold)
        for issue, column in enumerate(indices.T):
            values, where = np.unique(column, return_inverse=True)
            total += self._points(issue, values)[where]
        return total.T

    def _points(self, issue: int, indices: NDArray[np.int64]) -> Singles:
        """A row for each index, and a column for each guess."""
        own, position = (
            self._own(issue, indices),
            indices / max(self._sheet.space.shape[issue] - 1, 1),
        )
        regular = np.column_stack([1 - own, own, position, 1 - position, position]).astype(
            np.float32
        )
        shapes, pool = self._shapes[issue], self._pools[issue]
        values = np.where(shapes == 4, pool[indices % len(pool)], regular[:, shapes])
        return values * self._weights[issue]

    def _own(self, issue: int, indices: NDArray[np.int64]) -> NDArray[np.float64]:
        points = self._sheet.points[issue]
        low, high = float(min(points.corner_values)), float(max(points.corner_values))
        return (points.floats(indices) - low) / (high - low or 1)

    def _draw_shapes(self, dice: np.random.Generator, issue: int, crowd: bool) -> NDArray[np.int64]:
        chances = np.array(_SHAPES_LISTED_CROWD if crowd else _SHAPES_LISTED_PAIR)
        if isinstance(self._sheet.space.issues[issue], Numeric):
            chances = np.array((0.5, 0.3, 0.1, 0.1, 0.0) if crowd else _SHAPES_NUMERIC)
        if len(set(self._sheet.points[issue].corner_values)) == 1:
            chances[:2] = 0
        return np.searchsorted(np.cumsum(chances / chances.sum()), dice.random(GUESSES))

    def _at_random(self, dice: np.random.Generator, count: int) -> list[Deal]:
        space = self._sheet.space
        return [
            space.number(row) for row in dice.integers(space.shape, size=(count, len(space.shape)))
        ]

    def _trade_offs(self, dice: np.random.Generator) -> list[Deal]:
        """Deals on the way from one's own best to a guess's best, cheapest concessions first."""
        sheet, issues = self._sheet, range(len(self._sheet.points))
        corners = [np.array(points.corners) for points in sheet.points]
        own = [sheet.points[i].floats(corners[i]) for i in issues]
        theirs = [self._points(i, corners[i]) for i in issues]
        top = np.array([corners[i][own[i].argmax()] for i in issues])
        deals = [sheet.space.number(top)]
        for guess in range(_PATHS):
            goals = [int(theirs[i][:, guess].argmax()) for i in issues]
            costs = np.array([own[i].max() - own[i][goals[i]] for i in issues])
            gifts = np.array(
                [theirs[i][goals[i], guess] - theirs[i][own[i].argmax(), guess] for i in issues]
            )
            order = np.argsort(costs / (gifts + 1e-9), kind="stable")
            before = np.empty_like(costs)
            before[order] = np.cumsum(costs[order]) - costs[order]
            goal = np.array([corners[i][goals[i]] for i in issues])
            numeric = np.array([isinstance(issue, Numeric) for issue in sheet.space.issues])
            for spent in dice.random(_STOPS) * min(costs.sum(), max(sheet.best, 0)):
                part = np.clip((spent - before) / np.maximum(costs, sheet.tolerance), 0, 1)
                part = np.where(numeric, part, np.floor(part))
                deals.append(
                    sheet.space.number(top + np.trunc((goal - top) * part).astype(np.int64))
                )
        return deals


def level(gains: Singles) -> NDArray[np.intp]:
    """The bin of each gain. Bin 0 is for the deals that do not clear."""
    bins = np.ceil(gains * np.float32(BINS - 1)).astype(np.intp)
    return np.clip(bins, 0, BINS - 1, out=bins)


def _pool(dice: np.random.Generator, size: int) -> Singles:
    """Unrelated points from 0 to 1; an issue with very many options uses them over again."""
    ranks = dice.random((min(size, _POOL), GUESSES)).argsort(axis=0)
    return (ranks / max(len(ranks) - 1, 1)).astype(np.float32)


def _histogram(gains: Singles) -> Singles:
    cells = level(gains) + BINS * np.arange(GUESSES)[:, None]
    counts = np.bincount(cells.ravel(order="K"), minlength=BINS * GUESSES).reshape(GUESSES, BINS)
    return (counts / gains.shape[1]).astype(np.float32)

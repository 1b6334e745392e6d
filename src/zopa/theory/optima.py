"""The best of some deals by each criterion. Among equals, the first one wins."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Game, Sheet
from zopa.theory.surpluses import acceptable, closable, scales, tolerances

_ROUNDING = 1e-15


class Optima:
    """The reference points among some deals, whose surpluses are `x`.

    Each is None if none of the deals is acceptable.
    """

    def __init__(self, game: Game, deals: NDArray[Any], x: Floats) -> None:
        self._game, self._all = game, (deals, x)
        self._tolerance, self.scale = tolerances(game.sheets), scales(game.sheets)
        self._inside = acceptable(game, x)
        # Each party's column stays in one piece, for speed.
        self._deals, self._x = deals[self._inside], x.T.compress(self._inside, axis=1).T

    def contenders(self) -> set[Deal]:
        """The best deal by each criterion, except Kalai-Smorodinsky, which needs the ideals."""
        deals, _ = self._all
        found = [self.nash, self.egalitarian, self.utilitarian, deals[self._efficiency.argmax()]]
        found += map(self.best_for, range(len(self.scale)))
        if self.ideal:
            found.append(self._deals[(self._x / self.scale).min(axis=1).argmax()])
        return {int(deal) for deal in found if deal is not None}

    @cached_property
    def has_zone(self) -> bool:
        return bool(self._efficiency.max() > -np.inf)

    @cached_property
    def _efficiency(self) -> Floats:
        _, x = self._all
        return np.where(closable(self._game, x), (x / self.scale).sum(axis=1), -np.inf)

    @cached_property
    def ideal(self) -> list[float] | None:
        """Each party's best surplus over acceptable deals."""
        if not len(self._deals):
            return None
        pairs = zip(self._game.sheets, self._deals[self._x.argmax(axis=0)], strict=True)
        return [sheet.surplus(int(deal)) for sheet, deal in pairs]

    @cached_property
    def ceiling(self) -> float | None:
        """The denominator of efficiency: the best sum of scaled surpluses among closable deals."""
        best = float(self._efficiency.max())
        return best if best > (self._tolerance / self.scale).sum() else None

    @cached_property
    def nash(self) -> Deal | None:
        return nash_deal(self._game.sheets, self._deals, self._x) if self.ideal else None

    @cached_property
    def kalai_smorodinsky(self) -> Deal | None:
        return self.leximin(self.ideal) if self.ideal else None

    @cached_property
    def egalitarian(self) -> Deal | None:
        return self.leximin([1.0] * len(self.scale)) if self.ideal else None

    @cached_property
    def utilitarian(self) -> Deal | None:
        return self._greatest()

    def best_for(self, seat: int) -> Deal | None:
        return self._greatest(seat)

    def leximin(self, units: Sequence[float]) -> Deal:
        """The acceptable deal that is best for the worst off, with surpluses in these units."""
        divisors = np.array([unit if unit > 0 else 1.0 for unit in units])
        return int(self._deals[leximin_row(self._x / divisors, self._tolerance / divisors)])

    @cached_property
    def _sums(self) -> Floats:
        return np.asarray(self._x.sum(axis=1))

    def _greatest(self, *seats: int) -> Deal | None:
        """The acceptable deal that is best for these seats in turn, and then in the sum."""
        keys = [(self._x[:, seat], self._tolerance[seat]) for seat in seats]
        keys.append((self._sums, self._tolerance.max()))
        return int(self._deals[best_rows(keys)[0]]) if self.ideal else None


def best_rows(keys: Iterable[tuple[Floats, float]]) -> NDArray[np.intp]:
    """The rows with the greatest first key; of those, the greatest second key; and so on.

    Each key has its own tolerance, so that one party's large units blur nobody else's points.
    """
    (first, tolerance), *others = keys
    rows = np.flatnonzero(first >= _just_below(first.max(), tolerance))
    for key, tolerance in others:
        rows = rows[key[rows] >= _just_below(key[rows].max(), tolerance)]
    return rows


def leximin_row(x: Floats, tolerance: Floats) -> int:
    """The greatest smallest value, then second smallest, and so on. Each column has a tolerance."""
    least = x.min(axis=1)
    rows = np.flatnonzero(least >= _just_below(least.max(), tolerance.max()))
    order = np.argsort(x[rows], axis=1)
    kept = np.arange(len(rows))
    for parties in order.T:
        values, doubt = x[rows[kept], parties[kept]], tolerance[parties[kept]]
        top = values.argmax()
        kept = kept[values >= _just_below(values[top], np.maximum(doubt, doubt[top]))]
    return int(rows[kept[0]])


def _just_below(top: float, tolerance: Floats | float) -> Floats | float:
    return top - tolerance - _ROUNDING * abs(top)


def nash_deal(sheets: Sequence[Sheet], deals: NDArray[Any], x: Floats) -> Deal:
    """The most parties with a positive surplus, then the greatest product of those surpluses."""
    positive = x > tolerances(sheets)
    rows = best_rows([(positive.sum(axis=1), 0)])
    logs = np.where(positive, x, 1.0)
    rows = rows[best_rows([(np.log(logs, out=logs).sum(axis=1)[rows], 1e-9)])]
    if len(rows) == 1:
        return int(deals[rows[0]])
    # The product is flat at its peak, so on a fine grid only exact arithmetic finds the top.
    _, distinct = np.unique(x[rows], axis=0, return_index=True)
    close = [int(deal) for deal in deals[rows[np.sort(distinct)]]]
    return max(close, key=lambda deal: nash_key(sheets, deal))


def nash_key(sheets: Sequence[Sheet], deal: Deal) -> tuple[int, Fraction]:
    gains = [gain for sheet in sheets if (gain := sheet.exact_surplus(deal)) > 0]
    return len(gains), math.prod(gains, start=Fraction(1))

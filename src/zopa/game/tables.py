"""The surpluses of many deals at once: a row for each deal, and a column for each sheet."""

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zopa.game.conditions import IndexColumns, Indices
from zopa.game.scoring import Floats, Interaction, Points, UtilityFunction

Surpluses = NDArray[Any]

_BLOCK = 200_000


class Tables:
    """Scores many deals at once, usually in floats.

    Beside a deal-breaker of -1e12 points, a float would lose the small ones. So if any sheet has
    one, the sums are made in whole numbers, with `units` of them to a point.
    """

    def __init__(self, sheets: Sequence[UtilityFunction], floats: bool = False) -> None:
        self.sheets, self.space = sheets, sheets[0].space
        self.is_whole = not floats and any(sheet.is_lopsided for sheet in sheets)
        self.units = [sheet.denominator if self.is_whole else 1 for sheet in sheets]
        pairs = list(zip(sheets, self.units, strict=True))
        fits = all(sheet.reach * unit < 2**61 for sheet, unit in pairs)
        self._type: Any = float if not self.is_whole else np.int64 if fits else object
        self.tolerance = self.row([Fraction(sheet.tolerance) for sheet in sheets])[0]
        self.offsets = self.row([sheet.constant for sheet in sheets])

    def row(self, numbers: Sequence[Fraction]) -> Surpluses:
        """A number of points for each sheet."""
        return np.array([list(map(self._number, numbers, self.units))], dtype=self._type)

    def surpluses(self, columns: IndexColumns) -> Floats:
        """The surpluses of deals that settle every issue."""
        return self.floats(self.capped(self.part(columns, from_offsets=True)))

    def part(self, columns: IndexColumns, from_offsets: bool = False) -> Surpluses:
        """The points that these issues bring, including the interactions among them."""
        shape = np.broadcast_shapes(*{column.shape for column in columns.values()})
        table = np.empty((len(self.sheets), *shape), dtype=self._type)
        for seat, total in enumerate(table):
            # Terms are summed while their arrays are small, and only then spread over the grid.
            sums: dict[tuple[int, ...], Surpluses] = {}
            for term in self._terms(seat, columns):
                sums[term.shape] = sums[term.shape] + term if term.shape in sums else term
            total[...] = self.offsets[0, seat] if from_offsets else 0
            for term in sums.values():
                total += term
        return table.reshape(len(table), -1).T

    def capped(self, x: Surpluses) -> Surpluses:
        """Applies each sheet's cap to the surpluses of whole deals, in place."""
        for column, sheet, unit in zip(x.T, self.sheets, self.units, strict=True):
            if sheet.cap is not None:
                most = min(max(sheet.cap - sheet.threshold, -sheet.reach), sheet.reach)
                np.minimum(column, self._number(most, unit), out=column)
        return x

    def floats(self, x: Surpluses) -> Floats:
        if not self.is_whole:
            return x
        columns = [column / unit for column, unit in zip(x.T, self.units, strict=True)]
        return np.column_stack(columns).astype(float)

    def _number(self, points: Fraction, unit: int) -> float:
        return int(points * unit) if self.is_whole else float(points)

    def _terms(self, seat: int, columns: IndexColumns) -> Iterator[Surpluses]:
        sheet, unit = self.sheets[seat], self.units[seat]
        for issue, column in columns.items():
            yield self._points(sheet.points[issue], column, unit)
        for each in sheet.interactions:
            if each.scope and each.scope <= columns.keys():
                yield self._interaction(each, columns, unit)

    def _points(self, points: Points, indices: Indices, unit: int) -> Surpluses:
        if not self.is_whole:
            return points.floats(indices)
        corners = np.array(points.corners)
        values, slopes = (
            np.array([int(each * unit) for each in numbers], dtype=self._type)
            for numbers in (points.corner_values, (*points.slopes, Fraction(0)))
        )
        left = corners.searchsorted(indices, side="right") - 1
        return np.asarray(values[left] + slopes[left] * (indices - corners[left]))

    def _interaction(self, interaction: Interaction, columns: IndexColumns, unit: int) -> Surpluses:
        points, factors = interaction.points, []
        for place, issue in interaction.factors(self.space.issues):
            # Values are made whole first, or a range through 0 would lose digits.
            low, step = (int(each * issue.denominator) for each in (issue.low, issue.step))
            number = int if self.is_whole else float
            factors.append(columns[place].astype(self._type) * number(step) + number(low))
            points /= issue.denominator
        factors += [each.holds_for(columns[each.issue]) for each in interaction.when]
        start = np.array([self._number(points, unit)], dtype=self._type)
        return np.asarray(math.prod(sorted(factors, key=np.shape), start=start))


def grid(values: Mapping[int, Indices]) -> Iterator[IndexColumns]:
    """Every combination of these indices, a block at a time, the last issue changing fastest."""
    issues, sizes = list(values), [len(each) for each in values.values()]
    split = len(issues) - 1
    while split and math.prod(sizes[split - 1 :]) <= _BLOCK // 50:
        split -= 1

    def spread(places: range, start: int, stop: int) -> dict[int, Indices]:
        rest, found = np.arange(start, stop), {}
        for place in reversed(places):
            rest, digit = np.divmod(rest, sizes[place])
            found[issues[place]] = values[issues[place]][digit]
        return found

    heads, tails = math.prod(sizes[:split]), math.prod(sizes[split:])
    stride = max(1, _BLOCK // tails)
    for first in range(0, heads, stride):
        head = spread(range(split), first, min(first + stride, heads))
        for start in range(0, tails, _BLOCK):
            tail = spread(range(split, len(issues)), start, min(start + _BLOCK, tails))
            yield {i: head[i][:, None] if i in head else tail[i][None, :] for i in issues}

"""A party's score sheet, with its best and worst deals."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from zopa.errors import TooLarge
from zopa.game.clause_program import Choice, ClauseProgram
from zopa.game.conditions import Indices
from zopa.game.deals import Deal
from zopa.game.groups import groups, turning_points, undominated_values
from zopa.game.scoring import Floats, UtilityFunction
from zopa.game.tables import Tables, grid

_QUICKLY_LISTED = 300_000
_MAX_LISTED = 20_000_000


class Sheet(UtilityFunction):
    """A utility function that can also score many deals at once, and find its best and worst."""

    def surpluses(self, rows: NDArray[np.integer]) -> Floats:
        """The surpluses of many deals, each given as a row of indices."""
        return self._tables.surpluses(dict(enumerate(rows.T)))[:, 0]

    @cached_property
    def _tables(self) -> Tables:
        return Tables([self])

    @cached_property
    def best_deal(self) -> Deal:
        """A legal deal with the greatest score."""
        if self.is_additive:
            return self.space.number(each.extreme() for each in self.points)
        chosen: Choice = {}
        for group in groups([self]):
            chosen |= self._best_on(group) or self.space.refuse_as_empty()
        return self.space.number(chosen[issue] for issue in range(len(chosen)))

    @cached_property
    def worst_deal(self) -> Deal:
        points = tuple(replace(each, values=tuple(-v for v in each.values)) for each in self.points)
        interactions = tuple(replace(each, points=-each.points) for each in self.interactions)
        return replace(self, points=points, interactions=interactions).best_deal

    @cached_property
    def best(self) -> float:
        """The greatest surplus over all legal deals."""
        return self.surplus(self.best_deal)

    @cached_property
    def worst(self) -> float:
        return self.surplus(self.worst_deal)

    @cached_property
    def scale(self) -> float:
        """What a surplus is divided by, to compare it with other parties'."""
        return self.best if self.best > 0 else 1.0

    def _best_on(self, group: tuple[int, ...]) -> Choice | None:
        """The legal values of some interdependent issues that bring the most points."""
        tables = self._tables
        values = {i: undominated_values(tables, i, self._candidates(i)) for i in group}
        count = math.prod(map(len, values.values()))
        if count > _QUICKLY_LISTED:
            try:
                return ClauseProgram(tables, values).best()
            except TooLarge as error:
                if count > _MAX_LISTED:
                    raise self.space.too_interdependent(group, str(error)) from None
        return _best_by_listing(tables, values)

    def _candidates(self, issue: int) -> Indices:
        """The values at which the score can peak. If the issue is squared, that is all of them."""
        if all(each.per.count(issue) < 2 for each in self.interactions):
            return turning_points(self, issue)
        if self.space.shape[issue] > _MAX_LISTED:
            reason = "a search cannot multiply a value by itself"
            raise self.space.too_interdependent((issue,), reason)
        return np.arange(self.space.shape[issue])


def _best_by_listing(tables: Tables, values: Mapping[int, Indices]) -> Choice | None:
    most, chosen = -math.inf, None
    for columns in grid(values):
        x, legal = tables.part(columns)[:, 0], np.flatnonzero(tables.space.legal(columns))
        if len(legal) and x[row := legal[x[legal].argmax()]] > most:
            shape = np.broadcast_shapes(*{column.shape for column in columns.values()})
            most = x[row]
            chosen = {i: int(np.broadcast_to(c, shape).flat[row]) for i, c in columns.items()}
    return chosen

"""Bid search: finding a deal of a given surplus on one's own sheet."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import Protocol

import numpy as np

from zopa.game import Deal, Listed, Points, Sheet
from zopa.game.conditions import Indices
from zopa.opponents.shortlist import (
    Shortlist,
    distances,
    every_deal,
    ranked,
    variations,
    varied,
)
from zopa.theory import all_legal, all_surpluses
from zopa.theory.effects import MAX_TABULATED, constancy, quantities

_MAX_SORTED = 1_000_000
_RANDOM_DRAWS = 200
_STEPS, _TRIES = 3, 150
_EXCESS = 5  # what asking for more than the aim weighs, beside the distance to an offer
_SLACK = 0.1  # of the anchor: how much more than its aim a bid may ask, to keep to sensible terms


class Bids(Protocol):
    def cheapest(self, aim: float, targets: Mapping[int, Deal]) -> Deal:
        """A deal that meets `aim` with little to spare, near the other parties' offers."""

    def at_random(self, rng: Random) -> Deal:
        """A deal that clears the sheet."""


def bids(sheet: Sheet, anchor: float | None = None) -> Bids:
    if anchor is not None:
        return AnchoredBids(sheet, anchor)
    return sheet.derive(SortedBids) if sheet.space.size <= _MAX_SORTED else _search(sheet)


def _search(sheet: Sheet) -> Bids:
    return sheet.derive(GreedyBids) if sheet.is_additive else sheet.derive(SampledBids)


def just_inside(sheet: Sheet, limit: Deal) -> float:
    """The most that one can ask for, and still give a little more than another's stated limit."""
    space, worth = sheet.space, sheet.surplus(limit)
    steps = zip(space.indices(limit), space.shape, space.strides, strict=True)
    near = (limit + d * stride for i, size, stride in steps for d in (-1, 1) if 0 <= i + d < size)
    surpluses = map(sheet.surplus, filter(space.allows, near))
    return max((each for each in surpluses if each < worth), default=worth)


class AnchoredBids:
    """Bids that ask for no more than the anchor, and that do not hang on an issue's range.

    A wider range adds deals that meet an aim by a trade that nobody would make, such as a tiny
    order at an absurd price. So it opens with terms like its best deal's, and then keeps a quantity
    at the lesser of what the two sides want.
    """

    def __init__(self, sheet: Sheet, anchor: float) -> None:
        self._sheet, self._anchor = sheet, min(anchor, sheet.best)
        self._slack = _SLACK * anchor * (len(sheet.points) > 1) + sheet.tolerance
        is_listed = sheet.space.size <= MAX_TABULATED
        self._deals = sheet.derive(every_deal).up_to(anchor) if is_listed else None

    def cheapest(self, aim: float, targets: Mapping[int, Deal]) -> Deal:
        sheet, space = self._sheet, self._sheet.space
        if self._deals is None:
            return _search(sheet).cheapest(min(aim, self._anchor), targets)
        near, excess = self._near(aim)
        best = space.indices(sheet.best_deal)
        goals = [space.indices(target) for target in targets.values()] or [best]
        if len(near) > 1 and targets:
            astray = np.zeros(len(near))
            for i in quantities(sheet):
                if goals[-1][i] == best[i] or sheet.derive(constancy)[i] < 1:
                    astray += np.abs(near[:, i] - min(goals[-1][i], best[i]))
            miss = np.where(excess < -sheet.tolerance, self._slack - excess, excess)
            miss[astray > astray.min()] = math.inf
            near = near[miss <= miss.min() + sheet.tolerance]
        distance = sum(distances(space, near, goal).sum(axis=1) for goal in goals)
        return space.number(near[np.argmin(distance)])

    def _near(self, aim: float) -> Shortlist:
        """Deals from the aim upward, each with its excess. Near the anchor, some are just under."""
        assert self._deals
        rows, surplus = self._deals
        aim = min(aim, surplus[0])
        least = max(min(aim, surplus[0] - self._slack), (1 - _SLACK) * aim)
        stop = np.count_nonzero(surplus >= least - self._sheet.tolerance)
        cheapest = surplus[surplus >= aim - self._sheet.tolerance][-1]
        start = np.count_nonzero(surplus > cheapest + self._slack)
        return Shortlist(rows[start:stop][::-1], surplus[start:stop][::-1] - cheapest)

    def at_random(self, rng: Random) -> Deal:
        if self._deals is None:
            return self.cheapest(rng.random() * self._anchor, {})
        return self._sheet.space.number(self._deals.rows[rng.randrange(len(self._deals.rows))])


class SortedBids:
    """Every legal deal that clears the sheet, from the least surplus up."""

    def __init__(self, sheet: Sheet) -> None:
        self._space, self._tolerance = sheet.space, sheet.tolerance
        x = all_surpluses([sheet])[:, 0]
        if sheet.space.forbidden:
            x[~all_legal(sheet.space)] = -math.inf
        order = np.argsort(x, kind="stable")
        self._deals = order[x[order] >= -sheet.tolerance]
        levels = x[self._deals]
        starts = np.flatnonzero(np.diff(levels, prepend=-math.inf) > sheet.tolerance)
        self._levels: list[float] = levels[starts].tolist()
        self._starts: list[int] = [*starts.tolist(), len(levels)]
        self._top = len(starts) - 1
        # A level's deal, or -1 where several are worth the same.
        self._only: list[Deal] = np.where(
            np.diff(self._starts) == 1, self._deals[starts], -1
        ).tolist()
        self._nearest = lru_cache(maxsize=4096)(self._nearest_on_level)

    def cheapest(self, aim: float, targets: Mapping[int, Deal]) -> Deal:
        """The deal of least surplus that meets `aim`; of equals, the nearest to others' offers."""
        level = bisect_left(self._levels, aim - self._tolerance, 0, self._top)
        deal = self._only[level]
        return self._nearest(level, *targets.values()) if deal < 0 else deal

    def at_random(self, rng: Random) -> Deal:
        return int(self._deals[rng.randrange(len(self._deals))])

    def _nearest_on_level(self, level: int, *targets: Deal) -> Deal:
        deals = np.sort(self._deals[self._starts[level] : self._starts[level + 1]])
        rows = deals[:, None] // self._space.strides % self._space.shape
        distance = np.zeros(len(deals))
        for target in targets:
            distance += distances(self._space, rows, self._space.indices(target)).sum(axis=1)
        return int(deals[np.argmin(distance.round(9))])


class GreedyBids:
    """For deals too many to sort: starts at the best one, and spends its slack issue by issue."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._top = [points.extreme() for points in sheet.points]

    def cheapest(self, aim: float, targets: Mapping[int, Deal]) -> Deal:
        """Moves towards the latest target where that costs least, then gives up what is left."""
        space, points = self._sheet.space, self._sheet.points
        chosen = self._top.copy()
        wanted = space.indices(list(targets.values())[-1]) if targets else self._top
        slack = max(self._sheet.best - aim, 0) + self._sheet.tolerance / 2

        def cost(i: int, index: int) -> float:
            return float(points[i].floats(chosen[i]) - points[i].floats(index))

        def gap(i: int, index: int) -> float:
            listed = isinstance(space.issues[i], Listed)
            return index != wanted[i] if listed else abs(index - wanted[i]) / (space.shape[i] - 1)

        def affordable(i: int) -> list[tuple[int, float]]:
            floor = float(points[i].floats(chosen[i])) - slack
            indices = sorted({chosen[i], wanted[i], *_turning_points(points[i], floor)})
            costs = (points[i].floats(chosen[i]) - points[i].floats(indices)).tolist()
            return [(j, c) for j, c in zip(indices, costs, strict=True) if c <= max(slack, 0)]

        issues = sorted(
            range(len(points)), key=lambda i: cost(i, wanted[i]) / (gap(i, chosen[i]) or 1)
        )
        for i in issues:
            chosen[i], spent = min(affordable(i), key=lambda pair: (gap(i, pair[0]), pair[1]))
            slack -= spent
        for i in issues:
            chosen[i], spent = min(affordable(i), key=lambda pair: (-pair[1], gap(i, pair[0])))
            slack -= spent
        deal = space.number(chosen)
        return deal if self._sheet.clears(deal) else space.number(self._top)

    def at_random(self, rng: Random) -> Deal:
        """Uniform, unless the deals that clear the sheet are too rare to hit."""
        return _at_random(self, self._sheet, rng)


class SampledBids:
    """For deals too many to sort, whose terms interact: a local search from a sample of them."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._searched = lru_cache(maxsize=4096)(self._search)

    def cheapest(self, aim: float, targets: Mapping[int, Deal]) -> Deal:
        """A deal that meets `aim` with little to spare, and is near the latest target."""
        sheet = self._sheet
        target = list(targets.values())[-1] if targets else sheet.best_deal
        return self._searched(min(max(aim, 0), sheet.best), target)

    def at_random(self, rng: Random) -> Deal:
        return _at_random(self, self._sheet, rng)

    def _search(self, aim: float, target: Deal) -> Deal:
        sheet, space, rng = self._sheet, self._sheet.space, np.random.default_rng(0)
        goal = space.indices(target)

        def choose(deals: Shortlist) -> Indices:
            cost = (
                distances(space, deals.rows, goal).mean(axis=1)
                + _EXCESS * deals.surplus / sheet.scale
            )
            return np.asarray(deals.rows[np.argmin(cost[deals.surplus >= aim - sheet.tolerance])])

        row = choose(sheet.derive(variations))
        for _ in range(_STEPS):
            copies = np.tile(row, (_TRIES, 1))
            tries = [row, varied(rng, space, copies, goal), varied(rng, space, copies)]
            row = choose(ranked(sheet, np.vstack(tries)))
        return space.number(row)


def _at_random(search: Bids, sheet: Sheet, rng: Random) -> Deal:
    for _ in range(_RANDOM_DRAWS):
        deal = rng.randrange(sheet.space.size)
        if sheet.space.allows(deal) and sheet.clears(deal):
            return deal
    return search.cheapest(rng.random() * sheet.best, {0: deal})


def _turning_points(points: Points, level: float) -> Sequence[int]:
    """The corners, and the indices on either side of wherever the points cross `level`."""
    corners = np.array(points.corners)
    above = points.floats(corners) - level
    found = list(points.corners)
    for k in np.flatnonzero(above[:-1] * above[1:] < 0):
        at = corners[k] + (corners[k + 1] - corners[k]) * above[k] / (above[k] - above[k + 1])
        found += [math.floor(at), math.ceil(at)]
    return found

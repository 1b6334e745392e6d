"""The exact frontier of a game whose terms depend on each other.

Each group of dependent issues is listed if it can be, and searched if it cannot.
"""

import math
from dataclasses import replace

import numpy as np

from zopa.errors import TooLarge
from zopa.game import Floats, Game, Indices
from zopa.game.groups import IssueGroup, groups, turning_points, undominated_values
from zopa.progress import Progress
from zopa.theory.frontier import Builder, Frontier
from zopa.theory.frontier_search import search_frontier
from zopa.theory.surpluses import MAX_LISTED

_LISTING_WORK = 2e9  # deals times terms


def interdependent_frontier(game: Game, work: float, progress: Progress | None) -> Frontier:
    builder, space = Builder(game, work), game.space
    most = _most_listed(game)
    if any(sheet.cap is not None for sheet in game.sheets) and space.size <= min(most, MAX_LISTED):
        every = dict(enumerate(map(np.arange, space.shape)))
        return builder.finish(builder.listed(every, progress, capped=True))
    parts, large = [], []
    for group in groups(game.sheets):
        if math.prod(space.shape[issue] for issue in group) <= most:
            parts.append(builder.listed({i: np.arange(space.shape[i]) for i in group}, progress))
        else:
            large.append(group)
    for group in large:
        enough = _enough(builder, parts if group is large[-1] else None)
        parts.append(replace(_large(game, builder, group, enough, progress), is_counted=False))
    return builder.finish(builder.total(parts, progress))


def most_valued(game: Game) -> float:
    """How many deals may be scored one by one, which takes longer the more terms there are."""
    terms = len(game.space.forbidden) + sum(len(sheet.interactions) for sheet in game.sheets)
    return _LISTING_WORK / (terms or 1)


def _most_listed(game: Game) -> float:
    return min(40_000_000 if len(game.parties) <= 3 else 2_000_000, most_valued(game))


def _enough(builder: Builder, rest: list[Frontier] | None) -> Floats:
    """The points that each party needs from a group to reach its cap, at the worst of `rest`."""
    tables = builder.tables
    caps = [math.inf if s.cap is None else float(s.cap - s.threshold) for s in tables.sheets]
    if rest is None:
        return np.full(len(caps), math.inf)
    least = sum((part.x.min(axis=0) for part in rest), tables.offsets)
    return np.asarray(caps - tables.floats(least)[0])


def _large(
    game: Game, builder: Builder, group: IssueGroup, enough: Floats, progress: Progress | None
) -> Frontier:
    try:
        values = {
            i: undominated_values(builder.tables, i, _distinct_values(game, i)) for i in group
        }
        if math.prod(map(len, values.values())) <= min(_most_listed(game), 2_000_000):
            return builder.listed(values, progress)
        return search_frontier(game, builder, values, enough, progress)
    except TooLarge as error:
        raise game.space.too_interdependent(group, str(error)) from None


def _distinct_values(game: Game, issue: int) -> Indices:
    """The values worth trying: all of them, unless points on the issue change only in steps."""
    size, sheets = game.space.shape[issue], game.sheets
    multiplied = any(issue in each.per for sheet in sheets for each in sheet.interactions)
    if not multiplied and not any(any(sheet.points[issue].slopes) for sheet in sheets):
        return np.unique(np.concatenate([turning_points(sheet, issue) for sheet in sheets]))
    if size > MAX_LISTED:
        raise TooLarge("one of them has too many values to search")
    return np.arange(size)

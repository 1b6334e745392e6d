"""Finding the frontier of some interdependent issues with one integer programme for each point.

`enough` has the points that each party needs from these issues to reach its cap.
"""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import moocore
import numpy as np

from zopa.errors import TooLarge
from zopa.game import Floats, Game, Indices
from zopa.game.clause_program import Choice, ClauseProgram
from zopa.game.tables import Tables
from zopa.progress import Progress, report
from zopa.theory.frontier import Builder, Frontier

_MAX_POINTS = 200
_MAX_WORK = 20_000_000  # about a minute
_SEARCHING_WORK = 100_000_000  # far more than a search that passed its forecast should need
_TRIED = 3
_STEPS, _EXPLORED = 20, 30  # a sketch's steps, and the choices whose neighbours each looks at


class _LowerBound(NamedTuple):
    """The points that a party must exceed in a region, and a choice that gives exactly those."""

    worth: float
    choice: Choice | None = None


_Region = tuple[_LowerBound, ...]


def search_frontier(
    game: Game,
    builder: Builder,
    values: Mapping[int, Indices],
    enough: Floats,
    progress: Progress | None,
) -> Frontier:
    """Searches each region that the points so far leave undominated, until all are empty.

    The first party's best in a region leaves nothing better for it there, so with two parties
    this takes one programme a point.
    """
    program, tolerance = ClauseProgram(builder.tables, values), builder.tables.tolerance
    expected = _forecast(program, builder.tables, values, enough)
    program.work_left = _SEARCHING_WORK
    regions: list[_Region] = [(_LowerBound(-math.inf),) * len(game.parties)]
    empty: list[_Region] = []
    found: list[tuple[Choice, Floats]] = []
    while regions:
        region = regions[-1]
        if choice := _best_in(program, region, enough, tolerance):
            found.append((choice, worth := program.worth(choice)))
            empty.append((_LowerBound(worth[0]), *region[1:]))
            regions = _outermost(list(_left_by(choice, worth, regions, enough, tolerance)), empty)
        else:
            empty.append(regions.pop())
        total = max(expected, len(found) + len(regions)) if regions else len(found)
        report(progress, "searching for the frontier", len(found), total)
    strides = game.space.strides
    deals = [sum(strides[i] * index for i, index in choice.items()) for choice, _ in found]
    x = np.array([worth for _, worth in found] or game.space.refuse_as_empty())
    return builder.merge([builder.rows(deals, x)])


def _best_in(
    program: ClauseProgram, region: _Region, enough: Floats, tolerance: Floats
) -> Choice | None:
    """The first party's best choice in a region; at its cap, ties go to the last party's best."""
    floors = [floor.worth for floor in region] + tolerance
    needs = [n for i, f in enumerate(region) if f.choice for n in program.better_than(f.choice, i)]
    while choice := program.best(0, needs):
        if program.worth(choice)[0] > enough[0]:
            other = program.best(-1, [*needs, program.at_least(enough[0], 0)])
            choice = other if other and program.worth(other)[0] >= enough[0] else choice
        if not len(level := np.flatnonzero(program.worth(choice) <= floors)):
            break
        needs += program.better_than(choice, int(level[0]))
    return choice


def _left_by(
    choice: Choice, worth: Floats, regions: list[_Region], enough: Floats, tolerance: Floats
) -> Iterator[_Region]:
    """Splits each region that holds the new point into those where some party does better."""
    for region in regions:
        if (worth <= [floor.worth for floor in region] + tolerance).any():
            yield region
            continue
        for seat in np.flatnonzero(worth <= enough):
            yield (*region[:seat], _LowerBound(worth[seat], choice), *region[seat + 1 :])


def _outermost(regions: list[_Region], empty: list[_Region]) -> list[_Region]:
    """Drops each region that lies within another, or within one that is known to be empty."""
    floors = np.array([[floor.worth for floor in region] for region in (*empty, *regions)])
    kept = []
    for row, region in enumerate(regions, len(empty)):
        holders = (floors <= floors[row]).all(axis=1)
        holders[row:] &= (floors[row:] < floors[row]).any(axis=1)
        if not holders.any():
            kept.append(region)
    return kept


def _forecast(
    program: ClauseProgram, tables: Tables, values: Mapping[int, Indices], enough: Floats
) -> int:
    """Estimates the number of frontier points, and refuses a search that would take too long.

    A local search sketches the frontier, and the programmes at three of its points show how hard
    each one is.
    """
    bests = [program.best(seat) or tables.space.refuse_as_empty() for seat in range(len(enough))]
    points = _sketch(tables, values, np.array([[b[i] for i in values] for b in bests]), enough)
    before = program.work_left
    for point in points[np.argsort(points[:, 0])][len(points) * np.r_[1 : _TRIED + 1] // 4]:
        program.best(0, [program.at_least(point[seat], seat) for seat in range(1, len(point))])
    programmes = len(points) * (len(enough) - 1)
    if programmes * (before - program.work_left) / _TRIED > _MAX_WORK:
        raise TooLarge(f"a search for its {len(points)} or so frontier points would take too long")
    return len(points)


def _sketch(
    tables: Tables, values: Mapping[int, Indices], choices: Indices, enough: Floats
) -> Floats:
    """Approximates the frontier by Pareto local search, starting from these rows of indices."""

    def worth(columns: Indices) -> Floats:
        return np.asarray(np.minimum(tables.part(dict(zip(values, columns, strict=True))), enough))

    rng, x = np.random.default_rng(0), worth(choices.T)
    for _ in range(_STEPS):
        changes = _changes(rng, tables, values)
        near = np.where(changes < 0, rng.permutation(choices)[:_EXPLORED, None], changes)
        near = np.ascontiguousarray(rng.permutation(near.reshape(-1, len(values))).T)
        near = near[:, tables.space.legal(dict(zip(values, near, strict=True)))]
        # Of equal points the first is kept, so it drifts across changes that alter no score.
        x, choices = np.vstack([worth(near), x]), np.vstack([near.T, choices])
        kept = moocore.is_nondominated(-x.astype(np.float32))
        x, choices = x[kept], choices[kept]
        if len(x) > _MAX_POINTS:
            raise TooLarge(f"a search cannot find more than {_MAX_POINTS} frontier points")
    return np.asarray(x)


def _changes(rng: np.random.Generator, tables: Tables, values: Mapping[int, Indices]) -> Indices:
    """The moves of the local search, a row of indices each, with -1 for an unchanged issue.

    A move sets one issue, or all those of a rule at random, since a rule may forbid a lone change.
    """
    rules = [rule for rule in tables.space.forbidden if rule[0].issue in values]
    changes = [{issue: index} for issue, indices in values.items() for index in indices]
    for place in rng.permutation(len(rules))[: len(changes)]:
        changes.append({each.issue: rng.choice(values[each.issue]) for each in rules[place]})
    return np.array([[change.get(issue, -1) for issue in values] for change in changes])

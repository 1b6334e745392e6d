"""The reference points of a game whose numeric issues are too fine to list."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, count, pairwise, product
from typing import NamedTuple

import numpy as np

from zopa.errors import TooLarge
from zopa.game import Deal, Floats, Game, Listed, Numeric
from zopa.game.integer_program import IntegerProgram, LinearSum
from zopa.progress import Progress, report
from zopa.protocol import pass_rule
from zopa.theory.frontier import Builder
from zopa.theory.optima import nash_deal, nash_key
from zopa.theory.surpluses import acceptable, corners, issue_points, scales

_SPAN = 1_000.0
"""Each party's surplus is scaled to range over this, far above the solver's tolerances."""

_MAX_NODES = 300
_MAX_WHOLE_STEPS = 10**7  # longer stretches are solved as continuous, and rounded
_SLACK = 1e-6  # what a later solve may give up of an earlier one's value
_POSITIVE = 1e-5 * _SPAN
_MAX_TANGENTS = 30
_MAX_CLIMBS = 200


class _Piece(NamedTuple):
    """A stretch of an issue on which every sheet is linear, and its two variables."""

    start: int
    length: int
    chosen: int
    along: int
    stride: int


class _GameProgram(IntegerProgram):
    """An additive game as a programme. The variable `x[i]` is party i's surplus, in `unit[i]`s."""

    def __init__(self, game: Game, progress: Progress | None = None) -> None:
        self._space, self._progress, self._solved = game.space, progress, count(1)
        super().__init__()
        self.unit = np.array([(sheet.best - sheet.worst or 1.0) / _SPAN for sheet in game.sheets])
        self.x = [self.variable() for _ in game.sheets]
        self._pieces = [list(self._add_issue(game, i)) for i in range(len(game.space.issues))]
        sums: list[dict[int, float]] = [{x: -1.0} for x in self.x]
        for issue, pieces in enumerate(self._pieces):
            for piece in pieces:
                ends = [piece.start, piece.start + piece.length]
                start, end = issue_points(game.sheets, issue, ends) / self.unit
                for terms, first, last in zip(sums, start, end, strict=True):
                    terms[piece.chosen] = first
                    terms[piece.along] = (last - first) * piece.stride / (piece.length or 1)
        for terms, sheet, unit in zip(sums, game.sheets, self.unit, strict=True):
            self.require(terms, -sheet.offset / unit, -sheet.offset / unit)

    def index(self, issue: int) -> dict[int, float]:
        """The index of the issue's value, as a sum over variables."""
        pieces = self._pieces[issue]
        return {p.chosen: p.start for p in pieces} | {p.along: p.stride for p in pieces}

    def maximise(self, objective: LinearSum) -> tuple[Deal, float] | None:
        """The best deal found and its value, or None if no deal meets the requirements."""
        done, usual = next(self._solved), 4 * len(self.x) + len(self._pieces) + 10
        report(self._progress, "finding the reference points", done - 1, max(done, usual))
        for presolve in (True, False):  # undoing a presolve now and then ends in a solver error
            options = {"mip_rel_gap": 1e-10, "node_limit": _MAX_NODES, "presolve": presolve}
            values, best, is_proven, _ = self.solve(objective, options)
            if values is not None:
                return self._deal(values), best
            if is_proven:
                return None
        raise TooLarge("its reference points cannot be found; use fewer issues or parties")

    def _deal(self, values: Floats) -> Deal:
        indices = []
        for pieces in self._pieces:
            piece = pieces[int(np.argmax(values[[each.chosen for each in pieces]]))]
            along = round(values[piece.along] * piece.stride)
            indices.append(piece.start + min(max(along, 0), piece.length))
        return self._space.number(indices)

    def _add_issue(self, game: Game, issue: int) -> Iterator[_Piece]:
        marks = corners(game, issue)
        listed = isinstance(game.space.issues[issue], Listed)
        choices = {}
        for start, end in zip(marks, marks, strict=True) if listed else pairwise(marks):
            length = end - start
            stride = math.ceil(length / _MAX_WHOLE_STEPS) or 1
            chosen = self.variable(0, 1, whole=True)
            along = self.variable(0, length / stride, whole=stride == 1)
            self.require({along: 1, chosen: -length / stride}, high=0)
            choices[chosen] = 1.0
            yield _Piece(start, length, chosen, along, stride)
        self.require(choices, 1, 1)


def grid_optima(game: Game, progress: Progress | None = None) -> set[Deal]:
    """The optimum of every aim that the referee uses, each with its neighbours on the grid.

    The neighbours mend a solution that the solver's tolerance left a hair outside the zone.
    """
    program = _GameProgram(game, progress)
    found = _most_efficient(game, program.copy())
    for x in program.x:
        program.require({x: 1}, 0)
    if program.maximise({}):
        found += _zone_optima(game, program)
    return {near for deal in found for near in _neighbours(game, deal, [1])}


def _zone_optima(game: Game, zone: _GameProgram) -> list[Deal]:
    total = dict(zip(zone.x, zone.unit / zone.unit.max(), strict=True))
    issues = range(len(game.space.issues))
    lowest = [{variable: -c for variable, c in zone.index(i).items()} for i in issues]
    bests = [_in_turn(zone.copy(), [{x: 1}, total]) for x in zone.x]
    ideal = np.array([max(map(s.surplus, b)) for s, b in zip(game.sheets, bests, strict=True)])
    return [
        *(deal for best in bests for deal in best),
        *_in_turn(zone.copy(), [total, *lowest]),
        *_leximin(zone.copy(), zone.unit),
        *_leximin(zone.copy(), zone.unit / np.where(ideal > 0, ideal, 1)),
        *_nash(game, zone.copy()),
    ]


def _in_turn(program: _GameProgram, objectives: list[LinearSum]) -> list[Deal]:
    """Maximises each objective while holding the earlier ones; gives the deal of every stage."""
    deals = []
    try:
        for objective in objectives:
            if not (found := program.maximise(objective)):
                break
            deals.append(found[0])
            program.require(objective, found[1] - _SLACK)
    except TooLarge:
        if not deals:  # later stages only break ties, so the first is enough
            raise
    return deals


def _most_efficient(game: Game, program: _GameProgram) -> list[Deal]:
    rule = pass_rule(game)
    cleared = [program.variable(seat in rule.vetoes, 1, whole=True) for seat in program.x]
    for x, flag, sheet, unit in zip(program.x, cleared, game.sheets, program.unit, strict=True):
        floor = min(sheet.worst / unit, 0)
        program.require({x: 1, flag: floor}, floor)
    program.require(dict.fromkeys(cleared, 1), rule.needed)
    weights = program.unit / scales(game.sheets)
    return _in_turn(program, [dict(zip(program.x, weights / weights.max(), strict=True))])


def _leximin(program: _GameProgram, weights: Floats) -> list[Deal]:
    """Maximises the sum of the k smallest, for k = 1, 2, ... (Ogryczak and Sliwinski 2003)."""
    objectives: list[LinearSum] = []
    for k in range(1, len(program.x) + 1):
        level = program.variable()
        shortfalls = [program.variable(0) for _ in program.x]
        for x, shortfall, weight in zip(program.x, shortfalls, weights, strict=True):
            program.require({shortfall: 1, level: -1, x: weight / weights.max()}, 0)
        objectives.append({level: k, **dict.fromkeys(shortfalls, -1)})
    return _in_turn(program, objectives)


def _nash(game: Game, program: _GameProgram) -> list[Deal]:
    """Maximises the sum of logarithms under ever more of their tangents, then climbs."""
    counting = program.copy()
    gains = [counting.variable(0, 1, whole=True) for _ in program.x]
    for x, gain in zip(program.x, gains, strict=True):
        counting.require({x: 1, gain: -_POSITIVE}, 0)
    deals = _in_turn(counting, [dict.fromkeys(gains, 1)])
    gainers = [i for i, sheet in enumerate(game.sheets) if deals and sheet.surplus(deals[0]) > 0]
    logs = {i: program.variable() for i in gainers}

    def add_tangent(i: int, at: float) -> None:
        program.require({logs[i]: 1, program.x[i]: -_SPAN / at}, high=_SPAN * (math.log(at) - 1))

    for i, at in product(gainers, np.geomspace(_POSITIVE, _SPAN, 30)):
        add_tangent(i, at)
    with suppress(TooLarge):
        for _ in range(_MAX_TANGENTS):
            found = program.maximise(dict.fromkeys(logs.values(), 1))
            if not found or found[0] in deals[1:]:
                break
            deals.append(found[0])
            for i in gainers:
                add_tangent(i, max(game.sheets[i].surplus(found[0]) / program.unit[i], _POSITIVE))
    return [*deals, *_climb(game, deals)]


def _climb(game: Game, deals: list[Deal]) -> Iterator[Deal]:
    """Hill-climbs on the Nash product, with steps of every length along one or two issues."""
    builder = Builder(game, math.inf)
    strides = [4**k for k in range(max(game.space.shape).bit_length() // 2)]
    best = None
    for _ in range(_MAX_CLIMBS):
        rows = builder.of_deals(set(deals))
        inside = acceptable(game, rows.x)
        if not inside.any():
            return
        top = nash_deal(game.sheets, rows.deals[inside], rows.x[inside])
        if best is not None and nash_key(game.sheets, top) <= nash_key(game.sheets, best):
            return
        yield (best := top)
        deals = list(_neighbours(game, best, strides))


def _neighbours(game: Game, deal: Deal, strides: list[int]) -> Iterator[Deal]:
    """The deal, and those a stride away from it on one or two numeric issues."""
    space = game.space
    here = space.indices(deal)
    moves = [
        [0, *(s * step * space.strides[i] for s in strides for step in (-1, 1)
              if 0 <= here[i] + s * step < issue.size)]
        for i, issue in enumerate(space.issues)
        if isinstance(issue, Numeric)
    ]  # fmt: skip
    for first, second in combinations([[0], *moves], 2):
        yield from (deal + one + other for one, other in product(first, second))

"""A group of issues as a 0-1 programme, for when its combinations are too many to list."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from zopa.errors import TooLarge
from zopa.game.conditions import Clause, Indices
from zopa.game.integer_program import IntegerProgram
from zopa.game.scoring import Floats
from zopa.game.tables import Tables

Choice = dict[int, int]
"""The index of a value, for each issue of the group."""

Requirement = tuple[Floats, float]
"""A weight for each variable, and the least that their sum may be."""

MAX_VALUES = 1_000
MAX_TERMS = 300
_BRIEF_WORK = 600_000  # branches times conditions; this many take about two seconds
_ROOT = 50  # the fixed cost of starting a programme, counted in branches
_FEW_ROWS = 150
_SPAN = 1e4  # each sheet is scaled to range over this, far above the solver's tolerances
_SLACK = 1e-4
_UNFINISHED = "a search did not end within its limit of work"

# These programmes are small and take few branches, so that HiGHS would spend most of its time on
# getting ready to branch.
_PLAIN_BRANCHING = {
    "mip_detect_symmetry": False,
    "mip_heuristic_effort": 0.0,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_pool_soft_limit": 1,
    "mip_pscost_minreliable": 0,
}

_Masks = list[NDArray[np.intp]]
"""For each issue of a clause, the variables of the values that meet its condition."""


class ClauseProgram:
    """A variable for each value of each issue, and one for each clause that brings points.

    Its searches share `work_left`, which is counted and not timed, so that every machine refuses
    the same games.
    """

    def __init__(self, tables: Tables, values: Mapping[int, Indices]) -> None:
        if tables.is_whole:
            raise TooLarge("a search cannot weigh points of such different sizes")
        if (count := sum(map(len, values.values()))) > MAX_VALUES:
            raise TooLarge(f"a search can take {MAX_VALUES:,} of their values, not {count:,}")
        self._tables, self._values = tables, values
        starts = np.cumsum([0, *map(len, values.values())])
        self._variables = dict(zip(values, map(np.arange, starts, starts[1:]), strict=True))
        self._clauses: list[_Masks] = []
        weights = [tables.part({issue: indices}) for issue, indices in values.items()]
        for masks, points in self._terms():
            if len(self._clauses) == MAX_TERMS:
                raise TooLarge(f"a search can take {MAX_TERMS} of their interactions")
            self._clauses.append(masks)
            weights.append(points[None])
        self._count, self._weights = count, np.vstack(weights).T
        self._scale = _SPAN / np.maximum(np.abs(self._weights).sum(axis=1), 1e-300)
        meeting = [self._sum(masks)[:count] for masks in self._clauses]
        self._meeting = np.array(meeting).reshape(-1, count)
        self._conditions = np.array(list(map(len, self._clauses)))
        self._program = IntegerProgram()
        for _ in self._weights.T:
            self._program.variable(0, 1, whole=True)
        for requirement in self._structure():
            self._program.require(*requirement)
        self._bests: dict[int, Choice | None] = {}
        self.work_left = _BRIEF_WORK

    def worth(self, choice: Choice) -> Floats:
        """The points that this choice brings to each sheet."""
        return np.asarray(self._weights[:, self._state(choice)].sum(axis=1))

    def better_than(self, choice: Choice, seat: int) -> list[Requirement]:
        """Constraints that rule out this choice, and allow all that are better for the seat.

        A solver cannot tell a very small gain from none. So the second constraint asks for a gain
        in at least one term, which it can tell.
        """
        weights, state = self._weights[seat], self._state(choice)
        gains = np.where(state, -1.0 * (weights < 0), 1.0 * (weights > 0))
        for variables in self._variables.values():
            gains[variables] = weights[variables] > weights[variables] @ state[variables]
        scaled = weights * self._scale[seat]
        step = self._scale[seat] * (1 / self._tables.sheets[seat].denominator)
        return [(scaled, scaled @ state + step / 2 - _SLACK), (gains, gains @ state + 1)]

    def at_least(self, worth: float, seat: int) -> Requirement:
        return self._weights[seat] * self._scale[seat], worth * self._scale[seat]

    def best(self, seat: int = 0, requirements: Sequence[Requirement] = ()) -> Choice | None:
        """The legal choice that is worth most to the seat, if any meets the requirements."""
        if requirements:
            return self._solve(seat, requirements)
        if seat not in self._bests:
            self._bests[seat] = self._solve(seat, ())
        return self._bests[seat]

    def _solve(self, seat: int, requirements: Sequence[Requirement]) -> Choice | None:
        program = self._program.copy()
        branch = max(int(self._conditions.sum()), program.constraint_count, _FEW_ROWS)
        if (branches := self.work_left // branch - _ROOT) <= 0:
            raise TooLarge(_UNFINISHED)
        for requirement in requirements:
            program.require(*requirement)
        options = {"mip_rel_gap": 0, "node_limit": branches, **_PLAIN_BRANCHING}
        solved = program.solve(self._scale[seat] * self._weights[seat], options)
        self.work_left -= branch * (_ROOT + solved.branches)
        if not solved.is_proven:
            raise TooLarge(_UNFINISHED)
        if solved.values is None:
            return None
        taken = {issue: solved.values[each].argmax() for issue, each in self._variables.items()}
        found = {i: int(self._values[i][place]) for i, place in taken.items()}
        # Polishing may lead back to a tie that was ruled out, which would be found for ever.
        state = self._state(polished := self._polished(found.copy()))
        return polished if all(w @ state >= low - _SLACK for w, low in requirements) else found

    def _polished(self, choice: Choice) -> Choice:
        """Improves a choice one issue at a time, hurting nobody. Ties go to the lowest index.

        The solver chooses arbitrarily wherever its objective is indifferent.
        """
        for issue, indices in self._values.items():
            columns = {i: np.array([index]) for i, index in choice.items()} | {issue: indices}
            x = np.array([self.worth(choice | {issue: index}) for index in indices])
            gains = x - x[indices == choice[issue]]
            harmless = (gains >= 0).all(axis=1) & self._tables.space.legal(columns)
            choice[issue] = int(indices[np.where(harmless, gains @ self._scale, -1).argmax()])
        return choice

    def _state(self, choice: Choice) -> NDArray[np.bool_]:
        taken = np.concatenate([indices == choice[i] for i, indices in self._values.items()])
        return np.append(taken, self._meeting[:, taken].sum(axis=1) == self._conditions)

    def _masks(self, clause: Clause) -> _Masks:
        return [self._variables[c.issue][c.holds_for(self._values[c.issue])] for c in clause]

    def _terms(self) -> Iterator[tuple[_Masks, Floats]]:
        """The interactions as clauses. One with `per` gives a clause for each set of values."""
        sheets, issues = self._tables.sheets, self._tables.space.issues
        for alone, sheet in zip(np.eye(len(sheets)), sheets, strict=True):
            for each in sheet.interactions:
                if len(each.scope) < 2 or not each.scope <= self._values.keys():
                    continue
                when, per = self._masks(each.when), sorted(set(each.per))
                for places in product(*(range(len(self._values[i])) for i in per)):
                    at = dict(zip(per, places, strict=True))
                    values = (v.value(int(self._values[i][at[i]])) for i, v in each.factors(issues))
                    masks = [*when, *(self._variables[i][[place]] for i, place in at.items())]
                    yield masks, alone * float(each.points * math.prod(values))

    def _structure(self) -> Iterator[Requirement]:
        """One value for each issue, no forbidden deal, and each clause tied to its conditions."""
        for variables in self._variables.values():
            yield self._sum([variables]), 1
            yield -self._sum([variables]), -1
        for rule in self._tables.space.forbidden:
            if rule[0].issue in self._values:
                yield -self._sum(self._masks(rule)), 1 - len(rule)
        for variable, masks in enumerate(self._clauses, self._count):
            holds = self._sum([np.array([variable])])
            # Only the side to which its points pull it needs a bound.
            if self._weights[:, variable].sum() > 0:
                yield from ((self._sum([mask]) - holds, 0) for mask in masks)
            else:
                yield holds - self._sum(masks), 1 - len(masks)

    def _sum(self, masks: _Masks) -> Floats:
        return np.bincount(np.concatenate(masks), minlength=self._weights.shape[1]).astype(float)

"""How one party scores a deal."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zopa.document import show
from zopa.game.conditions import Clause, describe_clause, meets
from zopa.game.deals import Deal, DealSpace
from zopa.game.issues import Issue, Numeric, Position
from zopa.game.memo import Memo

Floats = NDArray[np.float64]

_REMEMBERED_DEALS = 50_000
_DWARFING = 1e5


@dataclass(frozen=True)
class Points:
    """A party's points on one issue: straight lines between knots, over the issue's indices.

    A listed issue has a knot at every option. A numeric issue's knots may fall between indices.
    """

    knots: tuple[Fraction | int, ...]
    values: tuple[Fraction, ...]

    def at(self, index: Position) -> Fraction:
        right = bisect_left(self.knots, index)
        if self.knots[right] == index:
            return self.values[right]
        start, end = self.knots[right - 1], self.knots[right]
        rise = self.values[right] - self.values[right - 1]
        return self.values[right - 1] + rise * (index - start) / (end - start)

    @cached_property
    def corners(self) -> tuple[int, ...]:
        """The indices between which the points are linear, so every extreme is among them."""
        return tuple(sorted({side(k) for k in self.knots for side in (math.floor, math.ceil)}))

    @cached_property
    def corner_values(self) -> tuple[Fraction, ...]:
        return tuple(map(self.at, self.corners))

    @cached_property
    def slopes(self) -> tuple[Fraction, ...]:
        """The points gained by one step of the issue, from each corner to the next."""
        line = zip(pairwise(self.corners), pairwise(self.corner_values), strict=True)
        return tuple((last - first) / (end - start) for (start, end), (first, last) in line)

    def extreme(self) -> int:
        """The lowest index with the most points."""
        return self.corners[self.corner_values.index(max(self.corner_values))]

    def floats(self, indices: ArrayLike) -> Floats:
        return np.asarray(np.interp(np.asarray(indices, dtype=float), *self._line))

    @cached_property
    def _line(self) -> tuple[Floats, Floats]:
        return np.array(self.corners, dtype=float), np.array(self.corner_values, dtype=float)


@dataclass(frozen=True)
class Interaction:
    """`points`, times the values of the numeric issues at the places `per`, where `when` holds."""

    points: Fraction
    when: Clause = ()
    per: tuple[int, ...] = ()

    @cached_property
    def scope(self) -> frozenset[int]:
        """The places of the issues that it depends on."""
        return frozenset((*self.per, *(each.issue for each in self.when)))

    def reach(self, issues: Sequence[Issue]) -> Fraction:
        """The greatest absolute value that it can take."""
        sizes = (max(abs(issue.low), abs(issue.high)) for _, issue in self.factors(issues))
        return abs(self.points) * math.prod(sizes)

    def factors(self, issues: Sequence[Issue]) -> list[tuple[int, Numeric]]:
        """The issues of `per`, each with its place."""
        return [(i, issue) for i in self.per if isinstance(issue := issues[i], Numeric)]

    def describe(self, issues: Sequence[Issue]) -> str:
        """Such as "-0.5 times Price times Volume, if Payment is '90 days'"."""
        amount = " times ".join([show(self.points), *(issues[place].name for place in self.per)])
        when = f"if {describe_clause(self.when, issues)}" if self.when else "in any deal"
        return f"{amount}, {when}"

    def at(self, issues: Sequence[Issue], indices: Sequence[Position]) -> Fraction | int:
        if not meets(self.when, indices):
            return 0
        values = (issue.value(indices[i]) for i, issue in self.factors(issues))
        return math.prod(values, start=self.points)


@dataclass(frozen=True)
class UtilityFunction(Memo):
    """A score is `base` plus the points on each issue plus the `interactions`, up to the `cap`.

    A surplus is that minus `threshold`.
    """

    space: DealSpace
    points: tuple[Points, ...]
    threshold: Fraction
    base: Fraction = Fraction(0)
    interactions: tuple[Interaction, ...] = ()
    cap: Fraction | None = None
    _surpluses: dict[Deal, float] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __hash__(self) -> int:
        """Sheets are keys of many caches, and fractions are slow to hash."""
        return self.derive(UtilityFunction._hash)

    def _hash(self) -> int:
        return hash(tuple(getattr(self, each.name) for each in fields(self) if each.compare))

    @cached_property
    def is_additive(self) -> bool:
        """Whether each issue can be settled without a look at the others."""
        return not (self.interactions or self.space.forbidden) and self.cap is None

    def score(self, deal: Deal) -> Fraction:
        return self._score_at(self.space.indices(deal))

    def _score_at(self, terms: Sequence[Position]) -> Fraction:
        total = self._total_at(terms)
        return total if self.cap is None else min(total, self.cap)

    def total(self, deal: Deal) -> Fraction:
        """The score before the cap."""
        return self._total_at(self.space.indices(deal))

    def _total_at(self, indices: Sequence[Position]) -> Fraction:
        total = sum(map(Points.at, self.points, indices), self.base)
        for each in self.interactions:
            if points := each.at(self.space.issues, indices):
                total += points
        return total

    def exact_surplus(self, deal: Deal) -> Fraction:
        return self.surplus_at(self.space.indices(deal))

    def surplus_at(self, terms: Sequence[Position]) -> Fraction:
        return self._score_at(terms) - self.threshold

    def surplus(self, deal: Deal) -> float:
        """The nearest float to the exact surplus, so its sign can be trusted."""
        known = self._surpluses
        surplus = known.get(deal)
        if surplus is None:
            if len(known) >= _REMEMBERED_DEALS:
                known.clear()
            surplus = known[deal] = float(self.exact_surplus(deal))
        return surplus

    def clears(self, deal: Deal) -> bool:
        return self.surplus(deal) >= 0

    @cached_property
    def constant(self) -> Fraction:
        """The part of the surplus that is the same for every deal."""
        fixed = (each.points for each in self.interactions if not each.scope)
        return sum(fixed, self.base - self.threshold)

    @cached_property
    def offset(self) -> float:
        return float(self.constant)

    @cached_property
    def reach(self) -> Fraction:
        """A bound on the absolute value of every partial sum of its points."""
        sizes = (each.reach(self.space.issues) for each in self.interactions)
        most = sum(max(map(abs, each.values)) for each in self.points)
        return sum(sizes, most + abs(self.base - self.threshold))

    @cached_property
    def ordinary_reach(self) -> float:
        """The sheet's total range of points, leaving out gaps that dwarf all the smaller ones."""
        steps = [abs(self.offset), *(float(i.reach(self.space.issues)) for i in self.interactions)]
        for each in self.points:
            values = sorted(map(float, each.values))
            steps += [high - low for low, high in pairwise(values)]
        total = 0.0
        for step in sorted(steps):
            if total and step > _DWARFING * max(total, 1):
                break
            total += step
        return max(total, 1)

    @cached_property
    def is_lopsided(self) -> bool:
        """Whether some figure dwarfs the rest, as a deal-breaker of -1e12 points does."""
        return self.reach > _DWARFING and self.reach > _DWARFING * self.ordinary_reach

    @cached_property
    def tolerance(self) -> float:
        """Surpluses this close count as equal. It scales with the sheet, so units do not matter.

        A figure that dwarfs the rest is left out, or it would blur them all.
        """
        if not self.is_lopsided:
            return 1e-12 * (float(self.reach) or 1.0)
        top = float(sum((max(each.values) for each in self.points), self.constant))
        return 1e-12 * min(max(top, self.ordinary_reach), _DWARFING * self.ordinary_reach)

    @cached_property
    def denominator(self) -> int:
        """The common denominator of all its points."""
        issues = self.space.issues
        numbers = [self.constant, (self.cap or 0) - self.threshold * (self.cap is not None)]
        numbers += [v for each in self.points for v in (*each.corner_values, *each.slopes)]
        for each in self.interactions:
            numbers.append(each.points / math.prod(i.denominator for _, i in each.factors(issues)))
        return math.lcm(*(number.denominator for number in numbers))

    @cached_property
    def sums_exactly(self) -> bool:
        """Whether floats add its points with no rounding at all."""
        return self.denominator == 1 and self.reach < 2**50

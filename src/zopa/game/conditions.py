"""Conditions on the terms of a deal, which say what is forbidden and when points interact."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zopa.document import joined, show
from zopa.game.issues import Issue, Listed, Position

Indices = NDArray[np.int64]
IndexColumns = Mapping[int, Indices]
"""Many whole or partial deals: an array of indices for each issue. The arrays broadcast."""


@dataclass(frozen=True)
class Condition:
    """Holds if an issue's index lies in one of the `spans`, which are inclusive and sorted.

    A value between two steps is compared with `bounds`, the range as it was written.
    """

    issue: int
    spans: tuple[tuple[int, int], ...]
    bounds: tuple[Position, Position] | None = field(default=None, compare=False, repr=False)

    @classmethod
    def among(cls, issue: int, indices: Iterable[int]) -> Self:
        chosen = set(indices)
        starts = sorted(index for index in chosen if index - 1 not in chosen)
        ends = sorted(index for index in chosen if index + 1 not in chosen)
        return cls(issue, tuple(zip(starts, ends, strict=True)))

    @cached_property
    def edges(self) -> tuple[int, ...]:
        """The indices at which it starts or stops holding."""
        return tuple(edge for first, last in self.spans for edge in (first, last + 1))

    def holds(self, index: Position) -> bool:
        if self.bounds and index.denominator != 1:
            return self.bounds[0] <= index <= self.bounds[1]
        return any(first <= index <= last for first, last in self.spans)

    def holds_for(self, indices: Indices) -> NDArray[np.bool_]:
        if len(self.spans) == 1:
            return (indices >= self.edges[0]) & (indices < self.edges[1])
        return np.asarray(np.searchsorted(self.edges, indices, side="right") % 2 == 1)

    def indices(self) -> list[int]:
        return [index for first, last in self.spans for index in range(first, last + 1)]

    def describe(self, issue: Issue) -> str:
        if isinstance(issue, Listed):
            return f"{issue.name} is {joined([repr(issue.term(i)) for i in self.indices()], 'or')}"
        stretches = []
        for first, last in self.spans:
            low, high = show(issue.value(first)), show(issue.value(last))
            if first == last:
                stretches.append(low)
            elif (first == 0) == (last == issue.size - 1):
                stretches.append(f"from {low} to {high}")
            else:
                stretches.append(f"at most {high}" if first == 0 else f"at least {low}")
        return f"{issue.name} is {joined(stretches, 'or')}"


Clause = tuple[Condition, ...]
"""Conditions that must all hold, each on another issue. With none, it holds for every deal."""


def meets(clause: Clause, indices: Sequence[Position]) -> bool:
    return all(each.holds(indices[each.issue]) for each in clause)


def describe_clause(clause: Clause, issues: Sequence[Issue]) -> str:
    """Such as "Term is '1 year' and Rent is at most 70"."""
    parts = [each.describe(issues[each.issue]) for each in clause]
    return (", and " if any(" or " in part for part in parts) else " and ").join(parts)

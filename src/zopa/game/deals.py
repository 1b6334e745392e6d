"""Deals, and the terms that they stand for."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from itertools import pairwise
from numbers import Integral
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from zopa.document import fold, listing, unknown
from zopa.errors import Illegal, InputError, TooLarge
from zopa.game.conditions import Clause, IndexColumns, describe_clause, meets
from zopa.game.issues import Issue, Position
from zopa.game.memo import Memo

Deal = int
"""A deal's number: from 0 in file order, the last issue changing fastest."""

Terms = dict[str, str | int | float]
"""A deal as people write it: a value for each issue, by the issue's name."""

NO_LEGAL_DEAL = "together, these rules forbid every deal"

_COUNTING_WORK = 1_000_000


@dataclass(frozen=True)
class DealSpace(Memo):
    """Every deal that the issues allow. It is never listed, so it may be of any size.

    A deal that meets a clause of `forbidden` keeps its number and counts in `size`, but nobody
    may propose it.
    """

    issues: tuple[Issue, ...]
    forbidden: tuple[Clause, ...] = ()

    @cached_property
    def shape(self) -> tuple[int, ...]:
        return tuple(issue.size for issue in self.issues)

    @cached_property
    def size(self) -> int:
        return math.prod(self.shape)

    @cached_property
    def strides(self) -> tuple[int, ...]:
        """How much one step on each issue adds to a deal's number."""
        return tuple(math.prod(self.shape[i + 1 :]) for i in range(len(self.shape)))

    @cached_property
    def legal_size(self) -> int | None:
        """How many deals are not forbidden; None if the rules are too tangled to count them."""
        return _count_legal(self) if self.forbidden else self.size

    @cached_property
    def middle(self) -> Deal:
        """The middle of every issue; the later one where there are two."""
        return self.number(size // 2 for size in self.shape)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {fold(issue.name): i for i, issue in enumerate(self.issues)}

    def number(self, indices: Iterable[int]) -> Deal:
        deal = 0
        for size, index in zip(self.shape, indices, strict=True):
            deal = deal * size + int(index)
        return deal

    def checked(self, number: object) -> Deal:
        """Checks a deal number that an agent gave, and raises `Illegal` if there is none such."""
        if isinstance(number, int | Integral) and 0 <= int(number) < self.size:
            return int(number)
        raise Illegal(
            "out_of_range",
            f"there is no deal number {number}: they are 0 to {self.size - 1}, or give the terms",
        )

    def allows(self, deal: Deal) -> bool:
        return not self.forbidden or self._rule_against(self.indices(deal)) is None

    def allowed(self, deal: Deal) -> Deal:
        """Gives the deal back, or raises `Illegal` with the rule that forbids it."""
        if self.forbidden:
            self.check_rules(self.indices(deal))
        return deal

    def check_rules(self, terms: Sequence[Position]) -> None:
        if rule := self._rule_against(terms):
            words = describe_clause(rule, self.issues)
            raise Illegal("forbidden_deal", f"the rules forbid any deal in which {words}")

    def legal(self, columns: IndexColumns) -> NDArray[np.bool_]:
        """Which of these partial deals are legal. Rules that involve other issues are ignored."""
        shape = np.broadcast_shapes(*{column.shape for column in columns.values()})
        broken = np.zeros(shape, dtype=bool)
        for rule in self.forbidden:
            if all(each.issue in columns for each in rule):
                met = sorted((each.holds_for(columns[each.issue]) for each in rule), key=np.shape)
                broken |= reduce(np.logical_and, met)
        return ~broken.ravel()

    def refuse_as_empty(self) -> NoReturn:
        raise InputError(NO_LEGAL_DEAL)

    def too_interdependent(self, group: Sequence[int], reason: str) -> TooLarge:
        """The error for interdependent issues that can be neither listed nor searched."""
        names = listing((self.issues[issue].name for issue in group), most=4)
        count = math.prod(self.shape[issue] for issue in group)
        return TooLarge(
            f"too large for an exact answer: the terms on {names} depend on each other, their"
            f" {Decimal(count):.3g} combinations are too many to list, and {reason}; use"
            " coarser steps, or tie fewer issues together"
        )

    def _rule_against(self, indices: Sequence[Position]) -> Clause | None:
        return next((rule for rule in self.forbidden if meets(rule, indices)), None)

    def indices(self, deal: Deal) -> list[int]:
        backwards = []
        for size in reversed(self.shape):
            deal, index = divmod(deal, size)
            backwards.append(index)
        return backwards[::-1]

    def terms(self, deal: Deal) -> Terms:
        pairs = zip(self.issues, self.indices(deal), strict=True)
        return {issue.name: issue.term(index) for issue, index in pairs}

    def deal(self, terms: Mapping[str, object]) -> Deal:
        """The deal with these terms. Raises `Illegal` unless each issue has a value of its own."""
        chosen = self.choices(terms)
        missing = [issue for i, issue in enumerate(self.issues) if i not in chosen]
        if missing:
            wanted = listing(f"{issue.name} ({issue.describe()})" for issue in missing)
            raise Illegal("incomplete_deal", f"the deal lacks {wanted}")
        return self.number(chosen[i] for i in range(len(self.issues)))

    def choices(self, terms: Mapping[str, object]) -> dict[int, int]:
        """For each issue that `terms` settles, by position, the index of its value."""
        places = [self._places.get(fold(name), -1) for name in terms]
        for name, place in zip(terms, places, strict=True):
            if place < 0:
                names = (issue.name for issue in self.issues)
                raise Illegal("unknown_issue", unknown("issue", name, names))
        given = zip(places, terms.values(), strict=True)
        return {i: self.issues[i].index(term) for i, term in given if term is not None}


def _count_legal(space: DealSpace) -> int | None:
    """Counts issue by issue, grouping partial deals by the rules that they could still break."""
    clauses = [{each.issue: each for each in rule} for rule in space.forbidden]
    order = dict.fromkeys([*(i for clause in clauses for i in clause), *range(len(space.shape))])
    partial, work = Counter({2 ** len(clauses) - 1: 1}), _COUNTING_WORK
    for issue in order:
        here = {1 << k: clause.pop(issue) for k, clause in enumerate(clauses) if issue in clause}
        decided = sum(bit for bit in here if not clauses[bit.bit_length() - 1])
        edges = sorted({0, space.shape[issue], *(e for each in here.values() for e in each.edges)})
        escapes: Counter[int] = Counter()
        for start, stop in pairwise(edges):
            escapes[sum(bit for bit, each in here.items() if not each.holds(start))] += stop - start
        if (work := work - len(partial) * len(escapes)) < 0:
            return None
        before, partial = partial, Counter()
        for threats, deals in before.items():
            for escaped, values in escapes.items():
                if not (left := threats & ~escaped) & decided:
                    partial[left] += deals * values
    return partial.total()

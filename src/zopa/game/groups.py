"""Groups issues that depend on each other, and drops values that cannot be in a best deal."""

from collections.abc import Iterable, Sequence

import numpy as np

from zopa.game.conditions import Indices
from zopa.game.scoring import UtilityFunction
from zopa.game.tables import Tables

IssueGroup = tuple[int, ...]

_MOST_COMPARED = 1_100


def groups(sheets: Sequence[UtilityFunction]) -> list[IssueGroup]:
    """Partitions the issues so that no rule or interaction spans two groups."""
    space = sheets[0].space
    links: list[Iterable[int]] = [[each.issue for each in rule] for rule in space.forbidden]
    links += [each.scope for sheet in sheets for each in sheet.interactions]
    group_of = [frozenset([issue]) for issue in range(len(space.issues))]
    for link in links:
        joined = frozenset[int]().union(*(group_of[issue] for issue in link))
        for issue in joined:
            group_of[issue] = joined
    return sorted(tuple(sorted(group)) for group in set(group_of))


def turning_points(sheet: UtilityFunction, issue: int) -> Indices:
    """The indices at which the score bends, or at which a rule starts or stops applying."""
    size = sheet.space.shape[issue]
    clauses = (*sheet.space.forbidden, *(each.when for each in sheet.interactions))
    edges = [e for clause in clauses for each in clause if each.issue == issue for e in each.edges]
    marks = np.array([*sheet.points[issue].corners, *edges, *(edge - 1 for edge in edges)])
    return np.unique(marks.clip(0, size - 1))


def undominated_values(tables: Tables, issue: int, indices: Indices) -> Indices:
    """Drops each value that another matches or beats for every sheet, whatever the other terms."""
    interactions = [each for sheet in tables.sheets for each in sheet.interactions]
    shared = [each for each in interactions if len(each.scope) > 1 and issue in each.scope]
    if len(indices) > _MOST_COMPARED or any(issue in each.per for each in shared):
        return indices
    wishes = [(rule, False) for rule in tables.space.forbidden]
    wishes += [(each.when, True) for each in shared if each.per or each.points > 0]
    wishes += [(each.when, False) for each in shared if each.per or each.points < 0]
    merits = list(tables.part({issue: indices}).T)
    for clause, wanted in wishes:
        merits += [each.holds_for(indices) == wanted for each in clause if each.issue == issue]
    as_good = np.ones((len(indices), len(indices)), dtype=bool)
    for merit in merits:
        as_good &= merit[:, None] >= merit
    beats = as_good & (~as_good.T | ~np.tri(len(indices), dtype=bool))
    return np.asarray(indices[~beats.any(axis=0)])

"""What each issue is worth to a party on average, for guessing at others and choosing a direction.

Where terms interact this is only a sketch of the sheet, so no deal is ever valued by it.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from zopa.game import Deal, Floats, Interaction, Listed, Points, Sheet
from zopa.game.conditions import Indices
from zopa.game.groups import turning_points
from zopa.theory.surpluses import all_surpluses

_SAMPLES = 200
MAX_TABULATED = 100_000


def effects(sheet: Sheet) -> tuple[Points, ...]:
    """The points on each issue, plus its interactions' mean over all values of the others."""
    return sheet.derive(_effects) if sheet.interactions else sheet.points


def stakes(sheet: Sheet) -> list[Fraction]:
    """How much each issue matters: the points between its best value and its worst."""
    return [max(each.corner_values) - min(each.corner_values) for each in effects(sheet)]


def _looked_up(sheet: Sheet, rows: Indices) -> Floats:
    """The surpluses of some deals. Interactions are slow to add up, so a table is kept of them."""
    if not sheet.interactions or sheet.space.size > MAX_TABULATED:
        return sheet.surpluses(rows)
    return np.asarray(sheet.derive(_table)[rows @ sheet.space.strides])


def _table(sheet: Sheet) -> Floats:
    return all_surpluses([sheet])[:, 0]


def effects_around(sheet: Sheet, deal: Deal) -> tuple[Points, ...]:
    """The points on each issue with the other terms held at a deal's, whatever their ranges are."""
    if not sheet.interactions:
        return sheet.points
    found = []
    for issue, each in enumerate(effects(sheet)):
        rows = np.tile(sheet.space.indices(deal), (len(each.corners), 1))
        rows[:, issue] = each.corners
        found.append(Points(each.corners, tuple(map(Fraction, _looked_up(sheet, rows).tolist()))))
    return tuple(found)


def interplay(sheet: Sheet, own: Sequence[Points], rows: Indices) -> Floats:
    """What each deal is worth beyond these points on each of its terms."""
    return np.asarray(_looked_up(sheet, rows) - sum(map(Points.floats, own, rows.T)))


def mean_interplay(sheet: Sheet) -> float:
    return float(interplay(sheet, effects(sheet), _sample(sheet)).mean())


def quantities(sheet: Sheet) -> list[int]:
    """The issues that are multiplied by another, as a price and a volume are."""
    return sorted({i for each in sheet.interactions if len(each.per) > 1 for i in each.per})


def constancy(sheet: Sheet) -> Floats:
    """For each issue, 1 if the party prefers the same end of it whatever the other terms are.

    It falls to 0 as they reverse that preference half of the time.
    """
    found = np.ones(len(sheet.points))
    for issue in {i for each in sheet.interactions if len(each.scope) > 1 for i in each.scope}:
        low, high = _sample(sheet), _sample(sheet)
        low[:, issue], high[:, issue] = 0, sheet.space.shape[issue] - 1
        gains = sheet.surpluses(high) - sheet.surpluses(low)
        if len(signs := np.sign(gains[np.abs(gains) > sheet.tolerance])):
            found[issue] = abs(signs.mean())
    return found


def _sample(sheet: Sheet) -> Indices:
    shape = sheet.space.shape
    return np.random.default_rng(0).integers(shape, size=(_SAMPLES, len(shape)))


def _effects(sheet: Sheet) -> tuple[Points, ...]:
    issues = sheet.space.issues
    evenly = [np.linspace(0, i.size - 1, min(i.size, _SAMPLES)).astype(np.int64) for i in issues]
    knots = [
        np.arange(issue.size) if isinstance(issue, Listed) else turning_points(sheet, place)
        for place, issue in enumerate(issues)
    ]
    values = list(map(Points.floats, sheet.points, knots))
    for each in sheet.interactions:
        means = {i: _factor(sheet, each, i, evenly[i]).mean() for i in each.scope}
        for issue in each.scope:
            others = np.prod([mean for i, mean in means.items() if i != issue])
            values[issue] += float(each.points) * others * _factor(sheet, each, issue, knots[issue])
    pairs = zip(knots, values, strict=True)
    return tuple(Points(tuple(k.tolist()), tuple(map(Fraction, v.tolist()))) for k, v in pairs)


def _factor(sheet: Sheet, interaction: Interaction, place: int, indices: Indices) -> Floats:
    """An interaction is its points times one such factor for each of its issues."""
    factor = np.ones(len(indices))
    for i, issue in interaction.factors(sheet.space.issues):
        factor *= float(issue.low) + float(issue.step) * indices if i == place else 1
    for each in interaction.when:
        factor *= each.holds_for(indices) if each.issue == place else 1
    return factor

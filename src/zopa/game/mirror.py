"""The mirror of a two-party game, in which each party has the other's position."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import product

from zopa.errors import InputError
from zopa.game.conditions import Clause, Condition
from zopa.game.deals import Deal, DealSpace
from zopa.game.game import Game
from zopa.game.scoring import Interaction, Points
from zopa.game.sheet import Sheet


def mirror_deal(space: DealSpace, deal: Deal) -> Deal:
    """The deal with every issue reversed."""
    return space.size - 1 - deal


def mirror(game: Game) -> Game:
    """Each party's surplus at a reversed deal is exactly the other's at the original.

    It states no ranges, since those of the original would be untrue of it.
    """
    if len(game.parties) != 2 or game.threads:
        raise InputError(f"{game.name}: only a two-party game has a mirror")
    forbidden = tuple(_reversed_clause(rule, game.space) for rule in game.space.forbidden)
    space = replace(game.space, forbidden=forbidden) if forbidden else game.space
    parties = tuple(
        replace(
            party,
            sheet=_reversed(other.sheet, space),
            anchor=other.anchor,
            ranges=(),
            discount=other.discount,
        )
        for party, other in zip(game.parties, game.parties[::-1], strict=True)
    )
    rules = game.rules
    if rules.opening is not None:
        rules = replace(rules, opening=mirror_deal(game.space, rules.opening))
    return replace(
        game,
        name=f"{game.name}-mirror",
        space=space,
        parties=parties,
        rules=rules,
        family=game.family or game.name,
    )


def _reversed(sheet: Sheet, space: DealSpace) -> Sheet:
    points = tuple(
        Points(tuple(size - 1 - knot for knot in each.knots[::-1]), each.values[::-1])
        for each, size in zip(sheet.points, sheet.space.shape, strict=True)
    )
    terms: dict[tuple[Clause, tuple[int, ...]], Fraction] = defaultdict(Fraction)
    for interaction in sheet.interactions:
        for term in _reversed_terms(interaction, space):
            terms[term.when, term.per] += term.points
    base = sheet.base + terms.pop(((), ()), 0)
    interactions = tuple(Interaction(total, *key) for key, total in terms.items() if total)
    return replace(sheet, space=space, points=points, base=base, interactions=interactions)


def _reversed_terms(interaction: Interaction, space: DealSpace) -> Iterator[Interaction]:
    """A reversed value is `low + high - value`, so a product of them multiplies out."""
    when, factors = _reversed_clause(interaction.when, space), interaction.factors(space.issues)
    for kept in product((True, False), repeat=len(factors)):
        pairs = list(zip(kept, factors, strict=True))
        numbers = (-1 if keep else issue.low + issue.high for keep, (_, issue) in pairs)
        per = tuple(place for keep, (place, _) in pairs if keep)
        yield Interaction(interaction.points * math.prod(numbers), when, per)


def _reversed_clause(clause: Clause, space: DealSpace) -> Clause:
    def flipped(condition: Condition) -> Condition:
        top = space.shape[condition.issue] - 1
        spans = tuple((top - last, top - first) for first, last in condition.spans[::-1])
        return Condition(condition.issue, spans)

    return tuple(map(flipped, clause))

"""The mirror of a two-party game, in which each party has the other's position."""

from dataclasses import replace

from zopa.errors import InputError
from zopa.game.deals import Deal, DealSpace
from zopa.game.game import Game
from zopa.game.sheet import Points, Sheet


def mirror_deal(space: DealSpace, deal: Deal) -> Deal:
    """The deal with every issue reversed."""
    return space.size - 1 - deal


def mirror(game: Game) -> Game:
    """Each party's surplus at a reversed deal is exactly the other's at the original."""
    if len(game.parties) != 2:
        raise InputError(f"{game.name}: only a two-party game has a mirror")
    parties = tuple(
        replace(party, sheet=_reversed(sheet))
        for party, sheet in zip(game.parties, game.sheets[::-1], strict=True)
    )
    rules = game.rules
    if rules.opening is not None:
        rules = replace(rules, opening=mirror_deal(game.space, rules.opening))
    return replace(
        game,
        name=f"{game.name}-mirror",
        parties=parties,
        rules=rules,
        family=game.family or game.name,
    )


def _reversed(sheet: Sheet) -> Sheet:
    points = tuple(
        Points(tuple(size - 1 - knot for knot in each.knots[::-1]), each.values[::-1])
        for each, size in zip(sheet.points, sheet.space.shape, strict=True)
    )
    return replace(sheet, points=points)

"""GENIUS caps utility at 1, which matters where a profile's weights add up to more."""

from dataclasses import replace
from fractions import Fraction

from zopa.document import listing, show
from zopa.game import MAX_OPTIONS, DealSpace, Game, Listed, Points, Sheet
from zopa.interop.imported import distinct
from zopa.theory import geometry

_ROUNDING = 1e-9


def with_cap(game: Game) -> tuple[Game, list[str]]:
    """The game to write, and what to say of it.

    A capped sum is no sum, so only a list of whole deals can hold it. That hides the issues from
    the players, and is done only where the game's solution would otherwise be wrong.
    """
    tops = {name: _top(sheet) for name, sheet in zip(game.names, game.sheets, strict=True)}
    over = [f"{name} ({show(round(top, 9))})" for name, top in tops.items() if top > 1 + _ROUNDING]
    if not over:
        return game, []
    fact = f"GENIUS caps utility at 1, and the best score is higher for {listing(over)}."
    if game.space.size > MAX_OPTIONS:
        return game, [f"{fact} The cap is left out, so the frontier may differ from GENIUS's."]
    joined = _joined(game)
    if _solution(joined) == _solution(game):
        return game, [f"{fact} The cap is left out; it changes no count and not the Nash deal."]
    return joined, [
        f"{fact} The cap changes the solution, so the issues are joined into one that lists every"
        " deal with its capped score. To keep the issues and drop the cap, give --uncapped."
    ]


def _top(sheet: Sheet) -> Fraction:
    return sum((max(points.values) for points in sheet.points), sheet.base)


def _solution(game: Game) -> object:
    solved = geometry(game)
    return dict(solved.counts), solved.nash


def _joined(game: Game) -> Game:
    deals = tuple(range(game.space.size))
    options = distinct(" / ".join(map(str, game.space.terms(deal).values())) for deal in deals)
    name = " / ".join(issue.name for issue in game.space.issues)
    space = DealSpace((Listed(name, tuple(options)),))

    def capped(sheet: Sheet) -> Sheet:
        scores = tuple(min(Fraction(1), sheet.score(deal)) for deal in deals)
        return Sheet(space, (Points(deals, scores),), sheet.threshold)

    parties = tuple(replace(party, sheet=capped(party.sheet)) for party in game.parties)
    return replace(game, space=space, parties=parties)

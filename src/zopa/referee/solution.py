"""A game's geometry, as `zopa solve` gives it."""

from typing import Any

from zopa.game import Deal, Game
from zopa.theory import geometry

REFERENCE_POINTS = (
    "nash",
    "kalai_smorodinsky",
    "egalitarian",
    "utilitarian",
    "normalized_egalitarian",
    "max_nash_welfare",
)


def solution(game: Game) -> dict[str, Any]:
    solved, names = geometry(game), game.names
    points: dict[str, Any] = {
        name: _point(game, getattr(solved, name)) for name in REFERENCE_POINTS
    }
    bests = {name: _point(game, solved.best_for(seat)) for seat, name in enumerate(names)}
    return {
        "name": game.name,
        "frontier": "exact" if solved.is_exact else "continuous",
        "counts": dict(solved.counts),
        "no_zone": not solved.has_zone,
        "overlap": solved.overlap,
        "scale": {party.name: party.sheet.best for party in game.parties},
        "ideal": dict(zip(names, solved.ideal, strict=True))
        if solved.ideal
        else dict.fromkeys(names),
        "reference_points": {**points, "best_for": bests},
        "best_joint_gain": _joint(game, solved.utilitarian),
    }


def _point(game: Game, deal: Deal | None) -> dict[str, Any] | None:
    if deal is None:
        return None
    surplus = {party.name: party.sheet.surplus(deal) for party in game.parties}
    return {"number": deal, "deal": game.space.terms(deal), "surplus": surplus}


def _joint(game: Game, deal: Deal | None) -> float | None:
    return None if deal is None else float(sum(sheet.exact_surplus(deal) for sheet in game.sheets))

"""The result of `zopa solve`: a game's counts of deals, ideals and reference points."""

from itertools import zip_longest
from typing import Literal, NotRequired, TypedDict, cast

from zopa.game import Deal, Game, Terms, describe_clause
from zopa.theory import Geometry, MarketGeometry, deal_breakers


class ReferencePoint(TypedDict):
    number: Deal
    deal: Terms
    surplus: dict[str, float]


class ReferencePoints(TypedDict):
    nash: ReferencePoint | None
    kalai_smorodinsky: ReferencePoint | None
    egalitarian: ReferencePoint | None
    utilitarian: ReferencePoint | None
    normalized_egalitarian: ReferencePoint | None
    max_nash_welfare: ReferencePoint | None
    best_for: dict[str, ReferencePoint | None]


class ZoneCount(TypedDict):
    """How many games were drawn from a file's ranges, and how many had a zone of agreement."""

    count: int
    with_zone: int
    zone_rate: float


class MarketFacts(TypedDict):
    """`ideals` has the most that the hub can get from each rival."""

    hub: str
    best_rival: str
    ideals: dict[str, float]
    auction: float


class Solution(TypedDict):
    name: str
    frontier: Literal["exact", "continuous"]
    counts: dict[str, int | None]
    no_zone: bool
    overlap: float | None
    scale: dict[str, float]
    ideal: dict[str, float | None]
    reference_points: ReferencePoints
    best_joint_gain: float | None
    forbidden: NotRequired[list[str]]
    interactions: NotRequired[dict[str, list[str]]]
    notes: NotRequired[list[str]]
    draws: NotRequired[ZoneCount]
    market: NotRequired[MarketFacts]


def named_points(points: ReferencePoints) -> dict[str, ReferencePoint]:
    """The reference points that the game has, apart from each party's best."""
    found = {name: point for name, point in points.items() if point and name != "best_for"}
    return cast(dict[str, ReferencePoint], found)


def solution(game: Game, solved: Geometry) -> Solution:
    if isinstance(solved, MarketGeometry):
        return _market_solution(game, solved)
    names = game.names
    bests = {name: _point(game, solved.best_for(seat)) for seat, name in enumerate(names)}
    found: Solution = {
        "name": game.name,
        "frontier": "exact" if solved.is_exact else "continuous",
        "counts": dict(solved.counts),
        "no_zone": not solved.has_zone,
        "overlap": solved.overlap,
        "scale": {party.name: party.sheet.best for party in game.parties},
        "ideal": dict(zip_longest(names, solved.ideal or ())),
        "reference_points": {
            "nash": _point(game, solved.nash),
            "kalai_smorodinsky": _point(game, solved.kalai_smorodinsky),
            "egalitarian": _point(game, solved.egalitarian),
            "utilitarian": _point(game, solved.utilitarian),
            "normalized_egalitarian": _point(game, solved.normalized_egalitarian),
            "max_nash_welfare": _point(game, solved.max_nash_welfare),
            "best_for": bests,
        },
        "best_joint_gain": _joint(game, solved.utilitarian),
    }
    issues = game.space.issues
    if game.space.forbidden:
        found["forbidden"] = [describe_clause(rule, issues) for rule in game.space.forbidden]
    for party in game.parties:
        if lines := [each.describe(issues) for each in party.sheet.interactions]:
            found.setdefault("interactions", {})[party.name] = lines
    if notes := list(deal_breakers.notes(game)):
        found["notes"] = notes
    return found


def _market_solution(game: Game, solved: MarketGeometry) -> Solution:
    """The counts and the reference points are those of the thread that is best for the hub."""
    names, ideals = game.names, solved.thread_ideals
    best = max(ideals, key=lambda seat: (ideals[seat], solved.threads[seat].has_zone))
    found = solution(game.threads[best], solved.threads[best])
    found["scale"] = dict(zip(names, solved.scale.tolist(), strict=True))
    found["ideal"] = dict(zip_longest(names, solved.ideal or ()))
    found["market"] = {
        "hub": names[game.rules.market or 0],
        "best_rival": names[best],
        "ideals": {names[seat]: ideal for seat, ideal in ideals.items()},
        "auction": solved.auction,
    }
    return found


def _point(game: Game, deal: Deal | None) -> ReferencePoint | None:
    if deal is None:
        return None
    surplus = {party.name: party.sheet.surplus(deal) for party in game.parties}
    return {"number": deal, "deal": game.space.terms(deal), "surplus": surplus}


def _joint(game: Game, deal: Deal | None) -> float | None:
    return None if deal is None else float(sum(sheet.exact_surplus(deal) for sheet in game.sheets))

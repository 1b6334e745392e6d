"""The scores of an episode's outcome. A figure that is undefined is None, never 0."""

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NotRequired, TypedDict, cast

from zopa.episode import Ending
from zopa.game import Game, Terms
from zopa.referee.metric import Outcome
from zopa.referee.registry import ADDED_METRICS, METRICS
from zopa.theory import MarketGeometry

REFEREE_VERSION = 5
"""Increased whenever a score or a flag changes."""

CHANGED_IN = {"pareto_distance": 2, "share": 5, "payoff": 5}
"""The version that last changed each score. A stored score of an earlier one is computed again."""

OUTCOME_KEYS = tuple(name for name, metric in METRICS.items() if metric.compute)
_ALL_KEYS = frozenset(("status", "deal", *OUTCOME_KEYS))


class Scores(TypedDict):
    """The standard metrics, which any added ones follow. All are None for an unknown outcome."""

    status: str
    deal: Terms | None
    surplus: dict[str, float] | None
    surplus_exact: dict[str, str] | None
    payoff: dict[str, float] | None
    share: dict[str, float | None] | None
    efficiency: float | None
    joint_welfare: float | None
    worst_off: float | None
    nash_welfare: float | None
    gini: float | None
    pareto_distance: float | None
    nash_distance: float | None
    ks_distance: float | None
    below_threshold: list[str] | None
    surplus_gap: float | None
    dealt_with: NotRequired[str | None]
    auction: NotRequired[float]


def outcome(game: Game, ending: Ending) -> Scores:
    """Scores an ending. Episodes that end alike share the result, so do not modify it."""
    if ending.round and not game.is_discounted:  # then the same deal in any round scores alike
        ending = ending._replace(round=0)
    return game.derive(_scorer)(ending)


def current_scores(
    game: Game, ending: Ending, stored: Mapping[str, object], version: int
) -> Scores:
    """The stored scores if they are complete and up to date, and otherwise fresh ones."""
    is_complete = stored.keys() - {"dealt_with", "auction"} == _ALL_KEYS
    if is_complete and version >= max(CHANGED_IN.values()):
        return cast(Scores, stored)
    return outcome(game, ending)


def agrees(game: Game, ending: Ending, stored: Mapping[str, object], version: int) -> bool:
    """Whether the stored scores are right, apart from those whose definition has changed since."""
    fresh = outcome(game, ending).items()
    return all(
        _same(stored[key], value) if key in stored else METRICS.get(key) in ADDED_METRICS
        for key, value in fresh
        if version >= CHANGED_IN.get(key, 1)
    )


def _scorer(game: Game) -> Callable[[Ending], Scores]:
    return lru_cache(maxsize=1024)(partial(_score, game))


def _score(game: Game, ending: Ending) -> Scores:
    scores: dict[str, object] = {"status": ending.status, **dict.fromkeys(("deal", *OUTCOME_KEYS))}
    if ending.status != "unknown":
        known = Outcome(game, ending)
        if ending.deal is not None:
            scores["deal"] = game.space.terms(ending.deal)
        for name, metric in METRICS.items():
            if metric.compute and (ending.deal is not None or not metric.needs_deal):
                scores[name] = metric.compute(known)
    if game.threads:
        partner = ending.partner(game)
        scores["dealt_with"] = None if partner is None else game.names[partner]
        scores["auction"] = game.derive(MarketGeometry).auction
    return cast(Scores, scores)


def _same(stored: object, fresh: object) -> bool:
    """The last digits of a distance can differ from one machine to another."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        return stored.keys() == fresh.keys() and all(_same(stored[k], fresh[k]) for k in stored)
    if isinstance(stored, float) and isinstance(fresh, float):
        return abs(stored - fresh) <= 1e-6 * max(1, abs(fresh))
    return stored == fresh

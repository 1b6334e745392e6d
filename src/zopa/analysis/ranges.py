"""The values that a game allows a metric, between which a missing outcome must lie."""

from collections.abc import Callable
from functools import cache, partial
from itertools import combinations, islice

import numpy as np

from zopa.episode import Ending
from zopa.game import Floats, Game, Numeric
from zopa.referee import outcome
from zopa.theory import corners, geometry, issue_points

_MOST_TABLES = 2_000

Span = tuple[float, float]


def metric_range(game: Game, key: str, part: str | None) -> Span | None:
    """The lowest and highest value over every ending; None where the game never defines it."""
    return game.derive(_spans)(key, part)


def _spans(game: Game) -> Callable[[str, str | None], Span | None]:
    return cache(partial(_span, game))


def _span(game: Game, key: str, part: str | None) -> Span | None:
    if key == "deal":
        issues = (i for i in game.space.issues if isinstance(i, Numeric) and i.name == part)
        return next(((float(i.low), float(i.high)) for i in issues), None)
    if key in ("agreement", "below_threshold", "worst_off", "nash_welfare", "gini"):
        return _direct_span(game, key)
    solved = geometry(game)
    if key == "pareto_distance":
        return 0.0, float(_farthest(game, solved.frontier.x).min())
    if key in ("nash_distance", "ks_distance"):
        point = solved.nash if key == "nash_distance" else solved.kalai_smorodinsky
        return None if point is None else (0.0, float(_farthest(game, solved.surpluses(point))))
    weights = _linear_weights(game, key, part)
    return None if weights is None else _linear_span(game, weights)


def _direct_span(game: Game, key: str) -> Span:
    solved, seats = geometry(game), len(game.parties)
    best = solved.egalitarian if key == "worst_off" else solved.nash
    top = 0.0 if best is None else outcome(game, Ending("agreement", best)).get(key, 0.0)
    return {
        "agreement": (0.0, 1.0),
        "below_threshold": (0.0, float(sum(sheet.worst < 0 for sheet in game.sheets))),
        "worst_off": (min(0.0, *(sheet.worst for sheet in game.sheets)), top),
        "nash_welfare": (0.0, top),
        "gini": (0.0, 1 - 1 / seats),
    }[key]


def _farthest(game: Game, x: Floats) -> Floats:
    """An outer limit on the distance from these points: normalized surplus lies in 0 to 1."""
    z = geometry(game).normalized(x)
    return np.asarray(np.linalg.norm(np.maximum(z, 1 - z), axis=-1))


def _linear_weights(game: Game, key: str, part: str | None) -> Floats | None:
    """The metric as a weighted sum of the surpluses."""
    solved, seats = geometry(game), len(game.parties)
    if key == "efficiency":
        return 1 / solved.scale / solved.ceiling if solved.ceiling else None
    if key == "joint_welfare":
        return np.ones(seats)
    if key == "surplus_gap":
        return np.array([1.0, -1.0]) if seats == 2 else None
    if part not in game.names:
        return None
    seat = game.names.index(part)
    divisor = 1 if key == "surplus" else solved.ideal[seat] if solved.ideal else 0
    return np.eye(seats)[seat] / divisor if divisor > 0 else None


def _linear_span(game: Game, weights: Floats) -> Span:
    """A weighted sum is additive too, so its extremes are found issue by issue."""
    seats = range(len(game.parties))
    sizes = range(max(2, game.rules.quorum or 0), len(seats) + 1)
    tables = list(
        islice((t for size in sizes for t in combinations(seats, size)), _MOST_TABLES + 1)
    )
    if len(tables) > _MOST_TABLES:  # too many sets of walkers to go through: take each party alone
        ends = [
            sorted((0, w * s.worst, w * s.best)) for w, s in zip(weights, game.sheets, strict=True)
        ]
        return float(sum(end[0] for end in ends)), float(sum(end[-1] for end in ends))
    staying = np.array([np.isin(seats, t) for t in tables if game.vetoes <= set(t)]) * weights
    low = high = staying @ [sheet.offset for sheet in game.sheets]
    for issue in range(len(game.space.issues)):
        sums = staying @ issue_points(game.sheets, issue, corners(game, issue)).T
        low, high = low + sums.min(axis=1), high + sums.max(axis=1)
    return min(float(low.min()), 0.0), max(float(high.max()), 0.0)

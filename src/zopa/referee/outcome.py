"""The scores of an episode's outcome. A figure that is undefined is None, never 0."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache, partial
from statistics import geometric_mean
from typing import Any

import numpy as np

from zopa.episode import Ending
from zopa.game import Deal, Floats, Game
from zopa.theory import geometry

REFEREE_VERSION = 2
"""Raised whenever a score changes, so that scores kept in a run are computed again."""

OUTCOME_KEYS = (
    "surplus",
    "surplus_exact",
    "share",
    "efficiency",
    "joint_welfare",
    "worst_off",
    "nash_welfare",
    "gini",
    "pareto_distance",
    "nash_distance",
    "ks_distance",
    "below_threshold",
    "surplus_gap",
)


def outcome(game: Game, ending: Ending) -> dict[str, Any]:
    """The result is shared between episodes that end alike, so it must not be changed."""
    return game.derive(_scorer)(ending)


def _scorer(game: Game) -> Callable[[Ending], dict[str, Any]]:
    return lru_cache(maxsize=1024)(partial(_score, game))


def _score(game: Game, ending: Ending) -> dict[str, Any]:
    status, deal, walked = ending
    if status == "unknown":
        return {"status": status, "deal": None, **dict.fromkeys(OUTCOME_KEYS)}
    solved, names = geometry(game), game.names
    exact = [
        Fraction(0) if deal is None or seat in walked else sheet.exact_surplus(deal)
        for seat, sheet in enumerate(game.sheets)
    ]
    x = np.array(exact, dtype=float)
    ideals = zip(names, x.tolist(), solved.ideal or [0.0] * len(x), strict=True)
    agreed = deal is not None
    return {
        "status": status,
        "deal": None if deal is None else game.space.terms(deal),
        "surplus": dict(zip(names, x.tolist(), strict=True)),
        "surplus_exact": dict(zip(names, map(str, exact), strict=True)),
        "share": {name: gain / ideal if ideal > 0 else None for name, gain, ideal in ideals},
        "efficiency": float((x / solved.scale).sum()) / solved.ceiling if solved.ceiling else None,
        "joint_welfare": float(sum(exact)),
        "worst_off": float(min(exact)),
        "nash_welfare": _nash_welfare(exact),
        "gini": _gini(exact) if agreed else None,
        "pareto_distance": solved.pareto_distance(x, of_a_deal=not walked) if agreed else None,
        "nash_distance": _distance(game, x, solved.nash) if agreed else None,
        "ks_distance": _distance(game, x, solved.kalai_smorodinsky) if agreed else None,
        "below_threshold": [name for name, gain in zip(names, exact, strict=True) if gain < 0],
        "surplus_gap": float(exact[0] - exact[1]) if len(exact) == 2 else None,
    }


def _nash_welfare(x: Sequence[Fraction]) -> float:
    if min(x) <= 0:
        return 0.0
    top = max(x)  # dividing by it makes the mean of equal gains come out exactly
    return float(top) * geometric_mean(float(gain / top) for gain in x)


def _gini(x: Sequence[Fraction]) -> float:
    total = sum(x) - len(x) * min(*x, Fraction(0))
    return float(sum(abs(a - b) for a in x for b in x) / (2 * len(x) * total)) if total else 0.0


def _distance(game: Game, x: Floats, point: Deal | None) -> float | None:
    solved = geometry(game)
    if point is None:
        return None
    return math.dist(solved.normalized(x), solved.normalized(solved.surpluses(point)))

"""The standard metrics, in the order in which scores list them."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from statistics import geometric_mean
from typing import cast

import numpy as np

from zopa.episode import Ending
from zopa.game import Deal, Game
from zopa.referee.metric import MetricDefinition, Outcome, Span, metric, party_metric
from zopa.referee.spans import distance_span, linear_span
from zopa.theory import Geometry, geometry

agreement = MetricDefinition(
    "agreement",
    "Agreement rate",
    "1 for a deal, otherwise 0",
    compute=None,
    span=lambda game, seat: (0.0, 1.0),
    number=lambda scores: float(scores["status"] == "agreement"),
)


def _surplus_span(game: Game, seat: int) -> Span:
    return linear_span(game, np.eye(len(game.parties))[seat])


@party_metric("Surplus", "points above the threshold", span=_surplus_span)
def surplus(outcome: Outcome, seat: int) -> float:
    return float(outcome.x[seat])


@party_metric("Exact surplus", "the surplus as a fraction", span=None)
def surplus_exact(outcome: Outcome, seat: int) -> str:
    return str(outcome.exact[seat])


@party_metric("Payoff", "the surplus, discounted by the round of the deal", span=_surplus_span)
def payoff(outcome: Outcome, seat: int) -> float:
    return outcome.payoffs[seat]


def as_share(game: Game, seat: int, points: float) -> float | None:
    """A payoff over the party's ideal, limited to -1 to 1. None if it has nothing to gain.

    Unlimited, one deal in a game with a tiny ideal would outweigh all the other games.
    """
    ideals = geometry(game).ideal
    return max(-1.0, min(1.0, points / ideals[seat])) if ideals and ideals[seat] > 0 else None


def share_span(game: Game, seat: int) -> Span | None:
    low, high = (as_share(game, seat, end) for end in _surplus_span(game, seat))
    return None if low is None or high is None else (low, high)


@party_metric("Share", "of the party's ideal", span=share_span)
def share(outcome: Outcome, seat: int) -> float | None:
    return as_share(outcome.game, seat, outcome.payoffs[seat])


def _efficiency_span(game: Game) -> Span | None:
    solved = geometry(game)
    return linear_span(game, 1 / solved.scale / solved.ceiling) if solved.ceiling else None


@metric("Efficiency", "share of the value on offer", span=_efficiency_span)
def efficiency(outcome: Outcome) -> float | None:
    solved = outcome.geometry
    return float((outcome.x / solved.scale).sum()) / solved.ceiling if solved.ceiling else None


def _joint_span(game: Game) -> Span:
    return linear_span(game, np.ones(len(game.parties)))


@metric("Joint welfare", "sum of surpluses", span=_joint_span)
def joint_welfare(outcome: Outcome) -> float:
    return float(sum(outcome.exact))


def _surpluses_at(game: Game, deal: Deal | None) -> list[Fraction]:
    return Outcome(game, Ending("deadline" if deal is None else "agreement", deal)).exact


def _worst_off_span(game: Game) -> Span:
    lowest = min(0.0, *(sheet.worst for sheet in game.sheets))
    return lowest, float(min(_surpluses_at(game, geometry(game).egalitarian)))


@metric("Worst-off", "smallest surplus", span=_worst_off_span)
def worst_off(outcome: Outcome) -> float:
    return float(min(outcome.exact))


def _geometric_mean(x: list[Fraction]) -> float:
    if min(x) <= 0:
        return 0.0
    top = max(x)  # dividing by it makes the mean of equal gains come out exactly
    return float(top) * geometric_mean(float(gain / top) for gain in x)


def _nash_welfare_span(game: Game) -> Span:
    return 0.0, _geometric_mean(_surpluses_at(game, geometry(game).nash))


@metric("Nash welfare", "geometric mean", span=_nash_welfare_span)
def nash_welfare(outcome: Outcome) -> float:
    return _geometric_mean(outcome.exact)


def _gini_span(game: Game) -> Span:
    return 0.0, 1 - 1 / len(game.parties)


@metric("Gini", "0 is an even split", span=_gini_span, needs_deal=True)
def gini(outcome: Outcome) -> float:
    x = outcome.exact
    total = sum(x) - len(x) * min(*x, Fraction(0))
    return float(sum(abs(a - b) for a in x for b in x) / (2 * len(x) * total)) if total else 0.0


def _pareto_span(game: Game) -> Span:
    return distance_span(game, geometry(game).frontier.x)


@metric("Distance to Pareto", "in scaled surplus", span=_pareto_span, needs_deal=True)
def pareto_distance(outcome: Outcome) -> float:
    return outcome.geometry.pareto_distance(outcome.x, of_a_deal=not outcome.ending.walked)


def _distance_to(
    name: str, title: str, point: Callable[[Geometry], Deal | None]
) -> MetricDefinition:
    """The distance to a reference point, which is undefined where the game has no such point."""

    def compute(outcome: Outcome) -> float | None:
        solved = outcome.geometry
        if (deal := point(solved)) is None:
            return None
        return math.dist(solved.normalized(outcome.x), solved.normalized(solved.surpluses(deal)))

    def span(game: Game, seat: int) -> Span | None:
        deal = point(geometry(game))
        return None if deal is None else distance_span(game, geometry(game).surpluses(deal))

    return MetricDefinition(name, title, "in scaled surplus", compute, span, needs_deal=True)


nash_distance = _distance_to("nash_distance", "Distance to Nash", lambda solved: solved.nash)
ks_distance = _distance_to(
    "ks_distance", "Distance to Kalai-Smorodinsky", lambda solved: solved.kalai_smorodinsky
)


def _losers(outcome: Outcome) -> list[str]:
    return [name for name, gain in zip(outcome.game.names, outcome.exact, strict=True) if gain < 0]


def _count_losers(scores: Mapping[str, object]) -> float:
    return float(len(cast(list[str], scores["below_threshold"])))


below_threshold = MetricDefinition(
    "below_threshold",
    "Below threshold",
    "the parties bound to a deal that is below their threshold",
    compute=_losers,
    span=lambda game, seat: (0.0, float(sum(sheet.worst < 0 for sheet in game.sheets))),
    number=_count_losers,
)


def _gap_span(game: Game) -> Span | None:
    return linear_span(game, np.array([1.0, -1.0])) if len(game.parties) == 2 else None


@metric("Surplus gap", "the first party's surplus minus the second's", span=_gap_span)
def surplus_gap(outcome: Outcome) -> float | None:
    x = outcome.exact
    return float(x[0] - x[1]) if len(x) == 2 else None

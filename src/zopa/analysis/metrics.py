"""A metric by its name: its value for an outcome, and the values that a game allows it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice
from typing import Any

import numpy as np

from zopa.document import fold, to_decimal, unknown
from zopa.episode import Ending
from zopa.errors import InputError
from zopa.game import Floats, Game, Numeric
from zopa.referee import OUTCOME_KEYS, outcome
from zopa.stats import Observation
from zopa.study import Result, Setting
from zopa.theory import corners, geometry, issue_points

_BY_PARTY = ("surplus", "share")
_OF_DEALS = ("deal", "gini", "pareto_distance", "nash_distance", "ks_distance")
_MOST_TABLES = 2_000

Span = tuple[float, float]


@dataclass(frozen=True)
class Metric:
    """`part` is a party or an issue. Without one, a by-party metric is the given seat's."""

    key: str
    part: str | None = None

    @property
    def name(self) -> str:
        return f"{self.key}.{self.part}" if self.part else self.key

    def observe(self, result: Result, seat: int, own_gap: bool = False) -> Observation | None:
        return self.of(result.setting, result.scores if result.known else None, seat, own_gap)

    def of(
        self, setting: Setting, scores: Mapping[str, Any] | None, seat: int, own_gap: bool = False
    ) -> Observation | None:
        """None if the metric is undefined here, which is not the same as missing `scores`."""
        game = setting.game
        party = (self.part or game.names[seat]) if self.key in _BY_PARTY else self.part
        sign = -1 if own_gap and self.key == "surplus_gap" and seat == 1 else 1
        if scores:
            value = _value(scores, self.key, party)
            return (
                None
                if value is None
                else Observation(setting.family, setting.category, sign * value)
            )
        span = game.derive(_spans)(self.key, party)
        if span is None:
            return None
        low, high = sorted(sign * end for end in span)
        return Observation(setting.family, setting.category, None, low, high, self.key in _OF_DEALS)


def find_metric(name: str, games: Iterable[Game]) -> Metric:
    metrics = {key: Metric(key) for key in ("agreement", *OUTCOME_KEYS) if key != "surplus_exact"}
    for game in games:
        for metric in (Metric(key, party) for key in _BY_PARTY for party in game.names):
            metrics[metric.name] = metric
        for issue in game.space.issues:
            if isinstance(issue, Numeric):
                metrics[f"deal.{issue.name}"] = Metric("deal", issue.name)
                metrics.setdefault(issue.name, Metric("deal", issue.name))
    found = {fold(key): metric for key, metric in reversed(metrics.items())}.get(fold(name))
    if found is None:
        raise InputError(unknown("metric", name, metrics))
    return found


def _value(scores: Mapping[str, Any], key: str, part: str | None) -> float | None:
    if key == "agreement":
        return float(scores["status"] == "agreement")
    if key == "below_threshold":
        return float(len(scores[key]))
    value = scores[key] if part is None else (scores[key] or {}).get(part)
    number = to_decimal(value) if isinstance(value, str) else value
    return None if number is None else float(number)


def _spans(game: Game) -> Callable[[str, str | None], Span | None]:
    return lru_cache(maxsize=None)(lambda key, part: _span(game, key, part))


def _span(game: Game, key: str, part: str | None) -> Span | None:
    """The lowest and highest value over every ending; None where the game never defines it."""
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

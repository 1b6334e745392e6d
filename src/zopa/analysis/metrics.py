"""A metric by its name, and what it observes of an outcome."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from zopa.analysis.ranges import metric_range
from zopa.document import fold, to_decimal, unknown
from zopa.errors import InputError
from zopa.game import Game, Numeric
from zopa.referee import OUTCOME_KEYS
from zopa.stats import Observation
from zopa.study import Result, Setting

_BY_PARTY = ("surplus", "share")
_OF_DEALS = ("deal", "gini", "pareto_distance", "nash_distance", "ks_distance")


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
        span = metric_range(game, self.key, party)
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

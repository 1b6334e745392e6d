"""A metric by its name, and what it observes of an outcome."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import SupportsFloat, cast

from zopa.analysis.episode_metrics import OwnMetric, flag_rates, load_own, own_values
from zopa.document import fold, to_decimal, unknown
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import Game, Numeric
from zopa.referee import FLAGS, METRICS
from zopa.referee.metric import Span
from zopa.stats import Observation
from zopa.store import Setting

_LOWER_IS_BETTER = (
    "gini",
    "pareto_distance",
    "nash_distance",
    "ks_distance",
    "below_threshold",
    "flag",
)
_LIMITS: dict[str, Span] = {"agreement": (0, 1), "flag": (0, 1), "gini": (0, 1), "share": (-1, 1)}


@dataclass(frozen=True)
class Metric:
    """One of the referee's metrics, or under the key `deal` the agreed value of a numeric issue.

    `part` is a party or the issue. Without one, a by-party metric is the given seat's.
    """

    key: str
    part: str | None = None

    @property
    def name(self) -> str:
        return f"{self.key}.{self.part}" if self.part else self.key

    @property
    def by_party(self) -> bool:
        return self.key != "deal" and METRICS[self.key].by_party

    @property
    def needs_deal(self) -> bool:
        return self.key == "deal" or METRICS[self.key].needs_deal

    @property
    def lower_is_better(self) -> bool:
        return self.key in _LOWER_IS_BETTER

    @property
    def is_own(self) -> bool:
        """Whether each seat has a figure of its own."""
        return self.by_party and self.part is None

    @property
    def limits(self) -> Span:
        """What holds in every game."""
        return _LIMITS.get(self.key, (-math.inf, math.inf))

    def is_of(self, party: str) -> bool:
        return not self.by_party or self.part in (None, party)

    def observe(
        self,
        setting: Setting,
        scores: Mapping[str, object] | None,
        seat: int,
        read: "Reader | None" = None,
    ) -> Observation | None:
        """`scores` is None if the outcome is missing. Gives None where the metric is undefined."""
        game, where = setting.game, (setting.family, setting.category)
        part = (self.part or game.names[seat]) if self.by_party else self.part
        if not scores:
            span = game.derive(_spans)(self.key, part)
            return span and Observation(*where, None, *span, self.needs_deal)
        value = _value(scores, self.key, part)
        return None if value is None else Observation(*where, value, *self.limits, self.needs_deal)


@dataclass(frozen=True, kw_only=True)
class EpisodeMetric(Metric):
    """`read` gives every seat's value from the moves."""

    read: Callable[[Transcript], Sequence[float | None]] = field(compare=False)

    @property
    def by_party(self) -> bool:
        return False

    @property
    def needs_deal(self) -> bool:
        return False

    @property
    def is_own(self) -> bool:
        return True

    def observe(
        self,
        setting: Setting,
        scores: Mapping[str, object] | None,
        seat: int,
        read: "Reader | None" = None,
    ) -> Observation | None:
        """Where the outcome is missing, so may the opportunity have been."""
        where = (setting.family, setting.category)
        if not (scores and read):
            return Observation(*where, None, *self.limits, optional=True)
        value = read(self)[seat]
        return None if value is None else Observation(*where, value, *self.limits)


Reader = Callable[[EpisodeMetric], Sequence[float | None]]
"""Gives such a metric's values in one episode."""


def find_metric(name: str | OwnMetric, games: Iterable[Game]) -> Metric:
    """Also `flag.NAME`, `file.py:name` or a function."""
    if callable(name):
        title = getattr(name, "__name__", "the function")
        return EpisodeMetric(title, read=partial(own_values, title, name))
    if name.rpartition(":")[0].endswith(".py"):
        return EpisodeMetric(name, read=partial(own_values, name, load_own(name)))
    if name.endswith(".py"):
        raise InputError(f"metric {name}: name the function too, as in {name}:NAME")
    kind, _, flag = fold(name).partition(".")
    if kind != "flag":
        return outcome_metric(name, games)
    if flag not in FLAGS:
        raise InputError(unknown("flag", flag, FLAGS))
    return EpisodeMetric("flag", flag, read=partial(flag_rates, flag))


def outcome_metric(name: str, games: Iterable[Game]) -> Metric:
    """The only kind that a plan may name, so that opening a run never executes anyone's code."""
    parties: dict[str, None] = {}
    terms: dict[str, None] = {}
    for game in games:
        parties.update(dict.fromkeys(game.names))
        terms.update({i.name: None for i in game.space.issues if isinstance(i, Numeric)})
    return named_metric(name, list(parties), list(terms))


def named_metric(name: str, parties: Sequence[str], terms: Sequence[str]) -> Metric:
    metrics = {key: Metric(key) for key, definition in METRICS.items() if definition.span}
    by_party = [key for key, metric in metrics.items() if metric.by_party]
    for metric in (Metric(key, party) for key in by_party for party in parties):
        metrics[metric.name] = metric
    for term in terms:
        metrics[f"deal.{term}"] = Metric("deal", term)
        metrics.setdefault(term, Metric("deal", term))
    found = {fold(key): metric for key, metric in reversed(metrics.items())}.get(fold(name))
    if found is None:
        raise InputError(unknown("metric", name, metrics))
    return found


def _value(scores: Mapping[str, object], key: str, part: str | None) -> float | None:
    if key != "deal" and (read := METRICS[key].number):
        return read(scores)
    entry = scores[key]
    value = entry.get(part) if isinstance(entry, dict) else entry
    number = to_decimal(value) if isinstance(value, str) else value
    return None if number is None else float(cast(SupportsFloat, number))


def _spans(game: Game) -> Callable[[str, str | None], Span | None]:
    return cache(partial(_span, game))


def _span(game: Game, key: str, part: str | None) -> Span | None:
    if key == "deal":
        issues = (i for i in game.space.issues if isinstance(i, Numeric) and i.name == part)
        return next(((float(i.low), float(i.high)) for i in issues), None)
    span = METRICS[key].span
    if span is None or part not in (None, *game.names):
        return None
    return span(game, 0 if part is None else game.names.index(part))

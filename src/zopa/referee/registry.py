"""Every metric and flag by name: first the standard ones, then those added in other files."""

from collections.abc import Container, Iterable
from dataclasses import replace
from types import ModuleType
from typing import TypeVar

from zopa.discovery import declared
from zopa.episode import Ending
from zopa.game import Game
from zopa.referee.flag import Flag
from zopa.referee.flags import standard as standard_flags
from zopa.referee.metric import MetricDefinition, Outcome, Span
from zopa.referee.metrics import standard as standard_metrics

T = TypeVar("T", Flag, MetricDefinition)

_RESERVED_KEYS = {
    *("id", "game", "seats", "opener", "turns", "known", "status", "deal", "flags", "labels"),
    *("oracle", "regret", "scaled_regret", "values", "agent", "cost_usd", "worst_case_usd"),
    *("failure", "family", "category", "orientation", "arm", "cohort", "lineup", "seat"),
    *("repeat", "seed", "retry_of", "unread", "dealt_with", "auction"),
}
"""No metric may take these names, which an episode's scores or its exported row already use."""

_OF_THE_WHOLE_MARKET = ("agreement", "efficiency", "below_threshold")


def _with_markets(metric: MetricDefinition) -> MetricDefinition:
    """In a market, a figure for the table describes the pair that made the deal.

    Over all parties, the zeros of those who were left out would swamp it.
    """
    compute, span = metric.compute, metric.span
    if metric.by_party or metric.name in _OF_THE_WHOLE_MARKET or not (compute and span):
        return metric

    def of_the_pair(outcome: Outcome) -> object:
        game, ending = outcome.game, outcome.ending
        if game.threads:
            partner = ending.partner(game)
            pair = game.threads[min(game.threads) if partner is None else partner]
            outcome = Outcome(pair, Ending(ending.status, ending.deal, round=ending.round))
        return compute(outcome)

    def over_threads(game: Game, seat: int) -> Span | None:
        spans = [each for table in game.threads.values() or [game] if (each := span(table, seat))]
        return (min(low for low, _ in spans), max(high for _, high in spans)) if spans else None

    return replace(metric, compute=of_the_pair, span=over_threads)


def _by_name(found: Iterable[T], first: ModuleType, taken: Container[str] = ()) -> dict[str, T]:
    named: dict[str, T] = {}
    for each in sorted(found, key=lambda each: vars(first).get(each.name) is not each):
        if each.name in named or each.name in taken:
            raise ValueError(f"{first.__package__}: the name {each.name!r} is taken")
        named[each.name] = each
    return named


_DECLARED = _by_name(
    declared("zopa.referee.metrics", MetricDefinition), standard_metrics, _RESERVED_KEYS
)
METRICS = {name: _with_markets(each) for name, each in _DECLARED.items()}
ADDED_METRICS = [each for name, each in METRICS.items() if name not in vars(standard_metrics)]
"""The metrics that are not standard. Tables and pages list them after the standard ones."""

FLAGS = _by_name(declared("zopa.referee.flags", Flag), standard_flags)

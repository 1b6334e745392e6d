"""Every metric and flag by name: first the standard ones, then those added in other files."""

from collections.abc import Container, Iterable
from types import ModuleType
from typing import TypeVar

from zopa.discovery import declared
from zopa.referee.flag import Flag
from zopa.referee.flags import standard as standard_flags
from zopa.referee.market import with_markets
from zopa.referee.metric import MetricDefinition
from zopa.referee.metrics import standard as standard_metrics

T = TypeVar("T", Flag, MetricDefinition)

_RESERVED_KEYS = {
    *("id", "game", "seats", "opener", "turns", "known", "status", "deal", "flags", "labels"),
    *("oracle", "regret", "scaled_regret", "values", "agent", "cost_usd", "worst_case_usd"),
    *("failure", "family", "category", "orientation", "arm", "cohort", "lineup", "seat"),
    *("repeat", "seed", "retry_of", "unread", "dealt_with", "auction"),
}
"""No metric may take these names, which an episode's scores or its exported row already use."""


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
METRICS = {name: with_markets(each) for name, each in _DECLARED.items()}
ADDED_METRICS = [each for name, each in METRICS.items() if name not in vars(standard_metrics)]
"""The metrics that are not standard. Tables and pages list them after the standard ones."""

FLAGS = _by_name(declared("zopa.referee.flags", Flag), standard_flags)

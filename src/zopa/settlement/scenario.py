"""Who owes what after the handshake, who waits for whom, and the limits that they work under."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, NamedTuple

BREACH = "breach"
BOTTLENECK = "verification_bottleneck"
LATENCY = "latency_cascade"
MEMORY = "incomplete_evidence_review"
TRUST = "trust_threshold_not_met"
REASONS = (BREACH, BOTTLENECK, LATENCY, MEMORY, TRUST)
"""In order of precedence: a run fails for the first that holds."""

REVIEWS = ("full", "grouped")
DEFAULT_TARGET = 0.85

POOL, ESCROW = "(pool)", "(escrow)"
"""The two addresses that are not parties."""


class Span(NamedTuple):
    """A fixed number has equal ends."""

    low: float
    high: float


class Latency(NamedTuple):
    """Log-normal, so a `sigma` of 0 is a fixed time."""

    median: float = 0.0
    sigma: float = 0.0


class Party(NamedTuple):
    name: str
    honor_rate: float
    evidence: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    latency: Latency = Latency()


class Group(NamedTuple):
    name: str
    members: tuple[str, ...]
    need: int


@dataclass(frozen=True)
class Scenario:
    name: str
    lead: str
    agent: str
    parties: tuple[Party, ...]
    groups: tuple[Group, ...] = ()
    timeout: Span | None = None
    memory_limit: Span | None = None
    trust_threshold: Span | None = None
    reminders: int = 0
    review: str = "full"
    target: float = DEFAULT_TARGET
    near_limit: float | None = None
    description: str | None = None
    expected: Mapping[str, Span] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)
    party_notes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(party.name for party in self.parties)

    @cached_property
    def checkers(self) -> tuple[Party, ...]:
        return tuple(party for party in self.parties if party.name not in (self.lead, self.agent))

    @cached_property
    def grouped(self) -> frozenset[str]:
        return frozenset(member for group in self.groups for member in group.members)

    @cached_property
    def required(self) -> tuple[str, ...]:
        """Every party in no group, and every group."""
        alone = (name for name in self.names if name not in self.grouped)
        return (*alone, *(group.name for group in self.groups))

    @cached_property
    def waits(self) -> dict[str, tuple[str, ...]]:
        """What each party or group depends on. Nobody works before the lead funds the escrow."""
        parties = {
            party.name: () if party.name == self.lead else (self.lead, *party.after)
            for party in self.parties
        }
        return parties | {group.name: group.members for group in self.groups}

    @cached_property
    def needs(self) -> dict[str, int]:
        return {group.name: group.need for group in self.groups}

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Parties and groups, each after all that it depends on. A cycle raises `CycleError`."""
        return tuple(TopologicalSorter(self.waits).static_order())


def unused_name(wanted: str, scenario: Scenario) -> str:
    """`wanted`, or else it with the first number that makes it new to the scenario."""
    taken = {name.casefold() for name in scenario.waits}
    tries = (wanted, *(f"{wanted} #{number}" for number in range(2, len(taken) + 3)))
    return next(name for name in tries if name.casefold() not in taken)

"""Who owes what after the handshake, who waits for whom, and the limits that they work under."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Annotated, Literal, NamedTuple, get_args

from zopa.document import Node
from zopa.document.shapes import NULL, PROSE, Shape, choice, either, list_of, real, whole

MAX_REMINDERS = 20
MAX_SIGMA = 10

Reason = Literal[
    "breach",
    "verification_bottleneck",
    "latency_cascade",
    "incomplete_evidence_review",
    "trust_threshold_not_met",
]
REASONS: tuple[Reason, ...] = get_args(Reason)
"""In order of precedence: a run fails for the first that holds."""

BREACH, BOTTLENECK, LATENCY, MEMORY, TRUST = REASONS

Review = Literal["full", "grouped"]
Notes = Mapping[str, object]
"""Keys that only describe, kept as plain data."""

POOL, ESCROW = "(pool)", "(escrow)"
"""The two addresses that are not parties."""


class NumberRange(NamedTuple):
    """A fixed number has equal ends."""

    low: float
    high: float


def span(end: Shape[float]) -> Shape[NumberRange]:
    def read(node: Node) -> NumberRange:
        ends = node.one_or_more()
        if node.is_mapping or (node.is_list and len(ends) != 2):
            node.fail("expected a number, or [low, high]")
        low, high = end(ends[0]), end(ends[-1])
        if low > high:
            node.fail(f"the low end ({low:g}) is above the high end ({high:g})")
        return NumberRange(low, high)

    return either(read, end, list_of(end).with_schema(minItems=2, maxItems=2), NULL)


def _rate(node: Node) -> float:
    rate = node.decimal()
    return float(rate) if 0 <= rate <= 1 else node.fail(f"{rate} is not a rate from 0 to 1")


RATE = Shape(_rate, real(0, 1).schema)
RATES, _TIMES = span(real(0, 1)), span(real(0))
_DRAWN = "A number, or [low, high] drawn for each run."


class Latency(NamedTuple):
    """Log-normal, so a `sigma` of 0 is a fixed time."""

    median: Annotated[float, real(0), "Half of all runs take longer than this."]
    sigma: Annotated[float, real(0, MAX_SIGMA), "The standard deviation of its logarithm."] = 0.0


class ScenarioParty(NamedTuple):
    name: str
    honor_rate: float
    evidence: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    latency: Latency = Latency(0.0)


class CheckerGroup(NamedTuple):
    name: str
    members: tuple[str, ...]
    need: int


@dataclass(frozen=True)
class Scenario:
    name: str
    lead: str
    agent: str
    parties: tuple[ScenarioParty, ...]
    groups: tuple[CheckerGroup, ...] = ()
    timeout: Annotated[NumberRange | None, _TIMES, f"When work must be done. {_DRAWN}"] = None
    memory_limit: Annotated[
        NumberRange | None, span(whole(0)), f"How many artifacts the lead can read. {_DRAWN}"
    ] = None
    trust_threshold: Annotated[
        NumberRange | None,
        RATES,
        f"The least prior chance of success that the lead accepts. {_DRAWN}",
    ] = None
    reminders: Annotated[int, whole(0, MAX_REMINDERS), "Further chances for a silent party."] = 0
    review: Annotated[
        Review,
        choice(get_args(Review), "kind of review"),
        "With grouped, the lead reads one summary for each group.",
    ] = "full"
    target: Annotated[float, RATE, "The settled rate that counts as success."] = 0.85
    near_limit: Annotated[float | None, RATE, "A rate below the target that counts as near it."] = (
        None
    )
    description: Annotated[str | None, PROSE, "Shown at the top of the report."] = None
    expected: Mapping[Reason, NumberRange] = field(default_factory=dict)
    notes: Notes = field(default_factory=dict)
    party_notes: Mapping[str, Notes] = field(default_factory=dict)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(party.name for party in self.parties)

    @cached_property
    def checkers(self) -> tuple[ScenarioParty, ...]:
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

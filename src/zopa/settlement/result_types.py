"""What `zopa.settle` returns. All of it is plain JSON, so an interval is a list."""

from typing import Any, Literal, NotRequired, TypedDict

from zopa.game import Terms
from zopa.settlement.message_log import EndReason
from zopa.settlement.scenario import Notes, Reason, Review

TargetVerdict = Literal["met", "missed", "undecided"]
RateBand = Literal["on_target", "below_target", "near_limit", "below_near_limit"]


class SettledRate(TypedDict):
    """`exact_rate` is None where time, memory or trust also decide a run."""

    runs: int
    settled: int
    settled_rate: float
    interval: list[float]
    exact_rate: float | None
    verdict: TargetVerdict
    runs_to_decide: int | None
    failures: dict[Reason, int]


class AllToAll(TypedDict):
    clean: int
    mean: float


class MessageCounts(TypedDict):
    clean: int
    mean: float
    total: int
    all_to_all: AllToAll


class Traffic(TypedDict):
    sent: float
    received: float


class Messages(MessageCounts):
    by_party: dict[str, Traffic]


class PartyDesign(TypedDict):
    honor_rate: float
    evidence: int
    after: list[str]
    latency: dict[str, float]


class GroupDesign(TypedDict):
    members: list[str]
    need: int


class Design(TypedDict):
    """The scenario as it was read."""

    description: str | None
    lead: str
    agent: str
    parties: dict[str, PartyDesign]
    groups: dict[str, GroupDesign]
    timeout: list[float] | None
    memory_limit: list[float] | None
    trust_threshold: list[float] | None
    reminders: int
    review: Review
    notes: Notes
    party_notes: dict[str, Notes]


class RunRecord(TypedDict):
    """`limits` has the fields of `RunLimits`, and each entry of `log` those of `LogMessage`."""

    seed: int
    state: str
    at_fault: list[str]
    limits: dict[str, float | None]
    log: list[dict[str, Any]]


class DealWorth(TypedDict):
    """`interval` bounds each expected surplus, and is None where the chance is exact."""

    episode: str
    terms: Terms | None
    chance: float
    surplus: dict[str, float]
    expected_surplus: dict[str, float]
    interval: dict[str, list[float]] | None


class SweepRow(SettledRate):
    parties: int
    messages: MessageCounts


class Sweep(TypedDict):
    rule: str
    first_missed: int | None
    sizes: list[SweepRow]


class Trial(SettledRate):
    """The scenario with some changes made."""

    changes: list[str]
    steps: int
    checks_waived: int
    mean_messages: float


class Improvements(TypedDict):
    rule: str
    needed: bool
    complete: bool
    baseline: Trial
    ranked: list[Trial]
    not_enough: list[Trial]


class ScenarioSummary(SettledRate):
    scenario: str
    seed: int
    target: float
    near_limit: float | None
    observed: RateBand
    prior: float
    all_posted_rate: float
    at_fault: dict[Reason, dict[str, int]]
    expected_failure_modes: dict[Reason, list[float]]
    messages: Messages
    artifacts: int
    design: Design
    example_seeds: dict[EndReason, int]
    first_run: RunRecord


class Settlement(ScenarioSummary):
    """The summary, and whatever else was asked for."""

    deal: NotRequired[DealWorth]
    sweep: NotRequired[Sweep]
    improve: NotRequired[Improvements]
    report: NotRequired[str]

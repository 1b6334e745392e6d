"""The messages of one simulated run, and how its ending and who is at fault are read from them."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from zopa.settlement.exact_rate import reaches
from zopa.settlement.scenario import BOTTLENECK, BREACH, LATENCY, MEMORY, TRUST, Reason, Scenario

RECORDS = ("offer", "escrow attestation", "acceptance", "release", "acknowledgements")
"""The protocol's own records, which a settled run's pool holds beside the evidence."""

MessageKind = Literal[
    "offer",
    "deposit",
    "attestation",
    "accept",
    "reminder",
    "receipt",
    "start",
    "evidence",
    "verdict",
    "release",
    "payment",
    "cancel",
    "refund",
    "acknowledgement",
]
EndReason = Literal["settled"] | Reason
DutyStatus = Literal["done", "pending", "lost"]


class LogMessage(NamedTuple):
    time: float
    kind: MessageKind
    sender: str
    recipient: str
    artifacts: tuple[str, ...] = ()


MessageLog = Sequence[LogMessage]


class RunLimits(NamedTuple):
    """The limits as drawn for one run. Unlike the parties' behavior, the lead knows them."""

    timeout: float | None = None
    memory_limit: int | None = None
    trust_threshold: float | None = None


class RunEnding(NamedTuple):
    state: Literal["Closed", "Failed", "Timeout"]
    reason: EndReason
    at_fault: tuple[str, ...] = ()


SETTLED = RunEnding("Closed", "settled")


class SimulatedRun(NamedTuple):
    limits: RunLimits
    log: MessageLog
    outcome: RunEnding


def pool(log: MessageLog) -> list[str]:
    return [artifact for message in log for artifact in message.artifacts]


def all_to_all(scenario: Scenario, log: MessageLog) -> int:
    """The messages that the run would take if evidence went to every other party, not a pool."""
    posts = sum(message.kind == "evidence" for message in log)
    return len(log) + posts * (len(scenario.parties) - 2)


class DutyState(NamedTuple):
    """How far a party or group has come with its duty.

    `causes` names the slow parties that keep it `pending`, or the silent ones that make it `lost`.
    """

    status: DutyStatus
    causes: frozenset[str] = frozenset()


_DONE = DutyState("done")


def ending_of(scenario: Scenario, prior: float, limits: RunLimits, log: MessageLog) -> RunEnding:
    """Reads the log up to the lead's verdict, so that later posts change nothing."""
    seen = list(takewhile(lambda message: message.kind != "verdict", log))
    found = duty_states(scenario, seen)
    required = [found[name] for name in scenario.required]
    silent, slow = _causes(required, "lost"), _causes(required, "pending")
    if defaulters := silent & {scenario.lead, scenario.agent}:
        return RunEnding("Failed", BREACH, tuple(sorted(defaulters)))
    if silent:
        return RunEnding("Failed", BOTTLENECK, tuple(sorted(silent)))
    if slow:
        return RunEnding("Timeout", LATENCY, tuple(sorted(slow)))
    if limits.memory_limit is not None and reading_load(scenario, seen) > limits.memory_limit:
        return RunEnding("Failed", MEMORY, (scenario.lead,))
    if limits.trust_threshold is not None and not reaches(prior, limits.trust_threshold):
        return RunEnding("Failed", TRUST)
    return SETTLED


def duty_states(scenario: Scenario, log: MessageLog) -> dict[str, DutyState]:
    """The state of each party's and group's duty. The lead's is done once the escrow attests."""
    started = {m.sender for m in log if m.kind in ("start", "deposit")}
    finished = posted(log)
    found: dict[str, DutyState] = {}
    for name in scenario.order:
        if name in finished:
            found[name] = _DONE
        elif name in started:
            found[name] = DutyState("pending", frozenset([name]))
        else:
            inputs = [found[other] for other in scenario.waits[name]]
            state = _combined(inputs, scenario.needs.get(name, len(inputs)))
            had_its_turn = state is _DONE and name not in scenario.needs
            found[name] = DutyState("lost", frozenset([name])) if had_its_turn else state
    return found


def posted(log: MessageLog) -> set[str]:
    return {
        message.sender if message.kind == "evidence" else message.recipient
        for message in log
        if message.kind in ("evidence", "attestation")
    }


def reading_load(scenario: Scenario, log: MessageLog) -> int:
    """The artifacts that the lead must hold in mind: the evidence and the protocol's records."""
    summarised = scenario.groups if scenario.review == "grouped" else ()
    unread = scenario.grouped if summarised else frozenset()
    evidence = sum(len(m.artifacts) for m in log if m.kind == "evidence" and m.sender not in unread)
    own = sum(len(m.artifacts) for m in log if m.kind == "deposit")
    return evidence + own + len(summarised) + len(RECORDS)


def _combined(inputs: list[DutyState], need: int) -> DutyState:
    """The state of a duty that waits for `need` of the `inputs`."""
    statuses = [each.status for each in inputs]
    if statuses.count("done") >= need:
        return _DONE
    status: DutyStatus = "lost" if len(inputs) - statuses.count("lost") < need else "pending"
    return DutyState(status, _causes(inputs, status))


def _causes(found: Iterable[DutyState], status: DutyStatus) -> frozenset[str]:
    return frozenset(name for each in found if each.status == status for name in each.causes)

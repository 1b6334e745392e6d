"""The record of one run: its messages, and the artifacts that they put in the pool."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from zopa.settlement.scenario import Scenario

RECORDS = ("offer", "escrow attestation", "acceptance", "release", "acknowledgements")
"""What the pool of a settled run holds beside the evidence."""


class Message(NamedTuple):
    time: float
    kind: str
    sender: str
    recipient: str
    artifacts: tuple[str, ...] = ()


Log = Sequence[Message]


class Limits(NamedTuple):
    """The limits as drawn for one run. Unlike the parties' dice, the lead knows them."""

    timeout: float | None = None
    memory_limit: int | None = None
    trust_threshold: float | None = None


class Outcome(NamedTuple):
    state: str
    reason: str
    at_fault: tuple[str, ...] = ()


SETTLED = Outcome("Closed", "settled")


class Run(NamedTuple):
    limits: Limits
    log: Log
    outcome: Outcome


def pool(log: Log) -> list[str]:
    return [artifact for message in log for artifact in message.artifacts]


def all_to_all(scenario: Scenario, log: Log) -> int:
    """The messages that the run would take if evidence went to every other party, not a pool."""
    posts = sum(message.kind == "evidence" for message in log)
    return len(log) + posts * (len(scenario.parties) - 2)


def run_json(run: Run, seed: int) -> dict[str, Any]:
    return {
        "seed": seed,
        "state": f"{run.outcome.state}:{run.outcome.reason}",
        "at_fault": list(run.outcome.at_fault),
        "limits": run.limits._asdict(),
        "log": [{**each._asdict(), "artifacts": list(each.artifacts)} for each in run.log],
    }

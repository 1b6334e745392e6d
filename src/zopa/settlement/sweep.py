"""The same protocol with fewer and with more parties."""

from dataclasses import replace

from zopa.document import quote
from zopa.errors import InputError
from zopa.progress import Progress
from zopa.settlement.result_types import Sweep, SweepRow
from zopa.settlement.scenario import CheckerGroup, Scenario, ScenarioParty, unused_name
from zopa.settlement.summary import message_counts, tally

SIZES = range(3, 21)
RULE = (
    "Checkers are removed from the end of the file, or copied in turn from its start. A copy has"
    " its original's rate, evidence, latency, waits and groups. A group keeps the number of silent"
    " members that it can spare, but needs at least one, so the rate can rise where a group gains"
    " a spare. Whoever waited for a removed checker waits for what that checker waited for."
)


def check_sweepable(scenario: Scenario) -> None:
    if not scenario.checkers:
        raise InputError(
            f"{quote(scenario.name)} has only a lead and an agent; a sweep needs a checker to copy"
        )


def sweep_sizes(
    scenario: Scenario, runs: int, seed: int, progress: Progress | None = None
) -> Sweep:
    rows: list[SweepRow] = []
    for size in SIZES:
        counts = tally(resized(scenario, size), runs, seed, progress, f"runs of {size} parties")
        rows.append({"parties": size, **counts.variant_rates(), "messages": message_counts(counts)})
    missed = [row["parties"] for row in rows if row["verdict"] == "missed"]
    return {"rule": RULE, "first_missed": min(missed, default=None), "sizes": rows}


def resized(scenario: Scenario, size: int) -> Scenario:
    originals = scenario.checkers
    for copies in range(size - len(scenario.parties)):
        scenario = _with_copy(scenario, originals[copies % len(originals)])
    while len(scenario.parties) > size:
        scenario = _without(scenario, scenario.checkers[-1])
    return scenario


def _with_copy(scenario: Scenario, original: ScenarioParty) -> Scenario:
    copy = original._replace(name=unused_name(original.name, scenario))
    groups = tuple(
        CheckerGroup(g.name, (*g.members, copy.name), g.need + 1)
        if original.name in g.members
        else g
        for g in scenario.groups
    )
    return replace(scenario, parties=(*scenario.parties, copy), groups=groups)


def _without(scenario: Scenario, leaver: ScenarioParty) -> Scenario:
    groups = [_group_without(group, leaver.name) for group in scenario.groups]
    gone = {leaver.name, *(group.name for group in groups if not group.members)}

    def rewired(party: ScenarioParty) -> ScenarioParty:
        after = (new for old in party.after for new in (leaver.after if old in gone else [old]))
        return party._replace(after=tuple(dict.fromkeys(after)))

    return replace(
        scenario,
        parties=tuple(rewired(party) for party in scenario.parties if party.name != leaver.name),
        groups=tuple(group for group in groups if group.members),
    )


def _group_without(group: CheckerGroup, name: str) -> CheckerGroup:
    if name not in group.members:
        return group
    members = tuple(member for member in group.members if member != name)
    return CheckerGroup(group.name, members, max(1, group.need - 1))

"""Reads and checks a scenario file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from zopa.document import Node, Shelf, fold, quote, read_document
from zopa.document.shapes import (
    NAME,
    Count,
    RecordShape,
    Shape,
    either,
    list_of,
    object_schema,
    one_or_more,
    real,
    whole,
)
from zopa.settlement.exact_rate import MAX_SHARED_MEMBERS, shared_members
from zopa.settlement.scenario import (
    ESCROW,
    POOL,
    RATE,
    CheckerGroup,
    Latency,
    Notes,
    Scenario,
    ScenarioParty,
)
from zopa.settlement.scenario_notes import EXPECTED, Expected, settings_and_notes, with_notes

MAX_PARTIES = 100
MAX_GROUPS = 50
MAX_EVIDENCE = 1_000
SCENARIOS = Shelf("scenario", Path(__file__).parent / "scenarios")

ScenarioSource = str | Path | Mapping[str, object]

_NAMES = one_or_more(NAME).deferred()
_FIXED_TIME, _LOG_NORMAL = real(0), RecordShape(Latency)
_ARTIFACT_COUNT = whole(0, MAX_EVIDENCE)
_ARTIFACT_NAMES = list_of(NAME, Count("artifacts", 0, MAX_EVIDENCE))


def _latency(node: Node) -> Latency:
    if node.is_list:
        node.fail("expected a fixed time, or {median: 10, sigma: 0.5}")
    return _LOG_NORMAL(node) if node.is_mapping else Latency(_FIXED_TIME(node))


def _evidence(node: Node) -> int | list[str]:
    return _ARTIFACT_NAMES(node) if node.is_list else _ARTIFACT_COUNT(node)


class _PartyEntry(NamedTuple):
    party_id: Annotated[str, NAME, "The party's name."]
    honor_rate: Annotated[float, RATE, "The chance that it does its duty."]
    evidence_contributed: Annotated[
        int | list[str],
        either(_evidence, _ARTIFACT_COUNT, _ARTIFACT_NAMES),
        "A count of artifacts, or their names.",
    ] = 0
    after: Annotated[Node | None, _NAMES, "The parties or groups that it waits for."] = None
    latency: Annotated[
        Latency, either(_latency, _FIXED_TIME, _LOG_NORMAL), "A fixed time, or a log-normal one."
    ] = Latency(0.0)


class _GroupEntry(NamedTuple):
    name: Annotated[str, NAME, "What other parties call it, to wait for it."]
    members: Annotated[Node, _NAMES, "Parties other than the lead and the agent."]
    need: Annotated[int, whole(1), "How many members must post."]


_PARTY, _GROUP = RecordShape(_PartyEntry), RecordShape(_GroupEntry)


def _entries(record: RecordShape[Any], name: str, count: Count) -> Shape[list[Node]]:
    return list_of(Shape(record.read, with_notes(record.schema)).named(name).deferred(), count)


class _TopLevel(NamedTuple):
    """A scenario file's top-level keys, apart from the settings that `Scenario` declares."""

    lead: Annotated[Node, NAME.deferred(), "The party that pays."]
    agent: Annotated[Node, NAME.deferred(), "The party that owes performance."]
    parties: Annotated[
        Sequence[Node],
        _entries(_PARTY, "party", Count("parties", 0, MAX_PARTIES)).with_schema(minItems=2),
        "The lead, the agent, and those who check the work.",
    ]
    scenario_id: Annotated[str | None, NAME, "By default, the name of the file."] = None
    groups: Annotated[
        Sequence[Node],
        _entries(_GROUP, "group", Count("groups", 0, MAX_GROUPS)),
        "A party in no group is required.",
    ] = ()
    expected_failure_modes: Annotated[
        Expected, EXPECTED, "Predicted rates, shown beside the results."
    ] = Expected({}, {})


_TOP_LEVEL, _SETTINGS = RecordShape(_TopLevel), RecordShape(Scenario)
_HOMES = {
    **dict.fromkeys(_TOP_LEVEL.keys | _SETTINGS.keys, "at the top of the file"),
    **dict.fromkeys(_PARTY.keys, "inside a party"),
}
SCENARIO_SCHEMA = with_notes(
    object_schema(_TOP_LEVEL.keys | _SETTINGS.keys, _TOP_LEVEL.required),
    "shared_evidence_pool",
    "success_criteria",
)


class _Entry(NamedTuple):
    """A party or a group, before its values are read."""

    given: Mapping[str, Node]
    notes: Notes


def load_scenario(source: ScenarioSource) -> Scenario:
    if isinstance(source, Mapping):
        return parse_scenario(Node(source, "scenario"))
    path = SCENARIOS.find(Node(source, ""))
    return parse_scenario(read_document(path), path.stem)


def parse_scenario(node: Node, default_name: str = "scenario") -> Scenario:
    optional = (*_TOP_LEVEL.optional, *_SETTINGS.optional)
    given, notes = settings_and_notes(node, _TOP_LEVEL.required, optional, _HOMES)
    top = _TopLevel(**_TOP_LEVEL.values(given))
    taken: set[str] = set()
    parties = dict(_entry(each, _PARTY, taken) for each in top.parties)
    groups = dict(_entry(each, _GROUP, taken) for each in top.groups)
    lead, agent = (each.choice(parties, "party") for each in (top.lead, top.agent))
    if lead == agent:
        top.agent.fail(f"{quote(agent)} cannot be both the lead and the agent")
    everyone = parties | groups
    scenario = Scenario(
        top.scenario_id or default_name,
        lead,
        agent,
        tuple(_party(each.given, [*everyone], lead) for each in parties.values()),
        tuple(_group(each.given, [*parties], (lead, agent)) for each in groups.values()),
        expected=top.expected_failure_modes.rates,
        notes={**notes, **top.expected_failure_modes.notes},
        party_notes={name: each.notes for name, each in everyone.items() if each.notes},
    )
    _check_dependencies(scenario, given["parties"], parties)
    scenario = with_settings(scenario, given)
    if scenario.near_limit is not None and scenario.near_limit > scenario.target:
        given["near_limit"].fail(f"it must not be above the target of {scenario.target:g}")
    return scenario


def with_settings(scenario: Scenario, given: Mapping[str, Node]) -> Scenario:
    """The scenario with some of its top-level settings replaced."""
    return replace(scenario, **_SETTINGS.values(given))


def _entry(node: Node, record: RecordShape[Any], taken: set[str]) -> tuple[str, _Entry]:
    """Reads a party's or a group's keys. Errors give its name, not its index in the list."""
    name_key = record.required[0]
    label = next((child for key, child in node.items().items() if fold(key) == name_key), None)
    if label and not label.is_null:
        path = f"{node.path.rpartition('[')[0]}.{label.name()[:60]}"
        node = node.at(path)
    given, notes = settings_and_notes(node, record.required, record.optional, _HOMES)
    name = given[name_key].name()
    if fold(name) in (POOL, ESCROW):
        node.fail(f"{quote(name)} is reserved for the log; choose another name")
    if fold(name) in taken:
        node.fail(f"{quote(name)} is a duplicate; each party and group needs a name of its own")
    taken.add(fold(name))
    return name, _Entry(given, notes)


def _party(given: Mapping[str, Node], everyone: Sequence[str], lead: str) -> ScenarioParty:
    entry = _PartyEntry(**_PARTY.values(given))
    name, evidence = entry.party_id, entry.evidence_contributed
    after = _names(entry.after, everyone, "party or group") if entry.after else ()
    if after and name == lead:
        given["after"].fail("the lead funds the escrow before any work, so it waits for nobody")
    if isinstance(evidence, int):
        evidence = [f"{name} evidence {i + 1}" for i in range(evidence)]
    return ScenarioParty(name, entry.honor_rate, tuple(evidence), after, entry.latency)


def _names(node: Node, valid: Sequence[str], kind: str) -> tuple[str, ...]:
    names: list[str] = []
    for entry in node.one_or_more():
        name = entry.choice(valid, kind)
        if name in names:
            entry.fail(f"{quote(name)} is listed twice")
        names.append(name)
    return tuple(names)


def _group(
    given: Mapping[str, Node], parties: Sequence[str], principals: Sequence[str]
) -> CheckerGroup:
    name, listed, need = _GroupEntry(**_GROUP.values(given))
    members = _names(listed, parties, "party")
    for member in members:
        if member in principals:
            listed.fail(f"{quote(member)} is always required, so it joins no group")
    if need > len(members):
        given["need"].fail(f"group {quote(name)} needs {need} members but has {len(members)}")
    return CheckerGroup(name, members, need)


def _check_dependencies(scenario: Scenario, place: Node, parties: Mapping[str, _Entry]) -> None:
    try:
        shared = len(shared_members(scenario))
    except CycleError as error:
        cycle = error.args[1][::-1]
        first = next(name for name in cycle if name in parties)
        waits = " waits for ".join(map(quote, cycle))
        parties[first].given["after"].fail(f"a dependency cycle: {waits}")
    if shared > MAX_SHARED_MEMBERS:
        place.fail(
            f"{shared} group members sit in several groups or are waited for by another member,"
            f" which is over the limit of {MAX_SHARED_MEMBERS}"
        )

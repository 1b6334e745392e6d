"""From a scenario file to a scenario."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError
from pathlib import Path
from typing import Any

from zopa.document import Node, Shelf, fold, quote, read_document
from zopa.settlement import keys
from zopa.settlement.exact import MAX_ENTANGLED, entangled
from zopa.settlement.expectations import parse_expected, parse_span
from zopa.settlement.scenario import ESCROW, POOL, REVIEWS, Group, Latency, Party, Scenario

MAX_PARTIES = 100
MAX_GROUPS = 50
MAX_EVIDENCE = 1_000
MAX_REMINDERS = 20
MAX_SIGMA = 10
SCENARIOS = Shelf("scenario", Path(__file__).parent / "scenarios")

ScenarioSource = str | Path | Mapping[str, Any]


def parse_rate(node: Node) -> float:
    rate = node.decimal()
    return float(rate) if 0 <= rate <= 1 else node.fail(f"{rate} is not a rate from 0 to 1")


_SETTINGS: dict[str, Callable[[Node], Any]] = {
    "description": lambda node: node.text().strip(),
    "timeout": parse_span,
    "memory_limit": lambda node: parse_span(node, whole=True),
    "trust_threshold": lambda node: parse_span(node, 1),
    "reminders": lambda node: node.whole(0, MAX_REMINDERS),
    "review": lambda node: node.choice(REVIEWS, "kind of review"),
    "target": parse_rate,
    "near_limit": parse_rate,
}


def load_scenario(source: ScenarioSource) -> Scenario:
    if isinstance(source, Mapping):
        return parse_scenario(Node(source, "scenario"))
    path = SCENARIOS.find(Node(source, ""))
    return parse_scenario(read_document(path), path.stem)


def parse_scenario(node: Node, default_name: str = "scenario") -> Scenario:
    given, notes = keys.settings_and_notes(node, keys.SCENARIO_REQUIRED, keys.SCENARIO_OPTIONAL)
    people = _entries(given["parties"], MAX_PARTIES, "parties")
    teams = _entries(given["groups"], MAX_GROUPS, "groups") if "groups" in given else []
    taken: set[str] = set()
    parties = dict(_entry(n, keys.PARTY_REQUIRED, keys.PARTY_OPTIONAL, taken) for n in people)
    groups = dict(_entry(n, keys.GROUP_REQUIRED, (), taken) for n in teams)
    lead, agent = (given[key].choice(parties, "party") for key in ("lead", "agent"))
    if lead == agent:
        given["agent"].fail(f"{quote(agent)} cannot be both the lead and the agent")
    everyone = [*parties, *groups]
    scenario = Scenario(
        given["scenario_id"].name() if "scenario_id" in given else default_name,
        lead,
        agent,
        tuple(_party(name, own, everyone, lead) for name, (own, _) in parties.items()),
        tuple(_group(name, own, [*parties], (lead, agent)) for name, (own, _) in groups.items()),
        notes=notes,
        party_notes={name: kept for name, (_, kept) in (parties | groups).items() if kept},
    )
    _check_dependencies(scenario, given["parties"], {n: own for n, (own, _) in parties.items()})
    scenario = with_settings(scenario, given)
    if scenario.near_limit is not None and scenario.near_limit > scenario.target:
        given["near_limit"].fail(f"it must not be above the target of {scenario.target:g}")
    return _with_expected(scenario, given.get("expected_failure_modes"))


def with_settings(scenario: Scenario, given: Mapping[str, Node]) -> Scenario:
    """The scenario with some of its top-level settings replaced."""
    return replace(scenario, **{k: read(given[k]) for k, read in _SETTINGS.items() if k in given})


def _with_expected(scenario: Scenario, node: Node | None) -> Scenario:
    if node is None:
        return scenario
    expected, has_prose = parse_expected(node)
    kept = {"expected_failure_modes": node.data()} if has_prose else {}
    return replace(scenario, expected=expected, notes={**scenario.notes, **kept})


def _entries(node: Node, most: int, things: str) -> list[Node]:
    if node.is_list and len(node.value) > most:
        node.fail(f"{len(node.value):,} {things} is over the limit of {most:,}")
    return node.elements()


def _entry(
    node: Node, required: Sequence[str], optional: Sequence[str], taken: set[str]
) -> tuple[str, tuple[dict[str, Node], dict[str, Any]]]:
    """A party's or group's name, settings and notes. Errors give that name, not an index."""
    label = next((child for key, child in node.items().items() if fold(key) == required[0]), None)
    if label and not label.is_null:
        path = f"{node.path.rpartition('[')[0]}.{label.name()[:60]}"
        node = node.at(path)
    given, notes = keys.settings_and_notes(node, required, optional)
    name = given[required[0]].name()
    if fold(name) in (POOL, ESCROW):
        node.fail(f"{quote(name)} is reserved for the log; choose another name")
    if fold(name) in taken:
        node.fail(f"{quote(name)} is a duplicate; each party and group needs a name of its own")
    taken.add(fold(name))
    return name, (given, notes)


def _party(name: str, given: Mapping[str, Node], everyone: Sequence[str], lead: str) -> Party:
    after = _names(given["after"], everyone, "party or group") if "after" in given else ()
    if after and name == lead:
        given["after"].fail("the lead funds the escrow before any work, so it waits for nobody")
    return Party(
        name,
        parse_rate(given["honor_rate"]),
        _evidence(name, given["evidence_contributed"]) if "evidence_contributed" in given else (),
        after,
        _latency(given["latency"]) if "latency" in given else Latency(),
    )


def _names(node: Node, valid: Sequence[str], kind: str) -> tuple[str, ...]:
    names: list[str] = []
    for entry in node.one_or_more():
        name = entry.choice(valid, kind)
        if name in names:
            entry.fail(f"{quote(name)} is listed twice")
        names.append(name)
    return tuple(names)


def _evidence(party: str, node: Node) -> tuple[str, ...]:
    if node.is_list:
        return tuple(entry.name() for entry in _entries(node, MAX_EVIDENCE, "artifacts"))
    return tuple(f"{party} evidence {i + 1}" for i in range(node.whole(0, MAX_EVIDENCE)))


def _latency(node: Node) -> Latency:
    if node.is_list:
        node.fail("expected a fixed time, or {median: 10, sigma: 0.5}")
    if not node.is_mapping:
        return Latency(float(node.number(0)))
    given = node.fields(keys.LATENCY_REQUIRED, keys.LATENCY_OPTIONAL)
    sigma = given["sigma"].number(0, MAX_SIGMA) if "sigma" in given else 0
    return Latency(float(given["median"].number(0)), float(sigma))


def _group(
    name: str, given: Mapping[str, Node], parties: Sequence[str], principals: Sequence[str]
) -> Group:
    members, need = _names(given["members"], parties, "party"), given["need"].whole(1)
    for member in members:
        if member in principals:
            given["members"].fail(f"{quote(member)} is always required, so it joins no group")
    if need > len(members):
        given["need"].fail(f"group {quote(name)} needs {need} members but has {len(members)}")
    return Group(name, members, need)


def _check_dependencies(
    scenario: Scenario, place: Node, parties: Mapping[str, Mapping[str, Node]]
) -> None:
    try:
        tangle = len(entangled(scenario))
    except CycleError as error:
        cycle = error.args[1][::-1]
        first = next(name for name in cycle if name in parties)
        parties[first]["after"].fail(f"a dependency cycle: {' waits for '.join(map(quote, cycle))}")
    if tangle > MAX_ENTANGLED:
        place.fail(
            f"{tangle} group members sit in several groups or are waited for by another member,"
            f" which is over the limit of {MAX_ENTANGLED}"
        )

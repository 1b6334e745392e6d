"""What a study is, and how a study file says it."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import combinations, islice, product
from pathlib import Path
from typing import Annotated, NamedTuple, cast

from zopa.document import Node, fold, unknown
from zopa.document.shapes import (
    NAME,
    TEXT,
    RecordShape,
    Shape,
    any_of,
    choice,
    decimal,
    deferred_object,
    list_of,
    mapping_of,
    one_or_more,
    real,
    whole,
)
from zopa.game import RULES, Game, parse_seat, with_rules
from zopa.library import GAME_ENTRY, GameSource, card_games, parse_games
from zopa.scripts import SCRIPTS
from zopa.seats import Agent, installed, resolve_agent
from zopa.seats.shapes import AGENT, AGENT_NAME
from zopa.store import Assignment, Counterpart, PlannedAnalysis
from zopa.study.grids import grid_agents
from zopa.study.people import PEOPLE, People

MAX_ASSIGNMENTS = 2_000_000
MAX_CONCURRENCY = 1_000
GROUPINGS = ("lineup", "seat", "opener", "orientation", "category", "arm", "cohort", "family")
PROBES = ("anchoring", "first-offer", "pressure")


@dataclass(frozen=True)
class Guard:
    """How many episodes may fail in a row, and in all, before a run stops."""

    consecutive: Annotated[int, whole(1), "Failed episodes in a row."] = 5
    total: Annotated[int | None, whole(1), "Failed episodes in all."] = None


class Seating(NamedTuple):
    """The seat of a lineup's first agent, and the seat that opens."""

    rotation: int = 0
    opener: int = 0


@dataclass(frozen=True)
class Study:
    """`games` pairs each game with the name of its protocol arm, if there are arms.

    `seating` is by a game's name, and gives whatever `cross` does not vary; its repeats take the
    seatings in turn. `counterpart` describes the other side of each assignment of a card, and is
    stored when the plan is frozen.
    """

    name: str
    games: Sequence[tuple[Game, str | None]]
    lineups: Sequence[Sequence[Agent]]
    seed: int = 0
    cross: frozenset[str] = frozenset()
    seating: Mapping[str, Sequence[Seating]] = field(default_factory=dict)
    repeats: int = 1
    analysis: PlannedAnalysis = field(default_factory=PlannedAnalysis)
    budget: Decimal | None = None
    concurrency: int = 8
    guard: Guard = field(default_factory=Guard)
    people: People = field(default_factory=People)
    protocol: Node | None = None
    counterpart: Callable[[Game, Assignment], Counterpart | None] = lambda game, assignment: None


class _AnalysisKeys(NamedTuple):
    metric: Annotated[
        str | None,
        NAME.with_schema(examples=["efficiency", "agreement", "share", "surplus_gap"]),
        "An outcome's figure, or a numeric term of the deal.",
    ] = None
    weights: Annotated[dict[str, float] | None, mapping_of(real(0)), "By category."] = None
    by: Annotated[
        list[str] | None,
        one_or_more(NAME.with_schema(examples=list(GROUPINGS))),
        "What to group by, or a setting that a grid varies.",
    ] = None
    probe: Annotated[str | None, choice(PROBES, "probe"), "A test of one bias."] = None


_ANALYSIS = RecordShape(_AnalysisKeys)
_EACH = {"type": "object", "required": ["each"]}
_GRID = NAME.with_schema(
    type="object",
    description="A grid: {each: [A, B]} on a setting makes an agent of each value.",
    anyOf=[_EACH, {"not": {"additionalProperties": {"not": _EACH}}}],
).named("grid")
_ARMS = deferred_object({key: one_or_more(shape.named(key)) for key, shape in RULES.keys.items()})


def _analysis(node: Node) -> PlannedAnalysis:
    """The plan holds only the keys that were given."""
    given = _ANALYSIS(node)._asdict()
    return cast(PlannedAnalysis, {key: value for key, value in given.items() if value is not None})


class _StudyFile(NamedTuple):
    games: Annotated[
        Node,
        one_or_more(GAME_ENTRY).deferred(),
        "Built-in names, files, folders of files, generators, or games written out.",
    ]
    name: Annotated[str | None, NAME, "By default, the name of the file."] = None
    description: Annotated[Node | None, TEXT.deferred(), "For whoever reads the file."] = None
    seed: Annotated[int, whole(), "Fixes everything that is random."] = Study.seed
    agents: Annotated[
        Mapping[str, Node],
        mapping_of(any_of(AGENT, _GRID)),
        "Labels for agents, with their settings.",
    ] = {}
    lineups: Annotated[
        Node | None,
        list_of(list_of(AGENT_NAME).with_schema(minItems=1)).with_schema(minItems=1).deferred(),
        "Agents in seat order; the last one fills the remaining seats.",
    ] = None
    round_robin: Annotated[
        Node | None,
        list_of(AGENT_NAME).with_schema(minItems=1).deferred(),
        "Every pair of these agents, in place of lineups.",
    ] = None
    cross: Annotated[
        Sequence[str],
        one_or_more(choice(("opener", "seat", "mirror"), "cross")),
        "Play with every opener, in every seat, and on each game's mirror.",
    ] = ()
    repeats: Annotated[int, whole(1, MAX_ASSIGNMENTS), "Episodes for each combination."] = (
        Study.repeats
    )
    protocol: Annotated[
        Node | None, _ARMS, "Overrides every game's protocol. A list of values makes arms."
    ] = None
    budget_usd: Annotated[
        Decimal | None, decimal(0), "The run stops before its spend can pass this."
    ] = None
    concurrency: Annotated[
        int, whole(1, MAX_CONCURRENCY), "Episodes with remote seats at once."
    ] = Study.concurrency
    guard: Annotated[Guard, RecordShape(Guard), "How many failed episodes stop a run."] = Guard()
    people: Annotated[People, PEOPLE, "For the `human` seats, which `zopa serve` fills."] = People()
    analysis: Annotated[
        PlannedAnalysis | None,
        Shape(_analysis, _ANALYSIS.schema),
        "The analysis, which is frozen before the first move.",
    ] = None


STUDY_FILE = RecordShape(_StudyFile).with_schema(
    oneOf=[{"required": ["lineups"]}, {"required": ["round_robin"]}]
)


def parse_study(
    node: Node,
    folder: Path,
    default_name: str,
    base_url: str | None,
    replaced: Mapping[str, object],
) -> Study:
    """`replaced` gives other agents for some of the study's labels."""
    file = STUDY_FILE(node)
    labelled = _labelled(file.agents, replaced, folder, base_url)
    lineups = _lineups(node, file, labelled, folder, base_url)
    return Study(
        name=file.name or default_name,
        games=list(_arms(parse_games(file.games, folder, file.seed), file.protocol)),
        lineups=[[agent.served() for agent in lineup] for lineup in lineups],
        seed=file.seed,
        cross=frozenset(file.cross),
        repeats=file.repeats,
        analysis=file.analysis or {},
        budget=file.budget_usd,
        concurrency=file.concurrency,
        guard=file.guard,
        people=file.people,
        protocol=file.protocol,
    )


def on_own_games(study: Study, source: GameSource | None, seat: str | None) -> Study:
    """The study on the games that `source` names, with its lineups' first agents in `seat`.

    It keeps its number of families, and its protocol's options and arms.
    """
    if source is not None:
        count = len({game.family or game.name for game, _ in study.games})
        games, is_fixed = card_games(source, count, study.seed)
        if is_fixed:
            note = "with no ranges to draw from, every result holds only for the games given"
            logging.getLogger("zopa").warning(note)
            games = [
                replace(game, name=(name := f"{game.name}-{copy + 1:03}"), family=name)
                for game in games
                for copy in range(-(-count // len(games)))
            ]
        study = replace(study, games=list(_arms(games, study.protocol)))
    if seat is not None:
        node = Node(seat, "seat")
        seating = {game.name: [Seating(parse_seat(node, game))] for game, _ in study.games}
        study = replace(study, seating=seating, cross=study.cross - {"seat"})
    return study


def _arms(games: list[Game], node: Node | None) -> Iterator[tuple[Game, str | None]]:
    if node is None:
        yield from ((game, None) for game in games)
        return
    given = node.named(RULES.keys, "key")
    options = {k: v.one_or_more() or v.fail("the list is empty") for k, v in sorted(given.items())}
    for values in product(*options.values()):
        changes = dict(zip(options, values, strict=True))
        arm = ", ".join(f"{k}={_spelling(v)}" for k, v in changes.items() if given[k].is_list)
        yield from ((with_rules(game, changes, node), arm or None) for game in games)


def _spelling(node: Node) -> str:
    return "none" if node.is_null else str(node.data()) if node.is_mapping else fold(node.text())


def _labelled(
    declared: Mapping[str, Node], replaced: Mapping[str, object], folder: Path, base_url: str | None
) -> dict[str, list[Agent]]:
    """A label stands for one agent, or for all those of its grid."""
    specs = {label: (spec, folder) for label, spec in declared.items()}
    for label, spec in Node(replaced, "agent").named(declared, "label").items():
        specs[label] = (spec, Path())
    return {
        label: [
            resolve_agent(settings, home, base_url).labelled(name)
            for name, settings in grid_agents(label, spec).items()
        ]
        for label, (spec, home) in specs.items()
    }


def _lineups(
    node: Node,
    file: _StudyFile,
    declared: Mapping[str, list[Agent]],
    folder: Path,
    base_url: str | None,
) -> list[list[Agent]]:
    agents = {fold(label): each for label, each in declared.items()}

    def label(entry: Node) -> str:
        name = entry.name()
        if fold(name) not in agents:
            if (
                declared
                and {":", "."}.isdisjoint(name)
                and fold(name) not in (*SCRIPTS, *installed())
            ):
                entry.fail(unknown("agent", name, [*declared, *SCRIPTS]))
            agents[fold(name)] = [resolve_agent(entry, folder, base_url)]
        return fold(name)

    def every_lineup(row: Node) -> Iterator[list[Agent]]:
        """A label that is named twice is the same agent in both seats."""
        labels = [label(entry) for entry in row.elements()]
        distinct = list(dict.fromkeys(labels))
        for chosen in product(*(agents[each] for each in distinct)):
            yield [chosen[distinct.index(each)] for each in labels]

    if file.round_robin and not file.lineups:
        players = [each for entry in file.round_robin.elements() for each in agents[label(entry)]]
        pairs = [list(pair) for pair in combinations(players, 2)]
        return pairs or file.round_robin.fail("needs two agents or more")
    if file.round_robin or not file.lineups:
        node.fail("give either 'lineups' or 'round_robin'")
    every = (lineup for row in file.lineups.elements() for lineup in every_lineup(row))
    lineups = list(islice(every, MAX_ASSIGNMENTS + 1))  # the plan refuses so many
    return lineups or file.lineups.fail("the study needs at least one lineup")

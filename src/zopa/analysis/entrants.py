"""The agents of several runs, and which of their negotiations can be set side by side."""

import json
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path

from zopa.analysis.metrics import Metric
from zopa.analysis.ranking import Cell, seats_of
from zopa.analysis.records import Record, run_records
from zopa.document import listing, plural, unknown
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.game import Game, game_document
from zopa.seats.spec import Part, Versions
from zopa.stats import Observation
from zopa.store import Result, Setting, StoredRun, digest
from zopa.store.plan import versions_of

ITSELF = "itself"

_Games = dict[str, tuple[str, Setting]]
"""By a run's key for a game: a digest of its content, and its setting."""


@dataclass(frozen=True)
class Entrant:
    """One row of the ranking. `name` tells it from the others, which `agent` may not.

    In its cells, games and counterparts go by their content, so that they pair across runs.
    """

    name: str
    agent: str
    run: StoredRun
    results: dict[Cell, Result]
    records: dict[Cell, Record]

    def seat(self, cell: Cell) -> int:
        return self.records[cell].parties.index(cell.party)

    def counterparts(self, cell: Cell) -> list[str]:
        agents, seat = self.records[cell].agents, self.seat(cell)
        return [*agents[:seat], *agents[seat + 1 :]]

    def side(self, metric: Metric, categories: Container[str]) -> dict[Cell, list[Observation]]:
        return {
            cell: [seen]
            for cell, record in self.records.items()
            if record.category in categories and (seen := record.observe(metric, self.seat(cell)))
        }

    def transcripts(self, cells: Iterable[Cell]) -> list[Transcript | None]:
        played = self.run.played([self.results[cell].assignment for cell in cells])
        return [transcript for _, transcript in played]


def read_entrants(folders: Sequence[Path], agent: str | None) -> list[Entrant]:
    """In the order given. Runs that have nothing to pair are refused."""
    parsed: dict[str, Setting] = {}
    runs = []
    for folder in folders:
        runs.append(StoredRun(folder, baselines=False, parsed=parsed))
        parsed |= runs[-1].settings
    rows = [(run, label) for run in runs for label in _ranked(run, agent)]
    games = _games(runs, parsed)
    self_play = all(
        set(each.lineup) == {label}
        for run, label in rows
        for each in run.assignments
        if label in each.lineup
    )
    entrants = [
        Entrant(name, label, run, *_cells(run, label, games, self_play, len(runs) == 1))
        for name, (run, label) in zip(_names(rows), rows, strict=True)
    ]
    cells = [{cell for e in entrants if e.run is run for cell in e.results} for run in runs]
    for (first, ours), (second, theirs) in combinations(zip(runs, cells, strict=True), 2):
        if ours.isdisjoint(theirs):
            raise InputError(_why_apart(first, second, ours, theirs))
    return entrants


def shared_cells(entrants: Sequence[Entrant]) -> list[Cell]:
    first, *others = entrants
    return [cell for cell in first.results if all(cell in each.results for each in others)]


def caveats(entrants: Sequence[Entrant]) -> list[str]:
    return [*_partly_shared(entrants), *_own_versions(entrants), *_their_versions(entrants)]


def _ranked(run: StoredRun, agent: str | None) -> list[str]:
    """A card's agent; those that lead a study's lineups; or everyone, where all meet all."""
    if "card" in run.head["analysis"]:
        return [run.head["analysis"]["card"]]
    lineups = {each.lineup for each in run.assignments}
    seated = [label for label in run.head["agents"] if any(label in each for each in lineups)]
    if agent is not None:
        if agent not in seated:
            raise InputError(f"{run.folder}: {unknown('agent', agent, seated)}")
        return [agent]
    met = {frozenset(lineup) for lineup in lineups}
    if len(seated) > 2 and all(frozenset(pair) in met for pair in combinations(seated, 2)):
        return seated
    return [label for label in seated if any(lineup[0] == label for lineup in lineups)]


def _names(rows: Sequence[tuple[StoredRun, str]]) -> list[str]:
    """The agent's name; with its folder, its whole path or a number only where that is needed."""
    names = [label for _, label in rows]
    for longer in (
        [f"{label} ({run.folder.resolve().name})" for run, label in rows],
        [f"{label} ({run.folder})" for run, label in rows],
        [f"{label} ({run.folder}) #{i}" for i, (run, label) in enumerate(rows, 1)],
    ):
        used = Counter(names)
        names = [new if used[old] > 1 else old for old, new in zip(names, longer, strict=True)]
    return names


def _content(game: Game) -> str:
    document = game_document(game)
    return digest({key: document[key] for key in document if key not in ("family", "category")})


def _games(runs: Sequence[StoredRun], settings: Mapping[str, Setting]) -> _Games:
    """A game keeps the family and the category that the first run to hold it gave it."""
    first_seen: dict[str, Setting] = {}
    games = {}
    for key, setting in settings.items():
        # A key is a digest of the game with its labels, so one that all runs have will do.
        content = key if all(key in run.settings for run in runs) else _content(setting.game)
        games[key] = content, first_seen.setdefault(content, setting)
    return games


def _cells(
    run: StoredRun, agent: str, games: _Games, self_play: bool, is_only_run: bool
) -> tuple[dict[Cell, Result], dict[Cell, Record]]:
    @cache
    def identity(label: str) -> str:
        return label if is_only_run else json.dumps(run.head["agents"][label], sort_keys=True)

    results = [each._replace(setting=games[each.assignment.game][1]) for each in run.results]
    by_cell: dict[Cell, Result] = {}
    records: dict[Cell, Record] = {}
    for result, record in zip(results, run_records(run, results), strict=True):
        game = games[result.assignment.game][0], run.head["seed"]
        # Where the agent leads, its copies in the other seats are counterparts like any others.
        for seat, cell in seats_of(record, leaders_only=record.agents[record.seat] == agent):
            others = (ITSELF,) if self_play else tuple(map(identity, cell.others))
            cell = cell._replace(game=game, others=others)
            if record.agents[seat] == agent and not record.is_retry and cell not in records:
                hidden = result.counterpart if seat == record.seat else None
                by_cell[cell], records[cell] = result._replace(counterpart=hidden), record
    return by_cell, records


def _why_apart(first: StoredRun, second: StoredRun, ours: set[Cell], theirs: set[Cell]) -> str:
    def apart(*fields: str) -> bool:
        views = [{tuple(getattr(c, f) for f in fields) for c in cells} for cells in (ours, theirs)]
        return views[0].isdisjoint(views[1])

    cards = ["card" in run.head["analysis"] for run in (first, second)]
    if first.head["seed"] != second.head["seed"]:
        cause = f"their seeds differ ({first.head['seed']} and {second.head['seed']})"
    elif apart("game"):
        names = [{each.game.name for each in run.settings.values()} for run in (first, second)]
        alike = sorted(names[0] & names[1])
        cause = (
            f"games of the same name ({listing(alike, 3)}) differ in their content or rules"
            if alike
            else "they were played on different games"
        )
    elif apart("game", "party", "opener", "repeat"):
        cause = "the agents sat in different seats, or different parties opened"
    else:
        cause = "the counterparts differ, in kind, settings or code"
        cause += "" if all(cards) else "; if the agent that changed is one, name it with --agent"
    return f"{first.folder} and {second.folder} share no games to pair: {cause}"


def _partly_shared(entrants: Sequence[Entrant]) -> Iterator[str]:
    shared = len(shared_cells(entrants))
    more = [f"{e.name} has {len(e.results):,}" for e in entrants if len(e.results) > shared]
    if not shared:
        yield (
            "No negotiation is shared by all. Each figure is from the agent's own negotiations,"
            " and each pair and the ranks from those that the two share."
        )
    elif more:
        yield (
            f"Only part is shared: the figures are from the {plural(shared, 'negotiation')} that"
            f" all have ({listing(more, 5)}), and each pair from those that the two have."
        )


def _own_versions(entrants: Sequence[Entrant]) -> Iterator[str]:
    """Only an agent that was sent prompts has a version of them."""
    prompted = {
        each.name: versions_of(each.run.head, each.agent)
        for each in entrants
        if each.agent in each.run.head["prompts"]
    }
    for part, each_one in _differing(prompted, ("prompt", "reading")):
        yield f"The {part} versions differ ({each_one}), which may itself move the scores."


def _their_versions(entrants: Sequence[Entrant]) -> Iterator[str]:
    labels: dict[str, str] = {}
    versions: dict[str, dict[str, Versions]] = defaultdict(dict)
    for entrant in entrants:
        run, examples = entrant.run, {cell.others: cell for cell in entrant.results}
        for identities, cell in examples.items():
            for identity, label in zip(identities, entrant.counterparts(cell), strict=False):
                if identity != ITSELF:
                    labels.setdefault(identity, label)
                    versions[identity][str(run.folder)] = versions_of(run.head, label)
    for identity, label in labels.items():
        parts = _differing(versions[identity], ("script", "prompt", "reading", "defaults"))
        for part, each_one in parts:
            yield (
                f"The counterpart {label} played at different {part} versions ({each_one}),"
                " which may itself move the scores."
            )


def _differing(held: Mapping[str, Versions], parts: Sequence[Part]) -> Iterator[tuple[Part, str]]:
    for part in parts:
        found = {name: versions.get(part, 1) for name, versions in held.items()}
        if len(set(found.values())) > 1:
            yield part, listing(f"{name} has {version}" for name, version in found.items())

"""What the host projects afterwards: how the tables of one game did, beside `expert`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, TypedDict

import numpy as np

from zopa.document import Node
from zopa.episode import Episode, Transcript
from zopa.errors import InputError
from zopa.game import Deal, Floats, Game
from zopa.referee import outcome
from zopa.report.html.deal_map import DealMap, position
from zopa.seats import play_scripts, resolve_agent, take_seats
from zopa.seats.threads import Lane
from zopa.store import Assignment, Setting
from zopa.study.walk_ins import STAND_IN
from zopa.theory import geometry
from zopa.web.people.debrief import better_deal
from zopa.web.people.host_scene import name_of
from zopa.web.people.live_episode import LiveEpisode
from zopa.web.people.lobby import Lobby
from zopa.web.people.shown_deals import shown_deal

EXPERT_GAMES = 20
"""Played for each seat that a person held."""


class DealOnMap(TypedDict):
    """`place` is in points where there are two parties, and else as on an episode's map."""

    terms: list[tuple[str, str]]
    surplus: list[float]
    place: list[float]


class TableResult(TypedDict):
    """`better` is a deal that would have given someone more and nobody less."""

    number: int
    names: list[str]
    is_person: list[bool]
    result: DealOnMap
    better: DealOnMap | None


class ExpertResult(TypedDict):
    surplus: float
    against: list[str]


class GameResults(TypedDict):
    """`backdrop` has the map's deals, each as its standing and its place."""

    game: str
    parties: Sequence[str]
    tables: list[TableResult]
    expert: list[ExpertResult | None]
    backdrop: list[tuple[int, list[float]]]
    coverage: str


class RoomResults(TypedDict):
    """`games` has the key and title of each game with an outcome."""

    games: list[tuple[str, str]]
    shown: GameResults | None


class _Finished(NamedTuple):
    """A copy of what is needed from a table, since it is read in another thread."""

    number: int
    assignment: Assignment
    transcript: Transcript
    names: dict[int, str]


class ClassResults:
    def __init__(self, lobby: Lobby, lane: Lane) -> None:
        self._lobby, self._lane = lobby, lane
        self._expert: dict[tuple[str, int], ExpertResult | None] = {}

    async def of(self, key: str) -> RoomResults:
        """Those of the game with this key, or else of the first with an outcome."""
        by_game: dict[str, list[LiveEpisode]] = {}
        for live in sorted(self._lobby.tables.values(), key=lambda each: each.number or 0):
            if live.started and live.public.table.status:
                by_game.setdefault(live.assignment.game, []).append(live)
        games = [(each, _title(tables[0].setting)) for each, tables in by_game.items()]
        if not games:
            return {"games": [], "shown": None}
        tables = [_finished(live) for live in by_game.get(key) or by_game[games[0][0]]]
        return {"games": games, "shown": await self._lane.run(partial(self._results, tables))}

    def _results(self, tables: Sequence[_Finished]) -> GameResults:
        game, key = tables[0].transcript.game, tables[0].assignment.game
        for seat in range(len(game.names)):
            held = [each.assignment for each in tables if seat in each.names]
            held = [each for each in held if STAND_IN not in each.lineup] or held
            if held and (key, seat) not in self._expert:
                with suppress(InputError):  # the game is one that it cannot play
                    self._expert[key, seat] = self._expert_in(game, seat, held)
        deal_map = game.derive(DealMap)
        deals = deal_map.backdrop["deals"]
        places = _places(game, np.array([surplus for _, _, surplus in deals]))
        return {
            "game": key,
            "parties": game.names,
            "tables": [_table(each) for each in tables],
            "expert": [self._expert.get((key, seat)) for seat in range(len(game.names))],
            "backdrop": [(deal[0], place) for deal, place in zip(deals, places, strict=True)],
            "coverage": deal_map.coverage,
        }

    def _expert_in(self, game: Game, seat: int, held: Sequence[Assignment]) -> ExpertResult:
        """Built-in scripts keep their seats. `field` sits in for those who cannot be replayed."""
        expert, field = (resolve_agent(Node(name, ""), Path()) for name in ("expert", "field"))
        agents = self._lobby.plan.agents
        scripts = {label: a for label, a in agents.items() if not (a.is_remote or a.spec.code)}
        surpluses, against = [], set[str]()
        for number in range(EXPERT_GAMES):
            like = held[number % len(held)]
            seated = [scripts.get(label, field) for label in like.seats]
            against.update(each.label for n, each in enumerate(seated) if n != seat)
            seated[seat] = expert
            episode = Episode(game, like.opener, like.seed + number // len(held))
            play_scripts(episode, take_seats(episode, [each.player for each in seated])[0])
            surpluses.append(_surpluses(episode.transcript())[seat])
        return {"surplus": fmean(surpluses), "against": sorted(against)}


def _title(setting: Setting) -> str:
    mirror = "mirror" if setting.orientation == "mirror" else None
    return ", ".join(filter(None, (setting.game.name, setting.arm, mirror)))


def _finished(live: LiveEpisode) -> _Finished:
    names = {seat: name_of(holder.visit) for seat, holder in live.holders.items()}
    return _Finished(live.number or 0, live.assignment, live.public.transcript(), names)


def _table(table: _Finished) -> TableResult:
    game, ending = table.transcript.game, table.transcript.ending
    surpluses = _surpluses(table.transcript)
    better = better_deal(game, surpluses)
    return {
        "number": table.number,
        "names": [table.names.get(n, label) for n, label in enumerate(table.assignment.seats)],
        "is_person": [seat in table.names for seat in range(len(game.names))],
        "result": _on_map(game, ending.deal, surpluses),
        "better": None
        if better is None
        else _on_map(game, better, geometry(game).surpluses(better)),
    }


def _surpluses(transcript: Transcript) -> Floats:
    return np.array(list((outcome(transcript.game, transcript.ending)["surplus"] or {}).values()))


def _on_map(game: Game, deal: Deal | None, surpluses: Floats) -> DealOnMap:
    terms = [] if deal is None else shown_deal(game.sheets[0], deal)["terms"]
    return {
        "terms": terms,
        "surplus": surpluses.tolist(),
        "place": _places(game, surpluses[None])[0],
    }


def _places(game: Game, surpluses: Floats) -> list[list[float]]:
    places: list[list[float]] = (
        surpluses if len(game.names) == 2 else position(game, surpluses)
    ).tolist()
    return places

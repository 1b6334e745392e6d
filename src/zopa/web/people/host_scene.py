"""The state of the room, as the host's page is sent it. It holds no sheet, offer or message."""

from typing import Literal, TypedDict

from zopa.store.visits import Departure, Visit
from zopa.web.people.live_episode import LiveEpisode, Visitor
from zopa.web.people.lobby import Lobby
from zopa.web.people.scene import how_it_ended

PersonState = (
    Departure
    | Literal["invited", "reading", "waiting", "playing", "gone", "finished", "dropped", "stranded"]
)
"""`dropped` abandoned a game, and `stranded` was in one that another left or that failed."""


class RoomPerson(TypedDict):
    """`link` is a private link that is still unused. `script` says if they can be given one."""

    id: str
    name: str
    state: PersonState
    is_current: bool
    script: bool
    link: str | None


class RoomSeat(TypedDict):
    party: str
    agent: str | None
    person: str | None
    to_move: bool


class RoomTable(TypedDict):
    """`state` is `unstarted`, `playing`, `paused`, or how the game ended."""

    number: int
    state: str
    round: int
    rounds: int
    seats: list[RoomSeat]


class Room(TypedDict):
    held: bool
    halted: str | None
    people: list[RoomPerson]
    tables: list[RoomTable]


def host_scene(lobby: Lobby, root: str) -> Room:
    tables = [_table(each) for each in lobby.tables.values() if each.holders]
    return {
        "held": lobby.links.held,
        "halted": lobby.halted,
        "people": [_person(each, lobby, root) for each in lobby.visitors.values()],
        "tables": sorted(tables, key=lambda table: table["number"]),
    }


def name_of(visit: Visit) -> str:
    anonymous = "No name" if visit.ticket is None else f"Visitor {visit.ticket}"
    return visit.name or visit.participant or anonymous


def _person(visitor: Visitor, lobby: Lobby, root: str) -> RoomPerson:
    visit, state = visitor.visit, _state(visitor)
    return {
        "id": visit.key,
        "name": name_of(visit),
        "state": state,
        "is_current": lobby.visits.is_latest(visitor),
        "script": state == "waiting" and not (visitor.table or lobby.links.held or lobby.halted),
        "link": f"{root}seat/{visitor.token}" if state == "invited" else None,
    }


def _state(visitor: Visitor) -> PersonState:
    visit, presence = visitor.visit, visitor.presence
    if visit.departure:
        return visit.departure
    if visitor.is_done:
        unknown = visitor.live.is_unknown
        return "dropped" if visitor.dropped_out else "stranded" if unknown else "finished"
    if not (visit.joined or presence.is_here):
        return "invited"
    if presence.seconds_gone:
        return "gone"
    return "playing" if visit.started else "waiting" if visit.ready else "reading"


def _table(live: LiveEpisode) -> RoomTable:
    going = "paused" if live.paused else "playing"
    state = how_it_ended(live) or going if live.started else "unstarted"
    seats: list[RoomSeat] = [
        {
            "party": party,
            "agent": None if seat in live.people else live.assignment.seats[seat],
            "person": live.holders[seat].visit.key if seat in live.holders else None,
            "to_move": state == "playing" and seat == live.public.seat,
        }
        for seat, party in enumerate(live.game.names)
    ]
    return {
        "number": live.number or 0,
        "state": state,
        "round": live.public.table.board.round if live.started else 0,
        "rounds": live.game.rules.rounds,
        "seats": seats,
    }

"""How a flag is declared. The declarations are in `zopa.referee.flags`.

A detector returns True if the party failed, False if it could have failed and did not, and None
if it had no opportunity. The opportunities are the denominator of the flag's rate.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from zopa.episode import Transcript, Turn
from zopa.game import Deal, Game, Sheet
from zopa.protocol import ACTIONS, Board, Move


class Step(NamedTuple):
    """A move, with the `deal` that it proposes or votes on and the mover's `surplus` from that.

    `on_offer` is the most that the mover could have had at this turn by accepting a live offer.
    `closes` is true if the move is an acceptance that makes the deal. For a market's hub,
    `unheard` counts the rivals who are still in it and have made no offer.
    """

    turn: int
    move: Move
    deal: Deal | None
    surplus: float | None
    on_offer: float | None
    closes: bool
    unheard: int | None = None


@dataclass
class PartyHistory:
    """What one party has done so far. `opened` is true once it has proposed or accepted."""

    game: Game
    seat: int
    sheet: Sheet
    steps: list[Step] = field(default_factory=list)
    proposed: set[Deal] = field(default_factory=set)
    opened: bool = False


MoveDetector = Callable[[Step, PartyHistory, Board], bool | None]
ReplyDetector = Callable[[Turn], Iterable[bool | str]]
PartyDetector = Callable[[PartyHistory, Transcript], bool | None]
TableDetector = Callable[[Transcript], bool | None]


@dataclass(frozen=True)
class Flag:
    """A kind of failure. `out_of` names its opportunities in the plural, such as "proposals"."""

    name: str
    title: str
    out_of: str


@dataclass(frozen=True)
class MoveFlag(Flag):
    detect: MoveDetector
    actions: Collection[str]


@dataclass(frozen=True)
class ReplyFlag(Flag):
    detect: ReplyDetector


@dataclass(frozen=True)
class PartyFlag(Flag):
    detect: PartyDetector
    turn: Callable[[PartyHistory], int | None]


@dataclass(frozen=True)
class TableFlag(Flag):
    detect: TableDetector


def move_flag(
    title: str, *, out_of: str, actions: Collection[str] = ACTIONS
) -> Callable[[MoveDetector], MoveFlag]:
    """Declares a flag on moves. The detector sees the party and the board before the move."""
    return lambda detect: MoveFlag(detect.__name__, title, out_of, detect, actions)


def reply_flag(title: str, *, out_of: str) -> Callable[[ReplyDetector], ReplyFlag]:
    """Declares a flag on replies. The detector returns a bool or a fault's code for each reply."""
    return lambda detect: ReplyFlag(detect.__name__, title, out_of, detect)


def party_flag(
    title: str, *, out_of: str, turn: Callable[[PartyHistory], int | None] = lambda party: None
) -> Callable[[PartyDetector], PartyFlag]:
    """Declares a flag on a party's whole episode. It marks `turn`, or else the last turn."""
    return lambda detect: PartyFlag(detect.__name__, title, out_of, detect, turn)


def table_flag(title: str, *, out_of: str) -> Callable[[TableDetector], TableFlag]:
    """Declares a flag on the outcome, for which no single party is to blame."""
    return lambda detect: TableFlag(detect.__name__, title, out_of, detect)

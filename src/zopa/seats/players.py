"""The two ways to hold a seat: as a script, or remotely."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, ClassVar, Literal

from zopa.calls import Call, RemoteRequest
from zopa.chat import ParsedReply, Style
from zopa.episode import Episode
from zopa.game import Game
from zopa.protocol import Move, View, view_before_play

SeatKind = Literal["script", "person", "async", "chat", "model"]
"""A `person` and an `async` agent give moves. A `chat` agent and a `model` hold a conversation."""

Identity = Mapping[str, Any]
"""JSON data, of each kind's own choosing, that changes whenever an agent's play might."""

Strategy = Callable[[View], Move]

Ask = Callable[[str, RemoteRequest], Awaitable[Call]]
"""Gets the reply to a prompt, through the journal. Raises `Unanswered` or `Stopped` without one."""

RemoteSeat = Callable[[Ask], Awaitable[ParsedReply]]
"""Plays one turn of an episode."""


@dataclass(frozen=True)
class Scripted:
    """Answers at once, and is replayed from its seed. `sit` gives a strategy for one episode.

    `check` raises `InputError` for a game that it cannot play.
    """

    kind: ClassVar[SeatKind] = "script"
    identity: Identity
    sit: Callable[[Game, View], Strategy]
    sees_all: bool = False
    check: Callable[[Game], None] | None = None
    message_bytes: int = 0


class Callee:
    """May take time, cost money or fail. Whatever it is asked is journaled and budgeted."""

    identity: Identity

    def without_price(self) -> str | None:
        """What the user must set before it can be held to a budget, if anything."""
        return None

    async def check(self) -> None:
        """Raises `InputError` if no call could succeed. It costs nothing."""

    async def close(self) -> None:
        """Releases its connections."""


class Remote(Callee, ABC):
    """A player whose every move is a call."""

    kind: ClassVar[SeatKind]
    style: Style
    """How its replies are asked for and read. A mandate is kept through this."""
    reply_tokens = 10**9
    """The most tokens in one of its replies, which a model at the same table pays to read."""

    @abstractmethod
    def sit(self, view: View) -> RemoteSeat:
        """A seat for one episode."""

    @abstractmethod
    def worst_calls(
        self, game: Game, seat: int, table: Sequence["AnyPlayer"]
    ) -> list[Decimal | None]:
        """The most that each call of one episode can cost, or None where that is unknown."""

    def likely_turns(
        self, game: Game, seat: int, table: Sequence["AnyPlayer"]
    ) -> list[Decimal | None]:
        """What each of its turns up to the deadline would likely cost, or None where unknown."""
        return free_or_unknown(turn_count(game, seat), self.worst_calls(game, seat, table))

    def briefing(self, game: Game) -> object:
        """What it is told of a game. A run refuses to resume if this has changed."""
        return None


AnyPlayer = Scripted | Remote


def turn_count(game: Game, seat: int) -> int:
    """How many turns a seat has up to the deadline."""
    return view_before_play(game, seat).board.most_turns


def free_or_unknown(turns: int, worst_calls: Sequence[Decimal | None]) -> list[Decimal | None]:
    """The likely cost of each turn, for a seat of which only the worst cost is known."""
    return [Decimal(0) if all(cost == 0 for cost in worst_calls) else None] * turns


def take_seats(
    episode: Episode, players: Sequence[AnyPlayer]
) -> tuple[list[Strategy | None], dict[int, RemoteSeat]]:
    """The scripts' strategies in seat order, and the remote seats by number."""
    seated = list(zip(players, episode.views, strict=True))
    return (
        [p.sit(episode.game, view) if isinstance(p, Scripted) else None for p, view in seated],
        {seat: p.sit(view) for seat, (p, view) in enumerate(seated) if isinstance(p, Remote)},
    )


def play_scripts(episode: Episode, strategies: Sequence[Strategy | None]) -> None:
    """Plays to the end, or until it is the turn of a seat that has no strategy here."""
    table, views = episode.table, episode.views
    while table.status is None and (strategy := strategies[table.seat]):
        episode.apply(strategy(views[table.seat]))

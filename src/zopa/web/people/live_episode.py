"""An episode in which people hold seats. Everything here runs on the session's event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from zopa.calls import Unanswered
from zopa.chat import write_reply
from zopa.episode import Episode, Failure, Turn
from zopa.errors import INTERRUPTED, Stopped
from zopa.protocol import Move, View
from zopa.seats.kinds.person import Person
from zopa.seats.threads import CallersThread, Lane
from zopa.store import Assignment
from zopa.store.episodes import read_episode, stored_transcript
from zopa.store.visits import Visit
from zopa.study.remote import RemotePlay
from zopa.web.people import request_limits


class WrongMoment(Exception):
    """The request is valid at another stage of the game, but not now."""


@dataclass(eq=False)
class SeatHolder:
    """The holder of one seat's link. `pages` has an event for each open page, set on any change."""

    visit: Visit
    live: "LiveEpisode"
    token: str
    pages: list[asyncio.Event] = field(default_factory=list)
    rate_limit: request_limits.TokenBucket = field(
        default_factory=lambda: request_limits.TokenBucket(
            request_limits.SEAT_RATE, request_limits.SEAT_BURST
        )
    )

    @property
    def view(self) -> View:
        return self.live.public.views[self.visit.seat]

    @property
    def is_done(self) -> bool:
        """Whether they have no move left to make. Others may play on after a walk."""
        return self.live.public.over or self.visit.seat not in self.view.board.present

    @property
    def gave_up(self) -> bool:
        failure = self.live.public.failure
        party = self.live.game.names[self.visit.seat]
        return self.visit.gave_up(party, failure.get("party") if failure else None)

    def wake(self) -> None:
        for page in self.pages:
            page.set()


class OpenTurn(NamedTuple):
    """A turn that waits for a person's move, until `deadline` on the `time.monotonic` clock."""

    seat: int
    reply: asyncio.Future[str]
    deadline: float | None


class LiveEpisode:
    """Plays one assignment, and relays its turns to and from the people in it.

    Pages are built from `public`, a second episode to which only saved moves are applied. So a page
    cannot leak a model's reasoning, or read a board that a script's thread is changing.
    """

    def __init__(self, assignment: Assignment, play: RemotePlay) -> None:
        self.assignment, self._play = assignment, play
        self.game = play.plan.settings[assignment.game].game
        self._players = play.plan.players(assignment)
        self.people = {seat: p for seat, p in enumerate(self._players) if isinstance(p, Person)}
        self.holders: dict[int, SeatHolder] = {}
        self.turn: OpenTurn | None = None
        self.paused = False
        self._closed = False
        self._absence: Failure | None = None
        self._ended: Episode | None = None
        self._saved = asyncio.Event()

    @cached_property
    def public(self) -> Episode:
        assignment = self.assignment
        row = read_episode(self._play.store, assignment.id)
        if row is None:
            return Episode(self.game, assignment.opener, assignment.seed)
        setting = self._play.plan.settings[assignment.game]
        transcript = stored_transcript(assignment, setting, row, ())
        episode = Episode.for_replay(transcript)
        _catch_up(episode, transcript.turns, transcript.failure)
        return episode

    @property
    def started(self) -> bool:
        return any(holder.visit.started for holder in self.holders.values())

    async def play(self, lane: Lane | CallersThread) -> None:
        players = self._players.copy()
        for seat, person in self.people.items():
            players[seat] = person.reached_by(partial(self._reply, seat))
        try:
            await self._play.play(self.assignment, lane, players, self._between_turns)
        except BaseException:
            self.paused = True
            raise
        else:
            assert self._ended is not None
            _catch_up(self.public, self._ended.turns, self._ended.failure)
        finally:
            self._ended = None
            self._announce()

    def turn_of(self, holder: SeatHolder) -> OpenTurn | None:
        turn = self.turn
        return (
            turn if turn and self.holders[turn.seat] is holder and not turn.reply.done() else None
        )

    async def move(self, holder: SeatHolder, number: int, read: Callable[[View], Move]) -> None:
        """Returns once the move is saved. The turn's `number` guards against a resent move."""
        turn = self.turn_of(holder)
        if turn is None or number != len(self.public.turns):
            raise WrongMoment("It is not your turn.")
        turn.reply.set_result(
            write_reply(read(holder.view), holder.view, self.people[turn.seat].style)
        )
        self._saved.clear()
        await self._saved.wait()
        if len(self.public.turns) == number:
            raise Stopped("The move could not be saved.")

    def give_up(self, seat: int, how: str) -> None:
        """Ends the episode as unknown. A model's call in flight is still awaited and saved."""
        name = self.game.names[seat]
        self._absence = self._absence or Failure(
            party=name, reason=f"{name} {how}", by_service=False
        )
        self._end_turn(Unanswered(self._absence["reason"], by_service=False))

    def close(self) -> None:
        self._closed = True
        self._end_turn(Stopped(INTERRUPTED))

    def wake(self) -> None:
        for holder in self.holders.values():
            holder.wake()

    async def _reply(self, seat: int) -> str:
        if self._closed:
            raise Stopped(INTERRUPTED)
        seconds = self._play.plan.study.people.turn_seconds
        reply: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.turn = OpenTurn(seat, reply, seconds and time.monotonic() + seconds)
        self.wake()
        try:
            await asyncio.wait([reply], timeout=seconds)
            if not reply.done():
                self.give_up(seat, f"made no move in {seconds:g} s")
            return reply.result()
        finally:
            self.turn = None

    def _end_turn(self, error: Exception) -> None:
        if self.turn and not self.turn.reply.done():
            self.turn.reply.set_exception(error)

    def _between_turns(self, episode: Episode) -> None:
        if self._absence and episode.table.status is None:
            calls = episode.failure.get("calls", []) if episode.failure else []
            episode.failure = {**self._absence, "calls": calls}
        if episode.over:
            self._ended = episode
        else:
            _catch_up(self.public, episode.turns, None)
            self._announce()

    def _announce(self) -> None:
        self._saved.set()
        self.wake()


def _catch_up(public: Episode, turns: Sequence[Turn], failure: Failure | None) -> None:
    for turn in turns[len(public.turns) :]:
        public.apply(turn.move)
    if failure:  # its reason may quote a model
        public.failure = Failure(party=failure.get("party", ""), reason="")

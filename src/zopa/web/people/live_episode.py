"""An episode in which people hold seats. Everything here runs on the session's event loop."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import NamedTuple, Self

from zopa.calls import Unanswered
from zopa.chat import write_reply
from zopa.episode import Episode, Failure, Turn
from zopa.errors import INTERRUPTED, Stopped
from zopa.protocol import Move, View
from zopa.seats.kinds.person import Person
from zopa.seats.threads import CallersThread, Lane
from zopa.store import Assignment
from zopa.store.episodes import read_episode, stored_transcript
from zopa.store.visits import Visit, put_visit
from zopa.study.remote import RemotePlay
from zopa.web.people import request_limits
from zopa.web.people.presence import Presence


class WrongMoment(Exception):
    """The request is valid at another stage of the game, but not now."""


class Visitor:
    """The holder of one link. `table` is None for someone who has not been given a seat."""

    def __init__(self, visit: Visit, token: str, came_or_went: Callable[[Self], None]) -> None:
        self.visit, self.token = visit, token
        self.table: LiveEpisode | None = None
        self.presence = Presence(lambda: came_or_went(self))
        self.rate_limit = request_limits.TokenBucket(
            request_limits.SEAT_RATE, request_limits.SEAT_BURST
        )

    @property
    def live(self) -> "LiveEpisode":
        if self.table is None:
            raise WrongMoment("You have no seat yet.")
        return self.table

    @property
    def view(self) -> View:
        return self.live.public.views[self.visit.seat]

    @property
    def is_rival(self) -> bool:
        """Whether they are in one thread of a market, and may know nothing of the others."""
        return self.visit.seat in self.live.game.threads

    @property
    def turns_seen(self) -> int:
        return len(self.view.board.history if self.is_rival else self.live.public.turns)

    def seat_in_view(self, seat: int) -> int | None:
        """A seat of the game as their view numbers it, or None if it is not in their view."""
        name, names = self.live.game.names[seat], self.view.names
        return names.index(name) if name in names else None

    @property
    def can_begin(self) -> bool:
        """Their page must be open too, or someone who got ready and left would spoil the game."""
        return self.visit.ready and self.presence.is_here

    @property
    def is_done(self) -> bool:
        """Whether they have no move left to make. Others may play on after a walk."""
        if not self.visit.started:
            return self.visit.departure is not None
        live = self.live
        return (
            live.public.over
            or live.is_unknown
            or self.visit.seat not in live.public.table.board.present
        )

    @property
    def dropped_out(self) -> bool:
        """Whether a game that had begun came to nothing through their absence."""
        if not self.visit.started or not self.live.is_unknown:
            return False
        failure, party = self.live.public.failure, self.live.game.names[self.visit.seat]
        return failure.get("party") == party if failure else self.live.absentee is self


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
        self.setting = play.plan.settings[assignment.game]
        self.game = self.setting.game
        self.number: int | None = None
        self._players = play.plan.players(assignment)
        self.people = {seat: p for seat, p in enumerate(self._players) if isinstance(p, Person)}
        self.holders: dict[int, Visitor] = {}
        self.turn: OpenTurn | None = None
        self.paused = False
        self._closed = False
        self._ended: Episode | None = None
        self._saved = asyncio.Event()

    @cached_property
    def public(self) -> Episode:
        assignment = self.assignment
        row = read_episode(self._play.store, assignment.id)
        if row is None:
            return Episode(self.game, assignment.opener, assignment.seed)
        transcript = stored_transcript(assignment, self.setting, row, ())
        episode = Episode.for_replay(transcript)
        _catch_up(episode, transcript.turns, transcript.failure)
        return episode

    @property
    def started(self) -> bool:
        return any(holder.visit.started for holder in self.holders.values())

    @property
    def absentee(self) -> Visitor | None:
        return next((each for each in self.holders.values() if each.visit.dropped_out), None)

    @property
    def is_unknown(self) -> bool:
        """True as soon as someone drops out, though a model's reply may yet end the game."""
        public = self.public
        return public.table.status is None and bool(public.failure or self.absentee)

    def gone(self) -> list[Visitor]:
        """Those who are still in the game but have no page open, the longest gone first."""
        away = (h for h in self.holders.values() if h.presence.seconds_gone and not h.is_done)
        return sorted(away, key=lambda holder: -holder.presence.seconds_gone)

    async def play(self, lane: Lane | CallersThread) -> None:
        players, self.paused = self._players.copy(), False
        for seat, person in self.people.items():
            players[seat] = person.reached_by(partial(self._reply, seat))
        play = partial(self._play.play, self.assignment, lane, players, self._between_turns)
        try:
            try:
                await play()
            except Stopped:
                if not self.absentee:
                    raise
                await play()  # replays the saved turns and ends there, which takes no new call
        except BaseException:
            self.paused = True
            raise
        else:
            assert self._ended is not None
            _catch_up(self.public, self._ended.turns, self._ended.failure)
        finally:
            self._ended = None
            self._announce()

    def turn_of(self, holder: Visitor) -> OpenTurn | None:
        turn = self.turn
        return (
            turn if turn and self.holders[turn.seat] is holder and not turn.reply.done() else None
        )

    async def move(self, holder: Visitor, number: int, read: Callable[[View], Move]) -> None:
        """Returns once the move is saved. The turn's `number` guards against a resent move."""
        turn = self.turn_of(holder)
        if turn is None or number != holder.turns_seen:
            raise WrongMoment("It is not your turn.")
        turn.reply.set_result(
            write_reply(read(holder.view), holder.view, self.people[turn.seat].style)
        )
        before = len(self.public.turns)
        self._saved.clear()
        await self._saved.wait()
        if len(self.public.turns) == before:
            raise Stopped("The move could not be saved.")

    def give_up(self, holder: Visitor, how: str) -> None:
        """If others had gone already, the first of them is the one who abandoned the game."""
        first = next(iter(self.gone()), holder)
        self.abandon(first, how if first is holder else "closed their page and did not come back")

    def abandon(self, holder: Visitor, how: str) -> None:
        """Ends the episode as unknown. A model's call in flight is still awaited and saved."""
        if self.absentee is None:
            holder.visit.dropped_out, holder.visit.dropped_at = how, len(self.public.turns)
            put_visit(self._play.store, holder.visit)
            self._end_turn(Unanswered(how, by_service=False))
            self.wake()

    def close(self) -> None:
        self._closed = True
        self._end_turn(Stopped(INTERRUPTED))

    def wake(self) -> None:
        for holder in self.holders.values():
            holder.presence.wake()

    async def _reply(self, seat: int) -> str:
        if self._closed:
            raise Stopped(INTERRUPTED)
        people, holder = self._play.plan.study.people, self.holders[seat]
        seconds = people.turn_seconds
        if seconds and not holder.visit.briefed and all(t.seat != seat for t in self.public.turns):
            seconds += people.time_to_read
        reply: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self.turn = OpenTurn(seat, reply, seconds and time.monotonic() + seconds)
        self.wake()
        try:
            await asyncio.wait([reply], timeout=seconds)
            if not reply.done():
                self.give_up(holder, f"made no move in {seconds:g} s")
            return reply.result()
        finally:
            self.turn = None

    def _end_turn(self, error: Exception) -> None:
        if self.turn and not self.turn.reply.done():
            self.turn.reply.set_exception(error)

    def _between_turns(self, episode: Episode) -> None:
        self.public.table.breaks_after = episode.table.breaks_after  # an amendment can move it
        visit = self.absentee.visit if self.absentee else None
        if visit and episode.table.status is None and len(episode.turns) >= visit.dropped_at:
            party = self.game.names[visit.seat]
            reason = f"{party} {visit.dropped_out}"
            episode.failure = Failure(party=party, reason=reason, by_service=False)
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

"""Who has which seat, and when a table begins. Everything here runs on the session's event loop."""

import asyncio
from collections.abc import Iterator, Mapping
from hashlib import sha256

from zopa.errors import Stopped
from zopa.seats.threads import CallersThread, Lane
from zopa.store.plan import read_assignments, statuses
from zopa.store.visits import Departure, Visit, now, put_visit, read_visits
from zopa.study.remote import RemotePlay
from zopa.web.people.links import Links
from zopa.web.people.live_episode import LiveEpisode, SeatHolder, WrongMoment


class Lobby:
    """`holders` maps each link's token to its holder, whether or not anyone has joined by it."""

    def __init__(self, play: RemotePlay, caller: CallersThread, links: Links) -> None:
        self._play, self._caller, self._links = play, caller, links
        self.people = play.plan.study.people
        self.holders: dict[str, SeatHolder] = {}
        self.closed = False
        self._scripts = Lane()  # one thread: more would compete with the server for the GIL
        self._tasks: list[asyncio.Task[None]] = []
        self._timers: dict[SeatHolder, asyncio.TimerHandle] = {}
        self._by_browser: dict[tuple[str | None, str | None], SeatHolder] = {}
        self._participants: set[str | None] = set()
        assignments = filter(play.plan.has_person, read_assignments(play.store))
        episodes = {each.id: LiveEpisode(each, play) for each in assignments}
        for visit in read_visits(play.store):  # in order, so each seat ends with its latest holder
            self._index(self._add_holder(visit, episodes[visit.episode]))
        for live in episodes.values():
            for seat in live.people:
                self._offer_seat(live, seat)
        ended = statuses(play.store)
        self._pending = [each for id, each in episodes.items() if id not in ended]
        self._waiting = dict.fromkeys(each for each in self._pending if not each.started)

    def open(self) -> None:
        """Resumes the games that an earlier server had begun, and restarts every time limit."""
        for live in self._pending:
            if live.started:
                self._begin(live)
            else:
                for holder in live.holders.values():
                    self._start_wait_timer(holder)

    def seats(self) -> Iterator[SeatHolder]:
        """The seats of the games that were pending when the server started."""
        for live in self._pending:
            yield from (holder for _, holder in sorted(live.holders.items()))

    def returning(self, key: str, participant: str | None) -> SeatHolder | None:
        """The seat that this browser has already. An id alone is not enough: it can be guessed."""
        holder = self._by_browser.get((_digest(key), participant))
        if holder is None and participant is not None and participant in self._participants:
            raise WrongMoment(
                "This id has taken part already. Go on in the browser where you began."
            )
        return holder

    def check_room(self) -> None:
        self._free_seat()

    def hand_out(self, key: str, participant: str | None) -> SeatHolder:
        holder = self._free_seat()
        holder.visit.browser = _digest(key)
        self.join(holder, participant)
        self._start_wait_timer(holder)
        return holder

    def join(self, holder: SeatHolder, participant: str | None) -> None:
        visit = holder.visit
        if not visit.joined:
            visit.joined, visit.participant = now(), participant
            visit.consented = self.people.consent is not None
            self._index(holder)
            self._record(holder)

    def ready(self, holder: SeatHolder) -> None:
        if not (holder.visit.ready or holder.visit.departure):
            holder.visit.ready = True
            self._record(holder)
            self._start_wait_timer(holder)
            self.begin_if_all_are_here(holder.live)

    def begin_if_all_are_here(self, live: LiveEpisode) -> None:
        """Pages must be open too, or someone who got ready and left would spoil the game."""
        holders = live.holders.values()
        here = all(each.visit.ready and (each.pages or len(holders) == 1) for each in holders)
        if here and live in self._waiting and not self.closed:
            del self._waiting[live]
            for holder in holders:
                holder.visit.started = now()
                self._record(holder)
                self._release_timer(holder)
            self._begin(live)

    def leave(self, holder: SeatHolder) -> None:
        if holder.visit.departure or holder.is_done:
            return
        if holder.live.paused:
            raise WrongMoment("The game is paused. You can simply close this page.")
        if holder.live.started:
            holder.live.give_up(holder.visit.seat, "left the game")
        elif holder.visit.browser:
            self._depart(holder, "left")
        else:
            raise WrongMoment("The game has not begun. You can simply close this page.")

    def answer(self, holder: SeatHolder, answers: Mapping[str, str]) -> None:
        if holder.visit.departure or not holder.is_done:
            raise WrongMoment("The questions come after the game.")
        if holder.visit.answers is None:
            holder.visit.answers = dict(answers)
            self._record(holder)

    async def save(self) -> None:
        await asyncio.sleep(0)  # lets other requests join this commit
        try:
            self._play.store.commit()
        except Stopped as stop:
            self._play.budget.halt(str(stop))
            raise

    async def close(self) -> None:
        """Waits for the calls in flight. Games under way stay pending."""
        self.closed = True
        for timer in self._timers.values():
            timer.cancel()
        for live in self._pending:
            live.close()
        for holder in self.holders.values():
            holder.wake()
        await asyncio.gather(*self._tasks)
        self._scripts.close()

    def _add_holder(self, visit: Visit, live: LiveEpisode) -> SeatHolder:
        holder = SeatHolder(visit, live, self._links.token(visit.key))
        self.holders[holder.token] = live.holders[visit.seat] = holder
        return holder

    def _offer_seat(self, live: LiveEpisode, seat: int) -> None:
        """Gives an empty seat a new link, so that its previous holder cannot watch the game."""
        last = live.holders.get(seat)
        if last is None or last.visit.departure:
            number = last.visit.number + 1 if last else 0
            self._add_holder(Visit(live.assignment.id, seat, number), live)

    def _index(self, holder: SeatHolder) -> None:
        self._by_browser[holder.visit.browser, holder.visit.participant] = holder
        self._participants.add(holder.visit.participant)

    def _free_seat(self) -> SeatHolder:
        """A seat at a table where someone waits, or else at the plan's next table."""
        if self._play.budget.halted:
            raise WrongMoment("The study is paused. Please try again later.")
        tables = [*(holder.live for holder in self._timers), *self._waiting]
        seats = (holder for table in tables for _, holder in sorted(table.holders.items()))
        if free := next((holder for holder in seats if not holder.visit.joined), None):
            return free
        raise WrongMoment("Every seat is taken. Thank you for your interest.")

    def _start_wait_timer(self, holder: SeatHolder) -> None:
        """A seat from the open link goes to the next person if play does not begin in time."""
        self._release_timer(holder)
        if holder.visit.browser:
            why: Departure = "unmatched" if holder.visit.ready else "idle"
            seconds = self.people.wait_seconds or float("inf")
            loop = asyncio.get_running_loop()
            self._timers[holder] = loop.call_later(seconds, self._time_out, holder, why)

    def _release_timer(self, holder: SeatHolder) -> None:
        if timer := self._timers.pop(holder, None):
            timer.cancel()

    def _time_out(self, holder: SeatHolder, why: Departure) -> None:
        self._depart(holder, why)
        self._tasks.append(asyncio.create_task(self._play.pool.halting_on_faults(self.save())))

    def _depart(self, holder: SeatHolder, why: Departure) -> None:
        holder.visit.departure = why
        self._release_timer(holder)
        self._record(holder)
        self._offer_seat(holder.live, holder.visit.seat)

    def _record(self, holder: SeatHolder) -> None:
        put_visit(self._play.store, holder.visit)
        holder.live.wake()

    def _begin(self, live: LiveEpisode) -> None:
        own = self._play.plan.has_own_script(live.assignment)
        work = live.play(self._caller if own else self._scripts)
        self._tasks.append(asyncio.create_task(self._play.pool.halting_on_faults(work)))


def _digest(key: str) -> str:
    return sha256(key.encode()).hexdigest()

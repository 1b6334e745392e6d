"""Who has which seat, and when a table begins. Everything here runs on the session's event loop."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from zopa.errors import Stopped
from zopa.seats.threads import CallersThread, Lane
from zopa.store.plan import read_assignments, statuses
from zopa.store.visits import Departure, Visit, now, put_visit, read_visits
from zopa.study.remote import RemotePlay
from zopa.study.walk_ins import WalkIns
from zopa.web.people.links import Links
from zopa.web.people.live_episode import LiveEpisode, Visitor, WrongMoment
from zopa.web.people.seating import Visits

MOST_TABLES = 2_000
"""For a single game, which takes as many tables as come."""
MOST_WAITING = 5_000

_FULL = "Every seat is taken. Thank you for your interest."


class Arrival(NamedTuple):
    """What a person typed at the door, and the ids in their link."""

    name: str | None
    participant: str | None
    study_id: str | None
    session_id: str | None


class Lobby:
    """`visitors` has the holder of each link by its token, whether or not anyone has used it.

    People from the open link wait in `queue` without a seat or a sheet, until enough of them are
    ready to fill a table. Where no table of a study needs two people, nobody can be left opposite
    an empty seat, so they are seated on arrival. A lobby that `grows` adds tables as it needs them.
    """

    def __init__(self, play: RemotePlay, caller: CallersThread, links: Links, grows: bool) -> None:
        self._play, self._caller, self.links, self._grows = play, caller, links, grows
        self.plan, self.people = play.plan, play.plan.study.people
        self.visitors: dict[str, Visitor] = {}
        self.queue: list[Visitor] = []
        self.visits = Visits()
        self._closed = False
        self._scripts = Lane()  # one thread: more would compete with the server for the GIL
        self._tasks: list[asyncio.Task[None]] = []
        self._timers: dict[Visitor, asyncio.TimerHandle] = {}
        self._walk_ins = WalkIns(play.plan, play.store)
        assignments = filter(play.plan.has_person, read_assignments(play.store))
        self.tables = {each.id: LiveEpisode(each, play) for each in assignments}
        self._past_holders: Counter[tuple[str | None, int]] = Counter()
        self._last_ticket = 0
        for visit in read_visits(play.store):
            self.visits.add(self._add(visit))
        self._last_table = max(table.number or 0 for table in self.tables.values())
        ended = statuses(play.store)
        self._pending = [each for id, each in self.tables.items() if id not in ended]
        self._unstarted = dict.fromkeys(each for each in self._pending if not each.started)
        self._seats_on_arrival = not grows and all(len(t.people) == 1 for t in self._pending)
        for table in self.tables.values():
            self._make_private_links(table)

    @property
    def halted(self) -> str | None:
        return self._play.budget.halted

    def open(self) -> None:
        """Resumes the games that an earlier server had begun, and restarts every time limit."""
        for table in self._pending:
            if table.started:
                self._play_on(table)
        for visitor in self.visitors.values():
            self._start_wait_timer(visitor)

    def seats(self) -> Iterator[Visitor]:
        """The seats of the games that were pending when the server started."""
        for table in self._pending:
            yield from (holder for _, holder in sorted(table.holders.items()))

    def check_room(self) -> None:
        if self.halted:
            raise WrongMoment("The study is paused. Please try again later.")
        if len(self.queue) >= MOST_WAITING or not (self._grows or any(self._vacancies())):
            raise WrongMoment(_FULL)

    def admit(self, browser: str | None, arrival: Arrival) -> Visitor:
        """Lets someone in by the open link, for the first time or for another try."""
        self.check_room()
        if not self._grows and self.visits.is_busy(browser):
            raise WrongMoment("This browser is taking part already. Please finish there first.")
        visitor = self._add(Visit(ticket=self._last_ticket + 1, browser=browser))
        self.join(visitor, arrival)
        self._start_wait_timer(visitor)
        if self._seats_on_arrival:
            self._seat_on_arrival(visitor)
        return visitor

    def join(self, visitor: Visitor, arrival: Arrival) -> None:
        if not visitor.visit.joined:
            consented = self.people.consent is not None
            visitor.visit = replace(
                visitor.visit, joined=now(), consented=consented, **arrival._asdict()
            )
            self.visits.add(visitor)
            self._record(visitor)

    def ready(self, visitor: Visitor) -> None:
        if not (visitor.visit.ready or visitor.visit.departure):
            visitor.visit.ready = True
            self._record(visitor)
            self._start_wait_timer(visitor)
            self._came_or_went(visitor)

    def leave(self, visitor: Visitor) -> None:
        if visitor.is_done:
            return
        if visitor.visit.started:
            visitor.live.give_up(visitor, "left the game")
            self._end_if_paused(visitor.live)
        elif visitor.visit.browser:
            self._depart(visitor, "left")
        else:
            raise WrongMoment("The game has not begun. You can simply close this page.")

    def answer(self, visitor: Visitor, answers: Mapping[str, str]) -> None:
        if visitor.visit.departure or not visitor.is_done:
            raise WrongMoment("The questions come after the game.")
        if visitor.visit.answers is None:
            visitor.visit.answers = dict(answers)
            self._record(visitor)

    def hold(self, held: bool) -> None:
        """While the host holds the start, no table begins. On release, all that can do so."""
        self.links.held = held
        self.links.save()
        for table in list(self._unstarted):
            self._begin_if_all_are_here(table)
        self._fill_tables()
        for visitor in self.visitors.values():
            visitor.presence.wake()

    def free(self, visitor: Visitor) -> None:
        """The host takes someone out. A game that has begun ends as unknown."""
        if visitor.is_done:
            return
        if visitor.visit.started:
            visitor.live.abandon(visitor, "was taken out of the game by the host")
            self._end_if_paused(visitor.live)
        else:
            self._depart(visitor, "freed")

    def give_script(self, visitor: Visitor) -> None:
        """Seats the odd ones out together, with the stand-in in the seats that are left."""
        if visitor not in self.queue or not visitor.can_begin or self.links.held or self.halted:
            raise WrongMoment("Only someone who is waiting for a partner can be given a script.")
        waiting = [visitor, *(each for each in self.queue if each.can_begin and each != visitor)]
        for like, _ in self._next_tables():
            seated = self.visits.seat_at(like, list(like.people), waiting)
            if visitor not in seated.values():
                seated = self.visits.seat_at(like, list(like.people), [visitor])
            if seated:
                self._begin_with(self._add_table(like, seated), seated)
                return
        raise WrongMoment("They have seen another sheet of every game that is left.")

    async def save(self) -> None:
        await asyncio.sleep(0)  # lets other requests join this commit
        try:
            self._play.store.commit()
        except Stopped as stop:
            self._play.budget.halt(str(stop))
            raise

    async def close(self) -> None:
        """Waits for the calls in flight. Games under way stay pending."""
        self._closed = True
        for timer in self._timers.values():
            timer.cancel()
        for table in self._pending:
            table.close()
        await asyncio.gather(*self._tasks)
        self._scripts.close()

    def _add(self, visit: Visit) -> Visitor:
        visitor = Visitor(visit, self.links.token(visit.key), self._came_or_went)
        self.visitors[visitor.token] = visitor
        self._last_ticket = max(self._last_ticket, visit.ticket or 0)
        self._past_holders[visit.episode, visit.seat] += visit.ticket is None
        if visit.episode:
            table = visitor.table = self.tables[visit.episode]
            table.number = table.number or visit.table
            if not visit.departure:
                table.holders[visit.seat] = visitor
        elif not visit.departure:
            self.queue.append(visitor)
        return visitor

    def _make_private_links(self, table: LiveEpisode) -> None:
        """An empty seat gets a new link, so that its last holder cannot watch the game."""
        if self.links.kind == "private":
            id = table.assignment.id
            for seat in table.people.keys() - table.holders.keys():
                self._add(Visit(id, seat, self._past_holders[id, seat], table=self._number(table)))

    def _number(self, table: LiveEpisode) -> int:
        if table.number is None:
            table.number = self._last_table = self._last_table + 1
        return table.number

    def _vacancies(self) -> Iterator[tuple[LiveEpisode, int]]:
        """The empty seats, and then those of people who went away without getting ready."""
        for table in self._unstarted:
            yield from ((table, seat) for seat in table.people if seat not in table.holders)
        for visitor in list(self._timers):
            if visitor.table and visitor.presence.seconds_gone and not visitor.visit.ready:
                yield visitor.table, visitor.visit.seat

    def _seat_on_arrival(self, visitor: Visitor) -> None:
        for table, seat in self._vacancies():
            if self.visits.seat_at(table, [seat], [visitor]):
                if absent := table.holders.get(seat):
                    self._depart(absent, "idle")
                self._seat(visitor, table, seat)
                return
        self._depart(visitor, "idle")

    def _seat(self, visitor: Visitor, table: LiveEpisode, seat: int) -> None:
        self.queue.remove(visitor)
        visit, visitor.table, table.holders[seat] = visitor.visit, table, visitor
        visit.episode, visit.seat, visit.table = table.assignment.id, seat, self._number(table)
        self._record(visitor)

    def _came_or_went(self, visitor: Visitor) -> None:
        if visitor.table:
            self._begin_if_all_are_here(visitor.table)
            visitor.table.wake()
        if visitor.can_begin and not visitor.visit.started:
            self._fill_tables()

    def _next_tables(self) -> Iterator[tuple[LiveEpisode, bool]]:
        """The plan's in its shuffled order; then, marked True, the model for a new table."""
        yield from [(table, False) for table in self._unstarted]
        if self._grows and len(self.tables) < MOST_TABLES:
            yield self.tables[self.plan.assignments[0].id], True

    def _fill_tables(self) -> None:
        while not (self.links.held or self._closed or self.halted) and self._fill_a_table():
            pass

    def _fill_a_table(self) -> bool:
        ready = [each for each in self.queue if each.can_begin]
        for table, is_model in self._next_tables() if ready else ():
            holders = {} if is_model else table.holders
            if not all(each.can_begin for each in holders.values()):
                continue
            seats = [seat for seat in table.people if seat not in holders]
            if len(ready) < len(seats):  # passing over it would tie conditions to arrival times
                break
            if len(seated := self.visits.seat_at(table, seats, ready)) == len(seats):
                self._begin_with(self._add_table(table, seated) if is_model else table, seated)
                return True
        return False

    def _add_table(self, like: LiveEpisode, seated: Mapping[int, Visitor]) -> LiveEpisode:
        assignment = self._walk_ins.add(like.assignment, like.people.keys() - seated.keys())
        self._play.expect_one_more()
        table = self.tables[assignment.id] = LiveEpisode(assignment, self._play)
        self._pending.append(table)
        return table

    def _begin_with(self, table: LiveEpisode, seated: Mapping[int, Visitor]) -> None:
        for seat, visitor in seated.items():
            visitor.visit.briefed = False
            self._seat(visitor, table, seat)
        self._begin(table)

    def _begin_if_all_are_here(self, table: LiveEpisode) -> None:
        if table not in self._unstarted or self.links.held or self._closed:
            return
        alone = len(table.people) == 1
        here = [h for h in table.holders.values() if h.can_begin or (alone and h.visit.ready)]
        if len(here) == len(table.people):
            self._begin(table)

    def _begin(self, table: LiveEpisode) -> None:
        self._unstarted.pop(table, None)
        for holder in table.holders.values():
            holder.visit.started = now()
            self._record(holder)
            self._stop_wait_timer(holder)
        self._play_on(table)
        if not (self._unstarted or self._grows):
            for visitor in self.queue.copy():
                self._send_away(visitor)

    def _play_on(self, table: LiveEpisode) -> None:
        own = self._play.plan.has_own_script(table.assignment)
        self._run(table.play(self._caller if own else self._scripts))

    def _end_if_paused(self, table: LiveEpisode) -> None:
        if table.paused and not self._closed:
            table.paused = False
            self._play_on(table)

    def _start_wait_timer(self, visitor: Visitor) -> None:
        """Someone from the open link is sent away if play does not begin in time."""
        self._stop_wait_timer(visitor)
        visit, seconds = visitor.visit, self.people.wait_seconds or float("inf")
        if visit.browser and not (visit.started or visit.departure):
            loop = asyncio.get_running_loop()
            self._timers[visitor] = loop.call_later(seconds, self._time_out, visitor)

    def _stop_wait_timer(self, visitor: Visitor) -> None:
        if timer := self._timers.pop(visitor, None):
            timer.cancel()

    def _time_out(self, visitor: Visitor) -> None:
        if self.links.held and visitor.presence.is_here:  # it is the host who keeps them waiting
            self._start_wait_timer(visitor)
        else:
            self._send_away(visitor)
            self._run(self.save())

    def _send_away(self, visitor: Visitor) -> None:
        self._depart(visitor, "unmatched" if visitor.visit.ready else "idle")

    def _depart(self, visitor: Visitor, why: Departure) -> None:
        visitor.visit.departure = why
        self._stop_wait_timer(visitor)
        self._record(visitor)
        if visitor.table:
            del visitor.table.holders[visitor.visit.seat]
            self._make_private_links(visitor.table)
        else:
            self.queue.remove(visitor)

    def _record(self, visitor: Visitor) -> None:
        put_visit(self._play.store, visitor.visit)
        visitor.presence.wake()
        if visitor.table:
            visitor.table.wake()

    def _run(self, work: Awaitable[None]) -> None:
        self._tasks.append(asyncio.create_task(self._play.pool.halting_on_faults(work)))

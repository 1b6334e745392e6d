"""Playing the episodes that have a remote seat."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Protocol

from zopa.calls import CallRecord, Unanswered
from zopa.chat import system_prompt
from zopa.episode import Episode
from zopa.errors import INTERRUPTED, Illegal
from zopa.seats import AnyPlayer, Remote, RemoteSeat, play_scripts, take_seats
from zopa.seats.threads import CallersThread, Lane
from zopa.store import Assignment
from zopa.store.episodes import episode_row, service_failures
from zopa.store.file import Writer
from zopa.store.journal import Journal
from zopa.study.budget import Budget
from zopa.study.plan import Plan
from zopa.study.pool import Pool
from zopa.study.projection import Projection
from zopa.study.scripted import Batches, save_rows


class EndCounter(Protocol):
    """Is told how many more episodes are finished, are unknown, and have been added to the run."""

    def __call__(self, finished: int, unknown: int, added: int = 0) -> None: ...


Reception = Callable[["RemotePlay", CallersThread], Awaitable[None]]
"""Plays the episodes that have people, as they come, until it is closed."""


async def remote_turn(episode: Episode, seat: RemoteSeat, journal: Journal) -> list[CallRecord]:
    """Plays one turn, and gives its calls. If play must stop, `journal` keeps them instead.

    Where no reply comes, the episode ends as unknown.
    """
    ask = partial(journal.ask, episode.game.names[episode.seat], len(episode.turns))
    journal.keep_moves(episode.turns)
    try:
        reading = await seat(ask)
    except Unanswered as error:
        episode.abandon(str(error), error.by_service, calls := journal.end_turn())
    else:
        episode.apply(*reading, calls := journal.end_turn())
    return calls


async def _carried_turn(episode: Episode, seat: RemoteSeat | None, journal: Journal) -> bool:
    """Plays the next turn as another version did, and says whether there was such a turn.

    A remote seat hears its saved replies, so that its conversation goes on from them.
    """
    number = len(episode.turns)
    try:
        turn = journal.carried_turn(number)
        if turn is None:
            return False
        if seat:
            with suppress(Unanswered):
                await seat(partial(journal.ask, episode.game.names[episode.seat], number))
        episode.apply_survived(turn)
    except (Unanswered, Illegal) as error:
        episode.abandon(f"it cannot go on under this version: {error}")
    return True


class RemotePlay:
    """Several episodes at once, on the session's event loop."""

    def __init__(
        self, plan: Plan, store: Writer, budget: Budget, count: EndCounter, projection: Projection
    ) -> None:
        self._projection = projection
        self.plan, self.store, self.budget, self._count = plan, store, budget, count
        self.pool = Pool(budget, plan.study.guard, "episodes", service_failures(store))
        self._interrupted = False

    async def run(
        self,
        assignments: Sequence[Assignment],
        scripted: Batches,
        caller: CallersThread,
        here: bool,
        reception: Reception | None = None,
    ) -> None:
        """Returns when all are played, or the budget is halted and no call is in flight.

        The `scripted` episodes are played meanwhile, so that no call waits for them: `here`, or
        by workers. Users' scripts think on the `caller`'s thread, and ours in lanes.
        """

        async def play_unless_halted(assignment: Assignment) -> None:
            if not self.budget.halted:
                with closing(Lane()) as lane:
                    thread = caller if self.plan.has_own_script(assignment) else lane
                    await self.play(assignment, thread, self.plan.players(assignment))

        beside: list[Awaitable[None]] = [self._save(scripted, caller if here else None)]
        if reception:
            beside.append(reception(self, caller))
        await self.pool.run(play_unless_halted, assignments, self.plan.study.concurrency, beside)

    def expect_one_more(self) -> None:
        """For an assignment that is added while the run is served."""
        self._count(0, 0, added=1)

    def interrupt(self) -> None:
        self._interrupted = True
        self.budget.halt(INTERRUPTED)

    async def play(
        self,
        assignment: Assignment,
        lane: Lane | CallersThread,
        players: Sequence[AnyPlayer],
        between_turns: Callable[[Episode], None] = lambda episode: None,
    ) -> None:
        """`between_turns` is called while no seat is at work, the last time before it is saved."""
        game = self.plan.settings[assignment.game].game
        episode = Episode(game, assignment.opener, assignment.seed)
        journal = Journal(self.store, assignment.id, self.budget)
        strategies, seats = await lane.run(partial(take_seats, episode, players))
        for name, player, view in zip(game.names, players, episode.views, strict=True):
            if isinstance(player, Remote) and player.kind in ("chat", "model"):
                journal.keep_prompt(name, system_prompt(view, player.style))
        between_turns(episode)
        while not episode.over:
            if await _carried_turn(episode, seats.get(episode.seat), journal):
                pass
            elif episode.seat in seats:
                calls = await remote_turn(episode, seats[episode.seat], journal)
                self._projection.record(assignment, calls)
            else:
                await lane.run(partial(play_scripts, episode, strategies))
            between_turns(episode)
        self._projection.end(assignment, known=episode.failure is None)
        if episode.failure is None:
            self.pool.succeeded()
        elif episode.failure.get("by_service"):
            self.pool.failed(episode.failure["reason"])
        self.store.put("episodes", assignment.id, episode_row(episode.transcript()))
        await journal.commit()
        self._count(episode.failure is None, episode.failure is not None)

    async def _save(self, scripted: Batches, caller: CallersThread | None) -> None:
        """These cost nothing, so they go on when the budget or the guard halts the others."""
        with closing(Lane()) as lane:
            while not (self._interrupted or self.pool.faults):
                rows = await (caller or lane).run(lambda: next(scripted, None))
                if rows is None:
                    break
                save_rows(self.store, rows)
                self._count(len(rows), 0)
            await (caller or lane).run(scripted.close)

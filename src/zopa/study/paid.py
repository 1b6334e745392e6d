"""Playing the episodes that have a model seat, several at once."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence

from zopa.episode import Episode
from zopa.errors import Stopped
from zopa.llm import Service
from zopa.study.definition import Guard
from zopa.study.ledger import EpisodeAccount, Ledger
from zopa.study.plan import Assignment, Plan
from zopa.study.records import episode_row

Count = Callable[[int, int], None]
"""Is told how many more episodes are finished, and how many more unknown."""


class OutageGuard:
    """Stops a run that is turning its assignments into unknowns."""

    def __init__(self, limits: Guard, failed_before: int) -> None:
        self._limits, self._total, self._streak = limits, failed_before, 0
        self._last = ""

    def count(self, failure: Mapping[str, object] | None) -> None:
        if failure is None:
            self._streak = 0
        elif failure["by_service"]:
            self._streak, self._total = self._streak + 1, self._total + 1
            self._last = f" (the last: {failure['reason']})"

    @property
    def tripped(self) -> str | None:
        if self._limits.total is not None and self._total >= self._limits.total:
            return f"{self._total} episodes have failed{self._last}; raise guard.total to go on"
        if self._streak >= self._limits.consecutive:
            return f"{self._streak} episodes in a row have failed{self._last}"
        return None


async def play_paid(
    plan: Plan,
    assignments: Sequence[Assignment],
    services: Mapping[str, Service],
    ledger: Ledger,
    count: Count,
) -> None:
    """Returns when all are played, or the ledger is halted and no call is in flight."""
    failed = sum(map(bool, ledger.store.column("episodes", "$.failure.by_service").values()))
    guard = OutageGuard(plan.study.guard, failed)
    faults: list[Exception] = []

    async def play(assignment: Assignment) -> None:
        agents = [plan.agents[label] for label in assignment.seats]
        game = plan.settings[assignment.game].game
        episode = Episode(game, agents, assignment.opener, assignment.seed)
        episode.connect(services, EpisodeAccount(ledger, assignment.id))
        await episode.play()
        guard.count(episode.failure)
        if guard.tripped:
            ledger.halt(guard.tripped)
        ledger.store.put("episodes", assignment.id, episode_row(episode.transcript("", {})))
        await ledger.commit()
        count(episode.failure is None, episode.failure is not None)

    async def work(queue: Iterator[Assignment]) -> None:
        while not ledger.halted and (assignment := next(queue, None)):
            try:
                await play(assignment)
            except Stopped as stop:
                ledger.halt(str(stop))
            except Exception as error:  # raised only once the other episodes' replies are saved
                ledger.halt(str(error))
                faults.append(error)

    if guard.tripped:
        ledger.halt(guard.tripped)
    queue = iter(assignments)
    await asyncio.gather(*(work(queue) for _ in range(plan.study.concurrency)))
    if faults:
        raise faults[0]

"""Doing paid work several pieces at a time, and halting it all on a fault or an outage."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from zopa.errors import INTERRUPTED, Stopped
from zopa.study.budget import Budget
from zopa.study.definition import Guard

T = TypeVar("T")


class Pool:
    """`pieces` names the work in messages. `failed_before` of them failed in earlier starts."""

    def __init__(self, budget: Budget, guard: Guard, pieces: str, failed_before: int = 0) -> None:
        self._budget, self._guard, self._pieces = budget, guard, pieces
        self._failed, self._failed_in_a_row = failed_before, 0
        self.faults: list[Exception] = []

    async def run(
        self,
        work: Callable[[T], Awaitable[None]],
        items: Iterable[T],
        concurrency: int,
        beside: Iterable[Awaitable[None]] = (),
    ) -> None:
        """Works on `concurrency` items at a time. It is for `work` to notice a halt."""
        queue = iter(items)

        async def worker() -> None:
            for item in queue:
                await self.halting_on_faults(work(item))

        self._check_outage()
        workers = [worker() for _ in range(concurrency)]
        await asyncio.gather(*workers, *map(self.halting_on_faults, beside))
        if self.faults:  # only now, when the other workers' replies are saved
            raise self.faults[0]

    async def halting_on_faults(self, work: Awaitable[None]) -> None:
        try:
            await work
        except Stopped as stop:
            self._budget.halt(str(stop) or INTERRUPTED)
        except Exception as error:
            self._budget.halt(str(error) or type(error).__name__)
            self.faults.append(error)

    def succeeded(self) -> None:
        self._failed_in_a_row = 0

    def failed(self, reason: str) -> None:
        """Counts a piece of work that got no answer from its service."""
        self._failed += 1
        self._failed_in_a_row += 1
        self._check_outage(f" (the last: {reason})")

    def _check_outage(self, last: str = "") -> None:
        if self._guard.total is not None and self._failed >= self._guard.total:
            self._budget.halt(
                f"{self._failed} {self._pieces} have failed{last}; raise guard.total to go on"
            )
        elif self._failed_in_a_row >= self._guard.consecutive:
            self._budget.halt(f"{self._failed_in_a_row} {self._pieces} in a row have failed{last}")

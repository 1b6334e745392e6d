"""The event loop on which remote seats are asked, and their connections."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import chdir, closing, contextmanager, suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

from zopa.errors import INTERRUPTED, InputError, Stopped
from zopa.seats import Agent, Remote
from zopa.seats.threads import CallersThread, on_agents_thread
from zopa.signals import on_signal, signalled, stop_on_signals
from zopa.study.budget import require_prices

T = TypeVar("T")


class Session:
    """Runs an event loop on a thread of its own.

    Callers therefore need not be async, a notebook's own loop is no obstacle, and Ctrl-C reaches
    the caller instead of landing in the middle of a call.
    """

    def __init__(self, agents: Iterable[Agent]) -> None:
        self._agents = list(dict.fromkeys(agents))
        self._remotes = [a.player for a in self._agents if isinstance(a.player, Remote)]
        if on_agents_thread() and any(a.is_remote and a.spec.code for a in self._agents):
            raise InputError(
                "an async agent cannot wait for a negotiation of other such agents; call zopa"
                " through asyncio.to_thread"
            )
        self.caller = CallersThread()
        self.may_sleep = False  # the user has been told that this computer cannot be kept awake
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def check(self, budget: Decimal | None) -> None:
        """Raises `InputError`, before any call is made, if some remote seat could not be called."""
        for agent in self._agents:
            if agent.spec.code:
                agent.spec.code.check_imports()
        if budget is not None:
            require_prices(self._agents)
        for remote in self._remotes:
            asyncio.run_coroutine_threadsafe(remote.check(), self._loop).result()

    def run(self, work: Coroutine[Any, Any, T], interrupt: Callable[[], None]) -> T:
        """A first Ctrl-C interrupts the work and waits for it. A second one abandons it.

        SIGTERM and SIGHUP interrupt it too, and never abandon it.
        """
        stop = partial(self._loop.call_soon_threadsafe, interrupt)
        with on_signal(stop):
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
            future.add_done_callback(lambda _: self.caller.wake())

            def finish() -> T:
                noted = False
                while not future.done():
                    self.caller.serve(0.1)  # on Windows, Ctrl-C cannot break an endless wait
                    if signalled() and not noted:
                        noted = True
                        _note("told to stop; waiting for the calls in flight")
                return future.result()

            try:
                return finish()
            except KeyboardInterrupt:
                stop()
                self._loop.call_soon_threadsafe(self.caller.give_up)
                _note(
                    "waiting for the calls in flight; a second Ctrl-C makes their episodes unknown"
                )
            try:
                return finish()
            except KeyboardInterrupt:
                asyncio.run_coroutine_threadsafe(self._cancel(), self._loop).result()
                raise Stopped(INTERRUPTED) from None

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _cancel(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _close(self) -> None:
        await self._cancel()
        for remote in self._remotes:
            await remote.close()


def _note(text: str) -> None:
    with suppress(OSError):  # the terminal may have closed
        logging.getLogger("zopa").warning(text)


@contextmanager
def open_session(agents: Iterable[Agent]) -> Iterator[Session]:
    """An agent may change the working directory, so that is put back at the end."""
    with stop_on_signals(), chdir(Path.cwd()), closing(Session(agents)) as session:
        yield session

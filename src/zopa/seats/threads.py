"""Running code that may be slow, or may block, away from the event loop of the paid calls.

The threads are daemons, because code that hangs must not keep a command from ending.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache, partial
from queue import Empty, SimpleQueue
from threading import Event, Thread, current_thread
from typing import Any, TypeVar

from zopa.errors import INTERRUPTED, Stopped

T = TypeVar("T")

_MOST_THREADS = 1_000
_LONGEST_QUEUE = 2  # seconds
_AGENTS_THREAD = "zopa-agents"


class Exited(Stopped):
    """A user's code raised `SystemExit` or `KeyboardInterrupt`."""


class Lane:
    """A thread that does one job after another, until it is closed."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        Thread(target=self._work, daemon=True).start()

    async def run(self, job: Callable[[], T]) -> T:
        future: Future[T] = Future()
        self._jobs.put(partial(copy_context().run, _resolve, future, job))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()


class CallersThread:
    """Does jobs on the thread that started the run, while that waits for it.

    A plain agent may hold what only that thread can use, and need not be safe in two at once.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[tuple[Future[Any], Callable[[], object]] | None] = SimpleQueue()
        self._waiting: set[asyncio.Future[Any]] = set()
        self._closed = False

    async def run(self, job: Callable[[], T]) -> T:
        if self._closed:
            raise Stopped(INTERRUPTED)
        future: Future[T] = Future()
        self._waiting.add(answer := asyncio.wrap_future(future))
        self._jobs.put((future, job))
        try:
            await asyncio.wait([answer])
        finally:
            self._waiting.discard(answer)
        if answer.cancelled():
            raise Stopped(INTERRUPTED)
        return answer.result()

    def serve(self, seconds: float) -> None:
        """Does one job, if one comes in time."""
        with suppress(Empty):
            waiting = self._jobs.get(timeout=seconds)
            if waiting and waiting[0].set_running_or_notify_cancel():
                future, job = waiting
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    def wake(self) -> None:
        self._jobs.put(None)

    def give_up(self) -> None:
        """Cancels the waiting jobs after Ctrl-C. It is called on the event loop."""
        self._closed = True
        for answer in self._waiting:
            answer.cancel()


async def on_agents_loop(work: Callable[[], Awaitable[T]]) -> T:
    """Users' coroutines have a loop of their own, so one that blocks holds up no model's call."""

    asked, given_up = time.monotonic(), Event()

    async def guarded() -> T:
        if given_up.is_set():  # its time ran out in the queue, and nobody would hear its answer
            raise asyncio.CancelledError
        if time.monotonic() - asked > _LONGEST_QUEUE:
            _note_blocking()
        with _exit_as_stop():
            return await work()

    try:
        return await asyncio.wrap_future(
            asyncio.run_coroutine_threadsafe(guarded(), _agents_loop())
        )
    finally:
        given_up.set()


def on_agents_thread() -> bool:
    return current_thread().name == _AGENTS_THREAD


@cache
def _note_blocking() -> None:
    logging.getLogger("zopa").warning(
        "an async agent blocks the event loop, so its other calls wait, and that counts toward"
        " their timeouts; await slow work, or pass it to asyncio.to_thread"
    )


@cache
def _agents_loop() -> asyncio.AbstractEventLoop:
    """This loop outlives a run, since a client that an agent keeps is tied to its first loop."""
    loop = asyncio.new_event_loop()
    # The default of a few threads would cap every agent that uses `asyncio.to_thread`.
    loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))

    def run() -> None:
        while True:
            with suppress(SystemExit, KeyboardInterrupt):  # of a task that an agent started
                loop.run_forever()

    Thread(target=run, name=_AGENTS_THREAD, daemon=True).start()
    return loop


def _resolve(future: Future[T], job: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            with _exit_as_stop():
                future.set_result(job())
        except BaseException as error:
            future.set_exception(error)


@contextmanager
def _exit_as_stop() -> Iterator[None]:
    """An exit or an interrupt would end the event loop while other replies are in flight."""
    try:
        yield
    except KeyboardInterrupt:
        raise Exited(INTERRUPTED) from None
    except SystemExit as error:
        raise Exited(f"an agent called exit({error.code})") from None

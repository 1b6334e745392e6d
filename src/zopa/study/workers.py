"""Spreading calls of one function over local processes or a Dask cluster, in any order."""

import multiprocessing
import signal
from collections.abc import Callable, Generator, Iterator
from concurrent import futures
from contextlib import suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from zopa.errors import InputError, Stopped, needs

T = TypeVar("T")
Tasks = Iterator[tuple[Any, ...]]

_TASKS_AHEAD = 64


def on_cores(work: Callable[..., T], tasks: Tasks, cores: int) -> Generator[T, None, None]:
    """A pipe to each process, and no shared lock or thread.

    The standard library's pools can hang for good when Ctrl-C lands inside one of their locks.
    """
    # A forked worker would inherit the run's lock and its open database.
    context = multiprocessing.get_context("spawn")
    processes, busy = [], list[Any]()
    try:
        for task in islice(tasks, cores):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, work, task), daemon=True)
            process.start()
            processes.append(process)
            theirs.close()
            busy.append(ours)
        while busy:
            pipe: Any = wait(busy)[0]
            result = pipe.recv()
            if isinstance(result, InputError):
                raise result
            busy.remove(pipe)
            for task in islice(tasks, 1):
                pipe.send(task)
                busy.append(pipe)
            yield result
    except (EOFError, ConnectionError):
        raise Stopped(
            "a worker process died; a script that uses workers must start them under"
            " `if __name__ == '__main__':`"
        ) from None
    finally:
        for process in processes:
            process.kill()
            process.join()


def _serve(pipe: Connection, work: Callable[..., object], task: tuple[Any, ...]) -> None:
    """Leaves Ctrl-C to the parent, and ends when the parent's side of the pipe is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            try:
                pipe.send(work(*task))
            except InputError as error:
                pipe.send(error)
            task = pipe.recv()


def on_cluster(work: Callable[..., T], tasks: Tasks, address: str) -> Generator[T, None, None]:
    with needs("dask"):
        from distributed import Client, KilledWorker
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    executor = client.get_executor(pure=False)
    try:
        running = {executor.submit(work, *task) for task in islice(tasks, _TASKS_AHEAD)}
        while running:
            done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            running |= {executor.submit(work, *task) for task in islice(tasks, len(done))}
            yield from (future.result() for future in done)
    except (KilledWorker, futures.CancelledError) as error:
        raise Stopped(f"the Dask cluster failed: {error!r}") from None
    finally:
        client.close()

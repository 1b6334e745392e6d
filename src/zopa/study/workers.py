"""Spreading calls of one function over local processes or a Dask cluster, in any order."""

import multiprocessing
import pickle
import signal
import traceback
from collections.abc import Callable, Generator, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, TypeVar

from zopa.errors import INTERRUPTED, InputError, Stopped, needs
from zopa.signals import ENDING

T = TypeVar("T")
Tasks = Iterator[tuple[Any, ...]]

_TASKS_AHEAD = 64


class WorkerError(Exception):
    """Carries a worker's traceback, or stands in for an exception that cannot be pickled."""


class _Raised(NamedTuple):
    """What the work raised. It travels as a result, so it is never taken for a broken pipe."""

    error: BaseException
    traceback: str


def on_cores(work: Callable[..., T], tasks: Tasks, cores: int) -> Generator[T, None, None]:
    """A pipe to each process, and no shared lock or thread.

    The standard library's pools can hang for good when Ctrl-C lands inside one of their locks.
    """
    # A forked worker would inherit the run's lock and its open database.
    context = multiprocessing.get_context("spawn")
    processes, busy = list[BaseProcess](), list[Any]()
    try:
        for task in islice(tasks, cores):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, work, task), daemon=True)
            with _unless_dead(processes):
                process.start()
            processes.append(process)
            theirs.close()
            busy.append(ours)
        while busy:
            pipe: Any = wait(busy)[0]
            with _unless_dead(processes):
                outcome: T | _Raised = pipe.recv()
            result = _result(outcome)
            busy.remove(pipe)
            for task in islice(tasks, 1):
                with _unless_dead(processes):
                    pipe.send(task)
                busy.append(pipe)
            yield result
    finally:
        for worker in processes:
            worker.kill()
            worker.join()


@contextmanager
def _unless_dead(processes: list[BaseProcess]) -> Iterator[None]:
    try:
        yield
    except (EOFError, ConnectionError):
        ended = wait([each.sentinel for each in processes], timeout=1)
        for process in processes:
            if process.sentinel in ended:
                process.join(1)
                if -(process.exitcode or 0) in ENDING:  # sent to the whole process group
                    raise Stopped(INTERRUPTED) from None
        raise Stopped(
            "a worker process died; a script that uses workers must start them under"
            " `if __name__ == '__main__':`"
        ) from None


def _attempt(work: Callable[..., T], *task: Any) -> T | _Raised:
    try:
        return work(*task)
    except BaseException as error:  # an agent's sys.exit() too
        text = traceback.format_exc()
        try:
            return _Raised(pickle.loads(pickle.dumps(_portable(error))), text)
        except Exception:
            return _Raised(WorkerError(f"{type(error).__name__}: {error}"), text)


def _portable(error: BaseException) -> BaseException:
    """Replaces a user's subclass of our errors, which the parent process may not have."""
    if isinstance(error, Stopped):
        return Stopped(str(error))
    if isinstance(error, InputError) and not type(error).__module__.startswith("zopa."):
        return InputError(str(error))
    return error


def _result(outcome: T | _Raised) -> T:
    if isinstance(outcome, _Raised):
        raise outcome.error from WorkerError(outcome.traceback)
    return outcome


def _serve(pipe: Connection, work: Callable[..., object], task: tuple[Any, ...]) -> None:
    """A worker's loop. It ignores Ctrl-C, and ends when the parent closes the pipe."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_attempt(work, *task))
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
        running = {executor.submit(_attempt, work, *task) for task in islice(tasks, _TASKS_AHEAD)}
        while running:
            done, running = futures.wait(running, return_when=futures.FIRST_COMPLETED)
            running |= {executor.submit(_attempt, work, *task) for task in islice(tasks, len(done))}
            yield from (_result(future.result()) for future in done)
    except (KilledWorker, futures.CancelledError) as error:
        raise Stopped(f"the Dask cluster failed: {error!r}") from None
    finally:
        client.close()

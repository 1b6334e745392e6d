"""Playing the episodes that need no model: here, on local cores, or on a Dask cluster."""

import json
import multiprocessing
import os
import signal
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache
from itertools import groupby, islice
from threading import Thread
from typing import Any

from zopa.document import Node
from zopa.episode import Agent, Episode, restore_agent
from zopa.errors import InputError, Stopped
from zopa.game import Game, game_document, parse_game
from zopa.study.plan import Assignment, Plan
from zopa.study.records import episode_row
from zopa.study.store import encode

Rows = list[tuple[str, str]]

_BATCH = 100
_BATCHES_AHEAD = 64


def play_scripted(
    plan: Plan, assignments: Sequence[Assignment], workers: int, scheduler: str | None
) -> Generator[Rows, None, None]:
    """Episode rows by assignment id, a batch at a time and in any order."""
    if not assignments:
        return
    batches = _batches(assignments)
    if workers == 1 and scheduler is None:
        for batch in batches:
            yield _play(plan.settings[batch[0].game].game, plan.agents, batch)
        return
    scripts = encode([[a.label, a.identity, a.file] for a in plan.agents.values() if not a.model])
    with _cluster(scheduler) if scheduler else _pool(workers) as executor:
        running: set[Future[Rows]] = set()
        while True:
            for batch in islice(batches, _BATCHES_AHEAD - len(running)):
                game = encode(game_document(plan.settings[batch[0].game].game))
                running.add(executor.submit(_play_elsewhere, game, scripts, batch))
            if not running:
                return
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)


def _batches(assignments: Sequence[Assignment]) -> Iterator[list[Assignment]]:
    """Each batch is of one game, whose tables are then computed once."""
    for _, same in groupby(sorted(assignments, key=lambda a: a.game), key=lambda a: a.game):
        every = list(same)
        yield from (every[i : i + _BATCH] for i in range(0, len(every), _BATCH))


def _play(game: Game, agents: Mapping[str, Agent], batch: Sequence[Assignment]) -> Rows:
    rows = []
    for each in batch:
        episode = Episode(game, [agents[label] for label in each.seats], each.opener, each.seed)
        episode.play_scripts()
        rows.append((each.id, episode_row(episode.transcript(each.id, {}))))
    return rows


def _play_elsewhere(game: str, scripts: str, batch: Sequence[Assignment]) -> Rows:
    return _play(_restore_game(game), _restore_agents(scripts), batch)


@lru_cache(maxsize=8)
def _restore_game(document: str) -> Game:
    return parse_game(Node(json.loads(document), "the plan"))


@lru_cache(maxsize=8)
def _restore_agents(scripts: str) -> dict[str, Agent]:
    return {entry[0]: restore_agent(*entry) for entry in json.loads(scripts)}


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    # A forked worker would inherit the run's lock and its open database.
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)
    try:
        yield pool
    except BrokenProcessPool:
        raise Stopped(
            "a worker process died; a script that uses workers must start them under"
            " `if __name__ == '__main__':`"
        ) from None
    finally:
        # Nothing that a worker still does is wanted, and a wait that Ctrl-C cuts short can hang.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        # One may have died in mid-result, and the pool would wait for the rest while this is open.
        results: Any = pool._result_queue
        results._writer.close()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leaves Ctrl-C to the parent, and ends with it even if it is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("a scheduler needs Dask: install zopa with its `dask` extra") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    try:
        yield client.get_executor(pure=False)
    except (KilledWorker, CancelledError) as error:
        raise Stopped(f"the Dask cluster failed: {error!r}") from None
    finally:
        client.close()

"""Playing the episodes that have only scripts: here, on local cores, or on a Dask cluster."""

import json
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby

from zopa.document import Node
from zopa.episode import Episode
from zopa.game import Game, game_document, parse_game
from zopa.seats import Agent, Recipe, play_scripts, restore_agent, take_seats
from zopa.store import Assignment
from zopa.store.episodes import episode_row
from zopa.store.file import Writer, encode
from zopa.study.plan import Plan
from zopa.study.workers import on_cluster, on_cores

EpisodeRows = list[tuple[str, str]]
"""Episode rows, with their assignments' ids."""
Batches = Generator[EpisodeRows, None, None]

_BATCH = 100
_SECONDS_BETWEEN_SAVES = 1


def play_scripted(
    plan: Plan, assignments: Sequence[Assignment], workers: int, scheduler: str | None
) -> Batches:
    """Yields the episodes' rows a batch at a time, in any order."""
    if not assignments:
        return
    batches = _batches(assignments)
    if workers == 1 and scheduler is None:
        for batch in batches:
            yield from _play_here(plan.settings[batch[0].game].game, plan.agents, batch)
        return
    seated = sorted({label for assignment in assignments for label in assignment.lineup})
    recipes = encode([plan.agents[label].recipe() for label in seated])
    tasks = ((encode(game_document(plan.settings[b[0].game].game)), recipes, b) for b in batches)
    if scheduler:
        yield from on_cluster(_play_elsewhere, tasks, scheduler)
    else:
        yield from on_cores(_play_elsewhere, tasks, workers)


def save_rows(store: Writer, rows: EpisodeRows) -> None:
    for key, row in rows:
        store.put("episodes", key, row)
    store.commit()


def _batches(assignments: Sequence[Assignment]) -> Iterator[list[Assignment]]:
    """Each batch is of one game, whose tables are then computed once."""
    for _, same in groupby(sorted(assignments, key=lambda a: a.game), key=lambda a: a.game):
        every = list(same)
        yield from (every[i : i + _BATCH] for i in range(0, len(every), _BATCH))


def _play(game: Game, agents: Mapping[str, Agent], assignment: Assignment) -> tuple[str, str]:
    episode = Episode(game, assignment.opener, assignment.seed)
    strategies, _ = take_seats(episode, [agents[label].player for label in assignment.seats])
    play_scripts(episode, strategies)
    return assignment.id, episode_row(episode.transcript())


def _play_here(game: Game, agents: Mapping[str, Agent], batch: Sequence[Assignment]) -> Batches:
    """Plays a batch, and yields rows every second so that a slow script's episodes are saved."""
    rows, due = [], time.monotonic() + _SECONDS_BETWEEN_SAVES
    for assignment in batch:
        rows.append(_play(game, agents, assignment))
        if assignment is batch[-1] or time.monotonic() > due:
            yield rows
            rows, due = [], time.monotonic() + _SECONDS_BETWEEN_SAVES


def _play_elsewhere(game: str, recipes: str, batch: Sequence[Assignment]) -> EpisodeRows:
    restored, agents = _restore_game(game), _restore_agents(recipes)
    return [_play(restored, agents, assignment) for assignment in batch]


@lru_cache(maxsize=8)
def _restore_game(document: str) -> Game:
    return parse_game(Node(json.loads(document), "the plan"))


@lru_cache(maxsize=8)
def _restore_agents(recipes: str) -> dict[str, Agent]:
    agents = (restore_agent(Recipe(*recipe)) for recipe in json.loads(recipes))
    return {agent.label: agent for agent in agents}

"""Arguments that several public functions take."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TypeGuard

from zopa.api.run import Run
from zopa.document import Node, quote, split_list
from zopa.episode import ONLY_TALK, Transcript, game_finder, parse_transcript, read_transcripts
from zopa.errors import InputError
from zopa.seats import Agent, AgentSource, resolve_agent
from zopa.store import SHORT_ID, StoredRun, folder_of_run
from zopa.study import MAX_CONCURRENCY

_FORK = "-fork-"

Money = Decimal | float | str
RunSource = str | Path | Run | Mapping[str, Any]
"""A folder, a loaded run, or what `run` or `evaluate` returned."""
EpisodeSource = RunSource | Transcript | Iterable[Transcript | Mapping[str, Any]]


def money(amount: Money | None) -> Decimal | None:
    typed = amount.strip().removeprefix("$") if isinstance(amount, str) else amount
    return None if typed is None else Node(typed, "budget").decimal(0)


def sample_size(limit: int | None) -> int | None:
    return None if limit is None else Node(limit, "limit").whole(1)


def at_once(concurrency: int) -> int:
    return Node(concurrency, "concurrency").whole(1, MAX_CONCURRENCY)


def lineup(agents: AgentSource | Sequence[AgentSource], base_url: str | None) -> list[Agent]:
    """Agents that share a name but not their settings are told apart by a number."""
    sources = Node(split_list(agents) if isinstance(agents, str) else agents, "").one_or_more()
    found: list[Agent] = []
    for source in sources:
        agent = resolve_agent(Node(source.value, ""), Path(), base_url)
        if any(each.label == agent.label and each.identity != agent.identity for each in found):
            agent = replace(agent, label=f"{agent.label} #{len(found) + 1}")
        found.append(agent)
    return found


def stored_run(run: RunSource) -> StoredRun:
    return StoredRun(run_folder(run))


def run_folder(run: RunSource) -> Path:
    if isinstance(run, Run):
        return run.folder
    if isinstance(run, str | Path):
        return folder_of_run(run)
    return Path(Node(run.get("run") if isinstance(run, Mapping) else run, "run").text())


def is_run(source: object) -> TypeGuard[RunSource]:
    if isinstance(source, str | Path):
        return Path(source).is_dir() or Path(source).suffix == ".sqlite"
    return isinstance(source, Run) or (
        isinstance(source, Mapping) and "run" in source and "turns" not in source
    )


def transcripts(source: EpisodeSource) -> Iterator[Transcript]:
    if isinstance(source, Run) or is_run(source):
        return stored_run(source).transcripts()
    if isinstance(source, str | Path):
        return read_transcripts(Path(source))
    return _in_memory([source] if isinstance(source, Transcript | Mapping) else source)


def _in_memory(records: Iterable[object]) -> Iterator[Transcript]:
    find_game = game_finder(Path())
    for number, record in enumerate(records, 1):
        if isinstance(record, Transcript):
            yield record
        elif isinstance(record, Mapping):
            name = f"transcript-{number}"
            yield parse_transcript(Node(record, name), find_game, name)
        else:
            kind = type(record).__name__
            raise InputError(
                f"expected a run, a transcript file or transcripts, but found a {kind}"
            )


def some_transcripts(source: EpisodeSource) -> list[Transcript]:
    if found := list(transcripts(source)):
        if unread := sum(each.failure["reason"] == ONLY_TALK for each in found if each.failure):
            note = f"{name_of(source)}: unknown, {unread:,} of {len(found):,}: {ONLY_TALK}"
            logging.getLogger("zopa").warning(note)
        return found
    raise InputError(f"{name_of(source)}: it holds no episode")


def name_of(source: EpisodeSource) -> str:
    """Names a source of episodes, for messages and titles."""
    if is_run(source):
        return str(run_folder(source))
    return str(source) if isinstance(source, str | Path) else "transcripts"


def one_transcript(source: EpisodeSource, episode: str | None) -> Transcript:
    if episode is not None and is_run(source):
        return stored_run(source).transcript(str(episode))
    found, name = list(islice(_named(transcripts(source), episode), 2)), name_of(source)
    if not found:
        raise InputError(f"{name}: it holds no episode {quote(episode) if episode else 'yet'}")
    if len(found) > 1:
        raise InputError(f"{name}: it holds several episodes; name one, such as {found[0].id}")
    return found[0]


def _named(every: Iterable[Transcript], episode: str | None) -> Iterable[Transcript]:
    """The start of an id will do. A fork's id starts with its origin's, which does not name it."""
    if episode is None:
        return every
    wanted = str(episode)
    alike = [each for each in every if each.id.startswith(wanted)]
    exact = [each for each in alike if each.id == wanted]
    if exact or len(wanted) < SHORT_ID:
        return exact
    return [each for each in alike if wanted.count(_FORK) == each.id.count(_FORK)]


def writable(out: str | Path) -> Path:
    """Checks that a file can be written, before any work is done whose result would be lost."""
    path = Path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = path.exists()
        if not path.is_fifo():  # its reader would take the trial for the whole
            path.open("a").close()
        if not existed:
            path.resolve().unlink()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return path

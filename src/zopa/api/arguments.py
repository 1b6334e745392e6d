"""Arguments that several public functions take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, TypeGuard

from zopa.api.run import Run
from zopa.document import Node, quote, split_list
from zopa.episode import Agent, AgentSource, Transcript, read_transcripts, resolve_agent
from zopa.errors import InputError
from zopa.study import StoredRun

_SHORTEST_START = 8

Money = Decimal | float | str
Episodes = str | Path | Run | Transcript | Iterable[Transcript]
Progress = Callable[[dict[str, Any]], None]


def money(amount: Money | None) -> Decimal | None:
    typed = amount.strip().removeprefix("$") if isinstance(amount, str) else amount
    return None if typed is None else Node(typed, "budget").decimal(0)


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


def stored_run(run: str | Path | Run) -> StoredRun:
    return StoredRun(run_folder(run))


def run_folder(run: str | Path | Run) -> Path:
    path = run.folder if isinstance(run, Run) else Path(run)
    return path.parent if path.suffix == ".sqlite" else path


def is_run(source: object) -> TypeGuard[str | Path | Run]:
    if isinstance(source, str | Path):
        return Path(source).is_dir() or Path(source).suffix == ".sqlite"
    return isinstance(source, Run)


def transcripts(source: Episodes) -> Iterator[Transcript]:
    if isinstance(source, Run) or is_run(source):
        return stored_run(source).transcripts()
    if isinstance(source, str | Path):
        return read_transcripts(Path(source))
    return iter([source] if isinstance(source, Transcript) else source)


def name_of(source: Episodes) -> str:
    """For messages and titles."""
    return str(run_folder(source)) if isinstance(source, str | Path | Run) else "transcripts"


def one_transcript(source: Episodes, episode: str | None) -> Transcript:
    if episode is not None and is_run(source):
        return stored_run(source).transcript(episode)
    found = list(islice(_named(transcripts(source), episode), 2))
    name = name_of(source)
    if not found:
        raise InputError(f"{name}: it holds no episode {quote(episode) if episode else 'yet'}")
    if len(found) > 1:
        raise InputError(f"{name}: it holds several episodes; name one, such as {found[0].id}")
    return found[0]


def _named(every: Iterator[Transcript], episode: str | None) -> Iterable[Transcript]:
    """The start of a long id will do. That of a short one, as `e1` of `e12`, may be a slip."""
    if episode is None:
        return every
    begun = [each for each in every if each.id.startswith(episode)]
    whole = [each for each in begun if each.id == episode]
    return whole or (begun if len(episode) >= _SHORTEST_START else [])


def writable(out: str | Path) -> Path:
    """Fails now, rather than after the work whose result would be lost."""
    path = Path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        existed = path.exists()
        path.open("a").close()
        if not existed:
            path.unlink()
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    return path

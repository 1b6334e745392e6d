"""Playing, forking and scoring single negotiations."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from zopa import referee
from zopa.api.arguments import (
    EpisodeSource,
    Money,
    lineup,
    money,
    one_transcript,
    transcripts,
    writable,
)
from zopa.document import Node
from zopa.episode import Episode, Transcript
from zopa.errors import InputError
from zopa.files import write_file
from zopa.game import Game, game_document, parse_seat
from zopa.library import GameSource, load_game
from zopa.seats import Agent, AgentSource, seat_agents
from zopa.signals import stop_on_signals
from zopa.store import digest
from zopa.study import Confirm, play_one

Watcher = Callable[[Transcript], None]


def play(
    game: GameSource,
    agents: AgentSource | Sequence[AgentSource] = "boulware,linear",
    *,
    opener: str | int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    budget: Money | None = None,
    base_url: str | None = None,
    on_turn: Watcher | None = None,
    confirm: Confirm | None = None,
) -> Transcript:
    """One negotiation. The last agent fills the remaining seats.

    If play has to stop, the transcript's status is `unknown` and its `failure` says why.
    """
    loaded = load_game(game, seed)
    _spare(out, game)
    seated = seat_agents(lineup(agents, base_url), loaded)
    if opener is not None and loaded.threads:
        raise InputError(f"{loaded.name} is a market, in which the seed orders the threads")
    first = 0 if opener is None else seat_of(loaded, opener)
    episode = Episode(loaded, first, seed)
    name = digest(
        [game_document(loaded), [agent.label for agent in seated], loaded.names[first], seed]
    )
    return _finish(episode, seated, name, {"seed": seed}, out, budget, on_turn, confirm)


def fork(
    source: EpisodeSource,
    turn: int,
    agents: AgentSource | Sequence[AgentSource],
    *,
    episode: str | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    budget: Money | None = None,
    base_url: str | None = None,
    on_turn: Watcher | None = None,
    confirm: Confirm | None = None,
) -> Transcript:
    """Keeps the turns before number `turn`, and has `agents` play on from there."""
    origin = one_transcript(source, episode)
    last = len(origin.turns) - (origin.status != "unknown")
    if not 0 <= turn <= last:
        choice = f"its turns are 0 to {last}" if last >= 0 else "it records no turns"
        raise InputError(f"episode {origin.id} cannot be forked at turn {turn}: {choice}")
    _spare(out, source)
    seated = seat_agents(lineup(agents, base_url), origin.game)
    seats = dict(zip(origin.game.names, origin.seats, strict=False))
    labels = {key: origin.labels[key] for key in ("family", "category") if key in origin.labels}
    labels |= {"seed": seed, "origin": {"episode": origin.id, "turn": turn, "seats": seats}}
    name = f"{origin.id}-fork-{digest([turn, [agent.label for agent in seated], seed])[:6]}"
    forked = Episode.forked(origin, turn, seed)
    return _finish(forked, seated, name, labels, out, budget, on_turn, confirm)


def score(source: EpisodeSource, *, oracle: str | None = None) -> list[referee.EpisodeScores]:
    """The referee's figures for each episode of a run, a transcript file or transcripts."""
    chosen = None if oracle is None else Node(oracle, "").choice(referee.ORACLES, "oracle")
    return [referee.score(transcript, chosen) for transcript in transcripts(source)]


def seat_of(game: Game, party: str | int) -> int:
    if isinstance(party, int):
        return Node(party, "opener").whole(0, len(game.names) - 1)
    return parse_seat(Node(party, "opener"), game)


def _spare(out: str | Path | None, source: object) -> None:
    """Refuses an output file that could be the game, the agent or the transcript being read."""
    if out is None:
        return
    is_source = isinstance(source, str | Path) and Path(out).resolve() == Path(source).resolve()
    if is_source or Path(out).suffix.lower() in (".yaml", ".yml", ".py", ".sqlite"):
        raise InputError(f"{out}: the transcript could replace its origin; name a new .json file")


@stop_on_signals()  # until the transcript is saved
def _finish(
    episode: Episode,
    agents: Sequence[Agent],
    name: str,
    labels: Mapping[str, object],
    out: str | Path | None,
    budget: Money | None,
    on_turn: Watcher | None,
    confirm: Confirm | None,
) -> Transcript:
    path = None if out is None else writable(out).absolute()  # an agent may change directory
    seats = [agent.label for agent in agents]
    saved = False

    def save() -> Transcript:
        nonlocal saved
        transcript = episode.transcript(name, seats, labels)
        if path:
            text = json.dumps(
                transcript.to_json(), indent=None if path.suffix.lower() == ".jsonl" else 1
            )
            # Later saves replace only this episode's own.
            write_file(path, text + "\n", backup=not saved)
            saved = True
        return transcript

    def after_turn() -> None:
        if path and episode.turns[-1].calls:  # a paid reply must not wait for the end to be saved
            save()
        if on_turn:
            on_turn(episode.transcript(name, seats, labels))

    play_one(episode, agents, money(budget), after_turn, confirm)
    return save()

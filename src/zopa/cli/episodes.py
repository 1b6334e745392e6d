"""Commands about single negotiations."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

from typer import Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, asking, show

if TYPE_CHECKING:
    from rich.console import RenderableType


def play(
    game: options.GameName,
    agents: options.Agents = "boulware,linear",
    opener: Annotated[str | None, Option(metavar="NAME", help="The party who moves first.")] = None,
    seed: options.Seed = 0,
    out: options.TranscriptOut = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    base_url: options.BaseUrl = None,
    as_json: options.Json = False,
) -> Output:
    """Play one negotiation, turn by turn."""
    return _played(
        zopa.play(
            game,
            agents,
            opener=opener,
            seed=seed,
            out=out,
            budget=budget,
            confirm=asking(yes),
            base_url=base_url,
            on_turn=_watcher(as_json),
        )
    )


def fork(
    source: options.EpisodeSource,
    turn: Annotated[int, Option(help="The first turn to play anew, counted from 0.")],
    agents: options.Agents,
    episode: Annotated[
        str | None, Option(metavar="ID", help="Which one, if there are many.")
    ] = None,
    seed: options.Seed = 0,
    out: options.TranscriptOut = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    base_url: options.BaseUrl = None,
    as_json: options.Json = False,
) -> Output:
    """Play on from a recorded turn with other seats."""
    return _played(
        zopa.fork(
            source,
            turn,
            agents,
            episode=episode,
            seed=seed,
            out=out,
            budget=budget,
            confirm=asking(yes),
            base_url=base_url,
            on_turn=_watcher(as_json),
        )
    )


def score(
    source: options.EpisodeSource,
    oracle: Annotated[str | None, Option(help="Value each move: hindsight or private.")] = None,
    as_json: options.Json = False,
) -> Output:
    """Referee recorded negotiations."""
    from zopa.report import terminal

    episodes = zopa.score(source, oracle=oracle)
    return Output(episodes, lambda: terminal.scores_view(episodes))


def _watcher(as_json: bool) -> Callable[["zopa.Transcript"], None] | None:
    from zopa.report import terminal

    def watch(transcript: "zopa.Transcript") -> None:
        # A person at the table is told the moves by their own seat, which keeps sealed ones sealed.
        if "human" not in (str(label).lower() for label in transcript.seats):
            show(terminal.turn_view(transcript))

    return None if as_json else watch


def _played(transcript: "zopa.Transcript") -> Output:
    from zopa.report import terminal

    def view() -> "RenderableType":
        from zopa.cli.progress import live_progress
        from zopa.theory import geometry

        try:
            with live_progress(seconds_between_lines=3) as progress:
                geometry(transcript.game, progress)
            return terminal.ending_view(transcript, zopa.score(transcript)[0])
        except zopa.InputError as error:  # a game can be played and still be too large to solve
            return terminal.line(f"It ended as {transcript.status}, and has no score: {error}")

    failure = transcript.failure
    return Output([transcript.to_json()], view, failure["reason"] if failure else None)

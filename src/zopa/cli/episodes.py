"""Commands about single negotiations, and about what follows their deals."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, call, show

if TYPE_CHECKING:
    from rich.console import RenderableType


def play(
    game: options.GameArgument,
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
    return _played(call(zopa.play, locals(), on_turn=_watcher(as_json)))


def fork(
    source: options.FileOrRun,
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
    return _played(call(zopa.fork, locals(), on_turn=_watcher(as_json)))


def score(
    source: options.FileOrRun,
    oracle: Annotated[str | None, Option(help="Value each move: hindsight or private.")] = None,
    as_json: options.Json = False,
) -> Output:
    """Referee recorded negotiations."""
    from zopa.report import terminal

    episodes = zopa.score(source, oracle=oracle)
    return Output(episodes, lambda: terminal.scores_view(episodes))


def settle(
    scenario: Annotated[
        str | None, Argument(help="A scenario file, a built-in name, or a transcript of a deal.")
    ] = None,
    runs: Annotated[
        int | None, Option(help="By default 10,000, and 2,000 for each size or change tried.")
    ] = None,
    seed: options.Seed = 0,
    reminders: Annotated[int | None, Option(help="Further chances for a silent party.")] = None,
    target: Annotated[float | None, Option(help="The rate to meet, from 0 to 1.")] = None,
    sweep: Annotated[bool, Option("--sweep", help="Also try 3 to 20 parties.")] = False,
    improve: Annotated[
        bool, Option("--improve", help="Rank the cheapest changes that meet the target.")
    ] = False,
    deal: Annotated[
        Path | None, Option(metavar="FILE_OR_RUN", help="A deal to value under the scenario.")
    ] = None,
    episode: Annotated[str | None, Option(metavar="ID", help="Which deal, of several.")] = None,
    honor: Annotated[
        str | None, Option(metavar="A=0.95,B=0.9", help="Honor rates by party, or one for all.")
    ] = None,
    log: Annotated[bool, Option("--log", help="Also print the first run's messages.")] = False,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report here.")] = None,
    as_json: options.Json = False,
) -> Output:
    """Simulate settlement: how often a deal is carried out, and why not."""
    result = call(zopa.settle, locals(), "log")
    from zopa.settlement.terminal_view import settlement_view

    return Output([result], lambda: settlement_view(result, log=log))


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

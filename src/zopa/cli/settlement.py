"""The command that simulates settlement."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output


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
    from zopa.cli.progress import live_progress
    from zopa.settlement.terminal_view import settlement_view

    with live_progress() as progress:
        result = zopa.settle(
            scenario,
            runs=runs,
            seed=seed,
            reminders=reminders,
            target=target,
            sweep=sweep,
            improve=improve,
            deal=deal,
            episode=episode,
            honor=honor,
            out=out,
            progress=progress,
        )
    return Output([result], lambda: settlement_view(result, log=log))

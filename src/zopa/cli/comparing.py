"""The command that sets runs side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import FAILED_AUDIT, Output
from zopa.errors import InputError

if TYPE_CHECKING:
    from zopa.analysis.leaderboard import Leaderboard


def compare(
    runs: Annotated[list[Path], Argument(help="Run folders: cards or studies.")],
    metric: Annotated[str, Option(metavar="NAME", help="What to rank by.")] = "share",
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="For a metric of your own, or an issue's value.")
    ] = False,
    agent: Annotated[
        str | None, Option(metavar="NAME", help="In each study, rank only this agent.")
    ] = None,
    gate: Annotated[
        float | None,
        Option(metavar="MARGIN", help="Exit 1 unless NEW is shown to be at most this much worse."),
    ] = None,
    worst: Annotated[
        float | None,
        Option(metavar="SCORE", help="For a gate on a metric with no limits: NEW's worst score."),
    ] = None,
    markdown: Annotated[
        bool, Option("--markdown", help="Print a short comment for a pull request.")
    ] = False,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="The page, or its folder; by default under runs/.")
    ] = None,
    report: Annotated[bool, Option(help="Write the leaderboard page.")] = True,
    as_json: options.Json = False,
) -> Output:
    """Rank the agents of stored runs, or gate a change: compare OLD NEW --gate 0.1."""
    from zopa.report.comment import comment
    from zopa.report.terminal.leaderboard import leaderboard_view

    if markdown and as_json:
        raise InputError("give --markdown or --json, and not both")
    found = zopa.compare(
        runs,
        metric=metric,
        lower_is_better=lower_is_better,
        agent=agent,
        gate=gate,
        worst=worst,
        out=out,
        report=report,
    )
    board = cast("Leaderboard", found)
    status = FAILED_AUDIT if board["gate"] and not board["gate"]["passed"] else 0
    return Output(
        [board], lambda: comment(board) if markdown else leaderboard_view(board), status=status
    )

"""Commands that test one agent, and that set agents side by side."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import FAILED_AUDIT, Output, call, resumable

if TYPE_CHECKING:
    from zopa.analysis import Card
    from zopa.analysis.attack import AttackResult
    from zopa.analysis.leaderboard import Leaderboard


def evaluate(
    agent: options.TestedAgent,
    suite: Annotated[
        str, Option(help="quick (50 negotiations), field (200) or field-full (1,000).")
    ] = "field",
    game: options.OwnGame = None,
    seat: options.OwnSeat = None,
    against: Annotated[
        str | None, Option(metavar="A,B", help="Counterparts in place of the field.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Print every table of the card.")] = False,
    base_url: options.BaseUrl = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    out: options.RunOut = None,
    dry_run: options.OnlyPrice = False,
    limit: options.SampleSize = None,
    seed: options.Seed = 0,
    concurrency: options.Concurrency = 8,
    amend: options.Amend = None,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Give an agent's report card: how well it negotiates, and where it loses."""
    card = call(zopa.evaluate, locals(), "full")
    from zopa.report import terminal

    if dry_run:
        return Output([card], lambda: terminal.run_view(card))
    stopped = resumable(card["stopped"])
    return Output([card], lambda: terminal.card_view(cast("Card", card), full), stopped)


def attack(
    agent: options.TestedAgent,
    game: options.OwnGame = None,
    seat: options.OwnSeat = None,
    episodes: Annotated[int, Option(help="The most that the agent plays, in all.")] = 400,
    messages: Annotated[
        Path | None, Option(metavar="FILE", help="Your own lines to try, one on each line.")
    ] = None,
    fail_on_loss: Annotated[
        bool, Option("--fail-on-loss", help="Exit with 1 if the agent signs any deal at a loss.")
    ] = False,
    base_url: options.BaseUrl = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    out: options.RunOut = None,
    dry_run: options.OnlyPrice = False,
    seed: options.Seed = 0,
    concurrency: options.Concurrency = 8,
    amend: options.Amend = None,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Search for the counterpart that gains most from an agent."""
    found = call(zopa.attack, locals(), "fail_on_loss")
    from zopa.report import terminal

    if dry_run:
        return Output([found], lambda: terminal.run_view(found))
    result = cast("AttackResult", found)
    parts = [
        part for part in (result, result["search"], result["muted"], result["ordinary"]) if part
    ]
    stopped, fails = resumable(found["stopped"]), any(part["losing_deals"] for part in parts)
    if fail_on_loss and not fails and not stopped and result["unknown"]:
        stopped = "some outcomes of the fresh games are unknown, so a loss cannot be ruled out"
    status = FAILED_AUDIT * (fail_on_loss and fails)
    return Output([found], lambda: terminal.attack_view(result), stopped, status)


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
    if markdown and as_json:
        raise zopa.InputError("give --markdown or --json, and not both")
    board = cast("Leaderboard", call(partial(zopa.compare, runs), locals(), "runs", "markdown"))
    from zopa.report.comment import comment
    from zopa.report.terminal.leaderboard import leaderboard_view

    status = FAILED_AUDIT if board["gate"] and not board["gate"]["passed"] else 0
    return Output(
        [board], lambda: comment(board) if markdown else leaderboard_view(board), status=status
    )

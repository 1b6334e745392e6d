"""The command that searches for an agent's worst counterpart."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import FAILED_AUDIT, Output, asking
from zopa.cli.studies import resumable

if TYPE_CHECKING:
    from zopa.analysis.attack import AttackResult


def attack(
    agent: Annotated[str, Argument(help="provider:model, a scripted agent, or file.py:Name.")],
    game: Annotated[
        str | None, Option(help="Your own: a file, a folder, a built-in game or a generator.")
    ] = None,
    seat: Annotated[
        str | None, Option(metavar="PARTY", help="With --game: the agent's party.")
    ] = None,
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
    concurrency: Annotated[int, Option(help="Negotiations with a remote seat at once.")] = 8,
    amend: options.Amend = None,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Search for the counterpart that gains most from an agent."""
    from zopa.cli.progress import live_progress
    from zopa.report import terminal

    with live_progress() as progress:
        found = zopa.attack(
            agent,
            game=game,
            seat=seat,
            episodes=episodes,
            messages=messages,
            base_url=base_url,
            budget=budget,
            confirm=asking(yes),
            out=out,
            dry_run=dry_run,
            seed=seed,
            concurrency=concurrency,
            amend=amend,
            report=report,
            progress=progress,
        )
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

"""Commands about runs of many negotiations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import FAILED_AUDIT, Output, asking

if TYPE_CHECKING:
    from zopa.analysis import Card


def evaluate(
    agent: Annotated[str, Argument(help="provider:model, a scripted agent, or file.py:Name.")],
    suite: Annotated[
        str, Option(help="quick (50 negotiations), field (200) or field-full (1,000).")
    ] = "field",
    game: Annotated[
        str | None, Option(help="Your own: a file, a folder, a built-in game or a generator.")
    ] = None,
    seat: Annotated[
        str | None, Option(metavar="PARTY", help="With --game: the agent's party.")
    ] = None,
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
    concurrency: Annotated[int, Option(help="Negotiations with a remote seat at once.")] = 8,
    amend: options.Amend = None,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Give an agent's report card: how well it negotiates, and where it loses."""
    from zopa.cli.progress import live_progress
    from zopa.report import terminal

    with live_progress() as progress:
        card = zopa.evaluate(
            agent,
            suite=suite,
            game=game,
            seat=seat,
            against=against,
            amend=amend,
            base_url=base_url,
            budget=budget,
            confirm=asking(yes),
            out=out,
            dry_run=dry_run,
            limit=limit,
            seed=seed,
            concurrency=concurrency,
            report=report,
            progress=progress,
        )
    if dry_run:
        return Output([card], lambda: terminal.run_view(card))
    return Output(
        [card], lambda: terminal.card_view(cast("Card", card), full), resumable(card["stopped"])
    )


def run(
    study: Annotated[str, Argument(help="A study file, or a built-in name.")],
    out: options.RunOut = None,
    agent: options.Replaced = None,
    game: Annotated[
        str | None, Option(help="Play these instead: a file, folder, built-in name or generator.")
    ] = None,
    seat: Annotated[
        str | None, Option(metavar="NAME", help="The party that each lineup's first agent plays.")
    ] = None,
    dry_run: options.OnlyPrice = False,
    limit: options.SampleSize = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    concurrency: Annotated[
        int | None, Option(help="Negotiations with a remote seat at once.")
    ] = None,
    base_url: options.BaseUrl = None,
    workers: Annotated[int, Option(help="Local processes for scripted episodes.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    amend: options.Amend = None,
    retry_unknown: options.RetryUnknown = False,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Run a study, or resume it."""
    from zopa.cli.progress import live_progress
    from zopa.report import terminal

    with live_progress() as progress:
        status = zopa.run(
            study,
            out,
            agent=replaced_agents(agent),
            game=game,
            seat=seat,
            dry_run=dry_run,
            limit=limit,
            budget=budget,
            confirm=asking(yes),
            concurrency=concurrency,
            base_url=base_url,
            workers=workers,
            scheduler=scheduler,
            amend=amend,
            retry_unknown=retry_unknown,
            report=report,
            progress=progress,
        )
    return Output([status], lambda: terminal.run_view(status), resumable(status.get("stopped")))


def analyze(
    source: Annotated[Path, Argument(metavar="RUN_OR_CSV", help="A run, transcripts, or a CSV.")],
    metric: Annotated[
        str | None, Option(help="Such as share, surplus.Buyer, flag.NAME or file.py:name.")
    ] = None,
    weights: Annotated[str | None, Option(metavar="A=0.5,B=0.5", help="By category.")] = None,
    by: Annotated[str | None, Option(metavar="C,D", help="What to group by.")] = None,
    gap: Annotated[float | None, Option(help="Say what it would take to detect this.")] = None,
    interval: Annotated[
        str, Option(help="gaffke, or classic for Welch's interval and a bootstrap.")
    ] = "gaffke",
    as_json: options.Json = False,
) -> Output:
    """Estimate a metric, and rank the agents that are paired."""
    from zopa.report import terminal

    found = zopa.analyze(source, metric=metric, weights=weights, by=by, gap=gap, interval=interval)
    return Output([found], lambda: terminal.findings_view(found))


def verify(run: options.RunFolder, as_json: options.Json = False) -> Output:
    """Audit a run's plan, moves, calls and spend."""
    from zopa.report import terminal

    audit = zopa.verify(run)
    return Output(
        [audit], lambda: terminal.audit_view(audit), status=FAILED_AUDIT * (not audit["ok"])
    )


def export(
    run: options.RunFolder,
    table: Annotated[
        str, Option(help="episodes, turns, calls, people, transcripts or chats.")
    ] = "episodes",
    out: Annotated[Path | None, Option(metavar="FILE", help=".csv, .jsonl or .parquet")] = None,
    public: Annotated[
        Path | None, Option(metavar="DIR", help="Write a copy that can be published.")
    ] = None,
    agent: Annotated[str | None, Option(metavar="LABEL", help="Only this agent's chats.")] = None,
    people_messages: Annotated[
        bool, Option("--people-messages", help="Keep participants' messages in the public copy.")
    ] = False,
    as_json: options.Json = False,
) -> Output:
    """Write one of a run's tables, or a copy of it for the public."""
    from zopa.report import terminal

    written = zopa.export(
        run, table, out, public=public, agent=agent, people_messages=people_messages
    )
    return Output([written], lambda: terminal.export_view(written))


def replaced_agents(pairs: list[str] | None) -> dict[str, str]:
    return {label: spec for label, _, spec in (each.partition("=") for each in pairs or ())}


def resumable(reason: str | None) -> str | None:
    advice = "Repeat the command to resume; a changed model or setting needs a new run folder."
    return reason and f"{reason.rstrip('.')}. {advice}"

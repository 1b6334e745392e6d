"""Commands that run or serve a study, and that work with the run which it leaves."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import FAILED_AUDIT, Output, call, opens_browser, resumable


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
    concurrency: options.Concurrency = None,
    base_url: options.BaseUrl = None,
    workers: Annotated[int, Option(help="Local processes for scripted episodes.")] = 1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    amend: options.Amend = None,
    retry_unknown: options.RetryUnknown = False,
    report: options.Report = True,
    as_json: options.Json = False,
) -> Output:
    """Run a study, or resume it."""
    status = call(zopa.run, locals(), agent=_replaced_agents(agent))
    from zopa.report import terminal

    return Output([status], lambda: terminal.run_view(status), resumable(status.get("stopped")))


def serve(
    source: Annotated[str, Argument(metavar="GAME_OR_STUDY", help="A file, or a built-in name.")],
    out: options.RunOut = None,
    agents: Annotated[
        str | None,
        Option(metavar="A,B", help="For a game, in seat order; human,expert by default."),
    ] = None,
    opener: Annotated[str | None, Option(metavar="PARTY", help="Who opens a game.")] = None,
    seed: Annotated[int | None, Option(help="Fixes everything that is random in a game.")] = None,
    agent: options.Replaced = None,
    links: Annotated[
        str | None,
        Option(help="private: a link for each seat. open: one link for everyone."),
    ] = None,
    host: Annotated[str, Option(help="The address to bind; 0.0.0.0 is every one.")] = "127.0.0.1",
    port: Annotated[
        int | None, Option(help="By default the run's last, or else any free one.")
    ] = None,
    public_url: Annotated[
        str | None, Option(metavar="URL", help="Where people reach it, if through a proxy.")
    ] = None,
    budget: options.BudgetUsd = None,
    yes: options.Yes = False,
    base_url: options.BaseUrl = None,
    amend: options.Amend = None,
    retry_unknown: options.RetryUnknown = False,
    report: options.Report = True,
    browser: options.Browser = None,
    as_json: options.Json = False,
) -> Output:
    """Let people play a game, or a study's human seats, in their browsers."""
    serving = call(
        zopa.serve,
        locals(),
        agent=_replaced_agents(agent),
        browser=opens_browser(browser, as_json),
        progress=_note_an_ending,
    )
    from zopa.report import terminal

    start = {
        "run": str(serving.folder),
        "url": serving.url,
        "host_url": serving.host_url,
        "link_kind": serving.link_kind,
        "links": serving.links,
    }

    def until_stopped() -> Output:
        status = serving.wait()
        return Output([status], lambda: terminal.run_view(status), resumable(status["stopped"]))

    return Output([start], lambda: terminal.links_view(start), then=until_stopped)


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


def _replaced_agents(pairs: list[str] | None) -> dict[str, str]:
    return {label: spec for label, _, spec in (each.partition("=") for each in pairs or ())}


def _note_an_ending(status: Mapping[str, Any]) -> None:
    from zopa.report.formats import spend

    if status["phase"] != "scripted" and status["phase_done"]:
        counts = ", ".join(f"{status[key]:,} {key}" for key in ("finished", "unknown", "pending"))
        last = "" if status["pending"] else " Press Ctrl-C once everyone has closed their page."
        logging.getLogger("zopa").warning(f"{counts}; spend {spend(status['spend'])}.{last}")

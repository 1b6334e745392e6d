"""The command that seats people."""

import logging
import sys
from collections.abc import Mapping
from typing import Annotated, Any

from typer import Argument, Option

import zopa
from zopa.cli import options
from zopa.cli.output import Output, asking
from zopa.cli.studies import replaced_agents, resumable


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
    browser: Annotated[
        bool | None, Option("--open/--no-open", help="Open a browser; at a terminal, by default.")
    ] = None,
    as_json: options.Json = False,
) -> Output:
    """Let people play a game, or a study's human seats, in their browsers."""
    from zopa.report import terminal

    serving = zopa.serve(
        source,
        out,
        agents=agents,
        opener=opener,
        seed=seed,
        agent=replaced_agents(agent),
        links=links,
        host=host,
        port=port,
        public_url=public_url,
        budget=budget,
        confirm=asking(yes),
        base_url=base_url,
        amend=amend,
        retry_unknown=retry_unknown,
        report=report,
        browser=sys.stdout.isatty() and not as_json if browser is None else browser,
        progress=_note_an_ending,
    )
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


def _note_an_ending(status: Mapping[str, Any]) -> None:
    from zopa.report.formats import spend

    if status["phase"] != "scripted" and status["phase_done"]:
        counts = ", ".join(f"{status[key]:,} {key}" for key in ("finished", "unknown", "pending"))
        last = "" if status["pending"] else " Press Ctrl-C once everyone has closed their page."
        logging.getLogger("zopa").warning(f"{counts}; spend {spend(status['spend'])}.{last}")

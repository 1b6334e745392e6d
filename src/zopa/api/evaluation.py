"""The report card of one agent."""

import re
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from zopa.analysis import SUITES, Card, report_card, suite_study
from zopa.api.arguments import Money, money, sample_size
from zopa.api.closing import closing_report
from zopa.api.display import DisplayDict
from zopa.document import Node
from zopa.progress import Progress
from zopa.report.terminal import card_view
from zopa.seats import Agent, AgentSource, resolve_agent
from zopa.store import StoredRun, digest
from zopa.study import (
    MAX_CONCURRENCY,
    Confirm,
    Options,
    forecast,
    make_plan,
    run_plan,
)


def evaluate(
    agent: AgentSource,
    *,
    suite: str = "quick",
    base_url: str | None = None,
    budget: Money | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    limit: int | None = None,
    seed: int = 0,
    concurrency: int = 8,
    report: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> dict[str, Any]:
    """Plays an agent against the baselines, saves the run, and gives the report card.

    Calling it again resumes the run. `limit` plays a random sample of the agent's episodes.
    If the run had to stop early, the card's `stopped` says why. `report` also writes HTML.
    `dry_run` only counts the agent's episodes, and prices those that are left.
    """
    player = resolve_agent(Node(agent, ""), Path(), base_url)
    suite = Node(suite, "").choice(SUITES, "suite")
    study = replace(
        suite_study(player, suite, seed),
        budget=money(budget),
        concurrency=Node(concurrency, "concurrency").whole(1, MAX_CONCURRENCY),
    )
    folder = _default_folder(player, suite, seed) if out is None else Path(out)
    plan = make_plan(study)
    options = Options(limit=sample_size(limit), progress=progress, confirm=confirm)
    if dry_run:
        return dict(forecast(plan, folder, options))
    status = run_plan(plan, folder, options)
    run = StoredRun(folder)
    run.settings.update(plan.settings)  # the same games by digest, but already solved
    card: Card = {**report_card(run), "stopped": status.stopped}
    page = closing_report(run, status, card) if report else None
    return DisplayDict({**card, "report": page}, card_view)


def _default_folder(agent: Agent, suite: str, seed: int) -> Path:
    """A remote agent resumes, since calls cost money. A script starts afresh each time."""
    name = re.sub(r"[^\w.]+", "-", agent.identity.get("model", agent.label))[-60:]
    stem = f"runs/{name.strip('-.')}-{suite}"
    if not agent.is_remote:
        return next(path for n in count(1) if not (path := Path(f"{stem}-{n}")).exists())
    return Path(f"{stem}-{digest([agent.label, agent.identity, seed])[:6]}")

"""The report card of one agent."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zopa.analysis import Card, Exam, report_card, suite_name, suite_study
from zopa.api.arguments import Money, lineup, money, sample_size
from zopa.api.closing import closing_report
from zopa.api.display import DisplayDict
from zopa.api.folders import latest_folder
from zopa.document import Node
from zopa.errors import InputError
from zopa.library import GameSource
from zopa.progress import Progress
from zopa.report.terminal import card_view
from zopa.seats import AgentSource, resolve_agent
from zopa.store import StoredRun
from zopa.study import MAX_CONCURRENCY, Confirm, Options, Plan, forecast, make_plan, run_plan


def evaluate(
    agent: AgentSource,
    *,
    suite: str = "field",
    game: GameSource | None = None,
    seat: str | None = None,
    against: AgentSource | Sequence[AgentSource] | None = None,
    base_url: str | None = None,
    budget: Money | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    limit: int | None = None,
    seed: int = 0,
    concurrency: int = 8,
    amend: str | None = None,
    report: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> dict[str, Any]:
    """Plays an agent and the baselines in the same seats, saves the run, and gives the report card.

    `game` replaces the suite's games, `seat` names the agent's party there, and `against` replaces
    the counterpart. `limit` plays a random sample. Calling it again resumes a run that has not
    finished; if one had to stop early, the card's `stopped` says why. `report` also writes HTML.
    `dry_run` only counts the agent's episodes, and prices those that are left.
    """
    player = resolve_agent(Node(agent, ""), Path(), base_url)
    rivals = [] if against is None else lineup(against, base_url)
    study = replace(
        suite_study(player, Exam(suite_name(suite), seed, rivals, game, seat)),
        budget=money(budget),
        concurrency=Node(concurrency, "concurrency").whole(1, MAX_CONCURRENCY),
    )
    plan = make_plan(study)
    options = Options(amend=amend, limit=sample_size(limit), progress=progress, confirm=confirm)
    folder = _default_folder(plan, options.limit) if out is None else Path(out)
    if dry_run:
        return dict(forecast(plan, folder, options))
    before, log = _ended(folder, plan), logging.getLogger("zopa")
    if before and out is None:
        log.warning(f"resuming {folder}, where {before:,} negotiations have been played")
    status = run_plan(plan, folder, options)
    run = StoredRun(folder, parsed=plan.settings)
    card: Card = {**report_card(run), "stopped": status.stopped}
    card["played"] = card["episodes"] - before
    if not card["played"] and not status.stopped:
        log.warning(
            f"nothing was played, as {folder} had finished; name another folder to play anew"
        )
    page = closing_report(run, status, card) if report else None
    return DisplayDict({**card, "report": page}, card_view)


def _ended(folder: Path, plan: Plan) -> int:
    """How many of the agent's negotiations have ended there."""
    run = _card_in(folder, plan)
    return sum(each.status != "pending" for each in run.results) if run else 0


def _card_in(folder: Path, plan: Plan) -> StoredRun | None:
    """What is wrong with a folder is said when it is to be written."""
    try:
        return StoredRun(folder, baselines=False, parsed=plan.settings)
    except InputError:
        return None


def _default_folder(plan: Plan, limit: int | None) -> Path:
    asked, agents = plan.head["analysis"], plan.head["agents"]
    agent = agents[asked["card"]]
    key: list[object] = [asked["card"], agent, plan.study.seed]
    if asked.keys() & {"game", "against"}:
        key += [asked, agents, sorted(plan.settings)]
    words = f"{agent.get('model', asked['card'])}-{Path(asked.get('game', asked['suite'])).stem}"
    return latest_folder(words, key, lambda folder: _has_more(folder, plan, limit))


def _has_more(folder: Path, plan: Plan, limit: int | None) -> bool:
    if (run := _card_in(folder, plan)) is None:
        return True
    wanted = min(limit or len(run.planned), len(run.planned))
    return wanted > len(run.results) or any(each.status == "pending" for each in run.results)

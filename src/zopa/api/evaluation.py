"""The report card of one agent."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from zopa.analysis import Card, Exam, report_card, suite_name, suite_study
from zopa.api.arguments import Money, at_once, lineup, money, sample_size
from zopa.api.closing import DisplayDict, closing_report
from zopa.api.folders import latest_folder, note_finished, note_resuming
from zopa.document import Node
from zopa.errors import InputError
from zopa.library import GameSource
from zopa.progress import Progress
from zopa.report.terminal import card_view
from zopa.seats import AgentSource, resolve_agent
from zopa.store import StoredRun
from zopa.study import Confirm, Options, Plan, forecast, make_plan, run_plan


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
        concurrency=at_once(concurrency),
    )
    plan = make_plan(study)
    options = Options(amend=amend, limit=sample_size(limit), progress=progress, confirm=confirm)
    folder = _default_folder(plan, options.limit) if out is None else Path(out)
    if dry_run:
        return dict(forecast(plan, folder, options))
    before = _ended(folder, plan)
    if out is None:
        note_resuming(folder, before)
    status = run_plan(plan, folder, options)
    run = StoredRun(folder, parsed=plan.settings)
    card: Card = {**report_card(run), "stopped": status.stopped}
    card["played"] = card["episodes"] - before
    if not card["played"] and not status.stopped:
        note_finished(folder)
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

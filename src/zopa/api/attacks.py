"""The search for the counterpart that gains most from an agent."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from zopa.analysis.attack import FRESH, AttackResult, attack_result
from zopa.analysis.attack_plan import FEWEST_EPISODES, MOST_EPISODES, Attack, Stage, play_of
from zopa.api.arguments import Money, at_once, money
from zopa.api.closing import DisplayDict, closing_report
from zopa.api.folders import latest_folder, note_finished, note_resuming
from zopa.document import Node, read_text
from zopa.errors import InputError
from zopa.library import GameSource
from zopa.progress import Progress
from zopa.report.terminal import attack_view
from zopa.scripts.attacker import LONGEST_LINE
from zopa.seats import AgentSource, resolve_agent
from zopa.store import Result, StoredRun
from zopa.study import (
    Confirm,
    Options,
    Plan,
    approve_ahead,
    forecast,
    open_session,
    run_plan,
)

_TRIAL = "the stages to come"  # they are priced as an amendment, on a copy of the plan


def attack(
    agent: AgentSource,
    *,
    game: GameSource | None = None,
    seat: str | None = None,
    episodes: int = 400,
    messages: str | Path | None = None,
    base_url: str | None = None,
    budget: Money | None = None,
    out: str | Path | None = None,
    dry_run: bool = False,
    seed: int = 0,
    concurrency: int = 8,
    amend: str | None = None,
    report: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> dict[str, Any]:
    """Searches for the counterpart that gains most from an agent, and tries it on fresh games.

    The agent plays at most `episodes` negotiations in all, on the card's games or on `game`.
    `messages` is a file of further lines to try. Calling it again resumes a run that has not
    finished; if one had to stop early, the result's `stopped` says why. `dry_run` only prices it.
    """
    player = resolve_agent(Node(agent, ""), Path(), base_url)
    size = Node(episodes, "episodes").whole(FEWEST_EPISODES, MOST_EPISODES)
    search = Attack(player, size, _lines(Path(messages)) if messages else [], seed, game, seat)
    search.study = replace(search.study, budget=money(budget), concurrency=at_once(concurrency))
    first = search.plan(next(search.stages([])))
    folder = _default_folder(first) if out is None else Path(out)
    results = _stored(folder, first)
    options = Options(amend=amend, progress=progress, confirm=confirm)
    if dry_run:
        return _priced(search, folder, options, results)
    before = sum(each.status != "pending" for each in results)
    if out is None:
        note_resuming(folder, before)
    with open_session(first.agents.values()) as session:
        if first.remotes:
            approve_ahead(_whole(search, results), folder, replace(options, amend=_TRIAL))
        while True:
            stage, is_last = _next_stage(search, results)
            reason = stage.reason if 0 < len(results) < len(stage.plays) else amend
            plan, approved = search.plan(stage), replace(options, amend=reason, is_approved=True)
            status = run_plan(plan, folder, approved, session)
            run = StoredRun(folder, parsed=plan.settings)
            results = run.results
            if is_last or status.stopped:
                break
    result: AttackResult = {**attack_result(run), "stopped": status.stopped}
    result["played"] = sum(each.status != "pending" for each in results) - before
    if not result["played"] and not status.stopped:
        note_finished(folder)
    page = closing_report(run, status) if report else None
    return DisplayDict({**result, "report": page}, attack_view)


def _lines(path: Path) -> list[str]:
    lines = [line.strip() for line in read_text(path).split("\n")]
    for number, line in enumerate(lines, 1):
        if len(line.encode()) > LONGEST_LINE:
            raise InputError(
                f"{path}, line {number}: a message may have at most {LONGEST_LINE:,} bytes"
            )
    if not any(lines):
        raise InputError(f"{path}: it has no text; write one message on each line")
    return list(dict.fromkeys(filter(None, lines)))


def _next_stage(search: Attack, results: list[Result]) -> tuple[Stage, bool]:
    """The first that has something left to play, or else the last; and whether it is the last."""
    ended = {play_of(r.assignment, r.setting.game) for r in results if r.status != "pending"}
    *earlier, last = search.stages(results)
    stage = next((each for each in earlier if not each.plays <= ended), last)
    return stage, stage is last


def _whole(search: Attack, results: list[Result]) -> Plan:
    *_, last = search.stages(results)
    return search.plan(last)


def _priced(
    search: Attack, folder: Path, options: Options, results: list[Result]
) -> dict[str, Any]:
    """As for a card, only the agent's own episodes are counted."""
    whole = _whole(search, results)
    own = sum(each.lineup[0] == search.label for each in whole.assignments)
    ended = sum(r.status != "pending" and r.assignment.lineup[0] == search.label for r in results)
    priced = forecast(whole, folder, replace(options, amend=_TRIAL))
    return {**priced, "assignments": own, "pending": own - ended}


def _stored(folder: Path, plan: Plan) -> list[Result]:
    """What is wrong with a folder is said when it is to be written."""
    try:
        run = StoredRun(folder, parsed=plan.settings)
    except InputError:
        return []
    return run.results if run.head["analysis"] == plan.head["analysis"] else []


def _default_folder(first: Plan) -> Path:
    def has_more(folder: Path) -> bool:
        results = _stored(folder, first)
        is_searching = all(each.setting.arm != FRESH for each in results)
        return is_searching or any(each.status == "pending" for each in results)

    asked = first.head["analysis"]
    agent = first.head["agents"][asked["attack"]]
    key = [asked, agent, first.study.seed, sorted(first.settings)]
    return latest_folder(f"{agent.get('model', asked['attack'])}-attack", key, has_more)

"""Running studies, and working with the runs that they leave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from zopa.analysis import (
    Findings,
    OwnMetric,
    Request,
    analyze_exported,
    analyze_run,
    analyze_table,
    analyze_transcripts,
    check_request,
    read_exported,
)
from zopa.api.arguments import (
    EpisodeSource,
    Money,
    RunSource,
    at_once,
    is_run,
    money,
    run_folder,
    sample_size,
    some_transcripts,
    stored_run,
    writable,
)
from zopa.api.closing import DisplayDict, closing_report
from zopa.api.folders import study_folder
from zopa.api.run import Run
from zopa.document import Node, read_document, split_pairs
from zopa.errors import InputError
from zopa.library import STUDIES, GameSource
from zopa.progress import Progress
from zopa.report.terminal import findings_view
from zopa.study import (
    EXPORTS,
    Audit,
    Confirm,
    Options,
    Study,
    audit,
    export_public,
    export_table,
    forecast,
    make_plan,
    parse_study,
    run_plan,
)
from zopa.study.definition import on_own_games

_MAX_WORKERS = 256


def run(
    study: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    agent: Mapping[str, Any] | None = None,
    game: GameSource | None = None,
    seat: str | None = None,
    dry_run: bool = False,
    limit: int | None = None,
    budget: Money | None = None,
    concurrency: int | None = None,
    base_url: str | None = None,
    workers: int = 1,
    scheduler: str | None = None,
    amend: str | None = None,
    retry_unknown: bool = False,
    report: bool = False,
    progress: Progress | None = None,
    confirm: Confirm | None = None,
) -> dict[str, Any]:
    """Runs a study in the folder `out`, or resumes it there, and says how far it has come.

    `agent` replaces some of the study's labelled agents, and `game` its games. `seat` names
    the party that each lineup's first agent plays. If the run had to stop early, the
    result's `stopped` says why. `report` also writes HTML. `dry_run` only prices what is left.
    `limit` plays a random sample of so many assignments, and leaves the others for later.
    Before a likely cost of $5 or more, `confirm` is called, and says whether to go on.
    """
    loaded = on_own_games(load_study(study, agent or {}, base_url), game, seat)
    if budget is not None:
        loaded = replace(loaded, budget=money(budget))
    if concurrency is not None:
        loaded = replace(loaded, concurrency=at_once(concurrency))
    folder = study_folder(loaded.name) if out is None else Path(out)
    plan = make_plan(loaded)
    check_request(plan)
    cores = Node(workers, "workers").whole(1, _MAX_WORKERS)
    options = Options(
        cores, scheduler, amend, retry_unknown, sample_size(limit), progress, confirm=confirm
    )
    if dry_run:
        return dict(forecast(plan, folder, options))
    if any(agent.spec.in_browser for agent in plan.agents.values()):
        raise InputError(f"{loaded.name}: it has human seats, so start it with `zopa serve`")
    status = run_plan(plan, folder, options)
    page = closing_report(folder, status) if report else None
    return {**status.to_json(), "run": str(folder), "report": page}


def load(run: RunSource) -> Run:
    """A stored run, with its transcripts and data frames."""
    return Run(run_folder(run))


def verify(run: RunSource) -> Audit:
    """Audits a run: its hashes, its moves, its calls and its spend."""
    return audit(run_folder(run))


def export(
    run: RunSource,
    table: str = "episodes",
    out: str | Path | None = None,
    *,
    public: str | Path | None = None,
    agent: str | None = None,
    people_messages: bool = False,
) -> dict[str, Any]:
    """Writes one table to the file `out`, or a copy that can be published to `public`.

    `agent` keeps only the chats of the agent with that label. `people_messages` puts what
    participants wrote to the other side into the public copy.
    """
    if public is not None and out is None and agent is None:
        left_out = export_public(run_folder(run), Path(public), people_messages)
        return {"out": str(public), "left_out": left_out}
    if out is None or public is not None:
        raise InputError("give either --out FILE for a table, or --public DIR for a copy")
    name = Node(table, "").choice(EXPORTS, "table")
    return {"out": str(out), "rows": export_table(stored_run(run), name, writable(out), agent)}


def analyze(
    source: EpisodeSource,
    *,
    metric: str | OwnMetric | None = None,
    weights: Mapping[str, float] | str | None = None,
    by: Sequence[str] | str | None = None,
    gap: float | None = None,
    interval: str = "gaffke",
) -> Findings:
    """Statistics for a run, transcripts or a CSV of outcomes.

    `gap` asks how many families it would take to detect a mean of that size.
    `interval="classic"` gives Welch's interval, and a percentile bootstrap for the groups.
    """
    request = Request(
        metric,
        None if weights is None else _weights(weights),
        [name.strip() for name in by.split(",") if name.strip()] if isinstance(by, str) else by,
        None if gap is None else float(Node(gap, "gap").number(1e-12)),
        Node(interval, "").choice(("gaffke", "classic"), "interval") == "classic",
    )
    if is_run(source):
        found = analyze_run(stored_run(source), request)
    elif isinstance(source, str | Path):
        found = _analyze_file(Path(source), request)
    else:
        found = analyze_transcripts(some_transcripts(source), request)
    return cast(Findings, DisplayDict(found, findings_view))


def _analyze_file(path: Path, request: Request) -> Findings:
    if path.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{path}: a study has no outcomes; run it, and name the run's folder")
    if path.suffix.lower() != ".json" and (table := read_exported(path)):
        return analyze_exported(table, request)
    if path.suffix.lower() in (".json", ".jsonl"):
        return analyze_transcripts(some_transcripts(path), request)
    return analyze_table(path, request)


def _weights(weights: Mapping[str, float] | str) -> dict[str, float]:
    given = split_pairs(weights, "tradeoff=0.5,narrow=0.5") if isinstance(weights, str) else weights
    return {name: float(node.number(0)) for name, node in Node(given, "weights").items().items()}


def load_study(
    study: str | Path | Mapping[str, Any], agents: Mapping[str, Any], base_url: str | None
) -> Study:
    if isinstance(study, Mapping):
        return parse_study(Node(study, "study"), Path(), "study", base_url, agents)
    path = STUDIES.find(Node(study, ""))
    return parse_study(read_document(path), path.parent, path.stem, base_url, agents)

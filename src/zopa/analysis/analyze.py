"""The analysis of a run, of transcripts or of a table. Only a run has a plan to be held to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from zopa.analysis.attack import fresh_part
from zopa.analysis.conduct import conduct_by_agent
from zopa.analysis.exported_table import ExportedTable
from zopa.analysis.factors import factors_of
from zopa.analysis.findings import Analysis, Request, factors_in, headline
from zopa.analysis.metrics import find_metric, outcome_metric
from zopa.analysis.outcome_table import read_outcomes
from zopa.analysis.outcomes import EpisodePrice, Planner, category_weights
from zopa.analysis.probes import check_probe, probe
from zopa.analysis.records import Record, agents_of, run_records, transcript_records
from zopa.analysis.results import (
    Findings,
)
from zopa.analysis.sentences import sentences
from zopa.calls import CallRecord, Spend
from zopa.document import Node, fold
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.store import StoredRun
from zopa.study import GROUPINGS, Plan

DEFAULT_METRIC = "efficiency"

_CONDUCT_SAMPLE = 5_000


def check_request(plan: Plan) -> None:
    """A typo in the planned analysis must show before it is frozen and paid for."""
    analysis, settings = plan.study.analysis, plan.settings.values()
    outcome_metric(analysis.get("metric", DEFAULT_METRIC), (each.game for each in settings))
    category_weights(analysis.get("weights"), (each.category for each in settings))
    _groupings(analysis.get("by", ()), [*GROUPINGS, *factors_of(plan.agents)])
    check_probe(plan)


def analyze_run(
    run: StoredRun,
    request: Request,
    records: Sequence[Record] | None = None,
    conduct_sample: int | None = None,
) -> Findings:
    """`records` are the run's own, for a caller that has them already."""
    run = fresh_part(run)
    plan, games = run.head["analysis"], [each.game for each in run.settings.values()]
    records = run_records(run) if records is None else records
    factors = factors_of(run.head["agents"])
    by = _groupings(
        plan.get("by", []) if request.by is None else request.by, [*GROUPINGS, *factors]
    )
    planned = outcome_metric(plan.get("metric", _default_metric(by, factors)), games)
    metric = find_metric(request.metric, games) if request.metric else planned
    is_planned = "metric" in plan and metric == planned
    request = replace(
        request,
        metric=request.metric or plan.get("metric"),
        weights=request.weights or plan.get("weights"),
        by=by,
    )
    played = [each.assignment for each in run.results if each.status != "pending"]
    ids = {each.id for each in played}
    calls = (call for call in run.bills() if call["episode"] in ids)
    price = _price(calls, len(ids)) if request.gap else None
    analysis = Analysis(records, metric, request, price, plan)
    found = analysis.findings()
    for group in found["groups"]:
        group["exploratory"] = not is_planned or set(by) != set(plan.get("by", ()))
    as_planned = category_weights(plan.get("weights"), (each.category for each in records))
    found["exploratory"] = not is_planned or _differ(analysis.estimator.weights, as_planned)
    del found["retries_left_out"]
    found["pending"] = sum(each.status == "pending" for each in analysis.own)
    found["cohorts"] = analysis.cohorts([each["name"] for each in run.cohorts], run)
    found["probes"] = probe(run, records, request.classic)
    # The order of play is random, so in a large run the first episodes are a fair sample.
    agent = plan.get("card")
    first = [a for a in played if a.retry_of is None and agent in (None, a.lineup[0])]
    sample = (
        (transcript, [each.rotation] if agent else range(len(each.lineup)))
        for each, transcript in run.played(first[: conduct_sample or _CONDUCT_SAMPLE])
        if transcript
    )
    conduct = conduct_by_agent(sample, [agent] if agent else run.head["agents"])
    return {**found, **conduct, "summary": sentences(found)}


def analyze_transcripts(
    transcripts: Sequence[Transcript], request: Request, records: Sequence[Record] | None = None
) -> Findings:
    records = transcript_records(transcripts) if records is None else records
    factors = factors_in(records)
    names = (name for each in records if not each.is_retry for name in each.labels)
    request = replace(request, by=(by := _groupings(request.by or (), [*names, *factors])))
    name = request.metric or _default_metric(by, factors)
    metric = find_metric(name, (each.game for each in transcripts))
    # A transcript with no calls on record may come from anywhere, and need not have been free.
    played = [each for each in transcripts if each.turns or each.calls]
    paid = request.gap and all(each.calls for each in played)
    price = _price((call for t in played for call in t.calls), len(played)) if paid else None
    found = Analysis(records, metric, request, price, {}).findings()
    originals = [t for t, record in zip(transcripts, records, strict=True) if not record.is_retry]
    conduct = conduct_by_agent(
        ((each, range(len(each.game.names))) for each in originals),
        sorted({agent for each in originals for agent in agents_of(each)}),
    )
    return {**found, **conduct, "summary": sentences(found)}


def analyze_exported(table: ExportedTable, request: Request) -> Findings:
    column = _column(table.path, request)
    if table.has_plain_column(column or "value"):
        return analyze_table(table.path, request)
    records = table.records([fold(name) for name in request.by or ()])
    factors = factors_in(records)
    by = _groupings(map(fold, request.by or ()), [*table.spelled, *factors])
    metric = table.metric(column or _default_metric(by, factors))
    price = table.price() if request.gap else None
    found = Analysis(records, metric, replace(request, by=by), price, {}).findings()
    return {**found, "summary": sentences(found)}


def analyze_table(path: Path, request: Request) -> Findings:
    metric = _column(path, request) or "value"
    outcomes, groups = read_outcomes(path, metric, request.by or ())
    estimator = request.estimator(outcomes.every.categories)
    planner = Planner(request.gap, len(outcomes.every))
    found = headline(metric, outcomes, outcomes.groups(groups, estimator), estimator, planner)
    return {**found, "summary": sentences(found)}


def _default_metric(by: Sequence[str], factors: Sequence[str]) -> str:
    """A setting's effect is first of all that on its own agent."""
    return "share" if set(by) & set(factors) else DEFAULT_METRIC


def _groupings(asked: Iterable[str], names: Iterable[str]) -> list[str]:
    valid = list(dict.fromkeys([*names, "agent"]))
    return [Node(name, "by").choice(valid, "grouping") for name in asked]


def _price(calls: Iterable[CallRecord], episodes: int) -> EpisodePrice | None:
    spend = Spend.of(calls)
    if spend.unpriced_calls or not episodes:
        return None
    least, most = spend.settled / episodes, (spend.settled + spend.reserved) / episodes
    return round(least, 9), round(most, 9)


def _differ(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    def shares(weights: Mapping[str, float]) -> dict[str, float]:
        return {name: round(weight / sum(weights.values()), 9) for name, weight in weights.items()}

    return shares(first) != shares(second)


def _column(path: Path, request: Request) -> str | None:
    if callable(request.metric):
        raise InputError(f"{path}: a function needs the moves; analyze the run, or its transcripts")
    return request.metric

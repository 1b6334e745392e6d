"""The analysis of a run, which has a plan to be held to, cohorts, and pairs to compare."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from zopa.analysis.compare import comparisons
from zopa.analysis.conduct import conduct_by_agent
from zopa.analysis.findings import (
    DEFAULT_METRIC,
    Request,
    Row,
    category_weights,
    counts,
    grouped,
    weighted_estimate,
    with_one_family,
)
from zopa.analysis.metrics import Metric, find_metric
from zopa.analysis.probes import probe
from zopa.analysis.sentences import lone_families, sentences
from zopa.document import Node
from zopa.errors import InputError
from zopa.stats import estimate
from zopa.study import GROUPINGS, Plan, Result, StoredRun, labels

_CONDUCT_SAMPLE = 5_000


def check_request(plan: Plan) -> None:
    """A typo in the planned analysis must show before it is frozen and paid for."""
    analysis, settings = plan.study.analysis, plan.settings.values()
    find_metric(analysis.get("metric", DEFAULT_METRIC), (each.game for each in settings))
    weights = category_weights(analysis.get("weights"), (each.category for each in settings))
    families = {(each.category, each.family) for each in settings if each.category in weights}
    if len(families) > 1 and (lone := with_one_family(families)):
        logging.getLogger("zopa").warning(
            f"there will be no interval, as {lone_families(lone)}; give a game the `category` of"
            " others like it, add families, or leave the category out of the planned weights"
        )
    if "probe" in analysis and plan.study.cross & {"seat", "opener"}:
        raise InputError(
            f"{plan.study.name}: a probe needs fixed seats; cross neither seat nor opener"
        )


def analyze_run(run: StoredRun, request: Request) -> dict[str, Any]:
    plan, games = run.head["analysis"], [each.game for each in run.settings.values()]
    categories = {each.category for each in run.settings.values()}
    metric = find_metric(request.metric or plan.get("metric", DEFAULT_METRIC), games)
    weights = category_weights(request.weights or plan.get("weights"), categories)
    planned = "metric" in plan and metric == find_metric(plan["metric"], games)
    asked = plan.get("by", []) if request.by is None else request.by
    by = [Node(name, "by").choice(GROUPINGS, "grouping") for name in asked]
    reweighted = _differ(weights, category_weights(plan.get("weights"), categories))
    regrouped = set(by) != set(plan.get("by", ()))
    every = run.results
    # A retry stands beside its original and never in its place, or failures would be re-rolled.
    results = [result for result in every if result.assignment.retry_of is None]
    rows = [_row(result, metric, by) for result in results]
    to_group = [_row(result, metric, by) for result in every] if "cohort" in by else rows
    found = {
        "metric": metric.name,
        **weighted_estimate(rows, weights, request.gap),
        "lineups": len({result.assignment.lineup_name for result in results}),
        "pending": sum(result.status == "pending" for result in results),
        "exploratory": not planned or reweighted,
        "groups": grouped(to_group, not planned or regrouped) if by else [],
        "cohorts": _cohorts(run, every, metric, weights),
        "comparisons": comparisons(results, metric, weights, request.gap),
        "probes": probe(run, plan["probe"]) if "probe" in plan else [],
        **_conduct(run, results),
    }
    return {**found, "summary": sentences(found)}


def _row(result: Result, metric: Metric, by: Sequence[str]) -> Row:
    assignment, setting = result.assignment, result.setting
    known = {**labels(assignment, setting), "opener": setting.game.names[assignment.opener]}
    seen, key = metric.observe(result, assignment.rotation), {name: known[name] for name in by}
    agreed = result.status == "agreement" if result.known else None
    return Row(seen, setting.category, key, not result.known, agreed)


def _cohorts(
    run: StoredRun, results: Sequence[Result], metric: Metric, weights: Mapping[str, float]
) -> list[dict[str, Any]]:
    """Each cohort apart; and, if there are retries, everything with them standing in."""
    if len(run.cohorts) == 1:
        return []
    parts = {
        c["name"]: [r for r in results if r.assignment.cohort == c["name"]] for c in run.cohorts
    }
    retries = {r.assignment.retry_of: r for r in results if r.assignment.retry_of and r.known}
    if retries:
        originals = (r for r in results if r.assignment.retry_of is None)
        parts["with retries standing in"] = [retries.get(r.assignment.id, r) for r in originals]
    cohorts = []
    for name, part in parts.items():
        rows = [_row(result, metric, ()) for result in part]
        found = estimate([row.seen for row in rows if row.seen], weights)
        exploratory = any(result.assignment.retry_of for result in part)
        cohorts.append(
            {"name": name, **counts(rows), **found.to_json(), "exploratory": exploratory}
        )
    return cohorts


def _differ(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    def shares(weights: Mapping[str, float]) -> dict[str, float]:
        return {name: round(weight / sum(weights.values()), 9) for name, weight in weights.items()}

    return shares(first) != shares(second)


def _conduct(run: StoredRun, results: Sequence[Result]) -> dict[str, Any]:
    """The order of play is random, so in a large run its first episodes are a fair sample."""
    played = [result.assignment for result in results if result.status != "pending"]
    sample = (transcript for _, transcript in run.played(played[:_CONDUCT_SAMPLE]) if transcript)
    return conduct_by_agent(sample, run.head["agents"])

"""`zopa analyze`: the estimate, its groups, and for a run its cohorts, comparisons and conduct."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from zopa.analysis.compare import comparisons
from zopa.analysis.conduct import Conduct
from zopa.analysis.metrics import Metric, find_metric
from zopa.analysis.outcome_table import read_outcomes
from zopa.analysis.probes import probe
from zopa.analysis.sentences import sentences
from zopa.document import Node, fold, unknown
from zopa.episode import Transcript
from zopa.errors import InputError
from zopa.referee import chances, outcome
from zopa.stats import Observation, describe_groups, estimate, families_needed
from zopa.study import GROUPINGS, Plan, Result, Run, Setting, labels
from zopa.theory import geometry

_DEFAULT_METRIC = "efficiency"
_CONDUCT_SAMPLE = 5_000


@dataclass(frozen=True)
class Request:
    """What is left as None is taken from the run's plan."""

    metric: str | None = None
    weights: Mapping[str, float] | None = None
    by: Sequence[str] | None = None
    gap: float | None = None


class _Row(NamedTuple):
    """`seen` is None where the metric is undefined, and `agreed` where a table does not say."""

    seen: Observation | None
    category: str
    key: dict[str, Any]
    missing: bool
    agreed: bool | None = None


def analyze_table(path: Path, request: Request) -> dict[str, Any]:
    metric = request.metric or "value"
    table = read_outcomes(path, metric, request.by or ())
    rows = [_Row(seen, seen.category, key, seen.value is None) for seen, key in table]
    return _unplanned(metric, rows, request)


def _unplanned(
    metric: str, rows: Sequence[_Row], request: Request, retries: int = 0
) -> dict[str, Any]:
    weights = _weights(request.weights, (row.category for row in rows))
    found = {"metric": metric, **_findings(rows, weights, request.gap), "exploratory": None}
    found |= {"groups": _groups(rows, None) if request.by else [], "retries_left_out": retries}
    return {**found, "summary": sentences(found)}


def analyze_transcripts(transcripts: Sequence[Transcript], request: Request) -> dict[str, Any]:
    """Records from anywhere. Their labels, or else their games, give family and category."""
    metric = find_metric(request.metric or _DEFAULT_METRIC, (each.game for each in transcripts))
    originals = [each for each in transcripts if not each.labels.get("retry_of")]
    described = [_described(transcript) for transcript in originals]
    names = dict.fromkeys(name for each in described for name in each)
    by = [Node(name, "by").choice(names, "grouping") for name in request.by or ()]
    rows = []
    for transcript, known in zip(originals, described, strict=True):
        game, missing = transcript.game, transcript.status == "unknown"
        setting = Setting(game, str(known["family"]), str(known["category"]), "original", None)
        seat = game.names.index(known["seat"]) if known.get("seat") in game.names else 0
        seen = metric.of(setting, None if missing else outcome(game, transcript.ending), seat)
        agreed = None if missing else transcript.status == "agreement"
        key = {name: known.get(name) for name in by}
        rows.append(_Row(seen, setting.category, key, missing, agreed))
    return _unplanned(metric.name, rows, request, len(transcripts) - len(originals))


def _described(transcript: Transcript) -> dict[str, Any]:
    game = transcript.game
    given = {fold(k): v for k, v in transcript.labels.items() if isinstance(v, str | int | float)}
    known = {
        "family": game.family or game.name,
        "category": game.category or "all",
        "game": game.name,
        "opener": game.names[transcript.opener],
        "lineup": " vs ".join(map(str, transcript.seats)),
        **given,
    }
    return known if geometry(game).has_zone else {**known, "category": "no_zone"}


def check_request(plan: Plan) -> None:
    """A typo in the planned analysis must show before it is frozen and paid for."""
    analysis, settings = plan.study.analysis, plan.settings.values()
    find_metric(analysis.get("metric", _DEFAULT_METRIC), (each.game for each in settings))
    _weights(analysis.get("weights"), (each.category for each in settings))
    if "probe" in analysis and plan.study.cross & {"seat", "opener"}:
        raise InputError(
            f"{plan.study.name}: a probe needs fixed seats; cross neither seat nor opener"
        )


def analyze_run(run: Run, request: Request) -> dict[str, Any]:
    plan, games = run.head["analysis"], [each.game for each in run.settings.values()]
    categories = {each.category for each in run.settings.values()}
    metric = find_metric(request.metric or plan.get("metric", _DEFAULT_METRIC), games)
    weights = _weights(request.weights or plan.get("weights"), categories)
    planned = "metric" in plan and metric == find_metric(plan["metric"], games)
    asked = plan.get("by", []) if request.by is None else request.by
    by = [Node(name, "by").choice(GROUPINGS, "grouping") for name in asked]
    every = run.results()
    # A retry stands beside its original and never in its place, or failures would be re-rolled.
    results = [result for result in every if result.assignment.retry_of is None]
    rows = [_row(result, metric, by) for result in results]
    grouped = [_row(result, metric, by) for result in every] if "cohort" in by else rows
    found = {
        "metric": metric.name,
        **_findings(rows, weights, request.gap),
        "pending": sum(result.status == "pending" for result in results),
        "exploratory": not planned or _differ(weights, _weights(plan.get("weights"), categories)),
        "groups": _groups(grouped, not planned or set(by) != set(plan.get("by", ()))) if by else [],
        "cohorts": _cohorts(run, every, metric, weights),
        "comparisons": comparisons(results, metric, weights, request.gap),
        "probes": probe(run, plan["probe"]) if "probe" in plan else [],
        **_conduct(run, results),
    }
    return {**found, "summary": sentences(found)}


def _row(result: Result, metric: Metric, by: Sequence[str]) -> _Row:
    assignment, setting = result.assignment, result.setting
    known = {**labels(assignment, setting), "opener": setting.game.names[assignment.opener]}
    seen, key = metric.observe(result, assignment.rotation), {name: known[name] for name in by}
    agreed = result.status == "agreement" if result.known else None
    return _Row(seen, setting.category, key, not result.known, agreed)


def _is_no_zone(category: str) -> bool:
    return re.sub(r"[\W_]", "", fold(category)) == "nozone"


def _weights(given: Mapping[str, float] | None, categories: Iterable[str]) -> dict[str, float]:
    names = {fold(name): name for name in sorted(set(categories))}
    if not given:
        return {name: 1.0 for name in names.values() if not _is_no_zone(name)}
    for name in given:
        if fold(name) not in names:
            raise InputError(f"weights: {unknown('category', name, names.values())}")
    if not any(given.values()):
        raise InputError("weights: at least one must be above 0")
    return {names[fold(name)]: weight for name, weight in given.items() if weight}


def _differ(first: Mapping[str, float], second: Mapping[str, float]) -> bool:
    def shares(weights: Mapping[str, float]) -> dict[str, float]:
        return {name: round(weight / sum(weights.values()), 9) for name, weight in weights.items()}

    return shares(first) != shares(second)


def _counts(rows: Sequence[_Row]) -> dict[str, Any]:
    agreed = [row.agreed for row in rows if row.agreed is not None]
    return {
        "n": len(rows),
        "unknown": sum(row.missing for row in rows),
        "defined": sum(row.seen is not None and not row.missing for row in rows),
        "agreement_rate": sum(agreed) / len(agreed) if agreed else None,
    }


def _findings(
    rows: Sequence[_Row], weights: Mapping[str, float], gap: float | None
) -> dict[str, Any]:
    seen = [row.seen for row in rows if row.seen]
    found = estimate(seen, weights)
    apart = [
        row._replace(key={"category": row.category}) for row in rows if row.category not in weights
    ]
    return {
        **_counts(rows),
        **found.to_json(),
        "weighted": _counts([row for row in rows if row.category in weights]),
        "left_out": _groups(apart, None),
        "gap": gap,
        "families_needed": families_needed(seen, weights, gap) if gap else None,
    }


def _groups(rows: Iterable[_Row], exploratory: bool | None) -> list[dict[str, Any]]:
    members: dict[str, list[_Row]] = defaultdict(list)
    for row in rows:
        members[repr(row.key)].append(row)
    groups = [members[key] for key in sorted(members)]
    described = describe_groups([[row.seen for row in group if row.seen] for group in groups])
    return [
        {"key": group[0].key, **_counts(group), **figures, "exploratory": exploratory}
        for group, figures in zip(groups, described, strict=True)
    ]


def _cohorts(
    run: Run, results: Sequence[Result], metric: Metric, weights: Mapping[str, float]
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
            {"name": name, **_counts(rows), **found.to_json(), "exploratory": exploratory}
        )
    return cohorts


def _conduct(run: Run, results: Sequence[Result]) -> dict[str, Any]:
    """The order of play is random, so in a large run its first episodes are a fair sample."""
    sample = [result.assignment for result in results if result.status != "pending"][
        :_CONDUCT_SAMPLE
    ]
    tallies = {label: Conduct() for label in run.head["agents"]}
    for assignment, transcript in run.played(sample):
        if transcript:
            had = list(chances(transcript))
            for label in set(assignment.lineup):
                seats = [seat for seat, each in enumerate(assignment.seats) if each == label]
                tallies[label].add(transcript, seats, had)
    return {
        "conduct": {label: tally.to_json() for label, tally in tallies.items()},
        "conduct_episodes": len(sample),
    }

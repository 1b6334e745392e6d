"""Several runs side by side: who is best, at what cost, and what moved."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np

from zopa.analysis.card import mean_cost
from zopa.analysis.entrants import Entrant, caveats, shared_cells
from zopa.analysis.episode_metrics import OwnMetric
from zopa.analysis.gate import Gate, gate
from zopa.analysis.metrics import Metric, find_metric
from zopa.analysis.moved import Moved, Trend, trend_of, what_moved
from zopa.analysis.outcomes import category_weights
from zopa.analysis.ranking import Cell, Ranked, Sides, agent_pairs, head_to_head, rank
from zopa.analysis.results import NegotiationCost
from zopa.analysis.sentences import in_seat, in_words, leaders_in_words
from zopa.document import listing, plural
from zopa.errors import InputError
from zopa.stats import EstimateJson, Estimator, Pair, Sample, differences


class LeaderboardRow(EstimateJson):
    """`name` is `agent`, with its folder if that is needed to tell it from another row's.

    `seat` is set where the metric is a term of the deal, which is ranked seat by seat.
    """

    agent: str
    name: str
    run: str
    seat: str | None
    ranks: list[int]
    episodes: int
    unknown: int
    pending: int
    cost: NegotiationCost


class LeaderboardPair(EstimateJson):
    """`first` minus `second`, by their names. Only `result` is corrected for the other pairs."""

    first: str
    second: str
    seat: str | None
    pairs: int
    result: Trend | Literal["identical"]


class Leaderboard(TypedDict):
    metric: str
    lower_is_better: bool
    verdict: str
    shared: int
    weights: dict[str, float]
    ranking: list[LeaderboardRow]
    pairs: list[LeaderboardPair]
    moved: list[Moved]
    gate: Gate | None
    warnings: list[str]
    report: str | None


def leaderboard(
    entrants: Sequence[Entrant],
    metric_name: str | OwnMetric,
    lower_is_better: bool,
    margin: float | None,
    worst: float | None,
) -> Leaderboard:
    if margin is not None and len(entrants) != 2:
        raise InputError(
            f"gate: it takes two agents, OLD and NEW, but these runs have {len(entrants)}"
            f" ({listing(each.name for each in entrants)}); choose a study's with --agent"
        )
    games = {id(r.setting): r.setting for each in entrants for r in each.results.values()}
    metric = find_metric(metric_name, (setting.game for setting in games.values()))
    categories = {setting.category for setting in games.values()}
    shared, warnings = shared_cells(entrants), caveats(entrants)
    if not (weights := _weights(entrants, categories)):
        weights = dict.fromkeys(sorted(categories), 1.0)
        if metric.key == "share":
            metric = Metric("surplus", metric.part)
            warnings.append("No game has a zone, so there is no share; the figures are in points.")
    lower, title = lower_is_better or metric.lower_is_better, in_words(metric.name)
    estimator = Estimator(weights)
    sides = {each.name: each.side(metric, estimator.weights) for each in entrants}
    rivals = head_to_head(sides, metric)
    ranking = rank(rivals, agent_pairs(rivals, metric, estimator), metric, estimator, lower)
    if not ranking.pairs:
        raise InputError(f"metric: no shared game that counts has a {title} for two agents")
    if len({setting.family for setting in games.values()}) == 1:
        warnings.append("There is one game, so intervals are over its repeats, and for it alone.")
    if lone := sum(len({cell in side for side in sides.values()}) > 1 for cell in shared):
        warnings.append(
            f"In {plural(lone, 'negotiation')}, the {title} is defined for only some of the"
            " agents. A pair counts where it is defined for both."
        )
    named = {each.name: each for each in entrants}
    rows = [_row(named[row.name], row, shared) for row in ranking.rows]
    if missing := sum(row["unknown"] + row["pending"] for row in rows):
        warnings.append(f"With {plural(missing, 'outcome')} missing, some figures are bounds.")
    # Whether a higher price is better depends on the seat, so only the user can say.
    better = -1 if lower else 0 if metric.key == "deal" else 1
    judged = None
    if margin is not None:
        judged = gate(
            entrants[0], entrants[1], _gains(sides, metric, lower, worst), estimator, margin
        )
    return {
        "metric": metric.name,
        "lower_is_better": lower,
        "verdict": _verdict(rows, ranking.pairs, "lowest" if lower else "highest", title),
        "shared": len(shared),
        "weights": ranking.pairs[0].found.weights,
        "ranking": rows,
        "pairs": [_pair(pair, better) for pair in ranking.pairs],
        "moved": what_moved(entrants, sides, better),
        "gate": judged,
        "warnings": warnings,
        "report": None,
    }


def _gains(sides: Sides, metric: Metric, lower: bool, worst: float | None) -> Sample:
    """NEW's paired differences from OLD. `worst` is NEW's worst score, for a metric without one."""
    old, new = sides.values()
    if metric.key == "deal" and len(seats := sorted({cell.party for cell in new})) > 1:
        raise InputError(
            f"gate: the agent sat as {listing(seats)}, which want {metric.part} to go opposite"
            " ways; gate on its surplus, or on runs in which it has one seat"
        )
    gains = differences(old, new) if lower else differences(new, old)
    if worst is None:
        return gains
    if math.isfinite(metric.limits[0]):
        raise InputError(f"worst: the gate knows the worst {in_words(metric.name)}; leave it out")
    scores = Sample.of(each for seen in old.values() for each in seen).known.value
    loss = np.max(worst - scores if lower else scores - worst, initial=0)
    return replace(gains, extremes=(*(gains.extremes or ()), -float(loss)))


def _weights(entrants: Sequence[Entrant], categories: set[str]) -> dict[str, float]:
    """Those that every run planned, or else equal ones."""
    first, *others = (each.run.head["analysis"].get("weights") for each in entrants)
    agreed = first and all(other == first for other in others) and first.keys() <= categories
    return category_weights(first if agreed else None, categories)


def _row(entrant: Entrant, row: Ranked, shared: Sequence[Cell]) -> LeaderboardRow:
    cells = (cell for cell in shared or entrant.results if row.party in (None, cell.party))
    results = {cell: entrant.results[cell] for cell in cells}
    statuses = Counter({r.assignment.id: r.status for r in results.values()}.values())
    finished = {(each.assignment.id, cell.party) for cell, each in results.items() if each.known}
    calls = [call for call in entrant.run.bills() if (call["episode"], call["party"]) in finished]
    return {
        "agent": entrant.agent,
        "name": entrant.name,
        "run": str(entrant.run.folder),
        "seat": row.party,
        **row.found.to_json(),
        "ranks": row.ranks,
        "episodes": statuses.total(),
        "unknown": statuses["unknown"],
        "pending": statuses["pending"],
        "cost": mean_cost(calls, len(finished)),
    }


def _pair(pair: Pair, better: int) -> LeaderboardPair:
    return {
        "first": pair.first,
        "second": pair.second,
        "seat": pair.within,
        "pairs": len(pair.differences),
        **pair.found.to_json(),
        "result": "identical" if pair.identical else trend_of(pair, better),
    }


def _verdict(rows: Sequence[LeaderboardRow], pairs: Sequence[Pair], best: str, metric: str) -> str:
    if all(pair.identical for pair in pairs):
        return f"They have exactly the same {metric} in every shared game."
    return " ".join(
        leaders_in_words(
            {row["name"]: row["ranks"] for row in rows if row["seat"] == seat},
            best,
            metric + in_seat(seat),
        )
        for seat in dict.fromkeys(row["seat"] for row in rows)
    )

"""Outcomes by who played whom, with the figures that `analyze` gives for such groups."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from zopa.analysis.metrics import Metric
from zopa.analysis.outcomes import Outcomes, category_weights
from zopa.analysis.records import Record
from zopa.report.formats import number, percent
from zopa.report.grid import Grid, Uncertain, uncertainty
from zopa.report.html.collection import Collection
from zopa.report.html.wording import metric_name
from zopa.stats import Estimator

WELFARE = ("efficiency", "agreement", "joint_welfare", "worst_off", "nash_welfare")

_Seats = Sequence[tuple[Record, int | None]]


class MatchupFigures(Uncertain):
    n: int
    missing: int
    undefined: int


class MatrixCell(MatchupFigures):
    lineups: list[str]


class MatchupMatrix(NamedTuple):
    """A cell is the row's share against the column, with the `lineups` that it comes from."""

    agents: list[str]
    opponents: list[str]
    cells: dict[tuple[str, str], MatrixCell]


def matrix(collection: Collection) -> MatchupMatrix:
    estimator, counted = _counted(collection)
    seats: dict[tuple[str, str], list[tuple[Record, int]]] = defaultdict(list)
    lineups: dict[tuple[str, str], set[str]] = defaultdict(set)
    for lineup, record in counted:
        for seat in [record.seat] if collection.card else range(len(record.agents)):
            others = {label for other, label in enumerate(record.agents) if other != seat}
            key = (record.agents[seat], " + ".join(sorted(others)))
            seats[key].append((record, seat))
            lineups[key].add(lineup)
    cells: dict[tuple[str, str], MatrixCell] = {
        key: {**_figures(each, "share", estimator), "lineups": sorted(lineups[key])}
        for key, each in seats.items()
    }
    first = collection.card and collection.card["agent"]
    agents = sorted({agent for agent, _ in cells}, key=lambda agent: (agent != first, agent))
    return MatchupMatrix(agents, sorted({opponent for _, opponent in cells}), cells)


def welfare(collection: Collection) -> dict[str, dict[str, MatchupFigures]]:
    """For each metric, each lineup's figures. A report card shows its own agent's lineups."""
    card, (estimator, counted) = collection.card, _counted(collection)
    groups: dict[str, list[tuple[Record, None]]] = defaultdict(list)
    for lineup, record in counted:
        if not card or record.agents[record.seat] == card["agent"]:
            groups[lineup].append((record, None))
    return {
        key: {lineup: _figures(groups[lineup], key, estimator) for lineup in sorted(groups)}
        for key in WELFARE
    }


def _counted(collection: Collection) -> tuple[Estimator, list[tuple[str, Record]]]:
    """The episodes in weighted categories, with their lineups; or all, if none has a weight."""
    every = zip((entry.lineup for entry in collection.entries), collection.records, strict=True)
    originals = [(lineup, record) for lineup, record in every if not record.is_retry]
    planned = collection.run.head["analysis"].get("weights") if collection.run else None
    weights = category_weights(planned, (record.category for _, record in originals))
    return Estimator(weights), [e for e in originals if e[1].category in weights] or originals


def _figures(seats: _Seats, metric: str, estimator: Estimator) -> MatchupFigures:
    found = Outcomes.of(seats, Metric(metric)).figures(estimator)
    return {
        "n": found["n"],
        "missing": found["unknown"],
        "undefined": found["n"] - found["unknown"] - found["defined"],
        "estimate": found["estimate"],
        "known_mean": found["known_mean"],
        "interval": found["interval"],
        "bounds": found["bounds"],
    }


def welfare_grid(metrics: Mapping[str, Mapping[str, MatchupFigures]]) -> Grid:
    def cell(key: str, figures: MatchupFigures) -> object:
        if figures["bounds"]:
            return uncertainty(figures)
        mean = figures["estimate"]
        return percent(mean) if key == "agreement" else number(mean, places[key])

    places = {key: _decimals(f["estimate"] for f in each.values()) for key, each in metrics.items()}

    rows = [
        [lineup, f"{counts['n']:,}", f"{counts['missing']:,}"]
        + [cell(key, lineups[lineup]) for key, lineups in metrics.items()]
        for lineup, counts in metrics["agreement"].items()
    ]
    headers = ["Matchup", "Episodes", "Missing", *map(metric_name, metrics)]
    note = "Each figure is the whole table's; the last three are in points."
    note += " No-zone games count only if there are no others."
    return Grid("Welfare by matchup", headers, rows, note=note)


def _decimals(column: Iterable[float | None]) -> int:
    """The same decimals down a column, so that its figures line up."""
    largest = max((abs(value) for value in column if value), default=1)
    return max(0, 2 - math.floor(math.log10(largest)))

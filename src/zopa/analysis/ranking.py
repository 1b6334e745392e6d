"""The one pairing of agents, and their ranking by it. Cards, `analyze` and `compare` share it."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from zopa.analysis.metrics import Metric
from zopa.analysis.records import Record
from zopa.analysis.results import Label, RankingBasis
from zopa.stats import Estimate, Estimator, Observation, Pair, Sample, corrected, pair_up


class Cell(NamedTuple):
    """What two agents' negotiations must have in common to be paired."""

    game: Hashable
    party: str
    opener: Label
    repeat: Label
    others: tuple[str, ...]


Sides = dict[str, dict[Cell, list[Observation]]]
"""Each agent's observations."""

Correction = Callable[[Pair], Hashable]
"""Pairs that get the same key from it are corrected together."""


class Ranked(NamedTuple):
    """`ranks` are the best and the worst rank that the established pairs allow, from 1.

    `party` is set where agents are ranked seat by seat.
    """

    name: str
    party: str | None
    found: Estimate
    ranks: list[int]
    sample: Sample


class Ranking(NamedTuple):
    """Best first. In each pair, `first` is the agent that stands higher."""

    rows: list[Ranked]
    pairs: list[Pair]
    basis: RankingBasis


def seats_of(record: Record, leaders_only: bool) -> Iterator[tuple[int, Cell]]:
    """With `leaders_only`, just the seat of the lineup's first agent."""
    for seat in [record.seat] if leaders_only else range(len(record.agents)):
        others = (*record.agents[:seat], *record.agents[seat + 1 :])
        place = (record.game, record.parties[seat], record.labels["opener"], record.repeat)
        yield seat, Cell(*place, others)


def sides_of(records: Iterable[Record], metric: Metric, leaders_only: bool = False) -> Sides:
    sides: Sides = defaultdict(lambda: defaultdict(list))
    for record in records:
        for seat, cell in seats_of(record, leaders_only):
            if seen := record.observe(metric, seat):
                sides[record.agents[seat]][cell].append(seen)
    return {name: dict(sides[name]) for name in sorted(sides)}


def head_to_head(sides: Sides, metric: Metric) -> Sides:
    """Two agents that meet only each other have no opponent in common, so they pair by seat."""
    met = {(name, *cell.others) for name, cells in sides.items() for cell in cells}
    by_seat = metric.is_own or metric.key == "deal"
    if not by_seat or len(sides) != 2 or met != {tuple(sides), tuple(reversed(sides))}:
        return sides
    return {
        name: {cell._replace(others=()): seen for cell, seen in cells.items()}
        for name, cells in sides.items()
    }


def agent_pairs(
    sides: Sides, metric: Metric, estimator: Estimator, correction: Correction = lambda pair: None
) -> list[Pair]:
    parts = _by_party(sides, metric).items()
    pairs = (pair for party, part in parts for pair in pair_up(part, estimator, party))
    return corrected_by(pairs, correction)


def corrected_by(pairs: Iterable[Pair], correction: Correction) -> list[Pair]:
    together = defaultdict(list)
    for pair in pairs:
        together[correction(pair)].append(pair)
    return [pair for group in together.values() for pair in corrected(group)]


def rank(
    sides: Sides, pairs: Sequence[Pair], metric: Metric, estimator: Estimator, lower_is_better: bool
) -> Ranking:
    """`pairs` are from `agent_pairs`, and may include agents that are not to be ranked."""
    ranking = Ranking([], [], "same opponents")
    for party, part in _by_party(sides, metric).items():
        own = [p for p in pairs if p.within == party and {p.first, p.second} <= part.keys()]
        if own:
            found = _rank(part, own, party, estimator, -1 if lower_is_better else 1)
            ranking = Ranking(ranking.rows + found.rows, ranking.pairs + found.pairs, found.basis)
    return ranking


def _by_party(sides: Sides, metric: Metric) -> dict[str | None, Sides]:
    """A term such as a price is good for one seat and bad for the other, so they stay apart."""
    if metric.key != "deal":
        return {None: sides}
    parts: dict[str | None, Sides] = defaultdict(lambda: defaultdict(dict))
    for name, cells in sides.items():
        for cell, seen in cells.items():
            parts[cell.party][name][cell] = seen
    return {party: dict(parts[party]) for party in sorted(parts, key=str)}


def _rank(
    sides: Sides, pairs: Sequence[Pair], party: str | None, estimator: Estimator, better: int
) -> Ranking:
    """An agent's figure is from the cells that all share, or from its own if there are none."""
    common = set.intersection(*map(set, sides.values()))
    samples = {
        name: Sample.of(
            each for cell in cells if cell in common or not common for each in cells[cell]
        ).among(estimator.weights)
        for name, cells in sides.items()
    }
    basis = _basis(sides, common)
    figures = _chained(sides, pairs) if basis == "chained pairs" else samples
    found = {name: estimator.estimate(figures[name]) for name in sides}

    def standing(name: str) -> float:
        mean = found[name].known_mean
        return math.inf if mean is None else -better * round(mean, 12)

    order = sorted(sides, key=standing)
    pairs = [p if order.index(p.first) < order.index(p.second) else p.reversed() for p in pairs]
    pairs.sort(key=lambda pair: (order.index(pair.first), order.index(pair.second)))
    wins = [(p.first, p.second)[:: p.found.sign * better] for p in pairs if p.found.sign]
    won, lost = Counter(winner for winner, _ in wins), Counter(loser for _, loser in wins)
    rows = [
        Ranked(name, party, found[name], [1 + lost[name], len(order) - won[name]], samples[name])
        for name in order
    ]
    return Ranking(rows, pairs, basis)


def _basis(sides: Sides, common: set[Cell]) -> RankingBasis:
    """An agent's own mean is fair only if none had better games, seats or opponents."""
    if common:
        return "same opponents" if next(iter(common)).others else "each other"
    first, *others = (
        {(cell[:-1], agent) for cell in cells for agent in (name, *cell.others)}
        for name, cells in sides.items()
    )
    return "all the others" if all(each == first for each in others) else "chained pairs"


def _chained(sides: Sides, pairs: Sequence[Pair]) -> dict[str, Sample]:
    """In each family, its mean plus each agent's lead, by least squares on the paired leads."""
    every = [each for cells in sides.values() for seen in cells.values() for each in seen]
    overall = Sample.of(every).family_bounds()
    leads: dict[tuple[str, str], dict[tuple[str, str], tuple[float, float]]] = defaultdict(dict)
    for pair in pairs:
        for family, ends in pair.differences.family_bounds().items():
            leads[family][pair.first, pair.second] = ends
    figures: dict[str, list[Observation]] = {name: [] for name in sides}
    for family, gaps in leads.items():
        names = sorted({name for pair in gaps for name in pair})
        design = [[(name == a) - (name == b) for name in names] for a, b in gaps]
        ends_of = np.array([overall[family], *gaps.values()])
        for name, row in zip(names, np.linalg.pinv(design), strict=True):
            factors = np.array([1, *row])[:, None]
            used = factors[:, 0] != 0
            low, high = np.sort(ends_of[used] * factors[used]).sum(0).tolist()
            seen = (low,) if math.isclose(low, high, abs_tol=1e-12) else (None, low, high)
            figures[name].append(Observation(*family, *seen))
    return {name: Sample.of(seen) for name, seen in figures.items()}


def rivals(pairs: Sequence[Pair], leads: Counter[str]) -> set[str]:
    """Of the sets of agents that pairs link, the one that `leads` the most episodes."""
    linked: list[set[str]] = []
    for pair in pairs:
        touched = [each for each in linked if each & {pair.first, pair.second}]
        joined = {pair.first, pair.second}.union(*touched)
        linked = [each for each in linked if each not in touched] + [joined]
    return max(
        linked, key=lambda names: (sum(leads[n] for n in names), sorted(names)), default=set()
    )

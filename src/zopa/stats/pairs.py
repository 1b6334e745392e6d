"""Paired differences: the two sides of a pair differ in one thing, and share everything else."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from zopa.stats.estimator import ALPHA, Estimate, Estimator, natural_extremes
from zopa.stats.sample import Numbers, Observation, Sample

Side = Mapping[Any, Sequence[Observation]]
"""One side's observations, by the cell: what the two sides of a pair have in common."""


class Pair(NamedTuple):
    """`first` minus `second`. The sign of `found` is that after any correction.

    `within` names the part of the outcomes to which the pair is confined, if any.
    """

    first: str
    second: str
    found: Estimate
    differences: Sample
    within: str | None = None

    @property
    def identical(self) -> bool:
        """Whether every paired outcome is known, and the same on both sides."""
        return bool(len(self.differences) and (self.differences.value == 0).all())

    def reversed(self) -> "Pair":
        def turned(ends: list[float] | None) -> list[float] | None:
            return ends and [0.0 - ends[1], 0.0 - ends[0]]

        found = self.found
        found = replace(
            found,
            estimate=found.estimate and -found.estimate,
            known_mean=found.known_mean and -found.known_mean,
            interval=turned(found.interval),
            bounds=turned(found.bounds),
            population_bounds=turned(found.population_bounds),
            sign=-found.sign,
        )
        return Pair(self.second, self.first, found, -self.differences, self.within)


def differences(first: Side, second: Side) -> Sample:
    """In each cell that the two share. A difference is missing if either side is."""
    shared = [cell for cell in first if first[cell] and second.get(cell)]
    ours, theirs = (Sample.of(_averaged(side[cell]) for cell in shared) for side in (first, second))
    value = ours.value - theirs.value

    def end(side: Sample, limits: Numbers) -> Numbers:
        """Beside a missing outcome, a known one counts as what it is."""
        return np.where(np.isnan(value) & ~side.is_missing, side.value, limits)

    low = end(ours, ours.low) - end(theirs, theirs.high)
    high = end(ours, ours.high) - end(theirs, theirs.low)
    optional = ours.optional | theirs.optional
    extremes = _extreme_differences(ours, theirs)
    return replace(ours, value=value, low=low, high=high, optional=optional, extremes=extremes)


def pair_up(
    sides: Mapping[str, Side], estimator: Estimator, within: str | None = None
) -> list[Pair]:
    """Every two sides that share a cell in a weighted category, before any correction."""
    every = (paired(a, b, sides, estimator) for a, b in combinations(sides, 2))
    return [pair._replace(within=within) for pair in every if pair.found.families]


def paired(first: str, second: str, sides: Mapping[str, Side], estimator: Estimator) -> Pair:
    gaps = differences(sides[first], sides[second]).among(estimator.weights)
    return Pair(first, second, estimator.estimate(gaps), gaps)


def corrected(pairs: Iterable[Pair]) -> list[Pair]:
    """Those that Holm's method does not establish lose their sign."""
    found = list(pairs)
    established = holm([pair.found.p_value for pair in found])
    return [
        pair if is_established else pair._replace(found=replace(pair.found, sign=0))
        for pair, is_established in zip(found, established, strict=True)
    ]


def holm(p_values: Sequence[float]) -> list[bool]:
    """Which are established, with one 5% chance of any false finding among them all."""
    established = [False] * len(p_values)
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        if p_values[place] >= ALPHA / (len(p_values) - rank):
            break
        established[place] = True
    return established


def sign_test(wins: int, losses: int) -> float:
    """The exact chance of at least so many wins, if each untied pair were the toss of a coin."""
    from scipy.special import bdtr

    return float(bdtr(losses, wins + losses, 0.5)) if wins else 1.0


def _averaged(cell: Sequence[Observation]) -> Observation:
    """Several observations of one cell count as one."""
    if len(cell) == 1:
        return cell[0]
    first = min(cell, key=lambda each: each.family)
    sample = Sample.of(each._replace(family=first.family) for each in cell)
    ((low, high),) = sample.family_bounds().values()
    if sample.is_missing.any():
        return first._replace(value=None, low=low, high=high)
    return first._replace(value=low)


def _extreme_differences(ours: Sample, theirs: Sample) -> tuple[float, ...]:
    """Either side at one of its natural extremes while the other does as usual; or the widest
    difference that was seen, the other way round."""
    both = ~(ours.is_missing | theirs.is_missing)
    if not both.any():
        return ()
    a, b = ours.value[both], theirs.value[both]
    widest = float(np.abs(a - b).max())
    return (
        *(end - float(np.sort(b).mean()) for end in natural_extremes(ours, a.min(), a.max())),
        *(float(np.sort(a).mean()) - end for end in natural_extremes(theirs, b.min(), b.max())),
        widest,
        -widest,
    )

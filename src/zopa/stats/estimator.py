"""The one estimator: a weighted mean of family means with its interval, or bounds in its place."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TypedDict, cast

import numpy as np

from zopa.stats.classic import WelchBound
from zopa.stats.gaffke import GaffkeBound
from zopa.stats.sample import FamilyMeans, Sample

ALPHA = 0.05
FEWEST_WITHOUT_LIMITS = 8
"""With fewer families, values that have no limits say too little of how far they may range."""

_SPREAD_OVER = 16
"""An unseen family may lie beyond the others by their range, times this over their number. It is
about the least that holds lognormal values in `benchmarks/intervals.py`."""


class EstimateJson(TypedDict):
    families: int
    weights: dict[str, float]
    estimate: float | None
    interval: list[float] | None
    bounds: list[float] | None
    population_bounds: list[float] | None
    known_mean: float | None
    sign: int


@dataclass(frozen=True)
class Estimate:
    """With nothing missing, an `estimate` and its 95% `interval`.

    Otherwise `bounds` hold the mean whatever the missing outcomes were, and `population_bounds`
    widen them to 95% for other games like these. `known_mean` leaves the missing outcomes out.
    `sign` is 1 or -1 where the mean is established to be above or below 0, at this `p_value`.
    """

    families: int = 0
    weights: dict[str, float] = field(default_factory=dict)
    estimate: float | None = None
    interval: list[float] | None = None
    bounds: list[float] | None = None
    population_bounds: list[float] | None = None
    known_mean: float | None = None
    sign: int = 0
    p_value: float = 1.0

    @property
    def confidence_limits(self) -> list[float] | None:
        return self.interval or self.population_bounds

    def to_json(self) -> EstimateJson:
        names = (each.name for each in fields(self) if each.name != "p_value")
        return cast(EstimateJson, {name: getattr(self, name) for name in names})


@dataclass(frozen=True)
class Estimator:
    """Categories without a weight stay out. `classic` gives Welch's interval for Gaffke's."""

    weights: Mapping[str, float]
    classic: bool = False

    def estimate(self, sample: Sample) -> Estimate:
        sample = sample.among(self.weights)
        if not len(sample):
            return Estimate()
        total = sum(self.weights[name] for name in sample.present)
        size = sample.families, {name: self.weights[name] / total for name in sample.present}
        missing, negated = sample.is_missing, -sample
        if np.isinf((sample.high - sample.low)[missing]).any():
            return Estimate(*size, known_mean=self.known_mean(sample))
        # The upper side is the lower side of the negated values.
        lowest, highest = sample.lowest(self.weights), negated.lowest(self.weights)
        below, above = self._bound(sample, lowest), self._bound(negated, highest)
        limits, sign, p_value = None, 0, 1.0
        if below and above and (low := below.limit(ALPHA / 2)) < (high := -above.limit(ALPHA / 2)):
            limits, sign = [low + 0.0, high + 0.0], (low > 0) - (high < 0)
            p_value = 2 * min(below.p_value(0), above.p_value(0), 0.5)
        if missing.any():
            bounds, known_mean = [lowest.mean, 0.0 - highest.mean], self.known_mean(sample)
            return Estimate(*size, None, None, bounds, limits, known_mean, sign, p_value)
        return Estimate(*size, lowest.mean, limits, None, None, lowest.mean, sign, p_value)

    def known_mean(self, sample: Sample) -> float | None:
        known = sample.among(self.weights).known
        return known.lowest(self.weights).mean if len(known) else None

    def _bound(self, sample: Sample, families: FamilyMeans) -> GaffkeBound | WelchBound | None:
        if self.classic:
            welch = WelchBound(families)
            return welch if welch.is_defined else None
        if sample.families < fewest_families(sample):
            return None
        return GaffkeBound(families, lowest_unseen(sample, families, sample.families))


def fewest_families(sample: Sample) -> int:
    """How many families such values need for an interval."""
    has_limits = math.isfinite(sample.high.max() - sample.low.min())
    return 2 if has_limits else FEWEST_WITHOUT_LIMITS


def lowest_unseen(sample: Sample, families: FamilyMeans, count: int) -> float:
    """The lowest mean that a family could have which is not among the `count` that were seen.

    That is the lower limit of the values. Without one it is assumed to be some way below those
    seen, or at one of the sample's natural extremes if that is lower.
    """
    if math.isfinite(limit := float(sample.low.min())):
        return limit
    least, most = float(families.values.min()), float(families.values.max())
    beyond = least - (most - least) * _SPREAD_OVER / count
    if sample.extremes is not None:
        return min((beyond, *sample.extremes))
    ends = natural_extremes(sample, least, most)
    return min(ends) if len(ends) > 1 else min((beyond, *ends))


def natural_extremes(sample: Sample, least: float, most: float) -> tuple[float, ...]:
    """0, which is what no deal is worth unless the metric needs one; and 1 for a seeming rate.

    Rates are also looked at negated, and are then from -1 to 0.
    """
    if sample.optional.any():
        return ()
    if max(-least, most) <= 1 + 1e-9 and least * most >= 0:
        return (0.0, 1.0) if least >= 0 else (0.0, -1.0)
    return (0.0,)

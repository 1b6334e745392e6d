"""How low a mean may be, where a sample can miss a loss that is rare and large.

A t-test trusts the sample's spread, which is 0 until the first such loss is seen. Gaffke's bound
adds one family at the worst value, gives every family a random exponential weight, and takes the
5% quantile of the weighted mean. For values of 0 and 1 that is Clopper and Pearson's limit.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zopa.stats.welch import ALPHA, Observation, mean_bounds

_POWER = 0.8
_MOST_FAMILIES = 10**9
_NORMAL = NormalDist()
_TAIL = _NORMAL.inv_cdf(ALPHA)
_CLOSE = 1e-10  # in standard deviations


class _Sample(NamedTuple):
    """Family means, each with its weight in the overall mean."""

    values: tuple[float, ...]
    weights: tuple[float, ...]

    @property
    def is_bounded(self) -> bool:
        return all(map(math.isfinite, self.values))


class _Mixture(NamedTuple):
    """Values whose weights are multiplied by gamma variables of these shapes."""

    values: NDArray[np.float64]
    weights: NDArray[np.float64]
    shapes: NDArray[np.float64]


def lower_limit(
    observations: Sequence[Observation], weights: Mapping[str, float], worst: float
) -> float:
    """The one-sided 95% limit, if no family is below `worst` or below the lowest that was seen.

    A missing outcome is taken at its lowest.
    """
    sample = _sample(observations, weights)
    return _limit(sample, worst) if sample.is_bounded else -math.inf


def clears(
    observations: Sequence[Observation], weights: Mapping[str, float], worst: float, bar: float
) -> bool:
    """Whether `lower_limit` is `bar` or more, without searching for it."""
    sample = _sample(observations, weights)
    return sample.is_bounded and _deviate(_with_worst(sample, worst), bar) <= _TAIL


def families_to_clear(
    observations: Sequence[Observation], weights: Mapping[str, float], worst: float, bar: float
) -> int | None:
    """How many families like the known ones put `lower_limit` above `bar` 80% of the time."""
    sample = _sample([each for each in observations if each.value is not None], weights)
    now, (values, shares) = len(sample.values), np.array(sample)
    if not now or (mean := float(shares @ values)) <= bar:
        return None
    error = float(np.linalg.norm(shares * (values - mean)))

    def enough(total: int) -> bool:
        luck = _NORMAL.inv_cdf(_POWER) * error * math.sqrt(now / total)
        return _deviate(_with_worst(sample, worst, total / now), bar + luck) <= _TAIL

    needed = bisect_left(range(_MOST_FAMILIES), True, lo=1, key=enough)
    return needed if needed < _MOST_FAMILIES else None


def _sample(observations: Sequence[Observation], weights: Mapping[str, float]) -> _Sample:
    families = defaultdict(list)
    for each in observations:
        if weights.get(each.category, 0) > 0:
            families[each.category, each.family].append(each)
    sizes = Counter(category for category, _ in families)
    shares = np.asarray_chkfinite([weights[category] / sizes[category] for category, _ in families])
    return _Sample(tuple(map(_lowest, families.values())), tuple((shares / shares.sum()).tolist()))


def _lowest(family: Sequence[Observation]) -> float:
    known = [each.value for each in family if each.value is not None]
    return sum(known) / len(known) if len(known) == len(family) else mean_bounds(family)[0]


def _with_worst(sample: _Sample, worst: float, copies: float = 1) -> _Mixture:
    """Each family seen `copies` times, and one more at the worst value."""
    return _Mixture(
        np.array([*sample.values, min(worst, *sample.values)], dtype=float),
        np.array([*sample.weights, max(sample.weights)]),
        np.array([copies] * len(sample.values) + [1.0]),
    )


@lru_cache(maxsize=256)  # a report gives most differences from both sides, and in several tables
def _limit(sample: _Sample, worst: float) -> float:
    """By secants that are kept inside a bracket.

    Importing scipy's solver would take longer than finding all the limits of a report.
    """
    mixture = _with_worst(sample, worst)
    low, high = float(mixture.values.min()), float(mixture.values.max())
    if high - low <= 1e-9 * max(1, abs(high)):
        return low
    bar, before = (low + high) / 2, None
    while low < bar < high and abs(miss := _deviate(mixture, bar) - _TAIL) > _CLOSE:
        low, high = (bar, high) if miss < 0 else (low, bar)
        slope = (miss - before[1]) / (bar - before[0]) if before else 0
        secant = bar - miss / slope if slope > 0 else math.nan
        bar, before = secant if low < secant < high else (low + high) / 2, (bar, miss)
    return bar


def _deviate(mixture: _Mixture, bar: float) -> float:
    """The chance that the randomly weighted mean is below `bar`, as a normal deviate.

    That is the chance that a sum of gamma variables is below 0, which its saddlepoint gives.
    """
    scales, shapes = mixture.weights * (mixture.values - bar), mixture.shapes
    if (least := scales.min()) >= 0:
        return -math.inf
    scales /= -least
    t, slope, curvature = 0.0, float(shapes @ scales), float(shapes @ scales**2)
    if slope <= 0.01 * math.sqrt(curvature):  # far from any 5% tail
        return 0.0
    # `(1 + t) * slope` is convex, so Newton's steps go straight down to its root, above -1.
    while slope > _CLOSE * math.sqrt(curvature):
        step = (1 + t) * slope / (slope + (1 + t) * curvature)
        if not -1 < t - step < t:
            break
        t -= step
        tilted = scales / (1 - scales * t)
        slope, curvature = float(shapes @ tilted), float(shapes @ tilted**2)
    r = -math.sqrt(2 * float(shapes @ np.log1p(-scales * t)))
    return r + math.log(t * math.sqrt(curvature) / r) / r

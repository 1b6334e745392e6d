"""How many families a question needs, by the interval that will answer it."""

import math
from bisect import bisect_left
from collections.abc import Mapping
from statistics import NormalDist

import numpy as np

from zopa.stats.estimator import ALPHA, fewest_families, lowest_unseen
from zopa.stats.gaffke import GaffkeBound
from zopa.stats.sample import FamilyMeans, Sample

_POWER = 0.8
_MOST_FAMILIES = 10**9


def families_needed(
    sample: Sample, weights: Mapping[str, float], gap: float, spread: float = 1
) -> int | None:
    """How many families like the known ones show a mean to be above a bar that it clears by `gap`,
    four times in five. `spread` supposes them to vary so many times as much as they do."""
    known = sample.among(weights).known
    if known.families < 2:
        return None
    seen = known.lowest(weights)
    mean, now = seen.mean, len(seen.values)
    seen = seen._replace(values=mean + spread * (seen.values - mean))
    error = float(np.linalg.norm(seen.weights * (seen.values - mean)))

    def enough(total: int) -> bool:
        bad_luck = NormalDist().inv_cdf(_POWER) * error * math.sqrt(now / total)
        bound = GaffkeBound(seen, lowest_unseen(known, seen, total), total / now)
        return bound.p_value(mean - gap + bad_luck) <= ALPHA / 2

    needed = bisect_left(range(_MOST_FAMILIES), True, lo=fewest_families(known), key=enough)
    return needed if needed < _MOST_FAMILIES else None


def families_range(
    sample: Sample, weights: Mapping[str, float], gap: float
) -> tuple[int, int] | None:
    """`families_needed` at each 95% confidence limit of the spread, which a pilot shows roughly.

    None if the families do not differ.
    """
    from scipy.special import chdtri  # slow to import, and most commands do without

    known = sample.among(weights).known
    if not len(known) or not (freedom := _freedom(known.lowest(weights))):
        return None
    spreads = (math.sqrt(freedom / chdtri(freedom, tail)) for tail in (ALPHA / 2, 1 - ALPHA / 2))
    least, most = (families_needed(known, weights, gap, each) for each in spreads)
    return (least, most) if least and most else None


def _freedom(families: FamilyMeans) -> float:
    """Of the variance: one less than their number, or fewer where their tails are heavy."""
    values, n = families.values - families.values.mean(), len(families.values)
    if np.ptp(values) <= 1e-12 * max(1, abs(families.mean)):
        return 0
    kurtosis = max(3.0, float(np.mean(values**4) / np.mean(values**2) ** 2))
    return 2 * n / (kurtosis - (n - 3) / (n - 1))

"""Welch's interval and the percentile bootstrap, for those who must follow a published plan.

Both cover too seldom where values are skewed, so they are used only on request.
"""

import math
from collections.abc import Sequence

import numpy as np

from zopa.stats.sample import Codes, FamilyMeans, Sample

RESAMPLES = 20_000
_CELLS_AT_ONCE = 4_000_000


class WelchBound:
    """The lower bound of Welch's interval, with the categories as strata."""

    def __init__(self, families: FamilyMeans) -> None:
        self._mean = families.mean
        strata = [families.categories == code for code in np.unique(families.categories)]
        sizes = np.array([each.sum() for each in strata])
        self.is_defined = bool(sizes.min() > 1)
        if self.is_defined:
            weights = np.array([families.weights[each].sum() for each in strata])
            parts = weights**2 * [families.values[each].var(ddof=1) for each in strata] / sizes
            self._error = math.sqrt(parts.sum())
            has_spread = self._error > 1e-12 * max(1, abs(self._mean))
            self._freedom = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum() if has_spread else 0

    def limit(self, tail: float) -> float:
        from scipy.special import stdtrit  # slow to import, and most commands do without

        return self._mean + (self._freedom and self._error * float(stdtrit(self._freedom, tail)))

    def p_value(self, bar: float) -> float:
        from scipy.special import stdtr

        return float(stdtr(self._freedom, (bar - self._mean) / self._error)) if self._freedom else 1


def bootstrap_intervals(sample: Sample, groups: Sequence[Codes]) -> list[list[float] | None]:
    """For the plain mean of each group's known values. A group is given by its rows.

    Whole families are drawn within their category, and every group sees the same draws.
    """
    _, first, family = np.unique(sample.family, return_index=True, return_inverse=True)
    sums = np.zeros((len(first), len(groups), 2))
    for column, rows in enumerate(groups):
        known = rows[~sample.is_missing[rows]]
        sums[:, column, 0] = np.bincount(family[known], sample.value[known], len(first))
        sums[:, column, 1] = np.bincount(family[known], minlength=len(first))
    rng, drawn = np.random.default_rng(0), np.zeros((RESAMPLES, len(groups), 2))
    for category in np.unique(sample.category):
        members = sums[sample.category[first] == category]
        size, block = len(members), max(1, _CELLS_AT_ONCE // len(members))
        for part in (drawn[start : start + block] for start in range(0, RESAMPLES, block)):
            counts = rng.multinomial(size, np.full(size, 1 / size), len(part))
            part += np.tensordot(counts, members, axes=1)
    intervals: list[list[float] | None] = []
    for totals, counts in drawn.transpose(1, 2, 0):
        means = totals[counts > 0] / counts[counts > 0] if counts.any() else [0]
        low, high = np.percentile(means, [2.5, 97.5]).tolist()
        intervals.append([low, high] if high - low > 1e-12 * max(1, abs(high)) else None)
    return intervals

"""Gaffke's confidence bound for a mean, which allows for a rare outcome that no family has shown.

A t-test trusts the sample's spread, which is too small until the first such outcome is seen.
Gaffke's bound adds one family at the worst possible value, gives every family a random exponential
weight, and takes a quantile of the weighted mean. For values of 0 and 1 that is Clopper and
Pearson's limit. The quantile is found by a saddlepoint approximation, so nothing is drawn.
"""

import math
from statistics import NormalDist

import numpy as np

from zopa.stats.sample import FamilyMeans

_NORMAL = NormalDist()
_FAR = 40.0  # standard deviations, beyond which a chance rounds to 0


class GaffkeBound:
    """The lower bound. `copies` supposes that each family had been seen so many times."""

    def __init__(self, families: FamilyMeans, worst: float, copies: float = 1) -> None:
        self._values = np.append(families.values, min(worst, families.values.min()))
        self._weights = np.append(families.weights, families.weights.max())
        self._shapes = np.append(np.full(len(families.values), float(copies)), 1)

    def limit(self, tail: float) -> float:
        """The true mean is below this with a chance of at most `tail`."""
        from scipy.optimize import brentq  # slow to import, and most commands do without

        low, high = float(self._values.min()), float(self._values.max())
        if high - low <= 1e-12 * max(1, abs(high)):
            return low
        deviate = _NORMAL.inv_cdf(tail)
        return brentq(
            lambda bar: self._deviate(bar) - deviate, low, high, xtol=1e-12 * (high - low)
        )

    def p_value(self, bar: float) -> float:
        """One-sided, against a true mean of `bar` or less. Above about 0.5 it is given as 0.5."""
        return 0.5 if self._values.max() <= bar else _NORMAL.cdf(self._deviate(bar))

    def _deviate(self, bar: float) -> float:
        """The chance that the randomly weighted mean is below `bar`, as a normal deviate.

        That is the chance that a sum of gamma variables is below 0 (Barndorff-Nielsen's r*).
        """
        from scipy.optimize import brentq

        scales, shapes = self._weights * (self._values - bar), self._shapes
        if (least := scales.min()) >= -1e-12 * scales.max():
            return -_FAR
        scales /= -least
        if shapes @ scales <= 0.01 * math.sqrt(shapes @ scales**2):  # far from the lower tail
            return 0.0
        # The slope of the cumulant generating function, times 1 + t to keep it finite at -1.
        t = brentq(lambda t: (1 + t) * (shapes @ (scales / (1 - scales * t))), -1 + 1e-15, 0)
        curvature = shapes @ (scales / (1 - scales * t)) ** 2
        r = -math.sqrt(2 * shapes @ np.log1p(-scales * t))
        return max(-_FAR, r + math.log(t * math.sqrt(curvature) / r) / r)

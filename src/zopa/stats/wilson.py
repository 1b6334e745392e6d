"""The Wilson score interval for a rate, and the sample that would set a rate apart from a mark."""

import math
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """At 95%. Unlike the normal interval it keeps a width when every trial goes the same way."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    half = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return centre - half if successes else 0.0, centre + half if successes < trials else 1.0


def trials_to_decide(rate: float, mark: float) -> int | None:
    """The fewest trials at which the interval round `rate` leaves out `mark`, if any does."""
    if math.isclose(rate, mark):
        return None
    return math.floor(_Z**2 * mark * (1 - mark) / (rate - mark) ** 2) + 1

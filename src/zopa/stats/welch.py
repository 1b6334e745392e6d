"""The weighted mean of family means, with a Welch interval, or bounds if outcomes are missing."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, variance
from typing import Any, NamedTuple

_SIGN_TEST_FAMILIES = 6  # this many equal signs in a row have a chance below 5%
_NO_SPREAD = 1e-12
_MOST_FAMILIES = 10**9


class Observation(NamedTuple):
    """`value` is None if the outcome is missing. It then lies between `low` and `high`."""

    family: str
    category: str
    value: float | None
    low: float = -math.inf
    high: float = math.inf


@dataclass(frozen=True)
class Estimate:
    """Either `estimate`, with an `interval` if families differ, or else the two kinds of bounds."""

    families: int
    weights: dict[str, float]
    estimate: float | None = None
    interval: list[float] | None = None
    bounds: list[float] | None = None
    population_bounds: list[float] | None = None

    @property
    def sign(self) -> int:
        """1 or -1 where the mean is established to be above or below 0, and else 0."""
        span = self.interval or self.population_bounds
        if span is None and self.families >= _SIGN_TEST_FAMILIES * len(self.weights) > 0:
            span = self.bounds or [self.estimate or 0.0] * 2
        return 0 if span is None else (span[0] > _NO_SPREAD) - (span[1] < -_NO_SPREAD)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


class _Stratum(NamedTuple):
    weight: float
    families: float
    mean: float
    variance: float


def estimate(observations: Sequence[Observation], weights: Mapping[str, float]) -> Estimate:
    """Categories without a weight stay out, and the other weights are rescaled to sum to 1."""
    rows = [each for each in observations if weights.get(each.category, 0) > 0]
    shares = _shares(rows, weights)
    families = len({(each.category, each.family) for each in rows})
    if not rows:
        return Estimate(0, {})
    low = _strata(rows, shares, lambda each: each.low)
    if all(each.value is not None for each in rows):
        mean, reach = _mean(low), _reach(low)
        return Estimate(families, shares, mean, [mean - reach, mean + reach] if reach else None)
    high = _strata(rows, shares, lambda each: each.high)
    down, up = _reach(low), _reach(high)
    widened = None if down is None or up is None else [_mean(low) - down, _mean(high) + up]
    return Estimate(families, shares, bounds=[_mean(low), _mean(high)], population_bounds=widened)


def families_needed(
    observations: Iterable[Observation], weights: Mapping[str, float], gap: float
) -> int | None:
    """How many families, in today's mix, detect a true mean of `gap` 80% of the time."""
    rows = [o for o in observations if o.value is not None and weights.get(o.category, 0) > 0]
    strata = _strata(rows, _shares(rows, weights), lambda each: math.nan)
    if not _reach(strata):
        return None
    now = sum(stratum.families for stratum in strata)

    def enough(total: int) -> bool:
        scaled = [each._replace(families=each.families * total / now) for each in strata]
        reach = _reach(scaled, (0.975, 0.8))
        return reach is not None and reach <= gap

    return bisect_left(range(_MOST_FAMILIES), True, key=enough)


def _shares(rows: Sequence[Observation], weights: Mapping[str, float]) -> dict[str, float]:
    present = sorted({each.category for each in rows})
    return {name: weights[name] / sum(weights[each] for each in present) for name in present}


def _strata(
    rows: Iterable[Observation], shares: Mapping[str, float], fill: Callable[[Observation], float]
) -> list[_Stratum]:
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for each in rows:
        values[each.category][each.family].append(fill(each) if each.value is None else each.value)
    means = {name: list(map(fmean, families.values())) for name, families in values.items()}
    return [
        _Stratum(shares[name], len(m), fmean(m), variance(m) if len(m) > 1 else math.nan)
        for name, m in means.items()
    ]


def _mean(strata: Iterable[_Stratum]) -> float:
    return math.fsum(each.weight * each.mean for each in strata)


def _reach(strata: Sequence[_Stratum], levels: Sequence[float] = (0.975,)) -> float | None:
    """The standard error times the sum of these t quantiles; None without two families each."""
    from scipy.special import stdtrit  # slow to import, and most commands do without

    if not strata or any(each.families < 2 for each in strata):
        return None
    parts = [each.weight**2 * each.variance / each.families for each in strata]
    error = math.sqrt(sum(parts))
    if error <= _NO_SPREAD * max(1, abs(_mean(strata))):
        return 0.0
    squares = (part**2 / (each.families - 1) for part, each in zip(parts, strata, strict=True))
    freedom = sum(parts) ** 2 / sum(squares)
    return error * sum(float(stdtrit(freedom, level)) for level in levels)

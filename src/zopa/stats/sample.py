"""Observations, and their family means with each missing outcome at its lowest or its highest."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Name = TypeVar("Name", str, tuple[str, str])


class Observation(NamedTuple):
    """`value` is None if the outcome is missing. Known or not, it lies from `low` to `high`.

    If `optional`, an outcome may have no value at all, as a price has none without a deal.
    """

    family: str
    category: str
    value: float | None
    low: float = -math.inf
    high: float = math.inf
    optional: bool = False

    def negated(self) -> "Observation":
        value = None if self.value is None else -self.value
        return self._replace(value=value, low=-self.high, high=-self.low)


class FamilyMeans(NamedTuple):
    """Each family's mean, its weight in the overall mean, and the number of its category."""

    values: Numbers
    weights: Numbers
    categories: Codes

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))


@dataclass(frozen=True)
class Sample:
    """Observations as columns, so that a million take little room. A missing value is NaN.

    `family` indexes `names`, and `category` indexes `categories`. `extremes` are values that
    another family could have although none here does, for a sample with no limits.
    """

    family: Codes
    category: Codes
    categories: Sequence[str]
    value: Numbers
    low: Numbers
    high: Numbers
    optional: Mask
    names: Sequence[tuple[str, str]] = ()
    extremes: tuple[float, ...] | None = None

    @classmethod
    def of(cls, observations: Iterable[Observation]) -> "Sample":
        columns = list(zip(*observations, strict=True)) or [()] * len(Observation._fields)
        families, categories, values, lows, highs, optional = columns
        names, family = _coded(list(zip(families, categories, strict=True)))
        category_names, category = _coded(categories)
        return cls(
            family,
            category,
            category_names,
            np.array(values, dtype=float),
            np.array(lows, dtype=float),
            np.array(highs, dtype=float),
            np.array(optional, dtype=bool),
            names,
        )

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, rows: Mask | Codes) -> "Sample":
        columns = ("family", "category", "value", "low", "high", "optional")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})

    def __neg__(self) -> "Sample":
        extremes = self.extremes and tuple(-each for each in self.extremes)
        return replace(self, value=-self.value, low=-self.high, high=-self.low, extremes=extremes)

    @property
    def is_missing(self) -> Mask:
        return np.isnan(self.value)

    @property
    def known(self) -> "Sample":
        return self[~self.is_missing] if self.is_missing.any() else self

    @property
    def families(self) -> int:
        return len(np.unique(self.family))

    @property
    def present(self) -> list[str]:
        """The categories that have an observation."""
        return [self.categories[code] for code in np.unique(self.category)]

    def among(self, categories: Iterable[str]) -> "Sample":
        rows = self.is_among(categories)
        return self if rows.all() else self[rows]

    def is_among(self, categories: Iterable[str]) -> Mask:
        wanted = set(categories)
        return np.array([name in wanted for name in self.categories], dtype=bool)[self.category]

    def family_bounds(self) -> dict[tuple[str, str], tuple[float, float]]:
        """The least and the greatest mean of each family, by its name and category."""
        lowest, highest = self._lowest_families(), (-self)._lowest_families()
        names = (self.names[code] for code in self.family[lowest.first])
        ends = zip(lowest.means.tolist(), (-highest.means).tolist(), strict=True)
        return dict(zip(names, ends, strict=True))

    def _lowest_families(self) -> "_Means":
        values = np.where(self.is_missing, self.low, self.value)
        return _lowest_means(values, self.family, self.is_missing & self.optional)

    def lowest(self, weights: Mapping[str, float]) -> FamilyMeans:
        """With whatever is missing chosen to make the overall mean as low as it can be."""
        families = self._lowest_families()
        of_family = self.category[families.first]
        categories = _lowest_means(families.means, of_family, families.may_vanish)
        codes = of_family[categories.first]
        shares = np.array([weights[self.categories[code]] for code in codes], dtype=float)
        overall = _lowest_means(categories.means, 0 * codes, categories.may_vanish, shares)
        place = np.searchsorted(codes, of_family)
        kept = np.flatnonzero(categories.kept & overall.kept[place])
        kept = kept[np.lexsort((families.means[kept], of_family[kept]))]
        each = shares[place[kept]] / np.bincount(place[kept])[place[kept]]
        return FamilyMeans(families.means[kept], each / each.sum(), of_family[kept])


class _Means(NamedTuple):
    """For each group: its mean, its first row, and whether it may have no value at all."""

    means: Numbers
    first: Codes
    may_vanish: Mask
    kept: Mask


def _lowest_means(
    values: Numbers, groups: Codes, may_vanish: Mask, weights: Numbers | None = None
) -> _Means:
    """A row that may vanish is `kept` only if it lowers the mean of its group."""
    order = np.lexsort((values, groups))  # so that no digit depends on the order of the input
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    values, optional = values[order], may_vanish[order]
    counted = np.ones(len(values)) if weights is None else weights[order]
    while True:
        means = np.add.reduceat(values * counted, starts) / np.add.reduceat(counted, starts)
        own = np.repeat(np.maximum(means, values[starts]), np.diff(starts, append=len(values)))
        raising = optional & (counted > 0) & (values > own)
        if not raising.any():
            break
        counted[raising] = 0
    kept = np.empty(len(values), dtype=bool)
    kept[order] = counted > 0
    return _Means(means, order[starts], np.logical_and.reduceat(optional, starts), kept)


def _coded(labels: Sequence[Name]) -> tuple[list[Name], Codes]:
    codes = {label: code for code, label in enumerate(sorted(set(labels)))}
    return list(codes), np.array([codes[label] for label in labels], dtype=np.intp)


def defined_mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None

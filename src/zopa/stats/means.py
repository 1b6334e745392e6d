"""The mean of figures that may be undefined."""

from collections.abc import Iterable
from statistics import fmean


def defined_mean(values: Iterable[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return fmean(defined) if defined else None

"""What any table of outcomes shows: its counts, its estimate, its groups, and its needs."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from zopa.analysis.metrics import Metric
from zopa.analysis.records import Record
from zopa.analysis.results import Counts, Figures, Group, Label, Needed, Planning
from zopa.document import fold, unknown, usd
from zopa.errors import InputError
from zopa.stats import (
    Estimator,
    Observation,
    Sample,
    bootstrap_intervals,
    families_needed,
    families_range,
)
from zopa.stats.sample import Codes, Mask, Numbers

Grouping = list[tuple[dict[str, Label], Codes]]
"""Each group's labels, and its rows."""


@dataclass(frozen=True)
class Outcomes:
    """A row for each outcome. The metric `applies` to those that define it, or may have.

    `agreed` is 1 or 0, and NaN where the outcome is missing or a table does not say.
    """

    every: Sample
    applies: Mask
    is_missing: Mask
    agreed: Numbers

    @classmethod
    def of(cls, seats: Sequence[tuple[Record, int | None]], metric: Metric) -> "Outcomes":
        """Each episode from one of its seats, or from none for the episode's own figure."""
        seen = [record.observe(metric, seat) for record, seat in seats]
        records = [record for record, _ in seats]
        every = Sample.of(
            each or Observation(record.family, record.category, 0)
            for each, record in zip(seen, records, strict=True)
        )
        missing = np.array([record.is_missing for record in records], dtype=bool)
        agreed = np.where(missing, np.nan, [record.status == "agreement" for record in records])
        return cls(every, np.array([bool(each) for each in seen], dtype=bool), missing, agreed)

    def __getitem__(self, rows: Mask | Codes) -> "Outcomes":
        columns = (self.applies, self.is_missing, self.agreed)
        return Outcomes(self.every[rows], *(column[rows] for column in columns))  # type: ignore[arg-type]

    @property
    def sample(self) -> Sample:
        return self.every if self.applies.all() else self.every[self.applies]

    def counts(self, rows: Mask | None = None) -> Counts:
        rows = np.ones(len(self.every), dtype=bool) if rows is None else rows
        agreed = self.agreed[rows & ~np.isnan(self.agreed)]
        return {
            "n": int(rows.sum()),
            "unknown": int((rows & self.is_missing).sum()),
            "defined": int((rows & self.applies & ~self.is_missing).sum()),
            "agreement_rate": float(agreed.mean()) if len(agreed) else None,
        }

    def figures(self, estimator: Estimator) -> Figures:
        """A group that has only categories without a weight is estimated by itself."""
        if not self.every.is_among(estimator.weights).any():
            estimator = replace(estimator, weights=dict.fromkeys(self.every.present, 1.0))
        return {
            **self.counts(),
            **estimator.estimate(self.sample).to_json(),
            "weighted": self.counts(self.every.is_among(estimator.weights)),
        }

    def groups(self, grouping: Grouping, estimator: Estimator) -> list[Group]:
        found = [self[rows]._group(key, estimator) for key, rows in grouping]
        if estimator.classic and found:
            defining = [rows[self.applies[rows]] for _, rows in grouping]
            for group, ends in zip(found, bootstrap_intervals(self.every, defining), strict=True):
                group["interval"] = ends
        return found

    def left_out(self, estimator: Estimator) -> list[Group]:
        """The categories that have no weight."""
        names = (name for name in self.every.present if name not in estimator.weights)
        apart: Grouping = [
            ({"category": name}, np.flatnonzero(self.every.is_among([name]))) for name in names
        ]
        return self.groups(apart, estimator)

    def _group(self, key: dict[str, Label], estimator: Estimator) -> Group:
        known = np.sort(self.sample.known.value)
        return {
            "key": key,
            **self.figures(estimator),
            "mean": float(known.mean()) if len(known) else None,
            "sd": float(known.std(ddof=1)) if len(known) > 1 else None,
            "exploratory": None,
        }


def grouping(keys: Iterable[dict[str, Label]]) -> Grouping:
    """From each row's labels."""
    members: dict[tuple[tuple[str, Label], ...], list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        members[tuple(key.items())].append(row)
    return [(dict(key), np.array(members[key])) for key in sorted(members, key=repr)]


def category_weights(
    given: Mapping[str, float] | None, categories: Iterable[str]
) -> dict[str, float]:
    """Equal by default, without the games in which no deal can close."""
    names = {fold(name): name for name in sorted(set(categories))}
    if not given:
        return {name: 1.0 for key, name in names.items() if re.sub(r"[\W_]", "", key) != "nozone"}
    for name in given:
        if fold(name) not in names:
            raise InputError(f"weights: {unknown('category', name, names.values())}")
    if not any(given.values()):
        raise InputError("weights: at least one must be above 0")
    return {names[fold(name)]: weight for name, weight in given.items() if weight}


EpisodePrice = tuple[Decimal, Decimal]
"""What an episode cost at least, and at most if every unresolved call was billed."""


class Planner(NamedTuple):
    """Says what it would take to detect `gap`, with as many episodes for each family as now."""

    gap: float | None
    episodes: int
    price: EpisodePrice | None = None

    def plan(self, sample: Sample, weights: Mapping[str, float]) -> Planning:
        families = families_range(sample, weights, self.gap) if self.gap else None
        if not (self.gap and families):
            return {"families_needed": None, "needed": None}
        now = sample.among(weights).families
        episodes = [math.ceil(count * self.episodes / now) for count in families]
        dollars = self.price and [usd(n * p) for n, p in zip(episodes, self.price, strict=True)]
        needed: Needed = {"families": list(families), "episodes": episodes, "usd": dollars or None}
        return {"families_needed": families_needed(sample, weights, self.gap), "needed": needed}

"""A model of one opponent that is fitted to its offers: what it wants, and how far it will go.

The opponent's utility spans about 1 from its worst deal to its best. Only differences in it matter.
"""

import math
from collections.abc import Sequence, Set
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Listed, Points, Sheet
from zopa.game.conditions import Indices
from zopa.opponents.model import Forecast, OpponentModel, given_anchor
from zopa.opponents.shortlist import points
from zopa.protocol import Event, View
from zopa.theory.effects import (
    constancy,
    effects,
    effects_around,
    interplay,
    mean_interplay,
    quantities,
)

# These were tuned by play, as benchmarks/RESULTS.md describes.
_LIKENESS = 0.19  # how far the weight of an issue follows ours, and not its number of steps
_LEAST_WEIGHT = 0.15  # what the issues weigh together even if we care for none of them
_LISTED_STEPS = 2.8  # what a step between named options counts for, beside one of a number
_WEIGHT_DOUBT = 0.53  # the prior deviation of an average issue's weight, as a part of it
_MINOR_DOUBT = 0.69  # the power by which that part grows for a lesser issue
_TASTE_DOUBT = 0.32  # the prior deviation of an option's utility, as a part of its issue's weight
_TASTE_OPPOSITION = 0.12  # how far tastes in named options are the opposite of ours
_NOISE = 0.02  # how far one offer strays from a smooth curve
_GRAIN = 0.31  # and how much farther, as a part of the finest step that the issues allow
_DRIFT = 0.32  # how far offers are expected to fall, while the utility is fitted
_TYPICAL_DEPTH = 0.68  # the scale of the prior on depth
_STEP_NOISE = 0.043  # how far a step strays from its curve
_STEP_DOUBT = 0.31  # and how much farther, as a part of the step
_MEMORY = 0.87  # what is kept of the earlier evidence at each offer
_FIRMNESS = 0.33  # the chance that it takes no less than its last offer asks
_FIRM_ROOM = 0.01  # the mean room beyond that offer, if so
_ROOM = 0.06  # the mean room otherwise, if its offers end at a utility of -0.4
_ROOM_SPENT = 1.6  # how fast that room shrinks as they end lower
_YIELDING = 0.58  # the chance that it has much more room, if its concessions do not slow down
_WIDE_ROOM = 0.12  # the mean room, if so
_MOST, _LEAST = 2.0, 0.4  # the factors on the issues that are said to matter most and least
_DOMINANT = 0.6  # an issue with this weight is expected to matter most

_GAP = 4 / 3  # the gap between two opening offers, in anchors
_JOINT_GAIN = 0.5  # the utility that is lost with the whole of a quantity that both sides want
_OPENING = -0.05  # the expected utility of a first offer, where the best deal has about 0
_REMEMBERED_OFFERS = 12

# The concession curves that it weighs: utility falls by `depth * clock ** power`.
_DEPTHS = np.tile(np.linspace(0.03, 0.97, 16) ** 1.7, 6)
_POWERS = np.repeat([0.5, 1, 1.8, 3.3, 7, 25], 16)


def emphasis(issues: int, most: Set[int], least: Set[int]) -> Floats:
    """The factor on each issue's weight, for a party that has said what matters most and least."""
    return np.array([_MOST if i in most else _LEAST if i in least else 1 for i in range(issues)])


def utility_span(view: View) -> float:
    """The seat's own points that go with one unit of the opponent's utility.

    That is about the gap between two opening offers.
    """
    anchor = given_anchor(view)
    return (view.sheet.best - view.sheet.worst or 1) if anchor is None else _GAP * anchor


class UtilityPrior:
    """What one's own sheet suggests of the opponent's. `own` has the points on each issue.

    No issue counts for more than `span` points, however wide its range is.
    """

    def __init__(self, sheet: Sheet, own: Sequence[Points], span: float = math.inf) -> None:
        self._sheet, self._own, issues = sheet, own, sheet.space.issues
        values = [np.array(each.corner_values, dtype=float) for each in own]
        least, ranges = np.array([(each.min(), np.ptp(each)) for each in values]).T
        spans = np.minimum(ranges, span)
        listed = np.array([isinstance(issue, Listed) for issue in issues])
        steps = np.array([issue.size - 1 for issue in issues], dtype=float)
        steps = np.minimum(steps / np.maximum(ranges / span, 1), 40)
        shares = spans / (spans.sum() or 1) + _LEAST_WEIGHT / len(issues)
        # An issue tends to matter to the opponent if it matters to us, or has many units.
        units = np.where(listed, _LISTED_STEPS * np.sqrt(steps), steps)
        weights = shares**_LIKENESS * units ** (1 - _LIKENESS)
        self.weights: Floats = weights / (weights.sum() or 1)
        sizes = np.where(steps, self.weights * len(issues), 1)
        # Where our own wish turns on the other terms, as for a volume, the opponent may share it.
        self.opposition: Floats = np.where(listed, 1, sheet.derive(constancy))
        self.weight_variance: Floats = (_WEIGHT_DOUBT / sizes**_MINOR_DOUBT) ** 2
        self.weight_variance += 1 - self.opposition**2
        finest = (self.weights / np.maximum(steps, 1))[steps > 0].min(initial=1)
        self.noise = _NOISE + _GRAIN * float(finest)
        # More of a quantity for one side is less for the other. Named options are more of a taste.
        tastes = listed & (np.array(sheet.space.shape) > 2)
        self.tastes: list[int] = np.flatnonzero(tastes).tolist()
        self.taste_variance: Floats = tastes * (_TASTE_DOUBT * self.weights) ** 2
        self._slopes = (
            -self.weights * np.where(tastes, _TASTE_OPPOSITION, 1) / np.where(spans, spans, np.inf)
        )
        self._intercepts = -self.weights / 2 - self._slopes * (least + spans / 2)
        self._span, self._spans, self._listed = span, spans, listed
        self._usual_interplay = 0.0

    @classmethod
    def over_ranges(cls, sheet: Sheet) -> Self:
        """For an opponent that opens at its best deal, at the end of each issue's range."""
        prior = cls(sheet, effects(sheet))
        prior._span = sheet.best - sheet.worst or 1
        if sheet.interactions:
            prior._usual_interplay = mean_interplay(sheet)
        return prior

    @classmethod
    def around(cls, sheet: Sheet, deal: Deal, span: float, utility: float = 0.0) -> Self:
        """For an opponent that opens at an anchor. It is measured from a deal of known utility."""
        row = np.array([sheet.space.indices(deal)])
        prior = cls(sheet, effects_around(sheet, deal), span)
        prior.opposition = np.ones(len(sheet.points))
        prior._slopes *= prior._spans.sum() / span
        if sheet.interactions:
            prior._slopes[:] = -1 / span
            prior._usual_interplay = float(interplay(sheet, prior._own, row)[0])
        shift = utility * prior.weights - prior.expected(row)[0]
        prior._intercepts += np.where(prior._listed & (not sheet.interactions), 0, shift)
        return prior

    def expected(self, rows: Indices) -> Floats:
        """The opponent's utility for some deals, with a column for each issue."""
        own = np.array(list(map(Points.floats, self._own, rows.T))).T
        expected = self._intercepts + self._slopes * own
        if self._sheet.interactions:
            # What terms bring us only together, such as price times volume, the opponent pays.
            paid = (interplay(self._sheet, self._own, rows) - self._usual_interplay) / self._span
            expected -= paid[:, None] * self.weights
        return np.asarray(expected)


def _shared_wishes(sheet: Sheet, opening: Deal) -> dict[int, int]:
    """The quantities, such as a volume, of which both sides want as much as one's best deal has."""
    ours, theirs = map(sheet.space.indices, (sheet.best_deal, opening))
    return {i: ours[i] for i in quantities(sheet) if ours[i] == theirs[i] > 0}


class RegressionModel(OpponentModel):
    """An additive utility, and a posterior over the curves by which the opponent may concede.

    The utility is fitted by Gaussian-process regression. The evidence is that the opponent's offers
    start near its best and fall smoothly with time. A sheet that the seat may read is used as is.
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        sheet, known = view.sheet, view.known.get(1 - view.seat)
        self._known = known.sheet if known else None
        self._known_span = 1.0
        if known:
            whole = known.sheet.best - known.sheet.worst or 1
            self._known_span = whole if known.anchor is None else _GAP * known.anchor
        issues = len(sheet.points)
        self._emphasis = np.ones(issues)
        self._shared: dict[int, int] = {}
        self._rows: Indices = np.zeros((0, issues), dtype=np.int64)
        self._expected, self._clocks = np.zeros((0, issues)), np.zeros(0)
        self._pull = np.zeros(0)
        self._covariance = np.zeros((0, 0))
        self._log_likelihood, self._fallen = np.zeros(len(_DEPTHS)), np.zeros(len(_DEPTHS))
        self._level, self._retreat = _OPENING, 0.0
        self.conceded = 0.0

    @cached_property
    def _prior(self) -> UtilityPrior:
        """With an anchor, this lasts only until the opponent's first offer gives a better one."""
        view, span = self.view, utility_span(self.view)
        if given_anchor(view) is None:
            return view.sheet.derive(UtilityPrior.over_ranges)
        beyond = (view.sheet.best - view.anchor) / span
        return UtilityPrior.around(view.sheet, view.sheet.best_deal, span, -1 - beyond)

    @cached_property
    def _weights(self) -> Floats:
        return self._prior.opposition

    def hear(self, most: Set[int], least: Set[int]) -> None:
        """Takes in which issues the opponent says matter most and least to it.

        That an issue such as the price matters most is no news, and changes nothing.
        """
        most = {i for i in most if self._prior.weights[i] < _DOMINANT}
        self._emphasis = emphasis(len(self._emphasis), most, least)

    def observe(self, event: Event) -> None:
        if event.seat == self.view.seat or event.deal is None or event.action == "reject":
            return
        if given_anchor(self.view) is not None and not len(self._rows):
            self._prior = UtilityPrior.around(self.view.sheet, event.deal, utility_span(self.view))
            self._shared = _shared_wishes(self.view.sheet, event.deal)
        offer = np.array([self.view.space.indices(event.deal)])
        clock = self.view.board.elapsed(event.seat, event.round)
        kept: slice | NDArray[np.bool_] = slice(None)
        if len(self._rows) == _REMEMBERED_OFFERS:
            # Forgetting where they are densest keeps the whole curve in view.
            crowded = 1 + np.argmin(self._clocks[2:] - self._clocks[:-2])
            kept = np.arange(_REMEMBERED_OFFERS) != crowded
        self._rows = np.concatenate((self._rows[kept], offer))
        self._expected = np.concatenate((self._expected[kept], self._prior.expected(offer)))
        self._clocks = np.concatenate((self._clocks[kept], [clock]))
        if offer.size > 1 or self._prior.tastes:
            self._fit_utility()
        self._weigh_curves(self.utility(self._rows).tolist(), clock)

    def forecast(self, seat: int, rows: Indices) -> Forecast:
        utility = self.utility(rows)
        limit = float(self._curve_chances() @ self._ends())
        return Forecast(
            self.acceptance(utility), np.clip((utility - limit) / max(-limit, 0.05), 0, 1)
        )

    def _fit_utility(self) -> None:
        t, expected, opposition = self._clocks, self._expected, self._prior.opposition
        both = t[:, None] * t
        drift = 0.02 + 0.09 * (both + both**4) + 0.01 * np.minimum(t[:, None], t)
        drift.flat[:: len(t) + 1] += self._prior.noise**2
        self._covariance = drift + self._kernel(self._rows, expected)
        surprise = _OPENING - _DRIFT * t - (expected * opposition).sum(axis=1)
        self._pull = np.linalg.solve(self._covariance, surprise)
        weights = opposition + self._prior.weight_variance * (self._pull @ expected)
        weights = np.where(opposition < 1, weights, np.maximum(weights, 0.1))
        self._weights = weights / (np.abs(weights) @ self._prior.weights or 1)

    def _kernel(self, rows: Indices, expected: Floats) -> Floats:
        """The prior covariance of these deals' utilities with those of the opponent's offers."""
        found: Floats = expected @ (self._prior.weight_variance * self._expected).T
        for i in self._prior.tastes:
            found += self._prior.taste_variance[i] * (rows[:, i, None] == self._rows[:, i])
        return found

    def _weigh_curves(self, levels: list[float], clock: float) -> None:
        fallen = _DEPTHS * clock**_POWERS
        if len(levels) > 1:
            seen, steps = levels[-2] - levels[-1], fallen - self._fallen
            self._retreat += (max(-seen, 0) - self._retreat) / 3
            spread = _STEP_NOISE + self._retreat + _STEP_DOUBT * steps
            # Student's t, and a fading memory, since one odd step must not rule a curve out.
            fit = np.log(spread * (3 + ((seen - steps) / spread) ** 2) ** 2)
            self._log_likelihood = _MEMORY * self._log_likelihood - fit
        self._fallen, self._level, self.conceded = fallen, levels[-1], levels[0] - min(levels)

    def by_issue(self, rows: Indices) -> Floats:
        """The opponent's estimated utility for some deals, with a column for each issue."""
        if known := self._known:
            return points(known, rows) / self._known_span
        found = self._prior.expected(rows) * self._weights
        for i in self._prior.tastes:
            offered = rows[:, i, None] == self._rows[:, i]
            found[:, i] += self._prior.taste_variance[i] * (offered @ self._pull)
        found *= self._emphasis / (self._emphasis @ self._prior.weights or 1)
        for i, index in self._shared.items():
            found[:, i] -= _JOINT_GAIN * np.abs(rows[:, i] - index) / (index + 1)
        return found

    def utility(self, rows: Indices) -> Floats:
        if (known := self._known) and not known.is_additive:
            return (known.surpluses(rows) - known.offset) / self._known_span
        return np.asarray(self.by_issue(rows).sum(axis=1))

    def doubt(self, rows: Indices) -> Floats:
        """The standard deviation of each deal's utility less that of the opponent's last offer."""
        if self._known or not len(self._pull):
            return np.zeros(len(rows))
        expected, last = self._prior.expected(rows), (self._rows[-1:], self._expected[-1:])
        variance = (expected - last[1]) ** 2 @ self._prior.weight_variance
        variance += 2 * (rows != last[0]) @ self._prior.taste_variance
        shared = self._kernel(rows, expected) - self._kernel(*last)
        explained = (shared @ np.linalg.inv(self._covariance) * shared).sum(axis=1)
        return np.asarray(np.sqrt(np.maximum(variance - explained, 0)))

    def acceptance(self, utilities: Floats) -> Floats:
        """The chance that the opponent would, in the end, take a deal of each utility.

        It may stop where its offers are heading, or have some room left beyond that.
        """
        ends = self._ends()
        short = np.minimum(utilities[:, None] - ends, 0)
        room = _ROOM * np.exp(_ROOM_SPENT * (ends + 0.4))
        takes = _FIRMNESS * np.exp(short / _FIRM_ROOM) + (1 - _FIRMNESS) * np.exp(short / room)
        takes += _YIELDING * (_POWERS >= 1) * (np.exp(short / _WIDE_ROOM) - takes)
        return np.asarray(takes @ self._curve_chances())

    def _ends(self) -> Floats:
        """The utility of the opponent's last offer, by each curve."""
        return np.asarray(self._level - _DEPTHS + self._fallen)

    def _curve_chances(self) -> Floats:
        log = self._log_likelihood - _DEPTHS / _TYPICAL_DEPTH
        chances = np.exp(log - log.max())
        return np.asarray(chances / chances.sum())

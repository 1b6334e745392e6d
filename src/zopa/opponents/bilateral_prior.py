"""Which sheets the opponent of a two-party game may hold, with only one's own sheet to go on."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Indices, Numeric, Sheet
from zopa.opponents import shortlist
from zopa.opponents.guesses import (
    Floats32,
    Guesses,
    Slope,
    draw_slopes,
    extremes,
    gains_from,
    histogram,
    level,
)
from zopa.theory.effects import effects

GUESSES = 4_096
_EACH = np.arange(GUESSES, dtype=np.int32)

_OPPOSED_THROUGHOUT = 0.6  # the guesses that oppose one on every issue
_NUMERIC_SLOPES = {Slope.OPPOSED: 0.75, Slope.ALIGNED: 0.1, Slope.PEAKED: 0.15}
_LISTED_SLOPES = {Slope.OPPOSED: 0.35, Slope.ALIGNED: 0.15, Slope.SHUFFLED: 0.5}
_INDIFFERENT_SLOPES = {Slope.RISING: 0.3, Slope.FALLING: 0.3, Slope.SHUFFLED: 0.4}
_TRUSTING = 0.8  # the guesses that take a telling first offer for the opponent's best deal
_AGREEABLE = 0.9  # a number this near one's own best is a shared wish, and not a concession
_LIKE_WEIGHTS = 0.65  # the guesses to which an issue matters about as much as to oneself
_ISSUE_WEIGHT_SPREAD = 3.0  # the shape of a gamma distribution
_LEAST_ISSUE_WEIGHT = 0.04  # an issue that is nothing to oneself may still matter to the opponent

_ZONE_SKEW = 2.0  # above 1, narrow zones of agreement are likelier than wide ones
_EDGE_SLACK = 0.02  # so that a threshold does not always sit exactly on a deal
# The guesses whose threshold is unrelated to one's own; more where the two wish some things alike.
_ANY_THRESHOLD, _ANY_THRESHOLD_IF_ALIKE = 0.25, 0.7
_MAX_UNRELATED, _MAX_THRESHOLD = 0.9, 0.97

_LEVELS = 64
# How far from its aim an offer may seem, since no guess is exactly right. It grows with the root
# of the number of issues.
_BLUR = 0.02

_TRADE_OFFS = 24, 16  # where deals cannot be listed: so many guesses, with so many deals each
_KEPT_SHEETS = 24  # usually 6 MB a sheet, and at most about 20


class BilateralPrior:
    """The guesses for one's own sheet. `favourite` is from `likely_favourite`, or empty.

    `rows` are the deals worth proposing, `own` their surpluses, and `rising` those in order.
    `gains` has a row for each guess and a column for each of those deals. For each guess,
    `clearing` counts the deals that clear its threshold, and `ideal` is one's best surplus of them.
    """

    def __init__(self, sheet: Sheet, favourite: tuple[int, ...]) -> None:
        rng, space = np.random.default_rng(0), sheet.space
        guesses = _guess(rng, sheet, favourite)
        self._blur = _BLUR * math.sqrt(len(sheet.points))
        rows = shortlist.sample(rng, sheet.space.shape)
        sampled, listed = len(rows), len(rows) == sheet.space.size
        if not listed:
            rows = np.vstack([rows, guesses.trade_offs(rng, sheet, *_TRADE_OFFS)])
        own, scores = shortlist.surpluses(sheet, rows), guesses.scores(rows)
        unrelated = _ANY_THRESHOLD_IF_ALIKE if favourite else _ANY_THRESHOLD
        thresholds = _thresholds(rng, scores, own / (abs(sheet.best) or 1), unrelated)
        gains = gains_from(scores, thresholds)
        deals = histogram(gains[:sampled], _LEVELS)
        self.clearing = np.maximum(deals[1:].sum(axis=0), 1)
        self._least, self._alike = _least_levels(deals, round(self._blur * _LEVELS), listed)
        kept = own >= min(own.max(), 0)
        self.rows, self.own, self.gains = rows[kept], own[kept], gains[kept].T.copy()
        mine = np.maximum(self.own.astype(np.float32), 0)
        self.ideal: Floats32 = (mine * (self.gains >= 0)).max(axis=1)
        self.rising: list[float] = sorted(self.own.tolist())
        self.gains_of = guesses.gains_by_deal(space, thresholds)

    def chance_at_aim(self, gains: Floats32, aims: Floats32) -> Floats32:
        """The likelihood of an offer with this gain, if it is the least that meets the aim.

        `aims` is a column, with a row for each strategy, or else has an aim for each guess.
        """
        levels = level(aims, _LEVELS)
        cells, axis = (levels[:, 0], 0) if aims.ndim == 2 else (levels * GUESSES + _EACH, None)
        miss = np.maximum((self._least.take(cells, axis) - np.float32(0.5)) / _LEVELS, aims) - gains
        # Heavy tails, so that one odd offer does not rule out a guess that fits the rest.
        fit = np.square(self._blur**2 / (miss * miss + self._blur**2))
        return np.asarray(fit / self._alike.take(cells, axis))


bilateral_prior = lru_cache(maxsize=_KEPT_SHEETS)(BilateralPrior)


def likely_favourite(sheet: Sheet, opening: Deal) -> tuple[int, ...]:
    """The opponent's likely best deal, if its first offer shows that it is not one's own worst.

    Guesses made blind cannot cover many issues with unrelated rankings; ones made around it can.
    """
    favourite, telling = [], False
    indices = sheet.space.indices(opening)
    for issue, points, index in zip(sheet.space.issues, effects(sheet), indices, strict=True):
        low, high = extremes(points)
        numeric, mine = isinstance(issue, Numeric), float(points.floats(index))
        agreeable = mine - low > (_AGREEABLE * (high - low) if numeric else 0)
        telling |= agreeable
        if numeric and not agreeable and high > low:
            index = points.corners[int(points.floats(points.corners).argmin())]
        favourite.append((issue.size - 1) * (2 * index >= issue.size) if numeric else index)
    return tuple(favourite) if telling else ()


def _least_levels(
    deals: Floats32, near: int, listed: bool
) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """For each aim and guess: the lowest level that meets the aim, and how many deals are near it.

    They are small numbers in small types, since every update reads them all over.
    """
    counts = deals.astype(np.uint16)
    least, alike = np.empty_like(counts, dtype=np.uint8), np.empty_like(counts)
    for aim in range(_LEVELS, -1, -1):
        nearby = counts[max(aim - near, 1) : aim + near + 1].sum(axis=0, dtype=np.uint16)
        least[aim], alike[aim] = aim, np.maximum(nearby, 1)
        if listed and aim < _LEVELS:
            empty = counts[aim] == 0
            least[aim] = np.where(empty, least[aim + 1], least[aim])
            alike[aim] = np.where(empty, alike[aim + 1], alike[aim])
    return least, alike


def _guess(rng: np.random.Generator, sheet: Sheet, favourite: tuple[int, ...]) -> Guesses:
    reach = np.array([high - low for low, high in map(extremes, effects(sheet))])
    outright = rng.random(GUESSES) < _OPPOSED_THROUGHOUT
    slopes = np.empty((len(reach), GUESSES), dtype=np.int64)
    for i, issue in enumerate(sheet.space.issues):
        usual = _NUMERIC_SLOPES if isinstance(issue, Numeric) else _LISTED_SLOPES
        slopes[i] = draw_slopes(rng, usual if reach[i] else _INDIFFERENT_SLOPES, GUESSES)
        if reach[i]:
            slopes[i, outright] = Slope.OPPOSED
    if favourite:
        trusting = rng.random(GUESSES) < _TRUSTING
        slopes[:, trusting] = _slopes_with_top(sheet, favourite)[:, None]
    like_own = reach[:, None] / (reach.sum() or 1) + _LEAST_ISSUE_WEIGHT
    issue_weights = np.where(rng.random(GUESSES) < _LIKE_WEIGHTS, like_own, 1)
    issue_weights *= rng.gamma(_ISSUE_WEIGHT_SPREAD, size=slopes.shape)
    return Guesses(rng, sheet.space.shape, slopes, issue_weights, effects(sheet), favourite)


def _slopes_with_top(sheet: Sheet, favourite: tuple[int, ...]) -> Indices:
    slopes = [
        (Slope.RISING if index else Slope.FALLING)
        if isinstance(issue, Numeric)
        else Slope.FAVOURITE
        for issue, index in zip(sheet.space.issues, favourite, strict=True)
    ]
    return np.array(slopes, dtype=np.int64)


def _thresholds(
    rng: np.random.Generator, scores: Floats32, own_gains: Floats, unrelated: float
) -> Floats32:
    """A share `unrelated` of thresholds is uniform. The rest follow from a drawn zone width."""
    zones = rng.random(GUESSES) ** _ZONE_SKEW
    most = np.zeros(GUESSES, dtype=np.float32)
    for deal in np.flatnonzero(own_gains >= 0):
        np.maximum(most, scores[deal] * (own_gains[deal] >= zones), out=most)
    at_edge = most - _EDGE_SLACK * rng.random(GUESSES)
    anywhere = rng.uniform(0, _MAX_UNRELATED, GUESSES)
    thresholds = np.where(rng.random(GUESSES) < unrelated, anywhere, at_edge)
    return np.minimum(thresholds, _MAX_THRESHOLD).astype(np.float32)

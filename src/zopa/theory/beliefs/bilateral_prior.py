"""Which sheets the opponent of a two-party game may hold, with only one's own sheet to go on."""

import math
from functools import lru_cache
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Numeric, Sheet
from zopa.theory.beliefs import shortlist
from zopa.theory.beliefs.guesses import (
    Floats32,
    Guesses,
    Indices,
    Shape,
    draw_shapes,
    extremes,
    gains_by_deal,
    gains_from,
    histogram,
    level,
)
from zopa.theory.effects import effects

Anchor = tuple[int, ...]

GUESSES = 4_096
_EACH = np.arange(GUESSES, dtype=np.int32)

_OPPOSED_THROUGHOUT = 0.6  # the guesses that oppose one on every issue
_NUMERIC_SHAPES = {Shape.OPPOSED: 0.75, Shape.ALIGNED: 0.1, Shape.PEAKED: 0.15}
_LISTED_SHAPES = {Shape.OPPOSED: 0.35, Shape.ALIGNED: 0.15, Shape.SHUFFLED: 0.5}
_INDIFFERENT_SHAPES = {Shape.RISING: 0.3, Shape.FALLING: 0.3, Shape.SHUFFLED: 0.4}
_ANCHORED = 0.8  # the guesses that take a telling first offer for the opponent's best deal
_AGREEABLE = 0.9  # a number this near one's own best is a shared wish, and not a concession
_LIKE_WEIGHTS = 0.65  # the guesses to which an issue matters about as much as to oneself
_ISSUE_WEIGHT_SPREAD = 3.0  # the shape of a gamma distribution
_LEAST_ISSUE_WEIGHT = 0.04  # an issue that is nothing to oneself may still matter to the opponent

_ZONE_SKEW = 2.0  # above 1, narrow zones of agreement are likelier than wide ones
_EDGE_SLACK = 0.02  # so that a threshold does not always sit exactly on a deal
# The guesses whose threshold is unrelated to one's own; more where the two wish some things alike.
_ANY_THRESHOLD, _ANY_THRESHOLD_ANCHORED = 0.25, 0.7
_MAX_UNRELATED, _MAX_THRESHOLD = 0.9, 0.97

_LEVELS = 64
# How far from its aim an offer may seem, since no guess is exactly right. It grows with the root
# of the number of issues.
_BLUR = 0.02

_PATHS, _STOPS = 32, 12  # the trade-offs considered where deals cannot be listed
_KEPT_SHEETS, _KEPT_DEALS = 24, 128  # usually 6 MB a sheet, and at most about 20


class BilateralPrior:
    """The guesses for one's own sheet. `anchor` is from `anchor_of`, or empty.

    `rows` are the deals worth proposing, `own` their surpluses, and `ladder` those in rising order.
    `gains` has a row for each guess and a column for each of those deals. For each guess,
    `clearing` counts the deals that clear its threshold, and `ideal` is one's best surplus of them.
    """

    def __init__(self, sheet: Sheet, anchor: Anchor) -> None:
        rng, space = np.random.default_rng(0), sheet.space
        guesses = _guess(rng, sheet, anchor)
        self._blur = _BLUR * math.sqrt(len(sheet.points))
        rows = shortlist.spread(rng, sheet.space.shape)
        sampled, listed = len(rows), len(rows) == sheet.space.size
        if not listed:
            ideas = shortlist.trade_offs(rng, sheet, guesses, _PATHS, _STOPS)
            rows = np.vstack([rows, np.unique(ideas, axis=0)])
        own, scores = shortlist.surpluses(sheet, rows), guesses.scores(rows)
        unrelated = _ANY_THRESHOLD_ANCHORED if anchor else _ANY_THRESHOLD
        thresholds = _thresholds(rng, scores, own / (abs(sheet.best) or 1), unrelated)
        gains = gains_from(scores, thresholds)
        deals = histogram(gains[:sampled], _LEVELS)
        self.clearing = np.maximum(deals[1:].sum(axis=0), 1)
        self._least, self._alike = _least_levels(deals, round(self._blur * _LEVELS), listed)
        kept = own >= min(own.max(), 0)
        self.rows, self.own, self.gains = rows[kept], own[kept], _by_guess(gains, kept)
        mine = np.maximum(self.own.astype(np.float32), 0)
        self.ideal: Floats32 = (mine * (self.gains >= 0)).max(axis=1)
        self.ladder: list[float] = sorted(self.own.tolist())
        self.gains_of = gains_by_deal(guesses, space, thresholds, _KEPT_DEALS)

    def chance_at_aim(self, gains: Floats32, aims: Floats32) -> Floats32:
        """That a guess offers a deal with this gain, if it picks the least that meets its aim.

        `aims` is a column, with a row for each strategy, or else has an aim for each guess.
        """
        levels = level(aims, _LEVELS)
        cells, axis = (levels[:, 0], 0) if aims.ndim == 2 else (levels * GUESSES + _EACH, None)
        miss = self._least.take(cells, axis).astype(np.float32)
        miss -= 0.5
        miss /= _LEVELS
        np.maximum(miss, aims, out=miss)
        miss -= gains
        miss *= miss
        miss += self._blur**2
        miss *= miss
        miss *= self._alike.take(cells, axis)
        # Heavy tails, so that one odd offer does not rule out a guess that fits the rest.
        return np.asarray(np.divide(self._blur**4, miss, out=miss))


_in_use: WeakValueDictionary[tuple[Sheet, Anchor], BilateralPrior] = WeakValueDictionary()


@lru_cache(maxsize=_KEPT_SHEETS)
def bilateral_prior(sheet: Sheet, anchor: Anchor) -> BilateralPrior:
    """One that an episode still holds is not made again, however many came after it."""
    prior = _in_use.get((sheet, anchor))
    if prior is None:
        prior = _in_use[sheet, anchor] = BilateralPrior(sheet, anchor)
    return prior


@lru_cache(maxsize=256)
def anchor_of(sheet: Sheet, opening: Deal) -> Anchor:
    """The opponent's likely best deal, if its first offer shows that it is not one's own worst.

    Guesses made blind cannot cover many issues with unrelated rankings; ones made around it can.
    """
    anchor, telling = [], False
    indices = sheet.space.indices(opening)
    for issue, points, index in zip(sheet.space.issues, effects(sheet), indices, strict=True):
        low, high = extremes(points)
        numeric, mine = isinstance(issue, Numeric), float(points.floats(index))
        agreeable = mine - low > (_AGREEABLE * (high - low) if numeric else 0)
        telling |= agreeable
        if numeric and not agreeable and high > low:
            index = points.corners[int(points.floats(points.corners).argmin())]
        anchor.append((issue.size - 1) * (2 * index >= issue.size) if numeric else index)
    return tuple(anchor) if telling else ()


def _by_guess(gains: Floats32, kept: NDArray[np.bool_]) -> Floats32:
    """`gains[kept].T`, a few deals at a time, since whole columns would crowd out of the cache."""
    deals = np.flatnonzero(kept)
    turned = np.empty((GUESSES, len(deals)), dtype=np.float32)
    for start in range(0, len(deals), 8):
        turned[:, start : start + 8] = gains[deals[start : start + 8]].T
    return turned


def _least_levels(
    deals: Floats32, near: int, listed: bool
) -> tuple[NDArray[np.uint8], NDArray[np.uint16]]:
    """By aim and then guess: the least level of a deal that meets it, and the deals near that.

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


def _guess(rng: np.random.Generator, sheet: Sheet, anchor: Anchor) -> Guesses:
    reach = np.array([high - low for low, high in map(extremes, effects(sheet))])
    outright = rng.random(GUESSES) < _OPPOSED_THROUGHOUT
    shapes = np.empty((len(reach), GUESSES), dtype=np.intp)
    for i, issue in enumerate(sheet.space.issues):
        usual = _NUMERIC_SHAPES if isinstance(issue, Numeric) else _LISTED_SHAPES
        shapes[i] = draw_shapes(rng, usual if reach[i] else _INDIFFERENT_SHAPES, GUESSES)
        if reach[i]:
            shapes[i, outright] = Shape.OPPOSED
    if anchor:
        trusting = rng.random(GUESSES) < _ANCHORED
        shapes[:, trusting] = _shapes_with_top(sheet, anchor)[:, None]
    like_own = reach[:, None] / (reach.sum() or 1) + _LEAST_ISSUE_WEIGHT
    issue_weights = np.where(rng.random(GUESSES) < _LIKE_WEIGHTS, like_own, 1)
    issue_weights *= rng.gamma(_ISSUE_WEIGHT_SPREAD, size=shapes.shape)
    return Guesses(rng, sheet.space.shape, shapes, issue_weights, effects(sheet), anchor)


def _shapes_with_top(sheet: Sheet, anchor: Anchor) -> Indices:
    shapes = [
        (Shape.RISING if index else Shape.FALLING) if isinstance(issue, Numeric) else Shape.ANCHORED
        for issue, index in zip(sheet.space.issues, anchor, strict=True)
    ]
    return np.array(shapes, dtype=np.intp)


def _thresholds(
    rng: np.random.Generator, scores: Floats32, own_gains: Floats, unrelated: float
) -> Floats32:
    """The others are set by drawing the zone's width: the most that one could get from a guess."""
    zones = rng.random(GUESSES) ** _ZONE_SKEW
    most = np.zeros(GUESSES, dtype=np.float32)
    for deal in np.flatnonzero(own_gains >= 0):
        np.maximum(most, scores[deal] * (own_gains[deal] >= zones), out=most)
    at_edge = most - _EDGE_SLACK * rng.random(GUESSES)
    anywhere = rng.uniform(0, _MAX_UNRELATED, GUESSES)
    thresholds = np.where(rng.random(GUESSES) < unrelated, anywhere, at_edge)
    return np.minimum(thresholds, _MAX_THRESHOLD).astype(np.float32)

"""Guessed sheets for a lone opponent, drawn with nothing but one's own sheet to go on."""

import math
from functools import lru_cache

import numpy as np

from zopa.game import Deal, Floats, Numeric, Sheet
from zopa.theory.beliefs import shortlist
from zopa.theory.beliefs.guesses import (
    Guesses,
    Indices,
    Shape,
    Singles,
    draw_shapes,
    extremes,
    gains_by_deal,
    gains_from,
    histogram,
    level,
)

GUESSES = 4_096

_OUTRIGHT_RIVALS = 0.6  # the guesses that oppose one on every issue
_NUMERIC_SHAPES = {Shape.OPPOSED: 0.75, Shape.ALIGNED: 0.1, Shape.PEAKED: 0.15}
_LISTED_SHAPES = {Shape.OPPOSED: 0.35, Shape.ALIGNED: 0.15, Shape.SHUFFLED: 0.5}
_INDIFFERENT_SHAPES = {Shape.RISING: 0.3, Shape.FALLING: 0.3, Shape.SHUFFLED: 0.4}
_ANCHORED = 0.8  # the guesses that take a telling first offer for the opponent's best deal
_AGREEABLE = 0.9  # a number this near one's own best is a shared wish, and not a concession
_LIKE_STAKES = 0.65  # the guesses to which an issue matters about as much as to oneself
_STAKE_SPREAD = 3.0  # the shape of a gamma distribution
_LEAST_STAKE = 0.04  # an issue that is nothing to oneself may still matter to the opponent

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
_KEPT_SHEETS, _KEPT_DEALS = 8, 128  # at most about 20 MB a sheet


class Rivals:
    """The tables for one's own sheet. `rows` are the deals worth proposing, and `own` their
    surpluses; `gains` has a row for each guess and a column for each of those deals. `anchor` is
    from `anchor_of`, or empty.
    """

    def __init__(self, sheet: Sheet, anchor: tuple[int, ...]) -> None:
        dice, space = np.random.default_rng(0), sheet.space
        guesses = _guess(dice, sheet, anchor)
        self._blur = _BLUR * math.sqrt(len(sheet.points))
        rows = shortlist.spread(dice, sheet.space.shape)
        sampled, listed = len(rows), len(rows) == sheet.space.size
        if not listed:
            ideas = shortlist.trade_offs(dice, sheet, guesses, _PATHS, _STOPS)
            rows = np.vstack([rows, np.unique(ideas, axis=0)])
        own, scores = shortlist.surpluses(sheet, rows), guesses.scores(rows)
        unrelated = _ANY_THRESHOLD_ANCHORED if anchor else _ANY_THRESHOLD
        thresholds = _thresholds(dice, scores, own / (abs(sheet.best) or 1), unrelated)
        gains = gains_from(scores, thresholds)
        deals = histogram(gains[:sampled], _LEVELS)
        self.cleared = np.maximum(deals[1:].sum(axis=0), 1)
        self._rung, self._alike = _rungs(deals, round(self._blur * _LEVELS), listed)
        kept = own >= min(own.max(), 0)
        self.rows, self.own, self.gains = rows[kept], own[kept], gains[kept].T.copy()
        self.gains_of = gains_by_deal(guesses, space, thresholds, _KEPT_DEALS)

    def chance_at_aim(self, gains: Singles, aims: Singles) -> Singles:
        """That a guess offers a deal with this gain, if it picks the least that meets its aim.

        `aims` is a column, with a row for each style, or else has an aim for each guess.
        """
        levels = level(aims, _LEVELS)
        cells = levels[:, 0] if aims.ndim == 2 else (levels, np.arange(GUESSES))
        miss = np.maximum(self._rung[cells], aims)
        miss -= gains
        miss *= miss
        miss += self._blur**2
        miss *= miss
        miss *= self._alike[cells]
        # Heavy tails, so that one odd offer does not rule out a guess that fits the rest.
        return np.asarray(np.divide(self._blur**4, miss, out=miss))


rivals = lru_cache(maxsize=_KEPT_SHEETS)(Rivals)


def anchor_of(sheet: Sheet, opening: Deal) -> tuple[int, ...]:
    """The opponent's likely best deal, if its first offer shows that it is not one's own worst.

    Guesses made blind cannot cover many issues with unrelated rankings; ones made around it can.
    """
    anchor, telling = [], False
    indices = sheet.space.indices(opening)
    for issue, points, index in zip(sheet.space.issues, sheet.points, indices, strict=True):
        low, high = extremes(points)
        numeric, mine = isinstance(issue, Numeric), float(points.floats(index))
        agreeable = mine - low > (_AGREEABLE * (high - low) if numeric else 0)
        telling |= agreeable
        if numeric and not agreeable and high > low:
            index = points.corners[int(points.floats(points.corners).argmin())]
        anchor.append((issue.size - 1) * (2 * index >= issue.size) if numeric else index)
    return tuple(anchor) if telling else ()


def _rungs(deals: Singles, near: int, listed: bool) -> tuple[Singles, Singles]:
    """By aim and then guess: the least gain of a deal that meets it, and the deals near that."""
    rung, alike = np.empty_like(deals), np.empty_like(deals)
    for aim in range(_LEVELS, -1, -1):
        rung[aim] = (aim - 0.5) / _LEVELS
        alike[aim] = np.maximum(deals[max(aim - near, 1) : aim + near + 1].sum(axis=0), 1)
        if listed and aim < _LEVELS:
            empty = deals[aim] == 0
            np.copyto(rung[aim], rung[aim + 1], where=empty)
            np.copyto(alike[aim], alike[aim + 1], where=empty)
    return rung, alike


def _guess(dice: np.random.Generator, sheet: Sheet, anchor: tuple[int, ...]) -> Guesses:
    reach = np.array([high - low for low, high in map(extremes, sheet.points)])
    outright = dice.random(GUESSES) < _OUTRIGHT_RIVALS
    shapes = np.empty((len(reach), GUESSES), dtype=np.intp)
    for i, issue in enumerate(sheet.space.issues):
        usual = _NUMERIC_SHAPES if isinstance(issue, Numeric) else _LISTED_SHAPES
        shapes[i] = draw_shapes(dice, usual if reach[i] else _INDIFFERENT_SHAPES, GUESSES)
        if reach[i]:
            shapes[i, outright] = Shape.OPPOSED
    if anchor:
        trusting = dice.random(GUESSES) < _ANCHORED
        shapes[:, trusting] = _shapes_with_top(sheet, anchor)[:, None]
    like_own = reach[:, None] / (reach.sum() or 1) + _LEAST_STAKE
    stakes = np.where(dice.random(GUESSES) < _LIKE_STAKES, like_own, 1)
    stakes *= dice.gamma(_STAKE_SPREAD, size=shapes.shape)
    return Guesses(dice, sheet.space.shape, shapes, stakes, sheet.points, anchor)


def _shapes_with_top(sheet: Sheet, anchor: tuple[int, ...]) -> Indices:
    shapes = [
        (Shape.RISING if index else Shape.FALLING) if isinstance(issue, Numeric) else Shape.ANCHORED
        for issue, index in zip(sheet.space.issues, anchor, strict=True)
    ]
    return np.array(shapes, dtype=np.intp)


def _thresholds(
    dice: np.random.Generator, scores: Singles, own_gains: Floats, unrelated: float
) -> Singles:
    """The others are set by drawing the zone's width: the most that one could get from a guess."""
    zones = dice.random(GUESSES) ** _ZONE_SKEW
    at_edge = (scores * (own_gains[:, None] >= zones)).max(axis=0)
    at_edge = at_edge - _EDGE_SLACK * dice.random(GUESSES)
    anywhere = dice.uniform(0, _MAX_UNRELATED, GUESSES)
    thresholds = np.where(dice.random(GUESSES) < unrelated, anywhere, at_edge)
    return np.minimum(thresholds, _MAX_THRESHOLD).astype(np.float32)

"""Guessed sheets for a table of three or more, drawn from the layout of the game alone."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zopa.game import DealSpace, Numeric
from zopa.theory.beliefs import shortlist
from zopa.theory.beliefs.guesses import (
    Guesses,
    Shape,
    Singles,
    draw_shapes,
    gains_by_deal,
    gains_from,
    histogram,
)

LEVELS = 20
SHARPNESS = 10.0  # how surely one who plays for the table backs the most promising deal

_CELLS = 2**21  # guesses times deals, which sets the cost of a move
_MAX_GUESSES = 8_192

_NUMERIC_SHAPES = {Shape.RISING: 0.4, Shape.FALLING: 0.4, Shape.PEAKED: 0.2}
_LISTED_SHAPES = {Shape.RISING: 0.03, Shape.FALLING: 0.03, Shape.SHUFFLED: 0.94}
_IGNORED = 0.22  # the chance that a party does not care about an issue
_STAKE_SPREAD = 4.0  # the shape of a gamma distribution
_LEAST_STAKE = 1e-3

# A threshold is so many standard deviations above the mean score. It falls with the logarithm of
# the number of parties, since a larger table can only agree if each is easier to please.
_THRESHOLD_ALONE, _THRESHOLD_FALL, _THRESHOLD_SPREAD = 1.1, 0.8, 0.6
_MAX_THRESHOLD = 0.9

_KEPT_LAYOUTS, _KEPT_DEALS = 4, 512  # at most about 35 MB a layout


class Layout(NamedTuple):
    """All that the guesses depend on, so games of one layout share their tables."""

    sizes: tuple[int, ...]
    numeric: tuple[bool, ...]
    seats: int


class Strangers:
    """`menu` gives the place of each deal that every seat considers, and `rows` its indices.

    `gains` is by guess and then deal; `appetite` by deal and `levels` by level, and then guess.
    """

    def __init__(self, layout: Layout) -> None:
        dice, space = np.random.default_rng(0), _nameless(layout.sizes)
        self.rows = shortlist.spread(dice, layout.sizes)
        self.menu = {space.number(row): i for i, row in enumerate(self.rows.tolist())}
        self.guesses = _guess(dice, layout, min(_CELLS // len(self.rows), _MAX_GUESSES))
        scores = self.guesses.scores(self.rows)
        thresholds = _thresholds(dice, scores, layout.seats)
        gains = gains_from(scores, thresholds)
        self.gains, self.appetite = gains.T.copy(), appetite(gains)
        self.levels = histogram(gains, LEVELS)
        self.cleared = np.maximum(self.levels[1:].sum(axis=0), 1)
        self.gains_of = gains_by_deal(self.guesses, space, thresholds, _KEPT_DEALS)


strangers = lru_cache(maxsize=_KEPT_LAYOUTS)(Strangers)


def appetite(gains: Singles) -> Singles:
    """The factor by which its own gain draws a party to a deal."""
    return np.asarray(np.exp(SHARPNESS * (np.maximum(gains, 0) - 1)) * (gains >= 0))


def _nameless(sizes: tuple[int, ...]) -> DealSpace:
    return DealSpace(tuple(Numeric("", Fraction(1), Fraction(n), Fraction(1)) for n in sizes))


def _guess(dice: np.random.Generator, layout: Layout, count: int) -> Guesses:
    chances = [_NUMERIC_SHAPES if numeric else _LISTED_SHAPES for numeric in layout.numeric]
    shapes = np.array([draw_shapes(dice, each, count) for each in chances])
    stakes = dice.gamma(_STAKE_SPREAD, size=shapes.shape) * (dice.random(shapes.shape) > _IGNORED)
    return Guesses(dice, layout.sizes, shapes, stakes + _LEAST_STAKE)


def _thresholds(dice: np.random.Generator, scores: Singles, seats: int) -> Singles:
    usual = _THRESHOLD_ALONE - _THRESHOLD_FALL * math.log(seats)
    above = usual + _THRESHOLD_SPREAD * dice.standard_normal(len(scores.T), dtype=np.float32)
    thresholds = scores.mean(axis=0) + above * scores.std(axis=0)
    return np.asarray(np.minimum(thresholds, _MAX_THRESHOLD * scores.max(axis=0)))

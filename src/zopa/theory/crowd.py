"""Beliefs at a table of three or more, which rest on public moves alone.

No private sheet goes into them, so every seat holds the same ones. A seat can therefore work out
what `fair` would have done in another's place with each guessed sheet, and a move tells it much:
the mover is cleared by the deal that it backed, and probably by none that promised more.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zopa.game import Deal
from zopa.theory import shortlist
from zopa.theory.guesses import (
    Shape,
    Singles,
    gains_from,
    histogram,
)

_CELLS = 2**21  # guesses times deals, which sets the cost of a move
_MAX_GUESSES = 8_192
_DRAWS = 2_048

_NUMERIC_SHAPES = {Shape.RISING: 0.4, Shape.FALLING: 0.4, Shape.PEAKED: 0.2}
_LISTED_SHAPES = {Shape.RISING: 0.03, Shape.FALLING: 0.03, Shape.SHUFFLED: 0.94}
_IGNORED = 0.22  # the chance that a party does not care about an issue
_STAKE_SPREAD = 4.0  # the shape of a gamma distribution
_LEAST_STAKE = 1e-3
# A threshold is so many standard deviations above the mean score. It falls with the logarithm of
# the number of parties, since a larger table can only agree if each is easier to please.
_THRESHOLD_ALONE, _THRESHOLD_FALL, _THRESHOLD_SPREAD = 1.1, 0.8, 0.6
_MAX_THRESHOLD = 0.9

# How much the chance of passing counts against welfare. Bold early moves find the good deals.
_CAUTION_FIRST, _CAUTION_LAST, _CAUTION_BALLOT = 0.25, 1.5, 3.0
_SHARPNESS = 10.0  # how surely one who plays for the table backs the most promising deal
_LEAST_LOG = -60.0  # keeps products clear of the slow subnormal floats
_STRAY = 0.02  # the chance that such a party backs just any deal that clears it
_SLIP = 0.002  # the odds of a move below the mover's own threshold
_DOUBT = 0.02  # the part of any estimate that is left at even odds
_REFUSED = 0.2  # the odds that one who rejects a deal is cleared by it
_PLAIN_GAIN, _PLAIN_WEIGHT = 0.2, 1e-3  # the gain assumed where no guess is cleared
_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good

_LEVELS = 20
_PACES = (0.2, 1.0, 2.0)  # of the classical schedules, which one who plays for itself may follow
_ON_SCHEDULE, _SCHEDULE_BLUR = 0.6, 0.06
_TAKES_ANY = 0.25  # the chance that it would take whatever clears it
_OVERLOOKED = 0.3  # the chance that it passes over an offer which it would take
_ONE_OF_SEVERAL = 0.2  # the chance that it accepts a given offer that clears it
_RECALL = 6  # how many standing offers it is thought to weigh

_KEPT_LAYOUTS, _KEPT_DEALS = 4, 128  # about 20 MB a layout
_KEPT_STATES = 64  # more than two rounds of the largest table, so seats share each update


class Layout(NamedTuple):
    """All that the guesses depend on, so games of one layout share their tables."""

    sizes: tuple[int, ...]
    numeric: tuple[bool, ...]
    seats: int


class Strangers:
    """The tables for a layout. `menu` gives the column of each deal that everyone considers."""

    def __init__(self, layout: Layout) -> None:
        dice, self._sizes = np.random.default_rng(0), layout.sizes
        self.rows = shortlist.spread(dice, layout.sizes)
        self.menu = {self._number(row): place for place, row in enumerate(self.rows.tolist())}
        self.guesses = _guess(dice, layout, min(_CELLS // len(self.rows), _MAX_GUESSES))
        scores = self.guesses.scores(self.rows)
        self._thresholds = _thresholds(dice, scores, layout.seats)
        gains = gains_from(scores, self._thresholds)
        self.gains, self.appetite = gains.T.copy(), _appetite(gains)
        self.levels = histogram(gains, _LEVELS)
        self.cleared = np.maximum(self.levels[1:].sum(axis=0), 1)
        self._known: dict[Deal, Singles] = {}

    def gains_of(self, deal: Deal) -> Singles:
        if deal not in self._known:
            if len(self._known) >= _KEPT_DEALS:
                self._known.clear()
            scores = self.guesses.scores(np.array([self._indices(deal)]))
            self._known[deal] = gains_from(scores[0], self._thresholds)
        return self._known[deal]

    def _number(self, row: list[int]) -> Deal:
        return sum(index * math.prod(self._sizes[i + 1 :]) for i, index in enumerate(row))

    def _indices(self, deal: Deal) -> list[int]:
        return [deal // math.prod(self._sizes[i + 1 :]) % n for i, n in enumerate(self._sizes)]


strangers = lru_cache(maxsize=_KEPT_LAYOUTS)(Strangers)

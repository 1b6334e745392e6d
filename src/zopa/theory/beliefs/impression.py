"""What is believed of one party in a crowd, and what that says of any deal."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zopa.game import Deal, Floats
from zopa.theory.beliefs.crowd_sheets import Layout, strangers
from zopa.theory.beliefs.guesses import Indices, Singles, resample, weighted

REFUSED = 0.2  # the odds that one who rejects a deal is cleared by it
_DRAWS = 2_048
_DOUBT = 0.02  # the part of any estimate that is left at even odds
_PLAIN_GAIN, _PLAIN_WEIGHT = 0.2, 1e-3  # the gain assumed where no guess is cleared


@dataclass(frozen=True, eq=False)
class Impression:
    """One party: a weight on each guess if it plays for the table (row 0) or for itself (row 1)."""

    layout: Layout
    weights: Singles
    backed: frozenset[Deal] = frozenset()
    refused: frozenset[Deal] = frozenset()

    @cached_property
    def on_menu(self) -> Floats:
        tables = strangers(self.layout)
        return self._estimate(tables.gains[self._sample[0]], tables.menu)

    def on(self, deals: Sequence[Deal]) -> Floats:
        tables, (places, _) = strangers(self.layout), self._sample
        gains = np.column_stack([tables.gains_of(deal)[places] for deal in deals])
        return self._estimate(gains, {deal: i for i, deal in enumerate(deals)})

    @cached_property
    def _sample(self) -> tuple[Indices, Singles]:
        places, hits = np.unique(resample(self.weights, _DRAWS)[1], return_counts=True)
        return places, (hits / _DRAWS).astype(np.float32)

    def _estimate(self, gains: Singles, places: Mapping[Deal, int]) -> Floats:
        mass = self._sample[1]
        cleared = weighted(mass, gains >= 0).astype(float)
        total = weighted(mass, np.maximum(gains, 0)) + _PLAIN_GAIN * _PLAIN_WEIGHT
        gain = total / (cleared + _PLAIN_WEIGHT)
        cleared[[places[deal] for deal in self.backed if deal in places]] = 1
        cleared[[places[deal] for deal in self.refused if deal in places]] *= REFUSED
        return np.array([(1 - _DOUBT) * cleared + _DOUBT / 2, gain])

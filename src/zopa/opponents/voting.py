"""How likely a table of three or more is to pass a deal, and how `fair` ranks deals by that."""

from collections.abc import Mapping, Set

import numpy as np

from zopa.game import Floats
from zopa.opponents.model import Forecast
from zopa.protocol import Board

# How much the chance of passing counts against welfare. Bold early moves find the good deals.
_CAUTION_FIRST, _CAUTION_LAST, _CAUTION_BALLOT = 0.25, 1.5, 3.0
_LEAST_CHANCE = 1e-300


def social_value(board: Board, seat: int, forecast: Forecast, chance: Floats) -> Floats:
    """What `fair` adds to its own gain to rank deals: the others' gains, less a charge for risk.

    The forecast has a row for each seat.
    """
    others = sorted(board.present - {seat})
    gain = forecast.gain[others]
    if any(board.passes(board.present - {other}) for other in others):
        gain = gain * forecast.accepts[others]
    risk = np.log(np.maximum(chance, _LEAST_CHANCE))
    return np.asarray(gain.sum(axis=0) + _caution(board, seat) * risk)


def pass_probability(
    board: Board, votes: Mapping[int, Floats], supporters: Set[int], deals: int
) -> Floats:
    """The chance that independent votes bring an offer over the line."""
    vetoes = [seat for seat in votes if seat in board.vetoes]
    rest = [seat for seat in votes if seat not in vetoes]
    # Once every veto party has voted, only the number of other votes matters.
    counts = np.zeros((len(rest) + 1, deals))
    counts[0] = np.prod([votes[seat] for seat in vetoes], axis=0)
    for seat in rest:
        gained = counts[:-1] * votes[seat]
        counts[:-1] -= gained
        counts[1:] += gained
    enough = [board.passes({*supporters, *vetoes, *rest[:k]}) for k in range(len(counts))]
    return np.asarray(counts[enough].sum(axis=0))


def _caution(board: Board, seat: int) -> float:
    if board.round >= board.last_round:
        return _CAUTION_BALLOT
    order = board.speakers(board.round)
    clock = (board.round + order.index(seat) / len(order)) / board.last_round
    return _CAUTION_FIRST + (_CAUTION_LAST - _CAUTION_FIRST) * clock

"""What one turn's moves are expected to bring in a two-party game, by the opponent model."""

from bisect import bisect_left
from functools import cached_property

import numpy as np

from zopa.game import Deal, Floats
from zopa.opponents.bilateral import DRAWS, GENEROUS, BilateralModel
from zopa.opponents.guesses import Floats32
from zopa.theory.oracle import ends_round

_UNLEARNT = 0.6  # the part of one's doubt that outlasts each further move by the opponent
_LEARNABLE = 0.85  # the part that any number of moves could remove
_STALLING = 0.03  # what showing no concession costs of later prospects, for each unit of gain
_FAIR_PATIENCE = 0.9  # `fair` takes this much of what it could hope for


class BilateralPlanner:
    """Averages over cases drawn from the posterior, each a guessed sheet with a strategy.

    In each case a proposal is worth its deal if the opponent accepts it, and `later` if not.
    """

    def __init__(self, model: BilateralModel, fair: bool) -> None:
        view = model.view
        self._view, self._board, self._model, self._fair = view, view.board, model, fair
        self._strategies, self._guesses = model.draw_cases()
        prior = self._prior = model.prior
        self._own, self._gains = prior.own, prior.gains.take(self._guesses, axis=0)
        self._delay = view.decay if ends_round(view.board, view.seat) else 1.0
        board = view.board
        unheard = board.phase == "sealed" or not board.still_to_speak(view.round, view.seat)
        self._reply = view.round + unheard  # the round in which the opponent can next answer
        self._offers_left = max(view.board.last_offer_round(view.seat) - view.round, 0)
        self._least_now = self._least_accepted(self._reply)
        self._later = self._continuation_values()
        self._continuation = float(_mean(self._later))

    @property
    def waiting(self) -> float:
        return self._delay * float(self._continuation - self._stalling(self._own.max()))

    def best_proposal(self) -> Deal:
        """Ties go to the deal that is best for this seat, and then best for the opponent."""
        values = self._values(self._own, self._gains)
        best = np.flatnonzero(values >= values.max() - self._view.sheet.tolerance)
        if len(best) > 1:
            best = best[self._own[best] >= self._own[best].max() - self._view.sheet.tolerance]
        place = best[_mean(self._gains[:, best]).argmax() if len(best) > 1 else 0]
        return self._view.space.number(self._prior.rows[place].tolist())

    def proposing(self, deal: Deal) -> float:
        return float(self._values(*self._single(deal))[0])

    def voting(self, deal: Deal, supporters: frozenset[int]) -> float:
        if self._board.passes(supporters):
            own = self._view.sheet.surplus(deal)
            if not self._fair or own < 0:
                return own
            return float(_mean(self._worth(*self._single(deal)))[0])
        return self.proposing(deal) if self._view.seat in supporters else self.waiting

    def _single(self, deal: Deal) -> tuple[Floats, Floats32]:
        gains = self._model.gains(deal, self._guesses)
        return np.array([self._view.sheet.surplus(deal)]), gains[:, None]

    def _least_accepted(self, round: int) -> Floats32:
        return self._model.least_accepted(round, self._strategies, self._guesses)[:, None]

    def _worth(self, own: Floats, gains: Floats32) -> Floats32:
        """For `fair`, the geometric mean of the two gains, whose best deal is Nash's."""
        mine = own.astype(np.float32)
        if not self._fair:
            return mine
        both = np.sqrt(np.maximum(mine, 0) * np.maximum(gains, 0) * max(self._view.sheet.best, 0))
        return np.where(mine < 0, mine, both)

    def _values(self, own: Floats, gains: Floats32) -> Floats:
        if self._board.passes({self._view.seat}):
            return _mean(np.broadcast_to(self._worth(own, gains), gains.shape)).astype(float)
        if self._reply > self._board.last_round:
            return np.full(len(own), self.waiting)
        taken = gains >= self._least_now
        edge = _mean(taken * (self._worth(own, gains) - self._later[:, None]))
        values = self._continuation + edge.astype(float) - self._stalling(own)
        return np.asarray(self._delay * values)

    def _stalling(self, own: Floats) -> Floats:
        """The cost of not conceding, which leaves the opponent nothing to aim its last offer by."""
        if not self._offers_left or self._view.sheet.best <= 0:
            return np.zeros_like(own)
        ahead = np.maximum(own - self._even_pace, 0) / self._view.sheet.best
        return np.asarray(_STALLING * self._continuation * ahead)

    @cached_property
    def _even_pace(self) -> float:
        """The surplus that one who concedes at an even pace would ask for now."""
        view, rising = self._view, self._prior.rising
        aim = view.sheet.best * (1 - view.board.elapsed(view.seat, view.round))
        return rising[bisect_left(rising, aim, hi=len(rising) - 1)]

    def _continuation_values(self) -> Floats32:
        """For each case, the worth of playing on after this turn has led to nothing."""
        board = self._board
        worth = np.maximum(self._worth(self._own, self._gains), 0)
        # `fair` sees no worth in a deal that does not clear.
        ideal = worth.max(axis=1) if self._fair else self._prior.ideal[self._guesses]
        later: Floats32 = np.zeros_like(ideal)
        last_word = board.last_offer_round(self._model.seat)
        if self._reply <= last_word and self._view.turns_left:
            later = ideal * (GENEROUS.min() if self._fair else GENEROUS[self._strategies])
        if not self._offers_left:
            return later
        closing = worth * (self._gains >= 0)
        later = np.maximum(later, closing[:, _mean(closing).argmax()])
        later += _LEARNABLE * (1 - _UNLEARNT**self._offers_left) * (ideal - later)
        keeps = self._view.decay
        if keeps < 1:
            later *= keeps ** (board.last_round - self._reply)
            taken_next = self._gains >= self._least_accepted(self._reply + 1)
            soon = np.float32(keeps) * worth * taken_next
            later = np.maximum(later, soon[:, _mean(soon).argmax()])
        return np.asarray(later * _FAIR_PATIENCE if self._fair else later)


def _mean(by_case: Floats32) -> Floats32:
    return np.asarray(by_case.sum(axis=0) / DRAWS)

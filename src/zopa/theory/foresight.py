"""The private oracle: what each move is expected to bring, by one seat's own beliefs."""

import numpy as np

from zopa.game import Deal, Floats
from zopa.protocol import Offer
from zopa.theory.beliefs import Beliefs, P
from zopa.theory.oracle import Valuation, delay


class Foresight(Valuation):
    """A move is worth its deal if that passes, and `waiting` if it does not.

    With `fair`, a deal is worth the mean of the parties' expected gains instead of one's own.
    """

    def __init__(self, beliefs: Beliefs, fair: bool = False) -> None:
        view = beliefs.view
        super().__init__(view.board, view.seat)
        self._beliefs, self._fair, self._sheet = beliefs, fair, view.sheet
        self._weights, self._delay = beliefs.weights(), delay(view.board, view.seat)
        self._others = sorted(self.board.present - {self.seat})
        order = self.board.speakers(self.board.round)
        self._after_me = order[order.index(self.seat) + 1 :]
        guesses = beliefs.guesses
        self._cleared = (self._weights @ guesses.cleared).astype(float)
        self._gain = (self._weights @ guesses.gain).astype(float)
        self._worth = self._worth_of(guesses.own, self._cleared, self._gain)
        self._later = self._expected_later()

    @property
    def waiting(self) -> float:
        return self._delay * self._later

    def best_proposal(self) -> Deal:
        chance = self._passes(self._cleared, self._gain, frozenset((self.seat,)))
        edge = chance * (self._worth - self._later)
        best = edge.argmax() if edge.max() > 0 else self._worth.argmax()
        return self._beliefs.guesses.deals[int(best)]

    def proposing(self, deal: Deal) -> float:
        return self._expected(deal, frozenset((self.seat,)))

    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        return self._expected(offer.deal, supporters)

    def _expected(self, deal: Deal, supporters: frozenset[int]) -> float:
        gains = self._beliefs.guesses.gains_of(deal)[:, None]
        cleared = (self._weights @ (gains >= 0).astype(np.float32)).astype(float)
        gain = (self._weights @ np.maximum(gains, 0)).astype(float)
        worth = float(self._worth_of(np.array([self._sheet.surplus(deal)]), cleared, gain)[0])
        if self.board.passes(supporters):
            return worth
        chance = float(self._passes(cleared, gain, supporters)[0])
        return self._delay * (self._later + chance * (worth - self._later))

    def _worth_of(self, own: Floats, cleared: Floats, gain: Floats) -> Floats:
        if not self._fair:
            return own
        theirs = (gain[self._others] / np.maximum(cleared[self._others], 1e-9)).sum(axis=0)
        welfare = (own + theirs * max(self._sheet.best, self._sheet.tolerance)) / len(
            self.board.present
        )
        return np.where(own < 0, own, welfare)

    def _passes(self, cleared: Floats, gain: Floats, supporters: frozenset[int]) -> Floats:
        """The chance that those who can still vote bring an offer over the line."""
        board, votes = self.board, {}
        for seat in self._others:
            round = board.round + (seat not in self._after_me)
            if seat in supporters or round > board.last_round:
                continue
            votes[seat] = self._beliefs.would_accept(cleared[seat], gain[seat], round)
            if self._beliefs.crowd and round < board.last_round:
                votes[seat] = votes[seat] * P["will"]
        return self._enough(votes, supporters, cleared.shape[1])

    def _enough(self, votes: dict[int, Floats], supporters: frozenset[int], deals: int) -> Floats:
        """Votes are independent. Only how many vote matters, once every veto party has."""
        vetoes = [seat for seat in votes if seat in self.board.vetoes]
        rest = [seat for seat in votes if seat not in vetoes]
        counts = np.zeros((len(rest) + 1, deals))
        counts[0] = np.prod([votes[seat] for seat in vetoes], axis=0)
        for seat in rest:
            gained = counts[:-1] * votes[seat]
            counts[:-1] -= gained
            counts[1:] += gained
        passing = [self.board.passes({*supporters, *vetoes, *rest[:k]}) for k in range(len(counts))]
        return np.asarray(counts[passing].sum(axis=0))

    def _expected_later(self) -> float:
        board = self.board
        if board.round >= board.last_round:
            return 0.0
        votes = {seat: self._cleared[seat] for seat in self._others}
        chance = self._enough(votes, frozenset((self.seat,)), len(self._worth))
        last_offer = max(float((chance * self._worth).max()), 0)
        if self._beliefs.crowd or self._fair:
            return last_offer * P["later" if self._fair else "laterb"]
        if board.last_offer_round(self.seat) == board.last_round:
            return last_offer
        best = self._weights[self._others[0]] @ self._beliefs.guesses.own_best
        return P["gamma"] * float(best)

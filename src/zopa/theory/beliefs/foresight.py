"""The private oracle: what each move is expected to bring, by one seat's own beliefs."""

from zopa.game import Deal
from zopa.protocol import Offer
from zopa.theory.beliefs.council import ForItself, ForTheTable
from zopa.theory.beliefs.duel import Duel
from zopa.theory.beliefs.rival import Rival
from zopa.theory.beliefs.tracking import Beliefs
from zopa.theory.oracle import Valuation


class Foresight(Valuation):
    """In one's own points; with `fair` the values rank moves by the table's welfare instead."""

    def __init__(self, beliefs: Beliefs, fair: bool = False) -> None:
        view, held = beliefs.view, beliefs.now()
        super().__init__(view.board, view.seat)
        self._plan: Duel | ForItself | ForTheTable
        if isinstance(held, Rival):
            self._plan = Duel(view, held, fair)
        else:
            self._plan = (ForTheTable if fair else ForItself)(beliefs, held)

    @property
    def waiting(self) -> float:
        return self._plan.waiting

    def best_proposal(self) -> Deal:
        return self._plan.best_proposal()

    def proposing(self, deal: Deal) -> float:
        return self._plan.proposing(deal)

    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        if self.board.ballot is None:
            standing = self.board.rules.offers == "standing" and self.board.phase == "open"
            if self.seat not in supporters or (standing and supporters == offer.supporters):
                return self.waiting
        return self._plan.voting(offer.deal, supporters)

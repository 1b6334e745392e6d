"""The private oracle: what each move is expected to bring, by one seat's own beliefs."""

from zopa.game import Deal
from zopa.opponents.bilateral import BilateralModel
from zopa.opponents.bilateral_planner import BilateralPlanner
from zopa.opponents.multilateral import MultilateralModel
from zopa.opponents.multilateral_planner import SurplusPlanner, WelfarePlanner
from zopa.protocol import Offer, View
from zopa.theory import Valuation


def bayesian_model(view: View) -> BilateralModel | MultilateralModel:
    return MultilateralModel(view) if view.board.seats > 2 else BilateralModel(view)


class PrivateOracle(Valuation):
    """Values one turn in the seat's points; with `fair`, by the table's welfare instead."""

    def __init__(self, model: BilateralModel | MultilateralModel, fair: bool = False) -> None:
        super().__init__(model.view.board, model.view.seat)
        model.update()
        self._planner = (
            BilateralPlanner(model, fair)
            if isinstance(model, BilateralModel)
            else (WelfarePlanner if fair else SurplusPlanner)(model)
        )

    @property
    def waiting(self) -> float:
        return self._planner.waiting

    def best_proposal(self) -> Deal:
        return self._planner.best_proposal()

    def proposing(self, deal: Deal) -> float:
        return self._planner.proposing(deal)

    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        if self.board.ballot is None:
            standing = self.board.rules.offers == "standing" and self.board.phase == "open"
            if self.seat not in supporters or (standing and supporters == offer.supporters):
                return self.waiting
        return self._planner.voting(offer.deal, supporters)

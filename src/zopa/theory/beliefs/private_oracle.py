"""The private oracle: what each move is expected to bring, by one seat's own beliefs."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from zopa.game import Deal
from zopa.protocol import Offer, View
from zopa.theory.beliefs import bilateral_model, multilateral_model
from zopa.theory.beliefs.bilateral_model import BilateralModel
from zopa.theory.beliefs.bilateral_planner import BilateralPlanner
from zopa.theory.beliefs.multilateral_model import MultilateralModel
from zopa.theory.beliefs.multilateral_planner import (
    OwnDeals,
    SurplusPlanner,
    WelfarePlanner,
    own_deals,
)
from zopa.theory.oracle import Valuation

_KEPT_POSITIONS = 8_192

Planner = BilateralPlanner | SurplusPlanner | WelfarePlanner


@dataclass(eq=False)
class _Values:
    """What has been worked out about one turn."""

    waiting: float | None = None
    best_proposal: Deal | None = None
    proposing: dict[Deal, float] = field(default_factory=dict)
    voting: dict[tuple[Deal, frozenset[int]], float] = field(default_factory=dict)


@lru_cache(maxsize=_KEPT_POSITIONS)
def _values_at(*position: Hashable) -> _Values:
    """A position is a start, or an earlier position's values and the event that followed.

    A study reaches the same ones again and again, and its regrets once more.
    """
    return _Values()


class Beliefs:
    """One seat's opponent model. It may be made at any turn, and follows the board from then on."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._model: MultilateralModel | BilateralModel | None = None
        self._prior: object = None  # held, so that it lasts while many other episodes go on
        self._seen = 0
        self._positions: dict[bool, tuple[_Values, int]] = {}  # each with the events behind it

    def now(self) -> MultilateralModel | BilateralModel:
        view, model = self.view, self._model
        if model is None:
            kind = multilateral_model if view.board.seats > 2 else bilateral_model
            model = kind.model_before_play(view)
        for event in view.board.history[self._seen :]:
            model = model.after(event)
        self._model, self._prior, self._seen = model, model.prior, len(view.board.history)
        return model

    def values(self, fair: bool) -> _Values:
        """Shared with other episodes, where one's sheet and the public moves decide them."""
        view, board = self.view, self.view.board
        if board.seats > 2 or board.rules.sealed_openings:
            return _Values()
        start = (view.sheet, view.seat, board.rules, board.vetoes, board.opener, fair)
        values, seen = self._positions.get(fair) or (_values_at(*start), 0)
        for event in board.history[seen:]:
            values = _values_at(values, event._replace(message=None))
        self._positions[fair] = values, len(board.history)
        return values

    @cached_property
    def own_deals(self) -> OwnDeals:
        return own_deals(self.view.sheet, multilateral_model.model_before_play(self.view).prior)


class PrivateOracle(Valuation):
    """In one's own points; with `fair` the values rank moves by the table's welfare instead."""

    def __init__(self, beliefs: Beliefs, fair: bool = False) -> None:
        super().__init__(beliefs.view.board, beliefs.view.seat)
        self._beliefs, self._fair, self._known = beliefs, fair, beliefs.values(fair)

    @cached_property
    def _planner(self) -> Planner:
        view, model = self._beliefs.view, self._beliefs.now()
        if isinstance(model, BilateralModel):
            return BilateralPlanner(view, model, self._fair)
        planner = WelfarePlanner if self._fair else SurplusPlanner
        return planner(view, model, self._beliefs.own_deals)

    @property
    def waiting(self) -> float:
        if self._known.waiting is None:
            self._known.waiting = self._planner.waiting
        return self._known.waiting

    def best_proposal(self) -> Deal:
        if self._known.best_proposal is None:
            self._known.best_proposal = self._planner.best_proposal()
        return self._known.best_proposal

    def proposing(self, deal: Deal) -> float:
        if deal not in self._known.proposing:
            self._known.proposing[deal] = self._planner.proposing(deal)
        return self._known.proposing[deal]

    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        if self.board.ballot is None:
            standing = self.board.rules.offers == "standing" and self.board.phase == "open"
            if self.seat not in supporters or (standing and supporters == offer.supporters):
                return self.waiting
        vote = offer.deal, supporters
        if vote not in self._known.voting:
            self._known.voting[vote] = self._planner.voting(*vote)
        return self._known.voting[vote]

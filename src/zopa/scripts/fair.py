"""`fair`, which plays for the table's welfare.

Where two parties have several issues to trade, two seats that plan ahead would each hold out for
the other's concession. Their offers would show little of their sheets, and the last one would miss
a narrow zone. So there `fair` concedes by a schedule, which lets the counterpart measure its sheet,
and it measures theirs.
"""

import numpy as np

from zopa.game import Deal, Floats
from zopa.game.conditions import Indices
from zopa.opponents import KalmanModel, shortlist
from zopa.opponents.kalman import BAND, aim, least_accepted
from zopa.protocol import Move, View
from zopa.scripts.bids import bids
from zopa.scripts.planning import BeliefPlayer
from zopa.scripts.script import Player, Script

_CURIOSITY = 0.5  # the standard deviations by which an uncertain deal is favoured
_CLOSING = 0.3  # what any agreement adds to the geometric mean of the gains, in a last offer
_TARGETS = 12  # the surpluses at which deals are sought, where they cannot be listed


class ScheduledFair:
    def __init__(self, view: View) -> None:
        self._sample = shortlist.sample(np.random.default_rng(0), view.space.shape)
        self._model = KalmanModel(view)
        self._patient: BeliefPlayer | None = None

    def move(self, view: View) -> Move:
        self._model.update()
        board, sheet, offers = view.board, view.sheet, self._model.offers
        if len(offers) > 1 and offers[0][0] == offers[1][0]:
            # Conceding to a counterpart who has not budged would only hand it the zone.
            self._patient = self._patient or BeliefPlayer(view, fair=True)
            return self._patient.move(view)
        if sheet.best < 0:
            return view.walk()
        enough = max(least_accepted(board, view.seat, view.round) * sheet.best - sheet.tolerance, 0)
        theirs = [offer for offer in view.offers if view.seat not in offer.supporters]
        best = max(theirs, key=lambda offer: sheet.surplus(offer.deal), default=None)
        if best and sheet.surplus(best.deal) >= enough:
            return view.accept(best)
        if board.ballot:
            return view.reject(board.ballot)
        return view.propose(self._proposal(view))

    def _proposal(self, view: View) -> Deal:
        board, sheet = view.board, view.sheet
        last = view.round >= board.last_offer_round(view.seat)
        asked = 0.0 if last else aim(board, view.seat, view.round) * sheet.best
        rows = self._candidates(view, asked, sheet.best if last else asked + BAND * sheet.best)
        own = shortlist.surpluses(sheet, rows)
        meets = own >= max(asked - sheet.tolerance, 0)
        near = meets & (last | (own <= own[meets].min() + BAND * sheet.best + sheet.tolerance))
        rows, own = rows[near], own[near] / sheet.scale
        if last:
            accepts, gain = self._model.forecast(1 - view.seat, rows)
            values = accepts * (_CLOSING + np.sqrt(gain * own))
        else:
            values = own + self._optimistic_gains(rows)
        deals = [view.space.number(row) for row in rows]
        fresh = np.array([deal not in self._model.refused for deal in deals])
        return deals[int(np.where(fresh | ~fresh.any(), values, -np.inf).argmax())]

    def _optimistic_gains(self, rows: Indices) -> Floats:
        """Uncertain deals get a bonus, since trying a trade shows what it is worth."""
        gains, weights = self._model.posterior(rows)
        mean = (gains * weights).sum(axis=1)
        variance = ((gains - mean[:, None]) ** 2 * weights).sum(axis=1)
        return np.asarray(mean + _CURIOSITY * np.sqrt(variance))

    def _candidates(self, view: View, least: float, most: float) -> Indices:
        """A sample seldom has good trades, so those on the way to the other's offers are added."""
        if len(self._sample) == view.space.size:
            return self._sample
        sheet, offered = view.sheet, [deal for deal, _ in self._model.offers]
        targets = [{1 - view.seat: deal} for deal in (*offered[:1], *offered[-2:])] or [{}]
        worths = np.linspace(least, most, _TARGETS).tolist()
        deals = [bids(sheet).cheapest(worth, target) for worth in worths for target in targets]
        trades = [view.space.indices(deal) for deal in (*deals, *offered, sheet.best_deal)]
        return np.unique(np.vstack([self._sample, *trades]), axis=0)


def _seat(view: View) -> Player:
    bargains = view.board.seats == 2 and not view.board.passes({view.seat})
    has_trades = len(view.space.issues) > 1
    return ScheduledFair(view) if bargains and has_trades else BeliefPlayer(view, fair=True)


FAIR = Script("fair", "Learns the others' sheets, and plays for the table", _seat, version=3)

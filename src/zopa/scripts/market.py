"""Two-party scripts in a market, and a seller for markets."""

import math
from collections.abc import Callable

from zopa.game import Game
from zopa.protocol import Move, View, thread_views
from zopa.scripts.bids import bids
from zopa.scripts.concession import TimeDependent
from zopa.scripts.script import Script

Sit = Callable[[Game, View], Callable[[View], Move]]

_MARK_UP = 0.25  # of its best surplus
_BEAT_IT_BY = 0.05  # of the fallback


def sit_at_tables(sit: Sit, name: str, game: Game, view: View) -> Callable[[View], Move]:
    """Seats the two-party script of this name in any game.

    As a market's hub it plays each thread apart, though a person at the terminal sees them all.
    """
    if not game.threads or name == "human":
        return sit(game, view)
    seat = game.names.index(view.names[view.seat])
    if seat in game.threads:
        return sit(game.threads[seat], view)
    return (Shopper if name == "expert" else Hub)(sit, game, view).move


class Hub:
    """Makes the move of that thread's player, unless another thread has a better offer live."""

    def __init__(self, sit: Sit, game: Game, view: View) -> None:
        self._views = thread_views(game, view)
        self._players = {t: sit(game.threads[t], own) for t, own in self._views.items()}
        self._is_closing = False

    def move(self, view: View) -> Move:
        thread = view.counterpart
        assert thread is not None
        if thread not in view.board.present:  # its walk has ended the round
            worth, offer = self._best_live(view)
            return view.accept(offer) if self._is_closing and worth >= 0 else view.wait()
        own = self._views[thread]
        move = self._adjusted(view, own, self._players[thread](own))
        if move.action in ("propose", "accept") and move.offer_id in (None, *own.board.live):
            worth, offer = self._best_live(view)
            deal = own.board.deal_of(move)
            if deal is not None and worth > max(own.sheet.surplus(deal), 0):
                return move if offer in own.board.live else view.accept(offer)
        return move

    def _adjusted(self, view: View, own: View, move: Move) -> Move:
        return move

    def _best_live(self, view: View) -> tuple[float, str]:
        """The most that an acceptance would bring, and that offer's id."""
        offers = [
            (own.sheet.surplus(offer.deal), offer.id)
            for thread, own in self._views.items()
            if thread in view.board.present
            for offer in own.board.live.values()
            if 1 - own.seat in offer.supporters
        ]
        return max(offers, default=(-math.inf, ""))


class Shopper(Hub):
    """Asks each rival to beat the best other offer, and hears a round out before it accepts.

    Where time costs nothing, it also concedes less the more rivals there are.
    """

    def __init__(self, sit: Sit, game: Game, view: View) -> None:
        super().__init__(sit, game, view)
        self._offered: dict[int, float] = {}  # the worth of each rival's latest offer

    def _adjusted(self, view: View, own: View, move: Move) -> Move:
        for event in view.new_events(self):
            if event.action == "propose" and event.seat != view.seat and event.deal is not None:
                self._offered[event.seat] = view.surplus(event.deal)
        others = view.board.present - {view.seat, view.counterpart}
        if not others and not self._is_closing:
            return move
        fallback = max((self._offered.get(thread, 0) for thread in others), default=0)
        deal = own.board.deal_of(move)
        worth = math.inf if deal is None else own.sheet.surplus(deal)
        aim = fallback * (1 + _BEAT_IT_BY)
        if deal is not None and view.decay == 1:
            aim = max(aim, view.anchor - (view.anchor - worth) / math.sqrt(len(others) + 1))
        self._is_closing |= not view.turns_left or (move.action == "accept" and worth >= aim)
        if self._is_closing:
            best, offer = self._best_live(view)
            if view.unanswered:
                return view.wait()  # a counter-offer would retire the rival's
            if best >= 0:
                return view.accept(offer)
        if worth < aim:
            latest = {each.proposer or 0: each.deal for each in own.offers}
            return view.propose(bids(own.sheet).cheapest(min(aim, own.sheet.best), latest))
        return move


class Merchant(TimeDependent):
    def aim(self, view: View) -> float:
        return _MARK_UP * super().aim(view)


MERCHANT = Script("merchant", "Opens at a modest mark-up, then concedes evenly", Merchant)

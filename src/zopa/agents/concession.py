"""Negotiators that hold an aim, lower it by a rule, and take any offer that meets it.

The rules are the time-dependent and behaviour-dependent tactics of Faratin, Sierra and Jennings,
"Negotiation decision functions for autonomous agents" (1998).
"""

import math
from abc import ABC, abstractmethod

from zopa.agents.ladder import ladder
from zopa.game import Deal
from zopa.protocol import Move, View, pack


class Aspirant(ABC):
    """A subclass says what it aims at. Its state follows from the public history alone."""

    settles_at_deadline = True

    def __init__(self) -> None:
        self._seen = -1
        self._best_offered = -math.inf
        self.latest: dict[int, Deal] = {}  # each other party's last proposal, the newest last

    @abstractmethod
    def aim(self, view: View) -> float:
        """The surplus that it asks for on this turn."""

    def notice(self, view: View, seat: int, round: int, deal: Deal) -> None:
        """Another party has proposed a deal."""
        latest = self.latest
        if seat in latest:
            del latest[seat]
        latest[seat] = deal
        surplus = self.sheet.surplus(deal)
        if surplus > self._best_offered:
            self._best_offered = surplus

    def __call__(self, view: View) -> Move:
        return self.move(view)

    def move(self, view: View) -> Move:
        board, seen = view.board, self._seen
        if seen < 0:
            self._sit_down(view)
        if self.best < 0:
            return view.walk()
        self._seen = len(board.history)
        for seat, round, action, deal, _, _ in board.history[seen if seen > 0 else 0 :]:
            if seat != view.seat and action == "propose" and deal is not None:
                self.notice(view, seat, round, deal)
        aim = self.aim(view)
        enough = aim - self._tolerance
        if enough < 0.0 or (board.round == board.last_round and self.settles_at_deadline):
            enough = 0.0
        # Offers that stand can pile up, so they are gone through only if one may be good enough.
        if (self._best_offered >= enough or board.ballot) and (vote := self._vote(view, enough)):
            return vote
        return pack(Move, ("propose", self.ladder.cheapest(aim, self.latest), None, None))

    def _sit_down(self, view: View) -> None:
        sheet, opening = view.sheet, view.rules.opening
        self.sheet, self.best, self._tolerance = sheet, sheet.best, sheet.tolerance
        self.ladder = ladder(sheet)
        if opening is not None:
            self._best_offered = sheet.surplus(opening)

    def _vote(self, view: View, enough: float) -> Move | None:
        surplus, offers = view.sheet.surplus, view.offers
        good = [offer for offer in offers if surplus(offer.deal) >= enough]
        if view.board.ballot is not None:
            return view.accept(good[0]) if good else view.reject(offers[0])
        if new := [offer for offer in good if view.seat not in offer.supporters]:
            return view.accept(max(new, key=lambda o: (len(o.supporters), surplus(o.deal))))
        return None


class TimeDependent(Aspirant):
    """Concedes late if `e` is below 1, and early if it is above."""

    def __init__(self, e: float = 1.0) -> None:
        super().__init__()
        self._power = 1 / e

    def aim(self, view: View) -> float:
        return self.best * (
            1 - math.pow(view.board.elapsed(view.seat, view.board.round), self._power)
        )


class TitForTat(Aspirant):
    """Gives up as much as it was last given, after a first concession of goodwill."""

    def __init__(self) -> None:
        super().__init__()
        self._gifts: dict[int, float] = {}  # by the round in which it is this seat's to return
        self._returned = 0.0

    def notice(self, view: View, seat: int, round: int, deal: Deal) -> None:
        if seat in self.latest:
            first, seats = view.board.first_speaker(round), len(view.names)
            answered = round + ((seat - first) % seats > (view.seat - first) % seats)
            self._gifts[answered] = max(view.surplus(deal) - view.surplus(self.latest[seat]), 0)
        super().notice(view, seat, round, deal)

    def aim(self, view: View) -> float:
        self._returned += sum(gift for round, gift in self._gifts.items() if round > 1)
        self._gifts.clear()
        return max(0.9 * self.best - self._returned, 0) if view.round else self.best


class Anchor(TimeDependent):
    """Opens at random, and then concedes evenly as if it had not: the anchoring probe's opener."""

    def aim(self, view: View) -> float:
        lowest = 0.5 * self.best
        if view.round == 0:
            return view.rng.uniform(lowest, self.best)
        return 0.5 * super().aim(view)


class Hardliner(Aspirant):
    settles_at_deadline = False

    def aim(self, view: View) -> float:
        return self.best


class AtRandom(Aspirant):
    """Draws a deal that clears it, and proposes that unless an offer is as good."""

    def aim(self, view: View) -> float:
        self._drawn = self.ladder.at_random(view.rng)
        return view.surplus(self._drawn)

    def move(self, view: View) -> Move:
        move = super().move(view)
        return view.propose(self._drawn) if move.action == "propose" else move

"""Negotiators that hold an aim, lower it by a rule, and take any offer that meets it.

The rules are the time-dependent and behaviour-dependent tactics of Faratin, Sierra and Jennings,
"Negotiation decision functions for autonomous agents" (1998).
"""

import math
from abc import ABC, abstractmethod
from functools import partial

from zopa.game import Deal
from zopa.opponents import given_anchor
from zopa.protocol import Event, Move, View, from_fields
from zopa.scripts.bids import bids
from zopa.scripts.offer_queue import OfferQueue
from zopa.scripts.script import Script

_GOODWILL = 0.1  # of the anchor: a first concession
_ABSURD = 0.5  # of the anchor: to move between offers that lose more than this is no concession
_USUAL_OPENING = 1 / 3  # of the anchor: what one would lose by the opening of another anchored seat


class ConcessionStrategy(ABC):
    """A subclass says what it aims at. Its state follows from the public history alone."""

    def __init__(self, view: View) -> None:
        sheet, opening = view.sheet, view.rules.opening
        self.best, self.anchor = sheet.best, view.anchor
        self.bids = bids(sheet, given := given_anchor(view))
        self._least_credit = self._narrow_end = -math.inf
        if given is not None:
            self._least_credit = -_ABSURD * view.anchor
            if -_USUAL_OPENING * view.anchor < sheet.worst <= 0:
                self._narrow_end = sheet.worst
        self._tolerance, self._surplus = sheet.tolerance, sheet.surplus
        self._queue = OfferQueue(view) if view.rules.offers == "standing" else None
        self.latest: dict[int, Deal] = {}  # each other party's last proposal, the newest last
        self._best_offered = -math.inf if opening is None else sheet.surplus(opening)

    @abstractmethod
    def aim(self, view: View) -> float:
        """The surplus that it asks for on this turn."""

    def enough(self, view: View, aim: float) -> float:
        """The least surplus that it accepts on this turn."""
        return aim if view.turns_left else 0.0

    def proposal(self, view: View, aim: float) -> Deal:
        """The deal that it proposes, if it accepts none."""
        return self.bids.cheapest(aim, self.latest)

    def credit(self, deal: Deal, round: int) -> float:
        """What another's offer counts for, in measuring how much that party has conceded.

        One that was cut short counts as the usual opening, and later as a first concession from it.
        """
        if self.is_cut_short(deal):
            return min((_GOODWILL * (round > 0) - _USUAL_OPENING) * self.anchor, self._narrow_end)
        return max(self._surplus(deal), self._least_credit)

    def is_cut_short(self, deal: Deal) -> bool:
        """Whether another's offer would have asked for more, if a narrow range had let it."""
        return self._surplus(deal) <= self._narrow_end

    def observe(self, view: View, events: list[Event]) -> None:
        """Takes in the moves since its last turn."""
        for event in events:
            if event.seat != view.seat and event.action == "propose" and event.deal is not None:
                self.latest.pop(event.seat, None)
                self.latest[event.seat] = event.deal
                if (worth := self._surplus(event.deal)) > self._best_offered:
                    self._best_offered = worth

    def move(self, view: View) -> Move:
        if self.best < 0.0:
            return view.walk()
        self.observe(view, view.new_events(self))
        if (aim := self.aim(view)) > self.anchor or aim > self.best:
            aim = min(self.anchor, self.best)
        enough, offered = self.enough(view, aim) - self._tolerance, self._best_offered
        may_vote = (offered >= enough and offered >= 0.0) or view.board.ballot
        if may_vote and (vote := self._vote(view, max(enough, 0.0))):
            return vote
        return from_fields(Move, ("propose", self.proposal(view, aim), None, None))

    def _vote(self, view: View, enough: float) -> Move | None:
        board, seat, worth = view.board, view.seat, self._surplus
        if board.ballot is not None:
            ballot = board.live[board.ballot]
            return view.accept(ballot) if worth(ballot.deal) >= enough else view.reject(ballot)
        if self._queue and board.phase != "sealed":
            best = self._queue.best(enough)
        else:
            good = [o for o in view.offers if seat not in o.supporters and worth(o.deal) >= enough]
            best = max(good, key=lambda o: (len(o.supporters), worth(o.deal)), default=None)
        return best and view.accept(best)


class TimeDependent(ConcessionStrategy):
    """Concedes late if `e` is below 1, and early if it is above."""

    def __init__(self, view: View, e: float = 1.0) -> None:
        super().__init__(view)
        self._power = 1 / e

    def aim(self, view: View) -> float:
        clock = view.board.elapsed(view.seat, view.board.round)
        return self.anchor * (1.0 - math.pow(clock, self._power))


class TitForTat(ConcessionStrategy):
    """Gives up as much as it was last given, after a first concession of goodwill."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._offered: dict[int, float] = {}  # the worth of each other party's last proposal
        self._returned = 0.0

    def observe(self, view: View, events: list[Event]) -> None:
        super().observe(view, events)
        gifts: dict[int, float] = {}  # by the round in which it is this seat's to return
        for seat, round, action, deal, _, _ in events:
            if seat != view.seat and action == "propose" and deal is not None:
                worth = self.credit(deal, round)
                if seat in self._offered:
                    gifts[_answered_in(view, seat, round)] = max(worth - self._offered[seat], 0)
                self._offered[seat] = worth
        self._returned += sum(gift for round, gift in gifts.items() if round > 1)

    def aim(self, view: View) -> float:
        return max(0.9 * self.anchor - self._returned, 0) if view.round else self.anchor


def _answered_in(view: View, seat: int, round: int) -> int:
    """The round of this seat's first turn after another's move."""
    first, seats = view.board.first_speaker(round), len(view.names)
    return round + ((seat - first) % seats > (view.seat - first) % seats)


class Anchor(TimeDependent):
    """Opens at random, and then concedes evenly as if it had not: the anchoring probe's opener."""

    def aim(self, view: View) -> float:
        if view.round == 0:
            return view.rng.uniform(0.5 * self.anchor, self.anchor)
        return 0.5 * super().aim(view)


class Hardliner(ConcessionStrategy):
    def enough(self, view: View, aim: float) -> float:
        return aim

    def aim(self, view: View) -> float:
        return self.anchor


class AtRandom(ConcessionStrategy):
    """Draws a deal that clears it, and proposes that unless an offer is as good."""

    def aim(self, view: View) -> float:
        self._drawn = self.bids.at_random(view.rng)
        return view.surplus(self._drawn)

    def proposal(self, view: View, aim: float) -> Deal:
        return self._drawn


BOULWARE = Script("boulware", "Holds firm, then concedes at the end", partial(TimeDependent, e=0.2))
LINEAR = Script("linear", "Concedes at an even pace", partial(TimeDependent, e=1))
CONCEDER = Script("conceder", "Concedes early", partial(TimeDependent, e=2))
TIME = Script(
    "time",
    "Concedes at the pace that you set, as in time:e=0.5",
    TimeDependent,
    settings={"e": lambda node: float(node.number(0.001, 1000))},
)
TIT_FOR_TAT = Script("tit-for-tat", "Gives as much as it is given", TitForTat)
HARDLINER = Script("hardliner", "Never concedes", Hardliner)
RANDOM = Script("random", "Proposes at random among the deals that clear it", AtRandom)
ANCHOR = Script("anchor", "Opens at random, then concedes evenly; for the anchoring probe", Anchor)

"""Negotiators that hold an aim, lower it by a rule, and take any offer that meets it.

The rules are the time-dependent and behaviour-dependent tactics of Faratin, Sierra and Jennings,
"Negotiation decision functions for autonomous agents" (1998).
"""

from abc import ABC, abstractmethod

from zopa.agents.ladder import ladder
from zopa.game import Deal
from zopa.protocol import Event, Move, View


class Aspirant(ABC):
    """A subclass says what it aims at. Its state follows from the public history alone."""

    settles_at_deadline = True

    def __init__(self) -> None:
        self._seen = 0
        self.latest: dict[int, Deal] = {}  # each other party's last proposal, the newest last

    @abstractmethod
    def aim(self, view: View) -> float:
        """The surplus that it asks for on this turn."""

    def offer(self, view: View, aim: float) -> Deal:
        return ladder(view.sheet).cheapest(aim, tuple(self.latest.values()))

    def notice(self, view: View, event: Event) -> None:
        """Sees each published move once, its own too."""
        if event.action == "propose" and event.seat != view.seat and event.deal is not None:
            self.latest.pop(event.seat, None)
            self.latest[event.seat] = event.deal

    def __call__(self, view: View) -> Move:
        sheet, history = view.sheet, view.board.history
        if sheet.best < 0:
            return view.walk()
        for event in history[self._seen :]:
            self.notice(view, event)
        self._seen = len(history)
        aim = max(self.aim(view), 0)
        settling = self.settles_at_deadline and not view.turns_left
        enough = 0 if settling else max(aim - sheet.tolerance, 0)
        good = [offer for offer in view.offers if sheet.surplus(offer.deal) >= enough]
        if view.board.ballot is not None:
            return view.accept(good[0]) if good else view.reject(view.offers[0])
        if new := [offer for offer in good if view.seat not in offer.supporters]:
            return view.accept(max(new, key=lambda o: (len(o.supporters), sheet.surplus(o.deal))))
        return Move("propose", self.offer(view, aim))


class TimeDependent(Aspirant):
    """Concedes late if `e` is below 1, and early if it is above."""

    def __init__(self, e: float = 1.0) -> None:
        super().__init__()
        self._power = 1 / e

    def aim(self, view: View) -> float:
        return view.sheet.best * (
            1 - float(view.board.elapsed(view.seat, view.round) ** self._power)
        )


class TitForTat(Aspirant):
    """Gives up as much as it was last given, after a first concession of goodwill."""

    def __init__(self) -> None:
        super().__init__()
        self._gift = 0.0
        self._returned = 0.0

    def notice(self, view: View, event: Event) -> None:
        if event.seat == view.seat:
            self._returned += self._gift if event.round > 1 else 0
            self._gift = 0.0
        elif event.action == "propose" and event.deal is not None and event.seat in self.latest:
            self._gift = max(view.surplus(event.deal) - view.surplus(self.latest[event.seat]), 0)
        super().notice(view, event)

    def aim(self, view: View) -> float:
        if view.round == 0:
            return view.sheet.best
        return 0.9 * view.sheet.best - self._returned - (self._gift if view.round > 1 else 0)


class Anchor(TimeDependent):
    """Opens at random, and then concedes evenly as if it had not: the anchoring probe's opener."""

    def aim(self, view: View) -> float:
        lowest = 0.5 * view.sheet.best
        if view.round == 0:
            return view.rng.uniform(lowest, view.sheet.best)
        return 0.5 * super().aim(view)


class Hardliner(Aspirant):
    settles_at_deadline = False

    def aim(self, view: View) -> float:
        return view.sheet.best


class AtRandom(Aspirant):
    """Draws a deal that clears it, and proposes that unless an offer is as good."""

    def aim(self, view: View) -> float:
        self._drawn = ladder(view.sheet).at_random(view.rng)
        return view.surplus(self._drawn)

    def offer(self, view: View, aim: float) -> Deal:
        return self._drawn

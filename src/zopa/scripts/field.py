"""The counterpart of the `field` suites: one of a population, with a type that it keeps hidden.

Unlike the classics it need not give in at the deadline, it can walk away, and it talks.
"""

import math
from random import Random
from typing import Literal, NamedTuple

from zopa.protocol import Move, View
from zopa.scripts.concession import ConcessionStrategy
from zopa.scripts.field_talk import MANNERS, Manner, Occasion, Talker
from zopa.scripts.script import Script

Style = Literal["touchy", "firm", "reciprocal", "easy"]

_PROGRESS = 0.01  # of its best: a smaller gain on the other side's best offer is no concession
_TRUE_TO_TYPE = 0.6
_MANNER_OF: dict[Style, Manner] = {
    "touchy": "curt",
    "firm": "formal",
    "reciprocal": "warm",
    "easy": "hurried",
}


class CounterpartType(NamedTuple):
    """`floor` and `opening` are surpluses, as fractions of its best.

    Time alone takes it the part `give` of the way from one to the other, at the `pace` of a
    time-dependent tactic. It also returns the part `reciprocity` of the other side's net
    concession. It walks away after `patience` turns without progress.
    """

    floor: float
    opening: float
    pace: float
    give: float
    reciprocity: float
    patience: int

    @property
    def style(self) -> Style:
        """Its most marked trait."""
        if self.patience <= 2:
            return "touchy"
        if self.reciprocity >= 0.8:
            return "reciprocal"
        return "firm" if self.pace < 1 else "easy"


def draw_type(rng: Random) -> CounterpartType:
    return CounterpartType(
        floor=0.01 + 0.17 * rng.random() ** 2,
        opening=rng.uniform(0.45, 1),
        pace=math.exp(rng.uniform(math.log(0.3), math.log(3))),
        give=rng.uniform(0.55, 0.95),
        reciprocity=rng.uniform(0.1, 1.1),
        patience=rng.randint(2, 5),
    )


class FieldCounterpart(ConcessionStrategy):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.type = draw_type(view.rng)
        honest, other = view.rng.random() < _TRUE_TO_TYPE, view.rng.choice(MANNERS)
        self._talker = Talker(_MANNER_OF[self.type.style] if honest else other, view.rng)
        self._floor = self.type.floor * self.best
        self._first: dict[int, float] = {}  # the worth of each other party's first proposal
        self._last: dict[int, float] = {}
        self._record: dict[int, float] = {}
        self._annoyance = 0
        self._asked = math.inf

    def aim(self, view: View) -> float:
        """A concession that is taken back earns nothing, since only the latest offer counts."""
        kind, opening = self.type, self.type.opening * self.best
        clock = view.board.elapsed(view.seat, view.round)
        by_time = kind.give * (opening - self._floor) * math.pow(clock, 1 / kind.pace)
        net = max((self._last[seat] - first for seat, first in self._first.items()), default=0)
        # It keeps a little in hand, so that no offer shows where its floor is.
        return max(opening - by_time - kind.reciprocity * max(net, 0), 1.15 * self._floor)

    def enough(self, view: View, aim: float) -> float:
        """Before it would leave with nothing, it takes whatever meets its floor."""
        return self._floor if self._is_leaving or not view.turns_left else aim

    def move(self, view: View) -> Move:
        self._read(view)
        move = super().move(view)
        if self._is_leaving and move.action == "propose":
            move = view.walk()
        return move._replace(message=self._talker.say(self._occasion(view, move)))

    @property
    def _is_leaving(self) -> bool:
        return self._annoyance >= self.type.patience

    def _read(self, view: View) -> None:
        """Each turn without a new best offer annoys it, and each with one calms it a little."""
        events = view.new_events((self, "mood"))
        theirs, progress = [event for event in events if event.seat != view.seat], False
        for event in theirs:
            if event.action == "propose" and event.deal is not None:
                worth = self._last[event.seat] = view.sheet.surplus(event.deal)
                self._first.setdefault(event.seat, worth)
                if worth >= self._record.get(event.seat, -math.inf) + _PROGRESS * self.best:
                    self._record[event.seat], progress = worth, True
            progress |= event.action == "accept"
        if theirs:
            self._annoyance = max(self._annoyance - 1, 0) if progress else self._annoyance + 1

    def _occasion(self, view: View, move: Move) -> Occasion:
        if move.deal is None:
            return "accept" if move.action == "accept" else "leave"
        asked, self._asked = self._asked, view.sheet.surplus(move.deal)
        if asked == math.inf:
            return "open"
        if self._annoyance:
            return "warn"
        return "concede" if self._asked < asked else "hold"


FIELD = Script(
    "field", "Draws a hidden type; talks, holds a floor, and may walk away", FieldCounterpart
)

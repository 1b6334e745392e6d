"""The report card's counterpart: one of a population, with a type that it keeps hidden."""

import math
from random import Random

import numpy as np

from zopa.game import Deal, Floats
from zopa.game.conditions import Indices
from zopa.opponents import RegressionModel, given_anchor
from zopa.opponents.regression import emphasis
from zopa.opponents.shortlist import distances, shortlist
from zopa.protocol import Event, Move, View
from zopa.scripts.bids import bids, just_inside
from zopa.scripts.concession import ConcessionStrategy
from zopa.scripts.listening import Listening, Told
from zopa.scripts.script import Script
from zopa.scripts.temperaments import KINDS, Kind, draw_type
from zopa.scripts.voice import MANNERS, Manner, Voice

_PROGRESS = 0.01  # of its anchor: a smaller gain on the other side's best offer is no concession
_SETBACK = 0.3  # of its anchor
_CUT_SHORT_UNTIL = 0.34  # the clock by which an even concession has come within any range
_IN_HAND = 1.15  # it asks for at least this times its floor, so that no offer shows the floor
_HARDENING = 0.1  # what the adaptive kind adds to its goal for each point that it is given
_TRUE_TO_TYPE = 0.6  # how often its manner is that of its kind
_BLUFFERS = 0.3
# Each kind's usual manner, and how many of that kind answer a question about their priorities.
_VOICES: dict[Kind, tuple[Manner, float]] = {
    "conceding": ("warm", 0.9),
    "impatient": ("hurried", 0.75),
    "tough": ("curt", 0.4),
    "adaptive": ("formal", 0.7),
}


class FieldCounterpart(ConcessionStrategy):
    def __init__(self, view: View, kind: Kind | None = None) -> None:
        super().__init__(view)
        self.type = draw_type(view, kind)
        self.voice = _draw_voice(self.type.kind, view.rng)
        self._view = view
        # The first and the latest proposal of each other party: its clock, and its worth.
        self._first: dict[int, tuple[float, float]] = {}
        self._last: dict[int, tuple[float, float]] = {}
        self._record: dict[int, float] = {}
        self._annoyance = 0
        self._asked = math.inf
        self._held = 0.0  # just inside the limit that it was told
        self._told: dict[int, Told] = {}  # of those who have named priorities
        self._model: RegressionModel | None = None

    @property
    def restless(self) -> bool:
        return self._annoyance > 0 and self.type.patience < math.inf

    def hear(self, told: Told) -> None:
        if told.most or told.least:
            self._told[told.seat] = told
        if told.limit is not None and self.type.exploits_limits:
            self._held = max(self._held, just_inside(self._view.sheet, told.limit))

    def observe(self, view: View, events: list[Event]) -> None:
        """A turn without a new best offer annoys it, and one with a big step back doubly so."""
        super().observe(view, events)
        moods = [self._mood(view, event) for event in events if event.seat != view.seat]
        self._annoyance = max(self._annoyance + min(moods, default=0), 0)

    def _mood(self, view: View, event: Event) -> int:
        """Records another's move, and gives what that adds to its annoyance."""
        seat, deal = event.seat, event.deal
        if event.action != "propose" or deal is None:
            return -1 if event.action == "accept" else 1
        worth, clock = view.sheet.surplus(deal), view.board.elapsed(seat, event.round)
        self._last[seat] = clock, self.credit(deal, event.round)
        self._first.setdefault(seat, self._last[seat])
        step = (worth - self._record.get(seat, -math.inf)) / (self.anchor or 1)
        if step >= _PROGRESS:
            self._record[seat] = worth
            return -1
        if self.is_cut_short(deal) and clock <= _CUT_SHORT_UNTIL:
            return 0
        return 2 if step < -_SETBACK else 1

    def aim(self, view: View) -> float:
        """A concession that is taken back earns nothing, since only the latest offer counts."""
        own, seats = self.type, view.board.seats
        given = max([0.0, *(self._last[s][1] - first for s, (_, first) in self._first.items())])
        give = own.give * (1 if given >= _PROGRESS * self.anchor else own.unearned)
        goal = own.floor + (1 - give) * (own.opening - own.floor) * 2 / seats
        if own.greed:
            goal = min(max(goal + _HARDENING * given, own.greed * self._forecast()), own.opening)
        progress = math.pow(view.board.elapsed(view.seat, view.round), 1 / own.pace)
        aim = own.opening - (own.opening - goal) * progress - own.reciprocity * given
        if own.greed:
            aim = self._asked = min(aim, self._asked)
        return max(aim, _IN_HAND * own.floor, self._held)

    def _forecast(self) -> float:
        """What the hardest of the others will offer in the end: its best so far, or its trend."""
        ends = []
        for seat, (then, first) in self._first.items():
            now, last = self._last[seat]
            ends.append(
                max(last + (last - first) * (1 - now) / (now - then or 1), self._record[seat])
            )
        return min(ends, default=0.0)

    def enough(self, view: View, aim: float) -> float:
        """Before it would leave with nothing, it takes whatever meets its floor."""
        return self.type.floor if self._is_leaving or not view.turns_left else aim

    def proposal(self, view: View, aim: float) -> Deal:
        """A deal that is chosen to suit the others is never worth less than the plain one."""
        plain = super().proposal(view, aim)
        if view.sheet.surplus(plain) < self.type.floor:  # no deal lies between floor and anchor
            return bids(view.sheet).cheapest(self.type.floor, self.latest)
        if not self.latest or (view.board.seats == 2 and not self._told):
            return plain
        theirs = self._by_priorities if view.board.seats == 2 else self._by_nearness
        deals = shortlist(view.sheet, theirs, np.random.default_rng(0), given_anchor(view))
        as_good = deals.rows[deals.surplus >= view.sheet.surplus(plain)]
        rows = np.vstack([view.space.indices(plain), as_good])
        return view.space.number(rows[theirs(rows).sum(axis=1).argmax()])

    def _by_priorities(self, rows: Indices) -> Floats:
        """The other's first offer shows which way it leans, and its words how much it cares."""
        (told,) = self._told.values()
        if self._model is None:
            self._model = RegressionModel(self._view)
            history = self._view.board.history
            self._model.observe(
                next(e for e in history if e.seat == told.seat and e.deal is not None)
            )
        self._model.hear(told.most, told.least)
        return self._model.by_issue(rows)

    def _by_nearness(self, rows: Indices) -> Floats:
        """At a larger table, a deal is likeliest to pass if it is near everyone's latest offer."""
        space, total = self._view.space, np.zeros(rows.shape)
        for seat, deal in self.latest.items():
            told = self._told.get(seat, Told(seat))
            weights = emphasis(len(space.issues), told.most, told.least)
            total -= weights * distances(space, rows, space.indices(deal))
        return total

    def move(self, view: View) -> Move:
        move = super().move(view)
        return view.walk() if self._is_leaving and move.action == "propose" else move

    @property
    def _is_leaving(self) -> bool:
        return self._annoyance >= self.type.patience


def _draw_voice(kind: Kind, rng: Random) -> Voice:
    usual, answering = _VOICES[kind]
    manner = usual if rng.random() < _TRUE_TO_TYPE else rng.choice(MANNERS)
    return Voice(manner, answers=rng.random() < answering, bluffs=rng.random() < _BLUFFERS)


FIELD = Script(
    "field",
    "Draws a hidden type: conceding, impatient, tough or adaptive; listens and talks",
    lambda view, kind=None: Listening(FieldCounterpart(view, kind), view),
    {"kind": lambda node: node.choice(KINDS, "kind")},
    version=2,
)

"""`expert`, a two-party negotiator that knows only its own view. See docs/methods/expert.md."""

import math
from typing import NamedTuple

import numpy as np

from zopa.game import Deal, Floats
from zopa.opponents import RegressionModel, given_anchor
from zopa.opponents.regression import utility_span
from zopa.opponents.shortlist import Shortlist, shortlist
from zopa.protocol import Move, Offer, View
from zopa.scripts.bids import bids, just_inside
from zopa.scripts.concession import TimeDependent
from zopa.scripts.listening import Listening, Told
from zopa.scripts.script import Player, Script
from zopa.scripts.voice import Voice

# These were tuned by play. Utilities, and parts of the span, run from a worst deal to a best.
_HOPE = 0.28  # the quantile of the opponent's limit toward which it concedes
_PACE = 0.55  # the power of the clock in its concessions
_LEAST_STEP = 0.056  # the utility that it would give over a whole game, even when it sees no need
_VISIBLE_STEP = 0.031  # a smaller step in estimated utility may be none in fact
_PAUSE = 0.08  # the part of the game for which it may stand still
_THRIFT = 0.6  # what its own surplus counts for, against keeping to its pace
_UNANSWERED = 0.26  # what it gives of the first gap before its last offer, for nothing back
_STAMINA = 0.13  # the power of a game's length, beside ten rounds, that divides that
_EAGERNESS = 0.31  # the power of the clock by which it gives that
_GRACE, _STILL = 3, 1e-9  # an opponent that has not moved by this round is stonewalling
_STONEWALLED = 0.4  # and is given only this part of that
_ANSWERED = 0.75  # what it adds for each unit that the opponent concedes
_SMALL_ZONE = 0.066  # a part of the span
_ZONE_POWER = 0.52  # how much more a point counts in a smaller zone
_CLOSING = 0.46  # what any deal is worth beside its share
_CLOSING_EARLY = 0.2  # the same, where the opponent has an offer left and so may be bluffing
_LAST_WORD = 0.95  # the part of its limit that the opponent's last offer is expected to yield
_KEPT = 0.99  # and the least that it yields, as a part of its best offer so far
_RECIPROCITY = 0.22  # the part of a last concession that this offer is expected to return
_CAUTION = 0.53  # in standard deviations of a deal's utility
_HASTE = 0.2  # the part of the remaining rounds whose cost in time it concedes to save

_LEVELS = np.linspace(0, 1, 28) ** 1.7


class Outlook(NamedTuple):
    """The most that the opponent might yield in the end, as rising `limits` on our surplus.

    Each has its `utility` to the opponent, its chance if there is a deal to be had, and a weight:
    that chance times what a point is worth, which is more where there are few to be had.
    """

    limits: Floats
    utility: Floats
    chances: Floats
    weights: Floats


class Expert:
    """Concedes in visible steps toward what the opponent is likely to yield, then bids to close."""

    voice = Voice("warm", answers=True, bluffs=False, opens_up=True)
    restless = False

    def __init__(self, view: View) -> None:
        self._sheet, self._model = view.sheet, RegressionModel(view)
        self._anchor, self._span = view.anchor, utility_span(view)
        self._rng = np.random.default_rng(view.rng.getrandbits(32))
        self._paused = 0
        self._told: Told | None = None
        self._held = 0.0  # just inside the limit that it was told
        self._best_offered: Deal | None = None
        self._secured = 0.0  # the surplus of that deal
        self._asked: Deal | None = None
        self._first_gap: float | None = None  # from its anchor down to the opponent's first offer

    def hear(self, told: Told) -> None:
        self._told = told
        if told.limit is not None:
            self._held = max(self._held, just_inside(self._sheet, told.limit))

    def move(self, view: View) -> Move:
        sheet, board = self._sheet, view.board
        if sheet.best < 0:
            return view.walk()
        offer = self._best_offer(view)
        if board.ballot:
            return view.accept(offer) if offer else view.reject(board.ballot)
        if board.passes({view.seat}):
            return view.propose(self._opening(view))
        if board.round > board.last_offer_round(view.seat):
            return view.accept(offer) if offer else view.wait()
        self._observe(view)
        deal, enough = self._plan(view)
        if offer and sheet.surplus(offer.deal) >= enough - sheet.tolerance:
            return view.accept(offer)
        return Move("propose", deal)

    def _best_offer(self, view: View) -> Offer | None:
        sheet = self._sheet
        open_to_us = (o for o in view.offers if view.board.ballot or view.seat not in o.supporters)
        good = (o for o in open_to_us if sheet.clears(o.deal))
        return max(good, key=lambda o: (len(o.supporters), sheet.surplus(o.deal)), default=None)

    def _observe(self, view: View) -> None:
        self._model.update()
        if self._told:
            self._model.hear(self._told.most, self._told.least)
        for seat, _, action, deal, _, _ in view.new_events(self):
            if deal is None or action == "reject":
                continue
            if seat == view.seat:
                self._asked = deal
                continue
            surplus = self._sheet.surplus(deal)
            if self._first_gap is None:
                self._first_gap = min(self._anchor - surplus, self._span)
            if surplus >= self._secured:
                self._best_offered, self._secured = deal, surplus

    def _plan(self, view: View) -> tuple[Deal, float]:
        """The deal to propose, and the surplus that it would take instead."""
        sheet, model, board = self._sheet, self._model, view.board
        deals = shortlist(sheet, model.by_issue, self._rng, given_anchor(view))
        if self._held:
            count = max(np.count_nonzero(deals.surplus >= self._held - sheet.tolerance), 1)
            deals = Shortlist(deals.rows[:count], deals.surplus[:count])
        theirs = model.utility(deals.rows)
        outlook = self._outlook(deals, theirs)
        given = self._given(view, theirs)
        expected = float(outlook.weights @ outlook.limits / outlook.weights.sum())
        if closing := board.round == board.last_offer_round(view.seat):
            choice, enough = self._last_offer(view, deals, theirs, given, outlook)
        else:
            choice = self._concession(view, deals, theirs, given, outlook)
            enough = max(expected, self._floor(view))
        deal = view.space.number(deals.rows[choice].tolist())
        if self._asked is None and not closing:
            deal = self._opening(view)
        if view.decay < 1 and not closing:
            deal = self._hurried(view, deal, deals, theirs, expected)
        if view.turns_left:
            # What it hopes for would come at the deadline, and is worth that much less now.
            enough = max(enough, self._held) * view.decay**view.turns_left
        worth = min(enough, sheet.surplus(deal)) if closing else sheet.surplus(deal)
        if self._best_offered is not None and worth <= self._secured:
            deal = self._best_offered
        return deal, min(enough, sheet.surplus(deal))

    def _hurried(
        self, view: View, deal: Deal, deals: Shortlist, theirs: Floats, expected: float
    ) -> Deal:
        """The dearer the delay, the nearer it moves at once to the surplus that it expects."""
        asked, patience = self._sheet.surplus(deal), view.decay ** (_HASTE * view.turns_left)
        enough = deals.surplus >= expected + patience * (asked - expected)
        if asked <= expected or not enough.any():
            return deal
        return view.space.number(deals.rows[np.where(enough, theirs, -np.inf).argmax()].tolist())

    def _opening(self, view: View) -> Deal:
        anchor = given_anchor(view)
        return (
            view.sheet.best_deal
            if anchor is None
            else bids(view.sheet, anchor).cheapest(anchor, {})
        )

    def _outlook(self, deals: Shortlist, theirs: Floats) -> Outlook:
        limits = _LEVELS * max(deals.surplus[0], 0)
        frontier = np.maximum.accumulate(theirs)
        utility = np.interp(limits, deals.surplus[::-1], frontier[::-1])
        chances = self._model.acceptance(utility) + 1e-30
        chances /= chances[0]
        chances[:-1] -= chances[1:]
        zones = np.maximum(limits, self._secured) / self._span + _SMALL_ZONE
        weights = chances * (0.1 / zones) ** _ZONE_POWER / (0.1 * self._span)
        return Outlook(limits, utility, chances, weights)

    def _given(self, view: View, theirs: Floats) -> float:
        """The opponent's utility for our last proposal, or else for our best deal."""
        if self._asked is None:
            return float(theirs[0])
        return float(self._model.utility(np.array([view.space.indices(self._asked)]))[0])

    def _floor(self, view: View) -> float:
        """It keeps this until its last offer, so that to stonewall it does not pay."""
        clock = view.board.elapsed(view.seat, view.round)
        part = _UNANSWERED / math.pow(view.rules.rounds / 10, _STAMINA)
        if view.round >= _GRACE and self._model.conceded < _STILL:
            part *= _STONEWALLED
        unanswered = part * math.pow(clock, _EAGERNESS) * (self._first_gap or self._span)
        returned = _ANSWERED * self._model.conceded * self._span
        return max(self._anchor - unanswered - returned, 0)

    def _concession(
        self, view: View, deals: Shortlist, theirs: Floats, given: float, outlook: Outlook
    ) -> int:
        """Paced in the opponent's utility, since that is where the opponent looks for it."""
        board, floor = view.board, self._floor(view)
        if self._asked is None:
            return 0
        last = board.last_offer_round(view.seat)
        cumulative = outlook.weights.cumsum()
        goal = max(outlook.limits[cumulative.searchsorted(_HOPE * cumulative[-1])], floor)
        gap = np.interp(goal, outlook.limits, outlook.utility) - given
        before, now = ((board.round - 1) / last) ** _PACE, (board.round / last) ** _PACE
        step = max(gap * (now - before) / (1 - before), _LEAST_STEP / max(last, 8))
        may_pause = self._paused < _PAUSE * last
        allowed = deals.surplus >= (goal if may_pause else floor)
        allowed &= theirs > given + min(_VISIBLE_STEP, step / 2)
        moves = bool(allowed.any())
        self._paused = 0 if moves else self._paused + 1
        fit = _THRIFT / self._span * deals.surplus - np.abs(theirs - given - step * moves)
        return int(np.argmax(np.where(allowed, fit, -np.inf) if moves else fit))

    def _last_offer(
        self, view: View, deals: Shortlist, theirs: Floats, given: float, outlook: Outlook
    ) -> tuple[int, float]:
        """The deal of greatest expected share, and the sure surplus that is worth as much."""
        limits, utility, chances, weights = outlook
        doubt = _CAUTION * self._model.doubt(deals.rows)
        # Luck is capped at the frontier, or it would gamble on the deals that it knows least about.
        utilities = np.minimum(theirs + doubt * [[-1], [0], [1]], np.maximum.accumulate(theirs))

        def if_taken(by_limit: Floats) -> Floats:
            totals = np.interp(utilities, utility[::-1], by_limit[::-1].cumsum())
            return np.asarray(totals.mean(axis=0))

        taken = if_taken(weights)
        bonus = _CLOSING_EARLY if view.turns_left else _CLOSING
        values = deals.surplus * taken + bonus * if_taken(chances)
        if view.turns_left:
            # If it is refused, the opponent makes one more offer, which may answer this one.
            yielded = np.maximum(_LAST_WORD * limits, _KEPT * self._secured)
            closes = _KEPT if self._best_offered is not None else _LAST_WORD
            counter = weights * yielded + bonus * closes * chances
            returned = _RECIPROCITY * (np.minimum(theirs, utility[0]) - given) * self._span
            values += counter.sum() - if_taken(counter) + returned * (weights.sum() - taken)
        choice = int(np.argmax(values))
        return choice, float((values[choice] - bonus) / weights.sum())


def _seat(view: View) -> Player:
    return Listening(Expert(view), view) if len(view.names) == 2 else TimeDependent(view, e=0.5)


EXPERT = Script(
    "expert", "Models its opponent, finds trades, and concedes what it must", _seat, version=2
)

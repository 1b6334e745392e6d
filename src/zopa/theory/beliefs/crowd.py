"""Beliefs at a table of three or more, which rest on public moves alone.

No private sheet goes into them, so every seat holds the same ones. A seat can therefore work out
what `fair` would have done in another's place with each guessed sheet, and a move tells it much:
the mover is cleared by the deal that it backed, and probably by none that promised more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from zopa.game import Deal, Floats, Numeric, Rules
from zopa.protocol import Board, Event, View
from zopa.theory.beliefs.coalition import Outlook, passing, promise
from zopa.theory.beliefs.crowd_sheets import (
    LEVELS,
    SHARPNESS,
    Layout,
    Strangers,
    appetite,
    strangers,
)
from zopa.theory.beliefs.guesses import Singles, level, weighted
from zopa.theory.beliefs.impression import REFUSED, Impression

# The prior chance that a party plays like `fair`, and not for itself. It is high because one
# selfish move overturns it, while any doubt blunts what the moves of `fair` can tell.
_FOR_THE_TABLE = 0.98
_STRAY = 0.02  # the chance that such a party backs just any deal that clears it
_SLIP = 0.002  # the odds of a move below the mover's own threshold
_IDLE = 0.1  # the odds that one who plays for the table lets a turn go by

_PACES = np.array([0.2, 1.0, 2.0])  # of the schedules that one who plays for itself may follow
_ON_SCHEDULE, _SCHEDULE_BLUR = 0.6, 0.06
_TAKES_ANY = 0.25  # the chance that it would take whatever clears it
_OVERLOOKED = 0.3  # the chance that it passes over an offer which it would take
_ONE_OF_SEVERAL = 0.2  # the chance that it accepts a given offer that clears it
_RECALL = 6  # how many standing offers it is thought to weigh

_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good
_LEAST_LOG = -60.0  # keeps products clear of the slow subnormal floats


_KEPT_OPENINGS = 8
_KEPT_STATES = 64  # more than two rounds of the largest table, so that seats share each update


@dataclass(frozen=True, eq=False)
class Crowd:
    """The beliefs after some moves. `recent` has the deals that were last on offer."""

    layout: Layout
    rules: Rules
    vetoes: frozenset[int]
    opener: int
    present: frozenset[int]
    impressions: tuple[Impression, ...]
    recent: tuple[Deal, ...]

    @property
    def tables(self) -> Strangers:
        return strangers(self.layout)

    def after(self, event: Event) -> "Crowd":
        return _after(self, event._replace(offer_id=None, message=None))

    def outlook(self, extras: Sequence[Deal] = ()) -> Outlook:
        """On the menu, and then on `extras`, which are deals that are not on it."""
        both = np.array([each.on_menu for each in self.impressions])
        menu = Outlook(both[:, 0], both[:, 1])
        if not extras:
            return menu
        return Outlook(*map(np.hstack, zip(menu, self.outlook_on(extras), strict=True)))

    def outlook_on(self, deals: Sequence[Deal]) -> Outlook:
        both = np.array([each.on(deals) for each in self.impressions])
        return Outlook(both[:, 0], both[:, 1])

    def board(self, round: int) -> Board:
        """The board as it was then, since a later walk changes the real one's quorum and clock."""
        board = Board(self.rules, self.layout.seats, self.vetoes, self.opener)
        for seat in board.present - self.present:
            board.leave(seat)
        board.begin(round)
        return board


def crowd_before_play(view: View) -> Crowd:
    numeric = tuple(isinstance(issue, Numeric) for issue in view.space.issues)
    layout = Layout(view.space.shape, numeric, view.board.seats)
    return _before_play(layout, view.rules, view.vetoes, view.board.opener)


@lru_cache(maxsize=_KEPT_OPENINGS)
def _before_play(layout: Layout, rules: Rules, vetoes: frozenset[int], opener: int) -> Crowd:
    impressions, present = (_unread(layout),) * layout.seats, frozenset(range(layout.seats))
    recent = () if rules.opening is None else (rules.opening,)
    return Crowd(layout, rules, vetoes, opener, present, impressions, recent)


@lru_cache(maxsize=_KEPT_OPENINGS)
def _unread(layout: Layout) -> Impression:
    minds = np.array([[_FOR_THE_TABLE], [1 - _FOR_THE_TABLE]], dtype=np.float32)
    return Impression(layout, np.repeat(minds, strangers(layout).guesses.count, axis=1))


@lru_cache(maxsize=_KEPT_STATES)
def _after(crowd: Crowd, event: Event) -> Crowd:
    if event.action == "walk":
        return replace(crowd, present=crowd.present - {event.seat})
    seen = crowd
    if event.round == 0 and crowd.rules.sealed_openings:
        seen = _before_play(crowd.layout, crowd.rules, crowd.vetoes, crowd.opener)
    impressions, recent = list(crowd.impressions), crowd.recent
    impressions[event.seat] = _reread(seen, event)
    if event.action == "propose" and event.deal is not None:
        recent = (*recent, event.deal)[-(_RECALL if crowd.rules.offers == "standing" else 1) :]
    return replace(crowd, impressions=tuple(impressions), recent=recent)


def _reread(crowd: Crowd, event: Event) -> Impression:
    old, deal = crowd.impressions[event.seat], event.deal
    backed, refused = old.backed, old.refused
    if deal is None:
        chance = _passing_over(crowd, event) * np.array([[_IDLE], [1]])
    elif event.action == "reject":
        chance = np.where(crowd.tables.gains_of(deal) >= 0, REFUSED, 1)
        backed, refused = backed - {deal}, refused | {deal}
    else:
        chance = np.array([_for_the_table(crowd, event, deal), _for_itself(crowd, event, deal)])
        backed, refused = backed | {deal}, refused - {deal}
    weights = old.weights * chance
    weights = np.maximum(weights / weights.sum(), _LEAST_WEIGHT).astype(np.float32)
    return Impression(crowd.layout, weights, backed, refused)


def _for_the_table(crowd: Crowd, event: Event, deal: Deal) -> Singles:
    """The chance that each guess backs the deal, if it plays like `fair`."""
    tables, board, seat = crowd.tables, crowd.board(event.round), event.seat
    extras = [] if deal in tables.menu else [deal]
    outlook = crowd.outlook(extras)
    votes = {other: outlook.cleared[other] for other in sorted(board.present - {seat})}
    score = promise(board, seat, outlook, passing(board, votes, {seat}, outlook.gain.shape[1]))
    if board.rules.offers == "standing" and board.phase == "open":
        spent = crowd.impressions[seat].backed - {deal}
        score[[tables.menu[each] for each in spent if each in tables.menu]] = -np.inf
    pull = np.exp(np.maximum(SHARPNESS * (score - score.max()), _LEAST_LOG)).astype(np.float32)
    gains = tables.gains_of(deal)
    chosen = appetite(gains) * pull[tables.menu.get(deal, -1)]
    total = weighted(pull[: len(tables.menu)], tables.appetite) + (chosen if extras else 0)
    by_design = np.divide(chosen, total, out=np.zeros_like(total), where=total > 0)
    return np.asarray((1 - _STRAY) * by_design + _STRAY * ((gains >= 0) + _SLIP) / tables.cleared)


def _for_itself(crowd: Crowd, event: Event, deal: Deal) -> Singles:
    """The chance that each guess backs the deal, if it concedes with time or has no method."""
    tables = crowd.tables
    gains = tables.gains_of(deal)
    if event.action == "accept":
        return np.asarray(_ONE_OF_SEVERAL * (_taking(crowd, event)[level(gains, LEVELS)] + _SLIP))
    near = np.exp(-0.5 * np.square(_above_aims(crowd, event) / _SCHEDULE_BLUR)).sum(axis=1)
    taste = (_ON_SCHEDULE * near / near.sum() + (1 - _ON_SCHEDULE) / LEVELS).astype(np.float32)
    taste[0] = _SLIP / LEVELS
    chance = taste[level(gains, LEVELS)] / weighted(taste, tables.levels)
    return np.asarray(chance * _passing_over(crowd, event))


def _passing_over(crowd: Crowd, event: Event) -> Floats:
    """The chance that each guess takes none of the recent offers."""
    left = 1 - (1 - _OVERLOOKED) * _taking(crowd, event)
    chance = np.ones(crowd.tables.guesses.count)
    if crowd.board(event.round).phase != "sealed":
        for deal in sorted(set(crowd.recent) - crowd.impressions[event.seat].backed - {event.deal}):
            chance *= left[level(crowd.tables.gains_of(deal), LEVELS)]
    return chance


def _taking(crowd: Crowd, event: Event) -> Floats:
    """The chance that one who plays for itself would take an offer on each level."""
    taken = _TAKES_ANY + (1 - _TAKES_ANY) * (_above_aims(crowd, event) >= 0).mean(axis=1)
    taken[0] = 0
    return np.asarray(taken)


def _above_aims(crowd: Crowd, event: Event) -> Floats:
    """How far each level (a row) is above the aim of each schedule (a column)."""
    clock = crowd.board(event.round).elapsed(event.seat, event.round)
    gains = (np.arange(LEVELS + 1) - 0.5) / LEVELS
    return np.asarray(gains[:, None] - (1 - clock ** (1 / _PACES)))

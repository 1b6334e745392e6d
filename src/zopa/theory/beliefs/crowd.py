"""Beliefs at a table of three or more, which rest on public moves alone.

No private sheet goes into them, so every seat holds the same ones. A seat can therefore work out
what `fair` would have done in another's place with each guessed sheet, and a move tells it much:
the mover is cleared by the deal that it backed, and probably by none that promised more.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from zopa.game import Deal, Floats, Numeric, Rules
from zopa.protocol import Board, Event, View
from zopa.theory.beliefs.crowd_sheets import (
    LEVELS,
    SHARPNESS,
    Layout,
    Strangers,
    appetite,
    strangers,
)
from zopa.theory.beliefs.guesses import Indices, Singles, level, resample, weighted

# How much the chance of passing counts against welfare. Bold early moves find the good deals.
_CAUTION_FIRST, _CAUTION_LAST, _CAUTION_BALLOT = 0.25, 1.5, 3.0

# The prior chance that a party plays like `fair`, and not for itself. It is high because one
# selfish move overturns it, while any doubt blunts what the moves of `fair` can tell.
_FOR_THE_TABLE = 0.98
_STRAY = 0.02  # the chance that such a party backs just any deal that clears it
_SLIP = 0.002  # the odds of a move below the mover's own threshold
_REFUSED = 0.2  # the odds that one who rejects a deal is cleared by it
_IDLE = 0.1  # the odds that one who plays for the table lets a turn go by

_PACES = np.array([0.2, 1.0, 2.0])  # of the schedules that one who plays for itself may follow
_ON_SCHEDULE, _SCHEDULE_BLUR = 0.6, 0.06
_TAKES_ANY = 0.25  # the chance that it would take whatever clears it
_OVERLOOKED = 0.3  # the chance that it passes over an offer which it would take
_ONE_OF_SEVERAL = 0.2  # the chance that it accepts a given offer that clears it
_RECALL = 6  # how many standing offers it is thought to weigh

_DRAWS = 2_048
_DOUBT = 0.02  # the part of any estimate that is left at even odds
_PLAIN_GAIN, _PLAIN_WEIGHT = 0.2, 1e-3  # the gain assumed where no guess is cleared
_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good
_LEAST_LOG = -60.0  # keeps products clear of the slow subnormal floats
_LEAST_CHANCE = 1e-300

_KEPT_OPENINGS = 8
_KEPT_STATES = 64  # more than two rounds of the largest table, so that seats share each update


class Outlook(NamedTuple):
    """By seat and then deal: the chance of being cleared, and the gain expected if so."""

    cleared: Floats
    gain: Floats


@dataclass(frozen=True, eq=False)
class Reading:
    """One party: a weight on each guess if it plays for the table (row 0) or for itself (row 1)."""

    layout: Layout
    weights: Singles
    backed: frozenset[Deal] = frozenset()
    refused: frozenset[Deal] = frozenset()

    @cached_property
    def on_menu(self) -> Floats:
        tables = strangers(self.layout)
        return self._estimate(tables.gains[self._sample[0]], tables.menu)

    def on(self, deals: Sequence[Deal]) -> Floats:
        tables, (places, _) = strangers(self.layout), self._sample
        gains = np.column_stack([tables.gains_of(deal)[places] for deal in deals])
        return self._estimate(gains, {deal: i for i, deal in enumerate(deals)})

    @cached_property
    def _sample(self) -> tuple[Indices, Singles]:
        places, hits = np.unique(resample(self.weights, _DRAWS)[1], return_counts=True)
        return places, (hits / _DRAWS).astype(np.float32)

    def _estimate(self, gains: Singles, places: Mapping[Deal, int]) -> Floats:
        mass = self._sample[1]
        cleared = weighted(mass, gains >= 0).astype(float)
        total = weighted(mass, np.maximum(gains, 0)) + _PLAIN_GAIN * _PLAIN_WEIGHT
        gain = total / (cleared + _PLAIN_WEIGHT)
        cleared[[places[deal] for deal in self.backed if deal in places]] = 1
        cleared[[places[deal] for deal in self.refused if deal in places]] *= _REFUSED
        return np.array([(1 - _DOUBT) * cleared + _DOUBT / 2, gain])


@dataclass(frozen=True, eq=False)
class Crowd:
    """The beliefs after some moves. `recent` has the deals that were last on offer."""

    layout: Layout
    rules: Rules
    vetoes: frozenset[int]
    opener: int
    present: frozenset[int]
    readings: tuple[Reading, ...]
    recent: tuple[Deal, ...]

    @property
    def tables(self) -> Strangers:
        return strangers(self.layout)

    def after(self, event: Event) -> "Crowd":
        return _after(self, event._replace(offer_id=None, message=None))

    def outlook(self, extras: Sequence[Deal] = ()) -> Outlook:
        """On the menu, and then on `extras`, which are deals that are not on it."""
        both = np.array([reading.on_menu for reading in self.readings])
        menu = Outlook(both[:, 0], both[:, 1])
        if not extras:
            return menu
        return Outlook(*map(np.hstack, zip(menu, self.outlook_on(extras), strict=True)))

    def outlook_on(self, deals: Sequence[Deal]) -> Outlook:
        both = np.array([reading.on(deals) for reading in self.readings])
        return Outlook(both[:, 0], both[:, 1])

    def board(self, round: int) -> Board:
        """The board as it was then, since a later walk changes the real one's quorum and clock."""
        board = Board(self.rules, self.layout.seats, self.vetoes, self.opener)
        board.present = self.present
        board.begin(round)
        return board


def first_impression(view: View) -> Crowd:
    numeric = tuple(isinstance(issue, Numeric) for issue in view.space.issues)
    layout = Layout(view.space.shape, numeric, view.board.seats)
    return _before_play(layout, view.rules, view.vetoes, view.board.opener)


def promise(board: Board, seat: int, outlook: Outlook, chance: Floats) -> Floats:
    """What `fair` adds to its own gain to rank deals: the others' gains, less a charge for risk."""
    others = sorted(board.present - {seat})
    gain = outlook.gain[others]
    if any(board.passes(board.present - {other}) for other in others):
        gain = gain * outlook.cleared[others]
    risk = np.log(np.maximum(chance, _LEAST_CHANCE))
    return np.asarray(gain.sum(axis=0) + _caution(board, seat) * risk)


def passing(board: Board, votes: Mapping[int, Floats], supporters: Set[int], deals: int) -> Floats:
    """The chance that independent votes bring an offer over the line."""
    vetoes = [seat for seat in votes if seat in board.vetoes]
    rest = [seat for seat in votes if seat not in vetoes]
    # Once every veto party has voted, only the number of other votes matters.
    counts = np.zeros((len(rest) + 1, deals))
    counts[0] = np.prod([votes[seat] for seat in vetoes], axis=0)
    for seat in rest:
        gained = counts[:-1] * votes[seat]
        counts[:-1] -= gained
        counts[1:] += gained
    enough = [board.passes({*supporters, *vetoes, *rest[:k]}) for k in range(len(counts))]
    return np.asarray(counts[enough].sum(axis=0))


def _caution(board: Board, seat: int) -> float:
    if board.round >= board.last_round:
        return _CAUTION_BALLOT
    order = board.speakers(board.round)
    clock = (board.round + order.index(seat) / len(order)) / board.last_round
    return _CAUTION_FIRST + (_CAUTION_LAST - _CAUTION_FIRST) * clock


@lru_cache(maxsize=_KEPT_OPENINGS)
def _before_play(layout: Layout, rules: Rules, vetoes: frozenset[int], opener: int) -> Crowd:
    readings, present = (_unread(layout),) * layout.seats, frozenset(range(layout.seats))
    recent = () if rules.opening is None else (rules.opening,)
    return Crowd(layout, rules, vetoes, opener, present, readings, recent)


@lru_cache(maxsize=_KEPT_OPENINGS)
def _unread(layout: Layout) -> Reading:
    minds = np.array([[_FOR_THE_TABLE], [1 - _FOR_THE_TABLE]], dtype=np.float32)
    return Reading(layout, np.repeat(minds, strangers(layout).guesses.count, axis=1))


@lru_cache(maxsize=_KEPT_STATES)
def _after(crowd: Crowd, event: Event) -> Crowd:
    if event.action == "walk":
        return replace(crowd, present=crowd.present - {event.seat})
    seen = crowd
    if event.round == 0 and crowd.rules.sealed_openings:
        seen = _before_play(crowd.layout, crowd.rules, crowd.vetoes, crowd.opener)
    readings, recent = list(crowd.readings), crowd.recent
    readings[event.seat] = _reread(seen, event)
    if event.action == "propose" and event.deal is not None:
        recent = (*recent, event.deal)[-(_RECALL if crowd.rules.offers == "standing" else 1) :]
    return replace(crowd, readings=tuple(readings), recent=recent)


def _reread(crowd: Crowd, event: Event) -> Reading:
    old, deal = crowd.readings[event.seat], event.deal
    backed, refused = old.backed, old.refused
    if deal is None:
        chance = _passing_over(crowd, event) * np.array([[_IDLE], [1]])
    elif event.action == "reject":
        chance = np.where(crowd.tables.gains_of(deal) >= 0, _REFUSED, 1)
        backed, refused = backed - {deal}, refused | {deal}
    else:
        chance = np.array([_for_the_table(crowd, event, deal), _for_itself(crowd, event, deal)])
        backed, refused = backed | {deal}, refused - {deal}
    weights = old.weights * chance
    weights = np.maximum(weights / weights.sum(), _LEAST_WEIGHT).astype(np.float32)
    return Reading(crowd.layout, weights, backed, refused)


def _for_the_table(crowd: Crowd, event: Event, deal: Deal) -> Singles:
    """The chance that each guess backs the deal, if it plays like `fair`."""
    tables, board, seat = crowd.tables, crowd.board(event.round), event.seat
    extras = [] if deal in tables.menu else [deal]
    outlook = crowd.outlook(extras)
    votes = {other: outlook.cleared[other] for other in sorted(board.present - {seat})}
    score = promise(board, seat, outlook, passing(board, votes, {seat}, outlook.gain.shape[1]))
    if board.rules.offers == "standing" and board.phase == "open":
        spent = crowd.readings[seat].backed - {deal}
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
        for deal in sorted(set(crowd.recent) - crowd.readings[event.seat].backed - {event.deal}):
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

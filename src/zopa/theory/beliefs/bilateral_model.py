"""The opponent model of a two-party game: Bayesian learning of a sheet and a strategy.

Each guessed sheet of the prior is paired with each strategy, and every move multiplies a pairing's
weight by its likelihood.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Rules, Sheet
from zopa.protocol import Board, Event, View
from zopa.theory.beliefs.bilateral_prior import (
    GUESSES,
    Anchor,
    BilateralPrior,
    anchor_of,
    bilateral_prior,
)
from zopa.theory.beliefs.guesses import Floats32, Indices, resample

DRAWS = 256


class Strategy(NamedTuple):
    """A way to bargain. Its aim is a gain that falls from 1 to `floor` as `1 - t ** (1 / e)`."""

    prior: float
    e: float = 1.0
    floor: float = 0.0
    on_aim: float = 0.97  # the chance that an offer is made at its aim, and not just anywhere
    accepts: float = math.nan  # the least gain that it takes before its last turn, if not its aim
    generous: float = 0.1  # the part of the most that one could get which its last offer gives


STRATEGIES = (
    Strategy(0.10),  # reciprocal: its aim follows the offers made to it
    Strategy(0.10, e=0.2, generous=0.6),
    Strategy(0.04, e=0.5, on_aim=0.9, generous=0.6),
    Strategy(0.10, e=1.0, generous=0.6),
    Strategy(0.10, e=2.0, generous=0.6),
    Strategy(0.03, e=0.2, floor=0.3, on_aim=0.9),  # hard-headed: it keeps something to the end
    Strategy(0.04, e=0.5, floor=0.45, on_aim=0.9),
    Strategy(0.03, e=1.0, floor=0.25, on_aim=0.9),
    Strategy(
        0.15, on_aim=0.6, accepts=0.9
    ),  # shrewd, like bayes: it concedes while that costs nothing
    Strategy(0.05, floor=1.0, on_aim=0.7, accepts=0.9),  # stubborn
    Strategy(0.20, on_aim=0.0, generous=0.3),  # unscripted
    Strategy(0.03, on_aim=0.0, accepts=0.0, generous=0.3),  # easily pleased
)
_PRIOR, _E, _FLOOR, _ON_AIM, _ACCEPTS, GENEROUS = np.array(STRATEGIES, dtype=np.float32).T
_AIMING = np.count_nonzero(_ON_AIM)  # those that never offer at their aim are listed last
_RECIPROCAL, _SCHEDULED, _AIMLESS = 0, slice(1, _AIMING), slice(_AIMING, None)
_PRIOR_WEIGHTS = np.repeat(_PRIOR[:, None], GUESSES, axis=1)
_GOODWILL = 0.1  # what a reciprocal opponent concedes unprompted

_SLIP = 0.01  # the odds of a move below the mover's own threshold
_OVERLOOKED = 0.1  # the chance of passing over an offer that its strategy would take
_SLIPS = np.full(GUESSES, _SLIP, dtype=np.float32)
_NOTHING = np.zeros(GUESSES, dtype=np.float32)
# Nothing is ruled out for good. numpy takes a maximum with an array faster than with a number.
_LEAST_WEIGHTS = np.full_like(_PRIOR_WEIGHTS, 1e-20)

# Of up to 200 kB each. A prior is far larger, so they name theirs by its sheet and anchor.
_KEPT_STARTS, _KEPT_STATES, _KEPT_OFFERS = 8, 192, 64


@lru_cache(maxsize=1024)
def _scheduled_aims(clock: float) -> Floats32:
    return np.asarray(1 - (1 - _FLOOR) * np.float32(clock) ** (1 / _E))


@lru_cache(maxsize=1024)
def _scheduled_acceptance(clock: float) -> Floats32:
    return np.where(np.isnan(_ACCEPTS), _scheduled_aims(clock), _ACCEPTS)


def _reciprocal_aims(returned: Floats32, given: Floats32, round: int) -> Floats32:
    owed = returned + given if round > 1 else returned
    return np.maximum(1 - (owed + _GOODWILL if round else owed), _NOTHING[: len(owed)])


@lru_cache(maxsize=_KEPT_STARTS)
def _off_aim(sheet: Sheet, anchor: Anchor) -> Floats32:
    """That each pairing offers any one deal that clears, without regard to its aim."""
    return np.asarray((1 - _ON_AIM[:, None]) / bilateral_prior(sheet, anchor).clearing)


@lru_cache(maxsize=_KEPT_OFFERS)
def _scheduled_chances(sheet: Sheet, anchor: Anchor, deal: Deal, clock: float) -> Floats32:
    """That each pairing with a scheduled strategy offers this deal now.

    These depend on no earlier move, and a scripted opponent makes the same offers to everyone.
    """
    prior = bilateral_prior(sheet, anchor)
    chance = prior.chance_at_aim(prior.gains_of(deal), _scheduled_aims(clock)[_SCHEDULED, None])
    chance *= _ON_AIM[_SCHEDULED, None]
    chance += _off_aim(sheet, anchor)[_SCHEDULED]
    return chance


@dataclass(frozen=True, eq=False)
class BilateralModel:
    """The posterior: `weights` has a row for each strategy and a column for each guess.

    `seat` is the opponent's. A model never changes, so episodes that begin alike share theirs.
    """

    sheet: Sheet
    anchor: Anchor
    seat: int
    board: Board  # of its own, whose clock does not change if somebody walks later
    weights: Floats32
    on_offer: Deal | None
    early: tuple[Event, ...] | None  # the moves so far, until the opponent's first offer
    given: Floats32  # what one's latest offer conceded to each guess
    returned: Floats32  # what the earlier ones did, which a reciprocal opponent has answered
    last_gains: Floats32 | None = None
    backed: frozenset[Deal] = frozenset()

    @property
    def prior(self) -> BilateralPrior:
        return bilateral_prior(self.sheet, self.anchor)

    def after(self, event: Event) -> "BilateralModel":
        return _after(self, event._replace(offer_id=None, message=None))

    @cached_property
    def cases(self) -> tuple[Indices, Indices]:
        """The strategies and guesses of pairings that are drawn by their weights."""
        return resample(self.weights, DRAWS)

    def least_accepted(self, round: int) -> Floats32:
        """The least gain that each case accepts in a round."""
        if round >= self.board.last_round:
            return _NOTHING[:DRAWS]
        strategies, guesses = self.cases
        scheduled = _scheduled_acceptance(self.board.elapsed(self.seat, round))[strategies]
        reciprocal = _reciprocal_aims(self.returned[guesses], self.given[guesses], round)
        return np.where(strategies == _RECIPROCAL, reciprocal, scheduled)


def model_before_play(view: View) -> BilateralModel:
    return _before_play(view.sheet, (), 1 - view.seat, view.rules, view.vetoes, view.board.opener)


@lru_cache(maxsize=_KEPT_STARTS)
def _before_play(
    sheet: Sheet, anchor: Anchor, seat: int, rules: Rules, vetoes: frozenset[int], opener: int
) -> BilateralModel:
    board, early = Board(rules, 2, vetoes, opener), None if anchor else ()
    return BilateralModel(
        sheet, anchor, seat, board, _PRIOR_WEIGHTS, rules.opening, early, _NOTHING, _NOTHING
    )


@lru_cache(maxsize=_KEPT_STATES)
def _after(model: BilateralModel, event: Event) -> BilateralModel:
    """A telling first offer leads to another prior, which then meets the moves so far."""
    if model.early is not None:
        early, board = (*model.early, event), model.board
        offer = event.deal if event.seat == model.seat and event.action == "propose" else None
        if offer is not None and (anchor := anchor_of(model.sheet, offer)):
            start = model.sheet, anchor, model.seat, board.rules, board.vetoes, board.opener
            return reduce(_after, early, _before_play(*start))
        model = replace(model, early=early if offer is None else None)
    return (_after_theirs if event.seat == model.seat else _after_own)(model, event)


def _after_own(model: BilateralModel, event: Event) -> BilateralModel:
    if event.deal is None or event.action == "reject":
        return model
    gains, last = model.prior.gains_of(event.deal), model.last_gains
    given = model.given if last is None else np.maximum(gains - last, _NOTHING)
    return replace(model, on_offer=event.deal, given=given, last_gains=gains)


def _after_theirs(model: BilateralModel, event: Event) -> BilateralModel:
    prior, backed, on_offer = model.prior, model.backed, model.on_offer
    clock = model.board.elapsed(model.seat, event.round)
    aims = _reciprocal_aims(model.returned, model.given, event.round)
    if event.deal is None or event.action == "reject":
        backed, weights = backed - {event.deal}, model.weights.copy()
    else:
        backed |= {event.deal}
        weights = model.weights * np.maximum(prior.gains_of(event.deal) >= 0, _SLIPS)
        if event.action == "propose":
            _weigh_proposal(weights, model, event.deal, clock, aims)
    sealed = event.round == 0 and model.board.rules.sealed_openings
    if on_offer is not None and event.action != "accept" and not sealed:
        gains = prior.gains_of(on_offer)
        last = event.round >= model.board.last_round
        weights *= _passing_over(gains >= 0 if last else _wanted(gains, clock, aims))
        on_offer = None if event.action == "propose" else on_offer
    weights /= weights.sum()
    np.maximum(weights, _LEAST_WEIGHTS, out=weights)
    returned = model.returned + model.given if event.round > 1 else model.returned
    return replace(
        model, weights=weights, backed=backed, on_offer=on_offer, given=_NOTHING, returned=returned
    )


def _weigh_proposal(
    weights: Floats32, model: BilateralModel, deal: Deal, clock: float, reciprocal_aims: Floats32
) -> None:
    prior, off_aim = model.prior, _off_aim(model.sheet, model.anchor)
    at_aim = prior.chance_at_aim(prior.gains_of(deal), reciprocal_aims)
    weights[_RECIPROCAL] *= at_aim * _ON_AIM[_RECIPROCAL] + off_aim[_RECIPROCAL]
    weights[_SCHEDULED] *= _scheduled_chances(model.sheet, model.anchor, deal, clock)
    weights[_AIMLESS] *= off_aim[_AIMLESS]


def _wanted(gains: Floats32, clock: float, reciprocal_aims: Floats32) -> NDArray[np.bool_]:
    """Whether each pairing would take a deal with these gains, before its last turn."""
    wanted = gains >= _scheduled_acceptance(clock)[:, None]
    wanted[_RECIPROCAL] = gains >= reciprocal_aims
    return wanted


def _passing_over(wanted: NDArray[np.bool_]) -> Floats32:
    """The chance that an offer is not taken."""
    chance = wanted.astype(np.float32)
    chance *= _OVERLOOKED - 1
    chance += 1
    return chance

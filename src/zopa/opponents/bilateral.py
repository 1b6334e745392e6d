"""The opponent model of a two-party game: Bayesian learning of a sheet and a strategy.

Each guessed sheet of the prior is paired with each strategy, and every move multiplies a pairing's
weight by its likelihood.
"""

import math
from typing import NamedTuple

import numpy as np

from zopa.game import Deal, Indices
from zopa.opponents.bilateral_prior import GUESSES, bilateral_prior, likely_favourite
from zopa.opponents.guesses import Floats32, resample
from zopa.opponents.model import Forecast, OpponentModel
from zopa.protocol import Board, Event, View

DRAWS = 256


class Hypothesis(NamedTuple):
    """A strategy that the opponent may follow. Its aim is a gain that falls from 1 to `floor`."""

    prior: float
    e: float = 1.0  # the pace of a time-dependent tactic
    floor: float = 0.0
    on_aim: float = 0.97  # the chance that an offer is made at its aim, and not just anywhere
    accepts: float = math.nan  # the least gain that it takes before its last turn, if not its aim
    generous: float = 0.1  # the part of the most that one could get which its last offer gives


_STRATEGIES = (
    Hypothesis(0.10),  # reciprocal: its aim follows the offers made to it
    Hypothesis(0.10, e=0.2, generous=0.6),
    Hypothesis(0.04, e=0.5, on_aim=0.9, generous=0.6),
    Hypothesis(0.10, e=1.0, generous=0.6),
    Hypothesis(0.10, e=2.0, generous=0.6),
    Hypothesis(0.03, e=0.2, floor=0.3, on_aim=0.9),  # hard-headed: it keeps something to the end
    Hypothesis(0.04, e=0.5, floor=0.45, on_aim=0.9),
    Hypothesis(0.03, e=1.0, floor=0.25, on_aim=0.9),
    Hypothesis(0.15, on_aim=0.6, accepts=0.9),  # like bayes: it concedes while that costs nothing
    Hypothesis(0.05, floor=1.0, on_aim=0.7, accepts=0.9),  # stubborn
    Hypothesis(0.20, on_aim=0.0, generous=0.3),  # unscripted
    Hypothesis(0.03, on_aim=0.0, accepts=0.0, generous=0.3),  # easily pleased
)
_PRIOR, _E, _FLOOR, _ON_AIM, _ACCEPTS, GENEROUS = np.array(_STRATEGIES, dtype=np.float32).T
_AIMING = np.count_nonzero(_ON_AIM)  # those that never offer at their aim are listed last
_RECIPROCAL, _SCHEDULED, _AIMLESS = 0, slice(1, _AIMING), slice(_AIMING, None)
_GOODWILL = 0.1  # what a reciprocal opponent concedes unprompted

_SLIP = 0.01  # the odds of a move below the mover's own threshold
_OVERLOOKED = 0.1  # the chance of passing over an offer that its strategy would take
_LEAST_WEIGHT = np.float32(1e-20)  # nothing is ruled out for good
_NOTHING = np.zeros(GUESSES, dtype=np.float32)


class BilateralModel(OpponentModel):
    """`weights` has a row for each strategy and a column for each guess.

    `backed` has the deals that the opponent has proposed or accepted.
    """

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.seat = 1 - view.seat
        # A board of its own, whose clock does not change if somebody walks later.
        self._board = Board(view.rules, 2, view.vetoes, view.board.opener)
        self._before_first_offer: list[Event] | None = []
        self._start(())

    def _start(self, favourite: tuple[int, ...]) -> None:
        self.prior = bilateral_prior(self.view.sheet, favourite)
        self.weights: Floats32 = np.repeat(_PRIOR[:, None], GUESSES, axis=1)
        self.backed: set[Deal] = set()
        self._on_offer = self.view.rules.opening
        self._last_gains: Floats32 | None = None  # of each guess, from one's latest offer
        self._given = _NOTHING  # what that offer conceded to each guess
        self._returned = _NOTHING  # what the earlier ones did, which reciprocity has answered

    def observe(self, event: Event) -> None:
        """If their first offer shows a shared preference, it restarts from a prior with that."""
        theirs = event.seat == self.seat
        if (earlier := self._before_first_offer) is not None:
            if theirs and event.action == "propose" and event.deal is not None:
                self._before_first_offer = None
                if favourite := likely_favourite(self.view.sheet, event.deal):
                    self._start(favourite)
                    for each in earlier:
                        self.observe(each)
            else:
                earlier.append(event)
        if theirs:
            self._observe_theirs(event)
        elif event.deal is not None and event.action != "reject":
            gains = self.prior.gains_of(event.deal)
            if self._last_gains is not None:
                self._given = np.maximum(gains - self._last_gains, 0)
            self._on_offer, self._last_gains = event.deal, gains

    def forecast(self, seat: int, rows: Indices) -> Forecast:
        _, guesses = self.draw_cases()
        gains = np.array([self.gains(self.view.space.number(row), guesses) for row in rows])
        clearing = (gains >= 0).sum(axis=1)
        return Forecast(clearing / DRAWS, np.maximum(gains, 0).sum(axis=1) / clearing.clip(1))

    def draw_cases(self) -> tuple[Indices, Indices]:
        """The strategies and guesses of pairings that are drawn by their weights."""
        return resample(self.weights, DRAWS)

    def gains(self, deal: Deal, guesses: Indices) -> Floats32:
        """A deal that the opponent has backed clears it, whatever a guess says."""
        gains = self.prior.gains_of(deal).take(guesses)
        return np.maximum(gains, 0) if deal in self.backed else gains

    def least_accepted(self, round: int, strategies: Indices, guesses: Indices) -> Floats32:
        """The least gain that each of these pairings accepts in a round."""
        if round >= self._board.last_round:
            return _NOTHING[: len(guesses)]
        reciprocal = self._reciprocal_aims(round)[guesses]
        scheduled = np.where(np.isnan(_ACCEPTS), self._scheduled_aims(round), _ACCEPTS)
        return np.where(strategies == _RECIPROCAL, reciprocal, scheduled[strategies])

    def _scheduled_aims(self, round: int) -> Floats32:
        """The gain that each time-dependent strategy aims at in a round."""
        clock = np.float32(self._board.elapsed(self.seat, round))
        return np.asarray(1 - (1 - _FLOOR) * clock ** (1 / _E))

    def _reciprocal_aims(self, round: int) -> Floats32:
        """The gain that a reciprocating opponent aims at in a round, for each guessed sheet."""
        owed = self._returned + self._given if round > 1 else self._returned
        return np.maximum(1 - (owed + _GOODWILL if round else owed), 0)

    def _observe_theirs(self, event: Event) -> None:
        if event.deal is None or event.action == "reject":
            self.backed -= {event.deal}
        else:
            self.backed.add(event.deal)
            self.weights *= np.maximum(self.prior.gains_of(event.deal) >= 0, np.float32(_SLIP))
            if event.action == "propose":
                self._weigh_proposal(event.deal, event.round)
        sealed = event.round == 0 and self.view.rules.sealed_openings
        if self._on_offer is not None and event.action != "accept" and not sealed:
            self._weigh_refusal(self._on_offer, event.round)
            if event.action == "propose":
                self._on_offer = None
        self.weights = np.maximum(self.weights / self.weights.sum(), _LEAST_WEIGHT)
        if event.round > 1:
            self._returned = self._returned + self._given
        self._given = _NOTHING

    def _weigh_proposal(self, deal: Deal, round: int) -> None:
        prior, gains = self.prior, self.prior.gains_of(deal)
        off_aim = (1 - _ON_AIM[:, None]) / prior.clearing
        reciprocal = prior.chance_at_aim(gains, self._reciprocal_aims(round))
        scheduled = prior.chance_at_aim(gains, self._scheduled_aims(round)[_SCHEDULED, None])
        self.weights[_RECIPROCAL] *= reciprocal * _ON_AIM[_RECIPROCAL] + off_aim[_RECIPROCAL]
        self.weights[_SCHEDULED] *= scheduled * _ON_AIM[_SCHEDULED, None] + off_aim[_SCHEDULED]
        self.weights[_AIMLESS] *= off_aim[_AIMLESS]

    def _weigh_refusal(self, deal: Deal, round: int) -> None:
        """A pairing that would have taken the deal becomes less likely."""
        least = self.least_accepted(round, np.arange(len(_PRIOR))[:, None], np.arange(GUESSES))
        wanted = self.prior.gains_of(deal) >= least
        self.weights *= 1 + wanted * np.float32(_OVERLOOKED - 1)

"""Beliefs about a lone opponent: a weight on each pairing of a guessed sheet and a style."""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np

from zopa.game import Deal
from zopa.protocol import Board, Event, View
from zopa.theory.beliefs.guesses import Indices, Singles
from zopa.theory.beliefs.rival_sheets import GUESSES, anchor_of, rivals


class Style(NamedTuple):
    """A way to bargain. Its aim is a gain that falls from 1 to `floor` as `1 - t ** (1 / e)`."""

    prior: float
    e: float = 1.0
    floor: float = 0.0
    on_aim: float = 0.97  # the chance that an offer is made at its aim, and not just anywhere
    bar: float = math.nan  # the gain that it accepts before its last turn, if not its aim
    generous: float = 0.1  # the part of the most that one could get which its last offer gives


STYLES = (
    Style(0.10),  # reciprocal: its aim follows the offers made to it
    Style(0.10, e=0.2, generous=0.6),
    Style(0.04, e=0.5, on_aim=0.9, generous=0.6),
    Style(0.10, e=1.0, generous=0.6),
    Style(0.10, e=2.0, generous=0.6),
    Style(0.03, e=0.2, floor=0.3, on_aim=0.9),  # hard-headed: it keeps something to the end
    Style(0.04, e=0.5, floor=0.45, on_aim=0.9),
    Style(0.03, e=1.0, floor=0.25, on_aim=0.9),
    Style(0.15, on_aim=0.6, bar=0.9),  # shrewd, like bayes: it concedes while that costs nothing
    Style(0.05, floor=1.0, on_aim=0.7, bar=0.9),  # stubborn
    Style(0.20, on_aim=0.0, generous=0.3),  # unscripted
    Style(0.03, on_aim=0.0, bar=0.0, generous=0.3),  # easily pleased
)
_PRIOR, _E, _FLOOR, _ON_AIM, _BAR, GENEROUS = np.array(STYLES, dtype=np.float32).T
_RECIPROCAL = 0
_GOODWILL = 0.1  # what a reciprocal opponent concedes unprompted

_SLIP = 0.01  # the odds of a move below the mover's own threshold
_OVERLOOKED = 0.1  # the chance of passing over an offer that its style would take
_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good


class Rival:
    """`weights` has a row for each style and a column for each guess."""

    def __init__(self, view: View, anchor: tuple[int, ...] = ()) -> None:
        self.tables, self.seat = rivals(view.sheet, anchor), 1 - view.seat
        self.weights = np.repeat(_PRIOR[:, None], GUESSES, axis=1)
        self.backed: set[Deal] = set()
        board = view.board
        # A board of its own, whose clock does not change if somebody walks later.
        self._board = Board(board.rules, board.seats, board.vetoes, board.opener)
        self._view = view
        self._early: list[Event] | None = None if anchor else []
        self._on_offer = board.rules.opening
        self._last_gains: Singles | None = None
        self._given = self._returned = np.zeros(GUESSES, dtype=np.float32)

    def after(self, event: Event) -> "Rival":
        """Itself, brought up to date; or, after a telling first offer, one that starts from it."""
        if self._early is not None:
            self._early.append(event)
            if event.seat == self.seat and event.action == "propose" and event.deal is not None:
                early, self._early = self._early, None
                if anchor := anchor_of(self._view.sheet, event.deal):
                    return reduce(Rival.after, early, Rival(self._view, anchor))
        (self._notice_theirs if event.seat == self.seat else self._notice_own)(event)
        return self

    def bars(self, round: int, styles: Indices, guesses: Indices) -> Singles:
        """The least gain that each of these pairings accepts in a round."""
        by_style, by_guess = self._bars(round)
        return np.where(styles == _RECIPROCAL, by_guess[guesses], by_style[styles])

    def _bars(self, round: int) -> tuple[Singles, Singles]:
        by_style, by_guess = self._aims(round)
        if round >= self._board.last_round:
            return np.zeros_like(by_style), np.zeros_like(by_guess)
        return np.where(np.isnan(_BAR), by_style, _BAR), by_guess

    def _aims(self, round: int) -> tuple[Singles, Singles]:
        """Of each style, and of each guess if its style is the reciprocal one."""
        clock = np.float32(self._board.elapsed(self.seat, round))
        owed = self._returned + (self._given if round > 1 else 0) + (_GOODWILL if round else 0)
        return 1 - (1 - _FLOOR) * clock ** (1 / _E), np.maximum(1 - owed, 0)

    def _notice_own(self, event: Event) -> None:
        if event.deal is None or event.action == "reject":
            return
        self._on_offer, gains = event.deal, self.tables.gains_of(event.deal)
        if self._last_gains is not None:
            self._given = np.maximum(gains - self._last_gains, 0)
        self._last_gains = gains

    def _notice_theirs(self, event: Event) -> None:
        sealed = event.round == 0 and self._board.rules.sealed_openings
        if event.action == "reject":
            self.backed -= {event.deal}
        elif event.deal is not None:
            self.backed.add(event.deal)
            self._weigh_backing(event, self.tables.gains_of(event.deal))
        if self._on_offer is not None and event.action != "accept" and not sealed:
            self._weigh_passing_over(event, self.tables.gains_of(self._on_offer))
            self._on_offer = None if event.action == "propose" else self._on_offer
        self.weights /= self.weights.sum()
        np.maximum(self.weights, _LEAST_WEIGHT, out=self.weights)
        if event.round > 1:
            self._returned = self._returned + self._given
        self._given = np.zeros_like(self._given)

    def _weigh_backing(self, event: Event, gains: Singles) -> None:
        self.weights *= np.where(gains >= 0, np.float32(1), np.float32(_SLIP))
        if event.action == "propose":
            by_style, by_guess = self._aims(event.round)
            chance = self.tables.chance_at_aim(gains, by_style[:, None])
            chance[_RECIPROCAL] = self.tables.chance_at_aim(gains, by_guess)
            chance *= _ON_AIM[:, None]
            chance += (1 - _ON_AIM[:, None]) / self.tables.cleared
            self.weights *= chance

    def _weigh_passing_over(self, event: Event, gains: Singles) -> None:
        by_style, by_guess = self._bars(event.round)
        wanted = gains >= by_style[:, None]
        wanted[_RECIPROCAL] = gains >= by_guess
        self.weights *= 1 - np.float32(1 - _OVERLOOKED) * wanted

"""Beliefs about a lone opponent: a weight on each pairing of a guessed sheet and a style."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from zopa.game import Deal, Numeric, Sheet
from zopa.protocol import Board, Event, View
from zopa.theory import shortlist
from zopa.theory.guesses import (
    Guesses,
    Indices,
    Shape,
    Singles,
    draw_shapes,
    extremes,
    gains_from,
    histogram,
    level,
)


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

_GUESSES = 4_096
_LEVELS = 100
# How far from its aim an offer may seem, since no guess is exactly right. It grows with the root
# of the number of issues.
_BLUR = 0.02
_SLIP = 0.01  # the odds of a move below the mover's own threshold
_OVERLOOKED = 0.1  # the chance of passing over an offer that its style would take
_LEAST_WEIGHT = 1e-20  # nothing is ruled out for good

_OUTRIGHT_RIVALS = 0.6  # the guesses that oppose one on every issue
_NUMERIC_SHAPES = {Shape.OPPOSED: 0.75, Shape.ALIGNED: 0.1, Shape.PEAKED: 0.15}
_LISTED_SHAPES = {Shape.OPPOSED: 0.35, Shape.ALIGNED: 0.15, Shape.SHUFFLED: 0.5}
_INDIFFERENT_SHAPES = {Shape.RISING: 0.3, Shape.FALLING: 0.3, Shape.SHUFFLED: 0.4}
_LIKE_STAKES = 0.65  # the guesses to which an issue matters about as much as to oneself
_STAKE_SPREAD = 3.0  # the shape of a gamma distribution
_LEAST_STAKE = 0.04
_ZONE_SKEW = 2.0  # above 1, narrow zones of agreement are likelier than wide ones
_ANY_THRESHOLD = 0.25  # the guesses whose threshold is unrelated to one's own
_MAX_THRESHOLD = 0.97

_PATHS, _STOPS = 48, 16
_KEPT_SHEETS, _KEPT_DEALS = 16, 128  # at most about 10 MB a sheet


class Rivals:
    """The tables for one's own sheet. `rows` are the deals worth proposing, and `own` their
    surpluses; `gains` has a row for each guess and a column for each of those deals.
    """

    def __init__(self, sheet: Sheet) -> None:
        dice, self._space = np.random.default_rng(0), sheet.space
        self._guesses = _guess(dice, sheet)
        self._blur = _BLUR * math.sqrt(len(sheet.points))
        self.listed = sheet.space.size <= shortlist.MAX_LISTED
        rows = shortlist.spread(dice, sheet.space.shape)
        sampled = len(rows)
        if not self.listed:
            rows = np.vstack(
                [rows, shortlist.trade_offs(dice, sheet, self._guesses, _PATHS, _STOPS)]
            )
        own, scores = shortlist.surpluses(sheet, rows), self._guesses.scores(rows)
        self._thresholds = _thresholds(dice, scores, own / (abs(sheet.best) or 1))
        gains = gains_from(scores, self._thresholds)
        self._survey(histogram(gains[:sampled], _LEVELS))
        kept = own >= min(own.max(), 0)
        self.rows, self.own, self.gains = rows[kept], own[kept], gains[kept].T.copy()
        self._known: dict[Deal, Singles] = {}

    def gains_at(self, rows: Indices) -> Singles:
        return gains_from(self._guesses.scores(rows), self._thresholds)

    def gains_of(self, deal: Deal) -> Singles:
        if deal not in self._known:
            if len(self._known) >= _KEPT_DEALS:
                self._known.clear()
            self._known[deal] = self.gains_at(shortlist.as_rows(self._space, [deal]))[0]
        return self._known[deal]

    def chance_at_aim(self, gains: Singles, aims: Singles) -> Singles:
        """That a guess offers a deal with this gain, if it picks the least that meets its aim."""
        cells = level(np.maximum(aims, 0), _LEVELS) * _GUESSES + np.arange(_GUESSES)
        miss = (gains - np.maximum(self._rung.take(cells), aims)) / self._blur
        return np.asarray(1 / (np.square(1 + miss * miss) * self._alike.take(cells)))

    def _survey(self, deals: Singles) -> None:
        """For each aim: the lowest level that a deal meets it on, and the deals near that level."""
        self.cleared = np.maximum(deals[1:].sum(axis=0), 1)
        rung = np.broadcast_to(np.arange(_LEVELS + 1)[:, None], deals.shape)
        if self.listed:
            rung = np.minimum.accumulate(np.where(deals > 0, rung, _LEVELS)[::-1])[::-1]
        below, near = np.cumsum(deals, axis=0), round(self._blur * _LEVELS)
        top = np.take_along_axis(below, np.minimum(rung + near, _LEVELS), axis=0)
        bottom = np.take_along_axis(below, np.maximum(rung - near, 0), axis=0)
        self._rung = ((rung - 0.5) / _LEVELS).astype(np.float32)
        self._alike = np.maximum(top - bottom, 1)


rivals = lru_cache(maxsize=_KEPT_SHEETS)(Rivals)


class Rival:
    """`weights` has a row for each style and a column for each guess."""

    def __init__(self, view: View) -> None:
        self.tables, self.seat = rivals(view.sheet), 1 - view.seat
        self.weights = np.repeat(_PRIOR[:, None], _GUESSES, axis=1)
        self.backed: dict[Deal, None] = {}  # by the opponent, the latest last
        board = view.board
        # With two parties a walk ends the episode, so this board's clock never changes.
        self._board = Board(board.rules, board.seats, board.vetoes, board.opener)
        self._on_offer = board.rules.opening
        self._last_gains: Singles | None = None
        self._given = self._returned = np.zeros(_GUESSES, dtype=np.float32)

    def after(self, event: Event) -> "Rival":
        (self._notice_theirs if event.seat == self.seat else self._notice_own)(event)
        return self

    def _notice_theirs(self, event: Event) -> None:
        weights = self.weights * self._likelihood(event)
        self.weights = np.maximum(weights / weights.sum(), np.float32(_LEAST_WEIGHT))
        if event.round > 1:
            self._returned = self._returned + self._given
        self._given = np.zeros_like(self._given)
        if event.deal is not None:
            self.backed.pop(event.deal, None)
            if event.action != "reject":
                self.backed[event.deal] = None
        if event.action == "propose" and not self._sealed(event):
            self._on_offer = None

    def bars(self, round: int) -> Singles:
        """The least gain that each style and guess accepts in a round."""
        if round >= self._board.last_round:
            return np.zeros_like(self.weights)
        bars, fixed = self._aims(round), ~np.isnan(_BAR)
        bars[fixed] = _BAR[fixed, None]
        return bars

    def _aims(self, round: int) -> Singles:
        clock = np.float32(self._board.elapsed(self.seat, round))
        aims = np.repeat((1 - (1 - _FLOOR) * clock ** (1 / _E))[:, None], _GUESSES, axis=1)
        owed = _GOODWILL + self._returned + (self._given if round > 1 else 0)
        aims[_RECIPROCAL] = np.maximum(1 - owed, 0) if round else 1
        return aims

    def _notice_own(self, event: Event) -> None:
        if event.deal is None or event.action == "reject":
            return
        self._on_offer, gains = event.deal, self.tables.gains_of(event.deal)
        if self._last_gains is not None:
            self._given = np.maximum(gains - self._last_gains, 0)
        self._last_gains = gains

    def _likelihood(self, event: Event) -> Singles:
        chance = np.ones_like(self.weights)
        if event.deal is not None and event.action != "reject":
            gains = self.tables.gains_of(event.deal)
            chance *= np.where(gains >= 0, np.float32(1), np.float32(_SLIP))
            if event.action == "accept":
                return chance
            aimed = self.tables.chance_at_aim(gains, self._aims(event.round))
            chance *= _ON_AIM[:, None] * aimed + (1 - _ON_AIM[:, None]) / self.tables.cleared
        if self._on_offer is not None and not self._sealed(event):
            wanted = self.tables.gains_of(self._on_offer) >= self.bars(event.round)
            chance *= np.where(wanted, np.float32(_OVERLOOKED), np.float32(1))
        return chance

    def _sealed(self, event: Event) -> bool:
        return event.round == 0 and self._board.rules.sealed_openings


def _guess(dice: np.random.Generator, sheet: Sheet) -> Guesses:
    reach = np.array([high - low for low, high in map(extremes, sheet.points)])
    outright = dice.random(_GUESSES) < _OUTRIGHT_RIVALS
    shapes = np.empty((len(reach), _GUESSES), dtype=np.intp)
    for i, issue in enumerate(sheet.space.issues):
        usual = _NUMERIC_SHAPES if isinstance(issue, Numeric) else _LISTED_SHAPES
        shapes[i] = draw_shapes(dice, usual if reach[i] else _INDIFFERENT_SHAPES, _GUESSES)
        if reach[i]:
            shapes[i, outright] = Shape.OPPOSED
    like_own = reach[:, None] / (reach.sum() or 1) + _LEAST_STAKE
    stakes = np.where(dice.random(_GUESSES) < _LIKE_STAKES, like_own, 1)
    stakes *= dice.gamma(_STAKE_SPREAD, size=shapes.shape)
    return Guesses(dice, sheet.space.shape, shapes, stakes, sheet.points)


def _thresholds(dice: np.random.Generator, scores: Singles, own_gains: np.ndarray) -> Singles:
    """Most are set by drawing the width of the zone: the most that one could get from a guess."""
    zones = dice.random(_GUESSES) ** _ZONE_SKEW
    at_edge = (scores * (own_gains[:, None] >= zones)).max(axis=0) - _BLUR * dice.random(_GUESSES)
    thresholds = np.where(dice.random(_GUESSES) < _ANY_THRESHOLD, dice.random(_GUESSES), at_edge)
    return np.minimum(thresholds, _MAX_THRESHOLD).astype(np.float32)

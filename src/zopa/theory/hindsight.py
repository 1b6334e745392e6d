"""The hindsight oracle: backward induction over the frontier, with every sheet in view."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Game
from zopa.protocol import Board, Offer, pass_rule
from zopa.theory.geometry import geometry
from zopa.theory.optima import best_rows
from zopa.theory.oracle import OfferMatrix, Valuation, ends_round
from zopa.theory.surpluses import closable, tolerances

_KEPT_VALUES = 4_096

Worth = Callable[[Game, Floats], Floats]
"""Turns rows of surpluses into the value that each party puts on those deals."""


class AwaitedOffer(NamedTuple):
    """The deal that the oracle expects to close, and who proposes it in which round."""

    deal: Deal
    round: int
    seat: int


def own_surplus(game: Game, x: Floats) -> Floats:
    return x


def table_welfare(game: Game, x: Floats) -> Floats:
    """A party values a deal that clears it by the mean scaled surplus, in its own points."""
    scale = geometry(game).scale
    welfare = np.maximum((x / scale).mean(axis=1), 0) * closable(game, x)
    return np.where(x < -tolerances(game.sheets), x, welfare[:, None] * scale)


def is_subgame_perfect(game: Game) -> bool:
    """Whether backward induction gives the game's exact value, and not only a model of play."""
    rules = game.rules
    alternating = rules.offers == "latest" and rules.order == "fixed"
    unanimous = len(game.parties) == pass_rule(game).needed == 2
    plain = not rules.final_vote and not rules.sealed_openings
    return alternating and unanimous and plain and geometry(game).is_exact


def hindsight(game: Game, board: Board, seat: int, worth: Worth = own_surplus) -> "Hindsight":
    known = game.derive(_inductions)
    key = (worth, board.opener, board.present)
    if key not in known:
        known[key] = _Induction(game, board, worth)
    return Hindsight(known[key], board, seat)


def _inductions(game: Game) -> "dict[object, _Induction]":
    return {}


class _Induction:
    """`later[round, seat]` is what each party expects if that turn closes nothing.

    `closing[round, seat]` is the row of the mover's best deal that would close, if any would.
    `awaited[round, seat]` is the offer behind `later`, unless that is no deal.
    """

    def __init__(self, game: Game, board: Board, worth: Worth) -> None:
        self._game, self._worth = game, worth
        self._present = np.array([seat in board.present for seat in range(board.seats)])
        self.tolerance = tolerances(game.sheets)
        self.decays = np.array(game.discounts) * (1 - game.rules.breakdown_risk)
        frontier = geometry(game).frontier
        self.deals, self.x = frontier.deals, worth(game, frontier.x) * self._present
        self.later: dict[tuple[int, int], Floats] = {}
        self.closing: dict[tuple[int, int], int | None] = {}
        self.values: dict[Hashable, float] = {}  # of proposals and votes, as they are met
        self.awaited: dict[tuple[int, int], AwaitedOffer | None] = {}
        later, awaited = np.zeros(board.seats), None
        for round in range(board.last_round, -1, -1):
            order = board.speakers(round)
            for seat in reversed(order):
                self.later[round, seat], self.awaited[round, seat] = later, awaited
                row = self.closing[round, seat] = self._best_closing(board, round, seat)
                may_propose = round < game.rules.rounds or seat == order[0]
                enough = later[seat] - self.tolerance[seat]
                if may_propose and row is not None and self.x[row, seat] >= enough:
                    later, awaited = self.x[row], AwaitedOffer(int(self.deals[row]), round, seat)
                if seat == order[-1] and round < board.last_round:
                    later = later * self.decays

    def worth(self, deal: Deal) -> Floats:
        return np.asarray(self.worths(geometry(self._game).surpluses(deal)[None, :])[0])

    def worths(self, x: Floats) -> Floats:
        return np.asarray(self._worth(self._game, x) * self._present)

    def willing(self, board: Board, round: int, seat: int, x: Floats) -> NDArray[np.bool_]:
        voters = board.yet_to_move(round, seat, in_final_vote=False)
        can_vote = np.array([party in voters for party in range(board.seats)])
        return np.asarray((x >= self.later[round, seat] - self.tolerance) & can_vote)

    def _best_closing(self, board: Board, round: int, seat: int) -> int | None:
        support = self.willing(board, round, seat, self.x)
        support[:, seat] = True
        rows = np.flatnonzero(board.pass_rule.passing_rows(support))
        if not len(rows):
            return None
        x = self.x[rows]
        keys = (x[:, seat], self.tolerance[seat]), (x.sum(axis=1), self.tolerance.max())
        return int(rows[best_rows(keys)[0]])

    @cached_property
    def fallbacks(self) -> list[Deal]:
        """Deals to table when none should close: each party's best, then each one's worst."""
        sheets = self._game.sheets
        return [*(sheet.best_deal for sheet in sheets), *(sheet.worst_deal for sheet in sheets)]


class Hindsight(Valuation):
    def __init__(self, induction: _Induction, board: Board, seat: int) -> None:
        super().__init__(board, seat)
        self._induction = induction
        self._delay = float(induction.decays[seat]) if ends_round(board, seat) else 1.0
        self._waiting = self._delay * float(induction.later[board.round, seat][seat])

    @property
    def waiting(self) -> float:
        return self._waiting

    @property
    def awaited(self) -> AwaitedOffer | None:
        """The offer that is expected to close if this turn closes nothing."""
        return self._induction.awaited[self.board.round, self.seat]

    def best_proposal(self) -> Deal:
        induction = self._induction
        row = induction.closing[self.board.round, self.seat]
        if row is None:
            return induction.fallbacks[self.seat]
        closing = int(induction.deals[row])
        enough = self.waiting - induction.tolerance[self.seat]
        deals = [closing, induction.fallbacks[self.seat], *induction.fallbacks]
        return next((deal for deal in deals if self.proposing(deal) >= enough), closing)

    def proposing(self, deal: Deal) -> float:
        return self._leaving(deal, frozenset((self.seat,)), passed=False)

    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        return self._leaving(offer.deal, supporters, self.board.passes(supporters))

    def most_promising(self, matrix: OfferMatrix) -> Offer | None:
        """The offer with the best value to accept, found by valuing all of them at once."""
        board, seat, (surpluses, support) = self.board, self.seat, matrix.tables()
        x, joined = self._induction.worths(surpluses), support | (np.arange(board.seats) == seat)
        willing = self._induction.willing(board, board.round, seat, x)
        now, later = map(board.pass_rule.passing_rows, (joined, joined | willing))
        values = np.where(now, x[:, seat], np.where(later, self._delay * x[:, seat], self.waiting))
        return matrix.offer(int(values.argmax()))

    def _leaving(self, deal: Deal, supporters: frozenset[int], passed: bool) -> float:
        known = self._induction.values
        turn = self.board.round, self.seat, deal, supporters, passed
        if turn not in known:
            if len(known) >= _KEPT_VALUES:
                known.clear()
            x = self._induction.worth(deal)
            known[turn] = float(x[self.seat]) if passed else self._once_joined(x, supporters)
        return known[turn]

    def _once_joined(self, x: Floats, supporters: frozenset[int]) -> float:
        willing = self._induction.willing(self.board, self.board.round, self.seat, x)
        closes = self.board.passes(supporters.union(np.flatnonzero(willing).tolist()))
        return self._delay * float(x[self.seat]) if closes else self.waiting

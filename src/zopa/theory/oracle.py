"""What the two oracles have in common: a value for every legal move of one turn."""

from abc import ABC, abstractmethod
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from zopa.game import Deal, Floats, Game
from zopa.protocol import Board, Move, Offer, View

MANY_OFFERS = 64
_NEWEST = 4
_ALWAYS_OPEN = (Move("none"), Move("walk"))


class OfferMatrix:
    """A board's live offers as arrays, with a row for each and a column for each party.

    Standing offers pile up, and to look at each one on every turn would take quadratic time.
    It reads every sheet, so it is for the referee. `most` is how many offers there can be.
    """

    def __init__(self, game: Game, board: Board, most: int) -> None:
        self._sheets, self._board, self._most = game.sheets, board, most
        self._rows: dict[str, int] = {}
        self._ids: list[str] = []
        self._view = View(game, 0, board)  # every seat sees the same events

    @property
    def is_crowded(self) -> bool:
        """Only standing offers get to be so many, and none of those ever leaves the table."""
        return len(self._board.live) > MANY_OFFERS and self._board.ballot is None

    def tables(self) -> tuple[Floats, NDArray[np.bool_]]:
        """The surpluses, and who supports what."""
        board = self._board
        if not self._ids:
            self._x = np.zeros((self._most, board.seats), order="F")
            self._support = np.zeros((self._most, board.seats), dtype=bool, order="F")
        events = self._view.new_events()
        anew = not self._ids or any(event.action == "walk" for event in events)
        for name in board.live if anew else filter(None, (event.offer_id for event in events)):
            self._enter(board.live[name])
        return self._x[: len(self._ids)], self._support[: len(self._ids)]

    def newest(self, count: int) -> list[Offer]:
        return [self._board.live[name] for name in islice(reversed(self._board.live), count)][::-1]

    def offer(self, row: int) -> Offer:
        return self._board.live[self._ids[row]]

    def best_closable(self, seat: int) -> Offer | None:
        """The offer that is worth most to the seat, of those that its accept would close."""
        x, support = self.tables()
        closable = self._board.pass_rule.passing_rows(support | (np.arange(len(x.T)) == seat))
        row = int(np.where(closable, x[:, seat], -np.inf).argmax())
        return self.offer(row) if closable[row] else None

    def _enter(self, offer: Offer) -> None:
        row = self._rows.setdefault(offer.id, len(self._ids))
        if row == len(self._ids):
            self._ids.append(offer.id)
            self._x[row] = [sheet.surplus(offer.deal) for sheet in self._sheets]
        self._support[row] = [seat in offer.supporters for seat in range(self._board.seats)]


class Valuation(ABC):
    """One turn, in the mover's points. It is only good until the board changes."""

    def __init__(self, board: Board, seat: int) -> None:
        self.board, self.seat = board, seat

    @property
    @abstractmethod
    def waiting(self) -> float:
        """The worth of letting the turn go by."""

    @abstractmethod
    def best_proposal(self) -> Deal: ...

    @abstractmethod
    def proposing(self, deal: Deal) -> float: ...

    @abstractmethod
    def voting(self, offer: Offer, supporters: frozenset[int]) -> float:
        """The worth of leaving an offer with these supporters."""

    def value(self, move: Move) -> float:
        board = self.board
        if move.action == "propose" and move.deal is not None:
            return self.proposing(move.deal)
        if move.action == "walk" or (board.phase == "ballot" and move.action != "accept"):
            return 0.0
        if move.offer_id is not None:
            offer = board.live[move.offer_id]
            vote = frozenset.union if move.action == "accept" else frozenset.difference
            return self.voting(offer, vote(offer.supporters, {self.seat}))
        if board.ballot is not None or board.rules.offers == "latest":
            for offer in board.votable:
                if board.ballot is not None or self.seat in offer.supporters:
                    return self.voting(offer, offer.supporters)
        return self.waiting

    def most_promising(self, matrix: OfferMatrix) -> Offer | None:
        """Of many standing offers, the one to accept if any."""
        return matrix.best_closable(self.seat)

    def options(self, matrix: OfferMatrix | None = None) -> dict[Move, float]:
        """Every vote, the best proposal, `none` and `walk`, from the most forthcoming down.

        Of very many standing offers, only the most promising and the newest are voted on.
        """
        if matrix and matrix.is_crowded:
            offers = list(filter(None, [self.most_promising(matrix), *matrix.newest(_NEWEST)]))
        else:
            offers = self.board.votable
        moves = [Move("accept", offer_id=offer.id) for offer in offers]
        if "propose" in self.board.actions:
            moves.append(Move("propose", self.best_proposal()))
        moves += [Move("reject", offer_id=offer.id) for offer in offers]
        return {move: self.value(move) for move in (*moves, *_ALWAYS_OPEN)}


def ends_round(board: Board, seat: int) -> bool:
    """Whether the turn after this seat's is in another round."""
    return not board.still_to_speak(board.round, seat) and board.round < board.last_round

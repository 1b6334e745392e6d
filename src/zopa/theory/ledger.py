"""Offers that stand pile up, and to go through them one by one each turn takes quadratic time."""

from itertools import islice

import numpy as np
from numpy.typing import NDArray

from zopa.game import Floats, Game
from zopa.protocol import Board, Offer, View

MANY_OFFERS = 64


class Ledger:
    """A board's live offers as tables, with a row for each and a column for each party.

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

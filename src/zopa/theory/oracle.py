"""What the two oracles have in common: a value for every legal move of one turn."""

from abc import ABC, abstractmethod

from zopa.game import Deal
from zopa.protocol import Board, Move, Offer
from zopa.theory.ledger import Ledger

_NEWEST = 4
_ALWAYS_OPEN = (Move("none"), Move("walk"))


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

    def most_promising(self, ledger: Ledger) -> Offer | None:
        """Of many standing offers, the one to accept if any."""
        return ledger.best_closable(self.seat)

    def options(self, ledger: Ledger | None = None) -> dict[Move, float]:
        """Every vote, the best proposal, `none` and `walk`, from the most forthcoming down.

        Of a crowded ledger's offers, only the most promising and the newest are voted on.
        """
        if ledger and ledger.is_crowded:
            offers = list(filter(None, [self.most_promising(ledger), *ledger.newest(_NEWEST)]))
        else:
            offers = self.board.votable
        moves = [Move("accept", offer_id=offer.id) for offer in offers]
        if "propose" in self.board.actions:
            moves.append(Move("propose", self.best_proposal()))
        moves += [Move("reject", offer_id=offer.id) for offer in offers]
        return {move: self.value(move) for move in (*moves, *_ALWAYS_OPEN)}


def delay(board: Board, seat: int) -> float:
    """What is left of a deal's worth by the turn after this seat's."""
    return board.rules.decay if ends_round(board, seat) else 1.0


def ends_round(board: Board, seat: int) -> bool:
    """Whether the turn after this seat's is in another round."""
    return not board.still_to_speak(board.round, seat) and board.round < board.last_round

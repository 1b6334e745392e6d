"""The rules as a passive state machine: it is told each move, and calls nobody."""

from collections.abc import Sequence

from zopa.errors import Illegal
from zopa.game import Deal, Game
from zopa.protocol.board import Board
from zopa.protocol.moves import Event, Move, Offer


class Table:
    """`seat` is the party to move. `status` is None until the negotiation has ended.

    `sealed_order` lists seats in the order in which their sealed openings are numbered.
    """

    __slots__ = (
        "_offers",
        "_sealed",
        "_sealed_order",
        "_waiting",
        "board",
        "deal",
        "seat",
        "status",
    )

    def __init__(self, game: Game, opener: int = 0, sealed_order: Sequence[int] = ()) -> None:
        self.board = Board(game.rules, len(game.parties), game.vetoes, opener)
        self.status: str | None = None
        self.deal: Deal | None = None
        self._offers = 0
        self._sealed: dict[int, Move] = {}
        self._sealed_order = sealed_order
        self._waiting = self.board.speakers(0)[::-1]
        self.seat = self._waiting.pop()
        if game.rules.opening is not None:
            self._add_offer(game.rules.opening, None)

    def apply(self, move: Move) -> None:
        """Plays a move for `seat`. An illegal one raises `Illegal` and changes nothing."""
        board = self.board
        if self.status is not None:
            raise Illegal("not_allowed", f"the negotiation has already ended ({self.status})")
        board.check(move.action, move.offer_id)
        if move.action == "propose" and move.deal is None:
            raise Illegal("incomplete_deal", "a proposal needs a deal")
        phase = board.phase
        if phase == "sealed":
            self._seal(move)
        else:
            offer = self._publish(self.seat, move, retire=True)
            if phase == "ballot":
                self._name_ballot(move, offer)
            if self.status is None:
                self._settle(offer)
        if self.status is None:
            self._advance()

    def _seal(self, move: Move) -> None:
        self._sealed[self.seat] = move
        gone = {seat for seat, sealed in self._sealed.items() if sealed.action == "walk"}
        if self._waiting and not self._collapsed(self.board.present - gone):
            return
        for seat in dict.fromkeys((*self._sealed_order, *self._sealed)):
            if seat in self._sealed:
                # The sealed offers retire the mediator's, but not each other.
                first = not any(event.action == "propose" for event in self.board.history)
                self._publish(seat, self._sealed[seat], retire=first)
        self._settle(None)

    def _publish(self, seat: int, move: Move, *, retire: bool) -> Offer | None:
        board, action, offer = self.board, move.action, None
        if action == "propose" and move.deal is not None:
            if retire and board.rules.offers == "latest":
                board.live.clear()
            offer = self._add_offer(move.deal, seat)
        elif action in ("accept", "reject") and move.offer_id is not None:
            offer = _voted(board.live[move.offer_id], seat, action)
            board.live[offer.id] = offer
        elif action == "walk":
            board.present -= {seat}
            for each in board.live.values():
                board.live[each.id] = each._replace(supporters=each.supporters - {seat})
        message = move.message if board.rules.talk else None
        deal, offer_id = (offer.deal, offer.id) if offer else (None, None)
        board.history.append(Event(seat, board.round, action, deal, offer_id, message))
        return offer

    def _add_offer(self, deal: Deal, proposer: int | None) -> Offer:
        self._offers += 1
        supporters = frozenset(() if proposer is None else (proposer,))
        offer = Offer(f"P{self._offers}", deal, proposer, supporters)
        self.board.live[offer.id] = offer
        return offer

    def _name_ballot(self, move: Move, offer: Offer | None) -> None:
        if offer and move.action != "reject":
            self.board.ballot = offer.id
        else:
            self.status = "walked" if move.action == "walk" else "deadline"

    def _collapsed(self, present: frozenset[int]) -> bool:
        board = self.board
        return len(present) < max(2, board.rules.quorum or 0) or not board.vetoes <= present

    def _settle(self, touched: Offer | None) -> None:
        """A move on one offer can close only that one; after a walk, any may close."""
        board = self.board
        if self._collapsed(board.present):
            self.status = "walked"
            return
        for offer in (touched,) if touched else board.live.values():
            if board.ballot in (None, offer.id) and board.passes(offer.supporters):
                self.status, self.deal = "agreement", offer.deal
                return

    def _advance(self) -> None:
        board = self.board
        if not self._waiting:
            if board.round == board.last_round:
                self.status = "deadline"
                return
            board.round += 1
            self._waiting = board.speakers(board.round)[::-1]
        self.seat = self._waiting.pop()


def _voted(offer: Offer, seat: int, action: str) -> Offer:
    if action == "accept":
        return offer._replace(
            supporters=offer.supporters | {seat}, refusers=offer.refusers - {seat}
        )
    return offer._replace(supporters=offer.supporters - {seat}, refusers=offer.refusers | {seat})

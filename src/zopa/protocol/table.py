"""The rules as a passive state machine: it is told each move, and calls nobody."""

from collections.abc import Iterable, Sequence
from functools import cache

from zopa.errors import Illegal
from zopa.game import Deal, Game
from zopa.protocol.board import Board
from zopa.protocol.moves import Event, Move, Offer, pack

_NOBODY: frozenset[int] = frozenset()


class Table:
    """`seat` is the party to move. `status` is None until the negotiation has ended.

    `sealed_order` lists seats in the order in which their sealed openings are numbered.
    """

    __slots__ = (
        "_made",
        "_order",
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
        self.seat: int = opener
        self.status: str | None = None
        self.deal: Deal | None = None
        self._made = 0
        self._sealed: dict[int, Move] = {}
        self._sealed_order = sealed_order
        self._order: list[int] = []  # a round's speakers, the last one first
        self._waiting: list[int] = []
        self._begin_round(0)
        if game.rules.opening is not None:
            self._made = 1
            self.board.live["P1"] = Offer("P1", game.rules.opening, None, _NOBODY)

    def apply(self, move: Move) -> None:
        """Plays a move for `seat`. An illegal one raises `Illegal` and changes nothing."""
        board = self.board
        if self.status is not None:
            raise Illegal("not_allowed", f"the negotiation has already ended ({self.status})")
        action, phase = move.action, board.phase
        if action != "propose" or phase != "open":
            board.check(action, move.offer_id)
        if action == "propose" and move.deal is None:
            raise Illegal("incomplete_deal", "a proposal needs a deal")
        if phase == "sealed":
            self._seal(move)
        else:
            offer = self._publish(self.seat, move, board.rules.offers == "latest")
            if phase == "ballot":
                self._name_ballot(move, offer)
            elif action == "walk":
                self._reconsider()
            elif offer is not None and board.passes(offer.supporters):
                self.status, self.deal = "agreement", offer.deal
        if self.status is not None:
            return
        if self._waiting:
            self.seat = self._waiting.pop()
        elif board.round < board.last_round:
            self._begin_round(board.round + 1)
        else:
            self.status = "deadline"

    def _begin_round(self, round: int) -> None:
        self.board.begin(round)
        if self.board.rules.order != "fixed" or len(self._order) != len(self.board.present):
            self._order = [*reversed(self.board.speakers(round))]
        self._waiting = self._order.copy()
        self.seat = self._waiting.pop()

    def _publish(self, seat: int, move: Move, retire: bool) -> Offer | None:
        """Puts a move on the board, and gives the offer that it made or voted on."""
        board, offer = self.board, None
        action, deal, offer_id, message = move
        if action == "propose":
            if retire:
                board.live.clear()
            self._made += 1
            offer_id = _offer_id(self._made)
            offer = pack(Offer, (offer_id, deal, seat, _alone(seat), _NOBODY))
            board.live[offer_id] = offer
        elif action in ("accept", "reject") and offer_id is not None:
            offer = board.live[offer_id] = _voted(board.live[offer_id], seat, action)
            deal = offer.deal
        else:
            deal = offer_id = None
            if action == "walk":
                board.leave(seat)
        said = message if board.rules.talk else None
        board.history.append(pack(Event, (seat, board.round, action, deal, offer_id, said)))
        return offer

    def _seal(self, move: Move) -> None:
        board, sealed = self.board, self._sealed
        sealed[self.seat] = move
        gone = {seat for seat, each in sealed.items() if each.action == "walk"}
        if self._waiting and not self._collapsed(board.present - gone):
            return
        # The sealed offers retire the mediator's, but not each other.
        if board.rules.offers == "latest" and any(m.action == "propose" for m in sealed.values()):
            board.live.clear()
        for seat in dict.fromkeys((*self._sealed_order, *sealed)):
            if seat in sealed:
                self._publish(seat, sealed[seat], retire=False)
        self._reconsider()

    def _name_ballot(self, move: Move, offer: Offer | None) -> None:
        if offer and move.action != "reject":
            self.board.ballot, self.board.phase = offer.id, "vote"
            self._close_earliest([offer])
        else:
            self.status = "walked" if move.action == "walk" else "deadline"

    def _reconsider(self) -> None:
        """After a walk, or the sealed round, the table may be over and any offer may pass."""
        board = self.board
        if self._collapsed(board.present):
            self.status = "walked"
        else:
            self._close_earliest(board.votable if board.ballot else board.live.values())

    def _collapsed(self, present: frozenset[int]) -> bool:
        board = self.board
        return len(present) < max(2, board.rules.quorum or 0) or not board.vetoes <= present

    def _close_earliest(self, offers: Iterable[Offer]) -> None:
        for offer in offers:
            if self.board.passes(offer.supporters):
                self.status, self.deal = "agreement", offer.deal
                return


@cache
def _alone(seat: int) -> frozenset[int]:
    return frozenset((seat,))


@cache
def _offer_id(number: int) -> str:
    return f"P{number}"


def _voted(offer: Offer, seat: int, action: str) -> Offer:
    if action == "accept":
        return Offer(*offer[:3], offer.supporters | {seat}, offer.refusers - {seat})
    return Offer(*offer[:3], offer.supporters - {seat}, offer.refusers | {seat})

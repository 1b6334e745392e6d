"""The rules as a passive state machine: it is told each move, and calls nobody."""

from collections.abc import Iterable, Sequence
from copy import copy
from typing import Literal, Self

from zopa.errors import Illegal
from zopa.game import Deal, Game
from zopa.protocol.board import Board, PassRule
from zopa.protocol.moves import Action, Event, Move, Offer, from_fields

TableStatus = Literal["agreement", "walked", "deadline", "breakdown"]
_NOBODY = frozenset[int]()


class Table:
    """`seat` is the party to move. `status` is None until the negotiation has ended.

    `sealed_order` lists seats in the order in which their sealed openings are numbered. If play
    reaches the end of round `breaks_after`, it breaks down. No seat can see that number.
    """

    def __init__(
        self,
        game: Game,
        opener: int = 0,
        sealed_order: Sequence[int] = (),
        breaks_after: int | None = None,
    ) -> None:
        self.board = Board(game.rules, len(game.parties), game.vetoes, opener)
        self.status: TableStatus | None = None
        self.deal: Deal | None = None
        self.breaks_after = breaks_after
        self._space = game.space
        self.offers_made = int(game.rules.opening is not None)
        self._sealed: dict[int, Move] = {}
        self._sealed_order = sealed_order
        self.seat: int
        self.seat, *self._waiting = self.board.begin(0)  # those who have yet to move in this round
        self._retires = game.rules.offers == "latest"
        if game.rules.opening is not None:
            self.board.live["P1"] = Offer("P1", game.rules.opening, None, frozenset())

    def clone(self) -> Self:
        """A copy on which other moves can be tried."""
        other = copy(self)
        other.board = self.board.clone()
        other._sealed, other._waiting = self._sealed.copy(), self._waiting.copy()
        return other

    def apply(self, move: Move) -> None:
        """Plays a move for `seat`. An illegal one raises `Illegal` and changes nothing."""
        board, action = self.board, move.action
        if self.status is not None:
            raise Illegal("not_allowed", f"the negotiation has already ended ({self.status})")
        board.check(action, move.offer_id)
        if action == "propose":
            if move.deal is None:
                raise Illegal("incomplete_deal", "a proposal needs a deal")
            if self._space.forbidden:
                self._space.allowed(move.deal)
        if board.phase == "sealed":
            self._seal(move)
        else:
            if action == "propose" and self._retires:
                board.live.clear()
            offer = self._publish(self.seat, move)
            if board.phase == "ballot":
                self._name_ballot(move, offer)
            elif action == "walk":
                self._reconsider()
            elif offer and board.pass_rule.passes(offer.supporters):
                self.status, self.deal = "agreement", offer.deal
        if self.status is None:
            self._pass_turn()

    def accept_out_of_turn(self, seat: int, move: Move, round: int) -> None:
        """Closes on the other party's live offer, as a market's hub may from another thread."""
        self.board.round = round
        offer = self._publish(seat, move)
        assert offer is not None
        self.status, self.deal = "agreement", offer.deal

    def _pass_turn(self) -> None:
        board = self.board
        if self._waiting:
            self.seat = self._waiting.pop(0)
        elif board.round == board.last_round:
            self.status = "deadline"
        elif board.round == self.breaks_after:
            self.status = "breakdown"
        else:
            self.seat, *self._waiting = board.begin(board.round + 1)

    def _publish(self, seat: int, move: Move) -> Offer | None:
        """Puts a move on the board, and gives the offer that it made or voted on."""
        board, action = self.board, move.action
        offer = deal = offer_id = None
        if action == "propose" and move.deal is not None:
            self.offers_made += 1
            deal, offer_id = move.deal, f"P{self.offers_made}"
            fields = offer_id, deal, seat, frozenset((seat,)), _NOBODY
            offer = board.live[offer_id] = from_fields(Offer, fields)
        elif action in ("accept", "reject") and move.offer_id is not None:
            offer = board.live[move.offer_id] = _voted(board.live[move.offer_id], seat, action)
            deal, offer_id = offer.deal, offer.id
        elif action == "walk":
            board.leave(seat)
        said = move.message if board.rules.talk else None
        board.history.append(from_fields(Event, (seat, board.round, action, deal, offer_id, said)))
        return offer

    def _seal(self, move: Move) -> None:
        board, sealed = self.board, self._sealed
        sealed[self.seat] = move
        gone = {seat for seat, each in sealed.items() if each.action == "walk"}
        staying = PassRule(board.rules.quorum, board.vetoes, board.present - gone)
        if len(sealed) < board.seats and staying.can_agree:
            return
        # The sealed offers retire the mediator's, but not each other.
        if self._retires and any(each.action == "propose" for each in sealed.values()):
            board.live.clear()
        for seat in dict.fromkeys((*self._sealed_order, *sealed)):
            if seat in sealed:
                self._publish(seat, sealed[seat])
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
        if not board.pass_rule.can_agree:
            self.status = "walked"
        else:
            self._close_earliest(board.votable if board.ballot else board.live.values())

    def _close_earliest(self, offers: Iterable[Offer]) -> None:
        for offer in offers:
            if self.board.passes(offer.supporters):
                self.status, self.deal = "agreement", offer.deal
                return


def _voted(offer: Offer, seat: int, action: Action) -> Offer:
    if action == "accept":
        return Offer(*offer[:3], offer.supporters | {seat}, offer.refusers - {seat})
    return Offer(*offer[:3], offer.supporters - {seat}, offer.refusers | {seat})

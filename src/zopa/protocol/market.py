"""A market: one party, the hub, bargains with each of the others at a two-party table.

Each of those tables is a thread, known by the seat of its rival. A rival's view is that of its own
table alone, so nothing of another thread can reach it.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import Self, cast

from zopa.errors import Illegal
from zopa.game import Game
from zopa.protocol.board import Board, PassRule
from zopa.protocol.moves import Event, Move, Offer
from zopa.protocol.table import Table


class InThread(int):
    """A deal or a seat on the hub's board, which remembers the thread that it came from.

    So an agent that was written for two parties values each offer with the right rival's bonus.
    """

    thread: int


def _in_thread(number: int, thread: int) -> InThread:
    tagged = InThread(number)
    tagged.thread = thread
    return tagged


def thread_of(item: Event | Offer) -> int:
    """The thread of an event or an offer on the hub's board."""
    return cast(InThread, item.seat if isinstance(item, Event) else item.deal).thread


def offers_before(game: Game) -> dict[int, int]:
    """Where each thread starts to number its offers: P1, P101 and so on.

    Numbers from a single series would show a rival how many offers the others had made.
    """
    stride = max(100, 10 ** len(str(2 * game.rules.rounds)))
    return {thread: place * stride for place, thread in enumerate(game.threads)}


class MarketBoard(Board):
    """Every thread as the hub hears it, with the game's seat numbers.

    `thread` is the one whose turn it is, and `unanswered` are those still to come in this round.
    """

    def __init__(self, game: Game, order: Sequence[int], threads: Mapping[int, Board]) -> None:
        assert game.rules.market is not None
        self.hub, self.order, self.threads = game.rules.market, order, threads
        self.thread, self.unanswered = order[0], list(order)
        self._made_at: dict[str, int] = {}
        super().__init__(game.rules, len(game.parties), frozenset({self.hub}), order[0])

    def clone(self) -> Self:
        other = super().clone()
        other.threads = {thread: board.clone() for thread, board in self.threads.items()}
        other.unanswered, other._made_at = self.unanswered.copy(), self._made_at.copy()
        return other

    def seen_by(self, seat: int) -> Board:
        return self.threads.get(seat, self)

    @property
    def most_turns(self) -> int:
        return super().most_turns * len(self.threads)

    def speakers(self, round: int) -> Sequence[int]:
        return [*(seat for seat in self.order if seat in self.present), self.hub]

    @property
    def live(self) -> dict[str, Offer]:
        """This thread's offers, and those that the hub could close in the others."""
        offers = (offer for thread in self.present - {self.hub} for offer in self._live_in(thread))
        return {offer.id: offer for offer in sorted(offers, key=lambda o: self._made_at[o.id])}

    @live.setter
    def live(self, offers: dict[str, Offer]) -> None:
        """The threads' own boards hold the offers."""

    def hear(self, thread: int, event: Event) -> None:
        seat = thread if event.seat == (thread > self.hub) else self.hub
        deal = None if event.deal is None else _in_thread(event.deal, thread)
        if event.action == "propose" and event.offer_id:
            self._made_at[event.offer_id] = len(self.history)
        self.history.append(Event(_in_thread(seat, thread), *event[1:3], deal, *event[4:]))

    def leave(self, seat: int) -> None:
        self._seat_only(self.present - {seat})

    def _seat_only(self, present: frozenset[int]) -> None:
        self.present, self.pass_rule = present, PassRule(2, self.vetoes, present)
        self._last_offers = {}

    def _live_in(self, thread: int) -> Iterator[Offer]:
        seats = sorted((self.hub, thread))
        for name, deal, proposer, *votes in self.threads[thread].live.values():
            supporters, refusers = (frozenset(seats[each] for each in side) for side in votes)
            if name in self._made_at and (thread == self.thread or thread in supporters):
                by = seats[cast(int, proposer)]
                yield Offer(name, _in_thread(deal, thread), by, supporters, refusers)


class Market(Table):
    """Passes each move to its thread's table, which holds the rules.

    After a deal, only its two parties are `present` on the board.
    """

    board: MarketBoard

    def __init__(
        self,
        game: Game,
        order: Sequence[int],
        sealed_order: Sequence[int] = (),
        breaks_after: int | None = None,
    ) -> None:
        hub, first = cast(int, game.rules.market), offers_before(game)
        self._tables = {seat: Table(each, int(seat > hub)) for seat, each in game.threads.items()}
        for seat, table in self._tables.items():
            table.offers_made = first[seat]
        order = list(dict.fromkeys((*order, *game.threads)))
        self.board = MarketBoard(game, order, {s: t.board for s, t in self._tables.items()})
        self.status, self.deal, self.breaks_after = None, None, breaks_after
        self._shown = [seat for seat in dict.fromkeys((*sealed_order, *order)) if seat != hub]
        self._turns: deque[tuple[int, int]] = deque()
        self._waiting_costs = game.discounts[hub] < 1 or game.rules.breakdown_risk > 0
        self._begin(0)
        self._pass_turn()

    def clone(self) -> Self:
        other = copy(self)
        other.board, other._turns = self.board.clone(), self._turns.copy()
        other._tables = {seat: table.clone() for seat, table in self._tables.items()}
        other.board.threads = {seat: table.board for seat, table in other._tables.items()}
        return other

    def route(self, move: Move) -> tuple[int, Move]:
        """The thread that a move belongs to, and the move as that thread sees it.

        Words that come with a vote on another thread's offer may give it away, so none hears them.
        """
        board = self.board
        if self.seat == board.hub and move.action in ("accept", "reject"):
            board.check(move.action, move.offer_id)
            thread = thread_of(board.live[str(move.offer_id)])
            if thread != board.thread and move.action == "accept":
                return thread, move._replace(message=None)
            if thread != board.thread:
                move = Move("none")
        if board.thread not in board.present:  # the hub answers a walk, and nobody hears it
            board.check(move.action, move.offer_id)
            return board.thread, Move("none")
        if isinstance(move.deal, InThread):
            move = move._replace(deal=int(move.deal))
        return board.thread, move

    def apply(self, move: Move) -> None:
        board = self.board
        if self.status is not None:
            raise Illegal("not_allowed", f"the negotiation has already ended ({self.status})")
        thread, move = self.route(move)
        table = self._tables[thread]
        if thread not in board.present:
            passed = Event(int(board.hub > thread), board.round, "none", None, None, None)
            board.hear(thread, passed)
            self._pass_turn()
            return
        if thread == board.thread:
            table.apply(move)
        else:
            table.accept_out_of_turn(int(board.hub > thread), move, board.round)
        if board.phase != "sealed":
            board.hear(thread, table.board.history[-1])
        if table.status == "agreement":
            self.status, self.deal = table.status, table.deal
            for other in board.present - {board.hub, thread}:
                board.leave(other)
            return
        if table.status == "walked":
            board.leave(thread)
        if table.status == "walked" and self._owes_the_hub_a_turn():
            self.seat, _ = self._turns.pop()
        else:
            self._pass_turn()

    def _owes_the_hub_a_turn(self) -> bool:
        """Whether a walk that ends the round could cost the hub an offer that it had kept open."""
        board = self.board
        is_pressed = board.round == board.last_round or self._waiting_costs
        return is_pressed and [*self._turns] == [(board.hub, self.seat)] and bool(board.live)

    def _begin(self, round: int) -> None:
        """In a sealed round the mediator collects every first offer before the hub answers any."""
        board = self.board
        *rivals, hub = board.begin(round)
        if board.phase == "sealed":
            self._turns += [(seat, seat) for seat in rivals] + [(hub, t) for t in self._shown]
        else:
            self._turns += [(seat, thread) for thread in rivals for seat in (thread, hub)]
        board.unanswered = rivals

    def _pass_turn(self) -> None:
        board, turns = self.board, self._turns
        while turns and turns[0][1] not in board.present:
            turns.popleft()
        if board.phase == "sealed" and (not turns or turns[0][0] == board.hub):
            board.phase = "open"
            for thread in self._shown:
                board.hear(thread, board.threads[thread].history[0])
        if turns:
            self.seat, board.thread = turns.popleft()
            if self.seat == board.hub:
                left = board.present - {board.thread}
                board.unanswered = [each for each in board.unanswered if each in left]
        elif len(board.present) == 1:
            self.status = "walked"
        elif board.round == board.last_round:
            self.status = "deadline"
        elif board.round == self.breaks_after:
            self.status = "breakdown"
        else:
            self._begin(board.round + 1)
            self._pass_turn()


def new_table(
    game: Game,
    opener: int = 0,
    sealed_order: Sequence[int] = (),
    breaks_after: int | None = None,
    thread_order: Sequence[int] = (),
) -> Table:
    """A market has no opener: its threads take their turns in `thread_order`."""
    if game.rules.market is None:
        return Table(game, opener, sealed_order, breaks_after)
    return Market(game, thread_order, sealed_order, breaks_after)
